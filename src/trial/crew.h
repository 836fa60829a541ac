/* SPDX-License-Identifier: MIT */
/* The supervisor's hold on a set of workers: it gives orders, collects replies and enforces every deadline.
 * Any failure goes to the meter, which keeps the first. */
#pragma once

#include "meter/meter.h"
#include "os/process.h"

struct crew {
	struct meter *meter; /* its client i works in worker i % worker_count */
	struct process *workers;
	struct shift *shifts;
	size_t busy_count;
	size_t starting; /* in a worker: its own index */
	json_t *reply;	 /* the first worker's latest */
	bool stuck;	 /* a worker had to be killed */
	uint64_t looked_ns, failed_ns;
	uint64_t setup_ops, moved_ns; /* of a crowd that is being held, and when that count last changed */

	/* For the caller to set. */
	uint64_t timeout_ns;
	struct interrupts *interrupts;
	unsigned interrupts_borne;    /* this many do not stop it */
	uint32_t first_client, lanes; /* for messages; with no lanes, no client is named */
};

/* Makes the meter and starts the workers. Call crew_end() whatever it returns. */
bool crew_start(struct crew *crew, size_t clients, size_t workers, void (*body)(void *arg, int channel),
		void *arg, struct error *err);
/* Every worker that is left must answer the order. Takes the reference. */
void crew_order(struct crew *crew, json_t *order);
/* Waits a moment, and no later than `until_ns`. False once no worker owes a reply. */
bool crew_wait(struct crew *crew, uint64_t until_ns);
/* False, with the first cause, if anything has failed. */
bool crew_check(const struct crew *crew, struct error *err);
/* In any process of the crew: fails the trial if it was paused since it last called process_was_paused(). */
void crew_refuse_pause(struct meter_control *control);
void crew_end(struct crew *crew);
