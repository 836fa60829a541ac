/* SPDX-License-Identifier: MIT */
/* Results of one job in the order of time, each set against the one before it. It borrows the summaries. */
#pragma once

#include "analyze/comparison.h"

struct history {
	struct summary **summaries; /* the oldest first */
	const char **names;
	size_t count;
	/* steps[i] sets result i + 1 against result i. Their verdicts are corrected for being
	 * read together. */
	struct comparison **steps;
	struct summary *ends[2];
	struct comparison *overall; /* of the ends: the newest against the oldest. NULL with one result */
};

/* The newest result that is not `taken` yet, with the others that share a cell with it; these are then marked
 * as taken. NULL when none is left. */
struct history *history_next(struct summary *const *summaries, const char *const *names, size_t count,
			     bool *taken);
void history_free(struct history *history);
