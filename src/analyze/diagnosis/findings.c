/* SPDX-License-Identifier: MIT */
/* Finds what a result has tried to diagnose, and puts each finding together. */
#include "analyze/diagnosis/inquiry.h"

#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct figure percent_of(double share)
{
	struct figure out;

	snprintf(out.text, sizeof(out.text), isfinite(share) ? "%.0f%%" : "an unknown part", 100 * share);
	return out;
}

struct figure clients_of(const struct point *point)
{
	struct figure out;

	snprintf(out.text, sizeof(out.text), "%.27s client%s", format_count(point->clients).text,
		 point->clients == 1 ? "" : "s");
	return out;
}

struct figure duration_of(double us)
{
	return us >= 0 && us < 1e15 ? format_duration((uint64_t)(us * 1e3))
				    : (struct figure){ "an unknown time" };
}

static void add_layer(const struct inquiry *q, enum layer layer)
{
	const struct layer_curve *curve = &q->layers[layer];
	json_t *record = json_member_object(json_member_object(q->finding, "layers"), layer_name(layer));

	for (const struct point *point = curve->points; point < curve->points + curve->count; point++)
		json_array_append_new(json_member_array(record, "points"),
				      json_pack("{sI sf si}", "clients", (json_int_t)point->clients, "rate",
						point->rate, "runs", (int)point->runs));
	json_set_number(record, "peak", curve->peak->rate);
	json_set_count(record, "peak_clients", curve->peak->clients);
	json_set_flag(record, "plateau", curve->plateau);
	if (layer != LAYER_SHARE)
		json_set_number(record, "load", curve->load);
}

static void describe_rates(const struct inquiry *q)
{
	const struct point *first = q->share->points, *loaded = q->share->loaded;
	struct buffer text = { 0 };

	buffer_printf(&text, "The share gives %s %s with %s", format_number(first->rate).text, q->unit,
		      clients_of(first).text);
	if (loaded->rate < 0.85 * first->rate)
		buffer_printf(&text, ", and only %s with %s", format_number(loaded->rate).text,
			      format_count(loaded->clients).text);
	else if (loaded != first)
		buffer_printf(&text, ", and %s with %s%s", format_number(loaded->rate).text,
			      format_count(loaded->clients).text,
			      q->share->plateau	 ? ", its plateau"
			      : q->share->rising ? ", still rising"
						 : "");
	buffer_printf(&text, ".");
	for (enum layer layer = LAYER_STORAGE; layer <= LAYER_NETWORK; layer++) {
		const struct layer_curve *curve = &q->layers[layer];

		if (curve->peak && curve->plateau && curve->load > 1.05)
			buffer_printf(&text, " The %s alone gives %s, less than the share's best.",
				      layer_name(layer), format_number(curve->peak->rate).text);
		else if (curve->peak && curve->plateau)
			buffer_printf(&text, " The %s alone gives %s (%s used%s).", layer_name(layer),
				      format_number(curve->peak->rate).text,
				      percent_of(fmin(curve->load, 1)).text,
				      !curve->load_is_traffic  ? ""
				      : layer == LAYER_STORAGE ? ", by the disk's bytes"
							       : ", by the link's bytes");
		else if (curve->peak)
			buffer_printf(&text, " The %s alone gives %s or more.", layer_name(layer),
				      format_number(curve->peak->rate).text);
	}
	say(q, "evidence", "%s", buffer_text(&text));
	buffer_free(&text);
}

/* It changes what the finding is about, so it stands there and not among the notes. */
static void describe_cache(const struct inquiry *q)
{
	const char *cache = json_get_text(q->share->peak->phases[0], "cache");

	if (strcmp(q->phase, "read") == 0 && strcmp(cache, "cold") != 0 && !limits_include(q, "storage") &&
	    !limits_include(q, "unknown"))
		say(q, "evidence",
		    "That holds for files in the server's cache; its disks may set a lower limit.");
}

