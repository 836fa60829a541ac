/* SPDX-License-Identifier: MIT */
/* Can this storage keep up with a packet capture, and how fast is the trace read back? Writes a pcapng file
 * and walks it in three ways, or walks a file of the user's own. */
#include "base/text.h"
#include "base/units.h"
#include "os/clock.h"
#include "workload/files/caching.h"
#include "workload/files/walker.h"

#include <string.h>

enum { NETWORK_DEPTH = 8 };

/* Small enough to stay in the processor's cache between being filled and being copied. */
#define CACHED_BUFFER_BYTES (256 * KIB)

struct capture_config {
	struct script_config script;
	uint64_t packets, packet_size;
	const char *trace;
};

struct capture_script {
	struct script script;
	struct trace trace;
	uint64_t packets;
	uint32_t block_size;
	bool shared_file; /* several clients read the user's one file */
	/* Where the user's file ends inside a block, plus one. */
	_Atomic uint64_t cut_after;
};

static const struct option_def capture_options[] = {
	{ .name = "packets",
	  OPTION_COUNT(struct capture_config, packets, 1, UINT64_C(1000000000000)),
	  .flags = OPTION_SWEEPS,
	  .help = "Packets for each client; by default as many as fit --size" },
	{ .name = "packet-size",
	  OPTION_SIZE(struct capture_config, packet_size, TRACE_SMALLEST_PACKET, TRACE_LARGEST_PACKET),
	  .initial = "1518",
	  .flags = OPTION_SWEEPS,
	  .help = "The size of each Ethernet frame" },
	{ .name = "trace",
	  OPTION_TEXT(struct capture_config, trace),
	  .flags = OPTION_SWEEPS | OPTION_WHOLE,
	  .argument = "PATH",
	  .help = "Write nothing, and walk this pcapng file, whose path is relative to the target" },
	{ OPTION_TABLE(struct capture_config, script, large_file_options) },
	{ OPTION_TABLE(struct capture_config, script, script_options) },
	{ 0 },
};

static struct capture_script *script_of(const struct actor *actor)
{
	return CONTAINER_OF(actor->script, struct capture_script, script);
}

static struct walker *walker_of(struct actor *actor)
{
	return CONTAINER_OF(actor, struct walker, actor);
}

/* As the target wants it, or NULL. */
static const char *users_file(const struct plan *plan)
{
	const char *path = ((const struct capture_config *)plan->config)->trace;

	while (path && strncmp(path, "./", 2) == 0)
		path += 2;
	return path;
}

static void fill(const struct actor *actor, uint64_t version, uint64_t offset, void *to, size_t size)
{
	actor_payload(actor, version, offset, to, size);
	trace_frame(&script_of(actor)->trace, offset, to, size);
}

static void capture_start(struct client *client)
{
	struct actor *actor = client->state;

	actor_start(client);
	actor->fill = fill;
	walker_of(actor)->trace = &script_of(actor)->trace;
	if (users_file(client->plan))
		snprintf(actor->path, sizeof(actor->path), "%s", users_file(client->plan));
	else
		actor_set_file(actor, "capture.pcapng");
}

static void configure(struct actor *actor, uint32_t depth)
{
	mover_configure(&actor->mover, (struct mover_setup){
					       .method = (enum io_method)actor->config->io,
					       .block_size = script_of(actor)->block_size,
					       .depth = depth,
					       .buffer_size = (size_t)actor->config->buffer_size,
					       .piece_size = script_of(actor)->trace.block_size,
					       .keep = actor->script->stores,
				       });
}

static void prepare_write(struct actor *actor)
{
	configure(actor, actor->client->plan->depth);
}

static uint64_t end_of_packet(const struct actor *actor, uint64_t offset)
{
	const struct trace *trace = &script_of(actor)->trace;

	return trace_size(trace, trace_packets(trace, offset + trace->block_size - 1));
}

