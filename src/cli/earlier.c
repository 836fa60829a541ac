/* SPDX-License-Identifier: MIT */
/* Keeps a result that a failed run has replaced. */
#include "cli/earlier.h"

#include "base/output.h"
#include "cli/commands.h"
#include "result/result.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static size_t count_valid(const json_t *result)
{
	const json_t *trials = json_object_get(result, "trials");
	size_t count = 0;

	for (size_t i = 0; i < json_array_size(trials); i++)
		count += json_get_flag(json_array_get(trials, i), "valid");
	return count;
}

struct earlier_result earlier_hold(const char *path)
{
	struct error ignored;
	struct stat st;

	if (!path || output_is_stdout(path) || stat(path, &st) != 0 || !S_ISREG(st.st_mode))
		return (struct earlier_result){ 0 };

	json_t *result = result_load(path, &ignored);
	struct earlier_result earlier = { path, fopen(path, "re"), count_valid(result) };

	json_decref(result);
	return earlier;
}

static bool copy(FILE *from, const char *path, struct error *err)
{
	struct output output;
	char piece[16 * 1024];

	if (!output_open(&output, path, err))
		return false;
	for (size_t got; (got = fread(piece, 1, sizeof(piece), from));)
		fwrite(piece, 1, got, output.stream);
	return output_commit(&output, err);
}

static char *unused_name(const char *path)
{
	char *name = xasprintf("%s.old", path);
	struct stat st;

	for (unsigned number = 2; lstat(name, &st) == 0; number++) {
		free(name);
		name = xasprintf("%s.old%u", path, number);
	}
	return name;
}

static bool was_replaced(const struct earlier_result *earlier)
{
	struct stat held, named;

	return fstat(fileno(earlier->file), &held) == 0 && stat(earlier->path, &named) == 0 &&
	       held.st_ino != named.st_ino;
}

void earlier_release(struct earlier_result *earlier, const json_t *result)
{
	if (!earlier->file)
		return;
	if (strcmp(json_get_text(result, "status"), "ok") != 0 &&
	    count_valid(result) < earlier->valid_trials && was_replaced(earlier)) {
		char *aside = unused_name(earlier->path);
		struct error notice;

		if (copy(earlier->file, aside, &notice))
			error_set(&notice, "%s had more valid trials before this run; they are kept in %s",
				  earlier->path, aside);
		else
			error_wrap(&notice, "the earlier %s could not be kept", earlier->path);
		command_print_error(&notice);
		free(aside);
	}
	fclose(earlier->file);
}
