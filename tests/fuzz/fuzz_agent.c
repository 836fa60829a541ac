/* SPDX-License-Identifier: MIT */
/* Any bytes as all that the agent says, while the client asks each of its questions. Nothing is carried out.
 */
#include "remote/remote.h"
#include "scratch.h"

#include <fcntl.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Paths and load files travel packed. Any text unpacks, and any bytes come back as they were. */
static void pack_and_unpack(const uint8_t *data, size_t size)
{
	json_t *packed = line_pack_bytes(data, size);
	char *text = xstrndup((const char *)data, size);
	struct buffer bytes = { 0 };

	line_unpack_bytes(json_string_value(packed), &bytes);
	if (bytes.length != size || (size && memcmp(bytes.data, data, size) != 0))
		abort();
	line_unpack_bytes(text, &bytes);
	buffer_free(&bytes);
	json_decref(packed);
	free(text);
}

static void ask_everything(struct remote *remote)
{
	struct error err;
	struct trial trial = { .target = target_new("smb://server/share", NULL, &err) };
	struct trial_hooks hooks = remote_hooks(remote);
	json_t *settings = json_pack("{ss}", "workload", "stream"), *phase = json_object();

	remote_prove(remote, &trial, &err);
	free(remote_title(remote));
	hooks.evict(remote, "area");
	hooks.window_start(remote);
	hooks.window_end(remote, phase);
	remote_open_site(remote, settings, &err);
	json_decref(remote_measure(remote, settings, &err));
	remote_open_peer(remote, &(struct peer_request){ "", "", false, "" }, &err);
	remote_close_site(remote);
	json_decref(settings);
	json_decref(phase);
	target_free(trial.target);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct scratch file = scratch_file(data, size);
	struct line line = { open(file.path, O_RDONLY), open("/dev/null", O_WRONLY) };
	struct interrupts interrupts = { 0 };
	struct remote *remote = xmalloc(sizeof(*remote));
	json_t *warnings = json_array();

	*remote = (struct remote){ .name = { xstrdup("server"), xstrdup("/tank") },
				   .shell.channel = -1,
				   .line = line,
				   .interrupts = &interrupts,
				   .warnings = warnings,
				   .host = json_pack("{s{} s{}}", "conditions", "unmeasured") };
	ask_everything(remote);
	remote_free(remote);
	json_decref(warnings);
	close(line.in);
	close(line.out);
	unlink(file.path);
	pack_and_unpack(data, size);
	return 0;
}