static void run_write(struct actor *actor)
{
	const struct capture_script *capture = script_of(actor);
	struct mover *mover = &actor->mover;
	uint64_t planned = trace_size(&capture->trace, capture->packets);

	if (!mover_open_to_write(mover, DISPOSITION_OVERWRITE_IF, planned))
		return;
	walker_of(actor)->size = mover_write_through(mover, 0, planned, end_of_packet);
	mover_trim(mover, walker_of(actor)->size);
	if (mover_close(mover))
		actor_count_items(actor, trace_packets(&capture->trace, walker_of(actor)->size));
}

static bool find_file(struct actor *actor)
{
	const struct capture_script *capture = script_of(actor);
	struct walker *walker = walker_of(actor);

	if (users_file(actor->client->plan))
		return actor_file_size(actor, &walker->size) &&
		       (walker->size ||
			client_fail(actor->client, "the file is missing or empty; give --trace a "
						   "path that is relative to the target"));
	if (!actor->script->stores) {
		walker->size = trace_size(&capture->trace, capture->packets);
		return true;
	}
	prepare_write(actor);
	run_write(actor);
	actor->just_made = true;
	return !client_aborted(actor->client);
}

static void prepare_walk(struct actor *actor, bool jumps, bool touch)
{
	struct walker *walker = walker_of(actor);

	walker->jumps = jumps;
	walker->walk = (struct walk){ .touch = touch };
	if ((!actor->phase && !find_file(actor)) || !caching_only_file(actor, walker->size))
		return;
	/* Each reads ahead for the others. */
	if (script_of(actor)->shared_file)
		client_set_cache(actor->client, CACHE_WARM);
	configure(actor, jumps ? 1 : actor->client->plan->depth);
}

static void prepare_seek(struct actor *actor)
{
	prepare_walk(actor, true, false);
}

static void prepare_skim(struct actor *actor)
{
	prepare_walk(actor, false, false);
}

static void prepare_contents(struct actor *actor)
{
	prepare_walk(actor, false, true);
}

static void run_walk(struct actor *actor)
{
	struct walker *walker = walker_of(actor);
	const struct walk *walk = &walker->walk;

	if (!mover_open_to_read(&actor->mover))
		return;
	walker_walk(walker);
	if (!mover_close(&actor->mover) || client_aborted(actor->client) || walk->offset < walker->size)
		return;
	if (!users_file(actor->client->plan))
		client_expect_amount(actor->client, walk->packets, trace_packets(walker->trace, walker->size),
				     "packets");
	else if (walk->block_offset < walker->size)
		script_of(actor)->cut_after = walk->block_offset + 1;
}

/* The walks alone are the table from its second row. */
static const struct act capture_acts[] = {
	{ "write", "packets", prepare_write, run_write },
	{ "seek", "packets", prepare_seek, run_walk, .reads_files = true },
	{ "skim", "packets", prepare_skim, run_walk, .reads_files = true },
	{ "contents", "packets", prepare_contents, run_walk, .reads_files = true },
	{ 0 },
};

static bool stays_inside(const char *path)
{
	for (size_t length;; path += length + 1) {
		length = strcspn(path, "/");
		if (length <= 2 && strspn(path, ".") == length)
			return false;
		if (!path[length])
			return true;
	}
}

static bool plan_users_file(struct plan *plan, const struct workload_request *request, struct error *err)
{
	struct capture_script *capture = plan->shared;
	const char *path = users_file(plan);

	if (!capture->script.stores)
		return error_usage(err, "--trace: %s: stores no files; name a directory or a share",
				   request->target->ops->scheme);
	if (!stays_inside(path) || !utf8_valid(path) || strlen(path) >= TARGET_PATH_MAX)
		return error_usage(
			err,
			"--trace: \"%s\" is not a path inside the target; make the file's directory the "
			"target, and give the file's name alone",
			path);
	if (capture->script.verify)
		return error_usage(
			err, "--verify knows only the data that sharebench wrote; leave it out with --trace");
	capture->shared_file = request->clients > 1;
	plan->read_only = true;
	plan->calls &= ~(1U << OP_WRITE | 1U << OP_FLUSH | 1U << OP_MKDIR);
	json_set_text(plan->facts, "trace", path);
	return true;
}

