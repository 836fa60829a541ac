/* SPDX-License-Identifier: MIT */
/* Keeps each second's counts packed, and turns them into JSON when the phase is over. */
#include "trial/series.h"

#include <stdlib.h>
#include <string.h>

enum { HOUR_S = 3600, WEEK_S = 7 * 24 * HOUR_S };
enum { SPARE_INTERVALS = 60 }; /* a warm-up may run over, and the last interval is a short one */

void series_init(struct series *series, enum period period, uint64_t expected_ns)
{
	size_t capacity = min_u64(max_u64(expected_ns / NS_PER_S, HOUR_S), WEEK_S) + SPARE_INTERVALS;

	*series = (struct series){ .intervals = xmalloc(capacity * sizeof(struct interval)),
				   .capacity = capacity,
				   .period = period };
	/* Not with zeros, for which a compiler may ask for pages that are still untouched. */
	memset(series->intervals, 0xff, capacity * sizeof(struct interval));
}

void series_start(struct series *series, uint64_t start_ns)
{
	series->last_ns = start_ns;
	series->next_ns = start_ns + NS_PER_S;
}

void series_add(struct series *series, struct meter *meter, uint64_t now_ns)
{
	struct totals totals = meter_sum(meter, series->period);
	const uint64_t *now = totals.counts, *last = series->last.counts;
	uint64_t slowest_ns = 0;

	for (size_t i = 0; i < meter->client_count; i++)
		slowest_ns = max_u64(slowest_ns, atomic_exchange(&meter->clients[i].slowest_ns, 0));
	now_ns = max_u64(now_ns, series->last_ns);
	if (series->count == series->capacity) {
		series->capacity *= 2;
		series->intervals = xrealloc(series->intervals, series->capacity, sizeof(struct interval));
	}
	series->intervals[series->count++] = (struct interval){
		.length_ns = now_ns - series->last_ns,
		.ops = now[COUNT_OPS] - last[COUNT_OPS],
		.bytes_read = now[COUNT_BYTES_READ] - last[COUNT_BYTES_READ],
		.bytes_written = now[COUNT_BYTES_WRITTEN] - last[COUNT_BYTES_WRITTEN],
		.slowest_ns = slowest_ns,
	};
	series->last = totals;
	series->last_ns = now_ns;
	while (series->next_ns <= now_ns)
		series->next_ns += NS_PER_S;
}

static void append(json_t *lists, const char *key, json_t *value)
{
	json_array_append_new(json_member_array(lists, key), value);
}

json_t *series_to_json(const struct series *series)
{
	json_t *lists = json_object();

	for (const struct interval *at = series->intervals; at < series->intervals + series->count; at++) {
		append(lists, "seconds", json_real((double)at->length_ns / 1e9));
		append(lists, "ops", json_integer((json_int_t)at->ops));
		append(lists, "bytes_read", json_integer((json_int_t)at->bytes_read));
		append(lists, "bytes_written", json_integer((json_int_t)at->bytes_written));
		append(lists, "max_us", json_real((double)at->slowest_ns / 1e3));
	}
	return lists;
}

void series_free(struct series *series)
{
	free(series->intervals);
}
