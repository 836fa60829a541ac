/* SPDX-License-Identifier: MIT */
/* What was measured and under which conditions: briefly at the top of a page, and in full on request. */
#include "analyze/diagnosis.h"
#include "analyze/value.h"
#include "base/buffer.h"
#include "report/sections.h"

#include <stdlib.h>
#include <string.h>

/* Adds each fact's value to the index of the different values that its name has had. A load's counts for each
 * verb are too many to list. */
static void collect(json_t *lists, const json_t *facts)
{
	json_t *flat = json_object(), *value;
	const char *name;

	value_flatten(flat, "", facts);
	json_object_foreach(flat, name, value) {
		char *text = value_text(name, value);

		if (!json_is_null(value) && strncmp(name, "operations.", strlen("operations.")) != 0)
			json_place(json_member_object(lists, name), text);
		free(text);
	}
	json_decref(flat);
}

/* For the names that read badly in a sentence. */
static const char *spoken(const char *name)
{
	static const char *const names[][2] = { { "max_read_bytes", "reads up to" },
						{ "max_write_bytes", "writes up to" },
						{ "stable", "write stability" } };

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strcmp(names[i][0], name) == 0)
			return names[i][1];
	return name;
}

/* "dialect 3.1.1, signing off or AES-GMAC". Takes the lists. */
static char *join(json_t *lists)
{
	struct buffer text = { 0 };
	const char *name, *value;
	json_t *values, *place;

	json_object_foreach(lists, name, values) {
		buffer_printf(&text, "%s%s", text.length ? ", " : "", spoken(name));
		json_object_foreach(values, value, place)
			buffer_printf(&text, "%s%s", json_integer_value(place) ? " or " : " ", value);
	}

	json_decref(lists);
	return buffer_take(&text);
}

char *describe_options(const struct summary *summary)
{
	json_t *lists = json_object();

	for (size_t i = 0; i < summary->cell_count; i++)
		collect(lists, summary->cells[i].params);
	for (size_t i = 0; i < summary->axis_count; i++)
		json_object_del(lists, summary->axes[i]);
	return join(lists);
}

/* The different values that the cells of one target have under a trial's `member`. */
static json_t *lists_of_target(const struct summary *summary, size_t target, const char *member)
{
	json_t *lists = json_object();

	for (size_t i = 0; i < summary->targets[target].cell_count; i++)
		collect(lists, json_object_get(summary->targets[target].cells[i]->trial, member));
	return lists;
}

/* The one condition that says most about a target. */
static char *medium_of(const json_t *target)
{
	json_t *flat = json_object();
	char *text;

	value_flatten(flat, "", json_object_get(target, "conditions"));
	if (*json_get_text(flat, "fs.type") || !json_object_get(flat, "nic.name"))
		text = xstrdup(json_get_text(flat, "fs.type"));
	else if (json_get_flag(flat, "nic.loopback"))
		text = xstrdup("loopback");
	else if (json_get_count(flat, "nic.speed_mbit"))
		text = xasprintf("%s at %s Mbit/s", json_get_text(flat, "nic.name"),
				 format_count(json_get_count(flat, "nic.speed_mbit")).text);
	else
		text = xstrdup(json_get_text(flat, "nic.name"));
	json_decref(flat);
	return text;
}

/* Of what was negotiated, the top of a page has the terms that decide the speed, and any that the user set.
 */
static bool is_headline(const json_t *given, const char *name)
{
	static const char *const terms[] = { "dialect",	       "version",	  "signing", "cipher",
					     "max_read_bytes", "max_write_bytes", "rsize",   "wsize",
					     "stable",	       "server" };
	char *option = xstrdup(name);

	for (char *at = option; (at = strchr(at, '_'));)
		*at = '-';

	bool wanted = json_object_get(given, option);

	for (size_t i = 0; i < COUNT_OF(terms); i++)
		wanted |= strcmp(name, terms[i]) == 0;
	free(option);
	return wanted;
}

static char *agreed_by(const struct summary *summary, size_t target, const json_t *given)
{
	json_t *lists = lists_of_target(summary, target, "negotiated"), *values;
	const char *name;
	void *next;

	json_object_foreach_safe(lists, next, name, values)
		if (!is_headline(given, name))
			json_object_del(lists, name);
	return join(lists);
}

