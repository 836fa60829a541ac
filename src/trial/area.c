/* SPDX-License-Identifier: MIT */
/* Makes and removes a trial's work area. */
#include "trial/area.h"

#include "base/units.h"
#include "probe/probe.h"
#include "trial/chore.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool needs_area(const struct trial *trial)
{
	return trial->target->ops->caps & TARGET_STORES && !trial->plan->read_only;
}

static bool measure_space(struct chore *chore, struct space *space, struct error *err)
{
	chore_watch(chore, OP_STATFS, "");
	return chore_check(chore, chore->session->ops->statfs(chore->session, space), err);
}

static bool check_space(struct chore *chore, const struct trial *trial, struct error *err)
{
	struct space space;

	if (!measure_space(chore, &space, err))
		return false;
	if (!space.total_bytes) /* some file systems do not say */
		return true;

	uint64_t floor = trial->config.min_free != UINT64_MAX ? trial->config.min_free
							      : min_u64(space.total_bytes / 20, GIB);

	json_set_count(chore->reply, "free", space.free_bytes);
	json_set_count(chore->reply, "floor", floor);
	return (space.free_bytes >= floor && space.free_bytes - floor >= trial->needed_bytes) ||
	       error_set(err,
			 "too little free space: the run needs %s and keeps %s free, and there is %s; "
			 "free some, or use fewer clients or a smaller --size",
			 format_size(trial->needed_bytes).text, format_size(floor).text,
			 format_size(space.free_bytes).text);
}

static bool write_marker(struct chore *chore, const struct trial *trial, struct error *err)
{
	char *path = xasprintf("%s/" AREA_MARKER, trial->area);
	char *text = xasprintf(AREA_MARKER_TITLE "host=%s\nprocess=%ld\nstarted=%s\nkept=%s\n",
			       system_host_name().text, (long)getppid(),
			       json_get_text(trial->record, "started"), trial->config.keep ? "yes" : "no");
	bool ok = chore_write_file(chore, path, text, err);

	free(path);
	free(text);
	if (ok)
		return true;
	if (!strchr(err->message, ';')) /* the target had no advice of its own */
		error_hint(err,
			   "check this user's rights and quota, and any list of forbidden names, such as "
			   "Samba's \"veto files\"");
	return error_wrap(err, "cannot mark the work directory");
}

static bool make_area(struct chore *chore, const struct trial *trial, struct error *err)
{
	chore_watch(chore, OP_MKDIR, trial->area);

	enum status status = chore->session->ops->mkdir(chore->session, trial->area);
	bool has_advice = chore->session->detail.message[0];

	json_set_flag(chore->reply, "made", status == STATUS_OK || status == STATUS_BROKEN);
	if (chore_check(chore, status, err))
		return write_marker(chore, trial, err);
	error_wrap(err, "cannot make a work directory%s",
		   status == STATUS_READ_ONLY ? " on a read-only target" : "");
	return !has_advice && error_hint(err, "choose a directory or share where this user may write");
}

static void probe_target(struct chore *chore)
{
	json_t *conditions = json_member_object(chore->reply, "conditions");
	json_t *unmeasured = json_member_object(chore->reply, "unmeasured");
	const char *address = json_get_text(json_object_get(chore->reply, "negotiated"), "server_address");

	chore_watch(chore, OP_STATFS, "");
	if (chore->session->ops->caps & TARGET_KERNEL)
		probe_directory("", chore->target->url.path, conditions, unmeasured);
	else if (*address)
		probe_route("", address, conditions, unmeasured);
}

static void describe_target(struct chore *chore)
{
	const struct target_ops *ops = chore->session->ops;

	if (ops->describe)
		ops->describe(chore->session, json_member_object(chore->reply, "negotiated"),
			      json_member_array(chore->reply, "warnings"));
	probe_target(chore);
}

static bool open_work(struct chore *chore, struct error *err)
{
	const struct trial *trial = chore->arg;

	describe_target(chore);
	return !needs_area(trial) || (check_space(chore, trial, err) && make_area(chore, trial, err));
}

static struct chore chore_for(const struct trial *trial, bool (*work)(struct chore *, struct error *))
{
	return (struct chore){ .target = trial->target,
			       .timeout_ns = trial->config.timeout_ns,
			       .interrupts = trial->interrupts,
			       .work = work,
			       .arg = trial };
}

static void take_findings(struct trial *trial, struct chore *chore)
{
	trial->stuck = chore->stuck;
	json_object_update(trial->conditions, json_object_get(chore->reply, "conditions"));
	json_object_update(trial->unmeasured, json_object_get(chore->reply, "unmeasured"));
	trial->free_before = json_get_count(chore->reply, "free");
	trial->floor = json_get_count(chore->reply, "floor");
	json_object_update(json_member_object(trial->record, "negotiated"),
			   json_object_get(chore->reply, "negotiated"));
	json_array_extend(json_member_array(trial->record, "warnings"),
			  json_object_get(chore->reply, "warnings"));
	json_decref(chore->reply);
}

