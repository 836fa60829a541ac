/* SPDX-License-Identifier: MIT */
/* A worker: takes its clients through each step that the supervisor orders. */
#include "trial/worker.h"

#include "workload/client.h"

#include <stdio.h>
#include <stdlib.h>

enum { CONNECTING_AT_ONCE = 8 }; /* a server that forks for each client survives this pace */

struct seat {
	struct client client;
	struct worker *worker;
};

struct worker {
	const struct trial *trial;
	struct meter_control *control;
	struct meter_worker *meter;
	struct scheduler *scheduler;
	struct seat *seats;
	size_t index, count; /* its place among the workers, and its seats */
	void (*task)(struct worker *worker, struct client *client);
	size_t next, working;
	json_t *reply;
};

static void seat_client(struct worker *worker, struct meter *meter, size_t slot)
{
	const struct trial *trial = worker->trial;
	const struct trial_config *config = &trial->config;
	uint32_t lanes = trial->plan->lanes, number = trial->first_client + (uint32_t)(slot / lanes);
	uint64_t place = (uint64_t)number * lanes + slot % lanes,
		 seed = random_mix(random_mix(config->seed) + place);
	double all_lanes = (double)config->clients * lanes;
	struct seat *seat = &worker->seats[worker->count++];

	seat->worker = worker;
	seat->client = (struct client){
		.number = number,
		.lane = (uint32_t)(slot % lanes),
		.plan = trial->plan,
		.phase = trial->plan->phases,
		.ops = trial->target->ops,
		.scheduler = worker->scheduler,
		.state = xcalloc(1, trial->plan->workload->state_size),
		.seed = config->seed,
		.random = { seed },
		.timeout_ns = config->timeout_ns,
		.allowed_unexpected = config->allow_unexpected,
		.pace = { .poisson = config->arrivals == 1,
			  .interval_ns = config->rate > 0 ? 1e9 * all_lanes / config->rate : 0,
			  .stagger = (double)place / all_lanes,
			  .random = { ~seed } },
		.control = worker->control,
		.meter = &meter->clients[slot],
		.latencies = worker->meter,
	};
	snprintf(seat->client.name, sizeof(seat->client.name), "client%u", number);
}

static void describe(struct worker *worker, struct client *client)
{
	if (client == &worker->seats->client && client->ops->describe)
		client->ops->describe(client->session, json_member_object(worker->reply, "negotiated"),
				      json_member_array(worker->reply, "warnings"));
}

static void connect_client(struct worker *worker, struct client *client)
{
	const struct plan *plan = client->plan;
	struct session_setup setup = { worker->scheduler,
				       worker->trial->area,
				       plan->depth,
				       client->timeout_ns,
				       plan->replay,
				       (uint32_t)worker->index,
				       (uint32_t)worker->trial->worker_count };
	struct error err;

	if (client_aborted(client))
		return;
	client_watch(client, CALL_CONNECT);
	client->session = client->ops->connect(worker->trial->target, &setup, &err);
	if (!client->session) {
		error_wrap(&err, "client %u", client->number);
		meter_fail(client->control, &err);
		return;
	}
	describe(worker, client);
	client_unwatch(client);
	if (plan->workload->start)
		plan->workload->start(client);
}

static void prepare_client(struct worker *worker, struct client *client)
{
	(void)worker;
	client_unwatch(client);
	gauge_set(&client->meter->cache, CACHE_UNSAID);
	if (client->phase->prepare)
		client->phase->prepare(client);
}

static void run_client(struct worker *worker, struct client *client)
{
	uint64_t time_ns = worker->trial->config.time_ns;

	client->pace.started = false;
	client_unwatch(client);
	gauge_set(&client->meter->started_ns, client->now_ns);
	if (time_ns && !client->phase->endless)
		meter_cap_window(client->control, client->now_ns + time_ns);
	client->phase->run(client);
	gauge_set(&client->meter->finished_ns, clock_now_ns());
	client_past_setup(client);
}

static void finish_client(struct worker *worker, struct client *client)
{
	if (!client->session)
		return;
	client_unwatch(client);
	if (client->plan->workload->finish)
		client->plan->workload->finish(client);
	client_watch(client, CALL_DISCONNECT);
	if (!client_aborted(client))
		describe(worker, client);
	client->ops->disconnect(client->session);
	client->session = NULL;
}

static void idle_client(struct worker *worker, struct client *client)
{
	(void)worker;
	if (client->session && client->ops->idle)
		client_idle(client);
}

