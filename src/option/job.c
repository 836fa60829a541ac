/* SPDX-License-Identifier: MIT */
/* Reads job files with inih. Comments after a value are cut here, because a command may hold ';' and '#'. */
#include "option/job.h"

#include "base/input.h"
#include "base/text.h"

#include <ctype.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 1024 * 1024, MOST_LINE = 64 * 1024 };

struct job {
	const struct option_group *groups;
	const char *next;
	int line;
	json_t *values;	  /* name -> array of texts */
	json_t *sections; /* name -> the section that gave it */
	struct error *err;
	bool failed;
};

/* Text that was pasted from a web page has no-break spaces. Those inside a value are left as they are. */
static void soften_spaces(char *line)
{
	for (bool after_sign = false; *line; line++) {
		if (strncmp(line, "\xc2\xa0", 2) == 0)
			memset(line, ' ', 2);
		else if (after_sign && !isspace((unsigned char)*line))
			return;
		after_sign |= *line == '=' || *line == ':';
	}
}

static char *next_line(char *to, int room, void *arg)
{
	struct job *job = arg;
	size_t length = strcspn(job->next, "\r\n");

	if (job->failed || !*job->next)
		return NULL;
	job->line++;
	if (length + 2 > (size_t)room) {
		job->failed = !error_usage(job->err, "the line is longer than 64 KiB; is this a job file?");
		return NULL;
	}
	memcpy(to, job->next, length);
	to[length] = '\0';
	soften_spaces(to);
	job->next += length;
	job->next += *job->next == '\r';
	job->next += *job->next == '\n';
	return to;
}

static size_t without_comment(const char *value)
{
	size_t length = 0;

	while (value[length] &&
	       !(strchr(";#", value[length]) && (!length || isspace((unsigned char)value[length - 1]))))
		length++;
	while (length && isspace((unsigned char)value[length - 1]))
		length--;
	return length;
}

/* Lower case, without leading dashes, and with '-' between words. */
static char *plain_name(const char *name)
{
	name += strspn(name, "-");

	char *plain = xstrndup(name, without_comment(name)); /* a flag may have a comment and no value */

	for (char *c = plain; *c; c++)
		*c = (char)(*c == '_' || *c == ' ' ? '-' : tolower((unsigned char)*c));
	return plain;
}

static char *plain_value(const char *value, bool is_command)
{
	const char *close = *value && strchr("\"'", *value) ? strchr(value + 1, *value) : NULL;

	if (close && !without_comment(close + 1 + strspn(close + 1, " \t")))
		return xstrndup(value + 1, (size_t)(close - value - 1));
	return xstrndup(value, is_command ? strlen(value) : without_comment(value));
}

/* No shell reads a job file, so "~/" at the start of a path is replaced here. Takes the text. */
static char *with_home(char *path)
{
	const char *home = getenv("HOME");

	if (!home || strncmp(path, "~/", 2) != 0)
		return path;

	char *whole = xasprintf("%s%s", home, path + 1);

	free(path);
	return whole;
}

static char *value_for(const struct option_def *def, const char *value)
{
	const char *kind = def->argument ? def->argument : "";
	char *text = plain_value(value, strcmp(kind, "CMD") == 0);

	return strstr(kind, "FILE") || strstr(kind, "DIR") ? with_home(text) : text;
}

static bool check_value(const struct job *job, const struct option_def *def, const char *text)
{
	json_t *items = option_split(def, text), *item;
	bool ok = true;
	size_t i;

	json_array_foreach(items, i, item)
		ok = ok && groups_accept(job->groups, def->name, json_string_value(item), job->err);
	json_decref(items);
	return ok;
}

static void add_value(struct job *job, const char *name, const char *text)
{
	json_array_append_new(json_member_array(job->values, name), json_string_nocheck(text));
}

