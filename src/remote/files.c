/* SPDX-License-Identifier: MIT */
/* Finds, on the server, the work area that a client made through the share, and evicts its files. It opens
 * them only to read, and follows no symlink. */
#include "os/cache.h"
#include "probe/probe.h"
#include "remote/agent.h"
#include "trial/area.h"
#include "trial/chore.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 16 };

struct survey {
	uint64_t file_bytes, resident_bytes;
	bool hidden; /* some file's state could not be seen */
};

struct entries {
	struct listing listing;
	json_t *found; /* name -> whether it is a directory */
};

char *agent_target_name(const char *directory)
{
	return xasprintf("%s%s", *directory != '/' ? "./" : directory[1] == '/' ? "/." : "", directory);
}

static bool visit_area(const struct area_visit *visit, bool (*work)(struct chore *, struct error *),
		       json_t *reply, struct error *err)
{
	if (strncmp(visit->area, AREA_PREFIX, strlen(AREA_PREFIX)) != 0 || strchr(visit->area, '/'))
		return error_set(err, "\"%s\" is not a work area", visit->area);

	char *name = agent_target_name(visit->directory);
	struct target *target = target_new(name, NULL, err);
	struct chore chore = { .target = target,
			       .timeout_ns = visit->timeout_ns,
			       .interrupts = visit->interrupts,
			       .work = work,
			       .arg = visit };
	bool ok = target && chore_run(&chore, err);

	if (!ok && err->kind == ERROR_USAGE && chore.last_call == CALL_CONNECT) /* a URL is no use here */
		error_usage(err,
			    "%.*s; write HOST:DIR, with the directory that the share stands for on that host",
			    (int)strcspn(err->message, ";"), err->message);
	json_object_update(reply, chore.reply);
	json_decref(chore.reply);
	target_free(target);
	free(name);
	return ok;
}

/* The name is random and seconds old, so to find it is proof. */
static bool find(struct chore *chore, struct error *err)
{
	const struct area_visit *visit = chore->arg;
	struct file_info info = { 0 };

	chore_watch(chore, OP_STAT, visit->area);

	enum status status = chore->session->ops->stat(chore->session, visit->area, 0, &info);

	if (status_is_missing(status) || (status == STATUS_OK && !info.directory))
		return error_usage(err, "it is not the directory behind the share: a directory that was just "
					"made through the share is not in it; name the share's own path");
	if (!chore_check(chore, status, err))
		return false;
	probe_directory("", visit->directory, json_member_object(chore->reply, "conditions"),
			json_member_object(chore->reply, "unmeasured"));
	return true;
}

bool agent_find_area(const struct area_visit *visit, json_t *reply, struct error *err)
{
	return visit_area(visit, find, reply, err);
}

static void evict_file(struct chore *chore, const char *path, struct survey *survey)
{
	struct session *session = chore->session;
	struct file *file = xcalloc(1, session->ops->file_size);
	struct file_info info = { 0 };
	uint64_t resident = 0;

	chore_watch(chore, OP_FLUSH, path);
	if (session->ops->open(session, file, path, DISPOSITION_OPEN, OPEN_READ_ONLY | OPEN_NOT_DIRECTORY) ==
	    STATUS_OK) {
		int fd = session->ops->descriptor(file);

		cache_evict(fd);
		survey->hidden |= session->ops->fstat(session, file, 0, &info) != STATUS_OK ||
				  !cache_resident(fd, info.size, &resident) || !cache_is_only_one(fd);
		survey->file_bytes += info.size;
		survey->resident_bytes += resident;
		session->ops->close(session, file);
	} else {
		survey->hidden = true;
	}
	free(file);
}

static void note_entry(struct listing *listing, const char *name, bool directory)
{
	json_object_set_new_nocheck(CONTAINER_OF(listing, struct entries, listing)->found, name,
				    json_boolean(directory));
}

static void evict_tree(struct chore *chore, const char *path, unsigned depth, struct survey *survey)
{
	struct entries entries = { { .pattern = "*", .most = UINT32_MAX, .visit = note_entry },
				   json_object() };
	const char *name;
	json_t *is_directory;

	chore_watch(chore, OP_LIST, path);
	survey->hidden |= depth == DEEPEST ||
			  chore->session->ops->list(chore->session, path, &entries.listing) != STATUS_OK;
	json_object_foreach(entries.found, name, is_directory) {
		char *below = xasprintf("%s/%s", path, name);

		if (json_is_true(is_directory))
			evict_tree(chore, below, depth + 1, survey);
		else if (strcmp(name, AREA_MARKER) != 0)
			evict_file(chore, below, survey);
		free(below);
	}
	json_decref(entries.found);
}

static bool evict(struct chore *chore, struct error *err)
{
	struct survey survey = { 0 };
	enum cache_state state = CACHE_UNVERIFIED;

	(void)err;
	evict_tree(chore, ((const struct area_visit *)chore->arg)->area, 0, &survey);
	if (survey.file_bytes && survey.resident_bytes >= survey.file_bytes / 10 * 9)
		state = CACHE_WARM;
	else if (survey.file_bytes && !survey.hidden && survey.resident_bytes <= survey.file_bytes / 100)
		state = CACHE_COLD;
	json_set_count(chore->reply, "cache", state);
	json_set_count(chore->reply, "file_bytes", survey.file_bytes);
	json_set_count(chore->reply, "resident_bytes", survey.resident_bytes);
	return true;
}

bool agent_evict_area(const struct area_visit *visit, json_t *reply, struct error *err)
{
	return visit_area(visit, evict, reply, err);
}
