/* SPDX-License-Identifier: MIT */
/* Makes the sends and receives of many sockets in one system call, through io_uring. Only fiber.c uses it. */
#pragma once

#include "base/base.h"

struct msghdr;
struct ring;

/* One send or receive. It and its buffers must stay where they are until ring_wait() has listed it. */
struct ring_call {
	int fd, flags;
	const struct msghdr *message; /* for a send; NULL for a receive */
	void *to;
	size_t size;
	int outcome; /* bytes, or minus an errno */
	struct fiber *waiter;
};

/* NULL if the build or the kernel has no io_uring for us. A wait also ends when `poller_fd` has news. */
struct ring *ring_new(int poller_fd);
void ring_free(struct ring *ring);
/* The call is made by the next ring_wait(), at the latest. False if the kernel takes no more for now. */
bool ring_add(struct ring *ring, struct ring_call *call);
/* Waits at most `timeout_ns`, and lists the calls that have ended. A NULL among them is the poller's news. */
size_t ring_wait(struct ring *ring, uint64_t timeout_ns, struct ring_call **ended, size_t most);
