/* SPDX-License-Identifier: MIT */
/* What copying a large file does: write it, then read it, in blocks, with several in flight.
 *
 * Where depth takes lanes, they share the client's file and take its blocks in turn. Each lane reads only
 * what it wrote, so a phase that was cut short leaves no hole for the next one to fall into. */
#include "workload/files/caching.h"
#include "workload/files/shuffle.h"

#include <math.h>

enum { COPY_DEPTH = 8, LARGEST_PAGE = 64 * KIB };

struct stream_config {
	struct script_config script;
	uint64_t block_size;
	bool random, loop;
};

struct stream_script {
	struct script script;
	uint64_t size, block_count, passes;
	uint32_t block_size;
	bool random;
	bool laid_out; /* the whole file is made, as version 0, before the first phase */
};

struct stream_actor {
	struct actor actor;
	uint64_t written; /* blocks, by this lane, over all passes */
	uint64_t skipped; /* bytes at the file's start that are not read */
};

static const struct option_def stream_options[] = {
	{ OPTION_TABLE(struct stream_config, script, large_file_options) },
	{ .name = "block-size",
	  OPTION_SIZE(struct stream_config, block_size, 1, MOST_BLOCK_BYTES),
	  .initial = "1M",
	  .flags = OPTION_SWEEPS,
	  .help = "The size of each read and write" },
	{ .name = "random",
	  OPTION_FLAG(struct stream_config, random),
	  .initial = "off",
	  .flags = OPTION_SWEEPS,
	  .help = "Take the blocks, or the small files, in random order" },
	{ .name = "loop",
	  OPTION_FLAG(struct stream_config, loop),
	  .initial = "off",
	  .flags = OPTION_SWEEPS,
	  .help = "Go round the file until --time is up" },
	{ OPTION_TABLE(struct stream_config, script, script_options) },
	{ 0 },
};

static const struct stream_script *script_of(const struct actor *actor)
{
	return CONTAINER_OF(actor->script, struct stream_script, script);
}

static uint64_t blocks_in_lane(const struct actor *actor)
{
	uint32_t lanes = actor->client->plan->lanes;

	return (script_of(actor)->block_count + lanes - 1 - actor->client->lane) / lanes;
}

/* Of the block that this lane writes at this step of a pass. */
static uint64_t offset_at(const struct actor *actor, uint64_t step)
{
	const struct stream_script *stream = script_of(actor);
	const struct client *client = actor->client;
	uint64_t block = step * client->plan->lanes + client->lane;

	if (stream->random)
		block = shuffle_at(client->seed + client->number, stream->block_count, block);
	return block * stream->block_size;
}

static uint32_t size_at(const struct stream_script *stream, uint64_t offset)
{
	return (uint32_t)min_u64(stream->size - offset, stream->block_size);
}

static void configure(struct actor *actor)
{
	const struct stream_script *stream = script_of(actor);
	struct mover_setup setup = {
		.method = (enum io_method)actor->config->io,
		.block_size = stream->block_size,
		.depth = actor->client->plan->depth,
		.buffer_size = (size_t)actor->config->buffer_size,
	};

	/* A window would move at nearly every call. */
	if (setup.method == IO_MMAP && stream->random && !setup.buffer_size)
		setup.buffer_size = (size_t)min_u64(stream->size, SIZE_MAX / 4);
	mover_configure(&actor->mover, setup);
}

/* A file that an earlier trial left will do, unless its bytes have to be known. */
static bool lay_out(struct actor *actor)
{
	const struct stream_script *stream = script_of(actor);
	uint64_t size;

	if (actor->phase || actor->client->lane || !stream->laid_out || !actor->script->stores)
		return true;
	if (!actor_file_size(actor, &size))
		return false;
	if (size >= stream->size && !actor->script->verify)
		return true;
	mover_configure(&actor->mover,
			(struct mover_setup){
				.block_size = (uint32_t)min_u64(stream->size, MIB),
				.depth = (uint32_t)min_u64(actor->client->plan->depth, COPY_DEPTH),
			});
	if (!mover_open_to_write(&actor->mover, DISPOSITION_OVERWRITE_IF, stream->size))
		return false;
	mover_write_through(&actor->mover, 0, stream->size, NULL);
	actor->just_made = true;
	return mover_close(&actor->mover);
}

static void prepare_write(struct actor *actor)
{
	actor_set_file(actor, "stream.dat");
	if (lay_out(actor))
		configure(actor);
}

/* Flushes that overlap end together, so clients with the same interval fall into step: the disk then rests
 * while the link works, and the link while the disk does. Steps of the golden ratio spread any number of
 * intervals evenly. None is longer than a pass, or a block would be overwritten before it reached the disk.
 */
static uint64_t blocks_between_flushes(const struct actor *actor, uint64_t count)
{
	double less = actor->config->flush == FLUSH_STAGGERED ? fmod(actor->client->number * 0.618034, 1) : 0;

	return count - (uint64_t)(less * (double)count);
}

static bool write_pass(struct actor *actor, uint64_t version)
{
	const struct stream_script *stream = script_of(actor);
	struct stream_actor *own = CONTAINER_OF(actor, struct stream_actor, actor);
	uint64_t count = blocks_in_lane(actor), interval = blocks_between_flushes(actor, count);

	for (uint64_t step = 0; step < count && !actor_should_stop(actor); step++) {
		uint64_t offset = offset_at(actor, step);
		struct slot *slot = mover_slot(&actor->mover);

		if (!slot || !mover_write(&actor->mover, slot, version, offset, size_at(stream, offset)))
			return false;
		if (++own->written % interval == 0 && !mover_settle(&actor->mover))
			return false;
	}
	return true;
}

