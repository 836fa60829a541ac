/* SPDX-License-Identifier: MIT */
/* The verdict. It has two halves: what sets the ceiling for many clients, and what one client waits for. A
 * limit is named only on evidence for it; that nothing else explains a figure gives "unknown". */
#include "analyze/diagnosis/inquiry.h"

#include <stdlib.h>
#include <string.h>

static const double saturated = 0.8;   /* of a layer's peak */
static const double nearly_all = 0.85; /* of one client's time */
static const double as_full = 0.9;     /* of the fuller layer's load, for a second to be named with it */
static const double suspect = 0.6;     /* enough, if one client's time says the same */
static const double far_below =
	2.5; /* the ceiling over one client's rate, when the client is mostly waiting */

bool limits_include(const struct inquiry *q, const char *limit)
{
	const json_t *limits = json_object_get(q->finding, "limits");

	for (size_t i = 0; i < json_array_size(limits); i++)
		if (strcmp(json_string_value(json_array_get(limits, i)), limit) == 0)
			return true;
	return false;
}

/* Adds a limit, and its sentence to the headline. Gives true. */
static bool name(struct inquiry *q, const char *limit, const char *sentence)
{
	const char *before = json_get_text(q->finding, "headline");

	if (!limits_include(q, limit)) {
		say(q, "limits", "%s", limit);
		json_object_set_new(q->finding, "headline",
				    json_textf("%s%s%s", before, *before ? " " : "", sentence));
	}
	return true;
}

static void give_up(struct inquiry *q, const char *why, const char *remedy)
{
	json_object_set_new(q->finding, "headline", json_textf("The limit is not known: %s.", why));
	say(q, "limits", "unknown");
	say(q, "advice", "To settle it, %s.", remedy);
}

static double headroom(const struct inquiry *q)
{
	return q->share->one ? q->share->peak->rate / q->share->one->rate : NAN;
}

/* Short windows hold different parts of a load, so behind a slow link only its bytes come at an even rate. */
static bool is_steady(const struct point *point)
{
	double least = INFINITY, most = 0;

	for (size_t run = 0; run < point->runs; run++) {
		least = fmin(least, json_get_number(point->phases[run], "mb_per_second"));
		most = fmax(most, json_get_number(point->phases[run], "mb_per_second"));
	}
	return point->most <= 2 * point->least || (most > 0 && most <= 1.3 * least);
}

/* A share that is much faster than a layer under it did other work than that layer. */
static bool is_comparable(const struct inquiry *q, enum layer layer)
{
	return q->layers[layer].load < 2 && !processors_bound(q, layer);
}

/* Writers that wait for their flushes never keep both the link and the disk at work. Where those two are all
 * that one client waits for, the clearly fuller one is the ceiling even so. */
static bool takes_the_time(const struct inquiry *q, enum layer layer, enum part part)
{
	const struct layer_curve *other = layer == LAYER_STORAGE ? q->network : q->storage;

	return q->parts[part] >= 0.6 || (q->parts[PART_PROTOCOL] <= 0.15 && q->parts[part] >= 0.5 &&
					 q->layers[layer].load >= 1.25 * other->load);
}

static bool is_ceiling(const struct inquiry *q, enum layer layer, enum part part)
{
	const struct layer_curve *curve = &q->layers[layer];
	/* An uneven rate makes the load mere chance, unless something else says the same. */
	bool is_sure = is_steady(q->share->loaded) || curve->load_is_traffic || q->parts[part] >= nearly_all;

	return curve->plateau && is_comparable(q, layer) && is_sure &&
	       (curve->load >= saturated ||
		(curve->load >= suspect && q->share->plateau && takes_the_time(q, layer, part)));
}

/* The part of one client's time that round trips alone explain. */
static double echo_part(const struct inquiry *q)
{
	return point_mean(q->share->one, strcmp(q->unit, "MB/s") ? "round_trips" : "ops") * q->round_trip_us /
	       1e6 / point_mean(q->share->one, "seconds");
}

