/* SPDX-License-Identifier: MIT */
/* The conversation with the agent: a JSON object on each line. Other lines are passed over, because a login
 * script may print anything before the agent starts. */
#pragma once

#include "base/buffer.h"
#include "base/json.h"

struct line {
	int in, out;
	struct buffer received;
	size_t searched; /* bytes of it that hold no line's end */
	uint64_t heard_bytes,
		most_heard_bytes; /* in all; the caller may set the second, and 0 is any number */
	bool ended;		  /* nothing more will come */
	bool too_long; /* because that was passed, or a message in either direction was over 1 GiB */
};

/* False if the other end has gone, or takes nothing for `timeout_ns`. */
bool line_send(struct line *line, const json_t *message, uint64_t timeout_ns);
/* NULL if no message came in time, or none ever will. */
json_t *line_receive(struct line *line, uint64_t timeout_ns);

/* Paths and load files may hold any bytes, and JSON only UTF-8. */
json_t *line_pack_bytes(const void *bytes, size_t size);
void line_unpack_bytes(const char *packed, struct buffer *bytes);
json_t *line_pack_text(const char *text);
/* The member `key`, or "" if there is none. Free it. */
char *line_unpack_text(const json_t *object, const char *key);