static void add_caveats(const struct inquiry *q)
{
	const char *cache = json_get_text(q->share->peak->phases[0], "cache");

	if (json_get_flag(q->share->conditions, "nic.loopback"))
		say(q, "caveats",
		    "Everything ran on one machine: loopback is not a network, and the layers share its "
		    "CPUs.");
	else if (json_get_flag(q->server, "same_machine"))
		say(q, "caveats", "Client and server are one machine, so the layers share its CPUs.");
	if (!q->server)
		say(q, "caveats",
		    "Without --server, the storage, the bare network and the server's CPUs were not "
		    "measured, and could not be told apart beyond what is said here.");
	if (strcmp(q->phase, "read") == 0 && strcmp(cache, "cold") != 0)
		say(q, "caveats",
		    strcmp(cache, "warm") == 0
			    ? "Reads came from the server's cache, so they say nothing of its disks."
			    : "Reads may have come from the server's cache, which could not be proved "
			      "empty.");
	if (q->storage->load >= 2)
		say(q, "caveats",
		    "The share was much faster than its own storage, so the server skips work that was asked "
		    "of it, such as flushes.");
	if (q->share->loaded->runs < 2)
		say(q, "caveats",
		    "The budget left no time to repeat the plateau; a longer --budget gives a surer "
		    "finding.");
}

static const json_t *server_of(const json_t *result)
{
	const json_t *hosts = json_object_get(result, "hosts");

	for (size_t i = 0; i < json_array_size(hosts); i++)
		if (strcmp(json_get_text(json_array_get(hosts, i), "role"), "server") == 0)
			return json_array_get(hosts, i);
	return NULL;
}

/* A replay's bytes are mostly the cache's, and would be taken for the disk's. */
bool diagnosis_counts_bytes(const char *workload)
{
	return strcmp(workload, "stream") == 0 || strcmp(workload, "capture") == 0;
}

static json_t *find(const json_t *result, const char *workload, const char *phase)
{
	struct inquiry *q = xmalloc(sizeof(*q));

	*q = (struct inquiry){ result,
			       server_of(result),
			       workload,
			       phase,
			       diagnosis_counts_bytes(workload) ? "MB/s" : "ops/s",
			       .parts = { NAN, NAN, NAN },
			       .flush_part = NAN,
			       .round_trip_us = NAN };

	json_t *finding = q->finding = json_pack(
		"{si ss ss s[] ss ss s{} s{} s{} s{} s[] s[] s[] sn}", "target", 0, "workload", workload,
		"phase", phase, "limits", "headline", "", "unit", q->unit, "layers", "time_shares",
		"time_intervals", "operations", "evidence", "advice", "caveats", "most_gain");

	layers_gather(q);
	for (enum layer layer = LAYER_SHARE; layer <= LAYER_NETWORK; layer++)
		if (q->layers[layer].peak)
			add_layer(q, layer);
	if (q->share->peak) {
		describe_rates(q);
		bystanders_examine(q);
		processors_examine(q);
		times_divide(q);
	}
	limits_decide(q);
	if (q->share->peak) {
		if (*q->processors.evidence &&
		    (limits_include(q, "server-cpu") || limits_include(q, "client") ||
		     limits_include(q, "serialization") || limits_include(q, "unknown")))
			say(q, "evidence", "%s", q->processors.evidence);
		times_describe(q);
		describe_cache(q);
		advice_give(q);
		bystanders_describe(q);
		add_caveats(q);
	}
	free(q);
	return finding;
}

static void add_finding(json_t *findings, const json_t *result, const char *workload, const char *phase)
{
	for (size_t i = 0; i < json_array_size(findings); i++)
		if (strcmp(json_get_text(json_array_get(findings, i), "workload"), workload) == 0 &&
		    (!*phase || strcmp(json_get_text(json_array_get(findings, i), "phase"), phase) == 0))
			return;
	json_array_append_new(findings, find(result, workload, phase));
}

json_t *diagnosis_findings(const json_t *result)
{
	const json_t *trials = json_object_get(result, "trials");
	json_t *findings = json_array();

	for (size_t i = 0; i < json_array_size(trials); i++) {
		const json_t *trial = json_array_get(trials, i), *phases = json_object_get(trial, "phases");
		const char *workload = json_get_text(trial, "workload");

		if (strcmp(json_get_text(trial, "layer"), layer_name(LAYER_SHARE)) != 0)
			continue;
		for (size_t n = 0; n < json_array_size(phases); n++)
			add_finding(findings, result, workload,
				    json_get_text(json_array_get(phases, n), "name"));
		if (!json_array_size(phases))
			add_finding(findings, result, workload,
				    json_get_text(json_object_get(trial, "params"), "phases"));
	}
	return findings;
}
