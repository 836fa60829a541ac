/* SPDX-License-Identifier: MIT */
/* --server: ties a study to the agent on the server. */
#include "study/study.h"

#include <string.h>

/* A resumed study has a server among its hosts already. */
static void add_host(json_t *hosts, json_t *server)
{
	size_t id = 0;

	while (id < json_array_size(hosts) &&
	       strcmp(json_get_text(json_array_get(hosts, id), "role"), "server") != 0)
		id++;
	json_set_count(server, "id", id);
	if (id == json_array_size(hosts))
		json_array_append(hosts, server);
}

bool study_start_server(struct study *study, uint64_t patience_ns, struct error *err)
{
	struct trial_config config = { 0 };

	if (!study->config.remote.server)
		return true;
	if (!option_apply(trial_options, study->cells->settings, &config, err))
		return false;
	study->server = remote_new(&study->config.remote, config.timeout_ns, patience_ns, &study->interrupts,
				   json_member_array(study->result, "warnings"), err);
	if (study->server)
		add_host(json_member_array(study->result, "hosts"), study->server->host);
	return study->server;
}

void study_stop_server(struct study *study)
{
	remote_free(study->server);
	study->server = NULL;
}

static bool has_share(const struct study *study)
{
	const json_t *targets = json_object_get(study->result, "targets");
	struct error ignored;

	for (size_t i = 0; i < json_array_size(targets); i++) {
		const struct target_ops *ops =
			target_kind(json_get_text(json_array_get(targets, i), "scheme"), &ignored);

		if (ops && target_is_share(ops))
			return true;
	}
	return false;
}

bool study_attach_server(struct study *study, struct trial *trial, struct error *err)
{
	bool remote = trial->target->url.host;

	if (!study->server || (!remote && !trial->area[0]))
		return true;
	/* Beside a share, a directory need not be a mount of it. */
	if (trial->area[0] && !remote_prove(study->server, trial, err))
		return !remote && err->kind == ERROR_USAGE && has_share(study);
	trial->hooks = remote_hooks(study->server);
	if (!trial->area[0])
		trial->hooks.evict = NULL;
	return true;
}
