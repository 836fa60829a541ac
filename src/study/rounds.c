/* SPDX-License-Identifier: MIT */
/* Runs a study's trials in order, and keeps its result up to date. */
#include "base/random.h"
#include "base/units.h"
#include "result/result.h"
#include "study/progress.h"
#include "study/study.h"

#include <stdlib.h>
#include <string.h>

struct rounds {
	struct study *study;
	struct progress progress;
	size_t saved_count; /* of trials, at the last save */
	uint64_t saved_ns;
	bool skipped; /* some trial was not run */
	struct error *err;
};

static bool same_setting(const struct study_cell *a, const struct study_cell *b, const char *name)
{
	const json_t *first = json_object_get(a->settings, name),
		     *second = json_object_get(b->settings, name);

	return first == second || json_equal(first, second);
}

/* All that decides the login, and nothing of the share or the directory. The caller frees it. */
static char *account_of(const struct target *target)
{
	const struct url *url = &target->url;
	json_t *parts =
		json_pack("[s o o o i o o]", url->scheme, json_text(url->domain), json_text(url->user),
			  json_text(url->host), url->port, json_text(url->password),
			  json_text(settings_get(target->settings, "credentials")));
	char *account = json_dumps(parts, 0);

	json_decref(parts);
	return account;
}

/* The user is asked once for each account. `known` maps accounts to the cells that have their passwords. */
static bool find_credentials(struct study *study, struct study_cell *cell, json_t *known, struct error *err)
{
	struct target *target = target_new(cell->url, cell->settings, err);

	if (!target)
		return false;

	char *account = account_of(target);
	bool ok = true;

	if (json_object_get(known, account)) {
		credentials_copy(&cell->credentials,
				 &study->cells[json_get_count(known, account)].credentials);
	} else if (target->ops->find_credentials && (ok = target->ops->find_credentials(target, err))) {
		credentials_copy(&cell->credentials, &target->credentials);
		if (cell->credentials.password)
			json_set_count(known, account, (uint64_t)(cell - study->cells));
	}
	free(account);
	target_free(target);
	return ok;
}

/* A target's conditions are those of its first trial. Where --setup changes them, the trial holds the
 * difference. */
static void record_conditions(struct study *study, const struct study_cell *cell, const struct trial *trial,
			      json_t *record)
{
	json_t *target = json_array_get(json_object_get(study->result, "targets"), cell->target), *value;
	json_t *known = json_member_object(target, "conditions");
	const char *name;

	if (!json_object_size(known)) {
		json_object_update(known, trial->conditions);
		json_object_update(json_member_object(target, "unmeasured"), trial->unmeasured);
	}
	json_object_foreach(trial->conditions, name, value)
		if (!json_equal(value, json_object_get(known, name)))
			json_object_set(json_member_object(record, "conditions"), name, value);
}

/* `trial` is NULL if it never began. */
static json_t *add_record(struct study *study, const struct study_cell *cell, uint64_t round,
			  const struct trial *trial)
{
	json_t *record = json_deep_copy(cell->identity);

	json_set_count(record, "round", round);
	if (trial) {
		json_object_update(record, trial->record);
		record_conditions(study, cell, trial, record);
	} else {
		json_object_update_new(record, json_pack("{so sb sn s[] s{} s[]}", "started",
							 result_timestamp(), "valid", false, "error",
							 "warnings", "negotiated", "phases"));
	}
	json_array_append_new(json_member_array(study->result, "trials"), record);
	study_count_trial(study, record);
	return record;
}

/* Each save writes the whole result, so one after every trial would take the square of their number. Past the
 * first hundred, a save waits until the trials have grown by 1% or a minute has gone by. */
static bool save(struct rounds *r)
{
	struct study *study = r->study;
	size_t count = json_array_size(json_object_get(study->result, "trials"));

	if (!study->checkpoint ||
	    (100 * (count - r->saved_count) < count && clock_now_ns() - r->saved_ns < 60 * NS_PER_S))
		return true;

	bool ok = study->checkpoint(study->checkpoint_arg, study->result, r->err);

	r->saved_count = count;
	r->saved_ns = clock_now_ns();
	return ok;
}

