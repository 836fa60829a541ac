/* SPDX-License-Identifier: MIT */
/* Asks the target for its free space four times a second, over a session of its own. */
#include "trial/area.h"

#include "base/units.h"

struct guard {
	const struct trial *trial;
	struct meter_control *control;
};

/* It only watches the space: if the target fails or hangs, a client is there to name the call. */
static void guard_main(void *arg, int channel)
{
	const struct guard *guard = arg;
	const struct target *target = guard->trial->target;
	struct error err;
	struct space space = { 0 };
	struct session_setup setup = { .scheduler = scheduler_new(&err),
				       .root = "",
				       .depth = 1,
				       .timeout_ns = guard->trial->config.timeout_ns };
	struct session *session = setup.scheduler ? target->ops->connect(target, &setup, &err) : NULL;

	if (!session)
		return;
	while (!message_wait(channel, 250 * NS_PER_MS) &&
	       target->ops->statfs(session, &space) != STATUS_BROKEN) {
		if (space.total_bytes && space.free_bytes < guard->trial->floor) {
			error_set(&err,
				  "stopped, because the free space fell to %s, under the floor of %s; free "
				  "some, or lower --min-free",
				  format_size(space.free_bytes).text, format_size(guard->trial->floor).text);
			meter_fail(guard->control, &err);
		}
		space.total_bytes = 0;
	}
	target->ops->disconnect(session);
}

bool area_start_guard(struct process *guard, const struct trial *trial, struct meter_control *control,
		      struct error *err)
{
	return !trial->floor || process_start(guard, guard_main, &(struct guard){ trial, control }, err);
}
