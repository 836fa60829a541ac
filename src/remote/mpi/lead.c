/* SPDX-License-Identifier: MIT */
/* Leads the hosts through one trial. They meet before each step. The lead then reads each one's monotonic
 * clock, and tells it by that clock when to go on, so no two clocks need agree. */
#include "os/clock.h"
#include "remote/line.h"
#include "remote/load_copy.h"
#include "remote/mpi/team.h"

#include <stdlib.h>
#include <string.h>

enum { CLOCK_READINGS = 3 };

static const uint64_t notice_ns = 20 * NS_PER_MS;

struct seat {
	json_t *report;		/* its last message */
	uint64_t round_trip_ns; /* the shortest at this meeting */
	int64_t ahead_ns;	/* of its clock, within half of that */
};

struct sitting {
	struct team *team;
	struct trial *trial;
	const struct team_task *task;
	struct seat *seats;
	size_t count; /* the hosts that have clients */
	size_t arrived, answered, started, ended, readings;
	uint64_t asked_ns;
	enum cache_state cache;
	json_t *observed; /* for each phase, what the trial's hooks saw */
	struct error cause;
};

static bool send_load(struct team *team, const char *path, struct error *err)
{
	if (workload_is_built_in(path) || json_object_get(team->sent_loads, path))
		return true;

	json_t *bytes = load_copy_pack(path, err);

	if (!bytes)
		return false;
	team_send(team, TEAM_ALL,
		  json_pack("{ss so so}", "type", "load", "path", line_pack_text(path), "bytes", bytes));
	json_object_set_nocheck(team->sent_loads, path, json_null());
	return true;
}

static void set_packed(json_t *object, const char *key, const char *text)
{
	if (text)
		json_object_set_new(object, key, line_pack_text(text));
}

/* Each host gets a run of clients, and the first hosts take what does not divide. */
static void send_trial(const struct sitting *s, size_t rank)
{
	const struct trial *trial = s->trial;
	const struct credentials *credentials = &trial->target->credentials;
	const json_t *addresses = s->team->addresses;
	const char *own = s->team->hosts[rank].target, *name;
	uint64_t each = trial->config.clients / s->count, extra = trial->config.clients % s->count;
	json_t *order = json_pack("{ss ss sb s{}}", "type", "trial", "area", trial->area, "evict",
				  trial->hooks.evict != NULL, "settings"),
	       *value;

	set_packed(order, "target", own ? own : s->task->target);
	if (!own && !s->task->one_address && json_array_size(addresses))
		json_object_set(order, "address",
				json_array_get(addresses, rank % json_array_size(addresses)));
	json_object_foreach(trial->target->settings, name, value)
		set_packed(json_object_get(order, "settings"), name, json_string_value(value));
	set_packed(order, "domain", credentials->domain);
	set_packed(order, "user", credentials->user);
	set_packed(order, "password", credentials->password);
	json_set_count(order, "first_client", rank * each + min_u64(rank, extra));
	json_set_count(order, "clients", each + (rank < extra));
	json_set_count(order, "floor", trial->floor);
	json_set_flag(order, "keeps_files", s->task->keeps_files);
	json_set_flag(order, "echo", s->task->echo);
	for (size_t i = 0; s->task->places && i < trial->config.clients; i++)
		json_array_append_new(json_member_array(order, "places"), json_integer(s->task->places[i]));
	team_send(s->team, rank, order);
}

static void fail(struct sitting *s, const struct error *cause)
{
	if (s->cause.message[0])
		return;
	s->cause = *cause;
	for (size_t rank = 0; rank < s->count; rank++)
		if (!s->team->hosts[rank].lost)
			team_send(s->team, rank, json_pack("{ss}", "type", "stop"));
}

static void ask_clocks(struct sitting *s)
{
	s->answered = 0;
	s->readings++;
	s->asked_ns = clock_now_ns();
	team_send(s->team, TEAM_ALL, json_pack("{ss}", "type", "clock"));
}

static void arrive(struct sitting *s, const json_t *message)
{
	const struct trial_hooks *hooks = &s->trial->hooks;

	if (++s->arrived < s->count)
		return;
	s->cache = json_get_flag(message, "evict") ? hooks->evict(hooks->arg, s->trial->area) : CACHE_UNSAID;
	s->arrived = s->readings = 0;
	for (size_t rank = 0; rank < s->count; rank++)
		s->seats[rank].round_trip_ns = CLOCK_NEVER;
	ask_clocks(s);
}

static void release(struct sitting *s)
{
	uint64_t longest_ns = 0;

	for (size_t rank = 0; rank < s->count; rank++)
		longest_ns = max_u64(longest_ns, s->seats[rank].round_trip_ns);

	int64_t start_ns = (int64_t)(clock_now_ns() + notice_ns + min_u64(2 * longest_ns, NS_PER_S));

	for (size_t rank = 0; rank < s->count; rank++)
		team_send(s->team, rank,
			  json_pack("{ss sI sI si}", "type", "go", "at_ns",
				    (json_int_t)start_ns + s->seats[rank].ahead_ns, "round_trip_ns",
				    (json_int_t)s->seats[rank].round_trip_ns, "cache", s->cache));
}

