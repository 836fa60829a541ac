/* SPDX-License-Identifier: MIT */
/* The figures of one phase over its rounds. Rates come from the counts, so they agree with each other. */
#include "analyze/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { STEADY_WINDOWS = 5 };

static double mean_latency_us(const json_t *phase)
{
	double total_us = 0, calls = 0;
	const char *verb;
	json_t *record;

	json_object_foreach(json_object_get(phase, "operations"), verb, record) {
		double count = (double)json_get_count(record, "count");

		total_us += count > 0 ? count * json_get_number(record, "mean_us") : 0;
		calls += count;
	}
	return total_us / calls;
}

/* Over five equal parts of the window, the rate must stay within a band of 20% of its mean, and a line fitted
 * through them within 10%. */
static bool is_unsteady(const json_t *series)
{
	const json_t *lengths = json_object_get(series, "seconds"), *counts = json_object_get(series, "ops");
	double ops[STEADY_WINDOWS] = { 0 }, seconds[STEADY_WINDOWS] = { 0 };
	double mean = 0, slope = 0, least = INFINITY, most = 0;
	size_t count = json_array_size(lengths);

	/* A sliver at the end says little about a rate. */
	if (count > 1 && json_number_value(json_array_get(lengths, count - 1)) <
				 json_number_value(json_array_get(lengths, count - 2)) / 2)
		count--;
	if (count < STEADY_WINDOWS)
		return false;
	for (size_t i = 0; i < count; i++) {
		ops[i * STEADY_WINDOWS / count] += json_number_value(json_array_get(counts, i));
		seconds[i * STEADY_WINDOWS / count] += json_number_value(json_array_get(lengths, i));
	}
	for (int i = 0; i < STEADY_WINDOWS; i++) {
		double rate = ops[i] / seconds[i];

		mean += rate / STEADY_WINDOWS;
		slope += rate * (i - 2) / 10;
		least = fmin(least, rate);
		most = fmax(most, rate);
	}
	return most - least > 0.2 * mean || fabs(slope * (STEADY_WINDOWS - 1)) > 0.1 * mean;
}

void measure_read_run(struct run *run)
{
	const json_t *phase = run->phase, *cpu = json_object_get(phase, "cpu");
	const json_t *fairness = json_object_get(phase, "fairness"), *host = json_object_get(cpu, "host");
	double seconds = json_get_number(phase, "seconds"), ops = json_get_number(phase, "ops");
	double read = json_get_number(phase, "bytes_read") / 1e6;
	double written = json_get_number(phase, "bytes_written") / 1e6;
	double cpu_seconds = json_get_number(cpu, "generator_seconds"), *values = run->values;

	values[METRIC_MB] = (read + written) / seconds;
	values[METRIC_OPS] = ops / seconds;
	values[METRIC_ITEMS] = json_get_number(phase, "items") / seconds;
	values[METRIC_MB_READ] = read / seconds;
	values[METRIC_MB_WRITTEN] = written / seconds;
	values[METRIC_LINE_MBIT] = json_get_number(phase, "line_rate_mbit");
	values[METRIC_SECONDS] = seconds;
	values[METRIC_LATENCY_US] = mean_latency_us(phase);
	values[METRIC_FAIRNESS] = json_get_number(fairness, "jain");
	values[METRIC_SLOWEST] = json_get_number(fairness, "slowest_ops_per_second") /
				 json_get_number(fairness, "fastest_ops_per_second");
	values[METRIC_OWN_CORES] = cpu_seconds / seconds;
	values[METRIC_OWN_BUSIEST] = json_get_number(cpu, "busiest_worker");
	values[METRIC_OWN_US_PER_OP] = cpu_seconds * 1e6 / ops;
	values[METRIC_OWN_MS_PER_MB] = cpu_seconds * 1e3 / (read + written);
	values[METRIC_HOST_BUSY] = json_get_number(json_object_get(host, "mean"), "busy");
	values[METRIC_HOST_BUSIEST] = json_get_number(host, "busiest_core");
	for (size_t i = 0; i < METRIC_KINDS; i++)
		if (!(values[i] >= 0 && values[i] < 1e18))
			values[i] = NAN;
	run->unsteady = is_unsteady(json_object_get(phase, "series"));
}

