/* SPDX-License-Identifier: MIT */
/* Builds the summary. The text is made from the JSON, so that the two cannot differ. */
#include "import/summary.h"

#include "base/units.h"

#include <arpa/inet.h>
#include <sys/socket.h>

struct caption {
	const char *key, *words;
};

static const struct caption omissions[OMISSIONS] = {
	[OMIT_PIPE] = { "named_pipes", "named pipes and printers" },
	[OMIT_NOTIFICATION] = { "notifications", "notifications and breaks" },
	[OMIT_STREAM] = { "streams", "alternate data streams" },
	[OMIT_CONTROL] = { "controls", "control codes" },
	[OMIT_LINK] = { "links", "links and devices" },
	[OMIT_SERVER_COPY] = { "server_copies", "copies within the server" },
	[OMIT_RESIZE] = { "resizes", "changes of a file's size" },
	[OMIT_LOCK] = { "locks", "locks on which targets differ" },
	[OMIT_REFUSED] = { "refusals", "failures that would not recur" },
	[OMIT_UNFIT] = { "unportable", "requests on which targets differ" },
	[OMIT_OTHER] = { "other", "other requests without a verb" },
	[OMIT_ENCRYPTED] = { "encrypted", "encrypted messages" },
	[OMIT_COMPRESSED] = { "compressed", "compressed messages" },
	[OMIT_SMB1] = { "smb1", "SMB1 messages" },
	[OMIT_NFS2] = { "nfs2", "NFSv2 calls" },
};

static const struct caption losses[LOSSES] = {
	[LOSS_GAPS] = { "gaps", "gaps in TCP streams" },
	[LOSS_GAP_BYTES] = { "gap_bytes", "bytes in those gaps" },
	[LOSS_DATAGRAMS] = { "incomplete_datagrams", "datagrams that lack a fragment" },
	[LOSS_UNANSWERED] = { "requests_without_reply", "requests without a reply" },
	[LOSS_UNASKED] = { "replies_without_request", "replies without a request" },
	[LOSS_UNREADABLE] = { "unreadable_messages", "messages cut or malformed" },
	[LOSS_REPEATED] = { "repeated_messages", "repeated RPCs, counted once" },
	[LOSS_LINK_TYPE] = { "unknown_link_packets", "packets of an unknown link type" },
};

/* What keeps whole conversations from being read, and what to do about it. */
static const struct {
	enum omission omission;
	const char *cause, *advice;
} obstacles[] = {
	{ OMIT_ENCRYPTED, "encrypted",
	  "capture again with encryption off: for SMB on the share, the server and the client (signing may "
	  "stay on), and for NFS with sec=sys, krb5 or krb5i in place of krb5p" },
	{ OMIT_SMB1, "SMB1", "make the client use SMB 2 or 3 (mount with vers=3.0, say), and capture again" },
	{ OMIT_COMPRESSED, "compressed SMB", "turn SMB compression off on the client, and capture again" },
	{ OMIT_NFS2, "NFSv2", "mount with vers=3 or later, and capture again" },
};

static const char *const protocol_names[PROTOCOLS] = { "SMB2", "NFSv3", "NFSv4.0", "NFSv4.1", "NFSv4.2" };
static const char *const request_names[REQUEST_KINDS] = { "opens", "reads", "writes", "closes" };

static json_t *set_tally(json_t *object, const char *count_key, const struct tally *tally)
{
	json_set_count(object, count_key, tally->count);
	json_set_count(object, "bytes_read", tally->bytes_read);
	json_set_count(object, "bytes_written", tally->bytes_written);
	return object;
}

static json_t *describe_client(const struct trace_client *client)
{
	bool v4 = ip_address_is_v4(&client->address);
	char address[INET6_ADDRSTRLEN];
	json_t *object = json_object();

	json_set_text(object, "address",
		      inet_ntop(v4 ? AF_INET : AF_INET6, client->address.bytes + (v4 ? 12 : 0), address,
				sizeof(address)));
	json_set_flag(object, "chosen", client->chosen);

	json_t *protocols = json_member_array(object, "protocols");

	for (unsigned i = 0; i < PROTOCOLS; i++)
		if (client->protocols >> i & 1)
			json_array_append_new(protocols, json_text(protocol_names[i]));
	return set_tally(object, "requests", &client->found);
}

