/* SPDX-License-Identifier: MIT */
/* Many small files: create, stat, list, read, rename and delete them.
 *
 * The files are numbered, and cut from one stream of data, so --dedup works across them. */
#include "base/units.h"
#include "workload/files/caching.h"
#include "workload/files/shuffle.h"

#include <math.h>
#include <string.h>

enum {
	USUAL_FILES = 10000,
	MOST_FILES = 1000000000,
	NAME_DIGITS = 9,
	GROWTH_STEPS = 1000, /* fine enough to give ten points where time ran out early */
	GROWTH_POINTS = 10,
};

struct small_config {
	struct script_config script;
	uint64_t files, file_size, files_per_directory;
	bool random;
};

struct small_script {
	struct script script;
	uint64_t files, per_directory, file_size;
	bool random;
	/* The calls that created files, by how full the directory was. */
	struct growth_step {
		_Atomic uint64_t count, ns;
	} growth[GROWTH_STEPS];
};

struct small_actor {
	struct actor actor;
	uint64_t made, renamed;		 /* the first so many, by number and in the order of visits */
	char *directory_end, *file_name; /* in actor.path */
};

static const struct option_def small_options[] = {
	{ .name = "files",
	  OPTION_COUNT(struct small_config, files, 1, MOST_FILES),
	  .flags = OPTION_SWEEPS,
	  .help = "Files for each client; by default the clients share 10,000" },
	{ .name = "file-size",
	  OPTION_SIZE(struct small_config, file_size, 0, GIB),
	  .initial = "4K",
	  .flags = OPTION_SWEEPS,
	  .help = "The size of each file" },
	{ .name = "files-per-dir",
	  OPTION_COUNT(struct small_config, files_per_directory, 1, MOST_FILES),
	  .flags = OPTION_SWEEPS,
	  .help = "Start a new directory after this many files; by default each client fills one" },
	{ .name = "random",
	  OPTION_FLAG(struct small_config, random),
	  .initial = "off",
	  .flags = OPTION_SWEEPS,
	  .help = "Take the blocks, or the small files, in random order" },
	{ OPTION_TABLE(struct small_config, script, script_options) },
	{ 0 },
};

static struct small_script *script_of(const struct actor *actor)
{
	return CONTAINER_OF(actor->script, struct small_script, script);
}

static struct small_actor *own_of(struct actor *actor)
{
	return CONTAINER_OF(actor, struct small_actor, actor);
}

static void put_digits(char *end, uint64_t number)
{
	for (int i = 1; i <= NAME_DIGITS; i++, number /= 10)
		end[-i] = (char)('0' + number % 10);
}

static void name_directory(struct actor *actor, uint64_t directory)
{
	put_digits(own_of(actor)->directory_end, directory);
	*own_of(actor)->directory_end = '\0';
}

static void name_file(struct actor *actor, uint64_t number, bool renamed)
{
	const struct small_script *small = script_of(actor);
	struct small_actor *own = own_of(actor);

	name_directory(actor, number / small->per_directory);
	*own->directory_end = '/';
	own->file_name[0] = renamed ? 'r' : 'f';
	put_digits(own->file_name + 1 + NAME_DIGITS, number);
	actor->mover.base = number * ((small->file_size + PAYLOAD_BLOCK - 1) / PAYLOAD_BLOCK * PAYLOAD_BLOCK);
}

/* Calls `action` on each file until it gives false or the time is up, and says how many it has done. */
static uint64_t visit_files(struct actor *actor, bool (*action)(struct actor *actor))
{
	const struct small_actor *own = own_of(actor);
	uint64_t seed = actor->client->seed + actor->client->number, step = 0;

	for (; step < own->made && !actor_should_stop(actor); step++) {
		name_file(actor, script_of(actor)->random ? shuffle_at(seed, own->made, step) : step,
			  step < own->renamed);
		client_set_place(actor->client, 0, actor->path);
		if (!action(actor))
			break;
		actor_count_items(actor, 1);
	}
	return step;
}

static void configure(struct actor *actor)
{
	uint64_t block_size = min_u64(max_u64(script_of(actor)->file_size, 1), MIB);

	mover_configure(&actor->mover,
			(struct mover_setup){ .block_size = (uint32_t)block_size, .depth = 1 });
}

/* A file that is begun is finished, whatever the time. */
static bool transfer_file(struct actor *actor, bool write)
{
	struct mover *mover = &actor->mover;
	uint64_t size = script_of(actor)->file_size;

	for (uint64_t offset = 0; offset < size && !client_aborted(actor->client); offset += MIB)
		if (!(write ? mover_write : mover_read)(mover, mover->slots, 0, offset,
							(uint32_t)min_u64(size - offset, MIB)))
			break;
	return mover_close(mover);
}

