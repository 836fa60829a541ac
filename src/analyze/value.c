/* SPDX-License-Identifier: MIT */
/* Compares and words the values of parameters and conditions. */
#include "analyze/value.h"

#include "base/buffer.h"
#include "base/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_missing(const json_t *value)
{
	return !value || json_is_null(value);
}

bool value_equal(const json_t *a, const json_t *b)
{
	if (is_missing(a) || is_missing(b))
		return is_missing(a) && is_missing(b);
	if (json_is_real(a) != json_is_real(b) && json_is_number(a) && json_is_number(b))
		return json_number_value(a) == json_number_value(b);
	return json_equal(a, b);
}

void value_add_to_key(struct buffer *key, const json_t *value)
{
	double real = json_real_value(value);

	if (json_is_real(value) && real == trunc(real) && fabs(real) < 0x1p63)
		buffer_printf(key, "%lld\n", (long long)real);
	else
		json_add_to_key(key, value ? value : json_null());
}

double value_number(const json_t *value)
{
	const char *text = json_string_value(value);
	struct error ignored;
	double number;
	uint64_t size;

	if (json_is_number(value))
		return json_number_value(value);
	if (text && parse_number(text, &number, &ignored))
		return number;
	return text && parse_size(text, &size, &ignored) ? (double)size : NAN;
}

static bool mentions(const char *name, const char *const *words)
{
	while (*words && !strstr(name, *words))
		words++;
	return *words;
}

/* Only a count of bytes among the conditions is rounded: two parameters that differ must not read
 * the same. */
static char *number_text(const char *name, const json_t *value)
{
	static const char *const sizes[] = { "size", "buf", "bytes", NULL };
	static const char *const times[] = { "time", "warmup", NULL };
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB" };
	long long whole = json_integer_value(value);
	size_t unit = 0;

	if (json_is_real(value))
		return xasprintf("%.10g%s", json_real_value(value), mentions(name, times) ? " s" : "");
	if (!mentions(name, sizes))
		return xasprintf("%lld", whole);
	for (; whole && whole % 1024 == 0 && unit + 1 < COUNT_OF(units); unit++)
		whole /= 1024;
	if (whole >= 10000 && strstr(name, "_bytes"))
		return xstrdup(format_size((uint64_t)json_integer_value(value)).text);
	return xasprintf("%lld %s", whole, units[unit]);
}

static char *list_text(const char *name, const json_t *list)
{
	struct buffer joined = { 0 };

	for (size_t i = 0; i < json_array_size(list); i++) {
		char *item = value_text(name, json_array_get(list, i));

		buffer_printf(&joined, "%s%s", i ? ", " : "", item);
		free(item);
	}
	if (!joined.length)
		buffer_printf(&joined, "none");
	return buffer_take(&joined);
}

char *value_text(const char *name, const json_t *value)
{
	if (is_missing(value))
		return xstrdup("unknown");
	if (json_is_string(value))
		return xstrdup(json_string_value(value));
	if (json_is_boolean(value))
		return xstrdup(json_is_true(value) ? "on" : "off");
	if (json_is_number(value))
		return number_text(name, value);
	if (json_is_array(value))
		return list_text(name, value);

	char *text = json_dumps(value, JSON_REAL_PRECISION(10));

	return text ? text : xstrdup("unknown");
}

char *value_phrase(const char *name, const json_t *value)
{
	char *text = value_text(name, value);
	char *phrase = strcmp(name, "clients") == 0
			       ? xasprintf("%s client%s", text, strcmp(text, "1") != 0 ? "s" : "")
			       : xasprintf("%s=%s", name, text);

	free(text);
	return phrase;
}

static void flatten_member(json_t *flat, const char *prefix, const char *key, json_t *value)
{
	char *name = xasprintf("%s%s%s", prefix, *prefix ? "." : "", key);

	if (json_is_object(value) || json_is_object(json_array_get(value, 0)))
		value_flatten(flat, name, value);
	else
		json_object_set(flat, name, value);
	free(name);
}

void value_flatten(json_t *flat, const char *prefix, const json_t *object)
{
	const char *key;
	json_t *value;

	json_object_foreach((json_t *)object, key, value)
		flatten_member(flat, prefix, key, value);
	for (size_t i = 0; i < json_array_size(object); i++)
		flatten_member(flat, prefix, format_count(i).text, json_array_get(object, i));
}
