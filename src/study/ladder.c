/* SPDX-License-Identifier: MIT */
/* Decides which trial of a diagnosis comes next. What a finding cannot do without comes first, so that a
 * budget that runs out costs only repeats and the detail of the curves. */
#include "study/diagnosis.h"

#include <math.h>
#include <string.h>

enum { ROUNDS = 3, RUNGS = 11 }; /* rung i has 2^i clients */

static const double flat_gain = 1.15;	   /* less than this from twice the clients is no gain */
static const double contender_ratio = 2.5; /* a layer with less than this times the share may be its limit */

struct rung {
	unsigned runs;
	double rate; /* the mean: bytes a second for stream, else operations */
	uint64_t cost_ns;
};

struct ladder {
	struct subject *subject;
	struct rung rungs[LAYER_KINDS][RUNGS];
	int highest; /* the last rung that is allowed */
	uint64_t longest_window_ns;
};

static int top_of(const struct rung *rungs)
{
	int top = RUNGS - 1;

	while (top > 0 && !rungs[top].runs)
		top--;
	return top;
}

static int best_of(const struct rung *rungs, int from)
{
	int best = from;

	for (int i = from; i < RUNGS; i++)
		if (rungs[i].rate > rungs[best].rate)
			best = i;
	return best;
}

static double peak_of(const struct rung *rungs)
{
	return rungs[best_of(rungs, 0)].rate;
}

static bool is_flat(const struct rung *rungs)
{
	for (int i = 0; i < top_of(rungs); i++)
		if (rungs[i].rate * flat_gain >= peak_of(rungs))
			return true;
	return false;
}

static int tried_below(const struct rung *rungs, int rung)
{
	while (--rung >= 0 && !rungs[rung].runs)
		continue;
	return rung;
}

/* To connect and make files takes more clients longer on a slow disk, and no longer on a long link. So the
 * cost is taken to grow as it last did. */
static uint64_t likely_cost_ns(const struct ladder *l, enum layer layer, int rung)
{
	const struct rung *rungs = l->rungs[layer];
	int last = tried_below(rungs, rung + 1), before = tried_below(rungs, last);

	if (last < 0)
		return l->subject->window_ns;
	if (last == rung || before < 0 || rungs[before].cost_ns > rungs[last].cost_ns)
		return rungs[last].cost_ns;
	return rungs[last].cost_ns + ((rungs[last].cost_ns - rungs[before].cost_ns) << (rung - last));
}

/* A window that holds only a few flushes, or one long call, gives a rate that is mostly chance. */
static void lengthen_window(struct ladder *l, const json_t *phase)
{
	struct subject *s = l->subject;
	json_t *operations = json_object_get(phase, "operations"), *record;
	double wanted_us = 8 * json_get_number(json_object_get(operations, "Flush"), "mean_us");
	const char *verb;

	json_object_foreach(operations, verb, record)
		wanted_us = fmax(wanted_us, 3 * json_get_number(record, "max_us"));
	if (!s->phase && !settings_get(s->d->cell->settings, "time"))
		s->window_ns =
			max_u64(s->window_ns, min_u64((uint64_t)(1e3 * wanted_us), l->longest_window_ns));
}

/* False if it did not fit before `end_ns`, or failed. */
static bool step(struct ladder *l, enum layer layer, int rung, uint64_t end_ns)
{
	struct subject *s = l->subject;
	struct rung *r = &l->rungs[layer][rung];
	uint64_t start_ns = clock_now_ns();

	if (!s->d->usable[layer] || start_ns + likely_cost_ns(l, layer, rung) > end_ns)
		return false;

	json_t *changes = sizes_for(s, layer, UINT64_C(1) << rung, peak_of(l->rungs[LAYER_SHARE]));
	json_t *phase = diagnosis_trial(s->d, layer, changes, false);
	double rate = s->phase ? json_get_number(phase, "mb_per_second") * 1e6
			       : json_get_number(phase, "ops_per_second");
	bool ok = phase;

	if (ok) {
		r->rate += (rate - r->rate) / ++r->runs;
		r->cost_ns = clock_now_ns() - start_ns;
		lengthen_window(l, phase);
	}
	json_decref(phase);
	json_decref(changes);
	return ok;
}

/* Doubles the clients until the rate stops rising; by two doublings at once while it rises in proportion. */
static void climb(struct ladder *l, enum layer layer, uint64_t end_ns)
{
	const struct rung *rungs = l->rungs[layer];

	for (int top; (top = top_of(rungs)) < l->highest && !is_flat(rungs);) {
		bool in_proportion = rungs[top].rate >= 0.7 * ldexp(rungs->rate, top);

		if (!step(l, layer, top + (in_proportion && top + 2 <= l->highest ? 2 : 1), end_ns))
			return;
	}
}

