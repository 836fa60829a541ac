/* SPDX-License-Identifier: MIT */
/* Checks and writes the outputs of a command. A new format is a row in `formats` and one in the options. */
#include "cli/outputs.h"

#include "base/output.h"
#include "cli/chart_files.h"
#include "report/html/html.h"
#include "report/redact.h"
#include "report/report.h"
#include "result/result.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

const struct option_def output_options[] = {
	{ .name = "json",
	  OPTION_TEXT(struct output_config, json),
	  .argument = "FILE",
	  .help = "Save everything as JSON; - is standard output" },
	{ .name = "csv",
	  OPTION_TEXT(struct output_config, csv),
	  .argument = "FILE",
	  .help = "Save a row for each cell and phase as CSV" },
	{ .name = "markdown",
	  OPTION_TEXT(struct output_config, markdown),
	  .argument = "FILE",
	  .help = "Save the tables and the conditions as Markdown" },
	{ .name = "html",
	  OPTION_TEXT(struct output_config, html),
	  .argument = "FILE",
	  .help = "Save a page with charts and the conditions, to look at or send on" },
	{ .name = "svg",
	  OPTION_TEXT(struct output_config, svg),
	  .argument = "DIR",
	  .help = "Save each of that page's charts in this directory" },
	{ .name = "redact",
	  OPTION_FLAG(struct output_config, redact),
	  .help = "Leave host, user and path names out of every output" },
	{ .name = "detail",
	  OPTION_FLAG(struct output_config, detail),
	  .help = "Show every cell's latencies, every round and every warning" },
	{ .name = "conditions",
	  OPTION_FLAG(struct output_config, conditions),
	  .help = "Show the test conditions in full" },
	{ 0 },
};

/* What is to be written: results, or a comparison. */
struct subject {
	const struct output_config *config;
	const struct saved_results *saved;
	const struct comparison *comparison;
};

static void write_page(struct page *page, const struct subject *subject)
{
	struct report_depth depth = { subject->config->detail,
				      subject->config->conditions || page->style == PAGE_MARKDOWN };

	if (subject->comparison)
		report_comparison(page, subject->comparison, depth);
	for (size_t i = 0; subject->saved && i < subject->saved->count; i++)
		report_result(page, subject->saved->summaries[i], depth);
}

static bool terminal_takes_utf8(void)
{
	static const char *const variables[] = { "LC_ALL", "LC_CTYPE", "LANG" };

	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		const char *locale = getenv(variables[i]);

		if (locale && *locale)
			return strcasestr(locale, "utf-8") || strcasestr(locale, "utf8");
	}
	return false;
}

static void write_terminal(FILE *out, const struct subject *subject)
{
	struct winsize size = { 0 };

	ioctl(fileno(out), TIOCGWINSZ, &size);
	write_page(&(struct page){ out, terminal_takes_utf8() ? PAGE_UNICODE : PAGE_ASCII,
				   .terminal_columns = size.ws_col },
		   subject);
}

static void write_markdown(FILE *out, const struct subject *subject)
{
	write_page(&(struct page){ out, PAGE_MARKDOWN }, subject);
}

static void write_csv(FILE *out, const struct subject *subject)
{
	if (subject->comparison)
		report_comparison_csv(out, subject->comparison);
	else
		report_results_csv(out, subject->saved->summaries, subject->saved->names,
				   subject->saved->count);
}

static void write_json(FILE *out, const struct subject *subject)
{
	json_t *json = subject->comparison ? report_comparison_json(subject->comparison)
					   : json_incref(subject->saved->results[0]);

	result_print(out, json);
	json_decref(json);
}

static void render(FILE *out, json_t *charts, const struct subject *subject)
{
	const struct html_request request = { out, charts, subject->config->detail };

	if (subject->comparison)
		html_comparison(&request, subject->comparison);
	else
		html_results(&request, subject->saved->summaries, subject->saved->names,
			     subject->saved->count);
}

static void write_html(FILE *out, const struct subject *subject)
{
	render(out, NULL, subject);
}

static bool save_charts(const struct subject *subject, struct error *err)
{
	FILE *nowhere = fopen("/dev/null", "w");

	if (!nowhere)
		return error_errno(err, "cannot open /dev/null");

	json_t *charts = json_object();

	render(nowhere, charts, subject);
	fclose(nowhere);

	bool ok = chart_files_save(subject->config->svg, charts, err);

	json_decref(charts);
	return ok;
}

static bool recognise_result(const char *head)
{
	return result_recognise(head) && !report_recognise_comparison(head);
}

