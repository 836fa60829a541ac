/* SPDX-License-Identifier: MIT */
/* Shorthands over Jansson. Use json_text() for any string from outside: Jansson refuses bad UTF-8. */
#pragma once

#include "base/buffer.h"

#include <jansson.h>

json_t *json_text(const char *text); /* null for NULL */
json_t *json_textf(const char *format, ...) PRINTF_LIKE(1);

void json_set_text(json_t *object, const char *key, const char *text); /* null for NULL */
void json_set_count(json_t *object, const char *key, uint64_t count);
void json_set_number(json_t *object, const char *key, double number); /* null unless finite */
void json_set_flag(json_t *object, const char *key, bool flag);
/* The member `key`, which is added empty if it is not there. Borrowed from `object`. */
json_t *json_member_object(json_t *object, const char *key);
json_t *json_member_array(json_t *object, const char *key);
/* Adds a sentence to an array unless it is there already. */
void json_add_once(json_t *array, const char *format, ...) PRINTF_LIKE(2);

/* An object serves as an index. This gives the place of `key` among those that it has been given, from 0; a
 * new key gets the next place. */
size_t json_place(json_t *index, const char *key);
/* Adds a line to a key for an index. It is the same line for equal values, and for no others. */
void json_add_to_key(struct buffer *key, const json_t *value);

/* These accept NULL, and a member that is missing or of another type. */
const char *json_get_text(const json_t *object, const char *key); /* else "" */
uint64_t json_get_count(const json_t *object, const char *key);	  /* else 0 */
double json_get_number(const json_t *object, const char *key);	  /* else NAN */
bool json_get_flag(const json_t *object, const char *key);	  /* else false */
