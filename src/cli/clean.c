/* SPDX-License-Identifier: MIT */
/* sharebench clean */
#include "base/text.h"
#include "cli/command.h"
#include "trial/area.h"

#include <libgen.h>
#include <stdlib.h>

static const struct option_def clean_options[] = {
	{ .name = "kept", OPTION_FLAG(struct clean_config, kept), .help = "Also remove what --keep left" },
	{ .name = "other-hosts",
	  OPTION_FLAG(struct clean_config, other_hosts),
	  .help = "Also remove what other hosts made; be sure that their runs are over" },
	{ .name = "dry-run",
	  OPTION_FLAG(struct clean_config, dry_run),
	  .help = "Only say what would be removed" },
	{ .name = "timeout",
	  OPTION_DURATION(struct clean_config, timeout_ns, NS_PER_MS),
	  .initial = "30s",
	  .help = "The longest that one call may take" },
	{ 0 },
};

static void print_areas(const json_t *areas, bool dry_run)
{
	for (size_t i = 0; i < json_array_size(areas); i++) {
		const json_t *area = json_array_get(areas, i);
		char *reason = text_printable(json_get_text(area, "reason"));

		if (json_get_flag(area, "removed"))
			printf("%s %s\n", dry_run ? "would remove" : "removed", json_get_text(area, "name"));
		else
			printf("left %s: %s\n", json_get_text(area, "name"), reason);
		free(reason);
	}
}

/* Messages name what a run left, so people give that very name. */
static bool is_area(const char *path)
{
	char *copy = xstrdup(path);
	bool is = text_matches(AREA_PREFIX "????????????", basename(copy));

	free(copy);
	return is;
}

static int clean(const struct arguments *args, struct error *err)
{
	struct clean_config config = { 0 };
	struct interrupts interrupts = { 0 };

	if (args->operand_count != 1) {
		error_usage(err, "name one directory or share: sharebench clean TARGET");
		return EXIT_USAGE;
	}
	if (!option_apply(clean_options, args->settings, &config, err))
		return EXIT_USAGE;

	struct target *target = target_new(args->operands[0], args->settings, err);
	json_t *areas = json_array();
	bool ok = target && (!target->ops->find_credentials || target->ops->find_credentials(target, err));

	interrupts_hold();
	ok = ok && (area_clean(target, &config, &interrupts, areas, err) ||
		    error_wrap(err, "%s", target->url.shown));
	print_areas(areas, config.dry_run);
	if (ok && !json_array_size(areas))
		printf("there is no work area to remove%s\n",
		       is_area(target->url.path) ? " in it; name the directory that holds it" : "");
	json_decref(areas);
	target_free(target);
	return interrupts.signal ? EXIT_SIGNAL + interrupts.signal : ok ? EXIT_VALID : exit_status_of(err);
}

const struct command clean_command = {
	.name = "clean",
	.operands = "TARGET",
	.summary = "Remove the work directories of runs that were killed",
	.examples = "  sharebench clean smb://me@nas/media\n"
		    "  sharebench clean /tank/media --kept --dry-run\n"
		    "\n"
		    "It removes only directories that bear sharebench's name and marker.\n",
	.main_options = "kept other-hosts dry-run credentials",
	.options = clean_options,
	.connects = true,
	.run = clean,
};
