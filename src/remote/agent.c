/* SPDX-License-Identifier: MIT */
/* The agent's requests, and its life. */
#include "remote/agent.h"

#include "peer/peer.h"
#include "probe/probe.h"
#include "remote/line.h"
#include "remote/load_copy.h"
#include "remote/site.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const uint64_t beat_ns = 250 * NS_PER_MS;

struct agent {
	struct line line;
	struct interrupts interrupts;
	uint64_t timeout_ns;
	uint64_t patience_ns; /* with a client that has gone silent without closing the connection */
	uint64_t beaten_ns;
	char *directory, *target; /* the second is the first as a target's name */
	char *load_path;	  /* our copy of the client's load file */
	struct site site;
	struct sampler *sampler;
	struct process peer;
};

static void replace_text(char **text, char *with)
{
	free(*text);
	*text = with;
}

static void say(struct agent *agent, json_t *message)
{
	if (!line_send(&agent->line, message, agent->timeout_ns))
		agent->line.ended = true;
	json_decref(message);
}

static bool greet(struct agent *agent, const json_t *request, json_t *reply, struct error *err)
{
	(void)err;
	agent->timeout_ns = json_get_count(request, "timeout_ms") * NS_PER_MS;
	agent->patience_ns = json_get_count(request, "patience_ms") * NS_PER_MS;
	probe_host("", json_member_object(reply, "conditions"), json_member_object(reply, "unmeasured"));
	json_object_set_new(reply, "machine", agent_machine());
	return true;
}

static struct area_visit visit_for(struct agent *agent, const char *directory, const json_t *request)
{
	return (struct area_visit){ directory, json_get_text(request, "area"), agent->timeout_ns,
				    &agent->interrupts };
}

/* The URL may lead further down than --server does, so each tail of its path is tried too. */
static bool prove(struct agent *agent, const json_t *request, json_t *reply, struct error *err)
{
	char *top = line_unpack_text(request, "directory"), *path = line_unpack_text(request, "path");
	const char *home = getenv("HOME");
	struct error later;

	if (home && strncmp(top, "~/", 2) == 0)
		replace_text(&top, xasprintf("%s%s", home, top + 1));
	replace_text(&agent->directory, xstrdup(top));

	struct area_visit visit = visit_for(agent, agent->directory, request);
	bool found = agent_find_area(&visit, reply, err);

	for (const char *tail = strchr(path, '/'); !found && err->kind == ERROR_USAGE && tail;
	     tail = strchr(tail + 1, '/')) {
		replace_text(&agent->directory, xasprintf("%s%s", top, tail));
		visit.directory = agent->directory;
		found = agent_find_area(&visit, reply, &later);
	}
	if (found) {
		path[strcspn(path, "/")] = '\0';
		replace_text(&agent->target, agent_target_name(agent->directory));
		json_set_text(reply, "directory", agent->directory);
		agent_read_settings("", json_get_text(request, "scheme"), path, agent->directory,
				    json_member_object(reply, "settings"),
				    json_member_object(reply, "unread"));
	} else {
		replace_text(&agent->directory, NULL);
	}
	free(top);
	free(path);
	return found;
}

static bool evict(struct agent *agent, const json_t *request, json_t *reply, struct error *err)
{
	struct area_visit visit = visit_for(agent, agent->directory, request);

	return agent_evict_area(&visit, reply, err);
}

static void start_sample(void *arg)
{
	sampler_start(((struct agent *)arg)->sampler);
}

static void end_sample(void *arg, json_t *phase)
{
	json_t *sample = json_member_object(json_member_object(phase, "cpu"), "server");

	sampler_stop(((struct agent *)arg)->sampler, sample);
	agent_add_affinity(sample);
}

static bool open_window(struct agent *agent, const json_t *request, json_t *reply, struct error *err)
{
	(void)request, (void)reply, (void)err;
	start_sample(agent);
	return true;
}

static bool close_window(struct agent *agent, const json_t *request, json_t *reply, struct error *err)
{
	(void)request, (void)err;
	end_sample(agent, json_member_object(reply, "phase"));
	return true;
}

/* The client sends nothing during a trial, so anything on the input is its end. */
static void keep_in_touch(void *arg, const struct trial_progress *progress)
{
	struct agent *agent = arg;

	json_decref(line_receive(&agent->line, 0));
	if (!agent->line.ended && clock_now_ns() - agent->beaten_ns >= beat_ns) {
		agent->beaten_ns = clock_now_ns();
		say(agent, json_pack("{si}", "working", (int)progress->stage));
	}
	if (agent->line.ended && !agent->interrupts.count)
		agent->interrupts.count = 1;
}

static void drop_load(struct agent *agent)
{
	if (agent->load_path)
		load_copy_remove(agent->load_path);
	replace_text(&agent->load_path, NULL);
}

static json_t *settings_in(const struct agent *agent, const json_t *request)
{
	json_t *settings = json_object();

	json_object_update(settings, json_object_get(request, "settings"));
	if (agent->load_path)
		settings_set(settings, "workload", agent->load_path);
	return settings;
}

static bool close_site(struct agent *agent, const json_t *request, json_t *reply, struct error *err)
{
	(void)request, (void)err;
	/* The share's files are still there, and would look like space that did not come back. */
	if (agent->site.keeper)
		agent->site.keeper->written_bytes = 0;
	site_close(&agent->site, json_member_array(reply, "warnings"));
	drop_load(agent);
	return true;
}

