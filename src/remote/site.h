/* SPDX-License-Identifier: MIT */
/* A target on which a series of short trials is run. For office and stream, one work area keeps the files
 * from each trial to the next; any other workload gets a new one each time. */
#pragma once

#include "loadfile/cache.h"
#include "remote/mpi/team.h"

enum { SITE_MOST_CLIENTS = 1024 };

struct site {
	/* The caller sets these, and zeroes the rest. They are borrowed. */
	const char *target;
	const struct credentials *credentials;
	struct interrupts *interrupts;
	struct team *team; /* NULL if the clients run on this host */
	struct trial_hooks hooks;
	void (*progress)(void *arg, const struct trial_progress *progress);
	void *progress_arg;

	struct trial *keeper; /* it owns the work area, and holds what was learned of the target */
	uint32_t *places;     /* of the office load's clients */
	bool stuck;	      /* the target has stopped answering */
	json_t *left_behind;  /* sentences about the trials' own work areas that are still there */
	struct program_cache loads;
};

/* Logs in and makes the work area. Call site_close() whatever it returns. */
bool site_open(struct site *site, const json_t *settings, struct error *err);
/* The bytes that trials may fill; UINT64_MAX if the target does not say. */
uint64_t site_room(const struct site *site);
/* Runs one trial, and returns its record. If that is invalid, `err` is the cause. The workload "echo" makes
 * only the protocol's empty call. */
json_t *site_measure(struct site *site, const json_t *settings, struct error *err);
/* Removes the work area, and adds a sentence to `warnings` for anything that is left. */
void site_close(struct site *site, json_t *warnings);

/* The record of a trial that never began. */
json_t *site_failed_record(const struct error *cause);
