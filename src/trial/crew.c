/* SPDX-License-Identifier: MIT */
/* Supervises workers. On a deadline: stop, kill, abandon. */
#include "trial/crew.h"

#include "base/units.h"
#include "os/clock.h"

#include <stdlib.h>

static const uint64_t tick_ns = 50 * NS_PER_MS;
static const uint64_t grace_ns =
	2 * NS_PER_S; /* after a failure, for clients to close their files and leave */

struct shift {
	bool busy;
	uint64_t seen_ns; /* when it last had a call under a deadline, or got its order */
};

bool crew_start(struct crew *crew, size_t clients, size_t workers, void (*body)(void *arg, int channel),
		void *arg, struct error *err)
{
	crew->meter = meter_new(clients, workers, err);
	if (!crew->meter)
		return false;
	crew->workers = xcalloc(workers, sizeof(*crew->workers));
	crew->shifts = xcalloc(workers, sizeof(*crew->shifts));
	for (crew->starting = 0; crew->starting < workers; crew->starting++)
		if (!process_start(&crew->workers[crew->starting], body, arg, err))
			return false;
	return true;
}

void crew_order(struct crew *crew, json_t *order)
{
	for (size_t i = 0; i < crew->meter->worker_count; i++) {
		if (!crew->workers[i].pid)
			continue;
		message_send(crew->workers[i].channel, order); /* a dead worker is found by crew_wait() */
		crew->shifts[i] = (struct shift){ true, clock_now_ns() };
		crew->busy_count++;
	}
	json_decref(order);
}

/* "client 3: line 12: ReadX "a/b"". Free it. */
static char *describe(const struct crew *crew, size_t slot)
{
	char *call = meter_describe_call(&crew->meter->clients[slot]);

	if (!crew->lanes)
		return call;

	char *whole = xasprintf("client %zu: %s", crew->first_client + slot / crew->lanes, call);

	free(call);
	return whole;
}

static void release(struct crew *crew, size_t worker)
{
	crew->busy_count -= crew->shifts[worker].busy;
	crew->shifts[worker].busy = false;
}

static void explain_loss(struct crew *crew, size_t worker)
{
	char *where = describe(crew, worker), *how = process_describe_end(&crew->workers[worker]);
	struct error cause;

	if (process_lost_mapping(&crew->workers[worker]))
		error_set(&cause, "%s: %s, or use --io native to get the system's own error", where,
			  crew->meter->clients[worker].call == OP_WRITE
				  ? "the disk is full, or has failed under the mapped file; free some space"
				  : "the mapped file was cut short, or its disk has failed; check both");
	else
		error_set(&cause, "%s: the client was lost, because its worker %s", where, how);
	meter_fail(crew->meter->control, &cause);
	free(where);
	free(how);
}

static void take_reply(struct crew *crew, size_t worker)
{
	json_t *reply = message_receive(crew->workers[worker].channel);

	release(crew, worker);
	if (reply) {
		json_decref(worker ? reply : crew->reply);
		crew->reply = worker ? crew->reply : reply;
		return;
	}
	process_end(&crew->workers[worker], 1, 100 * NS_PER_MS);
	explain_loss(crew, worker);
}

static void kill_all(struct crew *crew)
{
	process_end(crew->workers, crew->meter->worker_count, 0);
	for (size_t i = 0; i < crew->meter->worker_count; i++)
		release(crew, i);
	crew->stuck = true;
}

static void give_up_on(struct crew *crew, size_t slot)
{
	char *where = describe(crew, slot);
	struct error cause;

	error_set(&cause,
		  "%s timed out: no answer within %s; check that the target is alive, or raise --timeout",
		  where, format_duration(crew->timeout_ns).text);
	meter_fail(crew->meter->control, &cause);
	free(where);
	kill_all(crew);
}

/* In the set-up of a crowd, a call may wait long for its turn at a CPU or a lock. The target is alive as long
 * as it answers somebody. */
static bool is_crowd_moving(struct crew *crew, uint64_t now_ns)
{
	if (!gauge_get(&crew->meter->control->holding))
		return false;

	uint64_t ops = meter_sum(crew->meter, PERIOD_WARMUP).counts[COUNT_OPS];

	if (ops != crew->setup_ops) {
		crew->setup_ops = ops;
		crew->moved_ns = now_ns;
	}
	return ops && now_ns - crew->moved_ns < crew->timeout_ns;
}

static void enforce_deadlines(struct crew *crew, uint64_t now_ns)
{
	const struct meter *meter = crew->meter;
	uint64_t earliest_ns = now_ns;
	size_t late = SIZE_MAX;

	for (size_t i = 0; i < meter->worker_count; i++) {
		for (size_t slot = i; slot < meter->client_count; slot += meter->worker_count) {
			uint64_t deadline_ns = gauge_get(&meter->clients[slot].deadline_ns);

			if (deadline_ns)
				crew->shifts[i].seen_ns = now_ns;
			if (deadline_ns && deadline_ns < earliest_ns) {
				earliest_ns = deadline_ns;
				late = slot;
			}
		}
	}
	/* A worker can also freeze before it has begun any call. */
	for (size_t i = 0; i < meter->worker_count && late == SIZE_MAX; i++)
		if (crew->shifts[i].busy &&
		    crew->shifts[i].seen_ns + max_u64(crew->timeout_ns, 5 * NS_PER_S) < now_ns)
			late = i;
	if (!is_crowd_moving(crew, now_ns) && late != SIZE_MAX)
		give_up_on(crew, late);
}

bool crew_wait(struct crew *crew, uint64_t until_ns)
{
	uint64_t now_ns = clock_now_ns();

	process_poll(crew->workers, crew->meter->worker_count,
		     crew->busy_count ? min_u64(max_u64(until_ns, now_ns) - now_ns, tick_ns) : 0);
	if (interrupts_check(crew->interrupts) && crew->interrupts->count > crew->interrupts_borne)
		meter_fail(crew->meter->control, &(struct error){ .message = "interrupted" });
	for (size_t i = 0; i < crew->meter->worker_count; i++)
		if (crew->workers[i].has_input)
			take_reply(crew, i);

	now_ns = clock_now_ns();
	if (crew->busy_count && now_ns - crew->looked_ns >= tick_ns / 2) {
		crew->looked_ns = now_ns;
		enforce_deadlines(crew, now_ns);
	}
	if (!crew->failed_ns && meter_failed(crew->meter->control))
		crew->failed_ns = now_ns;
	if (crew->busy_count && crew->failed_ns && now_ns - crew->failed_ns > grace_ns)
		kill_all(crew);
	return crew->busy_count > 0;
}

bool crew_check(const struct crew *crew, struct error *err)
{
	const struct meter_control *control = crew->meter->control;

	if (!meter_failed(control))
		return true;
	*err = control->failure;
	err->message[sizeof(err->message) - 1] = '\0';
	return err->message[0] ? false : error_set(err, "a worker died while it reported a failure");
}

void crew_refuse_pause(struct meter_control *control)
{
	if (process_was_paused())
		meter_fail(control,
			   &(struct error){
				   .message = "sharebench was stopped and continued, as by Ctrl-Z, so the "
					      "times are not the target's; run it again" });
}

void crew_end(struct crew *crew)
{
	if (crew->meter)
		process_end(crew->workers, crew->meter->worker_count, crew->busy_count ? 0 : NS_PER_S);
	meter_free(crew->meter);
	json_decref(crew->reply);
	free(crew->workers);
	free(crew->shifts);
}
