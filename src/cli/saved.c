/* SPDX-License-Identifier: MIT */
/* Loads saved results. They are redacted together, so that a name gets the same stand-in in each. */
#include "cli/saved.h"

#include "report/redact.h"
#include "result/result.h"

#include <stdlib.h>

bool saved_results_load(struct saved_results *saved, const char *const *paths, size_t count, bool redact,
			struct error *err)
{
	*saved = (struct saved_results){
		.results = xcalloc(count + 1, sizeof(json_t *)),
		.summaries = xcalloc(count + 1, sizeof(struct summary *)),
		.names = xcalloc(count + 1, sizeof(char *)),
		.paths = xcalloc(count + 1, sizeof(char *)),
	};
	for (size_t i = 0; i < count; i++, saved->count++) {
		saved->paths[i] = paths[i];
		saved->results[i] = result_load(paths[i], err);
		if (!saved->results[i])
			return false;
	}
	if (redact)
		redact_results(saved->results, count);
	for (size_t i = 0; i < count; i++) {
		saved->names[i] = redact ? xasprintf("result%zu.json", i + 1) : xstrdup(paths[i]);
		saved->summaries[i] = summary_new(saved->results[i]);
	}
	return true;
}

void saved_results_free(struct saved_results *saved)
{
	for (size_t i = 0; i < saved->count; i++) {
		summary_free(saved->summaries[i]);
		json_decref(saved->results[i]);
		free((char *)saved->names[i]);
	}
	free(saved->results);
	free(saved->summaries);
	free(saved->names);
	free(saved->paths);
}