/* Samba offers it by default, so it is a fact about the run and no warning. */
static const char *multichannel_of(const struct summary_target *target)
{
	for (size_t i = 0; i < target->cell_count; i++)
		if (json_get_flag(json_object_get(target->cells[i]->trial, "negotiated"),
				  "multichannel_offered"))
			return "; multichannel offered, not used";
	return "";
}

void section_targets(struct page *page, const struct summary *summary)
{
	struct table table = { .page = page };
	json_t *given = json_object();

	for (size_t i = 0; i < summary->cell_count; i++)
		json_object_update(given, (json_t *)summary->cells[i].params);
	table_column(&table, "", page_is_terminal(page) ? "" : "target", TABLE_LEFT);
	table_column(&table, "", page_is_terminal(page) ? "" : "where", TABLE_LEFT);
	for (size_t i = 0; i < summary->target_count; i++) {
		const char *layer = json_get_text(summary->targets[i].json, "layer");

		if (strcmp(layer, layer_name(LAYER_GENERATOR)) == 0) /* no finding speaks of it */
			continue;

		char *agreed = agreed_by(summary, i, given);
		char *medium = medium_of(summary->targets[i].json);

		table_add(&table, *layer ? layer : summary->targets[i].name);
		table_addf(&table, "%s%s%s%s%s%s", summary->targets[i].url, *medium ? " on " : "", medium,
			   *agreed ? "; " : "", agreed, multichannel_of(&summary->targets[i]));
		free(medium);
		free(agreed);
	}
	json_decref(given);
	table_finish(&table);
}

static void add_facts(struct table *table, const char *lead, const json_t *facts)
{
	json_t *flat = json_object(), *value;
	const char *name;

	value_flatten(flat, "", facts);
	json_object_foreach(flat, name, value) {
		char *text = value_text(name, value);

		if (!json_is_null(value)) {
			table_add(table, name);
			table_addf(table, "%s%s", lead, text);
		}
		free(text);
	}
	json_decref(flat);
}

static void print_owner(struct page *page, const json_t *owner)
{
	struct table table = { .page = page };

	table_column(&table, "", "condition", TABLE_LEFT);
	table_column(&table, "", "value", TABLE_LEFT);
	add_facts(&table, "", json_object_get(owner, "conditions"));
	add_facts(&table, "unknown: ", json_object_get(owner, "unmeasured"));
	if (!table.entry_count)
		page_text(page, "None was recorded.");
	table_finish(&table);
}

static void print_lists(struct page *page, const char *title, json_t *lists)
{
	char *text = join(lists);

	if (*text)
		page_item(page, "%s: %s", title, text);
	free(text);
}

/* Quoted for a shell, so that it can be pasted. */
static void print_command(struct page *page, const json_t *words)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
	struct buffer line = { 0 };

	for (size_t i = 0; i < json_array_size(words); i++) {
		char *word = value_text("", json_array_get(words, i));
		const char *quote = *word && !word[strspn(word, plain)] ? "" : "'";

		buffer_printf(&line, " %s", quote);
		for (const char *at = word; *at; at++)
			buffer_printf(&line, *at == '\'' ? "'\\'%c" : "%c", *at);
		buffer_printf(&line, "%s", quote);
		free(word);
	}
	if (line.length)
		page_line(page, buffer_text(&line) + 1);
	buffer_free(&line);
}

void section_conditions(struct page *page, const struct summary *summary)
{
	const json_t *hosts = json_object_get(summary->result, "hosts");
	char *seed = value_text("seed", json_object_get(summary->result, "seed"));

	for (size_t i = 0; i < json_array_size(hosts); i++) {
		page_heading(page, "Conditions of host %zu, a %s", i + 1,
			     json_get_text(json_array_get(hosts, i), "role"));
		print_owner(page, json_array_get(hosts, i));
	}
	for (size_t i = 0; i < summary->target_count; i++) {
		page_heading(page, "Conditions of %s, %s", summary->targets[i].name, summary->targets[i].url);
		print_owner(page, summary->targets[i].json);
		print_lists(page, "Negotiated", lists_of_target(summary, i, "negotiated"));
		print_lists(page, "Options", lists_of_target(summary, i, "options"));
		print_lists(page, "Load", lists_of_target(summary, i, "load"));
	}
	page_heading(page, "Made by version %s, with the seed %s", json_get_text(summary->result, "version"),
		     seed);
	print_command(page, json_object_get(summary->result, "command"));
	free(seed);
}