static const struct format {
	const char *option;
	size_t offset; /* of its path in the config */
	struct output_kind of_results, of_comparison;
	void (*write)(FILE *out, const struct subject *subject);
} formats[] = {
	{ "json",
	  offsetof(struct output_config, json),
	  { "a sharebench result", recognise_result },
	  { "a sharebench comparison", report_recognise_comparison },
	  write_json },
	{ "csv",
	  offsetof(struct output_config, csv),
	  { "CSV from sharebench", report_recognise_csv },
	  { "CSV from sharebench", report_recognise_csv },
	  write_csv },
	{ "markdown",
	  offsetof(struct output_config, markdown),
	  { "Markdown from sharebench", report_recognise_markdown },
	  { "Markdown from sharebench", report_recognise_markdown },
	  write_markdown },
	{ "html",
	  offsetof(struct output_config, html),
	  { "a page from sharebench", html_recognise_page },
	  { "a page from sharebench", html_recognise_page },
	  write_html },
};

static const char *path_of(const struct output_config *config, const struct format *format)
{
	return *(const char *const *)(const void *)((const char *)config + format->offset);
}

static bool check(const struct output_config *config, bool comparison, const char *const *inputs,
		  struct error *err)
{
	for (const struct format *format = formats; format < formats + COUNT_OF(formats); format++) {
		const char *path = path_of(config, format);

		if (!path)
			continue;
		if (!output_check(path, comparison ? &format->of_comparison : &format->of_results, inputs,
				  err))
			return error_wrap(err, "--%s", format->option);
		if (config->svg && output_same_file(path, config->svg))
			return error_usage(err, "--%s and --svg both name %s; give each a name of its own",
					   format->option, path);
		for (const struct format *earlier = formats; earlier < format; earlier++) {
			const char *taken = path_of(config, earlier);

			if (taken && output_same_file(path, taken))
				return error_usage(
					err,
					"--%s and --%s would both write to %s; give each a file of its own",
					earlier->option, format->option,
					output_is_stdout(path) ? "standard output" : path);
		}
	}
	return !config->svg || chart_files_check(config->svg, inputs, err) || error_wrap(err, "--svg");
}

static bool save(const char *path, void (*write)(FILE *, const struct subject *),
		 const struct subject *subject, struct error *err)
{
	struct output output;

	if (!output_open(&output, output_is_stdout(path) ? "-" : path, err))
		return false;
	write(output.stream, subject);
	return output_commit(&output, err);
}

/* One output that fails does not cost the user the others. The first error is the one that is kept. */
static bool save_all(const struct subject *subject, struct error *err)
{
	struct error later;
	bool ok = true, stdout_taken = subject->config->files_only;

	for (const struct format *format = formats; format < formats + COUNT_OF(formats); format++) {
		const char *path = path_of(subject->config, format);

		if (!path)
			continue;
		ok &= save(path, format->write, subject, ok ? err : &later);
		stdout_taken |= output_is_stdout(path);
	}
	if (subject->config->svg)
		ok &= save_charts(subject, ok ? err : &later);
	return (stdout_taken || save("-", write_terminal, subject, ok ? err : &later)) && ok;
}

bool outputs_check(const struct output_config *config, const char *const *inputs, struct error *err)
{
	return check(config, false, inputs, err);
}

/* The result as the outputs may show it. Release it. */
static json_t *fit_to_show(const struct output_config *config, const json_t *result)
{
	json_t *shown = config->redact ? json_deep_copy(result) : json_incref((json_t *)result);

	if (config->redact)
		redact_results(&shown, 1);
	return shown;
}

bool outputs_checkpoint(const struct output_config *config, const json_t *result, struct error *err)
{
	struct stat st;

	/* Only a file can be replaced: a pipe would get one document after another. */
	if (!config->json || output_is_stdout(config->json) ||
	    (stat(config->json, &st) == 0 && !S_ISREG(st.st_mode)))
		return true;

	json_t *shown = fit_to_show(config, result);
	struct saved_results saved = { .results = &shown, .count = 1 };
	bool ok = save(config->json, write_json, &(struct subject){ config, &saved }, err);

	json_decref(shown);
	return ok;
}

bool outputs_write(const struct output_config *config, const json_t *result, struct error *err)
{
	json_t *shown = fit_to_show(config, result);
	struct summary *summary = summary_new(shown);
	struct saved_results saved = { &shown, &summary, (const char *[]){ "", NULL }, 1 };
	bool ok = save_all(&(struct subject){ config, &saved }, err);

	summary_free(summary);
	json_decref(shown);
	return ok;
}

bool outputs_report(const struct output_config *config, const struct saved_results *saved, struct error *err)
{
	if (config->json && saved->count > 1)
		return error_usage(err, "--json saves one result, and there are %zu; use --csv to join them",
				   saved->count);
	return check(config, false, saved->paths, err) && save_all(&(struct subject){ config, saved }, err);
}

bool outputs_compare(const struct output_config *config, const struct saved_results *saved,
		     const struct comparison *comparison, struct error *err)
{
	return check(config, true, saved->paths, err) &&
	       save_all(&(struct subject){ config, NULL, comparison }, err);
}
