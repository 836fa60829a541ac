/* SPDX-License-Identifier: MIT */
/* Chooses the times and sizes of a diagnosis's trials. Every layer gets the same work, and one request in
 * flight for each client, because only then do their times add up. */
#include "base/units.h"
#include "study/diagnosis.h"

#include <math.h>
#include <string.h>

enum { OFFICE_BYTES = 24 * MIB, SMALLEST_FILE = 32 * KIB, FIRST_PILOT = 256 * KIB, LARGEST_LOOP = 128 * MIB };

static void set_duration(json_t *settings, const char *name, uint64_t ns)
{
	json_object_set_new(settings, name, json_textf("%llums", (unsigned long long)(ns / NS_PER_MS)));
}

static double window_seconds(const struct subject *s)
{
	return (double)s->window_ns / 1e9;
}

static bool reads(const struct subject *s)
{
	return s->phase && strcmp(s->phase, "read") == 0;
}

static bool evicts(const struct subject *s)
{
	return reads(s) && strcmp(s->cache, "warm") != 0;
}

/* For the files of one phase in one work area. Two phases and two areas leave a fifth free. */
static uint64_t room(const struct subject *s)
{
	return site_room(&s->d->sites[LAYER_SHARE]) / 5;
}

static uint64_t given_size(const struct subject *s, const char *name)
{
	const char *text = settings_get(s->d->cell->settings, name);
	struct error checked_before;
	uint64_t bytes = 0;

	return text && parse_size(text, &bytes, &checked_before) ? bytes : 0;
}

static uint64_t whole_blocks(const struct subject *s, double bytes)
{
	return max_u64((uint64_t)bytes / s->block_bytes, 2) * s->block_bytes;
}

static json_t *stream_changes(const char *phase, uint64_t file_bytes, uint64_t block_bytes)
{
	json_t *changes = json_pack("{ss ss ss}", "phases", phase, "clients", "1", "depth", "1");

	settings_set_count(changes, "size", file_bytes);
	settings_set_count(changes, "block-size", block_bytes);
	return changes;
}

/* One client's rate over one pass, or 0. */
static double pilot(struct subject *s, const char *phase_name, uint64_t bytes)
{
	json_t *changes = stream_changes(phase_name, bytes, min_u64(bytes / 2, MIB));

	set_duration(changes, "time", 2 * s->window_ns);

	json_t *phase = diagnosis_trial(s->d, LAYER_SHARE, changes, true);
	double rate = phase ? json_get_number(phase, "mb_per_second") * 1e6 : 0;
	const char *cache = json_get_text(json_object_get(phase, "server_cache"), "state");

	s->cache = !strcmp(cache, "cold") ? "cold" : !strcmp(cache, "unverified") ? "unverified" : "warm";
	json_decref(phase);
	json_decref(changes);
	return rate > 0 ? rate : 0;
}

/* A client should go round its file about four times in a window, so that no flush is long. The pilots grow
 * towards that size from below: one that was cut short would leave the disk reading ahead during the next
 * trial. Returns the size, and sets *rate, which is 0 if the share failed. */
static uint64_t fit_pass(struct subject *s, const char *phase_name, uint64_t most, double *rate)
{
	for (uint64_t bytes = min_u64(FIRST_PILOT, most);;) {
		*rate = pilot(s, phase_name, bytes);

		uint64_t wanted =
			(uint64_t)fmin(fmax(*rate * window_seconds(s) / 4, SMALLEST_FILE), (double)most);

		if (2 * wanted < 3 * bytes)
			return wanted;
		bytes = min_u64(wanted, bytes * 16);
	}
}

static bool fit_stream(struct subject *s)
{
	uint64_t wanted = fit_pass(s, "write", max_u64(min_u64(LARGEST_LOOP, room(s) / 8), SMALLEST_FILE),
				   &s->write_rate);

	if (reads(s) && s->write_rate > 0)
		wanted = fit_pass(s, "read", wanted, &s->read_rate);
	if ((reads(s) ? s->read_rate : s->write_rate) == 0)
		return false;
	for (s->block_bytes = MIB; s->block_bytes * 2 > wanted;)
		s->block_bytes /= 2;
	if (given_size(s, "block-size"))
		s->block_bytes = given_size(s, "block-size");
	s->file_bytes = given_size(s, "size") ? given_size(s, "size") : whole_blocks(s, (double)wanted);
	s->most_clients = min_u64(s->most_clients, max_u64(room(s) / s->file_bytes, 1));
	return true;
}

bool sizes_fit(struct subject *s)
{
	uint64_t each =
		strcmp(json_get_text(s->d->cell->settings, "workload"), "office") == 0 ? OFFICE_BYTES : 0;

	if (s->phase)
		return fit_stream(s);
	if (each)
		s->most_clients = min_u64(s->most_clients, max_u64(room(s) / each * 2, 1));
	return true;
}

/* For all clients together. A file that was evicted is read once, so the files must last for the window; and
 * they must be written first. */
static double bytes_to_read_once(const struct subject *s, double rate)
{
	return fmin(fmin(rate, 4 * s->write_rate) * window_seconds(s), (double)min_u64(room(s) / 4, GIB));
}

/* Each number of clients keeps the size that it first got, in every layer. Files that are written shrink as
 * the clients share the rate out, or a window would hold one pass and then one long flush. */
static uint64_t file_bytes_for(struct subject *s, uint64_t clients, double best_rate)
{
	bool evicted = evicts(s);
	uint64_t *bytes = &s->bytes_by_rung[63 - __builtin_clzll(clients)];
	double rate = fmax(evicted ? s->read_rate : s->write_rate, best_rate) * (clients > 1 ? 1.5 : 1);
	double each = evicted ? bytes_to_read_once(s, rate) / (double)clients
			      : fmin(rate * window_seconds(s) / 4 / (double)clients, (double)s->file_bytes);

	if (given_size(s, "size") || (!evicted && (clients == 1 || reads(s))))
		return s->file_bytes;
	if (!*bytes)
		*bytes = whole_blocks(s, each);
	return *bytes;
}

static bool reads_once(const struct subject *s, enum layer layer)
{
	return evicts(s) && (layer == LAYER_SHARE || layer == LAYER_STORAGE);
}

static json_t *stream_sizes(struct subject *s, enum layer layer, uint64_t clients, double best_rate)
{
	json_t *changes = stream_changes(s->phase, file_bytes_for(s, clients, best_rate), s->block_bytes);

	settings_set(changes, "loop", reads_once(s, layer) ? "off" : "on");
	if (reads(s))
		settings_set(changes, "cache", evicts(s) ? "cold" : "warm");
	else if (!settings_get(s->d->cell->settings, "flush"))
		settings_set(changes, "flush", "staggered");
	return changes;
}

json_t *sizes_for(struct subject *s, enum layer layer, uint64_t clients, double best_rate)
{
	json_t *changes = s->phase ? stream_sizes(s, layer, clients, best_rate) : json_object();
	uint64_t time_ns = layer == LAYER_GENERATOR || layer == LAYER_ECHO ? s->window_ns / 4 : s->window_ns;

	settings_set_count(changes, "clients", clients);
	/* A file that is not read to its end has been read ahead, at a cost that no count shows. */
	set_duration(changes, "time", max_u64(reads_once(s, layer) ? 3 * time_ns : time_ns, 100 * NS_PER_MS));
	if (!settings_get(s->d->cell->settings, "warmup"))
		set_duration(changes, "warmup", time_ns / 6);
	return changes;
}
