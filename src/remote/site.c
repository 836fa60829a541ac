/* SPDX-License-Identifier: MIT */
/* Runs trials in a work area that outlives them. */
#include "remote/site.h"

#include "result/result.h"
#include "workload/replay/resume.h"

#include <string.h>

static struct trial *new_trial(struct site *site, const json_t *settings, struct error *err)
{
	struct trial_spec spec = { site->target, settings, site->credentials, .loads = &site->loads };
	struct trial *trial = trial_new(&spec, err);

	if (trial)
		trial->interrupts = site->interrupts;
	return trial;
}

static bool is_named(const json_t *settings, const char *workload)
{
	return strcmp(json_get_text(settings, "workload"), workload) == 0;
}

bool site_open(struct site *site, const json_t *settings, struct error *err)
{
	site->left_behind = json_array();
	site->places = shared_new(SITE_MOST_CLIENTS * sizeof(*site->places));
	if (!site->places)
		return error_errno(err, "no shared memory");
	site->keeper = new_trial(site, settings, err);
	if (!site->keeper)
		return false;
	site->keeper->needed_bytes = 0; /* the trials are fitted to the room that there is */

	bool ok = trial_open(site->keeper, err);

	site->stuck = site->keeper->stuck;
	return ok;
}

uint64_t site_room(const struct site *site)
{
	return site->keeper->free_before ? site->keeper->free_before - site->keeper->floor : UINT64_MAX;
}

/* Without a task, the clients run on this host. */
static bool measure(struct site *site, struct trial *trial, const struct team_task *task, struct error *err)
{
	return site->team && task ? team_measure(site->team, trial, task, err) : trial_measure(trial, err);
}

static bool measure_in_new_area(struct site *site, struct trial *trial, const struct team_task *task,
				struct error *err)
{
	struct error left_behind; /* the figures hold */
	bool ok = trial_open(trial, err) && measure(site, trial, task, err);

	/* The trial's own warnings have it too, but those of an invalid trial or a pilot are never shown. */
	if (!trial_close(trial, &left_behind))
		json_add_once(site->left_behind, "%s", left_behind.message);
	return ok;
}

static bool measure_in_area(struct site *site, struct trial *trial, const struct team_task *task,
			    struct error *err)
{
	memcpy(trial->area, site->keeper->area, sizeof(trial->area));
	trial->floor = site->keeper->floor;

	bool ok = measure(site, trial, task, err);

	site->keeper->written_bytes = max_u64(site->keeper->written_bytes, trial->written_bytes);
	site->stuck |= trial->stuck;
	return ok;
}

json_t *site_failed_record(const struct error *cause)
{
	return json_pack("{so sb so s[] s{} s[]}", "started", result_timestamp(), "valid", false, "error",
			 json_text(cause->message), "warnings", "negotiated", "phases");
}

json_t *site_measure(struct site *site, const json_t *settings, struct error *err)
{
	json_t *own = json_copy((json_t *)settings);
	bool echo = is_named(settings, "echo"), office = is_named(settings, "office");

	if (echo)
		settings_set(own, "workload", "office");

	struct trial *trial = new_trial(site, own, err);

	json_decref(own);
	if (trial && trial->client_count > SITE_MOST_CLIENTS) {
		error_usage(err, "a diagnosis runs at most %d clients", SITE_MOST_CLIENTS);
		trial_free(trial);
		trial = NULL;
	}
	if (!trial)
		return site_failed_record(err);
	trial->hooks = site->hooks;
	trial->progress = site->progress;
	trial->progress_arg = site->progress_arg;
	if (echo)
		resume_plan_echo(trial->plan);
	if (office)
		resume_plan(trial->plan, site->places);

	bool keeps_files = echo || office || is_named(settings, "stream");
	struct team_task task = { site->target, keeps_files, echo, office ? site->places : NULL,
				  strcmp(trial->target->ops->scheme, "tcp") == 0 };

	if (!(keeps_files ? measure_in_area : measure_in_new_area)(site, trial, &task, err))
		trial_invalidate(trial->record, err);
	site->stuck |= trial->stuck;

	json_t *record = json_incref(trial->record);

	trial_free(trial);
	return record;
}

/* It only saves time: whatever it leaves goes with the work area. */
static void remove_office_files(struct site *site)
{
	json_t *settings = json_copy(site->keeper->target->settings);
	unsigned clients = SITE_MOST_CLIENTS;
	struct error ignored;

	while (clients && !site->places[clients - 1])
		clients--;
	settings_set(settings, "workload", "office");
	json_object_set_new(settings, "clients", json_textf("%u", clients));
	json_object_del(settings, "time");

	struct trial *trial = clients > 1 ? new_trial(site, settings, &ignored) : NULL;

	if (trial) {
		resume_plan_removal(trial->plan);
		measure_in_area(site, trial, NULL, &ignored);
	}
	trial_free(trial);
	json_decref(settings);
}

void site_close(struct site *site, json_t *warnings)
{
	struct trial *keeper = site->keeper;
	struct error left_behind; /* it is among the warnings */

	if (keeper) {
		if (keeper->area[0] && !site->stuck && !interrupts_check(site->interrupts))
			remove_office_files(site);
		keeper->stuck = site->stuck;
		json_object_set(keeper->record, "warnings", warnings);
		trial_close(keeper, &left_behind);
	}
	json_array_extend(warnings, site->left_behind);
	json_decref(site->left_behind);
	site->left_behind = NULL;
	trial_free(keeper);
	program_cache_free(&site->loads);
	shared_free(site->places, SITE_MOST_CLIENTS * sizeof(*site->places));
	site->keeper = NULL;
	site->places = NULL;
}
