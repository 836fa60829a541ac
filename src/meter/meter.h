/* SPDX-License-Identifier: MIT */
/* The counters of a trial. They live in memory that the supervisor and its workers share, so they outlive a
 * worker, and the supervisor can name a call that hangs. Each field has one writer. */
#pragma once

#include "base/error.h"
#include "base/op.h"
#include "os/system.h"
#include "stats/hist.h"

#include <stdalign.h>
#include <stdatomic.h>

/* Read while it is being written. */
typedef _Atomic uint64_t gauge;

static inline uint64_t gauge_get(const gauge *g)
{
	return atomic_load_explicit((gauge *)(uintptr_t)g,
				    memory_order_relaxed); // NOLINT(performance-no-int-to-ptr)
}

static inline void gauge_set(gauge *g, uint64_t value)
{
	atomic_store_explicit(g, value, memory_order_relaxed);
}

/* For the one writer: no locked instruction. */
static inline void gauge_add(gauge *g, uint64_t more)
{
	gauge_set(g, gauge_get(g) + more);
}

enum count {
	COUNT_OPS,
	COUNT_BYTES_READ,
	COUNT_BYTES_WRITTEN,
	COUNT_ITEMS, /* the phase's own unit: packets, files, seeks */
	COUNT_SKIPPED,
	COUNT_UNEXPECTED,
	COUNT_ROUND_TRIPS,
	COUNT_RETRIES,
	COUNT_BUSY_NS, /* spent inside calls */
	COUNT_PASSES,
	COUNT_KINDS,
};

/* An operation that ends before the window opens is warm-up. One that ends after it closes is not counted. */
enum period { PERIOD_WARMUP, PERIOD_WINDOW, PERIOD_KINDS };

/* What is known of a read phase's files as it starts, from the best to the worst. Files that were just
 * written are warm, unless the server has been made to evict them since. */
enum cache_state { CACHE_UNSAID, CACHE_COLD, CACHE_UNVERIFIED, CACHE_JUST_WRITTEN, CACHE_WARM };

/* Activities that are watched like operations, and not counted. */
enum { CALL_CONNECT = OP_KINDS, CALL_DISCONNECT, CALL_IDLE, CALL_EVICT };

struct meter_client {
	/* The call in flight, or the last one. The deadline is 0 only while the client has no work, so that a
	 * worker that freezes between two calls is noticed too. */
	alignas(64) gauge deadline_ns;
	uint32_t call; /* enum op_kind, or CALL_* */
	uint32_t line; /* of the load file, or 0 */
	gauge counts[PERIOD_KINDS][COUNT_KINDS];
	gauge slowest_ns;	       /* since the supervisor last took it; both write it */
	gauge started_ns, finished_ns; /* this client's part in the phase */
	gauge past_setup;
	gauge cache;	/* enum cache_state */
	char path[256]; /* of the call in flight, cut to fit; "" for none */
};

/* Of the window only. */
struct meter_worker {
	bool clocked; /* `cpu` holds the reading at the start, and then the time used */
	struct cpu_time cpu;
	struct hist latency[OP_KINDS];
	struct hist from_due; /* paced runs: from when a call was due until it ended */
	struct hist lag;      /* paced runs: from when it was due until it was made */
};

/* The supervisor writes these, except for the failure and the tolerance. */
struct meter_control {
	alignas(64) gauge window_start_ns; /* CLOCK_NEVER while the warm-up's end is not known */
	gauge window_end_ns;		   /* clients stop here; 0 stops them now */
	gauge holding;			   /* clients that are past their set-up wait for the others */
	_Atomic uint64_t unexpected;	   /* so far in the trial, over all clients */
	atomic_int failed;		   /* 0; 1 while `failure` is being written; then 2 */
	struct error failure;		   /* the first cause */
};

struct meter {
	struct meter_control *control;
	struct meter_client *clients;
	struct meter_worker *workers;
	size_t client_count, worker_count;
};

/* Make it before the workers start. */
struct meter *meter_new(size_t client_count, size_t worker_count, struct error *err);
void meter_free(struct meter *meter);
/* Zeroes the counts, before a phase is run. No client may be at work. */
void meter_reset(struct meter *meter);

void meter_set_window(struct meter_control *control, uint64_t start_ns, uint64_t end_ns);
/* Gives the window an end, unless it has one. */
void meter_cap_window(struct meter_control *control, uint64_t end_ns);
/* Stops every client. The first cause is the one that is kept. */
void meter_fail(struct meter_control *control, const struct error *cause);
bool meter_failed(const struct meter_control *control);

struct totals {
	uint64_t counts[COUNT_KINDS];
};

struct totals meter_sum(const struct meter *meter, enum period period);
/* "ReadX \"a/b\"", "line 6: ReadX", "connecting". Free it. */
char *meter_describe_call(const struct meter_client *client);
