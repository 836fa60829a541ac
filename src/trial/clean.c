/* SPDX-License-Identifier: MIT */
/* Finds the work areas that runs left behind. No data is ever removed but from a directory with our name and
 * our marker. */
#include "os/clock.h"
#include "trial/area.h"
#include "trial/chore.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { AREA_TAG_DIGITS = 12 };

struct candidates {
	struct listing listing;
	json_t *names;
};

static void note_candidate(struct listing *listing, const char *name, bool directory)
{
	size_t prefix = strlen(AREA_PREFIX);

	if (directory && strncmp(name, AREA_PREFIX, prefix) == 0 && name[prefix] &&
	    !name[prefix + strspn(name + prefix, "0123456789abcdef")])
		json_array_append_new(CONTAINER_OF(listing, struct candidates, listing)->names,
				      json_string(name));
}

static bool marker_says(const char *marker, const char *key, const char *value)
{
	char *line = xasprintf("\n%s=%s\n", key, value);
	bool found = strstr(marker, line);

	free(line);
	return found;
}

static bool is_running(const char *marker)
{
	const char *line = strstr(marker, "\nprocess=");
	long pid = line ? strtol(line + strlen("\nprocess="), NULL, 10) : 0;

	return pid <= 0 || pid > INT32_MAX || kill((pid_t)pid, 0) == 0 || errno == EPERM;
}

/* Why an area must stay, or NULL. */
static const char *reason_to_stay(const char *marker, const struct clean_config *config)
{
	bool ours = marker_says(marker, "host", system_host_name().text);

	if (strncmp(marker, AREA_MARKER_TITLE, strlen(AREA_MARKER_TITLE)) != 0)
		return "it has no marker of ours";
	if (ours && is_running(marker))
		return "its run is still going";
	if (!ours && !config->other_hosts)
		return "another host made it; if that run is over, add --other-hosts";
	if (!marker_says(marker, "kept", "no") && !config->kept)
		return "it was kept on purpose; add --kept";
	return NULL;
}

struct contents {
	struct listing listing;
	size_t count;
};

static void count_entry(struct listing *listing, const char *name, bool directory)
{
	(void)name, (void)directory;
	CONTAINER_OF(listing, struct contents, listing)->count++;
}

/* Whether it holds nothing, or only a marker with nothing in it. */
static bool is_bare(struct chore *chore, const char *name, const char *marker_path)
{
	struct contents contents = { { .pattern = "*", .most = 8, .visit = count_entry } };
	struct error absent;
	char marker[2];
	bool marked = chore_read_file(chore, marker_path, marker, sizeof(marker), &absent);

	chore_watch(chore, OP_LIST, name);

	enum status status = chore->session->ops->list(chore->session, name, &contents.listing);

	return !*marker && (status == STATUS_OK || status == STATUS_NO_MATCH) && contents.count == marked;
}

/* A run that dies as it makes or removes its area leaves it bare. A living run's is so only for a moment. */
static bool stays_bare(struct chore *chore, const char *name, const char *marker_path)
{
	if (strlen(name) != strlen(AREA_PREFIX) + AREA_TAG_DIGITS || !is_bare(chore, name, marker_path))
		return false;
	clock_sleep_ns(min_u64(chore->timeout_ns / 2, NS_PER_S));
	return is_bare(chore, name, marker_path);
}

static bool remove_bare(struct chore *chore, const char *name, const char *marker_path, struct error *err)
{
	chore_watch(chore, OP_RMDIR, name);
	chore->session->ops->unlink(chore->session, marker_path);
	return chore_check(chore, chore->session->ops->rmdir(chore->session, name), err);
}

static bool clean_one(struct chore *chore, const char *name, struct error *err)
{
	const struct clean_config *config = chore->arg;
	char marker[1024], *path = xasprintf("%s/" AREA_MARKER, name);
	json_t *area = json_pack("{ss}", "name", name);

	chore_read_file(chore, path, marker, sizeof(marker), err); /* one that cannot be read is none */

	bool bare = !*marker && stays_bare(chore, name, path);
	const char *reason = bare ? NULL : reason_to_stay(marker, config);
	bool ok = reason || config->dry_run ||
		  (bare ? remove_bare(chore, name, path, err)
			: chore_remove_tree(chore, name, AREA_MARKER, err));

	free(path);
	json_set_flag(area, "removed", ok && !reason);
	json_set_text(area, "reason", ok ? reason : err->message);
	json_array_append_new(json_member_array(chore->reply, "areas"), area);
	return ok;
}

static bool clean_work(struct chore *chore, struct error *err)
{
	struct candidates found = { { .pattern = AREA_PREFIX "*", .most = 100000, .visit = note_candidate },
				    json_array() };
	size_t failures = 0;

	chore_watch(chore, OP_LIST, "");

	enum status status = chore->session->ops->list(chore->session, "", &found.listing);
	bool listed = status_is_missing(status) || chore_check(chore, status, err);

	for (size_t i = 0; listed && i < json_array_size(found.names); i++)
		failures += !clean_one(chore, json_string_value(json_array_get(found.names, i)), err);
	json_decref(found.names);
	return listed &&
	       (!failures || error_set(err, "%zu of the work areas could not be removed", failures));
}

bool area_clean(const struct target *target, const struct clean_config *config, struct interrupts *interrupts,
		json_t *areas, struct error *err)
{
	struct chore chore = { .target = target,
			       .timeout_ns = config->timeout_ns,
			       .interrupts = interrupts,
			       .work = clean_work,
			       .arg = config };

	if (!(target->ops->caps & TARGET_STORES))
		return error_usage(err, "this target holds no files; name a directory or a share");

	bool ok = chore_run(&chore, err);

	json_array_extend(areas, json_object_get(chore.reply, "areas"));
	json_decref(chore.reply);
	return ok;
}
