/* SPDX-License-Identifier: MIT */
/* The inspect command: checks a load file or a capture, and summarises it. */
#include "cli/command.h"

#include "base/output.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/digest.h"
#include "import/capture.h"
#include "loadfile/program.h"
#include "workload/replay/office.h"

#include <stdlib.h>
#include <string.h>

struct inspect_config {
	const char *json, *output;
	uint64_t seed;
};

static const struct option_def inspect_options[] = {
	{ .name = "json",
	  OPTION_TEXT(struct inspect_config, json),
	  .argument = "FILE",
	  .help = "Write the summary as JSON; - is standard output" },
	{ .name = "output",
	  .letter = 'o',
	  OPTION_TEXT(struct inspect_config, output),
	  .argument = "FILE",
	  .help = "With office: write it out as a load file" },
	{ .name = "seed",
	  OPTION_COUNT(struct inspect_config, seed, 0, INT64_MAX),
	  .initial = "1",
	  .help = "With office: the seed that it is made from" },
	{ 0 },
};

/* "inspected" is the summary's first field. A result has none, so it is not replaced. */
static bool is_summary(const char *head)
{
	return strncmp(head, "{\n  \"inspected\":", strlen("{\n  \"inspected\":")) == 0;
}

static bool is_office_load(const char *head)
{
	return strncmp(head, OFFICE_FIRST_WORDS, strlen(OFFICE_FIRST_WORDS)) == 0;
}

static const struct output_kind summary_kind = { "a summary from inspect", is_summary };
static const struct output_kind office_kind = { "the office load", is_office_load };

static void print_count(const json_t *summary, const char *label, const char *key)
{
	printf("  %-18s %s\n", label, format_count(json_get_count(summary, key)).text);
}

static void print_bytes(const json_t *summary, const char *label, const char *key)
{
	uint64_t bytes = json_get_count(summary, key);

	printf("  %-18s %s bytes", label, format_count(bytes).text);
	printf(bytes < KIB ? "\n" : " (%s)\n", format_size(bytes).text);
}

static void print_seconds(const json_t *summary, const char *label, const char *key)
{
	double seconds = json_get_number(summary, key);

	if (seconds > 0 && seconds < 1e10)
		printf("  %-18s %s\n", label, format_duration((uint64_t)(seconds * NS_PER_S)).text);
}

static void print_load(json_t *summary)
{
	double ops = json_get_number(summary, "ops");
	uint64_t line = json_get_count(summary, "first_line_after_setup");
	const char *name;
	json_t *operation;

	print_count(summary, "Operations", "ops");
	print_bytes(summary, "Read", "bytes_read");
	print_bytes(summary, "Written", "bytes_written");
	print_bytes(summary, "Space per client", "peak_bytes");
	print_count(summary, "Paths", "paths");
	print_count(summary, "Handles at once", "handles");
	print_seconds(summary, "Recorded length", "recorded_seconds");
	print_seconds(summary, "Sleeps", "sleep_seconds");
	if (line)
		printf("  %-18s before line %s\n", "Set-up", format_count(line).text);
	else
		printf("  %-18s the first pass\n", "Set-up");
	printf("  %-18s %s\n\n", "SHA-256", json_get_text(summary, "sha256"));
	printf("  %-24s %13s %8s %14s\n", "Verb", "Count", "Share", "Should fail");
	json_object_foreach(json_object_get(summary, "operations"), name, operation)
		printf("  %-24s %13s %7.2f%% %14s\n", name,
		       format_count(json_get_count(operation, "count")).text,
		       100 * json_get_number(operation, "count") / ops,
		       format_count(json_get_count(operation, "expected_failures")).text);
}

static void print_capture(json_t *summary)
{
	size_t index;
	json_t *item;

	print_count(summary, "Sections", "sections");
	print_count(summary, "Interfaces", "interfaces");
	print_count(summary, "Blocks", "blocks");
	print_count(summary, "Packets", "packets");
	print_count(summary, "Packets cut short", "cut_packets");
	print_bytes(summary, "Captured", "captured_bytes");
	print_bytes(summary, "On the wire", "original_bytes");
	if (*json_get_text(summary, "started"))
		printf("  %-18s %s\n", "Started", json_get_text(summary, "started"));
	print_seconds(summary, "Length", "seconds");
	json_array_foreach(json_object_get(summary, "link_types"), index, item)
		printf("  %-18s %s\n", index ? "" : "Link types", json_string_value(item));
}