/* One unlucky trial can look like a plateau, so the last rung is repeated before it is believed. Returns the
 * rung that stands for the plateau, or 0 if only one client was tried. */
static int find_plateau(struct ladder *l, uint64_t end_ns)
{
	const struct rung *rungs = l->rungs[LAYER_SHARE];
	int top;

	do {
		climb(l, LAYER_SHARE, end_ns);
		top = top_of(rungs);
	} while (top && top < l->highest && rungs[top].runs < 2 && step(l, LAYER_SHARE, top, end_ns));
	return !top || rungs[top].rate * flat_gain >= peak_of(rungs) ? top : best_of(rungs, 1);
}

static bool is_contender(const struct ladder *l, enum layer layer)
{
	return peak_of(l->rungs[layer]) < contender_ratio * peak_of(l->rungs[LAYER_SHARE]);
}

/* A layer that is far ahead of the share is cleared, and so is one that rises in step with it. Any other must
 * show its own plateau. */
static void examine(struct ladder *l, enum layer layer, int plateau, uint64_t overdue_ns)
{
	const struct rung *rungs = l->rungs[layer];

	if (is_contender(l, layer) && step(l, layer, plateau, overdue_ns) && is_contender(l, layer) &&
	    (is_flat(l->rungs[LAYER_SHARE]) || rungs[plateau].rate < 0.7 * ldexp(rungs->rate, plateau)))
		climb(l, layer, l->subject->end_ns);
}

/* As a file copy does it: one client with several requests in flight. */
static void try_depth(struct ladder *l)
{
	struct subject *s = l->subject;
	const char *depth = settings_get(s->d->cell->settings, "depth");

	if (!s->phase || !s->d->usable[LAYER_SHARE] || (depth && strcmp(depth, "1") == 0) ||
	    clock_now_ns() + likely_cost_ns(l, LAYER_SHARE, 0) > s->end_ns)
		return;

	json_t *changes = sizes_for(s, LAYER_SHARE, 1, 0);

	settings_set(changes, "depth", depth ? depth : "8");
	json_decref(diagnosis_trial(s->d, LAYER_SHARE, changes, false));
	json_decref(changes);
}

static void repeat(struct ladder *l, int plateau)
{
	uint64_t end_ns = l->subject->end_ns;

	if (plateau && l->rungs[LAYER_SHARE][plateau].runs < ROUNDS)
		step(l, LAYER_SHARE, plateau, end_ns);
	for (enum layer layer = LAYER_STORAGE; layer <= LAYER_NETWORK; layer++)
		if (is_contender(l, layer) && top_of(l->rungs[layer]))
			step(l, layer, best_of(l->rungs[layer], 1), end_ns);
	for (enum layer layer = LAYER_SHARE; layer <= LAYER_NETWORK; layer++)
		step(l, layer, 0, end_ns);
}

static void fill_in(struct ladder *l)
{
	for (enum layer layer = LAYER_SHARE; layer <= LAYER_NETWORK; layer++)
		climb(l, layer, l->subject->end_ns);
	for (enum layer layer = LAYER_SHARE; layer <= LAYER_NETWORK; layer++)
		for (int rung = 1; rung < top_of(l->rungs[layer]); rung++)
			if (!l->rungs[layer][rung].runs)
				step(l, layer, rung, l->subject->end_ns);
}

void ladder_run(struct subject *s)
{
	struct ladder l = { .subject = s, .longest_window_ns = 5 * s->window_ns / 2 };
	uint64_t start_ns = clock_now_ns(), length_ns = max_u64(s->end_ns, start_ns) - start_ns;
	uint64_t overdue_ns = s->end_ns + length_ns / 8; /* for what is worth running a little late */

	if (!sizes_fit(s) || !step(&l, LAYER_SHARE, 0, CLOCK_NEVER))
		return;
	l.highest = 63 - __builtin_clzll(s->most_clients);
	for (enum layer layer = LAYER_STORAGE; layer < LAYER_KINDS; layer++)
		if (layer != LAYER_ECHO || !s->d->usable[LAYER_NETWORK] || !s->d->usable[LAYER_STORAGE])
			step(&l, layer, 0, layer == LAYER_GENERATOR ? s->end_ns : CLOCK_NEVER);
	if (l.highest)
		step(&l, LAYER_SHARE, l.highest > 1 ? 2 : 1, overdue_ns);

	int plateau = find_plateau(&l, start_ns + length_ns * 2 / 3);

	for (enum layer layer = LAYER_STORAGE; plateau && layer <= LAYER_NETWORK; layer++)
		examine(&l, layer, plateau, overdue_ns);
	for (int round = 2; round <= ROUNDS; round++) {
		repeat(&l, plateau);
		if (round == 2)
			try_depth(&l);
	}
	fill_in(&l);
}