/* What one client mostly waits for, if that keeps it far below what many reach. */
static bool name_wait(struct inquiry *q)
{
	bool divided = isfinite(q->parts[PART_STORAGE]),
	     loopback = json_get_flag(q->share->conditions, "nic.loopback");
	bool long_trips = q->round_trip_us >= 1000 && echo_part(q) >= 0.4;

	if (!(headroom(q) >= (long_trips ? 1.5 : far_below)))
		return false;
	if (q->parts[PART_STORAGE] >= 0.5)
		return name(q, "storage", "One client mostly waits for the storage.");
	if (!loopback && (divided ? q->parts[PART_NETWORK] : echo_part(q)) >= 0.5)
		return name(q, "latency", "One client mostly waits for the network's round trips.");
	return false;
}

static bool name_layers(struct inquiry *q)
{
	bool storage = is_ceiling(q, LAYER_STORAGE, PART_STORAGE),
	     network = is_ceiling(q, LAYER_NETWORK, PART_NETWORK);

	if (storage && network) {
		storage = q->storage->load >= as_full * q->network->load;
		network = q->network->load >= as_full * q->storage->load;
	}
	/* Of a long link, the ceiling matters less than the wait that keeps a client far from it. */
	if (network && !storage && q->parts[PART_NETWORK] >= 0.5 && headroom(q) >= far_below)
		name_wait(q);
	if (storage)
		name(q, "storage", "The server's storage sets the ceiling.");
	if (network)
		name(q, "network", storage ? "The network is as full." : "The network sets the ceiling.");
	return storage || network;
}

/* If more clients gained nothing though neither layer has a ceiling, something else is at work. */
static bool name_sum_of_waits(struct inquiry *q)
{
	return !json_get_flag(q->share->conditions, "nic.loopback") &&
	       (q->share->count == 1 || headroom(q) >= 1.5 ||
		(q->storage->plateau && q->network->plateau &&
		 q->storage->load + q->network->load >= saturated && is_comparable(q, LAYER_STORAGE) &&
		 is_comparable(q, LAYER_NETWORK))) &&
	       fmin(q->parts[PART_STORAGE], q->parts[PART_NETWORK]) >= 0.25 &&
	       q->parts[PART_PROTOCOL] <= 0.35 &&
	       name(q, "latency",
		    "One request at a time saturates nothing: the storage's time and the network's add up.");
}

/* An SSD or an array can be busy all the time and have room, so this only ever backs other evidence. */
static bool disk_is_busy(const struct inquiry *q)
{
	return point_disk_rate(q, q->share->loaded, "busy_seconds") >= 0.75;
}

/* Slow storage that shows without a clear plateau, or without --server. */
static bool name_slow_storage(struct inquiry *q)
{
	if (q->parts[PART_STORAGE] >= (disk_is_busy(q) ? 0.5 : 0.7) && q->storage->load >= suspect &&
	    is_comparable(q, LAYER_STORAGE))
		return name(q, "storage", "The server's storage takes most of the time.");
	/* A pause that happens to fall on a flush does not move the median. */
	return !isfinite(q->parts[PART_STORAGE]) && q->flush_part >= 0.6 &&
	       point_mean(q->share->one, "operations/Flush/p50_us") >= fmax(1000, 5 * q->round_trip_us) &&
	       name(q, "storage", "One client mostly waits for the server's storage to flush.");
}

static bool name_full_link(struct inquiry *q)
{
	if (q->network->peak)
		return false;
	if (outside_card_is_full(q))
		return name(q, "network", "This client's link is full.");
	return outside_path_is_full(q) &&
	       name(q, "network", "A link on the way is full: packets queue for it.");
}

