/* SPDX-License-Identifier: MIT */
/* Saved results, as `report` and `compare` read them. */
#pragma once

#include "analyze/summary.h"
#include "base/error.h"

struct saved_results {
	json_t **results;
	struct summary **summaries;
	const char **names; /* of the files, as an output shows them; ends with NULL */
	size_t count;
	const char **paths; /* of the same, never redacted */
};

/* Call saved_results_free() whatever it returns. */
bool saved_results_load(struct saved_results *saved, const char *const *paths, size_t count, bool redact,
			struct error *err);
void saved_results_free(struct saved_results *saved);