bool trial_open(struct trial *trial, struct error *err)
{
	struct chore chore = chore_for(trial, open_work);
	uint64_t tag;

	system_random(&tag, sizeof(tag));
	if (needs_area(trial))
		snprintf(trial->area, sizeof(trial->area), AREA_PREFIX "%012llx",
			 (unsigned long long)(tag >> 16));

	bool ok = chore_run(&chore, err);

	/* Without a reply it may have been made, unless the worker never got as far as to try. */
	if (chore.reply ? !json_get_flag(chore.reply, "made")
			: chore.last_call == CALL_CONNECT || chore.last_call == OP_STATFS)
		trial->area[0] = '\0';
	take_findings(trial, &chore);
	return ok;
}

static bool join_work(struct chore *chore, struct error *err)
{
	const struct trial *trial = chore->arg;
	struct file_info info = { 0 };

	describe_target(chore);
	if (!trial->area[0])
		return true;
	chore_watch(chore, OP_STAT, trial->area);

	enum status status = chore->session->ops->stat(chore->session, trial->area, 0, &info);

	json_set_flag(chore->reply, "seen", status == STATUS_OK);
	return status_is_missing(status) || chore_check(chore, status, err);
}

bool trial_join(struct trial *trial, const char *area, struct error *err)
{
	struct chore chore = chore_for(trial, join_work);

	snprintf(trial->area, sizeof(trial->area), "%s", area);

	bool ok = chore_run(&chore, err);

	if (!json_get_flag(chore.reply, "seen"))
		trial->area[0] = '\0';
	take_findings(trial, &chore);
	return ok;
}

/* Others may be writing too, so only a loss near the size of our own files is worth a word. */
static bool is_large_loss(const struct trial *trial, uint64_t free_bytes)
{
	return free_bytes + max_u64(trial->written_bytes / 2, 8 * MIB) < trial->free_before &&
	       trial->written_bytes >= 8 * MIB;
}

static bool close_work(struct chore *chore, struct error *err)
{
	const struct trial *trial = chore->arg;
	const uint64_t pause_ns = 200 * NS_PER_MS;
	struct space space;
	int tries = 0;

	/* A server takes a moment to close the files of clients that were killed. */
	while (!chore_remove_tree(chore, trial->area, AREA_MARKER, err)) {
		if (++tries == 5 || meter_failed(chore->crew.meter->control))
			return false;
		clock_sleep_ns(pause_ns);
	}
	/* Some file systems free space a little later. */
	for (tries = 0; measure_space(chore, &space, err) && is_large_loss(trial, space.free_bytes);
	     tries++) {
		if (tries == 3) {
			json_set_count(chore->reply, "lost", trial->free_before - space.free_bytes);
			break;
		}
		clock_sleep_ns(pause_ns);
	}
	return true;
}

static bool remove_area(struct trial *trial, json_t *warnings, struct error *err)
{
	struct chore chore = chore_for(trial, close_work);

	/* The Ctrl-C that ended the trial does not end the cleaning; one more does. */
	chore.interrupts_borne = trial->interrupts ? (unsigned)max_u64(trial->interrupts->count, 1) : 0;
	if (trial->stuck)
		chore.first_timeout_ns = min_u64(chore.timeout_ns, 2 * NS_PER_S);

	bool ok = chore_run(&chore, err);

	if (!ok && !chore.reply && !chore.stuck) /* the worker itself was lost */
		ok = chore_run(&chore, err);
	trial->stuck = chore.stuck;
	if (json_get_count(chore.reply, "lost"))
		json_add_once(warnings,
			      "%s of space did not come back after the test files were removed; "
			      "btrfs and ZFS give it back a little later; if it stays away, and nothing else "
			      "wrote that much, look in the recycle bin and the snapshots",
			      format_size(json_get_count(chore.reply, "lost")).text);
	json_decref(chore.reply);
	return ok;
}

bool trial_close(struct trial *trial, struct error *err)
{
	json_t *warnings = json_member_array(trial->record, "warnings");
	const char *url = trial->target->url.shown;

	if (!trial->area[0])
		return true;
	if (!trial->config.keep && remove_area(trial, warnings, err)) {
		trial->area[0] = '\0';
		return true;
	}
	json_set_text(trial->record, "work_area", trial->area);
	if (trial->config.keep) {
		json_add_once(
			warnings,
			"the test files are kept in %s under %s; \"sharebench clean --kept\" removes them",
			trial->area, url);
		return true;
	}
	error_wrap(err, "%s is left under %s, and \"sharebench clean\" can remove it later", trial->area,
		   url);
	json_add_once(warnings, "%s", err->message);
	return false;
}
