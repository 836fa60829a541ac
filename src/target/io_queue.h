/* SPDX-License-Identifier: MIT */
/* Transfers in the order in which they were added, linked through io->next. Zeroed memory is an
 * empty queue. */
#pragma once

#include "target/target.h"

struct io_queue {
	struct io *first, *last;
};

static inline void io_queue_add(struct io_queue *queue, struct io *io)
{
	io->next = NULL;
	*(queue->first ? &queue->last->next : &queue->first) = io;
	queue->last = io;
}

/* NULL if it is empty. */
static inline struct io *io_queue_take(struct io_queue *queue)
{
	struct io *io = queue->first;

	if (io)
		queue->first = io->next;
	return io;
}
