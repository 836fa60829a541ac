/* SPDX-License-Identifier: MIT */
/* Takes a trial's clients through their phases, and opens and closes each window. */
#include "probe/probe.h"
#include "trial/area.h"
#include "trial/window.h"
#include "trial/worker.h"

static const uint64_t default_time_ns = 10 * NS_PER_S;
static const uint64_t notice_ns =
	2 * NS_PER_MS; /* so that every client learns of the window before it opens */

struct run {
	struct trial *trial;
	struct crew crew;
	struct sampler *sampler; /* NULL under --no-sample */
	struct trial_progress progress;
	uint64_t stage_ns;
	uint64_t released_ns; /* when clients that were held after their set-up went on */
};

static uint64_t window_ns(const struct trial *trial)
{
	return trial->config.time_ns ? trial->config.time_ns : default_time_ns;
}

uint64_t trial_duration_ns(const struct trial *trial, bool *exact)
{
	uint64_t total_ns = 0;

	*exact = true;
	for (size_t i = 0; i < trial->plan->phase_count; i++) {
		if (trial->plan->phases[i].endless)
			total_ns += trial->config.warmup_ns + window_ns(trial);
		else
			*exact = false;
	}
	return total_ns;
}

static bool is_sound(const struct run *run)
{
	return !meter_failed(run->crew.meter->control);
}

static void enter_stage(struct run *run, enum trial_stage stage, const struct series *series)
{
	run->progress.stage = stage;
	run->progress.series = series;
	run->stage_ns = clock_now_ns();
}

/* Shows progress, and waits a moment. `end_ns` is when the phase should end, or CLOCK_NEVER. */
static bool tick(struct run *run, uint64_t until_ns, uint64_t end_ns)
{
	const struct trial_hooks *hooks = &run->trial->hooks;
	uint64_t now_ns = clock_now_ns();
	struct error err;

	if (hooks->go_on && !hooks->go_on(hooks->arg, &err))
		meter_fail(run->crew.meter->control, &err);
	run->progress.elapsed_ns = now_ns - run->stage_ns;
	run->progress.left_ns = end_ns == CLOCK_NEVER ? 0 : max_u64(end_ns, now_ns) - now_ns;
	if (run->trial->progress)
		run->trial->progress(run->trial->progress_arg, &run->progress);
	return crew_wait(&run->crew, until_ns);
}

static bool meet_other_hosts(struct run *run)
{
	const struct trial_hooks *hooks = &run->trial->hooks;
	struct error err;

	if (is_sound(run) && hooks->barrier && !hooks->barrier(hooks->arg, &err))
		meter_fail(run->crew.meter->control, &err);
	return is_sound(run);
}

static void order(struct run *run, enum step step, size_t phase)
{
	crew_order(&run->crew, json_pack("{si si}", "step", step, "phase", (int)phase));
}

static void take_step(struct run *run, enum step step, size_t phase, enum trial_stage stage)
{
	json_t *record = run->trial->record, *warning;
	size_t i;

	enter_stage(run, stage, NULL);
	order(run, step, phase);
	while (tick(run, CLOCK_NEVER, CLOCK_NEVER))
		continue;
	json_object_update(json_member_object(record, "negotiated"),
			   json_object_get(run->crew.reply, "negotiated"));
	json_array_foreach(json_object_get(run->crew.reply, "warnings"), i, warning)
		json_add_once(json_member_array(record, "warnings"), "%s", json_string_value(warning));
}

/* With hundreds of busy processes, each turn at a directory's lock waits for all of them. Clients that are
 * still in their set-up would take minutes to get through it. */
static bool is_crowded(const struct trial *trial)
{
	return trial->worker_count > 16 * trial->cpus.count;
}

static bool is_warm(struct run *run, const struct window *window)
{
	const struct trial_hooks *hooks = &run->trial->hooks;
	struct meter *meter = run->crew.meter;
	bool warm = true;
	struct error err;

	for (size_t i = 0; warm && i < meter->client_count; i++)
		warm = gauge_get(&meter->clients[i].past_setup);
	if (warm && gauge_get(&meter->control->holding)) {
		gauge_set(&meter->control->holding, 0);
		run->released_ns = clock_now_ns();
	}
	warm &= clock_now_ns() - max_u64(window->began_ns, run->released_ns) >= run->trial->config.warmup_ns;
	if (warm && hooks->all_warm && !hooks->all_warm(hooks->arg, &warm, &err))
		meter_fail(meter->control, &err);
	return warm;
}

