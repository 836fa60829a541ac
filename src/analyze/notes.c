/* SPDX-License-Identifier: MIT */
/* Gathers a summary's notes. docs/reading-results.md explains each. */
#include "analyze/notes.h"

#include "base/units.h"
#include "stats/fit.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define GOOD_PRECISION 0.05
#define LEAST_DRIFT 0.05
#define MOST_ROUNDS_ADVISED 30

static const char *past_number(const char *text)
{
	return isdigit((unsigned char)*text) ? text + strspn(text, "0123456789.,") : text;
}

/* What notes that are alike share: their text without its numbers. Those in a failure's cause may be an
 * address, so the failures of two targets are never alike. Free it. */
static char *key_of(const struct note *note)
{
	struct buffer key = { 0 };

	buffer_printf(&key, "%d %zu ", note->kind, note->kind == NOTE_FAILURE ? note->cell->target : 0);
	for (const char *at = note->text; *(at = past_number(at)); at++)
		buffer_append(&key, at, 1);
	return buffer_take(&key);
}

/* Takes the note's text. */
static void add(struct summary *summary, struct note note)
{
	char *key = key_of(&note);
	const json_t *last = json_object_get(summary->note_places, key);

	note.like = summary->note_count;
	if (last) {
		struct note *before = &summary->notes[json_integer_value(last)];

		note.like = before->like;
		before->next_like = summary->note_count;
	}
	json_set_count(summary->note_places, key, summary->note_count);
	free(key);
	summary->notes = array_grow(summary->notes, summary->note_count, sizeof(note));
	summary->notes[summary->note_count++] = note;
}

static void add_general(struct summary *summary, enum note_kind kind, char *text)
{
	add(summary, (struct note){ kind, text, .phase = "" });
}

static void add_about(struct summary *summary, enum note_kind kind, const struct measure *measure,
		      const struct run *run, char *text)
{
	add(summary, (struct note){ kind, text, measure->cell, measure->phase, run->round });
}

/* A warning may start with its phase, as in "read: too short". Without that, those of several phases are
 * alike. */
static void add_warnings(struct summary *summary, const json_t *owner, const struct cell *cell)
{
	const json_t *warnings = json_object_get(owner, "warnings");

	for (size_t i = 0; i < json_array_size(warnings); i++) {
		const char *text = json_string_value(json_array_get(warnings, i));

		if (!text)
			continue;

		char *start = xstrndup(text, strcspn(text, ":"));
		const struct measure *measure =
			cell && text[strlen(start)] ? cell_measure(cell, start) : NULL;

		if (measure)
			text += strlen(start) + strspn(text + strlen(start), ": ");
		add(summary, (struct note){ NOTE_WARNING, xstrdup(text), cell, measure ? measure->phase : "",
					    json_get_count(owner, "round") });
		free(start);
	}
}

static void note_trial(struct summary *summary, const json_t *trial)
{
	const struct cell *cell = summary_cell(summary, trial);
	const char *cause = json_get_text(trial, "error");

	if (!json_get_flag(trial, "valid"))
		add(summary, (struct note){ NOTE_FAILURE, xstrdup(*cause ? cause : "no cause was recorded"),
					    cell, "", json_get_count(trial, "round") });
	add_warnings(summary, trial, cell);
}

/* Each trial counts once, by the mean logarithm of its phases' rates: they rise and fall together. */
static void add_to_trend(struct trend *trend, const struct cell *cell)
{
	const struct measure *first = cell->measures;
	double *x = xcalloc(first->run_count, 2 * sizeof(*x)), *y = x + first->run_count;
	bool usable = true;

	for (size_t i = 0; i < first->run_count; i++) {
		x[i] = (double)first->runs[i].position;
		for (const struct measure *m = first; m < first + cell->measure_count; m++)
			y[i] += i < m->run_count
					? log(m->runs[i].values[m->headline]) / (double)cell->measure_count
					: NAN;
		usable &= isfinite(y[i]) != 0;
	}
	if (usable)
		trend_add_group(trend, x, y, first->run_count);
	free(x);
}

static void note_drift(struct summary *summary)
{
	double trials = (double)json_array_size(json_object_get(summary->result, "trials"));
	struct trend trend = { 0 };

	for (size_t i = 0; i < summary->cell_count; i++)
		if (summary->cells[i].measure_count)
			add_to_trend(&trend, &summary->cells[i]);

	double change = expm1(trend_slope(&trend) * (trials - 1));

	if (trend_chance(&trend) > SAMPLE_TAILS || !isfinite(change) || fabs(change) < LEAST_DRIFT)
		return;
	summary->drift = change;
	add_general(summary, NOTE_DRIFT,
		    xasprintf("drift: rates %s by about %.0f%% from the first trial to the last, which "
			      "widens the intervals; "
			      "look for other load, heat, or a cache or disk that fills",
			      change < 0 ? "fell" : "rose", 100 * fabs(change)));
}

static double sum_of(const json_t *list)
{
	double sum = 0;

	for (size_t i = 0; i < json_array_size(list); i++)
		sum += json_number_value(json_array_get(list, i));
	return sum;
}

/* Little's law, N = X (R + Z), times the window: the clients' time is that in calls plus that between them.
 * The latter is at most the generator's CPU time. It holds for one call at a time, with no schedule. */
