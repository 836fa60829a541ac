/* SPDX-License-Identifier: MIT */
/* sharebench run */
#include "cli/run.h"

#include "cli/commands.h"
#include "cli/earlier.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct run_config {
	struct study_config study;
	struct output_config outputs;
};

static const struct option_def run_options[] = {
	{ OPTION_TABLE(struct run_config, study, study_options) },
	{ OPTION_TABLE(struct run_config, outputs, output_options) },
	{ 0 },
};

extern const struct command run_command;

static bool checkpoint(const void *outputs, const json_t *result, struct error *err)
{
	return outputs_checkpoint(outputs, result, err);
}

/* Every text that a cell has may name a file that the run reads. */
bool run_prepare_outputs(const struct output_config *outputs, struct study *study, struct error *err)
{
	json_t *texts = json_object(), *value;
	const char *name;

	for (size_t i = 0; i < study->cell_count; i++)
		json_object_foreach(study->cells[i].settings, name, value)
			json_object_set_nocheck(texts, json_string_value(value), json_null());

	const char **inputs = xcalloc(json_object_size(texts) + 2, sizeof(char *));
	size_t count = 0;

	json_object_foreach(texts, name, value)
		inputs[count++] = name;
	inputs[count] = study->config.job;

	bool ok = outputs_check(outputs, inputs, err);

	study->checkpoint = checkpoint;
	study->checkpoint_arg = outputs;
	free(inputs);
	json_decref(texts);
	return ok;
}

/* The page names these among the settings, so a reader would take them to have been applied. */
static void warn_of_idle_settings(struct study *study)
{
	const struct arguments *args = study->args;
	json_t *warnings = json_member_array(study->result, "warnings"), *value;
	const char *name;
	bool warms_up = false;

	for (const struct study_cell *cell = study->cells; cell < study->cells + study->cell_count; cell++)
		warms_up |= cell->duration_ns ||
			    !(json_get_number(json_object_get(cell->identity, "params"), "warmup") > 0);
	if (!warms_up)
		json_add_once(warnings,
			      "--warmup was ignored: only a replay that runs for --time, or --loop, has one");
	json_object_foreach(study->cells->variables, name, value) {
		char *mark = xasprintf("{%s}", name);
		bool used = study->config.setup || study->config.teardown;

		for (size_t i = 0; i < args->operand_count; i++)
			used |= strstr(args->operands[i], mark) != NULL;
		if (!used)
			json_add_once(
				warnings,
				"--sweep %s changes nothing: no target has %s in it, and there is no --setup",
				name, mark);
		free(mark);
	}
}

static bool prepare(const struct run_config *config, struct study *study, struct error *err)
{
	const char *json = config->outputs.json;

	if (config->study.resume && (!json || strcmp(json, "-") == 0))
		return error_usage(err, "--resume finishes the study in a file; name it with --json FILE");
	warn_of_idle_settings(study);
	return run_prepare_outputs(&config->outputs, study, err) &&
	       (!config->study.resume || study_resume(study, json, err));
}

/* Prints the causes of invalid trials, and what is left behind. Empties `last` if it is among them. */
static void print_failures(const struct study *study, struct error *last)
{
	const json_t *result = study->result;
	const json_t *trials = json_object_get(result, "trials"),
		     *targets = json_object_get(result, "targets");
	json_t *sentences = json_array(), *said = json_object();
	struct error line;

	for (size_t i = 0; i < json_array_size(trials); i++) {
		const json_t *trial = json_array_get(trials, i);
		const char *url =
			json_get_text(json_array_get(targets, json_get_count(trial, "target")), "url");
		json_t *sentence = json_textf("%s: %s", url, json_get_text(trial, "error"));

		if (!json_get_flag(trial, "valid") &&
		    json_place(said, json_string_value(sentence)) == json_array_size(sentences))
			json_array_append(sentences, sentence);
		json_decref(sentence);
		if (strcmp(json_get_text(trial, "error"), last->message) == 0)
			last->message[0] = '\0';
	}
	json_array_extend(sentences, study->left_behind);
	for (size_t i = 0; i < json_array_size(sentences); i++) {
		error_set(&line, "%s", json_string_value(json_array_get(sentences, i)));
		command_print_error(&line);
	}
	json_decref(sentences);
	json_decref(said);
}

