/* SPDX-License-Identifier: MIT */
/* Asks the agent, and turns its silence into errors. */
#include "remote/remote.h"

#include "base/units.h"
#include "remote/agent.h"
#include "remote/load_copy.h"
#include "remote/site.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static const uint64_t tick_ns = 50 * NS_PER_MS;
static const uint64_t typing_ns = 120 * NS_PER_S; /* ssh may be asking for a password */

const struct option_def remote_options[] = {
	{ .name = "server",
	  OPTION_TEXT(struct remote_config, server),
	  .argument = "[[USER@]HOST:]DIR",
	  .help = "The directory behind the share; sharebench is started there, through ssh" },
	{ .name = "rsh",
	  OPTION_TEXT(struct remote_config, rsh),
	  .initial = "ssh",
	  .argument = "CMD",
	  .help = "How to reach that host, such as \"ssh -p 2222\"" },
	{ .name = "remote-path",
	  OPTION_TEXT(struct remote_config, remote_path),
	  .initial = "sharebench",
	  .argument = "PATH",
	  .help = "Where sharebench is on that host" },
	{ 0 },
};

static const char *host_of(const struct remote *remote)
{
	return remote->name.host ? remote->name.host : "this machine";
}

char *remote_title(const struct remote *remote)
{
	const char *host = remote->name.host;

	return xasprintf("%s%s%s", host ? host : "", host ? ":" : "",
			 remote->proof ? json_get_text(remote->proof, "directory") : remote->name.directory);
}

/* Longer than the agent waits for one call, so that it can name a call that hangs. */
static uint64_t longest_silence_ns(const struct remote *remote)
{
	return 2 * remote->timeout_ns + 5 * NS_PER_S;
}

static void note_too_long(struct remote *remote)
{
	if (remote->line.most_heard_bytes)
		error_set(
			&remote->loss,
			"%s printed more than %s before sharebench started there; quieten its login scripts",
			host_of(remote), format_size(remote->line.most_heard_bytes).text);
	else
		error_set(&remote->loss,
			  "a message to or from %s is over 1 GiB; use a smaller load file, or compress it",
			  host_of(remote));
}

/* NULL, with the loss noted, if nothing comes. */
static json_t *listen_for(struct remote *remote, uint64_t silence_ns, unsigned interrupts_borne)
{
	uint64_t start_ns = clock_now_ns();
	json_t *message;

	while (!(message = line_receive(&remote->line, tick_ns))) {
		if (interrupts_check(remote->interrupts) && remote->interrupts->count > interrupts_borne)
			error_set(&remote->loss, "interrupted");
		else if (remote->line.too_long)
			note_too_long(remote);
		else if (remote->line.ended)
			error_set(&remote->loss, "the connection to sharebench on %s has closed",
				  host_of(remote));
		else if (clock_now_ns() - start_ns > silence_ns)
			error_set(&remote->loss, "sharebench on %s gave no answer within %s", host_of(remote),
				  format_duration(silence_ns).text);
		else
			continue;
		break;
	}
	return message;
}

static void take_warnings(struct remote *remote, const json_t *reply)
{
	const json_t *warnings = json_object_get(reply, "warnings");

	for (size_t i = 0; i < json_array_size(warnings); i++)
		if (json_is_string(json_array_get(warnings, i)))
			json_add_once(remote->warnings, "on %s: %s", host_of(remote),
				      json_string_value(json_array_get(warnings, i)));
}

static void show_progress(const struct remote *remote, const json_t *message)
{
	struct trial_progress progress = { .stage = (enum trial_stage)min_u64(
						   json_get_count(message, "working"), STAGE_FINISHING) };

	if (remote->progress)
		remote->progress(remote->progress_arg, &progress);
}

/* Takes the reference to the request. Returns the reply, or NULL. */
static json_t *ask(struct remote *remote, const char *what, json_t *request, struct error *err)
{
	json_t *reply = NULL;

	json_set_text(request, "do", what);
	if (!*remote->loss.message && !line_send(&remote->line, request, longest_silence_ns(remote)))
		error_set(&remote->loss, "the connection to sharebench on %s is lost", host_of(remote));
	if (remote->line.too_long)
		note_too_long(remote);
	json_decref(request);
	while (!*remote->loss.message && (reply = listen_for(remote, longest_silence_ns(remote), 0))) {
		take_warnings(remote, reply);
		if (json_object_get(reply, "done"))
			break;
		show_progress(remote, reply);
		json_decref(reply);
		reply = NULL;
	}
	if (json_get_flag(reply, "done"))
		return reply;
	if (reply)
		error_format(err, json_get_flag(reply, "usage") ? ERROR_USAGE : ERROR_RUN, "%s",
			     json_get_text(reply, "error"));
	else
		*err = remote->loss;
	json_decref(reply);
	return NULL;
}

static bool tell(struct remote *remote, const char *what, json_t *request, struct error *err)
{
	json_t *reply = ask(remote, what, request, err);
	bool ok = reply;

	json_decref(reply);
	return ok;
}

