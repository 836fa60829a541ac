/* SPDX-License-Identifier: MIT */
/* The data that is written. Each byte is a function of a key and its offset, so it can be checked later. No
 * two 4 KiB blocks are alike and no compressor gains anything, unless the user asks for that. */
#pragma once

#include "option/option.h"

enum { PAYLOAD_BLOCK = 4096 };

struct payload_config {
	double compress, dedup; /* the data shrinks by these factors; under 1 counts as 1 */
	bool zeros;
	bool verify;
};

/* For a workload's table: OPTION_TABLE(struct my_config, payload, payload_options). */
extern const struct option_def payload_options[];

struct payload;

struct payload *payload_new(const struct payload_config *config, uint64_t seed);
void payload_free(struct payload *payload);

/* Fills `to` with the bytes that the stream `key` has at `offset`. Streams of different keys
 * share nothing. */
void payload_fill(const struct payload *payload, uint64_t key, uint64_t offset, void *to, size_t size);