/* After a wrong name or password, a page would only put the error on the same screen twice. */
static bool error_says_all(const struct output_config *outputs, const json_t *result)
{
	const json_t *trials = json_object_get(result, "trials");

	return json_array_size(trials) == 1 && !json_get_flag(json_array_get(trials, 0), "valid") &&
	       !outputs->detail && !outputs->conditions && isatty(STDOUT_FILENO) && isatty(STDERR_FILENO);
}

int run_finish(const struct output_config *outputs, struct study *study, const struct error *stop,
	       struct error *err)
{
	struct error last = stop ? *stop : (struct error){ 0 };
	bool has_trials = json_array_size(json_object_get(study->result, "trials")) > 0;
	struct output_config wanted = *outputs;

	wanted.files_only = stop && error_says_all(outputs, study->result);

	bool written =
		(!has_trials && !study->interrupts.signal) || outputs_write(&wanted, study->result, err);

	print_failures(study, &last);
	if (last.message[0])
		command_print_error(&last);
	if (study->interrupts.signal)
		return EXIT_SIGNAL + study->interrupts.signal;
	if (stop)
		return exit_status_of(stop);
	return written && strcmp(json_get_text(study->result, "status"), "ok") == 0 ? EXIT_VALID
										    : EXIT_INVALID;
}

static int measure(const struct run_config *config, struct study *study, struct error *err)
{
	struct earlier_result earlier = earlier_hold(config->study.resume ? NULL : config->outputs.json);
	struct error stop = { 0 };

	if (!config->study.quiet)
		study_print_plan(study, stderr, false);

	int status = run_finish(&config->outputs, study, study_run(study, &stop) ? NULL : &stop, err);

	earlier_release(&earlier, study->result);
	return status;
}

static int run(const struct arguments *args, struct team *team, struct error *err)
{
	struct option_group groups[MOST_GROUPS];
	struct run_config config = { 0 };
	struct error problem;
	struct study *study = NULL;
	int status = EXIT_VALID;

	command_groups(&run_command, groups);
	if (!(args->operand_count ||
	      error_usage(&problem, "name a target: %s; sharebench run --help has examples",
			  target_choices)) ||
	    !option_apply(run_options, args->settings, &config, &problem) ||
	    !(study = study_new(args, groups, &problem)) || !prepare(&config, study, &problem)) {
		*err = problem;
		status = exit_status_of(err);
	} else if (config.study.dry_run) {
		study_print_plan(study, stdout, true);
	} else {
		study->team = team;
		status = measure(&config, study, err);
	}
	study_free(study);
	return status;
}

const struct command run_command = {
	.name = "run",
	.operands = "TARGET...",
	.summary = "Measure a workload on one or more targets, side by side",
	.examples = "  sharebench run smb://me@nas/media               # office work, one client\n"
		    "  sharebench run nfs://nas/export -w stream       # copying a large file\n"
		    "  sharebench run /mnt/data -c 1,2,5               # a list tries each value\n"
		    "  sharebench run smb://me@nas/media nfs://nas/export -r 5 --html nas.html\n"
		    "\n"
		    "A target is a directory, smb://[USER@]HOST/SHARE, nfs://HOST/EXPORT, null:, or\n"
		    "tcp://HOST for the network alone, with sharebench serve at the far end.\n"
		    "An SMB password comes from a prompt, --credentials or SHAREBENCH_PASSWORD.\n",
	.main_options = "workload clients time size repeat credentials job dry-run json html",
	.options = run_options,
	.measures = true,
	.run_on_hosts = run,
};
