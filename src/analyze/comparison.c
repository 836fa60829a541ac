/* SPDX-License-Identifier: MIT */
/* Matches the cells of several results, and judges their ratios. */
#include "analyze/comparison.h"

#include "analyze/value.h"
#include "base/map.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The clients, and whatever either result swept on this target and workload, must be the same in both,
 * whether given or a default. An axis that was swept only elsewhere says nothing about this cell. Free it. */
static struct buffer key_of(const struct cell *cell, const struct summary *a, const struct summary *b)
{
	json_t *swept[] = { summary_swept(a, cell), summary_swept(b, cell) }, *unused;
	struct buffer key = cell_group_key(cell);
	const char *name;

	value_add_to_key(&key, cell_value(cell, "clients"));
	for (size_t i = 0; i < COUNT_OF(swept); i++)
		json_object_foreach(swept[i], name, unused)
			value_add_to_key(&key, cell_value(cell, name));
	return key;
}

const struct cell **comparison_counterparts(const struct summary *summary, const struct summary *other)
{
	const struct cell **mates = xcalloc(summary->cell_count + 1, sizeof(struct cell *));
	struct map offered = { 0 };

	for (size_t i = other->cell_count; i-- > 0;) { /* backwards, so that the first of several stays */
		struct buffer key = key_of(&other->cells[i], summary, other);

		map_put(&offered, key.data, key.length)->value = &other->cells[i];
		buffer_free(&key);
	}
	for (size_t i = 0; i < summary->cell_count; i++) {
		struct buffer key = key_of(&summary->cells[i], summary, other);

		mates[i] = map_get(&offered, key.data, key.length);
		buffer_free(&key);
	}
	map_free(&offered, NULL);
	return mates;
}

static void add_gap(struct comparison *comparison, struct gap gap)
{
	char *key = xasprintf("%zu %p %p", gap.result, (const void *)gap.cell, (const void *)gap.phase);

	if (json_place(comparison->gap_places, key) == comparison->gap_count) {
		comparison->gaps = array_grow(comparison->gaps, comparison->gap_count, sizeof(gap));
		comparison->gaps[comparison->gap_count++] = gap;
	}
	free(key);
}

static void add_failure(struct comparison *comparison, size_t result, const struct cell *cell)
{
	add_gap(comparison, (struct gap){ result, cell, NULL,
					  *cell->failure ? cell->failure : "no figure was recorded" });
}

static void add_match(struct comparison *comparison, struct match match)
{
	comparison->matches = array_grow(comparison->matches, comparison->match_count, sizeof(match));
	comparison->matches[comparison->match_count++] = match;
}

static void match_phase(struct comparison *comparison, size_t result, const struct measure *base,
			const struct measure *other)
{
	struct match match = { result, base, other, base->headline,
			       measure_ratio(base, other, base->headline) };

	if (isnan(match.ratio.value)) {
		bool base_lacks = !(base->means[match.metric].value > 0);

		add_gap(comparison,
			(struct gap){ base_lacks ? 0 : result, base->cell, base->phase, "it has no rate" });
		return;
	}
	add_match(comparison, match);
	/* A schedule sets the rate, so a slower target shows only in its latency. */
	match.metric = METRIC_LATENCY_US;
	match.ratio = measure_ratio(other, base, match.metric);
	if (base->paced && other->paced && !isnan(match.ratio.value))
		add_match(comparison, match);
}

static void match_cells(struct comparison *comparison, size_t result, const struct cell *base,
			const struct cell *other)
{
	if (!base->measure_count)
		add_failure(comparison, 0, base);
	if (!other->measure_count)
		add_failure(comparison, result, other);
	if (!base->measure_count || !other->measure_count)
		return;
	for (size_t i = 0; i < base->measure_count; i++) {
		const struct measure *mate = cell_measure(other, base->measures[i].phase);

		if (mate)
			match_phase(comparison, result, &base->measures[i], mate);
		else
			add_gap(comparison, (struct gap){ result, base, base->measures[i].phase });
	}
	for (size_t i = 0; i < other->measure_count; i++)
		if (!cell_measure(base, other->measures[i].phase))
			add_gap(comparison, (struct gap){ 0, other, other->measures[i].phase });
}

