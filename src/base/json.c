/* SPDX-License-Identifier: MIT */
/* Shorthands over Jansson. */
#include "base/json.h"

#include "base/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

json_t *json_text(const char *text)
{
	if (!text)
		return json_null();

	char *valid = text_valid(text);
	json_t *string = json_string_nocheck(valid);

	free(valid);
	return string;
}

__attribute__((format(printf, 1, 0))) static json_t *formatted(const char *format, va_list args)
{
	char *text = xvasprintf(format, args);
	json_t *string = json_text(text);

	free(text);
	return string;
}

json_t *json_textf(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	json_t *string = formatted(format, args);
	va_end(args);
	return string;
}

void json_set_text(json_t *object, const char *key, const char *text)
{
	json_object_set_new(object, key, json_text(text));
}

void json_set_count(json_t *object, const char *key, uint64_t count)
{
	json_object_set_new(object, key, json_integer((json_int_t)min_u64(count, INT64_MAX)));
}

void json_set_number(json_t *object, const char *key, double number)
{
	json_object_set_new(object, key, isfinite(number) ? json_real(number) : json_null());
}

void json_set_flag(json_t *object, const char *key, bool flag)
{
	json_object_set_new(object, key, json_boolean(flag));
}

json_t *json_member_object(json_t *object, const char *key)
{
	if (!json_is_object(json_object_get(object, key)))
		json_object_set_new(object, key, json_object());
	return json_object_get(object, key);
}

json_t *json_member_array(json_t *object, const char *key)
{
	if (!json_is_array(json_object_get(object, key)))
		json_object_set_new(object, key, json_array());
	return json_object_get(object, key);
}

void json_add_once(json_t *array, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	json_t *sentence = formatted(format, args);
	va_end(args);
	for (size_t i = 0; i < json_array_size(array); i++) {
		if (json_equal(json_array_get(array, i), sentence)) {
			json_decref(sentence);
			return;
		}
	}
	json_array_append_new(array, sentence);
}

size_t json_place(json_t *index, const char *key)
{
	const json_t *known = json_object_get(index, key);
	size_t place = known ? (size_t)json_integer_value(known) : json_object_size(index);

	if (!known)
		json_object_set_new_nocheck(index, key, json_integer((json_int_t)place));
	return place;
}

static int append_text(const char *text, size_t length, void *buffer)
{
	buffer_append(buffer, text, length);
	return 0;
}

void json_add_to_key(struct buffer *key, const json_t *value)
{
	json_dump_callback(value, append_text, key, JSON_ENCODE_ANY | JSON_COMPACT | JSON_SORT_KEYS);
	buffer_append(key, "\n", 1);
}

const char *json_get_text(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

uint64_t json_get_count(const json_t *object, const char *key)
{
	json_int_t count = json_integer_value(json_object_get(object, key));

	return count > 0 ? (uint64_t)count : 0;
}

double json_get_number(const json_t *object, const char *key)
{
	const json_t *member = json_object_get(object, key);

	return json_is_number(member) ? json_number_value(member) : NAN;
}

bool json_get_flag(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}
