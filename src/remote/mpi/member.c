/* SPDX-License-Identifier: MIT */
/* Runs one host's share of each trial for the lead. If the lead goes quiet or the channel closes, it stops
 * its clients, removes what is its own, and leaves. */
#include "os/clock.h"
#include "probe/probe.h"
#include "remote/line.h"
#include "remote/load_copy.h"
#include "remote/mpi/team.h"
#include "workload/replay/resume.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct member {
	int channel;
	uint64_t patience_ns, heard_ns;
	bool alone;    /* the lead is gone */
	json_t *loads; /* the lead's path, packed -> our copy's */
	struct error load_failure;
	struct interrupts interrupts;

	/* Of the trial in hand. */
	bool stopped, arrived, called, own_area;
	json_t *go; /* the answer to the last meeting */
	uint64_t late_ns;
	/* Shared with the workers; NULL unless the office load goes on from the last trial. */
	uint32_t *places;
	size_t place_count;
};

static bool is_type(const json_t *message, const char *type)
{
	return strcmp(json_get_text(message, "type"), type) == 0;
}

/* Takes `message` over. */
static void say(struct member *member, json_t *message)
{
	member->alone = member->alone || !message_send(member->channel, message);
	json_decref(message);
}

/* NULL if none came in that time. */
static json_t *receive(struct member *member, uint64_t timeout_ns)
{
	if (member->alone || !message_wait(member->channel, timeout_ns)) {
		member->alone |= clock_now_ns() - member->heard_ns > member->patience_ns;
		return NULL;
	}

	json_t *message = message_receive(member->channel);

	member->alone = !message;
	member->heard_ns = clock_now_ns();
	if (json_get_count(message, "patience_ns"))
		member->patience_ns = json_get_count(message, "patience_ns");
	return message;
}

/* Deals with what comes during a trial, and says whether that may go on. */
static bool listen_for(struct member *member, uint64_t timeout_ns, struct error *err)
{
	for (json_t *message; (message = receive(member, timeout_ns)); timeout_ns = 0) {
		member->stopped |= is_type(message, "stop");
		if (is_type(message, "clock")) {
			member->called = true;
			say(member,
			    json_pack("{ss sI}", "type", "clock", "now_ns", (json_int_t)clock_now_ns()));
		} else if (is_type(message, "go") && !member->go) {
			member->go = json_incref(message);
		}
		json_decref(message);
	}
	if (interrupts_check(&member->interrupts))
		return error_set(err, "interrupted");
	return (!member->stopped && !member->alone) || error_set(err, "stopped with the other hosts");
}

static bool go_on(void *member, struct error *err)
{
	return listen_for(member, 0, err);
}

static void arrive(struct member *member, bool evict)
{
	json_decref(member->go);
	member->go = NULL;
	member->arrived = true;
	member->called = false;
	say(member, json_pack("{ss sb}", "type", "meet", "evict", evict));
}

static bool depart(struct member *member, struct error *err)
{
	member->arrived = false;
	while (!member->go)
		if (!listen_for(member, 50 * NS_PER_MS, err))
			return false;
	for (uint64_t at_ns = json_get_count(member->go, "at_ns"), now_ns; (now_ns = clock_now_ns()) < at_ns;)
		clock_sleep_ns(at_ns - now_ns);
	return true;
}

static bool barrier(void *member, struct error *err)
{
	arrive(member, false);
	return depart(member, err);
}

/* The supervisor keeps watch over its clients until the lead asks for the time: then all hosts are warm. */
static bool all_warm(void *arg, bool *warm, struct error *err)
{
	struct member *member = arg;

	if (!member->arrived)
		arrive(member, false);
	*warm = member->called;
	return !*warm || depart(member, err);
}

static enum cache_state evict(void *arg, const char *area)
{
	struct member *member = arg;
	struct error seen_again; /* at the barrier that follows */

	(void)area;
	arrive(member, true);
	return depart(member, &seen_again) && !member->own_area
		       ? (enum cache_state)json_get_count(member->go, "cache")
		       : CACHE_UNSAID;
}

static void window_start(void *arg)
{
	struct member *member = arg;

	member->late_ns = clock_now_ns() - json_get_count(member->go, "at_ns");
	say(member, json_pack("{ss}", "type", "window_start"));
}

static void window_end(void *arg, json_t *phase)
{
	struct member *member = arg;

	json_set_number(phase, "start_offset_seconds", (double)member->late_ns / 1e9);
	json_set_number(phase, "start_error_seconds",
			(double)json_get_count(member->go, "round_trip_ns") / 2e9);
	say(member, json_pack("{ss}", "type", "window_end"));
}

/* NULL if there is none. Free it. */
static char *unpacked(const json_t *object, const char *key)
{
	return json_object_get(object, key) ? line_unpack_text(object, key) : NULL;
}

static void keep_load(struct member *member, const json_t *message)
{
	char *copy = load_copy_save(json_get_text(message, "bytes"), &member->load_failure);

	if (copy)
		settings_set(member->loads, json_get_text(message, "path"), copy);
	free(copy);
}

static json_t *settings_of(const struct member *member, const json_t *order)
{
	json_t *packed = json_object_get(order, "settings"), *settings = json_object(), *value;
	const char *name;

	json_object_foreach(packed, name, value) {
		char *text = unpacked(packed, name);

		settings_set(settings, name, text);
		free(text);
	}
	json_object_set(settings, "workload",
			json_object_get(member->loads, json_get_text(packed, "workload")));
	return settings;
}

