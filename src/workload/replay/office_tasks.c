/* SPDX-License-Identifier: MIT */
/* What happens in the office load. Every round has the same tasks; the seed picks their order, their files,
 * and sizes within narrow classes. So each seed gives the same mix, which is that of a NetBench trace: about
 * 2,000 operations and 10.8 MB in a round. A task leaves the tree as it found it, so any order is sound. */
#include "workload/replay/clerk.h"
#include "workload/replay/office.h"

#include <inttypes.h>

enum { ROUNDS = 64, HELD_ARCHIVES = 4, CROWD = 19, CROWD_EVERY = 4 };

struct task {
	unsigned count; /* in a round */
	void (*play)(struct clerk *c, const struct task *task);
	uint32_t least, most; /* bytes, in the read or write that sets this kind apart */
	unsigned habits;
};

enum habit { ASKS_FIRST = 1, ASKS_HANDLE = 2, TOUCHES = 4, FLUSHES = 8, LOCKS = 16, WRITES_HEADER = 32 };

static uint32_t draw_size(struct clerk *c, const struct task *task)
{
	return clerk_between(c, task->least, task->most);
}

static uint32_t draw_page(struct clerk *c, uint32_t room)
{
	return PAGE * clerk_between(c, 0, (DOCUMENT_SIZE - room) / PAGE);
}

static struct clerk_name some_document(struct clerk *c)
{
	return clerk_document(c, clerk_busy_folder(c));
}

/* Programs make their own files beside a document, or in a folder of their own. */
static unsigned some_folder(struct clerk *c)
{
	return random_below(&c->random, 2) ? clerk_busy_folder(c) : clerk_any_folder(c);
}

static unsigned begin(struct clerk *c, const struct task *task, struct clerk_name name)
{
	if (task->habits & ASKS_FIRST)
		clerk_stat(c, &name);
	return clerk_open(c, &name);
}

static void finish(struct clerk *c, const struct task *task, unsigned handle)
{
	if (task->habits & LOCKS)
		clerk_lock_and_unlock(c, handle);
	if (task->habits & ASKS_HANDLE)
		clerk_fstat(c, handle);
	if (task->habits & FLUSHES)
		clerk_flush(c, handle);
	if (task->habits & TOUCHES)
		clerk_touch(c, handle);
	clerk_close(c, handle);
}

static void glance(struct clerk *c, const struct task *task)
{
	finish(c, task, begin(c, task, some_document(c)));
}

/* Reads the header, and then goes back for a part that it points to. */
static void peek(struct clerk *c, const struct task *task)
{
	unsigned handle = begin(c, task, some_document(c));
	uint32_t size = draw_size(c, task);

	clerk_read(c, handle, 0, size);
	clerk_read(c, handle, clerk_between(c, 1, size - 1), size);
	finish(c, task, handle);
}

static void load(struct clerk *c, const struct task *task)
{
	unsigned handle = begin(c, task, some_document(c));

	for (uint32_t offset = 0; offset < DOCUMENT_SIZE; offset += BULK_READ)
		clerk_read(c, handle, offset, (uint32_t)min_u64(BULK_READ, DOCUMENT_SIZE - offset));
	finish(c, task, handle);
}

/* Reads page after page, with a jump now and then, more often back than forward. */
static void browse(struct clerk *c, const struct task *task)
{
	unsigned handle = begin(c, task, some_document(c));
	const uint32_t last = DOCUMENT_SIZE - PAGE;

	for (uint32_t offset = 0, left = draw_size(c, task) / PAGE; left; left--) {
		uint32_t dice = clerk_between(c, 1, 100);

		clerk_read(c, handle, offset, PAGE);
		offset += PAGE;
		if (offset > last || dice > 72) {
			offset = offset > last || dice > 83 ? clerk_between(c, 0, offset - 1)
							    : clerk_between(c, offset, last);
			offset = (uint32_t)min_u64(last, offset - offset % (dice % 3 ? PAGE : 512));
		}
	}
	finish(c, task, handle);
}

/* Changes a record in place. */
static void edit(struct clerk *c, const struct task *task)
{
	unsigned handle = begin(c, task, some_document(c));
	uint32_t offset = PAGE + draw_page(c, PAGE + (uint32_t)max_u64(task->most, PAGE));

	clerk_read(c, handle, offset, PAGE);
	clerk_write(c, handle, offset, draw_size(c, task));
	if (task->habits & WRITES_HEADER)
		clerk_write(c, handle, 0, PAGE);
	finish(c, task, handle);
}

static void compact_database(struct clerk *c, const struct task *task)
{
	unsigned handle = begin(c, task, clerk_database(c));

	clerk_fill(c, handle, draw_size(c, task));
	finish(c, task, handle);
}

static void write_new(struct clerk *c, const struct task *task, const struct clerk_name *name, uint32_t size)
{
	unsigned handle = clerk_create(c, name);

	if (size) {
		clerk_extend(c, handle, size);
		clerk_fill(c, handle, size);
	}
	finish(c, task, handle);
}

/* Writes a new copy, and swaps it for the old one. */
static void save(struct clerk *c, const struct task *task)
{
	unsigned folder = clerk_busy_folder(c);
	struct clerk_name document = clerk_document(c, folder);
	struct clerk_name copy = clerk_temporary(c, folder, "tmp");
	struct clerk_name backup = clerk_temporary(c, folder, "bak");

	clerk_stat_absent(c, &copy);
	write_new(c, task, &copy, DOCUMENT_SIZE);
	clerk_rename(c, &document, &backup);
	clerk_rename(c, &copy, &document);
	clerk_stat(c, &backup);
	clerk_unlink(c, &backup);
}

