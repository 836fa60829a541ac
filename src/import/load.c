/* SPDX-License-Identifier: MIT */
/* Plays the trace twice, as world.h describes: to learn, and to write. */
#include "import/load.h"

#include "import/act.h"

#include <stdlib.h>

#define LONGEST_LOAD_NS (365 * 24 * 3600 * NS_PER_S) /* a load file may be no longer */

struct playing {
	struct world world;
	struct trace *trace;
	uint64_t first_ns, swept_ns;
	struct error *err;
	bool refused;
};

/* Events come in the order of their replies but bear the time of their requests, so it can step back. */
static void advance_clock(struct playing *playing, uint64_t time_ns)
{
	struct script *script = &playing->world.script;

	if (!playing->first_ns)
		playing->first_ns = time_ns;
	if (time_ns > playing->first_ns)
		script->time_ns =
			max_u64(script->time_ns, min_u64(time_ns - playing->first_ns, LONGEST_LOAD_NS));
	if (script->time_ns - playing->swept_ns > NS_PER_S) {
		opening_park_idle(&playing->world);
		playing->swept_ns = script->time_ns;
	}
}

/* What was there from the start is remembered after its removal, and so is each name's alias. */
static bool is_within_limits(const struct playing *playing)
{
	const struct world *world = &playing->world;
	uint64_t *held = playing->trace->held;

	held[HELD_NAMES] =
		max_u64(world->tree.by_name.count, max_u64(world->origins->count, world->tree.aliases.count));
	held[HELD_HANDLES] = world->openings.count;
	return trace_check(playing->trace, playing->err);
}

static void play_event(void *context, const struct event *event)
{
	struct playing *playing = context;

	if (playing->refused)
		return;
	if (event->kind != EVENT_SEEN)
		advance_clock(playing, event->time_ns);

	enum omission omission =
		(event->status == STATUS_OK ? act_on_success : act_on_failure)(&playing->world, event);

	if (omission && !playing->world.learning)
		tally_add(&playing->trace->omitted[omission], event);
	playing->refused = !is_within_limits(playing);
}

static bool play(struct playing *playing, struct error *err)
{
	struct world *world = &playing->world;

	world->tree.top.type = FILE_DIRECTORY;
	playing->err = err;

	bool ok = spool_play(&playing->trace->spool, play_event, playing, err) && !playing->refused;

	opening_park_within(world, &world->tree.top);
	script_end(&world->script);
	map_free(&world->openings, free);
	tree_free(&world->tree);
	buffer_free(&world->text);
	return ok;
}

bool load_learn(struct load *load, struct error *err)
{
	struct origins *origins = &load->origins;
	struct playing playing = { { .tree.top.origin = &origins->top, .origins = origins, .learning = true },
				   load->trace };
	bool ok = play(&playing, err);

	load->has_work = ok && playing.world.script.has_work;
	return ok;
}

bool load_write(struct load *load, bool anonymous, FILE *out, struct load_report *report, struct error *err)
{
	struct origins *origins = &load->origins;
	struct playing playing = { { .tree.anonymous = anonymous, .origins = origins }, load->trace };
	struct script *script = &playing.world.script;

	script_begin(script, out);
	origins_build(origins, &playing.world.tree, script);
	script_end_setup(script);

	bool ok = play(&playing, err);

	*report = (struct load_report){ script->setup, script->timed, origins->files, origins->directories,
					script->time_ns };
	return ok;
}

void load_free(struct load *load)
{
	origins_free(&load->origins);
}
