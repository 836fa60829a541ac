/* SPDX-License-Identifier: MIT */
/* Text that comes from users and servers: it may hold anything. */
#pragma once

#include "base/unicode.h"

/* A small file as editors save it, in UTF-8 or UTF-16 with a byte-order mark or as plain bytes, as a string
 * without the mark. NULL if it is not text. */
char *text_from_file(const void *bytes, size_t size);

/* A copy that is valid UTF-8: bad bytes become \xNN. */
char *text_valid(const char *text);
/* The same, with control characters written as \xNN too, so it is safe on a terminal. */
char *text_printable(const char *text);

/* Matches a name against an SMB pattern, ignoring ASCII case: * and < match any run, ? and > one
 * character, and " a dot. */
bool text_matches(const char *pattern, const char *name);

/* How many characters must be added, removed, changed or swapped to turn one into the other. */
size_t text_distance(const char *a, const char *b);
