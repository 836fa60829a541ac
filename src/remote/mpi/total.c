/* SPDX-License-Identifier: MIT */
/* A trial's record, from what its hosts reported. */
#include "base/units.h"
#include "remote/mpi/team.h"
#include "result/merge.h"

#include <math.h>
#include <string.h>

static const double apart_share = 0.05; /* of the window */

static json_t *of_record(const json_t *report, const char *key)
{
	return json_object_get(json_object_get(report, "record"), key);
}

static bool all_warn(const json_t *reports, const json_t *sentence)
{
	for (size_t i = 0; i < json_array_size(reports); i++) {
		const json_t *warnings = of_record(json_array_get(reports, i), "warnings");
		size_t n = 0;

		while (n < json_array_size(warnings) && !json_equal(json_array_get(warnings, n), sentence))
			n++;
		if (n == json_array_size(warnings))
			return false;
	}
	return true;
}

/* A phase's name stays in front, where the reports look for it. */
static void warn_of_host(json_t *warnings, const struct team_host *host, const char *sentence)
{
	size_t word = strcspn(sentence, " "),
	       phase = word && sentence[word - 1] == ':' && sentence[word] ? word + 1 : 0;

	json_add_once(warnings, "%.*son %s, %s", (int)phase, sentence, host->title, sentence + phase);
}

static void add_warnings(const struct team *team, json_t *warnings, const json_t *reports)
{
	json_t *report, *sentence;
	size_t i, n;

	json_array_foreach(reports, i, report) {
		json_array_foreach(of_record(report, "warnings"), n, sentence) {
			if (json_array_size(reports) > 1 && all_warn(reports, sentence))
				json_add_once(warnings, "%s", json_string_value(sentence));
			else
				warn_of_host(warnings, &team->hosts[json_get_count(report, "from")],
					     json_string_value(sentence));
		}
	}
}

static void warn_of_rows(const struct team *team, const json_t *phase, json_t *warnings)
{
	const json_t *rows = json_object_get(phase, "hosts");
	const char *name = json_get_text(phase, "name");
	double seconds = json_get_number(phase, "seconds"), ops = 0;

	for (size_t i = 0; i < json_array_size(rows); i++)
		ops = fmax(ops, json_get_number(json_array_get(rows, i), "ops_per_second") /
					json_get_number(json_array_get(rows, i), "clients"));
	/* A shorter phase has a warning of its own. */
	for (size_t i = 0; i < json_array_size(rows) && seconds >= 0.1; i++) {
		const json_t *row = json_array_get(rows, i);
		double apart = json_get_number(row, "start_offset_seconds") +
			       json_get_number(row, "start_error_seconds");

		if (json_get_flag(row, "slow"))
			json_add_once(
				warnings,
				"%s: %s is a slow host: each of its clients made %s operations a second, and "
				"the fastest host's %s; check its link and its CPU before blaming the server",
				name, team->hosts[i].title,
				format_number(json_get_number(row, "ops_per_second") /
					      json_get_number(row, "clients"))
					.text,
				format_number(ops).text);
		if (apart > apart_share * seconds)
			json_add_once(warnings,
				      "%s: some hosts may have started late by over %.0f%% of the window; "
				      "measure for longer, or stop other work on them",
				      name, 100 * apart_share);
	}
}

static json_t *total_of(const struct trial *trial, const json_t *reports, size_t index)
{
	json_t *parts = json_array(), *report;
	size_t rank;

	json_array_foreach(reports, rank, report) {
		json_t *part = json_pack("{sI}", "host", (json_int_t)rank);

		json_object_update(part, json_array_get(of_record(report, "phases"), index));
		json_array_append_new(parts, part);
	}

	json_t *total = merge_phase(parts, trial->plan->phases[index].endless);

	json_decref(parts);
	return total;
}

void team_total(const struct team *team, struct trial *trial, const json_t *reports)
{
	json_t *warnings = json_member_array(trial->record, "warnings"), *report;
	size_t i;

	add_warnings(team, warnings, reports);
	if (!json_get_flag(trial->record, "valid"))
		return;
	json_array_foreach(reports, i, report)
		json_array_append(json_member_array(trial->record, "hosts"), json_object_get(report, "host"));
	json_object_update(json_member_object(trial->record, "negotiated"),
			   of_record(json_array_get(reports, 0), "negotiated"));
	for (i = 0; i < trial->plan->phase_count; i++) {
		json_t *phase = total_of(trial, reports, i);

		if (trial->plan->workload->annotate)
			trial->plan->workload->annotate(trial->plan, phase, warnings);
		warn_of_rows(team, phase, warnings);
		json_array_append_new(json_member_array(trial->record, "phases"), phase);
	}
}