static void warm_up(struct run *run, struct window *window)
{
	uint64_t least_ns = window->began_ns + run->trial->config.warmup_ns, now_ns = window->began_ns;
	struct meter *meter = run->crew.meter;

	series_start(&window->warmup, window->began_ns);
	enter_stage(run, STAGE_WARMING, &window->warmup);
	while (is_sound(run) && !is_warm(run, window)) {
		if (now_ns >= window->warmup.next_ns)
			series_add(&window->warmup, meter, now_ns);
		if (!tick(run,
			  min_u64(window->warmup.next_ns,
				  now_ns < least_ns ? least_ns : now_ns + 10 * NS_PER_MS),
			  max_u64(least_ns, now_ns) + window_ns(run->trial)))
			break;
		now_ns = clock_now_ns();
	}
	window->start_ns = clock_now_ns() + notice_ns;
	window->end_ns = window->start_ns + window_ns(run->trial);
	meter_set_window(meter->control, window->start_ns, window->end_ns);
	while (clock_now_ns() < window->start_ns && crew_wait(&run->crew, window->start_ns))
		continue;
	series_add(&window->warmup, meter, window->start_ns);
}

/* The clients start one by one, so a pause among them would pass for part of the phase. */
static void start_clients(struct run *run, size_t phase)
{
	order(run, STEP_RUN, phase);
	crew_refuse_pause(run->crew.meter->control);
}

static bool all_finished(const struct meter *meter)
{
	for (size_t i = 0; i < meter->client_count; i++)
		if (!gauge_get(&meter->clients[i].finished_ns))
			return false;
	return true;
}

/* Until the window of an endless phase closes, or every client is done. */
static void watch_window(struct run *run, struct window *window)
{
	uint64_t closes_ns = window->phase->endless ? window->end_ns : CLOCK_NEVER;

	series_start(&window->series, window->start_ns);
	enter_stage(run, STAGE_MEASURING, &window->series);
	while (tick(run, min_u64(window->series.next_ns, closes_ns), closes_ns) && is_sound(run)) {
		uint64_t now_ns = clock_now_ns();

		/* An interval that ended after the last client would stretch the window. */
		if (now_ns >= closes_ns ||
		    (now_ns >= window->series.next_ns && all_finished(run->crew.meter)))
			break;
		if (now_ns >= window->series.next_ns)
			series_add(&window->series, run->crew.meter, now_ns);
	}
}

/* A phase that is measured whole lasts from its first client's start to its last one's end. */
static void fit_window(struct window *window, const struct meter *meter)
{
	uint64_t first_ns = CLOCK_NEVER, last_ns = 0;

	for (size_t i = 0; i < meter->client_count; i++) {
		first_ns = min_u64(first_ns, gauge_get(&meter->clients[i].started_ns));
		last_ns = max_u64(last_ns, gauge_get(&meter->clients[i].finished_ns));
	}
	if (meter_failed(meter->control)) {
		window->end_ns = max_u64(window->start_ns, min_u64(window->end_ns, clock_now_ns()));
	} else if (!window->phase->endless) {
		if (window->series.last_ns == window->start_ns)
			window->start_ns = window->series.last_ns = first_ns;
		window->end_ns = max_u64(last_ns, window->series.last_ns);
	}
}

static void judge(struct run *run, json_t *phase)
{
	struct trial *trial = run->trial;
	json_t *warnings = json_member_array(trial->record, "warnings");
	struct error err;

	if (is_sound(run) && !json_get_count(phase, "ops") && !json_get_count(phase, "items") &&
	    !json_get_count(phase, "bytes_read")) {
		error_set(&err, "%s: no operation ended inside the window; lengthen --time",
			  json_get_text(phase, "name"));
		meter_fail(run->crew.meter->control, &err);
	}
	if (!is_sound(run))
		return;
	if (trial->plan->workload->annotate)
		trial->plan->workload->annotate(trial->plan, phase, warnings);
	window_warn(trial, phase, warnings);
}

