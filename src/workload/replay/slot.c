/* SPDX-License-Identifier: MIT */
/* A client's open files. The smb and nfs verbs have paths where targets need handles, so their files are
 * opened when they are first used, and kept open for as long as there is room. */
#include "workload/replay/player.h"

#include <string.h>

size_t player_slot_count(const struct replay *replay)
{
	return replay->program->handle_count + 1 +
	       (replay->program->by_name && replay->stores ? NAMED_SLOTS : 0);
}

enum status slot_open(struct player *p, struct slot *slot, enum disposition disposition, unsigned flags)
{
	enum status status =
		p->client->ops->open(p->client->session, slot->file, p->path, disposition, flags);

	/* Where nothing is stored nothing is open either, and no close may be added to the traffic. */
	slot->open = status == STATUS_OK && p->replay->stores;
	if (slot->open && p->shadow)
		slot->shadow = shadow_open(p->shadow, p->path, disposition);
	return status;
}

enum status slot_close(struct player *p, struct slot *slot)
{
	shadow_close(slot->shadow);
	slot->shadow = NULL;
	slot->open = false;
	slot->holds = 0;
	return p->client->ops->close(p->client->session, slot->file);
}

bool slot_discard(struct player *p, struct slot *slot)
{
	client_watch(p->client, OP_CLOSE);

	enum status status = slot_close(p, slot);

	client_unwatch(p->client);
	return !client_aborted(p->client) && client_expect(p->client, status, STATUS_OK);
}

static struct slot *named_slots(const struct player *p)
{
	return p->slots + p->program->handle_count + 1;
}

/* The slot that has the file open; else a free one; else the one unused for longest; else NULL. */
static struct slot *choose_slot(struct player *p, bool *found)
{
	struct slot *slots = named_slots(p), *best = NULL;
	size_t size = strlen(p->path) + 1;

	for (struct slot *slot = slots; slot < slots + NAMED_SLOTS; slot++) {
		*found = slot->open && slot->name.length == size &&
			 memcmp(slot->name.data, p->path, size) == 0;
		if (*found)
			return slot;
		if (!slot->holds &&
		    (!best || (best->open && (!slot->open || slot->last_use < best->last_use))))
			best = slot;
		if (!slot->last_use)
			break;
	}
	return best;
}

enum status slot_by_name(struct player *p, const struct op *op, struct slot **chosen)
{
	bool found, stable = op->flags & OP_STABLE;
	struct slot *slot = *chosen = choose_slot(p, &found);

	if (!slot) {
		error_set(&p->client->session->detail,
			  "%d files are open or locked by name already; close some", NAMED_SLOTS);
		return STATUS_FAILED;
	}
	slot->last_use = ++p->uses;
	if (found && op->kind != OP_OPEN && (op->kind != OP_WRITE || slot->stable == stable || slot->holds))
		return STATUS_OK;
	if (op->kind == OP_CLOSE)
		return STATUS_INVALID_HANDLE;

	enum status status = slot->open ? slot_close(p, slot) : STATUS_OK;

	slot->stable = stable;
	slot->name.length = 0;
	buffer_append(&slot->name, p->path, strlen(p->path) + 1);
	if (status != STATUS_OK || op->kind == OP_OPEN)
		return status;
	return slot_open(p, slot, DISPOSITION_OPEN,
			 (stable ? OPEN_WRITE_THROUGH : 0) | (op->kind == OP_TOUCH ? 0 : OPEN_NOT_DIRECTORY));
}

enum status slot_release_names(struct player *p, const char *path)
{
	struct slot *slots = named_slots(p);
	size_t length = strlen(path);

	for (struct slot *slot = slots; slot < slots + NAMED_SLOTS && slot->last_use; slot++) {
		const char *name = (const char *)slot->name.data;

		if (slot->open && strncmp(name, path, length) == 0 &&
		    (!name[length] || name[length] == '/')) {
			enum status status = slot_close(p, slot);

			if (status != STATUS_OK)
				return status;
		}
	}
	return STATUS_OK;
}