static void use_temporary(struct clerk *c, const struct task *task)
{
	struct clerk_name name = clerk_temporary(c, some_folder(c), "tmp");

	clerk_open_absent(c, &name);
	write_new(c, task, &name, draw_size(c, task));
	clerk_stat(c, &name);
	clerk_unlink(c, &name);
}

static void ask(struct clerk *c, const struct task *task __attribute__((unused)))
{
	struct clerk_name name = some_document(c);

	clerk_stat(c, &name);
}

static void ask_in_vain(struct clerk *c, const struct task *task __attribute__((unused)))
{
	struct clerk_name name = clerk_absent(c, clerk_busy_folder(c));

	clerk_stat_absent(c, &name);
}

static void open_in_vain(struct clerk *c, const struct task *task __attribute__((unused)))
{
	struct clerk_name name = clerk_absent(c, some_folder(c));

	clerk_open_absent(c, &name);
}

static void look_in_folder(struct clerk *c, const struct task *task __attribute__((unused)))
{
	clerk_list_folder(c, clerk_any_folder(c));
}

/* The desktop keeps its window up to date. */
static void refresh(struct clerk *c, const struct task *task)
{
	if (task->habits & ASKS_FIRST) {
		clerk_statfs(c);
		clerk_list_work(c);
	}
	clerk_search_in_vain(c);
}

static const struct task tasks[] = {
	{ 25, glance, .habits = ASKS_FIRST },
	{ 22, glance, .habits = ASKS_HANDLE },
	{ 1, glance, .habits = ASKS_HANDLE | LOCKS },
	{ 12, peek, 2, 511 },
	{ 24, peek, 512, PAGE - 1, ASKS_FIRST },
	{ 28, peek, PAGE, PAGE },
	{ 7, peek, PAGE + 1, 4 * PAGE },
	{ 18, load, .habits = ASKS_FIRST },
	{ 5, browse, 55 * PAGE, 55 * PAGE, ASKS_FIRST },

	{ 2, edit, 2, 511, FLUSHES },
	{ 7, edit, 512, PAGE - 1, WRITES_HEADER | TOUCHES },
	{ 15, edit, PAGE, PAGE, WRITES_HEADER | FLUSHES | TOUCHES },
	{ 1, edit, PAGE, PAGE },
	{ 6, edit, PAGE + 1, 4 * PAGE, FLUSHES },
	{ 1, edit, 4 * PAGE + 1, 8 * PAGE, FLUSHES },
	{ 1, compact_database, 15 * BULK_WRITE, 15 * BULK_WRITE },
	{ 1, compact_database, 16 * BULK_WRITE, 16 * BULK_WRITE },
	{ 7, save, .habits = TOUCHES },

	{ 38, use_temporary, 0, 0 },
	{ 3, use_temporary, 2, 511 },
	{ 2, use_temporary, 512, PAGE - 1 },
	{ 5, use_temporary, PAGE, PAGE },
	{ 9, use_temporary, PAGE + 1, 4 * PAGE },
	{ 6, use_temporary, 4 * PAGE + 1, 8 * PAGE },

	{ 65, ask },
	{ 99, ask_in_vain },
	{ 29, open_in_vain },
	{ 3, look_in_folder },
	{ 56, refresh, .habits = ASKS_FIRST },
	{ 7, refresh },
};

/* A program starts, and opens all its recent documents at once. */
static void open_crowd(struct clerk *c)
{
	unsigned handles[CROWD];

	for (size_t i = 0; i < CROWD; i++) {
		struct clerk_name name = some_document(c);

		handles[i] = clerk_open(c, &name);
	}
	for (size_t i = 0; i < CROWD; i++)
		clerk_close(c, handles[i]);
}

static void shuffle(struct clerk *c, struct buffer *deck)
{
	for (uint32_t i = 1; i < deck->length; i++) {
		uint32_t other = clerk_between(c, 0, i);
		uint8_t card = deck->data[i];

		deck->data[i] = deck->data[other];
		deck->data[other] = card;
	}
}

static void play_round(struct clerk *c, struct buffer *deck, bool crowded)
{
	unsigned held[HELD_ARCHIVES];

	for (unsigned i = 0; i < HELD_ARCHIVES; i++) {
		struct clerk_name name = clerk_archive(i);

		held[i] = clerk_open(c, &name);
	}
	if (crowded)
		open_crowd(c);
	shuffle(c, deck);
	for (size_t i = 0; i < deck->length; i++)
		tasks[deck->data[i]].play(c, &tasks[deck->data[i]]);
	for (unsigned i = 0; i < HELD_ARCHIVES; i++)
		clerk_close(c, held[i]);
}

void office_write(uint64_t seed, struct buffer *text)
{
	struct clerk c = { .text = text, .random = { seed } };
	struct buffer deck = { 0 }; /* an index into `tasks` for each task of a round */

	for (size_t i = 0; i < COUNT_OF(tasks); i++)
		for (unsigned copy = 0; copy < tasks[i].count; copy++)
			*buffer_extend(&deck, 1) = (uint8_t)i;
	buffer_printf(text, OFFICE_FIRST_WORDS ", seed %" PRIu64 "\n", seed);
	clerk_set_up(&c);
	for (unsigned round = 0; round < ROUNDS; round++)
		play_round(&c, &deck, round % CROWD_EVERY == 0);
	clerk_clean_up(&c);
	buffer_free(&deck);
}