static void measure_phase(struct run *run, size_t index, struct window *window)
{
	const struct trial *trial = run->trial;
	const struct trial_hooks *hooks = &trial->hooks;
	struct meter *meter = run->crew.meter;
	json_t *observed = json_object();

	meter_reset(meter);
	process_was_paused(); /* an earlier pause did no harm */
	if (window->phase->endless) {
		window->began_ns = clock_now_ns();
		gauge_set(&meter->control->holding, is_crowded(trial));
		start_clients(run, index);
		warm_up(run, window);
	}
	if (hooks->window_start)
		hooks->window_start(hooks->arg);
	if (run->sampler)
		sampler_start(run->sampler);
	if (!window->phase->endless) {
		window->start_ns = window->began_ns = clock_now_ns();
		window->end_ns = CLOCK_NEVER;
		meter_set_window(meter->control, 0,
				 CLOCK_NEVER); /* the first client starts the clock of --time */
		start_clients(run, index);
	}
	watch_window(run, window);
	if (run->sampler)
		sampler_stop(run->sampler, json_member_object(json_member_object(observed, "cpu"), "host"));
	else
		json_set_text(json_member_object(observed, "unmeasured"), "cpu.host",
			      "--no-sample was given");
	if (hooks->window_end)
		hooks->window_end(hooks->arg, observed);
	while (crew_wait(&run->crew, CLOCK_NEVER))
		continue;
	fit_window(window, meter);
	meter_set_window(meter->control, CLOCK_NEVER, CLOCK_NEVER);

	json_t *phase = window_record(window, trial, meter);

	run->trial->written_bytes =
		min_u64(trial->written_bytes + json_get_count(phase, "bytes_written"), trial->needed_bytes);
	json_object_update_recursive(phase, observed);
	json_decref(observed);
	json_array_append_new(json_member_array(trial->record, "phases"), phase);
	judge(run, phase);
}

static void run_phase(struct run *run, size_t index)
{
	const struct trial *trial = run->trial;
	struct window window = { .phase = &trial->plan->phases[index] };

	run->progress.phase = window.phase->name;
	if (!meet_other_hosts(run))
		return;
	take_step(run, STEP_PREPARE, index, STAGE_PREPARING);
	if (is_sound(run) && window.phase->reads_files && trial->hooks.evict)
		window.server_cache = trial->hooks.evict(trial->hooks.arg, trial->area);
	series_init(&window.warmup, PERIOD_WARMUP, trial->config.warmup_ns);
	series_init(&window.series, PERIOD_WINDOW, trial->config.time_ns);
	if (meet_other_hosts(run))
		measure_phase(run, index, &window);
	run->progress.series = NULL;
	series_free(&window.warmup);
	series_free(&window.series);
}

/* The guard never speaks, so input from it is its end. */
static void check_guard(struct trial *trial, struct process *guard)
{
	if (guard->pid && message_wait(guard->channel, 0))
		json_add_once(json_member_array(trial->record, "warnings"),
			      "the watch on the free space was lost or never began, so --min-free was not "
			      "enforced; it needs one more connection than the clients do");
}

bool trial_measure(struct trial *trial, struct error *err)
{
	struct run run = { .trial = trial,
			   .crew = { .timeout_ns = trial->config.timeout_ns,
				     .interrupts = trial->interrupts,
				     .first_client = trial->first_client,
				     .lanes = trial->plan->lanes } };
	struct worker_setup setup = { trial, &run.crew };
	struct process guard = { 0 };
	bool ok = crew_start(&run.crew, (size_t)trial->client_count * trial->plan->lanes, trial->worker_count,
			     worker_main, &setup, err) &&
		  area_start_guard(&guard, trial, run.crew.meter->control, err);

	if (ok) {
		run.sampler = trial->config.sample ? sampler_new("", SAMPLER_TOTALS) : NULL;
		run.progress.meter = run.crew.meter;
		take_step(&run, STEP_CONNECT, 0, STAGE_CONNECTING);
		for (size_t i = 0; i < trial->plan->phase_count; i++)
			run_phase(&run, i);
		/* The figures are in: trouble in leaving does not make them wrong. */
		ok = crew_check(&run.crew, err);
		if (ok)
			check_guard(trial, &guard);
		run.progress.phase = NULL;
		take_step(&run, STEP_FINISH, 0, STAGE_FINISHING);
	}
	sampler_free(run.sampler);
	trial->stuck |= run.crew.stuck;
	process_end(&guard, 1, trial->stuck ? 0 : NS_PER_S);
	crew_end(&run.crew);
	return ok;
}
