/* SPDX-License-Identifier: MIT */
/* Bonnie's six phases on one large file: by characters, by blocks, rewriting it, and at random.
 *
 * Lane 0 does the work. The other lanes are seekers, which wait for the last phase. */
#include "workload/files/caching.h"

#include <string.h>

enum { SEEKS_PER_REWRITE = 10 };

struct bonnie_config {
	struct script_config script;
	uint64_t block_size, seeks, seekers;
};

/* What a client's lanes know of its file. Only `seeks_taken` changes while several of them run. */
struct bonnie_file {
	uint64_t size;		     /* which is less than planned if the time ran out */
	uint64_t version, rewritten; /* the first `rewritten` bytes have the next version */
	_Atomic uint64_t seeks_taken;
};

struct bonnie_script {
	struct script script;
	uint64_t size, seeks;
	uint32_t block_size, character_buffer_size;
	struct bonnie_file files[]; /* by client */
};

static const struct option_def bonnie_options[] = {
	{ OPTION_TABLE(struct bonnie_config, script, large_file_options) },
	{ .name = "block-size",
	  OPTION_SIZE(struct bonnie_config, block_size, 1, MOST_BLOCK_BYTES),
	  .initial = "16K",
	  .flags = OPTION_SWEEPS,
	  .help = "The size of each read and write" },
	{ .name = "seeks",
	  OPTION_COUNT(struct bonnie_config, seeks, 1, UINT32_MAX),
	  .initial = "4000",
	  .flags = OPTION_SWEEPS,
	  .help = "Random reads for each client; a tenth are written back" },
	{ .name = "seekers",
	  OPTION_COUNT(struct bonnie_config, seekers, 1, 256),
	  .initial = "3",
	  .flags = OPTION_SWEEPS,
	  .help = "How many share each client's seeks" },
	{ OPTION_TABLE(struct bonnie_config, script, script_options) },
	{ 0 },
};

static struct bonnie_script *script_of(const struct actor *actor)
{
	return CONTAINER_OF(actor->script, struct bonnie_script, script);
}

static struct bonnie_file *file_of(const struct actor *actor)
{
	return &script_of(actor)->files[actor->client->number];
}

static void fill(const struct actor *actor, uint64_t version, uint64_t offset, void *to, size_t size)
{
	size_t newer = (size_t)min_u64(size, max_u64(file_of(actor)->rewritten, offset) - offset);

	actor_payload(actor, version + 1, offset, to, newer);
	actor_payload(actor, version, offset + newer, (uint8_t *)to + newer, size - newer);
}

static void bonnie_start(struct client *client)
{
	struct actor *actor = client->state;

	actor_start(client);
	actor_set_file(actor, "bonnie.dat");
	actor->fill = fill;
}

static void configure_blocks(struct actor *actor, uint32_t depth, bool keep)
{
	mover_configure(&actor->mover, (struct mover_setup){
					       .method = (enum io_method)actor->config->io,
					       .block_size = script_of(actor)->block_size,
					       .depth = depth,
					       .buffer_size = (size_t)actor->config->buffer_size,
					       .keep = keep,
				       });
}

/* One buffer's worth of characters is timed as one call. */
static void configure_characters(struct actor *actor)
{
	mover_configure(&actor->mover, (struct mover_setup){
					       .method = actor->script->kernel ? IO_STDIO : IO_NATIVE,
					       .block_size = script_of(actor)->character_buffer_size,
					       .depth = 1,
					       .buffer_size = script_of(actor)->character_buffer_size,
					       .piece_size = 1,
					       .keep = true,
				       });
}

static void run_write(struct actor *actor)
{
	struct bonnie_file *file = file_of(actor);
	uint64_t size = script_of(actor)->size;

	if (!mover_open_to_write(&actor->mover, DISPOSITION_OVERWRITE_IF, size))
		return;
	file->version += 2;
	file->rewritten = 0;
	file->size = mover_write_through(&actor->mover, file->version, size, NULL);
	mover_close(&actor->mover);
}

/* Freeing the old file's blocks is no part of writing a new one. */
static bool remove_file(struct actor *actor)
{
	struct client *client = actor->client;

	if (!actor->phase)
		return true;

	struct call call = actor_begin(actor, OP_UNLINK);

	actor->unflushed = false;
	client_extend(client, file_of(actor)->size);
	return actor_end(actor, &call, client->ops->unlink(client->session, actor->path), 0);
}

static void prepare_putc(struct actor *actor)
{
	if (remove_file(actor))
		configure_characters(actor);
}

static void prepare_write(struct actor *actor)
{
	if (remove_file(actor))
		configure_blocks(actor, actor->client->plan->depth, false);
}

static bool prepare_file(struct actor *actor)
{
	if (!actor->phase && !actor->script->stores) {
		file_of(actor)->size = script_of(actor)->size;
	} else if (!actor->phase) {
		prepare_write(actor);
		run_write(actor);
		actor->just_made = true;
	}
	return !client_aborted(actor->client) && caching_only_file(actor, file_of(actor)->size);
}

static void prepare_rewrite(struct actor *actor)
{
	if (prepare_file(actor))
		configure_blocks(actor, 1, true);
}

static void run_rewrite(struct actor *actor)
{
	struct bonnie_file *file = file_of(actor);
	struct mover *mover = &actor->mover;

	if (!mover_open_to_write(mover, DISPOSITION_OPEN, file->size))
		return;
	while (file->rewritten < file->size && !actor_should_stop(actor)) {
		uint64_t offset = file->rewritten;
		uint32_t size = (uint32_t)min_u64(file->size - offset, script_of(actor)->block_size);

		if (!mover_read(mover, mover->slots, file->version, offset, size))
			break;
		file->rewritten += size;
		if (!mover_write(mover, mover->slots, file->version, offset, size))
			break;
	}
	mover_close(mover);
}

