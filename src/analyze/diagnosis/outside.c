/* SPDX-License-Identifier: MIT */
/* What can be told from the client alone, without --server. That seldom names a limit, but the share's other
 * trials can clear a layer: reads of files that were just written cross the network and leave the disks
 * alone. */
#include "analyze/diagnosis/inquiry.h"

#include <string.h>

static double card_mbit(const struct inquiry *q)
{
	const char *card = json_get_text(q->share->conditions, "nic.name");

	return fmax(point_device_rate(q->share->loaded, "cpu/host/network", card, "bytes_sent"),
		    point_device_rate(q->share->loaded, "cpu/host/network", card, "bytes_received")) *
	       8e-6;
}

/* A card's stated speed can overstate a link, but a share that reaches it has no more to get. */
bool outside_card_is_full(const struct inquiry *q)
{
	double stated = json_get_number(q->share->conditions, "nic.speed_mbit"), used = card_mbit(q) / stated;

	if (!q->share->plateau || !(used >= 0.85 && used <= 1.05) ||
	    strcmp(json_get_text(q->share->conditions, "nic.driver"), "veth") == 0)
		return false;
	say(q, "evidence", "%s carried %s of its %.0f Mbit/s.",
	    json_get_text(q->share->conditions, "nic.name"), percent_of(used).text, stated);
	return true;
}

/* Handshakes come at moments that have nothing to do with the load, so the part of them that meets a queue is
 * the part of the time for which some link is busy. Few late ones clear nothing: a fair queue lets them by.
 */
bool outside_path_is_full(const struct inquiry *q)
{
	const struct point *point = q->share->loaded;
	double late_us = 1.5 * q->round_trip_us + 1000, count = 0, late = 0, sum_us = 0;

	for (size_t run = 0; run < point->runs; run++) {
		const json_t *times = json_object_get(point->phases[run], "handshakes_us");

		for (size_t i = 0; i < json_array_size(times); i++) {
			double us = json_number_value(json_array_get(times, i));

			count++;
			late += us >= late_us;
			sum_us += us;
		}
	}
	if (!q->share->plateau || count < 12 || late < 0.8 * count)
		return false;
	say(q, "evidence",
	    "With %s, %.0f of %.0f TCP handshakes were late. They took %s on average, and an empty call on "
	    "the "
	    "idle path %s.",
	    clients_of(point).text, late, count, duration_of(sum_us / count).text,
	    duration_of(q->round_trip_us).text);
	say(q, "caveats", "A server too weak to keep up with its own card would look like a full link.");
	return true;
}

/* The best that a stream of this phase did on the share, in MB/s. */
static double best_stream(const struct inquiry *q, const char *name)
{
	const json_t *trials = json_object_get(q->result, "trials");
	double best = NAN;

	for (size_t i = 0; i < json_array_size(trials); i++) {
		const json_t *trial = json_array_get(trials, i);
		const json_t *phase = json_array_get(json_object_get(trial, "phases"), 0);

		if (json_get_flag(trial, "valid") && !strcmp(json_get_text(trial, "workload"), "stream") &&
		    !strcmp(json_get_text(trial, "layer"), layer_name(LAYER_SHARE)) &&
		    !strcmp(json_get_text(phase, "name"), name))
			best = fmax(best, json_number_at(phase, "mb_per_second"));
	}
	return best;
}

const char *outside_suspects(const struct inquiry *q)
{
	bool streams = strcmp(q->workload, "stream") == 0;
	double reads = best_stream(q, "read"), writes = best_stream(q, "write");

	if (streams && strcmp(q->phase, "read") == 0)
		return "the network and the file server";
	if (streams && reads <= 1.25 * writes) {
		say(q, "evidence",
		    "Reads from the server's cache reach only %s MB/s, so faster disks would gain little.",
		    format_number(reads).text);
		return "the network and the file server";
	}
	if (streams && reads >= 2.5 * writes) {
		say(q, "evidence",
		    "Reads from the server's cache reach %s MB/s, so the link has room, unless it is slower "
		    "one way.",
		    format_number(reads).text);
		return "the storage and the file server";
	}
	if (!streams && reads > 0 && writes > 0 &&
	    fmin(reads, writes) >= 2.5 * point_mean(q->share->loaded, "mb_per_second")) {
		say(q, "evidence", "Streams move %s MB/s or more each way, so the link has room.",
		    format_number(fmin(reads, writes)).text);
		return "the storage and the file server";
	}
	return "the network, the storage and the file server";
}

/* A server can have such a rate by chance, so this is a hint and never a verdict. */
void outside_advise(const struct inquiry *q)
{
	static const double ethernet_mbit[] = { 10, 100, 1000, 2500, 5000, 10000, 25000 };
	double carried = card_mbit(q);

	for (size_t i = 0; q->share->plateau && i < COUNT_OF(ethernet_mbit); i++)
		if (carried >= 0.92 * ethernet_mbit[i] && carried <= 1.01 * ethernet_mbit[i])
			say(q, "advice",
			    "The traffic is just what a link of %s Mbit/s carries; check the speed of the "
			    "server's card, and of each switch port on the way.",
			    format_count((uint64_t)ethernet_mbit[i]).text);
}
