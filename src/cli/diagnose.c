/* SPDX-License-Identifier: MIT */
/* sharebench diagnose */
#include "cli/commands.h"
#include "cli/earlier.h"
#include "cli/run.h"
#include "study/diagnosis.h"

struct diagnose_config {
	struct diagnosis_config diagnosis;
	struct study_config study;
	struct output_config outputs;
};

static const struct option_def diagnose_options[] = {
	{ OPTION_TABLE(struct diagnose_config, study.remote, remote_options) },
	{ OPTION_TABLE(struct diagnose_config, study.hosts, team_options) },
	{ OPTION_TABLE(struct diagnose_config, diagnosis, diagnosis_options) },
	{ .name = "job",
	  OPTION_TEXT(struct diagnose_config, study.job),
	  .argument = "FILE",
	  .help = "Read the share and options from an INI file; the command line wins" },
	{ .name = "label",
	  OPTION_TEXT(struct diagnose_config, study.label),
	  .help = "A name for the result" },
	{ .name = "dry-run",
	  OPTION_FLAG(struct diagnose_config, study.dry_run),
	  .help = "Show the plan, and stop" },
	{ .name = "quiet",
	  .letter = 'q',
	  OPTION_FLAG(struct diagnose_config, study.quiet),
	  .help = "Show no progress" },
	{ OPTION_TABLE(struct diagnose_config, outputs, output_options) },
	{ 0 },
};

extern const struct command diagnose_command;

static int measure(const struct diagnose_config *config, struct study *study, struct error *err)
{
	struct earlier_result earlier = earlier_hold(config->outputs.json);
	struct error stop = { 0 };
	bool went_on = diagnosis_run(study, &config->diagnosis, &stop);
	int status = run_finish(&config->outputs, study, went_on ? NULL : &stop, err);

	earlier_release(&earlier, study->result);
	return status;
}

static int diagnose(const struct arguments *given, struct team *team, struct error *err)
{
	struct option_group groups[MOST_GROUPS];
	struct diagnose_config config = { 0 };
	struct arguments args = *given;
	struct error problem = { 0 };
	struct study *study = NULL;
	int status = EXIT_VALID;

	command_groups(&diagnose_command, groups);
	args.values = json_copy(given->values);
	if (!arguments_all(&args, "workload"))
		json_object_set_new(args.values, "workload", json_pack("[s]", "office,stream"));
	if (!(args.operand_count == 1 ||
	      error_usage(&problem,
			  "name one share, like this: sharebench diagnose smb://me@nas/media --server "
			  "nas:/tank/media")) ||
	    !option_apply(diagnose_options, args.settings, &config, &problem) ||
	    !(study = study_new(&args, groups, &problem)) || !diagnosis_check(study, &problem) ||
	    !run_prepare_outputs(&config.outputs, study, &problem)) {
		*err = problem;
		status = exit_status_of(err);
	} else if (config.study.dry_run) {
		diagnosis_print_plan(study, &config.diagnosis, stdout);
	} else {
		study->team = team;
		status = measure(&config, study, err);
	}
	study_free(study);
	json_decref(args.values);
	return status;
}

const struct command diagnose_command = {
	.name = "diagnose",
	.operands = "URL",
	.summary = "Measure each layer under a share, and name the limit",
	.examples = "  sharebench diagnose smb://me@nas/media --server nas:/tank/media\n"
		    "  sharebench diagnose nfs://nas/export --workload stream --budget 60s\n"
		    "\n"
		    "It tries office work and large files, as hard as it can: choose a quiet hour.\n"
		    "--server needs sharebench on the server too; without it, less can be told.\n",
	.main_options = "server remote-path budget credentials json html",
	.options = diagnose_options,
	.measures = true,
	.run_on_hosts = diagnose,
};