static struct trial *trial_of(struct member *member, const json_t *order, struct error *err)
{
	struct credentials credentials = { unpacked(order, "domain"), unpacked(order, "user"),
					   unpacked(order, "password") };
	json_t *settings = settings_of(member, order);
	char *target = unpacked(order, "target");
	struct trial_spec spec = { target, settings, &credentials,
				   (uint32_t)json_get_count(order, "first_client"),
				   (uint32_t)json_get_count(order, "clients") };

	*err = member->load_failure;

	struct trial *trial = err->message[0] ? NULL : trial_new(&spec, err);

	if (trial && trial->target->url.host && json_object_get(order, "address")) {
		free(trial->target->url.host);
		trial->target->url.host = xstrdup(json_get_text(order, "address"));
	}
	if (trial) {
		trial->interrupts = &member->interrupts;
		trial->hooks = (struct trial_hooks){ .arg = member,
						     .barrier = barrier,
						     .all_warm = all_warm,
						     .go_on = go_on,
						     .evict = json_get_flag(order, "evict") ? evict : NULL,
						     .window_start = window_start,
						     .window_end = window_end };
	}
	credentials_free(&credentials);
	json_decref(settings);
	free(target);
	return trial;
}

/* A host that does not see the lead's work area has another file system under that name, or
 * another target. */
static bool enter_area(struct member *member, struct trial *trial, const json_t *order, struct error *err)
{
	const char *area = json_get_text(order, "area");

	if (!trial_join(trial, area, err))
		return false;
	trial->floor = json_get_count(order, "floor");
	if (*area && !trial->area[0] && json_get_flag(order, "keeps_files"))
		return error_set(err, "it does not see the directory that rank 0 made; a diagnosis needs one "
				      "share for all hosts");
	member->own_area = *area && !trial->area[0];
	if (!member->own_area)
		return true;
	json_add_once(json_member_array(trial->record, "warnings"),
		      "its target is not the directory that rank 0 sees, so it had a work area of its own");
	trial->needed_bytes = trial->needed_bytes / trial->config.clients * trial->client_count;
	return trial_open(trial, err);
}

static bool resume(struct member *member, struct trial *trial, const json_t *order, struct error *err)
{
	const json_t *places = json_object_get(order, "places");

	if (json_get_flag(order, "echo"))
		resume_plan_echo(trial->plan);
	if (!places)
		return true;
	member->place_count = json_array_size(places);
	member->places = shared_new(member->place_count * sizeof(*member->places));
	if (!member->places)
		return error_errno(err, "no shared memory");
	for (size_t i = 0; i < member->place_count; i++)
		member->places[i] = (uint32_t)json_integer_value(json_array_get(places, i));
	resume_plan(trial->plan, member->places);
	return true;
}

static void describe(json_t *report, const struct member *member, const struct trial *trial)
{
	json_t *host = json_member_object(report, "host");

	json_object_set(report, "record", trial->record);
	json_set_flag(report, "stuck", trial->stuck);
	json_set_count(report, "written_bytes", member->own_area ? 0 : trial->written_bytes);
	for (size_t i = 0; member->places && i < trial->client_count; i++)
		json_array_append_new(json_member_array(report, "places"),
				      json_integer(member->places[trial->first_client + i]));
	json_set_text(host, "url", trial->target->url.shown);
	json_set_count(host, "first_client", trial->first_client);
	json_set_count(host, "clients", trial->client_count);
	json_set_flag(host, "own_work_area", member->own_area);
	json_object_set(host, "negotiated", json_object_get(trial->record, "negotiated"));
	json_object_set(host, "conditions", trial->conditions);
	json_object_set(host, "unmeasured", trial->unmeasured);
}

static void run_trial(struct member *member, const json_t *order)
{
	struct error err, left_behind; /* that is among the warnings */
	struct trial *trial = trial_of(member, order, &err);

	member->stopped = member->arrived = member->own_area = false;

	bool valid = trial && resume(member, trial, order, &err) && enter_area(member, trial, order, &err) &&
		     trial_measure(trial, &err);
	json_t *report = json_pack("{ss sb}", "type", "done", "valid", valid);

	if (member->own_area)
		trial_close(trial, &left_behind);
	if (trial)
		describe(report, member, trial);
	if (!valid) {
		json_set_text(report, "error", err.message);
		json_set_count(report, "kind", err.kind);
	}
	json_object_set(json_member_object(report, "host"), "host", json_object_get(order, "to"));
	say(member, report);
	shared_free(member->places, member->place_count * sizeof(*member->places));
	member->places = NULL;
	trial_free(trial);
}

static void greet(struct member *member)
{
	json_t *host = json_object(), *conditions = json_member_object(host, "conditions");

	probe_host("", conditions, json_member_object(host, "unmeasured"));
	say(member, json_pack("{ss ss so so}", "type", "hello", "version", SHAREBENCH_VERSION, "name",
			      json_text(system_host_name().text), "host", host));
}

int member_main(void *arg, int channel)
{
	struct member member = { .channel = channel, .patience_ns = CLOCK_NEVER, .loads = json_object() };
	const char *path;
	json_t *copy;

	(void)arg;
	interrupts_hold();
	while (!member.alone && !interrupts_check(&member.interrupts)) {
		json_t *message = receive(&member, 200 * NS_PER_MS);

		if (is_type(message, "hello"))
			greet(&member);
		else if (is_type(message, "load"))
			keep_load(&member, message);
		else if (is_type(message, "trial"))
			run_trial(&member, message);
		json_decref(message);
	}
	json_object_foreach(member.loads, path, copy)
		load_copy_remove(json_string_value(copy));
	json_decref(member.loads);
	json_decref(member.go);
	return member.interrupts.signal ? 128 + member.interrupts.signal : 0;
}
