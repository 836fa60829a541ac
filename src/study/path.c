/* SPDX-License-Identifier: MIT */
/* Times handshakes with a share's server during each window, and adds them to the phase. */
#include "study/diagnosis.h"

static void open_window(void *arg)
{
	struct path_watch *path = arg;

	path->handshakes = handshakes_new(json_get_text(path->negotiated, "server_address"),
					  (uint16_t)json_get_count(path->negotiated, "server_port"));
	path->under_way = false;
}

/* At a window's first tick the clients may have sent nothing yet. */
static bool tick(void *arg, struct error *err)
{
	struct path_watch *path = arg;

	(void)err;
	if (path->handshakes && path->under_way)
		handshakes_tick(path->handshakes);
	path->under_way = true;
	return true;
}

static void close_window(void *arg, json_t *phase)
{
	struct path_watch *path = arg;

	if (path->handshakes)
		json_object_set_new(phase, "handshakes_us", handshakes_finish(path->handshakes));
	path->handshakes = NULL;
}

struct trial_hooks path_hooks(struct path_watch *path)
{
	return (struct trial_hooks){
		.arg = path, .go_on = tick, .window_start = open_window, .window_end = close_window
	};
}
