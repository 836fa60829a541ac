/* SPDX-License-Identifier: MIT */
/* Checks, escapes and matches text. */
#include "base/text.h"

#include "base/buffer.h"
#include "base/bytes.h"

#include <stdlib.h>
#include <string.h>

static bool append_utf16(struct buffer *out, const uint8_t *bytes, size_t size, bool big_endian)
{
	for (size_t at = 0; at + 2 <= size;) {
		int32_t code = utf16_next(bytes, size, &at, big_endian);

		if (code < 0)
			return false;
		utf8_append(out, (uint32_t)code);
	}
	return size % 2 == 0;
}

char *text_from_file(const void *bytes, size_t size)
{
	const uint8_t *at = bytes;
	size_t mark = size >= 3 && memcmp(at, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
	struct buffer out = { 0 };
	bool sound = true;

	if (size >= 2 && (get_le16(at) == 0xfeff || get_be16(at) == 0xfeff))
		sound = append_utf16(&out, at + 2, size - 2, *at == 0xfe);
	else
		buffer_append(&out, at + mark, size - mark);
	if (!sound || strlen(buffer_text(&out)) != out.length)
		buffer_free(&out);
	return (char *)out.data;
}

static char *escaped(const char *text, bool controls_too)
{
	struct buffer out = { 0 };

	while (*text) {
		const char *start = text;
		int32_t code = utf8_next(&text);

		if (code < 0 || (controls_too && (code < 0x20 || (code >= 0x7f && code < 0xa0))))
			for (; start < text; start++)
				buffer_printf(&out, "\\x%02x", (uint8_t)*start);
		else
			buffer_append(&out, start, (size_t)(text - start));
	}
	return buffer_take(&out);
}

char *text_valid(const char *text)
{
	return escaped(text, false);
}

char *text_printable(const char *text)
{
	return escaped(text, true);
}

static int lower(char c)
{
	return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool text_matches(const char *pattern, const char *name)
{
	const char *after_star = NULL, *retry = NULL;

	while (*name) {
		if (*pattern == '*' || *pattern == '<') {
			after_star = ++pattern;
			retry = name;
			if (!*pattern)
				return true;
		} else if (*pattern == '?' || *pattern == '>') {
			pattern++;
			utf8_next(&name);
		} else if (lower(*name) == (*pattern == '"' ? '.' : lower(*pattern))) {
			pattern++;
			name++;
		} else if (after_star) {
			pattern = after_star;
			utf8_next(&retry);
			name = retry;
		} else {
			return false;
		}
	}
	return !pattern[strspn(pattern, "*<")];
}

size_t text_distance(const char *a, const char *b)
{
	enum { LONGEST = 40 }; /* longer texts are compared by their beginnings */
	size_t rows = strnlen(a, LONGEST), columns = strnlen(b, LONGEST);
	uint8_t cost[LONGEST + 1][LONGEST + 1] = { 0 };

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			uint64_t best = i + j;

			if (i && j)
				best = min_u64(min_u64(cost[i - 1][j], cost[i][j - 1]) + 1,
					       cost[i - 1][j - 1] +
						       (lower(a[i - 1]) != lower(b[j - 1]) ? 1U : 0U));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = min_u64(best, cost[i - 2][j - 2] + 1U);
			cost[i][j] = (uint8_t)best;
		}
	}
	return cost[rows][columns];
}
