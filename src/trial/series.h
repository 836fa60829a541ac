/* SPDX-License-Identifier: MIT */
/* A phase's counts at intervals of about a second. Their memory is taken before the clients start, so that
 * the supervisor does not grow beside what it measures. */
#pragma once

#include "base/json.h"
#include "meter/meter.h"

struct interval {
	uint64_t length_ns, ops, bytes_read, bytes_written, slowest_ns;
};

struct series {
	struct interval *intervals;
	size_t count, capacity;
	enum period period;
	uint64_t last_ns, next_ns;
	struct totals last;
};

/* Takes room for `expected_ns`, but for at least an hour and at most a week. A longer series grows. */
void series_init(struct series *series, enum period period, uint64_t expected_ns);
void series_start(struct series *series, uint64_t start_ns);
/* Ends the present interval at `now_ns`. */
void series_add(struct series *series, struct meter *meter, uint64_t now_ns);
/* As a result holds it: a list for each kind of count. */
json_t *series_to_json(const struct series *series);
void series_free(struct series *series);
