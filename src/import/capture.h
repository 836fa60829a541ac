/* SPDX-License-Identifier: MIT */
/* Reads a pcapng or pcap file from start to end: plain or compressed, from a file or a pipe. */
#pragma once

#include "base/input.h"
#include "base/json.h"
#include "wire/capture/decoder.h"

/* Whether data that starts with these bytes, once unpacked, is a capture. It needs CAPTURE_MAGIC_SIZE. */
bool capture_recognise(const void *head, size_t length);

/* Reads `input` to its end and describes it. `head` is what the caller has read from it already, and `name`
 * is for errors. A capture that ends inside a block is no error: "cut_at" is then that block's offset.
 *
 * Always: "format" (pcapng or pcap), "sections", "interfaces", "blocks", "packets", "captured_bytes",
 * "original_bytes", "cut_packets", "link_types" (names) and "warnings" (sentences).
 * Null where they do not apply: "cut_at", "started" (ISO 8601) and "seconds". */
json_t *capture_summarise(struct input *input, const char *name, const void *head, size_t head_length,
			  struct error *err);

/* A packet's data is valid only during the call. False ends the reading with that error. */
typedef bool packet_visitor(void *context, const struct capture_packet *packet, struct error *err);

/* The same, and shows each packet to `visit` on the way. */
json_t *capture_read(struct input *input, const char *name, const void *head, size_t head_length,
		     packet_visitor *visit, void *context, struct error *err);
