/* SPDX-License-Identifier: MIT */
/* Knows which fields of a result hold names. A field that it does not know is searched as text. */
#include "report/redact.h"

#include "report/redact_text.h"

#include <stdlib.h>
#include <string.h>

/* Our own words, and the makers' names for things. A directory called "ext4" must not blank these. */
static const char *const kept[] = {
	"kind",		  "status",
	"version",	  "started",
	"resumed",	  "role",
	"scheme",	  "layer",
	"limits",	  "phase",
	"phases",	  "unit",
	"cache",	  "sha256",
	"dialect",	  "signing",
	"cipher",	  "authentication",
	"fs.type",	  "kernel.name",
	"host.system",	  "host.machine",
	"host.container", "host.virtualization",
	"cpu.model",	  "disk.model",
	"disk.link",	  "cpu.architecture",
	"export.server",  NULL,
};
static const char *const hosts[] = { "host.name", "local_address", "server_address", "fs.server_address",
				     NULL };
static const char *const places[] = { "url",  "fs.source", "fs.mount_point", "work_area",
				      "path", "trace",	   "workload",	     NULL };

/* Options, by what their value is. */
static const char *const place_options[] = { "--json",	 "--csv",	  "--markdown", "--html", "--svg",
					     "--job",	 "--credentials", "--workload", "-w",	  "--trace",
					     "--server", "--remote-path", NULL };
static const char *const command_options[] = { "--setup", "--teardown", "--rsh", NULL };

static bool is_among(const char *word, const char *const *words)
{
	while (*words && strcmp(word, *words) != 0)
		words++;
	return *words;
}

static char *redact_field(struct redactor *redactor, const char *key, const char *text)
{
	if (is_among(key, hosts))
		return redactor_stand_in(redactor, NAME_HOST, text);
	return is_among(key, places) ? redact_place(redactor, text) : redact_text(redactor, text);
}

static char *redact_value(struct redactor *redactor, const char *option, const char *text)
{
	if (is_among(option, command_options))
		return redactor_stand_in(redactor, NAME_COMMAND, text);
	if (is_among(option, place_options) && strcmp(text, "-") != 0 && !strchr(text, ','))
		return redact_place(redactor, text);
	/* A target is one word here, whatever spaces it has. */
	if (strcspn(text, "/\\") < strcspn(text, "=,") && strcmp(option, "--label") != 0)
		return redact_place(redactor, text);
	return redact_text(redactor, text);
}

static char *redact_word(struct redactor *redactor, const char *before, const char *word)
{
	size_t name = strcspn(word, "=");

	if (strncmp(word, "--", 2) != 0 || is_among(before, command_options) ||
	    strcmp(before, "--label") == 0)
		return redact_value(redactor, before, word);
	if (!word[name])
		return xstrdup(word);

	char *option = xstrndup(word, name), *value = redact_value(redactor, option, word + name + 1);
	char *shown = xasprintf("%s=%s", option, value);

	free(option);
	free(value);
	return shown;
}

/* Takes the text. While names are only being learned, nothing is changed. */
static json_t *replacement(json_t *old, char *text, bool learning)
{
	json_t *value = learning ? json_incref(old) : json_text(text);

	free(text);
	return value;
}

static void walk_command(struct redactor *redactor, json_t *words, bool learning)
{
	for (size_t i = json_array_size(words); i-- > 0;) { /* backwards, as each needs the one before it */
		json_t *word = json_array_get(words, i);
		const char *before = i ? json_string_value(json_array_get(words, i - 1)) : NULL;

		if (json_is_string(word))
			json_array_set_new(words, i,
					   replacement(word,
						       redact_word(redactor, before ? before : "",
								   json_string_value(word)),
						       learning));
	}
}

/* Returns a new reference to what belongs in the value's place. Strings may be shared, so none is changed. */
static json_t *walk(struct redactor *redactor, const char *key, json_t *value, bool learning)
{
	bool is_phase = strcmp(key, "phases") == 0;
	const char *name;
	json_t *member;

	if (json_is_string(value) && !is_among(key, kept))
		return replacement(value, redact_field(redactor, key, json_string_value(value)), learning);
	if (json_is_array(value) && strcmp(key, "command") == 0) {
		walk_command(redactor, value, learning);
		return json_incref(value);
	}
	for (size_t i = 0; i < json_array_size(value); i++)
		if (!json_is_number(json_array_get(value, i)))
			json_array_set_new(value, i, walk(redactor, key, json_array_get(value, i), learning));
	json_object_foreach(value, name, member)
		if (!json_is_number(member) && !(is_phase && strcmp(name, "name") == 0))
			json_object_iter_set_new(value, json_object_key_to_iter(name),
						 walk(redactor, name, member, learning));
	return json_incref(value);
}

/* What a --sweep variable stands for: a part of a target, or what its own name says. NAME_KINDS
 * if neither. */
static enum name_kind kind_of_variable(const json_t *result, const char *name)
{
	static const char *const words[][5] = { [NAME_HOST] = { "host", "server", "nas", "domain" },
						[NAME_USER] = { "user", "account", "login" },
						[NAME_PATH] = { "path", "dir", "share", "export" } };
	const json_t *targets = json_object_get(result, "targets");
	char *braced = xasprintf("{%s}", name);
	enum name_kind found = NAME_KINDS;

	for (size_t i = 0; i < json_array_size(targets); i++)
		if (strstr(json_get_text(json_array_get(targets, i), "url"), braced))
			found = NAME_PATH;
	free(braced);
	for (enum name_kind kind = 0; kind < COUNT_OF(words); kind++)
		for (const char *const *word = words[kind]; *word; word++)
			if (strcasestr(name, *word))
				return kind;
	return found;
}

static void learn_variables(struct redactor *redactor, const json_t *result)
{
	const json_t *trials = json_object_get(result, "trials"), *words = json_object_get(result, "command");
	const char *name;
	json_t *value;

	for (size_t i = 0; i < json_array_size(trials); i++)
		json_object_foreach(json_object_get(json_array_get(trials, i), "params"), name, value)
			if (json_is_string(value) && kind_of_variable(result, name) != NAME_KINDS)
				redactor_learn(redactor, kind_of_variable(result, name),
					       json_string_value(value));
	/* A study that was cut short has values that are only in its command. */
	for (size_t i = 0; i < json_array_size(words); i++) {
		const char *word = json_string_value(json_array_get(words, i));

		if (word && strncmp(word, "--sweep=", strlen("--sweep=")) == 0)
			word += strlen("--sweep=");
		if (!word || *word == '-' || strcspn(word, "=") >= strcspn(word, "/? "))
			continue;

		char *copy = xstrdup(word), *rest = copy;
		enum name_kind kind = kind_of_variable(result, strsep(&rest, "="));

		while (rest && kind != NAME_KINDS)
			redactor_learn(redactor, kind, strsep(&rest, ","));
		free(copy);
	}
}

void redact_results(json_t *const *results, size_t count)
{
	struct redactor redactor = redactor_new();

	for (size_t i = 0; i < count; i++) {
		learn_variables(&redactor, results[i]);
		json_decref(walk(&redactor, "", results[i], true));
	}
	/* Number the stand-ins afresh, without those that knowing more has made needless. */
	json_object_clear(redactor.stand_ins);
	memset(redactor.counts, 0, sizeof(redactor.counts));
	for (size_t i = 0; i < count; i++) {
		json_decref(walk(&redactor, "", results[i], false));
		json_set_flag(results[i], "redacted", true);
	}
	redactor_free(&redactor);
}
