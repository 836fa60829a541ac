/* SPDX-License-Identifier: MIT */
/* A diagnosis: short trials of each layer under one share, chosen one by one to fit a budget. It only
 * measures. analyze/diagnosis.h draws the conclusions. */
#pragma once

#include "analyze/diagnosis.h"
#include "probe/handshakes.h"
#include "remote/site.h"
#include "study/progress.h"
#include "study/study.h"

struct diagnosis_config {
	uint64_t budget_ns, max_clients, peer_port;
	bool handshakes;
};

extern const struct option_def diagnosis_options[];

/* Refuses a study that is not one share with one cell for each workload. */
bool diagnosis_check(const struct study *study, struct error *err);
void diagnosis_print_plan(const struct study *study, const struct diagnosis_config *config, FILE *out);
/* Like study_run(). It also sets the result's findings. */
bool diagnosis_run(struct study *study, const struct diagnosis_config *config, struct error *err);

/* Within study/. */

struct path_watch {
	const json_t *negotiated; /* of the share; the caller sets it, and zeroes the rest */
	struct handshakes *handshakes;
	bool under_way;
};

struct trial_hooks path_hooks(struct path_watch *path);

struct diagnosis {
	struct study *study;
	const struct diagnosis_config *config;
	struct progress progress;
	uint64_t end_ns;
	bool halted; /* nothing more may run; `err` says why */
	struct error *err;
	size_t target_ids[LAYER_KINDS];
	char *peer_url;
	struct credentials token;
	/* For the workload in hand. */
	const struct study_cell *cell;
	struct site sites[LAYER_KINDS]; /* the storage's is on the server, and echo uses the share's */
	bool usable[LAYER_KINDS];
};

/* Runs a trial of the workload in hand, with `changes` to its settings, and returns its first phase, or NULL
 * if it failed. A pilot is saved only if it fails. Both references are the caller's. */
json_t *diagnosis_trial(struct diagnosis *d, enum layer layer, const json_t *changes, bool pilot);

/* One thing to diagnose: a workload, or one phase of stream. */
struct subject {
	struct diagnosis *d;
	const char *phase; /* of stream; else NULL */
	uint64_t end_ns, window_ns, most_clients;
	/* Of stream. Rates are the share's, in bytes a second. */
	double write_rate, read_rate;
	uint64_t file_bytes, block_bytes;
	const char *cache;	    /* what eviction achieves: "cold", "unverified" or "warm" */
	uint64_t bytes_by_rung[11]; /* each client's file, with 2^i clients; 0 until it is chosen */
};

void ladder_run(struct subject *subject);
/* Fits the files to the share's speed and room. False if the share failed. */
bool sizes_fit(struct subject *subject);
/* The changes for diagnosis_trial(). `best_rate` is the share's best so far, in bytes a second. */
json_t *sizes_for(struct subject *subject, enum layer layer, uint64_t clients, double best_rate);