static bool name_serialization(struct inquiry *q)
{
	const struct point *point = q->share->loaded;
	/* However uneven the runs, even the best of them left the clients waiting for each other. */
	bool all_wait = q->parts[PART_PROTOCOL] >= nearly_all &&
			point->most < 0.4 * (double)point->clients * q->share->one->rate;

	return q->share->plateau && point->runs > 1 && (point->most <= 1.5 * point->least || all_wait) &&
	       q->storage->load + q->network->load < suspect && q->processors.most_used < 0.75 &&
	       isfinite(point_mean(point, "cpu/server/mean/busy")) && !disk_is_busy(q) &&
	       !bystanders_seen(q) &&
	       name(q, "serialization",
		    "More clients gain nothing, though nothing is busy: they take turns "
		    "somewhere in the server.");
}

static void give_up_outside(struct inquiry *q)
{
	char *why = xasprintf("from here %s cannot be told apart", outside_suspects(q));

	give_up(q, why, "add --server HOST:DIR, or watch the server's CPUs and disks during a run");
	outside_advise(q);
	free(why);
}

static void explain_ignorance(struct inquiry *q)
{
	if (!q->server)
		give_up_outside(q);
	else if (!q->storage->peak || !q->network->peak)
		give_up(q,
			q->storage->peak ? "the bare network was not measured"
					 : "the storage was not measured",
			"mend what made that layer fail");
	else if (bystanders_seen(q))
		give_up(q, "others were using the server", "run it again when the server is idle");
	else if (q->processors.crowded)
		give_up(q, "other programs kept the CPUs busy", "run it again when the machine is quiet");
	else if (!is_steady(q->share->loaded))
		give_up(q, "the share's rate was not steady",
			"run it again when the server is quiet, with a longer --budget");
	else if (!q->share->plateau)
		give_up(q, "the share reached no clear plateau",
			"give it a longer --budget, or a larger --max-clients");
	else
		give_up(q, "the share stops rising, and no one resource is clearly full or clearly idle",
			"give it a longer --budget, or relieve one layer, as a share on tmpfs does, and "
			"compare");
}

static bool name_processors(struct inquiry *q)
{
	const struct processors *p = &q->processors;

	if (p->server_full)
		name(q, "server-cpu",
		     p->one_thread ? "One thread of the server sets the ceiling."
				   : "The server's CPU sets the ceiling.");
	if (p->client_full)
		name(q, "client",
		     p->server_full
			     ? "This client takes about as much of it."
			     : "This client's CPU sets the ceiling, so the server may be able to do more.");
	return p->server_full || p->client_full;
}

/* Work that gives way to ours can fill any CPU. Clients that each get what one got alone have enough. */
static bool keep_pace(const struct inquiry *q)
{
	const struct point *point = q->share->loaded;

	return point->clients >= 4 && point->rate >= 0.8 * (double)point->clients * q->share->one->rate;
}

void limits_decide(struct inquiry *q)
{
	const struct processors *p = &q->processors;

	if (q->share->failure || !q->share->peak) {
		give_up(q, q->share->failure ? "a trial on the share failed" : "the share was not measured",
			q->share->failure ? "mend the cause of that failure" : "let it run for longer");
		return;
	}
	/* A client that is short of CPU slows the bare network too, so it is asked about first. */
	if (!(p->client_full && !p->server_full) && (name_layers(q) || name_full_link(q))) {
		if (p->quota || p->one_thread)
			name_processors(q);
		if (!name_wait(q))
			name_sum_of_waits(q);
		return;
	}

	bool waits = name_wait(q);

	if ((waits && keep_pace(q)) || name_processors(q) || name_slow_storage(q) || name_serialization(q) ||
	    waits || name_sum_of_waits(q))
		return;
	if (q->share->rising && q->share->peak->clients >= 8 && !p->crowded)
		name(q, "latency",
		     "Nothing is saturated: each client waits for its replies, and more clients get more.");
	else
		explain_ignorance(q);
}
