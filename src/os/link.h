/* SPDX-License-Identifier: MIT */
/* A TCP connection whose calls appear to block, while other fibers run. A small reply costs one system call.
 * Calls have no deadline of their own: the supervisor watches the operation that they belong to. */
#pragma once

#include "os/socket.h"

#include <stdatomic.h>
#include <sys/uio.h>

struct link {
	struct scheduler *scheduler;
	struct watch watch;
	uint8_t *received; /* bytes from `start` to `end` have come and are not consumed yet */
	size_t start, end, capacity;
	size_t read_ahead; /* how far past the bytes asked for one call may read; 8 KiB at first */
	bool never_blocks;
	/* Its sends and receives share system calls with those of the worker's other links, where the system
	 * can do that. A send then waits for the turns of the other fibers, so these must be short. Not for
	 * a link that sends with sendfile() or MSG_ZEROCOPY. */
	bool batches;
	const atomic_uint *company; /* see link_block_when_sole() */
};

/* Takes over a connected socket. The link must not move afterwards. */
void link_init(struct link *link, struct scheduler *scheduler, int fd);
/* socket_connect() and link_init(), waiting at most the shorter of 10 s and two thirds of `timeout_ns`. */
bool link_connect(struct link *link, struct scheduler *scheduler, const struct endpoint *to,
		  const struct socket_config *config, uint64_t timeout_ns, struct error *err);
/* Accepts a link that is zeroed or closed already. */
void link_close(struct link *link);

/* Sends everything, and uses up `parts`. While the socket is full it takes in what arrives, so two ends that
 * both send cannot deadlock; that can move what link_peek() returned. */
bool link_send(struct link *link, struct iovec *parts, size_t count, struct error *err);
/* For other ways of sending: the same with flags for send(), and the wait after one of them says EAGAIN. */
bool link_send_with(struct link *link, struct iovec *parts, size_t count, int flags, struct error *err);
bool link_wait_for_room(struct link *link, struct error *err);
/* Puts the socket in non-blocking mode, for calls that have no flag for it. */
void link_never_block(struct link *link);
/* For a worker that must also notice new connections: the link blocks, for 20 ms at a time, while `company`
 * is 1. That counts the worker's connections, with those that are on their way to it. */
void link_block_when_sole(struct link *link, const atomic_uint *company);

/* Waits for the next `size` bytes, and returns them in one piece, which the caller may change. They stay
 * where they are, consumed or not, until the next call that sends or receives. Bound `size` first. */
uint8_t *link_peek(struct link *link, size_t size, struct error *err);
/* Consumes `size` bytes: they go straight to `to`, or are dropped without a copy if that is NULL. */
bool link_read(struct link *link, void *to, size_t size, struct error *err);
/* Whether anything has arrived, the end included. Never waits. */
bool link_has_input(struct link *link);

static inline void link_consume(struct link *link, size_t size)
{
	link->start += size;
}