static void note_left_behind(struct study *study, const struct trial *trial)
{
	const json_t *warnings = json_object_get(trial->record, "warnings");

	for (size_t i = 0; trial->area[0] && i < json_array_size(warnings); i++)
		if (strstr(json_string_value(json_array_get(warnings, i)), trial->area))
			json_array_append(study->left_behind, json_array_get(warnings, i));
}

static bool same_target_options(const struct trial *trial, const struct study_cell *a,
				const struct study_cell *b)
{
	const struct option_def *def;

	for (size_t i = 0; (def = option_at(trial->target->ops->options, i)); i++)
		if (!same_setting(a, b, def->name))
			return false;
	return strcmp(a->url, b->url) == 0;
}

static uint64_t most_needed_bytes(const struct study *study, size_t first, size_t end)
{
	uint64_t bytes = 0;

	for (size_t i = first; i < end; i++)
		if (strcmp(study->cells[i].url, study->cells[first].url) == 0)
			bytes = max_u64(bytes, study->cells[i].needed_bytes);
	return bytes;
}

/* Makes and removes a work area, so that a wrong name or password shows before anything is timed. A sweep may
 * hold values that the server refuses, so one cell that works is enough. */
static bool try_target(struct rounds *r, size_t first, size_t end)
{
	struct study *study = r->study;
	struct error left_behind;

	for (size_t i = first, next; i < end; i = next) {
		struct trial *trial = cell_trial(study, &study->cells[i], r->err);

		if (!trial)
			return false;
		trial->config.keep = false;
		if (i == first)
			trial->needed_bytes = most_needed_bytes(study, first, end);

		bool ok = trial_open(trial, r->err) && study_attach_server(study, trial, r->err);

		if (!trial_close(trial, &left_behind))
			json_add_once(json_member_array(study->result, "warnings"), "%s",
				      left_behind.message);
		note_left_behind(study, trial);
		for (next = i + 1;
		     next < end && same_target_options(trial, &study->cells[i], &study->cells[next]);)
			next++;

		bool hopeless = !ok && (next == end || r->err->kind == ERROR_LOGIN || trial->stuck ||
					study->interrupts.count);

		if (hopeless)
			trial_invalidate(add_record(study, &study->cells[i], 1, trial), r->err);
		trial_free(trial);
		if (ok || hopeless)
			return ok;
	}
	return true;
}

static bool try_targets(struct rounds *r)
{
	const struct study *study = r->study;

	/* With --setup, a target may not be there until that has run. */
	for (size_t first = 0, end; first < study->cell_count && !study->config.setup; first = end) {
		for (end = first;
		     end < study->cell_count && study->cells[end].target == study->cells[first].target;)
			end++;
		if (!try_target(r, first, end))
			return false;
	}
	return true;
}

static void announce(struct rounds *r, const struct study_cell *cell)
{
	const struct study *study = r->study;
	uint64_t clients = json_get_count(json_object_get(cell->identity, "params"), "clients"), later_ns = 0;
	const json_t *trials = json_object_get(study->result, "trials");
	size_t done = json_array_size(trials), total = study->cell_count * study->config.repeat;

	for (size_t i = 0; i < study->cell_count; i++)
		later_ns +=
			study->cells[i].duration_ns / study->cell_count * (total - min_u64(done + 1, total));
	progress_begin(&r->progress, later_ns, "[%zu/%zu] %s, %s client%s", done + 1, total, cell->title,
		       format_count(clients).text, clients == 1 ? "" : "s");
}

static void skip_trial(struct rounds *r, const struct study_cell *cell)
{
	struct study *study = r->study;
	const json_t *target = json_array_get(json_object_get(study->result, "targets"), cell->target);

	r->skipped = true;
	json_add_once(json_member_array(study->result, "warnings"),
		      "%s stopped answering, so no further trial was run on it; --resume runs the rest",
		      json_get_text(target, "url"));
}

/* The one place where a study's trial is carried out. */
static bool perform(struct study *study, const struct study_cell *cell, struct trial *trial,
		    struct error *err)
{
	struct error left_behind; /* it is among the warnings, and the figures hold */
	bool valid = trial_open(trial, err) && study_attach_server(study, trial, err) &&
		     (study->team ? team_measure(study->team, trial, &(struct team_task){ cell->url }, err)
				  : trial_measure(trial, err));