static bool create_file(struct actor *actor, uint64_t number)
{
	struct small_script *small = script_of(actor);
	uint64_t entries = number % small->per_directory;

	if (!entries) {
		name_directory(actor, number / small->per_directory);
		if (!actor_make_directory(actor, actor->path))
			return false;
	}
	name_file(actor, number, false);
	if (!mover_open_to_write(&actor->mover, DISPOSITION_CREATE, small->file_size))
		return false;
	if (actor->timed) {
		struct growth_step *step = &small->growth[entries * GROWTH_STEPS / small->per_directory];

		step->count++;
		step->ns += actor->mover.open_ns;
	}
	return transfer_file(actor, true);
}

static void run_create(struct actor *actor)
{
	struct small_actor *own = own_of(actor);

	for (; own->made < script_of(actor)->files && !actor_should_stop(actor); own->made++) {
		if (!create_file(actor, own->made))
			return;
		actor_count_items(actor, 1);
	}
}

static void prepare_create(struct actor *actor)
{
	struct small_actor *own = own_of(actor);

	actor_set_file(actor, "d000000000/f000000000");
	own->directory_end = strrchr(actor->path, '/');
	own->file_name = own->directory_end + 1;
	configure(actor);
}

static void make_missing_files(struct actor *actor)
{
	if (actor->phase)
		return;
	prepare_create(actor);
	if (actor->script->stores)
		run_create(actor);
	else
		own_of(actor)->made = script_of(actor)->files;
	actor->just_made = true;
}

/* Only root can drop names and attributes from a cache, and only for the whole machine. */
static void prepare_metadata(struct actor *actor)
{
	make_missing_files(actor);
	if (actor->script->stores)
		client_set_cache(actor->client, CACHE_WARM);
}

static bool stat_file(struct actor *actor)
{
	struct client *client = actor->client;
	struct file_info info;
	struct call call = actor_begin(actor, OP_STAT);

	return actor_end(actor, &call, client->ops->stat(client->session, actor->path, 0, &info), 0) &&
	       (!actor->script->stores ||
		client_expect_amount(client, info.size, script_of(actor)->file_size, "bytes"));
}

static void run_stat(struct actor *actor)
{
	visit_files(actor, stat_file);
}

struct census {
	struct listing listing;
	uint64_t files;
};

/* Some servers add files of their own, some change the case of names, and not all list "." and "..". */
static void count_entry(struct listing *listing, const char *name, bool directory)
{
	if (!directory && strlen(name) == 1 + NAME_DIGITS && strchr("frFR", *name))
		CONTAINER_OF(listing, struct census, listing)->files++;
}

static void run_list(struct actor *actor)
{
	struct client *client = actor->client;
	uint64_t made = own_of(actor)->made, per_directory = script_of(actor)->per_directory;

	for (uint64_t first = 0; first < made && !actor_should_stop(actor); first += per_directory) {
		uint32_t expected = (uint32_t)min_u64(made - first, per_directory);
		struct census census = {
			.listing = { .pattern = "*",
				     .most = UINT32_MAX,
				     .expected = expected + 2,
				     .visit = count_entry },
		};

		name_directory(actor, first / per_directory);
		client_set_place(client, 0, actor->path);

		struct call call = actor_begin(actor, OP_LIST);

		client_extend(client, expected * KIB); /* a millisecond for each entry */
		if (!actor_end(actor, &call, client->ops->list(client->session, actor->path, &census.listing),
			       0) ||
		    (actor->script->stores && !client_expect_amount(client, census.files, expected, "files")))
			return;
		actor_count_items(actor, expected);
	}
}

static bool caching_one(struct actor *actor)
{
	return caching_file(actor, script_of(actor)->file_size);
}

static void prepare_read(struct actor *actor)
{
	make_missing_files(actor);
	caching_begin(actor, script_of(actor)->file_size);
	visit_files(actor, caching_one);
	caching_end(actor);
	configure(actor);
}

static bool read_file(struct actor *actor)
{
	return mover_open_to_read(&actor->mover) && transfer_file(actor, false);
}

static void run_read(struct actor *actor)
{
	visit_files(actor, read_file);
}

static bool rename_file(struct actor *actor)
{
	struct client *client = actor->client;
	char to[sizeof(client->name) + 2 * (size_t)(NAME_DIGITS + 2)];
	size_t name_at = (size_t)(own_of(actor)->file_name - actor->path);

	memcpy(to, actor->path, sizeof(to));
	to[name_at] = 'r';

	struct call call = actor_begin(actor, OP_RENAME);

	return actor_end(actor, &call, client->ops->rename(client->session, actor->path, to), 0);
}

static void run_rename(struct actor *actor)
{
	own_of(actor)->renamed = visit_files(actor, rename_file);
}

