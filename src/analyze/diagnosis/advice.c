/* SPDX-License-Identifier: MIT */
/* What to try next, from what was seen, and the most that it could gain. */
#include "analyze/diagnosis/inquiry.h"

#include <string.h>

static const char *negotiated(const struct inquiry *q, const char *key)
{
	return json_get_text(json_object_get(q->share->peak->trial, "negotiated"), key);
}

static const char *server_condition(const struct inquiry *q, const char *key)
{
	return json_get_text(json_object_get(q->server, "conditions"), key);
}

static bool is_on(const char *setting)
{
	return *setting && strcmp(setting, "off") != 0 && strcmp(setting, "none") != 0;
}

static void advise_on_storage(struct inquiry *q)
{
	double flush_us =
		point_mean(q->storage->one ? q->storage->one : q->share->one, "operations/Flush/mean_us");
	const char *activity = server_condition(q, "raid.activity");
	bool streams = strcmp(q->unit, "MB/s") == 0;
	bool is_only_limit =
		json_array_size(json_object_get(q->finding, "limits")) == 1 && q->storage->load >= 0.8;

	if (json_get_count(json_object_get(q->server, "conditions"), "raid.missing_disks") ||
	    (*activity && strcmp(activity, "idle") != 0))
		say(q, "advice",
		    "The RAID array is degraded or busy (%s); let it recover, and measure again.", activity);
	if (!strcasecmp(server_condition(q, "samba.sync_always"), "yes"))
		say(q, "advice",
		    "Samba has \"sync always = yes\", which flushes after every write; try without it.");
	if (!streams && q->flush_part >= 0.3)
		say(q, "advice",
		    "A flush takes %s. Put the journal or log on an SSD with power-loss protection, or use "
		    "a protected write cache.",
		    duration_of(flush_us).text);
	else
		say(q, "advice", "Try faster disks, or stripe over more%s%s.",
		    strstr(server_condition(q, "disk.link"), "USB") ? " (these are on USB)" : "",
		    is_only_limit ? "; tuning the network or the file server will not help" : "");
}

/* In the busier direction. Much of a mixed load's traffic is not file data, and only the card counts that. */
static double carried_mbit(const struct inquiry *q)
{
	const struct point *point = q->network->peak ? q->network->peak : q->share->peak;
	const char *card = strcmp(q->unit, "MB/s") ? json_get_text(q->share->conditions, "nic.name") : "";
	double data = fmax(point_mean(point, "bytes_read"), point_mean(point, "bytes_written")) /
		      point_mean(point, "seconds");

	return 8e-6 * fmax(data, fmax(point_device_rate(point, "cpu/host/network", card, "bytes_received"),
				      point_device_rate(point, "cpu/host/network", card, "bytes_sent")));
}

static void advise_on_network(struct inquiry *q)
{
	double stated = json_get_number(q->share->conditions, "nic.speed_mbit"), carried = carried_mbit(q);

	if (stated > 0 && stated <= 100)
		say(q, "advice",
		    "The card runs at %.0f Mbit/s; check the cable and the switch port, which should give "
		    "1,000 or more.",
		    stated);
	else if (json_get_flag(q->share->conditions, "nic.wireless"))
		say(q, "advice", "The link is wireless, and carries %s Mbit/s; try a cable.",
		    format_number(carried).text);
	else if (carried < 0.6 * stated)
		say(q, "advice",
		    "The path carries %s Mbit/s, though the card reports %s; look for a slower hop or a "
		    "shaper.",
		    format_number(carried).text, format_number(stated).text);
	else
		say(q, "advice", "The path carries %s Mbit/s; only a faster link, or several, gives more.",
		    format_number(carried).text);
}

static void advise_on_processors(struct inquiry *q, const char *end)
{
	const char *cipher = negotiated(q, "cipher"), *signing = negotiated(q, "signing");

	if (q->processors.quota)
		say(q, "advice", "Raise the CPU quota of the %s.", end);
	else if (is_on(cipher) || is_on(signing))
		say(q, "advice",
		    "Every message is %s (%s). See what that costs with \"sharebench run URL --%s\"; the GCM "
		    "and GMAC algorithms are the cheapest.",
		    is_on(cipher) ? "encrypted" : "signed", is_on(cipher) ? cipher : signing,
		    is_on(cipher) ? "encrypt off,on" : "sign off,on");
	else if (q->processors.one_thread)
		say(q, "advice",
		    "More cores will not help that thread; try a faster core, or spread the work over more "
		    "connections.");
	else
		say(q, "advice", "Give the %s more or faster cores%s.", end,
		    strcmp(end, "client") == 0 ? ", or measure from a stronger machine" : "");
}

