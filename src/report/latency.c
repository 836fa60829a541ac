/* SPDX-License-Identifier: MIT */
/* Latency by verb, from the merged histograms of all rounds. */
#include "base/op.h"
#include "report/sections.h"

#include <stdlib.h>
#include <string.h>

enum { BRIEF_VERBS = 5 };

static const struct {
	const char *title;
	double q;
} quantiles[] = { { "p50", 0.5 }, { "p90", 0.9 }, { "p99", 0.99 }, { "p99.9", 0.999 } };

/* So that three targets fit side by side. */
static const char *short_name(const char *name)
{
	for (enum op_kind kind = 0; kind < OP_KINDS; kind++)
		if (strcmp(name, op_name(kind)) == 0)
			return op_short_name(kind);
	return name;
}

static void add_us(struct table *table, double ns)
{
	double us = ns / 1e3;

	table_addf(table, "%.*f", us < 0.995 ? 2 : us < 9.95 ? 1 : 0, us);
}

static void add_columns(struct table *table, const char *group)
{
	table_column(table, group, "count", TABLE_RIGHT);
	table_column(table, group, "mean", TABLE_RIGHT);
	for (size_t i = 0; i < COUNT_OF(quantiles); i++)
		table_column(table, group, quantiles[i].title, TABLE_RIGHT);
	table_column(table, group, "max", TABLE_RIGHT);
}

/* Returns whether a quantile had too few samples. */
static bool add_entries(struct table *table, const struct measure *measure, const char *name, bool roomy)
{
	struct hist hist;
	bool used = measure && measure_latency(measure, name, &hist), scarce = false;

	if (!used) {
		for (size_t i = 0; i < COUNT_OF(quantiles) + 3; i++)
			table_add(table, "");
		return false;
	}
	table_add(table, roomy ? format_count(hist.count).text : "");
	if (roomy)
		add_us(table, (double)hist.sum_ns / (double)hist.count);
	else
		table_add(table, "");
	for (size_t i = 0; i < COUNT_OF(quantiles); i++) {
		scarce |= !hist_supports(&hist, quantiles[i].q);
		if (scarce)
			table_add(table, "-");
		else
			add_us(table, hist_quantile_ns(&hist, quantiles[i].q));
	}
	add_us(table, (double)hist.max_ns);
	return scarce;
}

/* Such as the one open and close of a phase that reads a file. */
static bool is_minor(const json_t *record, const struct run *run)
{
	double count = (double)json_get_count(record, "count");

	return count < 20 &&
	       count * json_get_number(record, "mean_us") / 1e6 < 0.01 * run->values[METRIC_SECONDS];
}

static void add_time(json_t *names, const char *verb, const json_t *record, const struct run *run)
{
	double share =
		(double)json_get_count(record, "count") * json_get_number(record, "mean_us") /
		(run->values[METRIC_OPS] * run->values[METRIC_SECONDS] * run->values[METRIC_LATENCY_US]);

	json_set_number(names, verb, json_number_value(json_object_get(names, verb)) + share);
}

static void drop_least(json_t *names)
{
	const char *verb, *least = NULL;
	json_t *share;

	json_object_foreach(names, verb, share)
		if (!least || json_number_value(share) < json_number_value(json_object_get(names, least)))
			least = verb;
	json_object_del(names, least);
}

/* The verbs that the cells used in a phase, as an object's keys; then the records of a paced run. */
static json_t *names_in(const struct view *view, const struct cell *const *cells, size_t count,
			const char *phase)
{
	json_t *names = json_object(), *record;
	const char *verb;
	bool paced = false, all = view->detail || view->phase_count == 1;

	for (size_t i = 0; i < count; i++) {
		const struct measure *measure = cell_measure(cells[i], phase);

		for (size_t j = 0; measure && j < measure->run_count; j++)
			json_object_foreach(json_object_get(measure->runs[j].phase, "operations"), verb,
					    record)
				if (json_get_count(record, "count") &&
				    (all || !is_minor(record, &measure->runs[j])))
					add_time(names, verb, record, &measure->runs[j]);
		paced |= measure && measure->paced;
	}
	while (view->brief && count > 1 && json_object_size(names) > BRIEF_VERBS)
		drop_least(names);
	if (paced) {
		json_object_set_new(names, "from_due", json_null());
		json_object_set_new(names, "lag", json_null());
	}
	return names;
}

static bool print_cells(const struct view *view, const struct cell *const *cells, size_t count)
{
	struct table table = { .page = view->page };
	bool scarce = false;

	table_column(&table, "", "phase", TABLE_LEFT);
	table_column(&table, "", "call", TABLE_LEFT);
	for (size_t i = 0; i < count; i++)
		add_columns(&table, view->end - view->cells > 1 ? cells[i]->label : "");
	for (size_t i = 0; i < view->phase_count; i++) {
		json_t *names = names_in(view, cells, count, view->phases[i]), *unused;
		const char *name;

		json_object_foreach(names, name, unused) {
			table_add(&table, show_phase(view->phases[i]));
			table_add(&table, count > 1 ? short_name(name) : name);
			for (size_t j = 0; j < count; j++)
				scarce |= add_entries(&table, cell_measure(cells[j], view->phases[i]), name,
						      count == 1);
		}
		json_decref(names);
	}
	table_finish(&table);
	return scarce;
}

static bool has_latencies(const struct cell *cell)
{
	for (size_t i = 0; i < cell->measure_count; i++)
		if (json_object_size(json_object_get(cell->measures[i].runs->phase, "operations")))
			return true;
	return false;
}

void section_latency(const struct view *view)
{
	const struct cell **shown = xcalloc((size_t)(view->end - view->cells), sizeof(struct cell *));
	size_t count = 0, all = 0;
	bool scarce = false, paced = false;

	for (const struct cell *cell = view->cells; cell < view->end; cell++) {
		if (!has_latencies(cell))
			continue;
		if (count && !view->detail && shown[count - 1]->target == cell->target)
			count--; /* each target's last cell has the most clients */
		shown[count++] = cell;
		paced |= cell->measures->paced;
		all++;
	}
	if (count)
		page_heading(view->page, "Latency in microseconds, %s",
			     paced ? "from when a call was made; from_due and lag count from its due time"
				   : "closed-loop: a stall also holds back the calls that would have met it");
	for (size_t i = 0, step = view->detail ? 1 : count; i < count; i += step)
		scarce |= print_cells(view, shown + i, step);

	bool more = count < all || (view->brief && count > 1);

	if (scarce || more)
		page_text(view->page, "%s%s%s", scarce ? "A dash: too few calls for that percentile." : "",
			  scarce && more ? " " : "", more ? "--detail shows every cell and call." : "");
	free(shown);
}