	trial_close(trial, &left_behind);
	return valid;
}

/* Whether the trial is still valid afterwards. A failure is added to the cause that it may have had. */
static bool tear_down(struct study *study, const struct study_cell *cell, uint64_t round, bool valid,
		      struct error *cause)
{
	struct error failure;

	if (study_run_commands(study, "teardown", cell, round, &failure))
		return valid;
	if (!valid)
		return error_hint(cause, "then %s", failure.message);
	*cause = failure;
	return false;
}

static bool run_trial(struct rounds *r, const struct study_cell *cell, uint64_t round)
{
	struct study *study = r->study;
	struct trial *trial = NULL;
	struct error cause;

	announce(r, cell);

	bool valid = study_run_commands(study, "setup", cell, round, &cause) &&
		     (trial = cell_trial(study, cell, &cause));

	if (valid) {
		trial->progress = progress_show;
		trial->progress_arg = &r->progress;
		valid = perform(study, cell, trial, &cause);
		note_left_behind(study, trial);
	}

	json_t *record = add_record(study, cell, round, trial);

	valid = tear_down(study, cell, round, valid, &cause);
	if (!valid)
		trial_invalidate(record, &cause);
	if (trial && trial->stuck && !study->config.setup)
		study->abandoned[cell->target] = true;
	trial_free(trial);
	progress_end(&r->progress, record);
	if (!valid && cause.kind == ERROR_LOGIN) { /* another try could lock the account */
		*r->err = cause;
		return false;
	}
	return save(r) && (!study->team || team_check(study->team, r->err));
}

static bool run_round(struct rounds *r, uint64_t round)
{
	struct study *study = r->study;
	struct random random = { random_mix(study->seed) + round };
	size_t *order = xcalloc(study->cell_count, sizeof(*order));
	bool ok = true;

	for (size_t i = 0; i < study->cell_count; i++) {
		size_t other = study->config.repeat > 1 ? random_below(&random, i + 1) : i;

		order[i] = order[other];
		order[other] = i;
	}
	for (size_t i = 0; ok && i < study->cell_count && !interrupts_check(&study->interrupts); i++) {
		const struct study_cell *cell = &study->cells[order[i]];

		if (cell_has_trial(cell, round))
			continue;
		if (study->abandoned[cell->target])
			skip_trial(r, cell);
		else
			ok = run_trial(r, cell, round);
	}
	free(order);
	return ok;
}

static bool run_rounds(struct rounds *r)
{
	for (uint64_t round = 1; round <= r->study->config.repeat; round++) {
		if (!run_round(r, round))
			return false;
		/* New cells start with the first round. All rounds may show that the search must go on. */
		if ((round == 1 || round == r->study->config.repeat) && !r->study->interrupts.count &&
		    study_search(r->study))
			round = 0;
	}
	return true;
}

static bool all_valid(const json_t *trials)
{
	for (size_t i = 0; i < json_array_size(trials); i++)
		if (!json_get_flag(json_array_get(trials, i), "valid"))
			return false;
	return true;
}

bool study_find_credentials(struct study *study, struct error *err)
{
	json_t *known = json_object();
	bool ok = true;

	for (size_t i = 0; ok && i < study->cell_count; i++)
		ok = find_credentials(study, &study->cells[i], known, err);
	json_decref(known);
	return ok;
}

void study_conclude(struct study *study, bool ok)
{
	if (interrupts_check(&study->interrupts))
		json_set_text(study->result, "status", "interrupted");
	else
		json_set_text(study->result, "status",
			      ok && all_valid(json_object_get(study->result, "trials")) ? "ok" : "failed");
}

bool study_run(struct study *study, struct error *err)
{
	const uint64_t week_ns =
		NS_PER_S * 3600 * 24 * 7; /* a trial may be long, and the agent holds no file */
	struct rounds r = { .study = study, .err = err };
	bool ok = study_find_credentials(study, err);

	interrupts_hold();
	progress_init(&r.progress, study->config.quiet);
	ok = ok && study_gather_hosts(study, err) && study_start_server(study, week_ns, err) &&
	     try_targets(&r) && save(&r) && run_rounds(&r);
	study_stop_server(study);
	study_conclude(study, ok && !r.skipped);
	return ok;
}
