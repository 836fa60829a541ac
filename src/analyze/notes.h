/* SPDX-License-Identifier: MIT */
/* What a reader must know before trusting the figures: the result's own warnings and failures, and what only
 * shows when its trials are seen together. */
#pragma once

#include "analyze/summary.h"

enum note_kind {
	NOTE_FAILURE, /* an invalid trial, with its cause */
	NOTE_WARNING, /* from the result or a trial, or that the result is unfinished */
	NOTE_DRIFT,
	NOTE_UNSTEADY,
	NOTE_OUTLIER,
	NOTE_IMPRECISE,
	NOTE_LOST_TIME,	  /* clients, throughput and latency do not add up */
	NOTE_BUSY_CLIENT, /* its CPUs were full, or held back by a quota */
};

struct note {
	enum note_kind kind;
	char *text;		 /* the evidence and the next step */
	const struct cell *cell; /* NULL if it is about the whole result */
	const char *phase;	 /* "" if it is about them all */
	uint64_t round;		 /* 0 likewise */
	size_t like; /* the index of the first note that says the same but for its numbers; maybe its own */
	size_t next_like; /* the index of the next such note, or 0 */
};

/* For summary_new(). Also sets summary->drift. */
void notes_gather(struct summary *summary);
