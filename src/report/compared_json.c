/* SPDX-License-Identifier: MIT */
/* A comparison as the JSON that docs/results.md describes. */
#include "report/sections.h"

#include <stdlib.h>
#include <string.h>

static json_t *cell_to_json(size_t result, const struct cell *cell, const char *phase)
{
	return json_pack("{sI sI so so so}", "result", (json_int_t)result, "target", (json_int_t)cell->target,
			 "workload", json_text(cell->workload), "params", json_deep_copy(cell->params),
			 "phase", json_text(phase));
}

static void set_interval(json_t *object, const char *name, double value, double low, double high)
{
	json_set_number(object, name, value);
	json_set_number(object, "low", low);
	json_set_number(object, "high", high);
}

static void set_mean(json_t *object, const struct estimate *mean)
{
	set_interval(object, "mean", mean->value, mean->low, mean->high);
	json_set_count(object, "rounds", mean->count);
}

static json_t *match_to_json(const struct match *match)
{
	json_t *json = cell_to_json(match->result, match->base->cell, match->base->phase);
	char *unit = measure_rate_unit(match->base, match->metric);

	json_set_text(json, "unit", unit);
	set_mean(json_member_object(json, "base"), &match->base->means[match->metric]);
	set_mean(json_member_object(json, "other"), &match->other->means[match->metric]);
	set_interval(json, "ratio", match->ratio.value, match->ratio.low, match->ratio.high);
	json_set_text(json, "verdict", verdict_name(match->ratio.verdict));
	json_set_flag(json, "regression", match->regression);
	free(unit);
	return json;
}

static json_t *result_to_json(const struct summary *summary, const char *name)
{
	json_t *json = json_pack("{so so so}", "file", json_text(name), "label",
				 json_text(json_get_text(summary->result, "label")), "started",
				 json_text(json_get_text(summary->result, "started")));

	json_set_count(json, "rounds", summary->rounds);
	json_set_number(json, "drift", summary->drift);
	return json;
}

json_t *report_comparison_json(const struct comparison *comparison)
{
	static const char *const weights[] = { "likely", "possibly", "seldom" };
	json_t *json = json_pack("{si ss sf s[] s[] s[] s[]}", "format", 1, "kind", "comparison", "margin",
				 comparison->margin, "results", "matches", "not_compared", "differences");

	for (size_t i = 0; i < comparison->result_count; i++)
		json_array_append_new(json_object_get(json, "results"),
				      result_to_json(comparison->summaries[i], comparison->names[i]));
	for (size_t i = 0; i < comparison->match_count; i++)
		json_array_append_new(json_object_get(json, "matches"),
				      match_to_json(&comparison->matches[i]));
	for (const struct gap *gap = comparison->gaps; gap < comparison->gaps + comparison->gap_count;
	     gap++) {
		json_t *entry = cell_to_json(gap->result, gap->cell, gap->phase);

		json_set_text(entry, "error", gap->cause);
		json_array_append_new(json_object_get(json, "not_compared"), entry);
	}
	for (size_t i = 0; i < comparison->difference_count; i++) {
		const struct difference *difference = &comparison->differences[i];

		json_array_append_new(json_object_get(json, "differences"),
				      json_pack("{so sO ss}", "name", json_text(difference->name), "values",
						difference->values, "matters", weights[difference->weight]));
	}
	return json;
}

bool report_recognise_comparison(const char *head)
{
	return *head == '{' && strstr(head, "\"kind\": \"comparison\"");
}