static bool open_site(struct agent *agent, const json_t *request, json_t *reply, struct error *err)
{
	close_site(agent, request, reply, err);
	if (json_object_get(request, "load") &&
	    !(agent->load_path = load_copy_save(json_get_text(request, "load"), err)))
		return false;
	agent->site = (struct site){
		.target = agent->target,
		.interrupts = &agent->interrupts,
		.hooks = { .arg = agent, .window_start = start_sample, .window_end = end_sample },
		.progress = keep_in_touch,
		.progress_arg = agent,
	};

	json_t *settings = settings_in(agent, request);
	bool ok = site_open(&agent->site, settings, err);

	json_decref(settings);
	return ok;
}

static bool measure(struct agent *agent, const json_t *request, json_t *reply, struct error *err)
{
	if (!agent->site.keeper)
		return error_set(err, "no work area is open");

	json_t *settings = settings_in(agent, request);

	json_object_set_new(reply, "record", site_measure(&agent->site, settings, err));
	json_decref(settings);
	return true;
}

/* In a worker. SSH_CONNECTION is "CLIENT PORT SERVER PORT". */
static void serve_peer(void *arg, int channel)
{
	const json_t *request = arg;
	const char *connection = getenv("SSH_CONNECTION");
	char client[64] = "", server[64] = "";
	bool by_ssh = json_get_flag(request, "by_ssh") && connection &&
		      sscanf(connection, "%63s %*s %63s", client, server) == 2;
	struct endpoint on = { by_ssh ? server : json_get_text(request, "address"),
			       (uint16_t)json_get_count(request, "port") };
	const char *only =
		json_get_text(request, "client"); /* "" with many hosts: the token alone admits them */
	struct peer_config config = { .token = json_get_text(request, "token"),
				      .only_client = !*only   ? NULL
						     : by_ssh ? client
							      : only };
	struct error err;
	struct peer *peer = peer_new(&on, &config, &err);
	json_t *answer = json_object();

	if (peer)
		json_set_count(answer, "port", peer_address(peer).port);
	else
		json_set_text(answer, "error", err.message);
	message_send(channel, answer);
	json_decref(answer);
	for (uint64_t accepted = 0;
	     peer && !message_wait(channel, 0) && peer_serve(peer, 100 * NS_PER_MS, &accepted, &err);)
		continue;
	peer_free(peer);
}

static bool open_peer(struct agent *agent, const json_t *request, json_t *reply, struct error *err)
{
	process_end(&agent->peer, 1, NS_PER_S);
	if (!process_start(&agent->peer, serve_peer, (void *)request, err))
		return false;

	json_t *answer = message_receive(agent->peer.channel);
	bool ok = json_get_count(answer, "port") ||
		  error_set(err, "%s", answer ? json_get_text(answer, "error") : "the peer did not start");

	json_object_update(reply, answer);
	json_decref(answer);
	return ok;
}

static const struct {
	const char *name;
	bool (*obey)(struct agent *agent, const json_t *request, json_t *reply, struct error *err);
	bool needs_proof;
} requests[] = {
	{ "greet", greet },
	{ "prove", prove },
	{ "evict", evict, true },
	{ "open_window", open_window },
	{ "close_window", close_window },
	{ "open_site", open_site, true },
	{ "measure", measure, true },
	{ "close_site", close_site },
	{ "open_peer", open_peer, true },
};

static void answer(struct agent *agent, const json_t *request)
{
	json_t *reply = json_object();
	struct error err = { .message = "the agent cannot do that now" };
	bool ok = false;

	for (size_t i = 0; i < COUNT_OF(requests); i++)
		if (strcmp(requests[i].name, json_get_text(request, "do")) == 0 &&
		    (agent->directory || !requests[i].needs_proof))
			ok = requests[i].obey(agent, request, reply, &err);
	json_set_flag(reply, "done", ok);
	if (!ok) {
		json_set_text(reply, "error", err.message);
		json_set_flag(reply, "usage", err.kind == ERROR_USAGE);
	}
	say(agent, reply);
}

int agent_main(void)
{
	struct agent agent = { .line = { STDIN_FILENO, STDOUT_FILENO },
			       .timeout_ns = 30 * NS_PER_S,
			       .patience_ns = 60 * NS_PER_S,
			       .sampler = sampler_new("", SAMPLER_TASKS) };
	json_t *farewell = json_pack("{sb}", "farewell", true);
	struct error unused;

	interrupts_hold();
	say(&agent, json_pack("{ss ss}", "agent", "sharebench", "version", SHAREBENCH_VERSION));
	for (uint64_t heard_ns = clock_now_ns(); !agent.line.ended && !interrupts_check(&agent.interrupts) &&
						 clock_now_ns() - heard_ns < agent.patience_ns;) {
		json_t *request = line_receive(&agent.line, beat_ns);

		if (request) {
			answer(&agent, request);
			heard_ns = clock_now_ns();
		}
		json_decref(request);
	}
	process_end(&agent.peer, 1, NS_PER_S);
	sampler_free(agent.sampler);
	close_site(&agent, NULL, farewell, &unused);
	say(&agent, farewell);
	buffer_free(&agent.line.received);
	free(agent.directory);
	free(agent.target);
	return 0;
}