static void match_result(struct comparison *comparison, size_t result)
{
	const struct summary *base = comparison->summaries[0], *other = comparison->summaries[result];
	const struct cell **mates = comparison_counterparts(base, other);
	const struct cell **in_base = comparison_counterparts(other, base);

	for (size_t i = 0; i < base->cell_count; i++) {
		if (mates[i])
			match_cells(comparison, result, &base->cells[i], mates[i]);
		else
			add_gap(comparison, (struct gap){ result, &base->cells[i] });
	}
	for (size_t i = 0; i < other->cell_count; i++)
		if (!in_base[i])
			add_gap(comparison, (struct gap){ 0, &other->cells[i] });
	comparison->mates[result] = mates;
	free(in_base);
}

/* Separate results are not interleaved. If the machine drifted while they ran, it may have gone on between
 * them, so a difference that way, and no larger than the drift, is not put down to what was changed. */
static bool drift_explains(const struct comparison *comparison, const struct match *match)
{
	const struct summary *base = match->base->cell->summary, *other = match->other->cell->summary;
	bool reversed =
		strcmp(json_get_text(other->result, "started"), json_get_text(base->result, "started")) < 0;
	double drift = pow((1 + base->drift) * (1 + other->drift), reversed ? -1 : 1);

	if (match->ratio.verdict == VERDICT_WORSE)
		return match->ratio.high >= drift * (1 - comparison->margin);
	return match->ratio.verdict == VERDICT_BETTER && match->ratio.low <= drift * (1 + comparison->margin);
}

static void judge(struct comparison *comparison)
{
	struct ratio **ratios = xcalloc(comparison->match_count + 1, sizeof(struct ratio *));

	for (size_t i = 0; i < comparison->match_count; i++)
		ratios[i] = &comparison->matches[i].ratio;
	ratio_judge(ratios, comparison->match_count, comparison->margin);
	for (size_t i = 0; i < comparison->match_count; i++) {
		struct match *match = &comparison->matches[i];

		match->within_drift = drift_explains(comparison, match);
		if (match->within_drift)
			match->ratio.verdict = VERDICT_INCONCLUSIVE;
		if (match->ratio.freedom)
			match->regression = match->ratio.verdict == VERDICT_WORSE;
		else
			match->regression = match->ratio.value <
					    (1 - comparison->margin) * (1 - COMPARISON_ONE_ROUND_NOISE);
	}
	free(ratios);
}

struct comparison *comparison_new(struct summary *const *summaries, const char *const *names, size_t count,
				  double margin)
{
	struct comparison *comparison = xmalloc(sizeof(*comparison));

	*comparison = (struct comparison){ summaries, names, count, margin };
	comparison->matches = array_grow(NULL, 0, sizeof(struct match));
	comparison->gaps = array_grow(NULL, 0, sizeof(struct gap));
	comparison->mates = xcalloc(count, sizeof(struct cell **));
	comparison->gap_places = json_object();
	comparison->difference_places = json_object();
	for (size_t i = 1; i < count; i++)
		match_result(comparison, i);
	judge(comparison);
	differences_find(comparison);
	return comparison;
}

void comparison_free(struct comparison *comparison)
{
	if (!comparison)
		return;
	for (size_t i = 0; i < comparison->difference_count; i++) {
		free(comparison->differences[i].name);
		json_decref(comparison->differences[i].values);
	}
	for (size_t i = 0; i < comparison->result_count; i++)
		free(comparison->mates[i]);
	free(comparison->mates);
	json_decref(comparison->gap_places);
	json_decref(comparison->difference_places);
	free(comparison->differences);
	free(comparison->matches);
	free(comparison->gaps);
	free(comparison);
}