static bool delete_file(struct actor *actor)
{
	struct client *client = actor->client;
	struct call call = actor_begin(actor, OP_UNLINK);

	return actor_end(actor, &call, client->ops->unlink(client->session, actor->path), 0);
}

static void run_delete(struct actor *actor)
{
	visit_files(actor, delete_file);
}

static const struct act small_acts[] = {
	{ "create", "files", prepare_create, run_create },
	{ "stat", "files", prepare_metadata, run_stat },
	{ "list", "files", prepare_metadata, run_list },
	{ "read", "files", prepare_read, run_read, .reads_files = true },
	{ "rename", "files", prepare_metadata, run_rename },
	{ "delete", "files", prepare_metadata, run_delete },
	{ 0 },
};

static bool small_plan(struct plan *plan, const struct workload_request *request, struct error *err)
{
	const struct small_config *config = plan->config;
	struct small_script *small = script_new(plan, request, small_acts, sizeof(*small), err);

	if (!small || !script_check_one_pass(request, err))
		return false;

	int deletion = script_position(&small->script, "delete");

	if (script_position(&small->script, "create") > 0 ||
	    (deletion >= 0 && (size_t)deletion + 1 < plan->phase_count))
		return error_usage(
			err, "--phases: the other phases need the files; put create first and delete last");
	small->files = config->files ? config->files : max_u64(USUAL_FILES / request->clients, 1);
	small->per_directory =
		min_u64(config->files_per_directory ? config->files_per_directory : MOST_FILES, small->files);
	small->file_size = config->file_size;
	small->random = config->random;

	plan->calls |= 1U << OP_LIST | 1U << OP_RENAME | 1U << OP_UNLINK;
	/* File systems hand out whole blocks. */
	plan->bytes_per_client = small->files * ((small->file_size + 4 * KIB - 1) / (4 * KIB) * 4 * KIB);
	json_set_count(plan->facts, "files", small->files);
	json_set_count(plan->facts, "file_size", small->file_size);
	json_set_count(plan->facts, "files_per_dir", small->per_directory);
	return true;
}

/* Up to ten points, over as much of a directory as was filled. */
static json_t *growth_points(const struct small_script *small)
{
	json_t *points = json_array();
	size_t used = GROWTH_STEPS;
	uint64_t count = 0, ns = 0;

	while (used && !small->growth[used - 1].count)
		used--;
	for (size_t end = 1; end <= used; end++) {
		count += small->growth[end - 1].count;
		ns += small->growth[end - 1].ns;
		if (!count || end * GROWTH_POINTS / used == (end - 1) * GROWTH_POINTS / used)
			continue;

		json_t *point = json_object();

		json_set_count(point, "entries",
			       (end * small->per_directory + GROWTH_STEPS - 1) / GROWTH_STEPS);
		json_set_count(point, "count", count);
		json_set_number(point, "mean_us", (double)ns / (double)count / 1e3);
		json_array_append_new(points, point);
		count = ns = 0;
	}
	return points;
}

static void add_growth(const struct small_script *small, json_t *phase, json_t *warnings)
{
	json_t *points = growth_points(small);
	size_t count = json_array_size(points);

	json_object_set_new(phase, "growth", points);
	if (count < GROWTH_POINTS)
		return;

	/* Two points at each end, and the less striking of each two, so that one stall is not taken for a
	 * trend. */
	double early = fmax(json_get_number(json_array_get(points, 0), "mean_us"),
			    json_get_number(json_array_get(points, 1), "mean_us"));
	double late = fmin(json_get_number(json_array_get(points, count - 2), "mean_us"),
			   json_get_number(json_array_get(points, count - 1), "mean_us"));
	const json_t *last = json_array_get(points, count - 1);

	json_set_number(phase, "slowdown", late / early);
	if (late >= 2 * early && json_get_count(last, "count") >= 50)
		json_add_once(
			warnings,
			"creating a file slows as its directory grows, from %s us at first to %s us near %s "
			"entries; spread files over more directories (try --files-per-dir)",
			format_number(early).text, format_number(late).text,
			format_count(json_get_count(last, "entries")).text);
}

static void small_annotate(const struct plan *plan, json_t *phase, json_t *warnings)
{
	script_annotate(plan, phase, warnings);
	/* A total over several hosts has no points of its own: they are in the hosts' rows. */
	if (strcmp(json_get_text(phase, "name"), "create") == 0 && !json_object_get(phase, "hosts"))
		add_growth(plan->shared, phase, warnings);
}

const struct workload smallfiles_workload = {
	.name = "smallfiles",
	.title = "Small files (--workload smallfiles)",
	.options = small_options,
	.config_size = sizeof(struct small_config),
	.state_size = sizeof(struct small_actor),
	.plan = small_plan,
	.release = script_release,
	.start = actor_start,
	.finish = actor_finish,
	.annotate = small_annotate,
};
