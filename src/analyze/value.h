/* SPDX-License-Identifier: MIT */
/* The values of parameters and conditions, which may be any JSON or missing (NULL). */
#pragma once

#include "base/json.h"

/* 4 equals 4.0, and a missing value equals null. */
bool value_equal(const json_t *a, const json_t *b);
/* Like json_add_to_key(), for values that are equal in this sense. */
void value_add_to_key(struct buffer *key, const json_t *value);
/* A number, or text that is one, such as "64K"; else NAN. */
double value_number(const json_t *value);
/* As people read it; the name tells a size or a time from a count. Free it. */
char *value_text(const char *name, const json_t *value);
/* "4 clients", "block-size=64 KiB". Free it. */
char *value_phrase(const char *name, const json_t *value);
/* Copies the leaves of `object` into `flat`, under names like "prefix.cpu.model". `prefix` may be "". */
void value_flatten(json_t *flat, const char *prefix, const json_t *object);
