/* SPDX-License-Identifier: MIT */
/* The page of one result: which sections it has, and its notes. */
#include "analyze/notes.h"
#include "base/buffer.h"
#include "report/findings.h"
#include "report/sections.h"

#include <stdlib.h>
#include <string.h>

bool report_recognise_markdown(const char *head)
{
	return strncmp(head, "# sharebench run", strlen("# sharebench run")) == 0 ||
	       strncmp(head, "# sharebench diagnose", strlen("# sharebench diagnose")) == 0 ||
	       strncmp(head, "# sharebench compare", strlen("# sharebench compare")) == 0;
}

/* Where a note applies, together with those like it unless each is shown by itself. Its numbers are those of
 * the place that is named first. */
static char *place_of(const struct summary *summary, const struct note *note, bool alone)
{
	json_t *cells = json_object(), *phases = json_array(), *rounds = json_object();
	struct buffer place = { 0 };

	for (const struct note *other = note; other;
	     other = alone || !other->next_like ? NULL : &summary->notes[other->next_like]) {
		if (!other->cell)
			continue;
		json_place(cells, format_count((uint64_t)(other->cell - summary->cells)).text);
		if (other->cell != note->cell)
			continue;
		json_place(rounds, format_count(other->round).text);
		if (*show_phase(other->phase))
			json_add_once(phases, "%s", other->phase);
	}

	size_t others = json_object_size(cells) - 1;

	buffer_printf(&place, "%s", note->cell->label);
	if (!others && json_object_size(rounds) > 1)
		buffer_printf(&place, ", %zu rounds", json_object_size(rounds));
	else if (!others && note->cell->valid_count + note->cell->failed_count > 1)
		buffer_printf(&place, ", round %s", format_count(note->round).text);
	for (size_t i = 0; i < json_array_size(phases); i++)
		buffer_printf(&place, "%s%s", i ? ", " : ", in ",
			      json_string_value(json_array_get(phases, i)));
	if (others)
		buffer_printf(&place, ", and %zu more cell%s", others, others > 1 ? "s" : "");

	buffer_printf(&place, ": ");
	json_decref(cells);
	json_decref(phases);
	json_decref(rounds);
	return buffer_take(&place);
}

void section_notes(struct page *page, const struct summary *summary, const char *owner, bool detail)
{
	static const char *const headings[] = { "Warnings", "Failed trials, left out of every figure" };

	for (int failures = 1; failures >= 0; failures--) {
		bool headed = false;

		for (size_t i = 0; i < summary->note_count; i++) {
			const struct note *note = &summary->notes[i];

			if ((note->kind == NOTE_FAILURE) != failures || (note->like != i && !detail))
				continue;
			if (!headed)
				page_heading(page, "%s%s", owner, headings[failures]);
			headed = true;

			char *place = note->cell ? place_of(summary, note, detail) : xstrdup("");

			page_item(page, "%s%s", place, note->text);
			free(place);
		}
	}
}

static void add_phase(struct view *view, const char *phase)
{
	for (size_t i = 0; i < view->phase_count; i++)
		if (strcmp(view->phases[i], phase) == 0)
			return;
	view->phases = array_grow(view->phases, view->phase_count, sizeof(*view->phases));
	view->phases[view->phase_count++] = phase;
}

struct view view_of_workload(struct page *page, const struct cell *first, bool detail)
{
	const struct summary *summary = first->summary;
	struct view view = { page,  summary,	      first,
			     first, .detail = detail, .brief = !detail && page_is_terminal(page) };

	for (; view.end < summary->cells + summary->cell_count &&
	       strcmp(view.end->workload, first->workload) == 0;
	     view.end++)
		for (size_t i = 0; i < view.end->measure_count; i++)
			add_phase(&view, view.end->measures[i].phase);
	return view;
}

/* Shows the workload of `first`, and returns the first cell of the next. */
static const struct cell *show_workload(struct page *page, const struct cell *first, bool detail)
{
	struct view view = view_of_workload(page, first, detail);

	if (view.phase_count) {
		section_bonnie(&view);
		section_rates(&view);
		section_chart(&view);
		section_client_hosts(&view);
		if (detail) {
			section_rounds(&view);
			section_host(&view);
		}
		section_latency(&view);
	}
	free(view.phases);
	return view.end;
}

void report_result(struct page *page, const struct summary *summary, struct report_depth depth)
{
	const char *label = json_get_text(summary->result, "label");
	const char *started = json_get_text(summary->result, "started");
	bool diagnosis = strcmp(json_get_text(summary->result, "kind"), "diagnose") == 0;
	char *options = describe_options(summary);

	page_title(page, "sharebench %s%s%s%s%s%s%s", diagnosis ? "diagnose" : "run", *label ? ": " : "",
		   label, *started ? ", " : "", started, *options ? ", " : "", options);
	free(options);
	section_targets(page, summary);
	if (diagnosis)
		section_findings(page, summary, !depth.detail);
	if (diagnosis && !depth.detail) {
		if (depth.conditions)
			section_conditions(page, summary);
		return;
	}
	if (!summary->rounds)
		page_heading(page, "No trial gave a valid result");
	for (size_t i = 0; i < summary->cell_count;)
		i = (size_t)(show_workload(page, &summary->cells[i], depth.detail) - summary->cells);
	section_notes(page, summary, "", depth.detail);
	if (depth.conditions)
		section_conditions(page, summary);
}
