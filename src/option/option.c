/* SPDX-License-Identifier: MIT */
/* Turns the text of an option into its value. */
#include "option/option.h"

#include "base/buffer.h"
#include "base/units.h"

#include <string.h>
#include <strings.h>

union value {
	bool flag;
	uint64_t quantity;
	double number;
	int choice;
	const char *text;
};

static int index_among(const char *const *names, const char *text)
{
	for (int i = 0; names[i]; i++)
		if (strcasecmp(names[i], text) == 0)
			return i;
	return -1;
}

static bool parse_flag(const char *text, bool *flag, struct error *err)
{
	static const char *const words[] = { "off", "on", "no", "yes", "false", "true", "0", "1", NULL };
	int index = index_among(words, text);

	*flag = index % 2 == 1;
	return index >= 0 || error_usage(err, "\"%s\" is neither on nor off", text);
}

static bool parse_choice(const struct option_def *def, const char *text, int *choice, struct error *err)
{
	struct buffer names = { 0 };
	bool flag;

	*choice = index_among(def->choices, text);
	if (*choice < 0 && parse_flag(text, &flag, err)) /* "sign = yes", as in smb.conf */
		*choice = index_among(def->choices, flag ? "on" : "off");
	if (*choice >= 0)
		return true;
	for (size_t i = 0; def->choices[i]; i++)
		buffer_printf(&names, "%s%s", !i ? "" : def->choices[i + 1] ? ", " : " or ", def->choices[i]);
	error_usage(err, "\"%s\" is not a choice; use %s", text, buffer_text(&names));
	buffer_free(&names);
	return false;
}

static bool within(const struct option_def *def, const char *text, bool low, bool high,
		   struct figure (*format)(uint64_t), struct error *err)
{
	if (low)
		return error_usage(err, "%s is too small; the least is %s", text, format(def->least).text);
	if (high)
		return error_usage(err, "%s is too large; the most is %s", text, format(def->most).text);
	return true;
}

static bool parse_quantity(const struct option_def *def, const char *text, uint64_t *value,
			   bool (*parse)(const char *, uint64_t *, struct error *),
			   struct figure (*format)(uint64_t), struct error *err)
{
	return parse(text, value, err) &&
	       within(def, text, def->least > *value, *value > def->most, format, err);
}

static bool parse_real(const struct option_def *def, const char *text, double *number, struct error *err)
{
	uint64_t count;

	if (parse_count(text, &count, err)) /* 10K */
		*number = (double)count;
	else if (!parse_number(text, number, err))
		return false;
	return within(def, text, (double)def->least > *number, *number > (double)def->most, format_count,
		      err);
}

/* `field` has the C type that goes with the row's type. */
static bool parse_into(const struct option_def *def, const char *text, void *field, struct error *err)
{
	switch (def->type) {
	case OPTION_TYPE_FLAG:
		return parse_flag(text, field, err);
	case OPTION_TYPE_COUNT:
		return parse_quantity(def, text, field, parse_count, format_count, err);
	case OPTION_TYPE_SIZE:
		return parse_quantity(def, text, field, parse_size, format_size, err);
	case OPTION_TYPE_DURATION:
		return parse_quantity(def, text, field, parse_duration, format_duration, err);
	case OPTION_TYPE_NUMBER:
		return parse_real(def, text, field, err);
	case OPTION_TYPE_CHOICE:
		return parse_choice(def, text, field, err);
	default:
		*(const char **)field = text;
		return true;
	}
}

bool option_apply(const struct option_def *table, const json_t *settings, void *config, struct error *err)
{
	for (const struct option_def *def = table; def && def->type; def++) {
		void *field = (char *)config + def->offset;

		if (def->type == OPTION_TYPE_TABLE) {
			if (!option_apply(def->table, settings, field, err))
				return false;
			continue;
		}

		const char *given = settings_get(settings, def->name), *text = given ? given : def->initial;

		if (text && !parse_into(def, text, field, err))
			return error_wrap(err, "--%s", def->name);
	}
	return true;
}

bool option_check(const struct option_def *def, const char *text, struct error *err)
{
	union value value;

	return parse_into(def, text, &value, err);
}

json_t *option_to_json(const struct option_def *def, const char *text)
{
	union value value = { 0 };
	struct error ignored;

	if (!text || !parse_into(def, text, &value, &ignored))
		return json_text(text);
	switch (def->type) {
	case OPTION_TYPE_FLAG:
		return json_boolean(value.flag);
	case OPTION_TYPE_COUNT:
	case OPTION_TYPE_SIZE:
		return json_integer((json_int_t)min_u64(value.quantity, INT64_MAX));
	case OPTION_TYPE_DURATION:
		return json_real((double)value.quantity / 1e9);
	case OPTION_TYPE_NUMBER:
		return json_real(value.number);
	case OPTION_TYPE_CHOICE:
		return json_text(def->choices[value.choice]);
	default:
		return json_text(text);
	}
}

json_t *option_split(const struct option_def *def, const char *text)
{
	json_t *items = json_array();

	if ((def->flags & (OPTION_SWEEPS | OPTION_WHOLE)) != OPTION_SWEEPS) {
		json_array_append_new(items, json_string_nocheck(text));
		return items;
	}
	do {
		const char *start = text + strspn(text, " \t");
		size_t length = strcspn(start, ",");

		text = start + length;
		while (length && strchr(" \t", start[length - 1]))
			length--;
		json_array_append_new(items, json_stringn_nocheck(start, length));
	} while (*text++);
	return items;
}

static const struct option_def *count_down(const struct option_def *table, size_t *index)
{
	for (const struct option_def *def = table; def && def->type; def++) {
		if (def->type == OPTION_TYPE_TABLE) {
			const struct option_def *found = count_down(def->table, index);

			if (found)
				return found;
		} else if ((*index)-- == 0) {
			return def;
		}
	}
	return NULL;
}

const struct option_def *option_at(const struct option_def *table, size_t index)
{
	return count_down(table, &index);
}

const struct option_def *option_find(const struct option_def *table, const char *name)
{
	const struct option_def *def;

	for (size_t i = 0; (def = option_at(table, i)); i++)
		if (strcmp(def->name, name) == 0)
			break;
	return def;
}

const char *settings_get(const json_t *settings, const char *name)
{
	return json_string_value(json_object_get(settings, name));
}

void settings_set(json_t *settings, const char *name, const char *text)
{
	json_object_set_new_nocheck(settings, name, json_string_nocheck(text));
}

void settings_set_count(json_t *settings, const char *name, uint64_t count)
{
	json_object_set_new(settings, name, json_textf("%llu", (unsigned long long)count));
}

void settings_set_default(json_t *settings, const char *name, const char *text)
{
	if (!settings_get(settings, name))
		settings_set(settings, name, text);
}