static void print_summary(json_t *summary, const char *path)
{
	char *name = text_printable(path);

	if (strcmp(json_get_text(summary, "kind"), "capture") == 0) {
		printf("%s: a %s capture\n", name, json_get_text(summary, "format"));
		print_capture(summary);
	} else {
		printf("%s: a load; one pass by one client\n", name);
		print_load(summary);
	}
	free(name);
}

/* Frees the program. NULL gives false. */
static bool summarise_load(struct program *program, json_t *summary)
{
	if (!program)
		return false;
	json_set_text(summary, "kind", "load");
	program_describe(program, summary);
	program_free(program);
	return true;
}

/* Frees the facts. NULL gives false. */
static bool summarise_capture(json_t *facts, json_t *summary)
{
	if (!facts)
		return false;
	json_set_text(summary, "kind", "capture");
	json_object_update(summary, facts);
	json_decref(facts);
	return true;
}

/* The file is opened once, because it may be a pipe. */
static bool summarise_file(const char *path, json_t *summary, struct error *err)
{
	struct input *input = input_open(path, err);
	uint8_t head[CAPTURE_MAGIC_SIZE];
	size_t got;
	bool sound = input && input_read(input, head, sizeof(head), &got, err);

	if (sound && capture_recognise(head, got))
		sound = summarise_capture(capture_summarise(input, path, head, got, err), summary);
	else if (sound)
		sound = summarise_load(program_read(input, path, head, got, err), summary);
	input_close(input);
	return sound;
}

static bool write_text(const struct buffer *text, const char *path, struct error *err)
{
	struct output output;

	if (!output_open(&output, path, err))
		return false;
	fwrite(text->data, 1, text->length, output.stream);
	return output_commit(&output, err);
}

static bool summarise_office(const struct inspect_config *config, json_t *summary, struct error *err)
{
	struct buffer text = { 0 };

	office_write(config->seed, &text);

	bool sound = summarise_load(program_from_text("office", text.data, text.length, err), summary) &&
		     (!config->output || write_text(&text, config->output, err));

	json_set_count(summary, "seed", config->seed);
	buffer_free(&text);
	return sound;
}

static bool check_outputs(const struct inspect_config *config, const char *input, struct error *err)
{
	const char *const inputs[] = { input, NULL };

	if (config->output && input)
		return error_usage(err, "--output writes only the office load; for a summary, use --json");
	if (config->output && config->json && output_same_file(config->output, config->json))
		return error_usage(err, "--json and --output name the same file; change one");
	return (!config->json || output_check(config->json, &summary_kind, inputs, err)) &&
	       (!config->output || output_check(config->output, &office_kind, inputs, err));
}

static bool inspect(const struct arguments *args, json_t *summary, struct error *err)
{
	struct inspect_config config = { 0 };

	if (args->operand_count != 1)
		return error_usage(err, "inspect takes one file, or office; try sharebench inspect --help");

	const char *name = args->operands[0];
	bool office = strcmp(name, "office") == 0;

	json_set_text(summary, "inspected", name);
	if (!option_apply(inspect_options, args->settings, &config, err) ||
	    !check_outputs(&config, office ? NULL : name, err) ||
	    !(office ? summarise_office(&config, summary, err) : summarise_file(name, summary, err)))
		return false;
	if (!output_is_stdout(config.json) && !output_is_stdout(config.output))
		print_summary(summary, name);
	return digest_finish(summary, config.json, err);
}

static int run_inspect(const struct arguments *args, struct error *err)
{
	json_t *summary = json_object();
	bool sound = inspect(args, summary, err);

	json_decref(summary);
	return sound ? EXIT_VALID : exit_status_of(err);
}

const struct command inspect_command = {
	.name = "inspect",
	.operands = "FILE",
	.summary = "Check and summarise a load file or a capture",
	.examples = "  sharebench inspect client.txt\n"
		    "  sharebench inspect monday.pcapng --json -\n"
		    "  sharebench inspect office --seed 7 -o office.txt\n"
		    "\n"
		    "To replay a load file:\n"
		    "  sharebench run /mnt/data --workload client.txt\n",
	.options = inspect_options,
	.run = run_inspect,
};
