/* SPDX-License-Identifier: MIT */
/* Ends the commands that summarise a file. */
#include "cli/digest.h"

#include "base/output.h"
#include "base/text.h"

#include <stdlib.h>

static void print_warnings(const json_t *summary)
{
	size_t index;
	json_t *warning;

	json_array_foreach(json_object_get(summary, "warnings"), index, warning) {
		char *text = text_printable(json_string_value(warning));

		fprintf(stderr, "sharebench: warning: %s\n", text);
		free(text);
	}
}

static bool write_json(const json_t *summary, const char *path, struct error *err)
{
	struct output output;

	if (!output_open(&output, path, err))
		return false;
	json_dumpf(summary, output.stream, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
	fputc('\n', output.stream);
	return output_commit(&output, err);
}

bool digest_finish(const json_t *summary, const char *json_path, struct error *err)
{
	print_warnings(summary);
	return !json_path || write_json(summary, json_path, err);
}
