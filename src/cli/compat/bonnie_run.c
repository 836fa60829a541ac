/* SPDX-License-Identifier: MIT */
/* Runs a trial for Bonnie or bonnie++, shows its progress, and sums up its phases. */
#include "cli/compat/bonnie.h"

#include "base/buffer.h"
#include "cli/commands.h"
#include "probe/probe.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

uint64_t bonnie_memory_bytes(void)
{
	json_t *conditions = json_object(), *unmeasured = json_object();

	probe_host("", conditions, unmeasured);

	double bytes = json_get_number(conditions, "memory.total_bytes");

	json_decref(conditions);
	json_decref(unmeasured);
	return bytes > 0 ? (uint64_t)bytes : 0;
}

json_t *bonnie_settings(const struct bonnie_run *run, uint64_t size, uint64_t block_size,
			const struct bonnie_step *steps)
{
	json_t *settings = json_pack("{ss}", "workload", "bonnie");
	struct buffer phases = { 0 };

	for (; steps->phase; steps++)
		buffer_printf(&phases, "%s,", steps->phase);
	settings_set(settings, "phases", buffer_text(&phases));
	buffer_free(&phases);
	settings_set_count(settings, "size", size);
	settings_set_count(settings, "block-size", block_size);
	/* The old tools evict nothing: they read from memory if the files fit there, and else
	 * from storage. */
	settings_set(settings, "cache", size < bonnie_memory_bytes() / run->clients ? "warm" : "cold");
	return settings;
}

struct trial *bonnie_trial_new(struct bonnie_run *run, json_t *settings, struct error *err)
{
	char *target = compat_directory(run->directory);

	settings_set(settings, "zeros", "on");
	settings_set(settings, "sample", "off");
	settings_set_count(settings, "clients", run->clients);
	settings_set_count(settings, "seed", run->seed);

	struct trial *trial = trial_new(&(struct trial_spec){ .target = target, .settings = settings }, err);

	json_decref(settings);
	free(target);
	return trial;
}

static void say(const struct bonnie_run *run, const char *text)
{
	if (!run->quiet)
		fputs(text, stderr);
}

static void show_progress(void *arg, const struct trial_progress *progress)
{
	struct bonnie_run *run = arg;

	if (meter_failed(progress->meter->control) ||
	    (run->step && progress->phase && strcmp(run->step->phase, progress->phase) == 0))
		return;
	if (run->step)
		say(run, run->step->after);
	run->step = !progress->phase ? NULL : run->step ? run->step + 1 : run->steps;
	if (run->step)
		say(run, run->step->before);
}

/* A phase has one barrier before it is prepared, and one before it is timed. */
static bool barrier(void *arg, struct error *err)
{
	struct bonnie_run *run = arg;

	return run->barriers++ % 2 == 0 || run->wait(run, err);
}

static struct score score_of(const json_t *phase)
{
	struct score score = { .taken = true, .seconds = json_get_number(phase, "seconds") };
	/* A rewrite counts the file once. */
	uint64_t bytes = max_u64(json_get_count(phase, "bytes_read"), json_get_count(phase, "bytes_written"));
	bool has_items = json_object_get(phase, "items");
	const char *name;
	json_t *calls;

	score.rate =
		(has_items ? (double)json_get_count(phase, "items") : (double)bytes / 1024) / score.seconds;
	score.cpu_percent =
		100 * json_get_number(json_object_get(phase, "cpu"), "generator_seconds") / score.seconds;
	/* The flush at the end of a large file is part of its rate, and no block's latency. */
	json_object_foreach(json_object_get(phase, "operations"), name, calls)
		if (strcmp(name, op_name(OP_FLUSH)) != 0 ||
		    strcmp(json_get_text(phase, "unit"), "files") == 0)
			score.worst_us = fmax(score.worst_us, json_get_number(calls, "max_us"));
	return score;
}

bool bonnie_measure(struct bonnie_run *run, struct trial *trial, const struct bonnie_step *steps,
		    struct error *err)
{
	struct error left_behind;

	if (!trial)
		return false;
	run->steps = steps;
	trial->config.timeout_ns = run->timeout_ns;
	trial->interrupts = &run->interrupts;
	trial->progress = show_progress;
	trial->progress_arg = run;
	trial->hooks = (struct trial_hooks){ .arg = run, .barrier = run->wait ? barrier : NULL };
	interrupts_hold();

	bool ok = trial_open(trial, err);

	if (ok && run->announce)
		run->announce(trial);
	ok = ok && trial_measure(trial, err);
	if (run->step)
		say(run, "\n");
	for (size_t i = 0; ok && steps[i].phase; i++)
		run->scores[steps[i].column] =
			score_of(json_array_get(json_object_get(trial->record, "phases"), i));
	if (!trial_close(trial, &left_behind))
		command_print_error(&left_behind); /* the figures hold */
	trial_free(trial);
	return ok || error_wrap(err, "%s", run->directory);
}
