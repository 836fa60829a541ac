/* SPDX-License-Identifier: MIT */
/* The office workload: generates its load, and replays it. */
#include "workload/replay/office.h"

#include <inttypes.h>
#include <stdlib.h>

#include "loadfile/cache.h"
#include "workload/replay/player.h"

static struct program *office_program(const struct workload_request *request, struct error *err)
{
	char *key = xasprintf("office %" PRIu64, request->seed);
	struct program *program = program_cache_get(request->loads, key);
	struct buffer text = { 0 };

	if (!program) {
		office_write(request->seed, &text);
		program = program_from_text("office", text.data, text.length, err);
		program_cache_put(request->loads, key, program);
	}
	buffer_free(&text);
	free(key);
	return program;
}

static bool plan_office(struct plan *plan, const struct workload_request *request, struct error *err)
{
	struct replay_config config = { .payload = *(const struct payload_config *)plan->config };
	struct program *program = office_program(request, err);

	return program && replay_plan(plan, request, &config, program, err);
}

const struct workload office_workload = {
	.name = "office",
	.title = "The office workload",
	.options = payload_options,
	.config_size = sizeof(struct payload_config),
	.state_size = sizeof(struct player),
	.plan = plan_office,
	.release = replay_release,
	.start = player_start,
	.finish = player_finish,
};