static double *values_of(const struct measure *measure, enum metric metric)
{
	double *values = xcalloc(measure->run_count, sizeof(*values));

	for (size_t i = 0; i < measure->run_count; i++)
		values[i] = measure->runs[i].values[metric];
	return values;
}

static void flag_outliers(struct measure *measure)
{
	double *rates = values_of(measure, measure->headline);
	bool *flags = xcalloc(measure->run_count, sizeof(*flags));

	sample_outliers(rates, measure->run_count, flags);
	for (size_t i = 0; i < measure->run_count; i++)
		measure->runs[i].outlier = flags[i];
	free(flags);
	free(rates);
}

static enum metric headline_of(const struct measure *measure, const json_t *phase)
{
	if (*measure->unit && measure->means[METRIC_ITEMS].value > 0)
		return METRIC_ITEMS;
	/* At a set rate, a replay's bytes tell which stretch of the load was played, and not how fast. */
	if (json_get_number(phase, "offered_ops_per_second") > 0 &&
	    strcmp(json_get_text(phase, "name"), "replay") == 0)
		return METRIC_OPS;
	return measure->means[METRIC_MB].value > 0 ? METRIC_MB : METRIC_OPS;
}

void measure_sum_up(struct measure *measure)
{
	const json_t *first = measure->runs[0].phase;
	double *seconds = values_of(measure, METRIC_SECONDS);

	for (enum metric metric = 0; metric < METRIC_KINDS; metric++) {
		double *values = values_of(measure, metric);
		bool per_second = metric < METRIC_SECONDS || metric == METRIC_OWN_CORES;

		measure->means[metric] = sample_mean(values, per_second ? seconds : NULL, measure->run_count);
		free(values);
	}
	free(seconds);
	measure->unit = json_get_text(first, "unit");
	measure->paced = json_is_object(json_object_get(first, "from_due"));
	measure->cache = json_get_text(first, "cache");
	for (size_t i = 1; i < measure->run_count; i++)
		if (strcmp(measure->cache, json_get_text(measure->runs[i].phase, "cache")) != 0)
			measure->cache = "mixed";
	measure->headline = headline_of(measure, first);
	flag_outliers(measure);
}

char *measure_rate_unit(const struct measure *measure, enum metric metric)
{
	if (metric == METRIC_LATENCY_US)
		return xstrdup("us");
	return xasprintf("%s/s", metric == METRIC_ITEMS ? measure->unit
				 : metric == METRIC_OPS ? "ops"
							: "MB");
}

static const struct run *run_of_round(const struct measure *measure, uint64_t round)
{
	for (size_t i = 0; i < measure->run_count; i++)
		if (measure->runs[i].round == round)
			return &measure->runs[i];
	return NULL;
}

struct ratio measure_ratio(const struct measure *a, const struct measure *b, enum metric metric)
{
	double *from = values_of(a, metric), *to = values_of(a, metric);
	bool pairable = a->cell->summary == b->cell->summary;
	size_t pairs = 0;

	for (size_t i = 0; pairable && i < a->run_count; i++) {
		const struct run *mate = run_of_round(b, a->runs[i].round);

		if (!mate)
			continue;
		from[pairs] = a->runs[i].values[metric];
		to[pairs] = mate->values[metric];
		/* A rate of 0 has no logarithm, and a round that is there twice has no one mate. */
		pairable = from[pairs] > 0 && to[pairs] > 0 && run_of_round(a, mate->round) == &a->runs[i];
		pairs++;
	}

	struct ratio ratio = pairable && pairs >= 2 ? ratio_paired(from, to, pairs)
						    : ratio_unpaired(&a->means[metric], &b->means[metric]);

	free(from);
	free(to);
	return ratio;
}

bool measure_latency(const struct measure *measure, const char *name, struct hist *merged)
{
	memset(merged, 0, sizeof(*merged));
	for (size_t i = 0; i < measure->run_count; i++) {
		const json_t *phase = measure->runs[i].phase;
		const json_t *record = json_object_get(json_object_get(phase, "operations"), name);

		hist_merge_json(merged, record ? record : json_object_get(phase, name));
	}
	return merged->count > 0;
}
