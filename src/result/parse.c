/* SPDX-License-Identifier: MIT */
/* A short cut through JSON. A large result is millions of small integers in histograms, and Jansson's reader
 * takes ten times as long over them as a report does. Only brackets, plain strings and short counts are read
 * here. Jansson reads every other value, and the whole text again if anything is amiss, so it stays the judge
 * of what is JSON. */
#include "result/parse.h"

#include <string.h>

enum { MOST_DEPTH = 64, MOST_DIGITS = 18, SHARED_COUNTS = 1024 };

struct parser {
	const char *at, *end;
	json_t *counts[SHARED_COUNTS];
};

static json_t *read_value(struct parser *p, unsigned depth);

static char peek(struct parser *p)
{
	while (*p->at == ' ' || *p->at == '\n' || *p->at == '\r' || *p->at == '\t')
		p->at++;
	return *p->at;
}

static bool take(struct parser *p, char wanted)
{
	if (peek(p) != wanted)
		return false;
	p->at++;
	return true;
}

static json_t *read_by_jansson(struct parser *p)
{
	json_error_t outcome;
	json_t *value = json_loadb(p->at, (size_t)(p->end - p->at), JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK,
				   &outcome);

	if (value)
		p->at += outcome.position;
	return value;
}

static json_t *read_string(struct parser *p)
{
	const char *first = p->at + 1, *end = first;

	while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
		end++;
	if (*end != '"')
		return read_by_jansson(p);
	p->at = end + 1;
	return json_stringn_nocheck(first, (size_t)(end - first));
}

static json_t *read_count(struct parser *p)
{
	const char *end = p->at;
	json_int_t count = 0;

	/* No digit may follow a leading zero. */
	do
		count = 10 * count + (*end++ - '0');
	while (count && *end >= '0' && *end <= '9' && end - p->at < MOST_DIGITS);
	if (*end != ',' && *end != ']' && *end != '\n')
		return read_by_jansson(p);
	p->at = end;
	if (count >= SHARED_COUNTS)
		return json_integer(count);
	if (!p->counts[count])
		p->counts[count] = json_integer(count);
	return json_incref(p->counts[count]);
}

static bool read_member(struct parser *p, json_t *object, unsigned depth)
{
	json_t *key = peek(p) == '"' ? read_string(p) : NULL;
	bool ok = key && take(p, ':') &&
		  json_object_set_new_nocheck(object, json_string_value(key), read_value(p, depth)) == 0;

	json_decref(key);
	return ok;
}

static bool read_element(struct parser *p, json_t *array, unsigned depth)
{
	return json_array_append_new(array, read_value(p, depth)) == 0;
}

/* The opening bracket has been taken. */
static json_t *read_items(struct parser *p, json_t *container, char closing, unsigned depth)
{
	bool ok = depth < MOST_DEPTH;

	if (ok && peek(p) != closing) {
		do
			ok = (closing == '}' ? read_member : read_element)(p, container, depth + 1);
		while (ok && take(p, ','));
	}
	if (ok && take(p, closing))
		return container;
	json_decref(container);
	return NULL;
}

static json_t *read_value(struct parser *p, unsigned depth)
{
	char first = peek(p);

	if (first >= '0' && first <= '9')
		return read_count(p);
	if (take(p, '{'))
		return read_items(p, json_object(), '}', depth);
	if (take(p, '['))
		return read_items(p, json_array(), ']', depth);
	return first == '"' ? read_string(p) : read_by_jansson(p);
}

json_t *result_parse(const char *text, size_t size, json_error_t *problem)
{
	struct parser p = { .at = text, .end = text + size };
	json_t *document = peek(&p) == '{' && !memchr(text, '\0', size) ? read_value(&p, 0) : NULL;

	for (size_t i = 0; i < SHARED_COUNTS; i++)
		json_decref(p.counts[i]);
	if (document && !peek(&p))
		return document;
	json_decref(document);
	return json_loadb(text, size, 0, problem);
}