static bool explain_absence(struct remote *remote, const struct remote_config *config, struct error *err)
{
	if (!remote->line.ended || remote->line.too_long) {
		*err = remote->loss;
		return !remote->interrupts->count &&
		       error_hint(err, "check that this works: %s %s true", config->rsh, host_of(remote));
	}
	process_end(&remote->shell, 1, NS_PER_S);

	int status = WIFEXITED(remote->shell.status) ? WEXITSTATUS(remote->shell.status) : 255;

	if (status == 126 || status == 127)
		return error_set(err,
				 "%s was not found on %s, or %s on this machine; install sharebench "
				 "" SHAREBENCH_VERSION " there, or copy it there and name it with "
				 "--remote-path. Without --server, the finding is narrower",
				 config->remote_path, host_of(remote), config->rsh);
	return error_set(err,
			 "cannot start sharebench on %s: %s ended with status %d; check that this works: "
			 "%s %s %s --version",
			 host_of(remote), config->rsh, status, config->rsh, host_of(remote),
			 config->remote_path);
}

static bool await_agent(struct remote *remote, const struct remote_config *config, struct error *err)
{
	uint64_t deadline_ns =
		clock_now_ns() + remote->timeout_ns + (isatty(STDIN_FILENO) ? typing_ns : 5 * NS_PER_S);
	json_t *hello = NULL;

	remote->line.most_heard_bytes = MIB;
	do {
		json_decref(hello);
		hello = listen_for(remote, deadline_ns - min_u64(deadline_ns, clock_now_ns()), 0);
	} while (hello && !json_object_get(hello, "agent") && clock_now_ns() < deadline_ns);
	if (!hello)
		return explain_absence(remote, config, err);
	remote->line.most_heard_bytes = 0;

	const char *version = json_get_text(hello, "version");
	bool same = strcmp(version, SHAREBENCH_VERSION) == 0 ||
		    error_set(err,
			      "%s has sharebench %.40s, and this is " SHAREBENCH_VERSION "; install the same "
			      "version on both, or name it with --remote-path",
			      host_of(remote), version);

	json_decref(hello);
	return same;
}

static bool greet(struct remote *remote, uint64_t patience_ns, struct error *err)
{
	json_t *reply = ask(remote, "greet",
			    json_pack("{sI sI}", "timeout_ms", (json_int_t)(remote->timeout_ns / NS_PER_MS),
				      "patience_ms", (json_int_t)(patience_ns / NS_PER_MS)),
			    err);

	if (!reply)
		return false;

	json_t *machine = agent_machine();

	remote->host = json_pack("{ss sb sO sO}", "role", "server", "same_machine",
				 json_equal(machine, json_object_get(reply, "machine")), "conditions",
				 json_member_object(reply, "conditions"), "unmeasured",
				 json_member_object(reply, "unmeasured"));
	json_decref(machine);
	json_decref(reply);
	return true;
}

struct remote *remote_new(const struct remote_config *config, uint64_t timeout_ns, uint64_t patience_ns,
			  struct interrupts *interrupts, json_t *warnings, struct error *err)
{
	struct remote *remote = xmalloc(sizeof(*remote));

	*remote = (struct remote){ .interrupts = interrupts, .timeout_ns = timeout_ns, .warnings = warnings };
	if (shell_parse_server(&remote->name, config->server, err) &&
	    shell_start(&remote->shell, remote->name.host, config->rsh, config->remote_path, err)) {
		remote->line.in = remote->line.out = remote->shell.channel;
		if (await_agent(remote, config, err) && greet(remote, patience_ns, err))
			return remote;
	}
	remote_free(remote);
	return NULL;
}

/* The Ctrl-C that ended the run does not end the wait; one more does. */
static void await_farewell(struct remote *remote)
{
	unsigned borne = (unsigned)max_u64(remote->interrupts->count, 1);
	bool was_silent = *remote->loss.message && !remote->interrupts->count, heard = false;

	shutdown(remote->shell.channel, SHUT_WR);
	for (json_t *message;
	     !heard &&
	     (message = listen_for(remote, was_silent ? NS_PER_S : longest_silence_ns(remote), borne));
	     json_decref(message)) {
		take_warnings(remote, message);
		heard = json_get_flag(message, "farewell");
	}
	if (!heard && remote->proof)
		json_add_once(remote->warnings,
			      "sharebench on %s did not say that it had cleaned up; \"sharebench clean\" on "
			      "that host removes anything that is left in %s",
			      host_of(remote), json_get_text(remote->proof, "directory"));
}

void remote_free(struct remote *remote)
{
	if (!remote)
		return;
	if (remote->host)
		await_farewell(remote);
	process_end(&remote->shell, 1, NS_PER_S);
	buffer_free(&remote->line.received);
	json_decref(remote->host);
	json_decref(remote->proof);
	json_decref(remote->eviction);
	free(remote->name.host);
	free(remote->name.directory);
	free(remote);
}