static bool add_option(struct job *job, const char *section, const char *name, const char *value)
{
	const struct option_def *def = groups_find(job->groups, name, job->err);
	const char *earlier = settings_get(job->sections, name);

	if (!def)
		return text_distance(name, "target") <= 2 &&
		       error_usage(job->err, "there is no option \"%s\"; the nearest is \"target\"", name);
	if (strcmp(name, "job") == 0)
		return error_usage(job->err, "a job file cannot name another");
	if (earlier && !(def->flags & OPTION_REPEATS) &&
	    (strcmp(earlier, section) != 0 || !(def->flags & OPTION_SWEEPS)))
		return error_usage(
			job->err,
			"\"%s\" is given twice; sections are only headings, so list the values once, "
			"or put one target's own in its URL as ?%s=VALUE",
			name, name);
	if (!value && def->type != OPTION_TYPE_FLAG)
		return error_usage(job->err, "\"%s\" needs a value: %s = VALUE", name, name);

	char *text = value_for(def, value ? value : "on");
	bool ok = check_value(job, def, text) || error_wrap(job->err, "%s", name);

	add_value(job, name, text);
	settings_set(job->sections, name, section);
	free(text);
	return ok;
}

static int take_pair(void *arg, const char *section, const char *name, const char *value)
{
	struct job *job = arg;
	char *plain = plain_name(name), *target = NULL;

	if (value && strcmp(plain, "target") == 0)
		add_value(job, plain, target = with_home(plain_value(value, false)));
	else
		job->failed = !add_option(job, section, plain, value);
	free(target);
	free(plain);
	return !job->failed;
}

static void merge(struct arguments *args, json_t *values)
{
	const json_t *targets = json_object_get(values, "target");
	const char *name;
	json_t *texts;

	json_object_foreach(values, name, texts) {
		if (texts == targets || arguments_all(args, name))
			continue;
		for (size_t i = 0; i < json_array_size(texts); i++)
			arguments_add(args, name, json_string_value(json_array_get(texts, i)));
	}
	if (args->operand_count || !targets)
		return;
	args->job_operands = json_incref((json_t *)targets);
	args->operands = xrealloc(args->operands, json_array_size(targets), sizeof(char *));
	for (; args->operand_count < json_array_size(targets); args->operand_count++)
		args->operands[args->operand_count] =
			json_string_value(json_array_get(targets, args->operand_count));
}

bool job_apply_text(struct arguments *args, const struct option_group *groups, const char *name,
		    const void *bytes, size_t size, struct error *err)
{
	char *text = text_from_file(bytes, size);

	if (!text)
		return error_usage(err, "%s is not a text file; save it as UTF-8", name);

	struct job job = { groups, text, 0, json_object(), json_object(), err, false };

	ini_allow_multiline = ini_allow_inline_comments = ini_use_stack = ini_allow_realloc = false;
	ini_allow_no_value = ini_stop_on_first_error = true;
	ini_max_line = ini_initial_alloc = MOST_LINE;

	if (ini_parse_stream(next_line, &job, take_pair, &job) != 0 && !job.failed)
		job.failed = !error_usage(err, "write a line as name = value, or as [heading]");
	if (job.failed)
		error_wrap(err, "%s:%d", name, job.line);
	else
		merge(args, job.values);
	json_decref(job.values);
	json_decref(job.sections);
	free(text);
	return !job.failed;
}

bool job_apply(struct arguments *args, const struct option_group *groups, struct error *err)
{
	const char *path = settings_get(args->settings, "job");

	if (!path || args->help)
		return true;

	struct input *input = input_open(path, err);
	char *text = xmalloc(MOST_BYTES + 1);
	size_t size;
	bool ok = input && input_read(input, text, MOST_BYTES + 1, &size, err) &&
		  (size <= MOST_BYTES ||
		   error_usage(err, "%s is larger than 1 MiB, so it is not a job file; check its name",
			       path)) &&
		  job_apply_text(args, groups, path, text, size, err);

	input_close(input);
	free(text);
	return ok;
}