static void run_write(struct actor *actor)
{
	const struct stream_script *stream = script_of(actor);

	if (!mover_open_to_write(&actor->mover, DISPOSITION_OPEN_IF, stream->size))
		return;
	for (uint64_t pass = 0; pass < stream->passes && !actor_should_stop(actor); pass++)
		if (!write_pass(actor, pass + 1))
			break;
	mover_close(&actor->mover);
}

static void prepare_read(struct actor *actor)
{
	const struct stream_script *stream = script_of(actor);
	uint64_t size = stream->size;

	actor_set_file(actor, "stream.dat");
	if (!lay_out(actor))
		return;
	if (!actor->client->lane) {
		if (actor->script->stores && !actor_file_size(actor, &size))
			return;
		if (!caching_only_file(actor, min_u64(size, stream->size)))
			return;
	}
	/* Of a longer file that an earlier trial left, the end is read. From its start, the disk would read
	 * ahead into bytes that nobody counts. */
	if (size > stream->size && actor->config->cache == WANT_COLD && actor->client->plan->lanes == 1)
		CONTAINER_OF(actor, struct stream_actor, actor)->skipped =
			(size - stream->size) / LARGEST_PAGE * LARGEST_PAGE;
	configure(actor);
}

static bool read_pass(struct actor *actor, uint64_t seed, uint64_t present)
{
	const struct stream_script *stream = script_of(actor);
	const struct stream_actor *own = CONTAINER_OF(actor, struct stream_actor, actor);
	uint64_t count = blocks_in_lane(actor);
	uint64_t whole_passes = own->written / count, last_steps = own->written % count;

	for (uint64_t i = 0; i < present && !actor_should_stop(actor); i++) {
		/* An order of its own: a file system may have laid the blocks out in the order of writing. */
		uint64_t step = stream->random ? shuffle_at(seed, present, i) : i,
			 offset = offset_at(actor, step);
		struct slot *slot = mover_slot(&actor->mover);

		if (!slot || !mover_read(&actor->mover, slot, whole_passes + (step < last_steps),
					 own->skipped + offset, size_at(stream, offset)))
			return false;
	}
	return mover_settle(&actor->mover);
}

static void run_read(struct actor *actor)
{
	const struct stream_script *stream = script_of(actor);
	uint64_t written = CONTAINER_OF(actor, struct stream_actor, actor)->written,
		 present = blocks_in_lane(actor);

	if (!stream->laid_out)
		present = min_u64(present, written);
	if (!present || !mover_open_to_read(&actor->mover))
		return;
	for (uint64_t pass = 0; pass < stream->passes && !actor_should_stop(actor); pass++) {
		if (pass)
			caching_again(actor);
		if (!read_pass(actor, random_next(&actor->client->random), present))
			break;
	}
	mover_close(&actor->mover);
}

static const struct act stream_acts[] = {
	{ "write", NULL, prepare_write, run_write },
	{ "read", NULL, prepare_read, run_read, .reads_files = true },
	{ 0 },
};

static bool stream_plan(struct plan *plan, const struct workload_request *request, struct error *err)
{
	const struct stream_config *config = plan->config;
	struct stream_script *stream = script_new(plan, request, stream_acts, sizeof(*stream), err);

	if (!stream)
		return false;
	if (config->loop && !request->time_ns)
		return error_usage(err, "--loop would never end; give --time too, or use --passes");
	stream->size = script_file_size(&stream->script, request, config->block_size);
	stream->block_size = (uint32_t)min_u64(config->block_size, stream->size);
	stream->block_count = (stream->size + stream->block_size - 1) / stream->block_size;
	stream->passes = config->loop ? UINT64_MAX : max_u64(request->passes, 1);
	stream->random = config->random;
	/* Random writes into an empty file would measure how holes are filled, and a loop's first pass would
	 * differ from the rest. */
	stream->laid_out = config->random || config->loop || script_position(&stream->script, "write") != 0;
	if (!script_check_method(&stream->script, request, "block-size", config->block_size, err) ||
	    !script_check_method(&stream->script, request, "size", stream->size, err))
		return false;

	if (request->target->ops->submit) {
		script_set_depth(plan, request, COPY_DEPTH);
		plan->depth = (uint32_t)min_u64(plan->depth, stream->block_count);
	} else if (config->script.depth) {
		plan->lanes = (uint32_t)min_u64(config->script.depth, stream->block_count);
	}
	plan->bytes_per_client = stream->size;
	plan->buffer_bytes = stream->block_size;
	json_set_count(plan->facts, "size", stream->size);
	json_set_count(plan->facts, "block_size", stream->block_size);
	json_set_count(plan->facts, "depth", (uint64_t)plan->depth * plan->lanes);
	return true;
}

const struct workload stream_workload = {
	.name = "stream",
	.title = "Large files (--workload stream)",
	.options = stream_options,
	.config_size = sizeof(struct stream_config),
	.state_size = sizeof(struct stream_actor),
	.plan = stream_plan,
	.release = script_release,
	.start = actor_start,
	.finish = actor_finish,
	.annotate = script_annotate,
};
