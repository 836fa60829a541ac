/* SPDX-License-Identifier: MIT */
/* Splits a command line into options and operands. */
#include "option/arguments.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static const char *nearest_name(const struct option_group *groups, const char *name)
{
	const struct option_def *def;
	const char *nearest = NULL;
	size_t least = SIZE_MAX;

	for (; groups->title; groups++) {
		for (size_t i = 0; (def = option_at(groups->table, i)); i++) {
			bool shortened = strlen(name) > 2 && strncmp(def->name, name, strlen(name)) == 0;
			size_t distance = shortened ? 1 : text_distance(name, def->name);

			if (distance < least) {
				least = distance;
				nearest = def->name;
			}
		}
	}
	return nearest;
}

const struct option_def *groups_find(const struct option_group *groups, const char *name, struct error *err)
{
	for (const struct option_group *group = groups; group->title; group++) {
		const struct option_def *def = option_find(group->table, name);

		if (def)
			return def;
	}

	const char *nearest = nearest_name(groups, name);

	error_usage(err, "there is no option \"%s\"", name);
	if (nearest)
		error_hint(err, "the nearest is \"%s\"", nearest);
	return NULL;
}

bool groups_accept(const struct option_group *groups, const char *name, const char *text, struct error *err)
{
	for (; groups->title; groups++) {
		const struct option_def *def = option_find(groups->table, name);

		if (def &&
		    ((def->flags & OPTION_AUTO && strcmp(text, "auto") == 0) || option_check(def, text, err)))
			return true;
	}
	return false;
}

static const struct option_def *find_letter(const struct option_group *groups, char letter)
{
	const struct option_def *def;

	for (; groups->title; groups++)
		for (size_t i = 0; (def = option_at(groups->table, i)); i++)
			if (def->letter == letter)
				return def;
	return NULL;
}

void arguments_add(struct arguments *args, const char *name, const char *text)
{
	json_array_append_new(json_member_array(args->values, name), json_string_nocheck(text));
	settings_set(args->settings, name, text);
}

/* Reads "name", "name=value" or "no-name". */
static const struct option_def *read_long(const struct option_group *groups, const char *word,
					  const char **value, struct error *err)
{
	size_t length = strcspn(word, "=");
	char *name = xstrndup(word, length);
	const struct option_def *def = groups_find(groups, name, err);

	*value = word[length] ? word + length + 1 : NULL;
	if (!def && !*value && strncmp(name, "no-", 3) == 0) {
		struct error ignored;

		def = groups_find(groups, name + 3, &ignored);
		if (def && def->type != OPTION_TYPE_FLAG)
			def = NULL;
		*value = "off";
	}
	free(name);
	return def;
}

/* "on", "off" or a list of them, so that `--sync off,on` sweeps as other options do. */
static bool is_switch_list(const char *word)
{
	for (;; word++) {
		size_t length = strcspn(word, ",");

		if (!(length == 2 && strncmp(word, "on", 2) == 0) &&
		    !(length == 3 && strncmp(word, "off", 3) == 0))
			return false;
		word += length;
		if (!*word)
			return true;
	}
}

static bool refuse_bare(const struct option_def *def, struct error *err)
{
	char *placeholder = option_placeholder(def);

	error_usage(err, "--%s needs a value; write --%s %s", def->name, def->name, placeholder);
	free(placeholder);
	return false;
}

/* Reads the option at argv[*at], and moves past its value if that is the next word. */
static bool read_option(struct arguments *args, const struct option_group *groups, int argc, char **argv,
			int *at, struct error *err)
{
	const char *word = argv[*at], *value = word[2] ? word + 2 : NULL;
	const struct option_def *def;

	if (word[1] == '-')
		def = read_long(groups, word + 2, &value, err);
	else if (!(def = find_letter(groups, word[1])))
		error_usage(err, "there is no option \"-%c\"; try --help", word[1]);
	if (!def)
		return false;
	if (!value && *at + 1 < argc && (def->type != OPTION_TYPE_FLAG || is_switch_list(argv[*at + 1])))
		value = argv[++*at];
	if (!value && def->type != OPTION_TYPE_FLAG)
		return refuse_bare(def, err);
	arguments_add(args, def->name, value ? value : "on");
	return true;
}

bool arguments_parse(struct arguments *args, const struct option_group *groups, int argc, char **argv,
		     struct error *err)
{
	bool only_operands = false;

	*args = (struct arguments){ .values = json_object(),
				    .settings = json_object(),
				    .operands = xcalloc((size_t)argc, sizeof(char *)),
				    .argc = argc,
				    .argv = argv };
	for (int at = 1; at < argc; at++) {
		const char *word = argv[at];

		if (only_operands || word[0] != '-' || !word[1])
			args->operands[args->operand_count++] = word;
		else if (strcmp(word, "--") == 0)
			only_operands = true;
		else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
			args->help = true;
		else if (!read_option(args, groups, argc, argv, &at, err))
			return false;
	}
	return true;
}

const json_t *arguments_all(const struct arguments *args, const char *name)
{
	return json_object_get(args->values, name);
}

void arguments_free(struct arguments *args)
{
	json_decref(args->values);
	json_decref(args->settings);
	json_decref(args->job_operands);
	free(args->operands);
}
