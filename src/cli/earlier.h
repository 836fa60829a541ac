/* SPDX-License-Identifier: MIT */
/* The result that --json is about to replace. A mistyped password, or Ctrl-C after a forgotten --resume, must
 * not cost the hours that it took. */
#pragma once

#include "base/json.h"

#include <stdio.h>

struct earlier_result {
	const char *path;
	FILE *file; /* a save gives the name to a new file, so this one stays whole; NULL if there was none */
	size_t valid_trials;
};

/* Before the first save. `path` may be NULL. */
struct earlier_result earlier_hold(const char *path);
/* If `result` did not end well and has fewer valid trials, saves the earlier one as PATH.old and says so. */
void earlier_release(struct earlier_result *earlier, const json_t *result);
