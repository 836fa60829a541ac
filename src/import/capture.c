/* SPDX-License-Identifier: MIT */
/* Feeds a capture to the block decoder. Memory grows with the largest block that is really there, not with
 * what a length field claims. */
#include "import/capture.h"

#include "base/buffer.h"

#include <inttypes.h>
#include <time.h>

enum { READ_SIZE = 256 * 1024 };

struct reader {
	struct input *input;
	const char *name;
	struct buffer window;
	size_t start;	 /* of the next block, in the window */
	uint64_t offset; /* of the next block, in the unpacked file */
	bool at_end;
	struct error input_error; /* held back until the good bytes are used */
	struct capture_decoder decoder;
	uint64_t first_ns, last_ns;
	uint8_t link_types[(UINT16_MAX + 1) / 8]; /* a bit for each that a packet had */
};

bool capture_recognise(const void *head, size_t length)
{
	return length >= CAPTURE_MAGIC_SIZE && capture_format_of(head) != CAPTURE_UNKNOWN;
}

/* False if the data ends first. */
static bool fetch(struct reader *reader, size_t length)
{
	struct buffer *window = &reader->window;

	while (window->length - reader->start < length) {
		size_t got;

		if (reader->at_end)
			return false;
		if (reader->start) {
			window->length -= reader->start;
			memmove(window->data, window->data + reader->start, window->length);
			reader->start = 0;
		}
		buffer_reserve(window, READ_SIZE);
		reader->at_end = !input_read(reader->input, window->data + window->length, READ_SIZE, &got,
					     &reader->input_error) ||
				 got < READ_SIZE;
		window->length += got;
	}
	return true;
}

static void note_packet(struct reader *reader, const struct capture_packet *packet)
{
	reader->link_types[packet->link_type / 8] |= (uint8_t)(1 << packet->link_type % 8);
	if (packet->has_time) {
		reader->first_ns = min_u64(reader->first_ns, packet->time_ns);
		reader->last_ns = max_u64(reader->last_ns, packet->time_ns);
	}
}

static bool read_blocks(struct reader *reader, packet_visitor *visit, void *context, struct error *err)
{
	struct capture_packet packet;
	uint32_t length;

	while (fetch(reader, CAPTURE_HEAD_SIZE)) {
		if (!capture_decode_length(&reader->decoder, reader->window.data + reader->start, &length,
					   err))
			return false;
		if (!fetch(reader, length))
			break;
		if (!capture_decode_block(&reader->decoder, reader->window.data + reader->start, length,
					  &packet, err))
			return false;
		if (packet.data) {
			note_packet(reader, &packet);
			if (visit && !visit(context, &packet, err))
				return false;
		}
		reader->start += length;
		reader->offset += length;
	}
	return true;
}

static json_t *link_type_name(unsigned type)
{
	switch (type) {
	case LINK_ETHERNET:
		return json_text("Ethernet");
	case LINK_NULL:
	case LINK_LOOP:
		return json_text("BSD loopback");
	case LINK_RAW:
	case LINK_IPV4:
	case LINK_IPV6:
		return json_text("raw IP");
	case LINK_LINUX_COOKED:
		return json_text("Linux cooked v1");
	case LINK_LINUX_COOKED_2:
		return json_text("Linux cooked v2");
	case LINK_INFINIBAND:
		return json_text("IP over InfiniBand");
	default:
		return json_textf("link type %u", type);
	}
}

static void describe_times(const struct reader *reader, json_t *summary)
{
	time_t seconds = (time_t)(reader->first_ns / NS_PER_S);
	bool known = reader->first_ns <= reader->last_ns;
	struct tm parts;
	char text[40];

	known = known && gmtime_r(&seconds, &parts) &&
		strftime(text, sizeof(text), "%Y-%m-%dT%H:%M:%SZ", &parts);
	json_set_text(summary, "started", known ? text : NULL);
	json_object_set_new(summary, "seconds",
			    known ? json_real((double)(reader->last_ns - reader->first_ns) / 1e9)
				  : json_null());
}

static json_t *describe(const struct reader *reader)
{
	const struct capture_counts *counts = &reader->decoder.counts;
	json_t *summary = json_object();

	json_set_text(summary, "format", reader->decoder.format == CAPTURE_PCAP ? "pcap" : "pcapng");
	json_set_count(summary, "sections", counts->sections);
	json_set_count(summary, "interfaces", counts->interfaces);
	json_set_count(summary, "blocks", counts->blocks);
	json_set_count(summary, "packets", counts->packets);
	json_set_count(summary, "captured_bytes", counts->captured_bytes);
	json_set_count(summary, "original_bytes", counts->original_bytes);
	json_set_count(summary, "cut_packets", counts->cut_packets);
	describe_times(reader, summary);

	json_t *link_types = json_member_array(summary, "link_types");
	json_t *warnings = json_member_array(summary, "warnings");

	for (unsigned type = 0; type <= UINT16_MAX; type++)
		if (reader->link_types[type / 8] >> type % 8 & 1)
			json_array_append_new(link_types, link_type_name(type));
	json_object_set_new(summary, "cut_at", json_null());
	if (reader->input_error.message[0])
		json_add_once(warnings, "%s", reader->input_error.message);
	if (reader->start < reader->window.length || reader->input_error.message[0]) {
		json_set_count(summary, "cut_at", reader->offset);
		json_add_once(warnings,
			      "the capture is cut short in the block at offset %" PRIu64 "; the %" PRIu64
			      " blocks before it are good",
			      reader->offset, counts->blocks);
	}
	return summary;
}

static bool check_start(struct reader *reader, struct error *err)
{
	if (fetch(reader, CAPTURE_MAGIC_SIZE) && capture_format_of(reader->window.data))
		return true;
	if (reader->input_error.message[0]) {
		*err = reader->input_error;
		return false;
	}
	return error_usage(err, "%s is %s; make a capture with tcpdump -w, dumpcap or Wireshark",
			   reader->name,
			   reader->window.length ? "neither a pcapng nor a pcap file" : "empty");
}

static bool explain_damage(const struct reader *reader, struct error *err)
{
	error_wrap(err, "%s: at offset %" PRIu64, reader->name, reader->offset);
	if (!reader->decoder.counts.packets)
		return error_hint(err, "copy the file again, or make a new capture");
	return error_hint(
		err, "the %" PRIu64 " blocks before it are good: keep the first %" PRIu64 " bytes (head -c)",
		reader->decoder.counts.blocks, reader->offset);
}

json_t *capture_read(struct input *input, const char *name, const void *head, size_t head_length,
		     packet_visitor *visit, void *context, struct error *err)
{
	struct reader reader = { .input = input, .name = name, .first_ns = UINT64_MAX };
	json_t *summary = NULL;

	if (head_length)
		buffer_append(&reader.window, head, head_length);
	if (check_start(&reader, err)) {
		reader.decoder.format = capture_format_of(reader.window.data);
		if (read_blocks(&reader, visit, context, err) || explain_damage(&reader, err))
			summary = describe(&reader);
	}
	capture_decoder_free(&reader.decoder);
	buffer_free(&reader.window);
	return summary;
}

json_t *capture_summarise(struct input *input, const char *name, const void *head, size_t head_length,
			  struct error *err)
{
	return capture_read(input, name, head, head_length, NULL, NULL, err);
}
