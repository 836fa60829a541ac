/* SPDX-License-Identifier: MIT */
/* The measured window of one phase, and its record. */
#pragma once

#include "trial/trial.h"

struct window {
	const struct phase *phase;
	uint64_t began_ns;	   /* of the warm-up */
	uint64_t start_ns, end_ns; /* CLOCK_NEVER while they are not known */
	struct series warmup, series;
	enum cache_state server_cache;
};

/* The finished phase as a result holds it. */
json_t *window_record(struct window *window, const struct trial *trial, struct meter *meter);
/* Adds the sentences that limit a phase's figures. */
void window_warn(const struct trial *trial, const json_t *phase, json_t *warnings);