static void advise_on_latency(struct inquiry *q)
{
	if (strcmp(q->phase, "write") == 0 && q->parts[PART_STORAGE] >= 0.25 && q->storage->plateau &&
	    q->network->plateau)
		say(q, "advice",
		    "These writers wait for flushes; a long copy that does not may reach %s %s, with more "
		    "requests in flight.",
		    format_number(fmin(q->storage->peak->rate, q->network->peak->rate)).text, q->unit);
	else if (q->deep.runs && q->share->one && q->deep.rate >= 1.2 * q->share->one->rate)
		say(q, "advice", "Keep more requests in flight: with %.0f, one client got %s %s.",
		    json_number_at(q->deep.trial, "params/depth"), format_number(q->deep.rate).text, q->unit);
	else
		say(q, "advice",
		    "Keep more requests in flight, by copying several files at once or with more clients.");
	if (q->round_trip_us >= 500 && (strcmp(q->unit, "MB/s") != 0 || q->layers[LAYER_ECHO].one))
		say(q, "advice",
		    "A round trip takes %s; a shorter path, or caching on the client, saves that on every "
		    "call.",
		    duration_of(q->round_trip_us).text);
}

/* These hurt whatever the limit is. */
static void advise_on_faults(struct inquiry *q)
{
	const json_t *agreed = json_object_get(q->share->peak->trial, "negotiated");
	const struct point *point = q->share->loaded;
	bool reads = strcmp(q->phase, "read") == 0;
	const char *key = *negotiated(q, "dialect") ? (reads ? "max_read_bytes" : "max_write_bytes")
						    : (reads ? "rsize" : "wsize");
	uint64_t size = json_get_count(agreed, key);
	double lost = fmax(point_mean(point, "cpu/host/tcp/retransmits") /
				   point_mean(point, "cpu/host/tcp/segments_sent"),
			   point_mean(point, "cpu/server/tcp/retransmits") /
				   point_mean(point, "cpu/server/tcp/segments_sent"));

	if (lost >= 0.01 &&
	    (limits_include(q, "network") || limits_include(q, "latency") || limits_include(q, "unknown")))
		say(q, "advice",
		    "%s of TCP segments were sent again; look for a bad cable, or a queue that overflows.",
		    percent_of(lost).text);
	if (strcmp(q->unit, "MB/s") == 0 && size && size <= 64 * KIB)
		say(q, "advice", "Each request carries at most %s (%s); try 1 MiB.", format_size(size).text,
		    key);
}

/* Without a wait, one client has only the rest of its time left. Without a ceiling, the next one holds. */
static void add_gain(struct inquiry *q, const char *limit)
{
	bool is_storage = strcmp(limit, "storage") == 0;
	bool waits = strcmp(limit, "latency") == 0 ||
		     (is_storage && !(q->storage->plateau && q->storage->load >= 0.6));
	double gain = NAN;
	const char *next = NULL;

	if (waits) {
		gain = 1 / (1 - q->parts[is_storage ? PART_STORAGE : PART_NETWORK]);
		if (gain >= 1.1 && gain < 50)
			say(q, "advice", "With no wait for the %s, one client would gain at most %s times.",
			    is_storage ? "storage" : "network", format_number(gain).text);
		json_set_number(q->finding, "most_gain", gain);
		return;
	}
	for (enum layer layer = LAYER_STORAGE; layer <= LAYER_NETWORK; layer++) {
		const struct layer_curve *curve = &q->layers[layer];

		if (strcmp(limit, layer_name(layer)) == 0 || !curve->plateau ||
		    (processors_bound(q, layer) && q->processors.quota) || 1 / curve->load >= gain)
			continue;
		gain = fmax(1, 1 / curve->load);
		next = layer_name(layer);
	}
	if (next)
		say(q, "advice", "That could gain at most %s times, before the %s is the limit.",
		    format_number(gain).text, next);
	json_set_number(q->finding, "most_gain", gain);
}

void advice_give(struct inquiry *q)
{
	const json_t *limits = json_object_get(q->finding, "limits");

	if (limits_include(q, "unknown") ||
	    (limits_include(q, "server-cpu") && !q->processors.quota && !q->processors.one_thread))
		processors_advise_on_others(q);
	for (size_t i = 0; i < json_array_size(limits); i++) {
		const char *limit = json_string_value(json_array_get(limits, i));

		if (strcmp(limit, "storage") == 0)
			advise_on_storage(q);
		else if (strcmp(limit, "network") == 0)
			advise_on_network(q);
		else if (strcmp(limit, "server-cpu") == 0)
			advise_on_processors(q, "server");
		else if (strcmp(limit, "client") == 0)
			advise_on_processors(q, "client");
		else if (strcmp(limit, "latency") == 0)
			advise_on_latency(q);
		else if (strcmp(limit, "serialization") == 0)
			say(q, "advice",
			    "Look for too few server threads, a lock in a plug-in, a virus scanner or an "
			    "audit log, or a proxy in front of the server.");
		if (!i && strcmp(limit, "unknown") != 0)
			add_gain(q, limit);
	}
	advise_on_faults(q);
}