static void add_warnings(json_t *summary, const struct trace *trace)
{
	const json_t *capture = json_object_get(summary, "capture");
	json_t *warnings = json_member_array(summary, "warnings");

	json_array_extend(warnings, json_object_get(capture, "warnings"));
	for (size_t i = 0; i < COUNT_OF(obstacles); i++)
		if (trace->omitted[obstacles[i].omission].count)
			json_add_once(warnings, "some of the traffic is %s, and is left out; %s",
				      obstacles[i].cause, obstacles[i].advice);
	if (trace->losses[LOSS_GAPS])
		json_add_once(warnings,
			      "the capture lacks packets, so requests may be missing; give the capture "
			      "program a larger buffer (-B), and a filter for the one server");
	if (json_get_count(capture, "cut_packets"))
		json_add_once(warnings,
			      "packets were cut short, so requests and names may be missing; capture whole "
			      "packets (-s 0)");
}

void summary_add_trace(json_t *summary, const struct trace *trace)
{
	json_t *clients = json_member_array(summary, "clients"),
	       *requests = json_member_object(summary, "requests");
	json_t *left_out = json_member_object(summary, "left_out"),
	       *lost = json_member_object(summary, "losses");

	for (size_t i = 0; i < trace->client_count; i++)
		if (trace->clients[i]->found.count)
			json_array_append_new(clients, describe_client(trace->clients[i]));
	for (size_t i = 0; i < REQUEST_KINDS; i++)
		json_set_count(requests, request_names[i], trace->requests[i]);
	for (size_t i = OMIT_NOTHING + 1; i < OMISSIONS; i++)
		if (trace->omitted[i].count)
			set_tally(json_member_object(left_out, omissions[i].key), "requests",
				  &trace->omitted[i]);
	for (size_t i = 0; i < LOSSES; i++)
		json_set_count(lost, losses[i].key, trace->losses[i]);
	add_warnings(summary, trace);
}

void summary_add_load(json_t *summary, const struct load_report *report)
{
	json_t *operations =
		json_member_object(set_tally(summary, "ops", &report->timed.captured), "operations");
	json_t *setup = set_tally(json_member_object(summary, "setup"), "ops", &report->setup.added);

	json_set_count(summary, "expected_failures", report->timed.failures);
	json_set_number(summary, "seconds", (double)report->duration_ns / 1e9);
	for (unsigned kind = 0; kind < OP_KINDS; kind++)
		if (report->timed.by_kind[kind])
			json_set_count(json_member_object(operations, op_name(kind)), "count",
				       report->timed.by_kind[kind]);
	set_tally(json_member_object(summary, "added"), "ops", &report->timed.added);
	json_set_count(setup, "files", report->files);
	json_set_count(setup, "directories", report->directories);
}

static bool explain_choice(const json_t *clients, struct error *err)
{
	const json_t *client;
	size_t index;

	json_array_foreach(clients, index, client)
		if (json_get_flag(client, "chosen"))
			return false;
	if (json_array_size(clients))
		error_usage(err, "that client is not in the capture; --list shows those that are, such as %s",
			    json_get_text(json_array_get(clients, 0), "address"));
	return json_array_size(clients);
}

bool summary_explain_nothing(const json_t *summary, const struct trace *trace, struct error *err)
{
	const json_t *capture = json_object_get(summary, "capture");
	uint64_t packets = json_get_count(capture, "packets");

	if (explain_choice(json_object_get(summary, "clients"), err))
		return false;
	for (size_t i = 0; i < COUNT_OF(obstacles); i++)
		if (trace->omitted[obstacles[i].omission].count)
			return error_usage(err, "the file traffic is %s, which cannot be imported; %s",
					   obstacles[i].cause, obstacles[i].advice);
	if (!packets)
		return error_usage(
			err, "it holds no packets, so no SMB or NFS traffic; check the interface and the "
			     "filter, and capture again");
	if (trace->losses[LOSS_LINK_TYPE] == packets)
		return error_usage(
			err,
			"its link type is not supported; capture on an Ethernet interface, or on \"any\"");
	if (json_get_count(capture, "cut_packets"))
		return error_usage(
			err, "its packets are cut too short to show any SMB or NFS traffic; capture whole "
			     "packets (-s 0)");
	if (trace->losses[LOSS_UNANSWERED] || trace->losses[LOSS_UNASKED])
		return error_usage(
			err, "no SMB or NFS request on a file has its reply; capture both directions, with "
			     "a filter such as \"host SERVER\"");
	if (trace->client_count)
		return error_usage(
			err, "its SMB or NFS traffic holds no work on files that can be replayed; capture "
			     "while files are in use, and not from the client's cache");
	return error_usage(
		err, "it holds no SMB or NFS traffic; capture on the interface that leads to the server "
		     "while files are in use, and without TLS, QUIC, IPsec or RDMA");
}