bool remote_prove(struct remote *remote, const struct trial *trial, struct error *err)
{
	const struct url *url = &trial->target->url;
	json_t *proof =
		ask(remote, "prove",
		    json_pack("{so so ss ss}", "directory", line_pack_text(remote->name.directory), "path",
			      line_pack_text(url->path), "scheme", url->scheme, "area", trial->area),
		    err);

	if (!proof)
		return error_wrap(err, "--server: %s on %s", remote->name.directory, host_of(remote));
	json_decref(remote->proof);
	remote->proof = proof;
	json_object_update(json_object_get(remote->host, "conditions"), json_object_get(proof, "conditions"));
	json_object_update(json_object_get(remote->host, "unmeasured"), json_object_get(proof, "unmeasured"));
	if (url->host) {
		json_object_update(json_object_get(remote->host, "conditions"),
				   json_object_get(proof, "settings"));
		json_object_update(json_object_get(remote->host, "unmeasured"),
				   json_object_get(proof, "unread"));
	}
	return true;
}

static enum cache_state evict(void *arg, const char *area)
{
	struct remote *remote = arg;
	struct error ignored; /* the phase is then called unverified */

	json_decref(remote->eviction);
	remote->eviction = ask(remote, "evict", json_pack("{ss}", "area", area), &ignored);
	return remote->eviction
		       ? (enum cache_state)min_u64(json_get_count(remote->eviction, "cache"), CACHE_WARM)
		       : CACHE_UNVERIFIED;
}

static void open_window(void *arg)
{
	struct error ignored; /* close_window() fails too */

	tell(arg, "open_window", json_object(), &ignored);
}

static void add_eviction(const json_t *eviction, json_t *record)
{
	uint64_t state = json_get_count(eviction, "cache");

	json_set_text(record, "state",
		      state == CACHE_COLD   ? "cold"
		      : state == CACHE_WARM ? "warm"
					    : "unverified");
	json_set_count(record, "file_bytes", json_get_count(eviction, "file_bytes"));
	json_set_count(record, "resident_bytes", json_get_count(eviction, "resident_bytes"));
}

static void close_window(void *arg, json_t *phase)
{
	struct remote *remote = arg;
	struct error err;
	json_t *reply = ask(remote, "close_window", json_object(), &err);

	if (reply) {
		json_object_update_recursive(phase, json_object_get(reply, "phase"));
	} else {
		json_object_set_new(json_member_object(phase, "cpu"), "server", json_null());
		json_set_text(json_member_object(phase, "unmeasured"), "cpu.server", err.message);
	}
	if (remote->eviction)
		add_eviction(remote->eviction, json_member_object(phase, "server_cache"));
	json_decref(remote->eviction);
	remote->eviction = NULL;
	json_decref(reply);
}

struct trial_hooks remote_hooks(struct remote *remote)
{
	return (struct trial_hooks){
		.arg = remote, .evict = evict, .window_start = open_window, .window_end = close_window
	};
}

/* Only what a directory's trial can use goes to the server: no path of this machine, and no account. */
static json_t *request_with(const json_t *settings)
{
	const struct option_def *tables[] = { trial_options, local_target.options,
					      workload_named(json_get_text(settings, "workload"))->options };
	json_t *sent = json_object(), *value;
	const char *name;

	json_object_foreach((json_t *)settings, name, value)
		for (size_t i = 0; i < COUNT_OF(tables); i++)
			if (option_find(tables[i], name))
				json_set_text(sent, name, json_string_value(value));
	json_object_del(sent, "cpus");
	json_object_del(sent, "pin");
	return json_pack("{so}", "settings", sent);
}

bool remote_open_site(struct remote *remote, const json_t *settings, struct error *err)
{
	const char *workload = json_get_text(settings, "workload");
	json_t *load = NULL;

	if (!workload_is_built_in(workload) && !(load = load_copy_pack(workload, err)))
		return false;

	json_t *request = request_with(settings);

	if (load)
		json_object_set_new(request, "load", load);
	return tell(remote, "open_site", request, err);
}

json_t *remote_measure(struct remote *remote, const json_t *settings, struct error *err)
{
	json_t *reply = ask(remote, "measure", request_with(settings), err);
	json_t *record = reply ? json_incref(json_member_object(reply, "record")) : site_failed_record(err);

	if (reply && !json_get_flag(record, "valid"))
		error_set(err, "%s", json_get_text(record, "error"));
	json_decref(reply);
	return record;
}

void remote_close_site(struct remote *remote)
{
	struct error ignored; /* the farewell covers it */

	tell(remote, "close_site", json_object(), &ignored);
}

bool remote_open_peer(struct remote *remote, struct peer_request *request, struct error *err)
{
	json_t *reply =
		ask(remote, "open_peer",
		    json_pack("{ss ss sb ss si}", "address", request->address, "client", request->client,
			      "by_ssh", request->by_ssh, "token", request->token, "port", (int)request->port),
		    err);

	if (!reply)
		return false;
	request->port = (uint16_t)json_get_count(reply, "port");
	json_decref(reply);
	return true;
}
