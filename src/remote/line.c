/* SPDX-License-Identifier: MIT */
/* Sends and receives lines of JSON, never waiting past a deadline. */
#include "remote/line.h"

#include "os/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { READ_BYTES = 65536 };

static const char digits[] = "0123456789abcdef";

static bool await(int fd, short events, uint64_t timeout_ns)
{
	return poll(&(struct pollfd){ .fd = fd, .events = events }, 1,
		    (int)min_u64(timeout_ns / NS_PER_MS, INT32_MAX)) > 0;
}

bool line_send(struct line *line, const json_t *message, uint64_t timeout_ns)
{
	size_t size = json_dumpb(message, NULL, 0, JSON_COMPACT) + 2, done = 0;

	if (size > GIB) {
		line->too_long = true;
		return false;
	}

	char *text = xmalloc(size);

	text[0] = text[size - 1] = '\n'; /* the first ends what a login script left unfinished */
	json_dumpb(message, text + 1, size - 2, JSON_COMPACT);
	fcntl(line->out, F_SETFL, fcntl(line->out, F_GETFL) | O_NONBLOCK);
	while (done < size && await(line->out, POLLOUT, timeout_ns)) {
		ssize_t more = write(line->out, text + done, size - done);

		if (more < 0 && errno != EINTR && errno != EAGAIN)
			break;
		done += more > 0 ? (size_t)more : 0;
	}
	free(text);
	return done == size;
}

static json_t *take_message(struct line *line)
{
	struct buffer *received = &line->received;
	json_t *message = NULL;
	size_t start = 0;
	const uint8_t *end;

	while (!message && line->searched < received->length &&
	       (end = memchr(received->data + line->searched, '\n', received->length - line->searched))) {
		line->searched = (size_t)(end + 1 - received->data);
		if (received->data[start] == '{')
			message = json_loadb((const char *)received->data + start, line->searched - start, 0,
					     NULL);
		start = line->searched;
	}
	if (start) {
		received->length -= start;
		memmove(received->data, received->data + start, received->length);
	}
	line->searched = message ? 0 : received->length;
	return message;
}

json_t *line_receive(struct line *line, uint64_t timeout_ns)
{
	uint64_t start_ns = clock_now_ns(), waited_ns = 0;
	json_t *message;

	while (!(message = take_message(line)) && !line->ended && waited_ns <= timeout_ns &&
	       await(line->in, POLLIN, timeout_ns - waited_ns)) {
		buffer_reserve(&line->received, READ_BYTES);

		ssize_t more = read(line->in, line->received.data + line->received.length, READ_BYTES);

		line->received.length += more > 0 ? (size_t)more : 0;
		line->heard_bytes += more > 0 ? (size_t)more : 0;
		line->too_long = line->received.length > GIB ||
				 (line->most_heard_bytes && line->heard_bytes > line->most_heard_bytes);
		line->ended = !more || (more < 0 && errno != EINTR && errno != EAGAIN) || line->too_long;
		waited_ns = clock_now_ns() - start_ns;
	}
	return message;
}

json_t *line_pack_bytes(const void *bytes, size_t size)
{
	struct buffer text = { 0 };

	for (const uint8_t *byte = bytes; size--; byte++) {
		if (*byte >= ' ' && *byte <= '~' && *byte != '%')
			buffer_append(&text, byte, 1);
		else
			buffer_append(&text, (char[]){ '%', digits[*byte >> 4], digits[*byte & 15] }, 3);
	}

	json_t *packed = json_string(buffer_text(&text));

	buffer_free(&text);
	return packed;
}

void line_unpack_bytes(const char *packed, struct buffer *bytes)
{
	while (*packed) {
		const char *high = *packed == '%' && packed[1] ? strchr(digits, packed[1]) : NULL;
		const char *low = high && packed[2] ? strchr(digits, packed[2]) : NULL;

		*buffer_extend(bytes, 1) = (uint8_t)(low ? (high - digits) << 4 | (low - digits) : *packed);
		packed += low ? 3 : 1;
	}
}

json_t *line_pack_text(const char *text)
{
	return line_pack_bytes(text, strlen(text));
}

char *line_unpack_text(const json_t *object, const char *key)
{
	struct buffer text = { 0 };

	line_unpack_bytes(json_get_text(object, key), &text);
	return buffer_take(&text);
}