static void print_count(FILE *out, const char *label, const json_t *object, const char *key)
{
	fprintf(out, "  %-33s %13s\n", label, format_count(json_get_count(object, key)).text);
}

static void print_tally(FILE *out, const char *label, const json_t *tally, const char *count_key)
{
	fprintf(out, "  %-33s %13s", label, format_count(json_get_count(tally, count_key)).text);
	if (json_get_count(tally, "bytes_read") || json_get_count(tally, "bytes_written"))
		fprintf(out, "   %s bytes read, %s written",
			format_count(json_get_count(tally, "bytes_read")).text,
			format_count(json_get_count(tally, "bytes_written")).text);
	fputc('\n', out);
}

static void print_clients(FILE *out, const json_t *clients)
{
	const json_t *client, *protocol;
	struct buffer label = { 0 };
	size_t i, j;

	fprintf(out, "\nClients, and their requests\n");
	json_array_foreach(clients, i, client) {
		label.length = 0;
		buffer_printf(&label, "%s", json_get_text(client, "address"));
		json_array_foreach(json_object_get(client, "protocols"), j, protocol)
			buffer_printf(&label, " %s", json_string_value(protocol));
		buffer_printf(&label, "%s", json_get_flag(client, "chosen") ? "" : " (not chosen)");
		print_tally(out, buffer_text(&label), client, "requests");
	}
	buffer_free(&label);
}

static void print_load(FILE *out, json_t *summary)
{
	const json_t *setup = json_object_get(summary, "setup");
	const char *verb;
	json_t *operation;

	fprintf(out, "\nOperations in the load, which takes %s\n",
		format_duration((uint64_t)(json_get_number(summary, "seconds") * 1e9)).text);
	print_tally(out, "from the capture", summary, "ops");
	print_count(out, "  of these, meant to fail", summary, "expected_failures");
	print_tally(out, "added to make it replay", json_object_get(summary, "added"), "ops");
	print_tally(out, "set-up", setup, "ops");
	print_count(out, "  files that it makes", setup, "files");
	print_count(out, "  directories that it makes", setup, "directories");
	fprintf(out, "\nBy verb, without set-up\n");
	json_object_foreach(json_object_get(summary, "operations"), verb, operation)
		print_tally(out, verb, operation, "count");
}

static void print_shortfalls(FILE *out, const json_t *summary)
{
	const json_t *left_out = json_object_get(summary, "left_out"),
		     *lost = json_object_get(summary, "losses");
	const json_t *capture = json_object_get(summary, "capture");
	bool any = json_get_count(capture, "cut_packets");

	if (json_object_size(left_out))
		fprintf(out, "\nLeft out\n");
	for (size_t i = OMIT_NOTHING + 1; i < OMISSIONS; i++)
		if (json_object_get(left_out, omissions[i].key))
			print_tally(out, omissions[i].words, json_object_get(left_out, omissions[i].key),
				    "requests");
	for (size_t i = 0; i < LOSSES; i++)
		any |= json_get_count(lost, losses[i].key) > 0;
	fprintf(out, any ? "\nFlaws in the capture\n" : "\nThe capture has no gaps and no cut packets.\n");
	if (json_get_count(capture, "cut_packets"))
		print_count(out, "cut packets", capture, "cut_packets");
	for (size_t i = 0; i < LOSSES; i++)
		if (json_get_count(lost, losses[i].key))
			print_count(out, losses[i].words, lost, losses[i].key);
}

void summary_print(FILE *out, json_t *summary)
{
	fprintf(out, "Read %s packets.\n",
		format_count(json_get_count(json_object_get(summary, "capture"), "packets")).text);
	print_clients(out, json_object_get(summary, "clients"));
	if (json_object_get(summary, "operations"))
		print_load(out, summary);
	print_shortfalls(out, summary);
}
