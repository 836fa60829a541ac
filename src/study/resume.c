/* SPDX-License-Identifier: MIT */
/* --resume: takes over the valid trials of a saved result, if it is of the same study. */
#include "result/result.h"
#include "study/study.h"

#include <string.h>
#include <unistd.h>

/* The search of --clients auto goes on from where it was. */
static bool find_cell_of(struct study *study, const json_t *trial, struct error *err)
{
	if (study_cell_of(study, trial))
		return true;

	uint64_t clients = json_get_count(json_object_get(trial, "params"), "clients");
	json_t *halved = json_deep_copy(trial);

	json_set_count(json_object_get(halved, "params"), "clients", clients / 2);

	struct study_cell *before = study_cell_of(study, halved);
	bool found = before && before->searching;

	json_decref(halved);
	if (found) {
		before->searching = false;
		found = cells_add_scaled(study, (size_t)(before - study->cells), clients, err) &&
			study_cell_of(study, trial);
	}
	return found || error_usage(err, "it holds a trial that this command would not run");
}

/* A load file may have been edited or imported again since, and keep its name. `seen` spares planning it for
 * every trial. The user's commands are free to write it anew. */
static bool has_same_load(struct study *study, const json_t *trial, json_t *seen, struct error *err)
{
	const char *hash = json_get_text(json_object_get(trial, "load"), "sha256");
	const char *name = json_get_text(trial, "workload");

	if (!*hash || strcmp(json_get_text(seen, name), hash) == 0 || study->config.setup ||
	    study->config.teardown)
		return true;
	json_set_text(seen, name, hash);

	struct trial *planned = cell_trial(study, study_cell_of(study, trial), err);
	bool same = planned && (strcmp(json_get_text(planned->plan->facts, "sha256"), hash) == 0 ||
				error_usage(err, "the load %s has changed since", name));

	trial_free(planned);
	return same;
}

static bool is_same_study(struct study *study, const json_t *saved, struct error *err)
{
	const json_t *ours = json_object_get(study->result, "targets"),
		     *theirs = json_object_get(saved, "targets");
	const json_t *trials = json_object_get(saved, "trials");

	for (size_t i = 0; i < max_u64(json_array_size(ours), json_array_size(theirs)); i++)
		if (strcmp(json_get_text(json_array_get(ours, i), "url"),
			   json_get_text(json_array_get(theirs, i), "url")) != 0)
			return error_usage(err, "its targets are not these");
	if (json_get_count(saved, "seed") != study->seed || strcmp(json_get_text(saved, "kind"), "run") != 0)
		return error_usage(err, "it has another seed, or is not the result of a run");

	json_t *seen = json_object();
	bool same = true;

	for (size_t i = 0; same && i < json_array_size(trials); i++) {
		const json_t *trial = json_array_get(trials, i);

		same = find_cell_of(study, trial, err) &&
		       (!json_get_flag(trial, "valid") || has_same_load(study, trial, seen, err));
	}
	json_decref(seen);
	return same;
}

bool study_resume(struct study *study, const char *path, struct error *err)
{
	if (access(path, F_OK) != 0)
		return error_usage(err, "there is no %s to resume; leave out --resume to start afresh", path);

	json_t *saved = result_load(path, err), *trials = json_object_get(saved, "trials");

	if (!saved)
		return false;
	if (!is_same_study(study, saved, err)) {
		json_decref(saved);
		error_wrap(err, "cannot resume %s", path);
		return error_hint(err, "repeat the command that made it, with --resume");
	}
	for (size_t i = json_array_size(trials); i-- > 0;)
		if (json_get_flag(json_array_get(trials, i), "valid"))
			study_count_trial(study, json_array_get(trials, i));
		else
			json_array_remove(trials, i);
	json_set_text(saved, "status", "running");
	json_object_set(saved, "warnings", json_object_get(study->result, "warnings"));
	json_array_append_new(json_member_array(saved, "resumed"), result_timestamp());
	json_decref(study->result);
	study->result = saved;
	return true;
}