static void read_clock(struct sitting *s, struct seat *seat, const json_t *message)
{
	uint64_t round_trip_ns = json_get_count(message, "heard_ns") - s->asked_ns;

	if (round_trip_ns < seat->round_trip_ns) {
		seat->round_trip_ns = round_trip_ns;
		seat->ahead_ns = (int64_t)json_get_count(message, "now_ns") -
				 (int64_t)(s->asked_ns + round_trip_ns / 2);
	}
	if (++s->answered < s->count)
		return;
	if (s->readings < CLOCK_READINGS)
		ask_clocks(s);
	else
		release(s);
}

static void end_window(struct sitting *s)
{
	const struct trial_hooks *hooks = &s->trial->hooks;
	json_t *observed = json_object();

	if (hooks->window_end)
		hooks->window_end(hooks->arg, observed);
	json_array_append_new(s->observed, observed);
	s->started = s->ended = 0;
}

static void take_report(struct sitting *s, size_t rank, json_t *report)
{
	struct error cause;
	const json_t *places = json_object_get(report, "places");
	uint64_t first = json_get_count(json_object_get(report, "host"), "first_client");

	for (size_t i = 0; i < json_array_size(places); i++)
		s->task->places[first + i] = (uint32_t)json_integer_value(json_array_get(places, i));
	s->seats[rank].report = json_incref(report);
	s->trial->written_bytes += json_get_count(report, "written_bytes");
	if (json_get_flag(report, "valid"))
		return;
	/* One host's trouble in reaching the target is no reason to give the target up. */
	s->trial->stuck |= json_get_flag(report, "stuck") && !s->cause.message[0];
	error_format(&cause, (enum error_kind)json_get_count(report, "kind"), "on %s: %s",
		     s->team->hosts[rank].title, json_get_text(report, "error"));
	fail(s, &cause);
}

static void take(struct sitting *s, json_t *message)
{
	const struct trial_hooks *hooks = &s->trial->hooks;
	const char *type = json_get_text(message, "type");
	size_t rank = json_get_count(message, "from");

	if (rank >= s->count)
		return;
	if (strcmp(type, "done") == 0)
		take_report(s, rank, message);
	else if (s->cause.message[0])
		return;
	else if (strcmp(type, "meet") == 0)
		arrive(s, message);
	else if (strcmp(type, "clock") == 0)
		read_clock(s, &s->seats[rank], message);
	else if (strcmp(type, "window_start") == 0 && !s->started++ && hooks->window_start)
		hooks->window_start(hooks->arg);
	else if (strcmp(type, "window_end") == 0 && ++s->ended == s->count)
		end_window(s);
}

static bool is_over(const struct sitting *s)
{
	for (size_t rank = 0; rank < s->count; rank++)
		if (!s->seats[rank].report && !s->team->hosts[rank].lost)
			return false;
	return true;
}

static void conclude(struct sitting *s)
{
	json_t *reports = json_array(), *phases = json_member_array(s->trial->record, "phases");

	for (size_t rank = 0; rank < s->count; rank++)
		json_array_append(reports, s->seats[rank].report);
	if (s->started)
		end_window(s);
	/* A host that is cut off stops by itself. Its clients get a moment to leave the work area. */
	if (json_array_size(reports) < s->count)
		clock_sleep_ns(NS_PER_S);
	if (s->cause.message[0])
		trial_invalidate(s->trial->record, &s->cause);
	team_total(s->team, s->trial, reports);
	for (size_t i = 0; i < json_array_size(phases); i++)
		json_object_update_recursive(json_array_get(phases, i), json_array_get(s->observed, i));
	json_decref(reports);
}

bool team_measure(struct team *team, struct trial *trial, const struct team_task *task, struct error *err)
{
	struct sitting s = { .team = team,
			     .trial = trial,
			     .task = task,
			     .count = min_u64(team->size, trial->config.clients) };
	struct error cause;

	team_set_patience(team, trial->config.timeout_ns);
	if (!team_check(team, err) || !send_load(team, trial->config.workload, err))
		return false;
	s.seats = xcalloc(s.count, sizeof(*s.seats));
	s.observed = json_array();
	for (size_t rank = 0; rank < s.count; rank++)
		send_trial(&s, rank);
	while (!is_over(&s)) {
		json_t *message = team_receive(team);

		if (message)
			take(&s, message);
		if (!team_check(team, &cause))
			fail(&s, &cause);
		json_decref(message);
	}
	conclude(&s);
	for (size_t rank = 0; rank < s.count; rank++)
		json_decref(s.seats[rank].report);
	json_decref(s.observed);
	free(s.seats);
	if (s.cause.message[0])
		*err = s.cause;
	return !s.cause.message[0];
}
