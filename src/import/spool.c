/* SPDX-License-Identifier: MIT */
/* The file has no name, so nothing is left of it whatever happens. Gathered events form a binary heap. */
#include "import/spool.h"

#include "base/temporary.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct gathered {
	uint64_t rank, number;
	void *record;
	size_t size;
};

/* In the spool, the two paths follow it, each with its zero. */
struct record {
	struct event event;
	size_t at_size, to_size;
};

static bool spool_error(struct error *err)
{
	error_errno(err, "cannot keep a temporary file in %s", temporary_directory());
	return error_hint(err, "set TMPDIR to a directory with room");
}

bool spool_open(struct spool *spool, struct error *err)
{
	int fd = temporary_open();

	*spool = (struct spool){ .file = fd < 0 ? NULL : fdopen(fd, "w+") };
	return spool->file || spool_error(err);
}

void spool_close(struct spool *spool)
{
	if (spool->file)
		fclose(spool->file);
	while (spool->count)
		free(spool->heap[--spool->count].record);
	free(spool->heap);
	buffer_free(&spool->scratch);
}

static bool precedes(const struct gathered *a, const struct gathered *b)
{
	return a->rank != b->rank ? a->rank < b->rank : a->number < b->number;
}

static void gather(struct spool *spool, const struct buffer *record)
{
	struct gathered new = { spool->rank, spool->added++, xmalloc(record->length), record->length };
	size_t at = spool->count++;

	memcpy(new.record, record->data, record->length);
	if (spool->count > spool->capacity) {
		spool->capacity = 2 * spool->count;
		spool->heap = xrealloc(spool->heap, spool->capacity, sizeof(new));
	}
	for (; at && precedes(&new, &spool->heap[(at - 1) / 2]); at = (at - 1) / 2)
		spool->heap[at] = spool->heap[(at - 1) / 2];
	spool->heap[at] = new;
}

static struct gathered take_first(struct spool *spool)
{
	struct gathered *heap = spool->heap, first = heap[0], last = heap[--spool->count];
	size_t at = 0;

	for (size_t child = 1; child < spool->count; at = child, child = 2 * at + 1) {
		child += child + 1 < spool->count && precedes(&heap[child + 1], &heap[child]);
		if (precedes(&last, &heap[child]))
			break;
		heap[at] = heap[child];
	}
	heap[at] = last;
	return first;
}

void spool_add(struct spool *spool, const struct event *event)
{
	const char *at = event->at.path ? event->at.path : "", *to = event->to.path ? event->to.path : "";
	struct record record = { *event, strlen(at) + 1, strlen(to) + 1 };

	spool->scratch.length = 0;
	buffer_append(&spool->scratch, &record, sizeof(record));
	buffer_append(&spool->scratch, at, record.at_size);
	buffer_append(&spool->scratch, to, record.to_size);
	if (spool->gathering)
		gather(spool, &spool->scratch);
	else
		fwrite(spool->scratch.data, 1, spool->scratch.length, spool->file); /* spool_play() checks */
}

void spool_settle(struct spool *spool, uint64_t rank)
{
	while (spool->count && spool->heap->rank < rank) {
		struct gathered first = take_first(spool);

		// NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot see that a record leaves the heap
		fwrite(first.record, 1, first.size, spool->file);
		free(first.record);
	}
	spool->gathering = rank != UINT64_MAX;
}

bool spool_play(struct spool *spool, void (*visit)(void *context, const struct event *event), void *context,
		struct error *err)
{
	struct record record;

	if (ferror(spool->file) || fseek(spool->file, 0, SEEK_SET) != 0)
		return spool_error(err);
	while (fread(&record, sizeof(record), 1, spool->file) == 1) {
		spool->scratch.length = 0;

		char *paths = (char *)buffer_extend(&spool->scratch, record.at_size + record.to_size);

		if (fread(paths, record.at_size + record.to_size, 1, spool->file) != 1)
			return spool_error(err);
		record.event.at.path = paths;
		record.event.to.path = paths + record.at_size;
		visit(context, &record.event);
	}
	return !ferror(spool->file) || spool_error(err);
}
