/* SPDX-License-Identifier: MIT */
/* Makes the call of one line, and compares the outcome with the load's. This is the timed loop: it parses
 * nothing, and allocates only under --verify and for a name longer than any before it. */
#include "workload/replay/player.h"

#include "loadfile/formula.h"

#include <string.h>

enum { STREAM_BLOCK = 4096 };

/* One line's call, with all that varies worked out. */
struct request {
	const struct op *op;
	struct slot *slot;
	uint64_t offset, size;
	uint32_t amount; /* the outcome: bytes or entries */
	struct content content;
};

static bool uses_file(const struct op *op)
{
	return 1U << op->kind &
	       (1U << OP_OPEN | 1U << OP_CLOSE | 1U << OP_READ | 1U << OP_WRITE | 1U << OP_FLUSH |
		1U << OP_FSTAT | 1U << OP_TOUCH | 1U << OP_LOCK | 1U << OP_UNLOCK);
}

static bool removes_name(const struct op *op)
{
	return 1U << op->kind & (1U << OP_UNLINK | 1U << OP_RMDIR | 1U << OP_DELTREE | 1U << OP_RENAME);
}

static bool may_succeed(const struct op *op)
{
	return op->expected == STATUS_OK || op->expected == STATUS_ANY;
}

static void set_place(struct player *p, const struct op *op, uint32_t line)
{
	if (op->kind == OP_RENAME)
		player_spell(p, p->program->paths[op->new_path].text, p->new_path);
	if (op->path == p->spelled) {
		p->client->meter->line = line;
		return;
	}
	p->spelled = op->path;
	player_spell(p, p->program->paths[op->path].text, p->path);
	client_set_place(p->client, line, p->path);
}

static void work_out_range(struct player *p, struct request *r)
{
	if (r->op->formula) {
		const struct formula *formulas = &p->program->formulas[r->op->formula - 1];
		struct formula_inputs inputs = { &p->client->random, p->previous_offset, p->client->number,
						 p->replay->clients };

		r->offset = formula_value(&formulas[0], &inputs) % PROGRAM_OFFSET_MAX;
		inputs.previous = p->previous_size;
		r->size = formula_value(&formulas[1], &inputs);
	}
	p->previous_offset = r->offset;
	p->previous_size = r->size;
}

/* Each write takes the next part of the client's own stream, so no block is ever written twice. The part
 * starts at the same place in a block as the write does, which keeps --compress and --dedup true. */
static void make_data(struct player *p, struct request *r)
{
	uint64_t start = p->written + r->offset % STREAM_BLOCK;

	r->content = (struct content){ p->pattern, (p->pattern ? 0 : start) - r->offset };
	content_fill(&r->content, p->replay->payload, p->client->number, r->offset, p->buffer,
		     (size_t)r->size);
	p->written = (start + r->size + STREAM_BLOCK - 1) / STREAM_BLOCK * STREAM_BLOCK;
}

static enum status open_file(struct player *p, struct request *r)
{
	const struct op *op = r->op;
	enum disposition disposition = op->disposition;
	unsigned flags = op->flags & OP_DIRECTORY	? OPEN_DIRECTORY
			 : op->flags & OP_NOT_DIRECTORY ? OPEN_NOT_DIRECTORY
							: 0;

	/* As with Mkdir, another client may have made a directory that all of them share. */
	if (flags == OPEN_DIRECTORY && disposition == DISPOSITION_CREATE && op->expected == STATUS_OK &&
	    !p->root_length && !p->program->paths[op->path].own)
		disposition = DISPOSITION_OPEN_IF;

	enum status status = slot_open(p, r->slot, disposition, flags);

	r->slot->holds = r->slot->open && !flags; /* by OPEN, but not by CREATE3 */
	return status;
}

static enum status transfer(struct player *p, struct request *r)
{
	const struct op *op = r->op;
	struct client *client = p->client;
	struct io io = { .file = r->slot->file,
			 .offset = r->offset,
			 .size = (uint32_t)r->size,
			 .write = op->kind == OP_WRITE,
			 .discard = op->kind == OP_READ && !p->shadow,
			 .data = p->buffer };

	if (p->replay->feigns_reads && !io.write)
		io.size = may_succeed(op) ? (uint32_t)min_u64(io.size, op->result) : 0;

	enum status status = client->ops->transfer(client->session, &io);

	if (status != STATUS_OK)
		return status;
	r->amount = p->replay->stores || may_succeed(op) ? io.done : 0;
	/* A file that is held open could not be opened again to write through. */
	if ((op->flags & OP_STABLE) && p->replay->stores && !r->slot->stable)
		return client->ops->flush(client->session, io.file);
	return STATUS_OK;
}

static enum status list(struct player *p, struct request *r)
{
	char *slash = strrchr(p->path, '/');
	struct listing listing = { .pattern = slash ? slash + 1 : p->path,
				   .most = (uint32_t)r->size,
				   .expected = r->op->result == RESULT_ANY ? 2 : r->op->result };

	if (slash)
		*slash = 0;

	enum status status = p->client->ops->list(p->client->session, slash ? p->path : "", &listing);

	if (slash)
		*slash = '/';
	r->amount = listing.count;
	return status;
}

static enum status change_lock(struct player *p, struct request *r)
{
	const struct target_ops *ops = p->client->ops;
	bool takes = r->op->kind == OP_LOCK;
	enum status status =
		(takes ? ops->lock : ops->unlock)(p->client->session, r->slot->file, r->offset, r->size);

	if (status == STATUS_OK && takes)
		r->slot->holds++;
	else if (status == STATUS_OK && r->slot->holds)
		r->slot->holds--;
	return status;
}