static void do_task(struct worker *worker, struct client *client,
		    void (*task)(struct worker *worker, struct client *client))
{
	task(worker, client);
	gauge_set(&client->meter->deadline_ns, 0);
}

/* A fiber that takes one client after another. */
static void take_turns(void *arg)
{
	struct worker *worker = ((struct seat *)arg)->worker;

	while (worker->next < worker->count)
		do_task(worker, &worker->seats[worker->next++].client, worker->task);
}

/* A fiber for one client. When its work is done it keeps its session alive until the others' is. */
static void work_alongside(void *arg)
{
	struct seat *seat = arg;
	struct worker *worker = seat->worker;

	do_task(worker, &seat->client, worker->task);
	if (--worker->working == 0)
		scheduler_wake_sleepers(worker->scheduler);
	while (worker->working && seat->client.ops->idle) {
		scheduler_sleep_until(worker->scheduler, clock_now_ns() + NS_PER_S);
		if (worker->working)
			do_task(worker, &seat->client, idle_client);
	}
}

static void for_each_client(struct worker *worker, void (*task)(struct worker *worker, struct client *client),
			    size_t at_once)
{
	struct error err;

	worker->task = task;
	worker->next = 0;
	for (worker->working = 0; worker->working < min_u64(at_once, worker->count); worker->working++) {
		if (!scheduler_spawn(worker->scheduler, at_once == SIZE_MAX ? work_alongside : take_turns,
				     &worker->seats[worker->working], &err)) {
			meter_fail(worker->control, &err);
			break;
		}
	}
	scheduler_run(worker->scheduler);
}

/* In an endless phase the first call to end in the window starts the reading. */
static void run_phase(struct worker *worker, const struct phase *phase)
{
	struct meter_worker *meter = worker->meter;

	meter->clocked = !phase->endless;
	meter->cpu = system_cpu_time();
	for_each_client(worker, run_client, SIZE_MAX);
	crew_refuse_pause(worker->control);

	struct cpu_time end = meter->clocked ? system_cpu_time() : meter->cpu;

	meter->cpu =
		(struct cpu_time){ end.user_ns - meter->cpu.user_ns, end.system_ns - meter->cpu.system_ns };
}

static void obey(struct worker *worker, const json_t *order)
{
	const struct phase *phase = &worker->trial->plan->phases[json_get_count(order, "phase")];

	for (size_t i = 0; i < worker->count; i++)
		worker->seats[i].client.phase = phase;
	switch ((enum step)json_get_count(order, "step")) {
	case STEP_CONNECT:
		for_each_client(worker, connect_client, CONNECTING_AT_ONCE);
		break;
	case STEP_PREPARE:
		for_each_client(worker, prepare_client, SIZE_MAX);
		process_was_paused(); /* only a pause from here on can spoil the phase */
		break;
	case STEP_RUN:
		run_phase(worker, phase);
		break;
	case STEP_FINISH:
		for_each_client(worker, finish_client, CONNECTING_AT_ONCE);
		break;
	}
}

static json_t *next_order(struct worker *worker, int channel)
{
	while (!message_wait(channel, NS_PER_S))
		if (worker->trial->target->ops->idle)
			for_each_client(worker, idle_client, CONNECTING_AT_ONCE);
	return message_receive(channel);
}

void worker_main(void *arg, int channel)
{
	const struct worker_setup *setup = arg;
	const struct trial_config *config = &setup->trial->config;
	struct meter *meter = setup->crew->meter;
	size_t index = setup->crew->starting;
	struct worker worker = { .trial = setup->trial,
				 .control = meter->control,
				 .meter = &meter->workers[index],
				 .index = index };
	struct error err;

	if (((config->cpus || config->pin) &&
	     !system_use_cpus(&setup->trial->cpus, config->pin, index, &err)) ||
	    !(worker.scheduler = scheduler_new(&err))) {
		meter_fail(meter->control, &err);
		return;
	}
	process_was_paused(); /* before any fiber is made, since a portable one keeps its own signal mask */
	worker.seats = xcalloc(meter->client_count / meter->worker_count + 1, sizeof(*worker.seats));
	for (size_t slot = index; slot < meter->client_count; slot += meter->worker_count)
		seat_client(&worker, meter, slot);
	for (json_t *order; (order = next_order(&worker, channel));) {
		worker.reply = json_object();
		obey(&worker, order);
		message_send(channel, worker.reply);
		json_decref(worker.reply);
		json_decref(order);
	}
	free(worker.seats);
}
