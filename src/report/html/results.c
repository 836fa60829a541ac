/* SPDX-License-Identifier: MIT */
/* The page of one result or several: which parts it has, and in which order. */
#include "analyze/history.h"
#include "base/buffer.h"
#include "report/html/document.h"

#include <stdlib.h>
#include <string.h>

/* In a larger study, only --detail gives every cell its charts. */
enum { MOST_CLOSE_UPS = 24 };

/* Each target's last cell has the most clients. */
static bool is_last_of_target(const struct view *view, const struct cell *cell)
{
	for (const struct cell *later = cell + 1; later < view->end && later->target == cell->target; later++)
		if (later->measure_count)
			return false;
	return true;
}

static void add_close_ups(struct document *doc, const struct view *view)
{
	bool all = doc->detail || view->summary->cell_count <= MOST_CLOSE_UPS;
	size_t shown = 0, others = 0;

	for (const struct cell *cell = view->cells; cell < view->end; cell++) {
		if (!cell->measure_count || !is_last_of_target(view, cell) ||
		    (!all && shown++ >= MOST_CLOSE_UPS))
			continue;
		page_title(document_page(doc), "A closer look: %s", cell->label);
		part_close_up(doc, cell);
	}
	for (const struct cell *cell = view->cells; all && cell < view->end; cell++) {
		if (!cell->measure_count || is_last_of_target(view, cell))
			continue;
		if (!others++)
			page_heading(document_page(doc), "The other cells");
		document_fold(doc, cell->label);
		part_close_up(doc, cell);
		document_unfold(doc);
	}
	if (!all)
		document_element(doc, "p class=\"aside\"", "--detail gives these charts for every cell.");
}

static void add_tables(struct document *doc, const struct view *view)
{
	bool many = (size_t)(view->end - view->cells) * view->phase_count > 2 * (size_t)CHART_MOST_ROWS;

	if (many)
		document_fold(doc, "Every cell's figures");
	document_page(doc);
	section_bonnie(view);
	section_rates(view);
	section_client_hosts(view);
	if (many)
		document_unfold(doc);
	document_fold(doc, "Latency in numbers");
	section_latency(view);
	document_unfold(doc);
}

static void add_workloads(struct document *doc, const struct summary *summary, bool close_ups)
{
	for (const struct cell *first = summary->cells; first < summary->cells + summary->cell_count;) {
		struct view view = view_of_workload(&doc->page, first, doc->detail);

		if (view.phase_count) {
			page_title(document_page(doc), "Throughput of %s", first->workload);
			part_throughput(doc, &view);
			add_tables(doc, &view);
		}
		if (view.phase_count && close_ups)
			add_close_ups(doc, &view);
		first = view.end;
		free(view.phases);
	}
}

static bool is_diagnosis(const struct summary *summary)
{
	return strcmp(json_get_text(summary->result, "kind"), "diagnose") == 0;
}

static void add_origin(struct document *doc, const struct summary *summary, const char *name)
{
	const json_t *result = summary->result;
	const char *status = json_get_text(result, "status");
	char *options = describe_options(summary);
	const char *const facts[] = { name,
				      json_get_text(result, "label"),
				      json_get_text(result, "started"),
				      options,
				      strcmp(status, "ok") == 0 ? "" : status,
				      json_get_flag(result, "redacted") ? "names are redacted" : "" };
	struct buffer about = { 0 };

	for (size_t i = 0; i < COUNT_OF(facts); i++)
		if (*facts[i])
			buffer_printf(&about, " · %s", facts[i]);
	document_origin(doc, is_diagnosis(summary) ? "diagnose" : "run", buffer_text(&about));
	buffer_free(&about);
	free(options);
}

static void add_result(struct document *doc, const struct summary *summary, const char *name, const char *tag)
{
	add_origin(doc, summary, name);
	if (is_diagnosis(summary) && part_findings(doc, summary, tag)) {
		document_fold(doc, "Every trial's figures and warnings");
		document_warnings(doc, summary, "");
		add_workloads(doc, summary, false);
		document_unfold(doc);
	} else {
		part_headline(doc, summary, tag);
		document_warnings(doc, summary, "");
		add_workloads(doc, summary, true);
	}
	page_title(document_page(doc), "Conditions");
	document_markup(doc, "<div class=\"words\">\n");
	section_targets(&doc->page, summary);
	document_markup(doc, "</div>\n");
	document_conditions(doc, summary);
}

void html_results(const struct html_request *request, struct summary *const *summaries,
		  const char *const *names, size_t count)
{
	const char *label = json_get_text(summaries[0]->result, "label");
	struct document doc = document_begin(request, count > 1 ? "several results"
						      : *label	? label
								: "a result");
	bool *taken = xcalloc(count, sizeof(*taken));
	const char *tag = "h1";

	for (struct history *history; (history = history_next(summaries, names, count, taken)); tag = "h2") {
		size_t newest = history->count - 1;

		if (newest) {
			part_history(&doc, history, tag);
			page_title(document_page(&doc), "The newest result");
		}
		add_result(&doc, history->summaries[newest], count > 1 ? history->names[newest] : "",
			   newest ? "h3" : tag);
		history_free(history);
	}
	free(taken);
	document_end(&doc);
}