static void prepare_getc(struct actor *actor)
{
	if (prepare_file(actor))
		configure_characters(actor);
}

static void prepare_read(struct actor *actor)
{
	if (prepare_file(actor))
		configure_blocks(actor, actor->client->plan->depth, false);
}

static void run_read(struct actor *actor)
{
	if (!mover_open_to_read(&actor->mover))
		return;
	mover_read_through(&actor->mover, file_of(actor)->version, file_of(actor)->size, NULL);
	mover_close(&actor->mover);
}

static void prepare_seek(struct actor *actor)
{
	if (!actor->client->lane && !prepare_file(actor))
		return;
	configure_blocks(actor, 1, true);
	/* Seeks that ask for twice the file find over half of their blocks where an earlier one left them. */
	if (!actor->client->lane && actor->script->stores && actor->config->io != IO_DIRECT &&
	    script_of(actor)->seeks * script_of(actor)->block_size >= 2 * file_of(actor)->size)
		client_set_cache(actor->client, CACHE_WARM);
}

static bool seek_once(struct actor *actor, bool rewrite)
{
	const struct bonnie_file *file = file_of(actor);
	struct mover *mover = &actor->mover;
	uint64_t block_size = script_of(actor)->block_size;
	uint64_t offset =
		random_below(&actor->client->random, (file->size + block_size - 1) / block_size) * block_size;

	if (!mover_read(mover, mover->slots, file->version, offset,
			(uint32_t)min_u64(file->size - offset, block_size)))
		return false;
	if (!rewrite)
		return true;
	/* Another seeker may come to this block, and under --verify it must know what to find. */
	if (!actor->script->verify)
		++*(uint8_t *)mover->slots->io.data;
	return mover_write_back(mover, mover->slots);
}

static void run_seek(struct actor *actor)
{
	struct bonnie_file *file = file_of(actor);

	if (!file->size || !mover_open_to_write(&actor->mover, DISPOSITION_OPEN, file->size))
		return;
	while (!actor_should_stop(actor)) {
		uint64_t ticket = file->seeks_taken++;

		if (ticket >= script_of(actor)->seeks || !seek_once(actor, ticket % SEEKS_PER_REWRITE == 0))
			break;
		actor_count_items(actor, 1);
	}
	mover_close(&actor->mover);
}

static const struct act bonnie_acts[] = {
	{ "putc", NULL, prepare_putc, run_write, .one_lane = true },
	{ "rewrite", NULL, prepare_rewrite, run_rewrite, .reads_files = true, .one_lane = true },
	{ "write", NULL, prepare_write, run_write, .one_lane = true },
	{ "getc", NULL, prepare_getc, run_read, .reads_files = true, .one_lane = true },
	{ "read", NULL, prepare_read, run_read, .reads_files = true, .one_lane = true },
	{ "seek", "seeks", prepare_seek, run_seek, .reads_files = true },
	{ 0 },
};

static bool bonnie_plan(struct plan *plan, const struct workload_request *request, struct error *err)
{
	const struct bonnie_config *config = plan->config;
	size_t size = sizeof(struct bonnie_script) + (size_t)request->clients * sizeof(struct bonnie_file);
	struct bonnie_script *bonnie = script_new(plan, request, bonnie_acts, size, err);
	uint64_t buffer_size = config->script.buffer_size ? config->script.buffer_size : config->block_size;

	if (!bonnie || !script_check_one_pass(request, err))
		return false;
	bonnie->size = script_file_size(&bonnie->script, request, config->block_size);
	bonnie->block_size = (uint32_t)min_u64(config->block_size, bonnie->size);
	bonnie->character_buffer_size = (uint32_t)min_u64(buffer_size, bonnie->size);
	bonnie->seeks = config->seeks;
	if (!script_check_method(&bonnie->script, request, "block-size", config->block_size, err) ||
	    !script_check_method(&bonnie->script, request, "buffer-size", buffer_size, err) ||
	    !script_check_method(&bonnie->script, request, "size", bonnie->size, err))
		return false;

	script_set_depth(plan, request, 1);
	if (script_position(&bonnie->script, "seek") >= 0)
		plan->lanes = (uint32_t)config->seekers;
	plan->calls |= 1U << OP_UNLINK;
	plan->bytes_per_client = bonnie->size;
	plan->buffer_bytes = bonnie->block_size;
	json_set_count(plan->facts, "size", bonnie->size);
	json_set_count(plan->facts, "block_size", bonnie->block_size);
	json_set_count(plan->facts, "buffer_size", bonnie->character_buffer_size);
	json_set_count(plan->facts, "depth", plan->depth);
	return true;
}

static void bonnie_annotate(const struct plan *plan, json_t *phase, json_t *warnings)
{
	const char *name = json_get_text(phase, "name");

	script_annotate(plan, phase, warnings);
	if (strcmp(name, "putc") == 0 || strcmp(name, "getc") == 0)
		json_add_once(warnings,
			      "putc and getc handle one character at a time, so they are CPU-bound on all "
			      "but slow targets; judge the target by write and read");
}

const struct workload bonnie_workload = {
	.name = "bonnie",
	.title = "Bonnie's phases (--workload bonnie)",
	.options = bonnie_options,
	.config_size = sizeof(struct bonnie_config),
	.state_size = sizeof(struct actor),
	.plan = bonnie_plan,
	.release = script_release,
	.start = bonnie_start,
	.finish = actor_finish,
	.annotate = bonnie_annotate,
};