static bool plan_own_file(struct plan *plan, const struct workload_request *request, struct error *err)
{
	const struct capture_config *config = plan->config;
	struct capture_script *capture = plan->shared;
	uint64_t fitting = trace_packets(&capture->trace, script_file_size(&capture->script, request, 1));

	if (script_position(&capture->script, "write") > 0)
		return error_usage(err, "--phases: the walks need the file; put write first");
	capture->packets = config->packets ? config->packets : max_u64(fitting, 1);
	plan->bytes_per_client = trace_size(&capture->trace, capture->packets);
	json_set_count(plan->facts, "packets", capture->packets);
	json_set_count(plan->facts, "packet_size", config->packet_size);
	json_set_count(plan->facts, "size", plan->bytes_per_client);
	return true;
}

/* With stdio and mmap, this is only the stretch that is timed as one call. */
static uint64_t transfer_size(const struct capture_script *capture)
{
	const struct script_config *config = capture->script.config;

	if (config->io == IO_STDIO || config->io == IO_MMAP)
		return CACHED_BUFFER_BYTES;
	if (config->buffer_size)
		return config->buffer_size;
	return capture->script.kernel && config->io != IO_DIRECT ? CACHED_BUFFER_BYTES : MIB;
}

static bool capture_plan(struct plan *plan, const struct workload_request *request, struct error *err)
{
	const struct capture_config *config = plan->config;
	struct capture_script *capture =
		script_new(plan, request, capture_acts + (config->trace ? 1 : 0), sizeof(*capture), err);

	if (!capture || !script_check_one_pass(request, err))
		return false;
	trace_init(&capture->trace, (uint32_t)config->packet_size, clock_wall_ns());
	capture->block_size = (uint32_t)transfer_size(capture);
	if (!script_check_method(&capture->script, request, "buffer-size", capture->block_size, err) ||
	    !(config->trace ? plan_users_file : plan_own_file)(plan, request, err))
		return false;
	script_set_depth(plan, request, NETWORK_DEPTH);
	if (!config->trace) {
		uint64_t size = plan->bytes_per_client;

		capture->block_size = (uint32_t)min_u64(capture->block_size,
							size - size % DIRECT_ALIGNMENT + DIRECT_ALIGNMENT);
		plan->depth = (uint32_t)min_u64(plan->depth, size / capture->block_size + 1);
	}
	plan->buffer_bytes = capture->block_size;
	json_set_count(plan->facts, "depth", plan->depth);
	return true;
}

static void capture_annotate(const struct plan *plan, json_t *phase, json_t *warnings)
{
	const struct capture_script *capture = plan->shared;
	double bits = 8.0 * (capture->trace.packet_size + TRACE_WIRE_OVERHEAD);

	script_annotate(plan, phase, warnings);
	if (strcmp(json_get_text(phase, "name"), "write") == 0)
		json_set_number(phase, "line_rate_mbit",
				json_get_number(phase, "items") * bits / json_get_number(phase, "seconds") /
					1e6);
	if (capture->cut_after)
		json_add_once(warnings,
			      "the trace is cut short in the block at offset %s; the packets before it were "
			      "counted",
			      format_count(capture->cut_after - 1).text);
}

const struct workload capture_workload = {
	.name = "capture",
	.title = "Packet captures (--workload capture)",
	.options = capture_options,
	.config_size = sizeof(struct capture_config),
	.state_size = sizeof(struct walker),
	.plan = capture_plan,
	.release = script_release,
	.start = capture_start,
	.finish = actor_finish,
	.annotate = capture_annotate,
};
