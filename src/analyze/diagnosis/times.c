/* SPDX-License-Identifier: MIT */
/* Where one client's time goes. With one request in flight nothing queues, so the layers' times add up; with
 * more clients they do not, and are never subtracted. Each layer's calls are weighted by the share's mix,
 * because a short window holds another part of the load in each. */
#include "analyze/diagnosis/inquiry.h"
#include "stats/sample.h"

#include <string.h>

static const char *const part_names[PART_KINDS] = { "storage", "network", "protocol" };

enum { ALL_RUNS = MOST_RUNS };

/* A figure of one verb, summed over the calls of one run or of all. */
static double verb_sum(const struct point *point, size_t run, const char *verb, const char *figure)
{
	double sum = 0;

	for (size_t i = 0; point && i < point->runs; i++) {
		const json_t *record = json_object_get(json_object_get(point->phases[i], "operations"), verb);

		if (record && (run == ALL_RUNS || run == i))
			sum += json_get_number(record, "count") *
			       (figure ? json_get_number(record, figure) : 1);
	}
	return sum;
}

static double verb_us(const struct point *point, size_t run, const char *verb)
{
	if (verb_sum(point, run, verb, NULL) == 0)
		run = ALL_RUNS;
	return fmax(0, verb_sum(point, run, verb, "mean_us") / verb_sum(point, run, verb, NULL));
}

/* The verbs of the share's one-client runs, as an object's keys. */
static json_t *verbs_of(const struct point *point)
{
	json_t *verbs = json_object();

	for (size_t i = 0; i < point->runs; i++)
		json_object_update(verbs, json_object_get(point->phases[i], "operations"));
	return verbs;
}

/* The median of the network's quickest call, or else of the protocol's empty one. */
static double round_trip_us(const struct inquiry *q)
{
	const struct point *point = q->network->one ? q->network->one : q->layers[LAYER_ECHO].one;
	json_t *verbs = point ? verbs_of(point) : NULL, *record;
	const char *verb;
	double least = NAN;

	json_object_foreach(verbs, verb, record)
		least = fmin(least, verb_sum(point, ALL_RUNS, verb, "p50_us") /
					    verb_sum(point, ALL_RUNS, verb, NULL));
	json_decref(verbs);
	return least;
}

/* A protocol may need more round trips for a call than bare TCP does, or fewer. They are the network's time.
 */
static double extra_trips_us(const struct inquiry *q, double calls)
{
	double ours = point_mean(q->share->one, "round_trips") / point_mean(q->share->one, "ops");
	double bare = point_mean(q->network->one, "round_trips") / point_mean(q->network->one, "ops");
	double extra = (ours - bare) * calls * q->round_trip_us;

	/* In a stream the extra requests are pieces of one block, and travel together. */
	return isfinite(extra) && strcmp(q->unit, "MB/s") != 0 ? extra : 0;
}

/* Returns the share's time in calls. `operations` may be NULL. */
static double divide(const struct inquiry *q, size_t run, double parts[PART_KINDS], json_t *operations)
{
	json_t *verbs = verbs_of(q->share->one), *record;
	double total = 0, storage = 0, network = 0, calls = 0;
	const char *verb;

	json_object_foreach(verbs, verb, record) {
		double count = verb_sum(q->share->one, run, verb, NULL);
		double own_us = verb_us(q->layers[LAYER_GENERATOR].one, ALL_RUNS, verb);
		double total_us = fmax(0, verb_us(q->share->one, run, verb) - own_us);
		double storage_us = fmax(0, verb_us(q->storage->one, run, verb) - own_us);
		double network_us = fmax(0, verb_us(q->network->one, run, verb) - own_us);

		calls += count;
		total += count * total_us;
		storage += count * storage_us;
		network += count * network_us;
		if (!operations)
			continue;

		json_t *entry = json_member_object(operations, verb);

		json_set_number(entry, "share", count * total_us);
		json_set_number(entry, "total_us", total_us);
		json_set_number(entry, "storage_us", q->storage->one ? storage_us : NAN);
		json_set_number(entry, "network_us", q->network->one ? network_us : NAN);
	}
	json_object_foreach(operations, verb, record)
		json_set_number(record, "share", json_get_number(record, "share") / total);
	parts[PART_STORAGE] = storage / total;
	parts[PART_NETWORK] = fmax(0, network + extra_trips_us(q, calls)) / total;
	parts[PART_PROTOCOL] = 1 - parts[PART_STORAGE] - parts[PART_NETWORK];
	json_decref(verbs);
	return total;
}