static void check_time(struct summary *summary, const struct measure *measure, const struct run *run)
{
	double whole = sum_of(json_object_get(run->phase, "client_seconds"));
	double in_calls = json_get_number(run->phase, "busy_seconds") / whole;
	double own = json_get_number(json_object_get(run->phase, "cpu"), "generator_seconds") / whole;

	if (measure->paced || strcmp(measure->phase, "replay") != 0 ||
	    !(run->values[METRIC_SECONDS] >= 0.5) || whole <= 0)
		return;
	if (in_calls + own < 0.95)
		add_about(summary, NOTE_LOST_TIME, measure, run,
			  xasprintf("at least %.0f%% of the clients' time went neither to calls nor to "
				    "sharebench's work; "
				    "unless the load sleeps, they waited for a CPU or for a call that "
				    "outlasted the window",
				    100 * (1 - in_calls - own)));
	else if (in_calls > 1.05)
		add_about(summary, NOTE_LOST_TIME, measure, run,
			  xasprintf("the calls add up to %.0f%% of the clients' time, so some began long "
				    "before the window; "
				    "use a longer --time",
				    100 * in_calls));
}

/* A generator that fills the machine by itself has a warning from its trial. */
static void check_host(struct summary *summary, const struct measure *measure, const struct run *run)
{
	const json_t *host = json_object_get(json_object_get(run->phase, "cpu"), "host");
	double own = run->values[METRIC_OWN_CORES] / (double)json_array_size(json_object_get(host, "cores"));
	double throttled = json_get_number(json_object_get(host, "quota"), "throttled");

	if (throttled >= 0.1)
		add_about(summary, NOTE_BUSY_CLIENT, measure, run,
			  xasprintf("a CPU quota held the client back in %.0f%% of its periods; raise it "
				    "before blaming the target",
				    100 * throttled));
	if (run->values[METRIC_HOST_BUSY] >= 0.9 && own < 0.75)
		add_about(summary, NOTE_BUSY_CLIENT, measure, run,
			  xasprintf("this machine's CPUs were %.0f%% busy, and sharebench's part was %.0f%%; "
				    "other programs, or a server on the same machine, may be the limit",
				    100 * run->values[METRIC_HOST_BUSY], 100 * own));
}

static void note_outlier(struct summary *summary, const struct measure *measure, const struct run *run)
{
	double *rates = xcalloc(measure->run_count, sizeof(*rates));
	char *unit = measure_rate_unit(measure, measure->headline), *interval;

	for (size_t i = 0; i < measure->run_count; i++)
		rates[i] = measure->runs[i].values[measure->headline];

	struct estimate median = sample_median(rates, measure->run_count);

	interval = isnan(median.low) ? xstrdup("")
				     : xasprintf(" (%s to %s)", format_number(median.low).text,
						 format_number(median.high).text);
	add_about(summary, NOTE_OUTLIER, measure, run,
		  xasprintf("an outlier: %s %s against a median of %s%s; it stays in the mean",
			    format_number(run->values[measure->headline]).text, unit,
			    format_number(median.value).text, interval));
	free(interval);
	free(unit);
	free(rates);
}

static void note_runs(struct summary *summary, const struct measure *measure)
{
	for (const struct run *run = measure->runs; run < measure->runs + measure->run_count; run++) {
		if (run->unsteady)
			add_about(summary, NOTE_UNSTEADY, measure, run,
				  xstrdup("not steady: the rate moved during the window, so its mean depends "
					  "on the window's length; measure for longer, or see \"series\" in "
					  "the JSON"));
		if (run->outlier)
			note_outlier(summary, measure, run);
		check_time(summary, measure, run);
		check_host(summary, measure, run);
	}
}

static void note_precision(struct summary *summary, const struct estimate *widest)
{
	size_t runs = sample_runs_needed(widest, GOOD_PRECISION);
	char *advice = runs <= MOST_ROUNDS_ADVISED ? xasprintf("--repeat %zu should bring it to %.0f%%", runs,
							       100 * GOOD_PRECISION)
						   : xstrdup("measure for longer and with more rounds, and "
							     "stop other load on both ends");

	add_general(summary, NOTE_IMPRECISE,
		    xasprintf("the widest interval is %.0f%% either way; %s", 100 * sample_precision(widest),
			      advice));
	free(advice);
}

void notes_gather(struct summary *summary)
{
	const json_t *trials = json_object_get(summary->result, "trials");
	const char *status = json_get_text(summary->result, "status");
	const struct estimate *widest = NULL;

	if (strcmp(status, "running") == 0 || strcmp(status, "interrupted") == 0)
		add_general(summary, NOTE_WARNING,
			    xasprintf("the run %s, so some trials may be missing",
				      strcmp(status, "running") == 0 ? "had not ended when this was saved"
								     : "was interrupted"));
	add_warnings(summary, summary->result, NULL);
	note_drift(summary);
	for (size_t i = 0; i < json_array_size(trials); i++)
		note_trial(summary, json_array_get(trials, i));
	for (size_t i = 0; i < summary->cell_count; i++) {
		for (size_t j = 0; j < summary->cells[i].measure_count; j++) {
			const struct measure *measure = &summary->cells[i].measures[j];
			const struct estimate *mean = &measure->means[measure->headline];

			note_runs(summary, measure);
			if (sample_precision(mean) >
			    (widest ? sample_precision(widest) : 1.1 * GOOD_PRECISION))
				widest = mean;
		}
	}
	if (widest)
		note_precision(summary, widest);
}
