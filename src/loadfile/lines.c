/* SPDX-License-Identifier: MIT */
/* Cuts text into lines. */
#include "loadfile/lines.h"

#include "base/bytes.h"
#include "base/unicode.h"

static bool end_line(struct lines *lines, struct error *err)
{
	char *line = lines->line;

	if (memchr(line, 0, lines->length))
		return error_usage(err, "this is not text, so not a load file; if it is a capture, "
					"\"sharebench import\" makes one from it");
	line[lines->length] = 0;
	lines->length = 0;
	/* Files that were joined have a byte order mark on later lines too. */
	if (strncmp(line, "\xef\xbb\xbf", 3) == 0)
		line += 3;
	if (!lines->take(lines, line, err))
		return false;
	return ++lines->finished < UINT32_MAX || error_usage(err, "there are too many lines; split the load");
}

static bool feed_utf8(struct lines *lines, const uint8_t *at, size_t size, struct error *err)
{
	for (const uint8_t *end = at + size; at < end;) {
		size_t room = PROGRAM_LINE_MAX - lines->length;
		size_t length = (size_t)min_u64((size_t)(end - at), room + 1);
		const uint8_t *lf = memchr(at, '\n', length);
		const uint8_t *cr = memchr(at, '\r', lf ? (size_t)(lf - at) : length);
		const uint8_t *ending = cr ? cr : lf;
		bool half_of_crlf = lines->after_cr && lf == at;

		if (ending)
			length = (size_t)(ending - at);
		if (length > room)
			return error_usage(err, "the line is longer than %d bytes; is this a load file?",
					   PROGRAM_LINE_MAX);
		memcpy(lines->line + lines->length, at, length);
		lines->length += length;
		lines->after_cr = cr != NULL;
		at += length + (ending != NULL);
		if (ending && !half_of_crlf && !end_line(lines, err))
			return false;
	}
	return true;
}

/* Passes on the character that is held, once all of it has come. */
static bool release_utf16(struct lines *lines, struct error *err)
{
	bool big_endian = lines->encoding == ENCODING_UTF16_BE;
	size_t size = utf16_starts_pair(utf16_unit(lines->held, big_endian)) ? 4 : 2, at = 0;
	uint8_t bytes[UTF8_LONGEST];

	if (lines->held_count < size)
		return true;
	lines->held_count = 0;

	int32_t code = utf16_next(lines->held, size, &at, big_endian);

	if (code < 0)
		return error_usage(err, "the UTF-16 text is damaged; save the file again as UTF-8");
	return feed_utf8(lines, bytes, utf8_put(bytes, (uint32_t)code), err);
}

static bool choose_encoding(struct lines *lines, struct error *err)
{
	size_t count = lines->held_count;

	lines->held_count = 0;
	if (get_le16(lines->held) == 0xfeff)
		lines->encoding = ENCODING_UTF16_LE;
	else if (get_be16(lines->held) == 0xfeff)
		lines->encoding = ENCODING_UTF16_BE;
	else
		lines->encoding = ENCODING_UTF8;
	return lines->encoding != ENCODING_UTF8 || feed_utf8(lines, lines->held, count, err);
}

bool lines_feed(struct lines *lines, const void *bytes, size_t size, struct error *err)
{
	const uint8_t *at = bytes;

	for (; size && lines->encoding != ENCODING_UTF8; size--) {
		lines->held[lines->held_count++] = *at++;
		if (lines->held_count >= 2 &&
		    !(lines->encoding ? release_utf16(lines, err) : choose_encoding(lines, err)))
			return false;
	}
	return feed_utf8(lines, at, size, err);
}

bool lines_finish(struct lines *lines, struct error *err)
{
	if (!lines->encoding && !choose_encoding(lines, err))
		return false;
	if (lines->held_count)
		return error_usage(err, "the UTF-16 text is cut short; copy the file again");
	return !lines->length || end_line(lines, err);
}
