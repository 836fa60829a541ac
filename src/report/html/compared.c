/* SPDX-License-Identifier: MIT */
/* The page of a comparison. */
#include "base/buffer.h"
#include "report/html/document.h"

#include <math.h>
#include <stdlib.h>

static const char *name_of(const struct comparison *comparison, size_t result)
{
	const char *label = json_get_text(comparison->summaries[result]->result, "label");

	return *label ? label : comparison->names[result];
}

/* Returns how many of the matches are of this result. They follow each other. */
static size_t matches_of(const struct comparison *comparison, size_t result, const struct match **first)
{
	const struct match *end = comparison->matches + comparison->match_count;
	size_t count = 0;

	for (*first = comparison->matches; *first < end && (*first)->result != result;)
		++*first;
	while (*first + count < end && (*first)[count].result == result)
		count++;
	return count;
}

char *describe_verdicts(const struct comparison *comparison, size_t result)
{
	static const enum verdict order[] = { VERDICT_WORSE, VERDICT_BETTER, VERDICT_SAME,
					      VERDICT_INCONCLUSIVE };
	static const char *const words[] = { "worse", "better", "the same", "inconclusive" };
	const struct match *matches;
	size_t count = matches_of(comparison, result, &matches);
	struct buffer text = { 0 };

	for (size_t i = 0; i < COUNT_OF(order); i++) {
		double least = INFINITY, most = 0;
		size_t found = 0;

		for (const struct match *m = matches; m < matches + count; m++) {
			if (m->ratio.verdict != order[i])
				continue;
			found++;
			least = fmin(least, m->ratio.value);
			most = fmax(most, m->ratio.value);
		}
		if (!found)
			continue;
		buffer_printf(&text, "%s%s", text.length ? "; " : "", words[i]);
		if (count > 1)
			buffer_printf(&text, " in %zu of %zu", found, count);
		if (i < 2)
			buffer_printf(&text, ", by %s%s", found > 1 ? "up to " : "",
				      show_percent(i ? most - 1 : 1 - least).text);
	}
	return count ? buffer_take(&text) : xstrdup("nothing could be compared");
}

static void add_headline(struct document *doc, const struct comparison *comparison, size_t result)
{
	char *verdicts = describe_verdicts(comparison, result);

	document_element(doc, result == 1 ? "h1" : "p class=\"lead\"", "%s (%s) against A (%s): %s.",
			 show_letter(result).text, name_of(comparison, result), name_of(comparison, 0),
			 verdicts);
	free(verdicts);
}

static void add_ratio(struct chart *chart, const struct match *match)
{
	const char *phase = show_phase(match->base->phase);
	const char *place = chart_text(chart, "%s%s%s%s", phase, *phase ? ": " : "", match->base->cell->label,
				       match->metric == METRIC_LATENCY_US ? ", latency" : "");

	chart->series[match->ratio.verdict].hidden = false;
	chart_point(chart,
		    (struct point){ match->ratio.verdict, 0, match->ratio.value, match->ratio.low,
				    match->ratio.high, place, .note = verdict_name(match->ratio.verdict) });
}

static void add_ratios(struct document *doc, const struct comparison *comparison, size_t result)
{
	static const size_t colours[] = { [VERDICT_INCONCLUSIVE] = COLOUR_GREY,
					  [VERDICT_SAME] = COLOUR_GREEN,
					  [VERDICT_BETTER] = COLOUR_BLUE,
					  [VERDICT_WORSE] = COLOUR_RED };
	const struct match *matches;
	size_t count = matches_of(comparison, result, &matches);
	size_t parts = count > 8 ? 2 * ((count - 1) / CHART_MOST_ROWS / 2 + 1) : 1; /* they stand in pairs */
	struct axis axis = { "ratio; more is better", true, 0.9, 1.1 };

	for (size_t i = 0; i < count; i++) {
		axis.least = fmin(axis.least, matches[i].ratio.value);
		axis.most = fmax(axis.most, matches[i].ratio.value);
	}
	for (size_t part = 0; part < parts; part++) {
		struct chart chart = { LOOK_RATIOS, .unit = "×", .y = axis };

		chart.title = chart_text(&chart, "%s against A%s", show_letter(result).text,
					 show_part(part, parts).text);
		chart.caption = chart_text(&chart,
					   "Whiskers are 95%% intervals. Within the band of %g%%, two "
					   "figures count as the same.",
					   100 * comparison->margin);
		for (enum verdict verdict = 0; verdict < COUNT_OF(colours); verdict++) {
			chart_series(&chart, verdict_name(verdict));
			chart.series[verdict].colour = colours[verdict];
			chart.series[verdict].hidden = true;
		}
		chart_mark(&chart, (struct mark){ true, 1 - comparison->margin, 1 + comparison->margin });
		chart_mark(&chart, (struct mark){ true, 1, 1 });
		for (size_t i = part * count / parts; i < (part + 1) * count / parts; i++)
			add_ratio(&chart, &matches[i]);
		document_chart(doc, &chart);
	}
}

void html_comparison(const struct html_request *request, const struct comparison *comparison)
{
	struct document doc = document_begin(request, "a comparison");

	document_origin(&doc, "compare", "");
	for (size_t i = 1; i < comparison->result_count; i++)
		add_headline(&doc, comparison, i);
	document_markup(&doc, "<div class=\"words\">\n");
	section_compared(&doc.page, comparison);
	document_markup(&doc, "</div>\n");
	for (size_t i = 0; i < comparison->result_count; i++) {
		char *owner = xasprintf("%s: ", show_letter(i).text);

		document_warnings(&doc, comparison->summaries[i], owner);
		free(owner);
	}
	page_title(&doc.page, "Ratios");
	for (size_t i = 1; i < comparison->result_count; i++) {
		add_ratios(&doc, comparison, i);
		section_matches(document_page(&doc), comparison, i);
	}
	section_gaps(&doc.page, comparison);
	page_title(&doc.page, "Conditions");
	document_markup(&doc, "<div class=\"words\">\n");
	section_differences(&doc.page, comparison, true);
	document_markup(&doc, "</div>\n");
	for (size_t i = 0; i < comparison->result_count; i++) {
		char *title = xasprintf("All conditions of %s, and its command", show_letter(i).text);

		document_fold(&doc, title);
		document_conditions(&doc, comparison->summaries[i]);
		document_unfold(&doc);
		free(title);
	}
	document_end(&doc);
}
