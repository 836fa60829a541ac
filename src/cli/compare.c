/* SPDX-License-Identifier: MIT */
/* `sharebench compare`: ratios between saved results, and the gate for CI. */
#include "cli/command.h"
#include "cli/outputs.h"

#include <math.h>

struct compare_config {
	double margin_percent, gate_percent; /* the gate is NAN unless it was asked for */
	struct output_config outputs;
};

static const struct option_def compare_options[] = {
	{ .name = "fail-if-slower",
	  OPTION_NUMBER(struct compare_config, gate_percent, 0, 99),
	  .argument = "PERCENT",
	  .help = "Exit with status 3 if a cell is slower by more than this, such as 5%; it is also the "
		  "margin" },
	{ .name = "margin",
	  OPTION_NUMBER(struct compare_config, margin_percent, 0, 99),
	  .initial = "2%",
	  .argument = "PERCENT",
	  .help = "A difference smaller than this counts as the same" },
	{ OPTION_TABLE(struct compare_config, outputs, output_options) },
	{ 0 },
};

static const struct gap *first_failure(const struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->gap_count; i++)
		if (comparison->gaps[i].cause)
			return &comparison->gaps[i];
	return NULL;
}

static bool check_no_failure(const struct comparison *comparison, struct error *err)
{
	const struct gap *gap = first_failure(comparison);

	return !gap || error_set(err, "%s: %s has no figure to compare: %s", comparison->names[gap->result],
				 gap->cell->label, gap->cause);
}

static bool check_each_compared(const struct comparison *comparison, struct error *err)
{
	for (size_t result = 1; result < comparison->result_count; result++) {
		bool compared = false;

		for (size_t i = 0; i < comparison->match_count; i++)
			compared |= comparison->matches[i].result == result;
		if (!compared)
			return check_no_failure(comparison, err) &&
			       error_usage(err,
					   "%s and %s have no cell in common; run the same workload with the "
					   "same clients and sweeps, and the targets in the same order",
					   comparison->names[0], comparison->names[result]);
	}
	return true;
}

static int fail_on(const struct comparison *comparison, const struct match *worst, size_t count,
		   struct error *err)
{
	error_set(err, "%s is slower than allowed in %zu of %zu comparisons, at worst by %.1f%% (%s, %s)%s",
		  comparison->names[worst->result], count, comparison->match_count,
		  100 * (1 - worst->ratio.value), worst->base->cell->label, worst->base->phase,
		  worst->ratio.freedom ? "" : "; that rests on one round, so confirm it with --repeat 5");
	return EXIT_REGRESSION;
}

/* A pass says on standard error what it could not vouch for. */
static int gate(const struct comparison *comparison, struct error *err)
{
	const struct match *worst = NULL;
	size_t regressions = 0, open = 0;

	for (const struct match *m = comparison->matches; m < comparison->matches + comparison->match_count;
	     m++) {
		if (m->regression && (!worst || m->ratio.value < worst->ratio.value))
			worst = m;
		regressions += m->regression;
		open += !(m->ratio.low >= 1 - comparison->margin);
	}
	if (worst)
		return fail_on(comparison, worst, regressions, err);
	if (!check_no_failure(comparison, err))
		return EXIT_INVALID;
	if (open)
		fprintf(stderr,
			"sharebench: warning: no regression was shown, but %zu of %zu comparisons cannot "
			"rule one out; "
			"measure more rounds with --repeat\n",
			open, comparison->match_count);
	if (comparison->gap_count)
		fprintf(stderr,
			"sharebench: warning: not checked, since not every result has them: %zu cells or "
			"phases\n",
			comparison->gap_count);
	return EXIT_VALID;
}

static int compare_saved(const struct compare_config *config, const struct saved_results *saved,
			 struct error *err)
{
	bool gated = !isnan(config->gate_percent);
	struct comparison *comparison =
		comparison_new(saved->summaries, saved->names, saved->count,
			       (gated ? config->gate_percent : config->margin_percent) / 100);
	int status = EXIT_VALID;

	if (!outputs_compare(&config->outputs, saved, comparison, err) ||
	    !check_each_compared(comparison, err))
		status = exit_status_of(err);
	else if (gated)
		status = gate(comparison, err);
	comparison_free(comparison);
	return status;
}

static int compare_run(const struct arguments *args, struct error *err)
{
	struct compare_config config = { .gate_percent = NAN };
	struct saved_results saved;

	if (!option_apply(compare_options, args->settings, &config, err))
		return EXIT_USAGE;
	if (args->operand_count < 2) {
		error_usage(
			err,
			"name two results or more, the baseline first; to see one: sharebench report FILE");
		return EXIT_USAGE;
	}

	int status =
		saved_results_load(&saved, args->operands, args->operand_count, config.outputs.redact, err)
			? compare_saved(&config, &saved, err)
			: exit_status_of(err);

	saved_results_free(&saved);
	return status;
}

const struct command compare_command = {
	.name = "compare",
	.operands = "A.json B.json...",
	.summary = "Say whether results really differ, and which conditions do",
	.examples = "  sharebench compare before.json after.json\n"
		    "  sharebench compare baseline.json tonight.json --fail-if-slower 5%\n"
		    "\n"
		    "Make each result with several rounds, or no difference can be shown:\n"
		    "  sharebench run smb://me@nas/media --repeat 5 --json before.json\n",
	.main_options = "fail-if-slower margin html markdown redact conditions",
	.options = compare_options,
	.run = compare_run,
};