static void add_intervals(const struct inquiry *q)
{
	size_t runs = q->share->one->runs;
	double values[PART_KINDS][MOST_RUNS];

	for (size_t run = 0; run < runs; run++) {
		double parts[PART_KINDS];

		divide(q, run, parts, NULL);
		for (size_t part = 0; part < PART_KINDS; part++)
			values[part][run] = parts[part];
	}
	for (size_t part = 0; runs > 1 && part < PART_KINDS; part++) {
		struct estimate mean = sample_mean(values[part], NULL, runs);

		json_object_set_new(json_member_object(q->finding, "time_intervals"), part_names[part],
				    json_pack("[ff]", fmin(q->parts[part], fmax(0, mean.low)),
					      fmax(q->parts[part], fmin(1, mean.high))));
	}
}

static void find_flushes(struct inquiry *q, json_t *operations)
{
	bool nfs = json_object_get(json_object_get(q->share->one->trial, "negotiated"), "stable");
	const char *verb;
	json_t *entry;
	double most = 0;

	q->flush_part = 0;
	json_object_foreach(operations, verb, entry) {
		double share = json_get_number(entry, "share"), total_us = json_get_number(entry, "total_us");
		double storage = share * json_get_number(entry, "storage_us") / total_us;

		if ((!strcmp(verb, "Flush") || (nfs && !strcmp(verb, "Close"))) && total_us > 0)
			q->flush_part += share * fmax(0, 1 - fmax(0, q->round_trip_us) / total_us);
		if (storage > most) {
			most = storage;
			q->slowest_verb = verb;
		}
	}
}

/* Time spent waiting for a quota would be put down to whichever layer happened to be running. */
static bool was_throttled(const struct point *point)
{
	return point_mean(point, "cpu/host/quota/throttled") >= 0.3 ||
	       point_mean(point, "cpu/server/quota/throttled") >= 0.3;
}

void times_divide(struct inquiry *q)
{
	json_t *operations = json_member_object(q->finding, "operations");
	double parts[PART_KINDS];

	q->round_trip_us = round_trip_us(q);
	if (!q->share->one || !(divide(q, ALL_RUNS, parts, operations) > 0))
		return;
	find_flushes(q, operations);
	if (!q->storage->one || !q->network->one)
		return;
	if (was_throttled(q->storage->one) || was_throttled(q->network->one)) {
		say(q, "caveats",
		    "One client's time is not divided, because a CPU quota held the layers back.");
		return;
	}
	if (!(parts[PART_PROTOCOL] >= -0.35)) {
		say(q, "caveats",
		    "One client's time is not divided where the layers alone took longer than the share: "
		    "they did different work, through a cache, an overlap or a skipped flush.");
		return;
	}

	double sum = parts[PART_STORAGE] + parts[PART_NETWORK] + fmax(0, parts[PART_PROTOCOL]);

	for (size_t part = 0; part < PART_KINDS; part++) {
		q->parts[part] = fmax(0, parts[part]) / sum;
		json_set_number(json_member_object(q->finding, "time_shares"), part_names[part],
				q->parts[part]);
	}
	add_intervals(q);
}

void times_describe(const struct inquiry *q)
{
	bool names_verb = q->parts[PART_STORAGE] >= 0.25 && q->slowest_verb;

	if (isfinite(q->parts[PART_STORAGE]))
		say(q, "evidence", "One client's time: storage %s%s%s%s, network %s, protocol and server %s.",
		    percent_of(q->parts[PART_STORAGE]).text, names_verb ? " (most in " : "",
		    names_verb ? q->slowest_verb : "", names_verb ? ")" : "",
		    percent_of(q->parts[PART_NETWORK]).text, percent_of(q->parts[PART_PROTOCOL]).text);
	else if (q->flush_part < 0.005 && q->layers[LAYER_ECHO].one)
		say(q, "evidence", "An empty call takes %s.", duration_of(q->round_trip_us).text);
	else if (isfinite(q->flush_part) && q->layers[LAYER_ECHO].one)
		say(q, "evidence", "An empty call takes %s. Flushes take %s of one client's time.",
		    duration_of(q->round_trip_us).text, percent_of(q->flush_part).text);
}