static enum status issue(struct player *p, struct request *r)
{
	const struct target_ops *ops = p->client->ops;
	struct session *session = p->client->session;
	struct space space;

	switch ((enum op_kind)r->op->kind) {
	case OP_OPEN:
		return open_file(p, r);
	case OP_CLOSE:
		return slot_close(p, r->slot);
	case OP_READ:
	case OP_WRITE:
		return transfer(p, r);
	case OP_FLUSH:
		return ops->flush(session, r->slot->file);
	case OP_STAT:
		return ops->stat(session, p->path, r->op->level, NULL);
	case OP_FSTAT:
		return ops->fstat(session, r->slot->file, r->op->level, NULL);
	case OP_STATFS:
		return ops->statfs(session, &space);
	case OP_TOUCH:
		return ops->touch(session, r->slot->file);
	case OP_LIST:
		return list(p, r);
	case OP_UNLINK:
		return ops->unlink(session, p->path);
	case OP_RENAME:
		return ops->rename(session, p->path, p->new_path);
	case OP_MKDIR:
		return ops->mkdir(session, p->path);
	case OP_RMDIR:
		return ops->rmdir(session, p->path);
	case OP_DELTREE:
		return client_deltree(p->client, p->path);
	case OP_LOCK:
	case OP_UNLOCK:
		return change_lock(p, r);
	default:
		return ops->echo(session);
	}
}

/* The opens and closes that verbs without handles need are part of the call. */
static enum status settle_names(struct player *p, struct request *r)
{
	if (r->op->flags & OP_BY_NAME)
		return slot_by_name(p, r->op, &r->slot);

	enum status status = removes_name(r->op) ? slot_release_names(p, p->path) : STATUS_OK;

	return status == STATUS_OK && r->op->kind == OP_RENAME ? slot_release_names(p, p->new_path) : status;
}

static bool verify(struct player *p, const struct request *r)
{
	struct error err;

	if (r->op->kind == OP_WRITE)
		shadow_write(r->slot->shadow, r->offset, r->amount, &r->content);
	else if (r->op->kind == OP_RENAME)
		shadow_rename(p->shadow, p->path, p->new_path);
	else if (removes_name(r->op))
		shadow_remove(p->shadow, p->path, r->op->kind == OP_DELTREE);
	else if (r->op->kind == OP_READ &&
		 !shadow_check(p->shadow, r->slot->shadow, r->offset, r->size, p->buffer, r->amount, &err))
		return client_fail(p->client, "%s", err.message);
	return true;
}

static bool check_success(struct player *p, struct request *r)
{
	const struct op *op = r->op;
	uint64_t expected = op->kind == OP_WRITE	? r->size
			    : op->expected == STATUS_OK ? op->result
							: RESULT_ANY;

	if (expected != RESULT_ANY && r->amount != expected)
		return client_expect_amount(p->client, r->amount, expected,
					    op->kind == OP_LIST ? "entries" : "bytes");
	if (p->shadow && !verify(p, r))
		return false;
	if (op->kind == OP_OPEN && !may_succeed(op))
		return slot_discard(p, r->slot);
	return op->kind != OP_DELTREE || player_make_homes(p);
}

static bool check(struct player *p, struct request *r, enum status status)
{
	struct error *detail = &p->client->session->detail;
	enum status expected = r->op->expected;

	if (!p->replay->stores)
		return status == STATUS_OK || client_expect(p->client, status, STATUS_ANY);
	if (r->op->kind == OP_MKDIR && status == STATUS_EXISTS && expected == STATUS_OK)
		expected = STATUS_EXISTS;
	else if (status == STATUS_EXISTS && expected == STATUS_OK && p->passes && !*detail->message)
		error_set(detail, "an earlier pass left it there; end the load with Deltree");
	if ((status != STATUS_OK || expected != STATUS_OK) && !client_expect(p->client, status, expected))
		return false;
	return status != STATUS_OK || check_success(p, r);
}

static struct call begin(struct player *p, const struct op *op, size_t step)
{
	if (!p->client->plan->paced || p->program->times_ns[step] == TIME_NONE)
		return client_begin(p->client, op->kind);

	uint64_t wait_ns = max_u64(p->program->times_ns[step], p->origin_time_ns) - p->origin_time_ns;
	double scaled_ns = (double)wait_ns * p->replay->time_scale;

	return client_begin_at(p->client, op->kind,
			       p->origin_ns + (scaled_ns < 0x1p62 ? (uint64_t)scaled_ns : UINT64_C(1) << 62));
}

bool player_call(struct player *p, const struct op *op, size_t step)
{
	struct request r = {
		.op = op, .slot = &p->slots[op->handle], .offset = op->offset, .size = op->size
	};
	bool stores = p->replay->stores, moves_data = op->kind == OP_READ || op->kind == OP_WRITE;

	if (op->kind == OP_OPEN) {
		if (!may_succeed(op))
			r.slot = &p->slots[p->program->handle_count];
	} else if (stores && !r.slot->open && uses_file(op) && !(op->flags & OP_BY_NAME)) {
		/* Its open failed, and that was allowed. */
		struct call skipped = begin(p, op, step);

		client_end(p->client, &skipped, STATUS_SKIPPED, 0);
		return true;
	}
	set_place(p, op, p->program->steps[step].line);
	if (moves_data || op->kind == OP_LOCK || op->kind == OP_UNLOCK)
		work_out_range(p, &r);
	if (op->kind == OP_WRITE && stores)
		make_data(p, &r);

	struct call call = begin(p, op, step);
	enum status status = p->program->by_name && stores ? settle_names(p, &r) : STATUS_OK;

	if (status == STATUS_OK)
		status = issue(p, &r);
	client_end(p->client, &call, status, moves_data ? r.amount : 0);
	return check(p, &r, status);
}
