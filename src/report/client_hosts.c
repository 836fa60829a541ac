/* SPDX-License-Identifier: MIT */
/* A row for each client host of a phase, and their total, as means over the rounds. */
#include "report/sections.h"

#include <math.h>
#include <stdlib.h>

#define TOTAL SIZE_MAX

static const json_t *row_of(const struct run *run, size_t host)
{
	return host == TOTAL ? run->phase : json_array_get(json_object_get(run->phase, "hosts"), host);
}

static double mean_of(const struct measure *measure, size_t host, const char *const *path)
{
	double sum = 0;

	for (size_t i = 0; i < measure->run_count; i++) {
		const json_t *value = row_of(&measure->runs[i], host);

		for (const char *const *key = path; *key; key++)
			value = json_object_get(value, *key);
		sum += json_is_number(value) ? json_number_value(value) : NAN;
	}
	return sum / (double)measure->run_count;
}

#define MEAN(...) mean_of(measure, host, (const char *const[]){ __VA_ARGS__, NULL })

static bool mostly(const struct measure *measure, size_t host, const char *flag)
{
	size_t count = 0;

	for (size_t i = 0; i < measure->run_count; i++)
		count += json_get_flag(row_of(&measure->runs[i], host), flag);
	return 2 * count > measure->run_count;
}

/* From the hosts' histograms together. */
static struct figure p99_of(const struct measure *measure, size_t first, size_t end)
{
	struct hist *hist = xcalloc(1, sizeof(*hist));
	struct figure p99 = { "" };

	for (size_t i = 0; i < measure->run_count; i++)
		for (size_t host = first; host < end; host++)
			hist_merge_json(hist, json_object_get(row_of(&measure->runs[i], host), "latency"));
	if (hist_supports(hist, 0.99))
		p99 = format_duration((uint64_t)hist_quantile_ns(hist, 0.99));
	free(hist);
	return p99;
}

static void add_figures(struct table *table, const struct measure *measure, size_t host, size_t count)
{
	bool slow = mostly(measure, host, "slow"), saturated = mostly(measure, host, "saturated");

	table_add(table, MEAN("mb_per_second") > 0 ? show_number(MEAN("mb_per_second")).text : "");
	table_add(table, show_number(MEAN("ops_per_second")).text);
	table_add(table, (host == TOTAL ? p99_of(measure, 0, count) : p99_of(measure, host, host + 1)).text);
	table_add(table, show_percent(MEAN("cpu", "busiest_worker")).text);
	table_add(table, host == TOTAL ? "" : show_percent(MEAN("cpu", "host", "mean", "busy")).text);
	table_addf(table, "%s%s%s", slow ? "slow" : "", slow && saturated ? ", " : "",
		   saturated ? "saturated" : "");
}

static void show_measure(const struct view *view, const struct measure *measure, size_t count)
{
	static const char *const figures[] = { "clients", "MB/s", "ops/s", "p99", "worker CPU", "host CPU" };
	const json_t *hosts = json_object_get(view->summary->result, "hosts");
	const char *phase = show_phase(measure->phase);
	struct table table = { .page = view->page };

	page_heading(view->page, "Client hosts: %s%s%s", measure->cell->label, *phase ? ", " : "", phase);
	table_column(&table, "", "rank", TABLE_RIGHT);
	table_column(&table, "", "host", TABLE_LEFT);
	for (size_t i = 0; i < COUNT_OF(figures); i++)
		table_column(&table, "", figures[i], TABLE_RIGHT);
	table_column(&table, "", "note", TABLE_LEFT);
	for (size_t host = 0; host < count; host++) {
		const json_t *facts =
			json_array_get(hosts, json_get_count(row_of(measure->runs, host), "host"));

		table_addf(&table, "%zu", host);
		table_add(&table, json_get_text(json_object_get(facts, "conditions"), "host.name"));
		table_add(&table, format_count(json_get_count(row_of(measure->runs, host), "clients")).text);
		add_figures(&table, measure, host, count);
	}
	table_add(&table, "");
	table_addf(&table, "total of %zu host%s", count, count == 1 ? "" : "s");
	table_add(&table, format_count(json_get_count(measure->cell->params, "clients")).text);
	add_figures(&table, measure, TOTAL, count);
	table_finish(&table);
}

void section_client_hosts(const struct view *view)
{
	for (const struct cell *cell = view->cells; cell < view->end; cell++) {
		for (size_t i = 0; i < cell->measure_count; i++) {
			size_t count =
				json_array_size(json_object_get(cell->measures[i].runs->phase, "hosts"));

			if (count)
				show_measure(view, &cell->measures[i], count);
		}
	}
}
