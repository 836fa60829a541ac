/* SPDX-License-Identifier: MIT */
/* Buffered socket I/O over the scheduler. The socket is in blocking mode, and each call says whether to
 * wait: a fiber that is alone blocks in recv(), which saves asking the poller first. */
#include "os/link.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#ifndef MSG_NOSIGNAL
#define MSG_NOSIGNAL 0 /* the socket has SO_NOSIGPIPE instead */
#endif

enum { MOST_UNREAD = 512 * 1024 * 1024 };

void link_init(struct link *link, struct scheduler *scheduler, int fd)
{
	*link = (struct link){ .scheduler = scheduler, .watch.fd = fd, .read_ahead = 8 * KIB };
#ifdef __APPLE__
	link_never_block(link); /* its send() takes no notice of MSG_DONTWAIT */
#else
	fcntl(fd, F_SETFL, 0);
#endif
}

bool link_connect(struct link *link, struct scheduler *scheduler, const struct endpoint *to,
		  const struct socket_config *config, uint64_t timeout_ns, struct error *err)
{
	int fd = socket_connect(scheduler, to, config,
				clock_now_ns() + min_u64(timeout_ns / 3 * 2, 10 * NS_PER_S), err);

	if (fd >= 0)
		link_init(link, scheduler, fd);
	return fd >= 0;
}

void link_never_block(struct link *link)
{
	link->never_blocks = true;
	fcntl(link->watch.fd, F_SETFL, O_NONBLOCK);
}

void link_block_when_sole(struct link *link, const atomic_uint *company)
{
	struct timeval nap = { .tv_usec = 20000 };

	if (setsockopt(link->watch.fd, SOL_SOCKET, SO_RCVTIMEO, &nap, sizeof(nap)) == 0)
		link->company = company;
}

void link_close(struct link *link)
{
	if (!link->scheduler)
		return;
	scheduler_unwatch(link->scheduler, &link->watch);
	close(link->watch.fd);
	free(link->received);
	*link = (struct link){ 0 };
}

static bool lost(ssize_t outcome, struct error *err)
{
	return outcome == 0 ? error_set(err, "the other end closed the connection")
			    : error_errno(err, "the connection was lost");
}

static bool is_alone(const struct link *link)
{
	return link->company ? *link->company == 1 : scheduler_alone(link->scheduler);
}

/* False if the call is still to be made. Otherwise *outcome and errno are those of the system call. */
static bool batch(struct link *link, struct ring_call call, ssize_t *outcome)
{
	if (!link->batches || is_alone(link) || !scheduler_batch(link->scheduler, &call))
		return false;
	/* The poller would wake the worker for every message. Nor may its news be trusted any longer, for it
	 * can be younger than this outcome; watching anew asks for the socket's present state. */
	scheduler_unwatch(link->scheduler, &link->watch);
	*outcome = call.outcome < 0 ? -1 : call.outcome;
	errno = call.outcome < 0 ? -call.outcome : 0;
	return true;
}

/* Anything less than `size` means that the socket is drained. */
static ssize_t note_received(struct link *link, ssize_t got, size_t size)
{
	if (got < 0 ? errno != EINTR : (size_t)got < size)
		link->watch.ready &= ~(unsigned)POLL_READABLE;
	else
		link->watch.ready |= POLL_READABLE;
	return got;
}

static ssize_t receive_now(struct link *link, void *to, size_t size, int flags)
{
	return note_received(link, recv(link->watch.fd, to, size, flags), size);
}

static bool should_retry(const struct link *link)
{
	return errno == EINTR || (errno == EAGAIN && !(link->watch.ready & POLL_ENDED));
}

static ssize_t wait_and_receive(struct link *link, void *to, size_t size, int flags)
{
	struct ring_call call = { .fd = link->watch.fd, .flags = flags, .to = to, .size = size };
	ssize_t got;

	if (!link->never_blocks && is_alone(link)) {
		scheduler_unwatch(link->scheduler, &link->watch);
		return receive_now(link, to, size, flags);
	}
	if (!(link->watch.ready & (POLL_READABLE | POLL_ENDED)) && batch(link, call, &got))
		return note_received(link, got, size);
	scheduler_wait(link->scheduler, &link->watch, POLL_READABLE, CLOCK_NEVER);
	return receive_now(link, to, size, flags | MSG_DONTWAIT);
}

/* Waits for at least one byte. Returns how many came, or 0 with the error set. */
static size_t receive(struct link *link, void *to, size_t size, int flags, struct error *err)
{
	ssize_t got;

	do
		got = wait_and_receive(link, to, size, flags);
	while (got < 0 && should_retry(link));
	if (got <= 0)
		lost(got, err);
	return got > 0 ? (size_t)got : 0;
}

/* Makes room for `size` bytes from the first that is not consumed. */
static void make_room(struct link *link, size_t size)
{
	if (link->start == link->end)
		link->start = link->end = 0;
	if (link->capacity - link->start >= size)
		return;
	if (link->start)
		memmove(link->received, link->received + link->start, link->end - link->start);
	link->end -= link->start;
	link->start = 0;
	if (link->capacity < size) {
		link->capacity = size + size / 8;
		link->received = xrealloc(link->received, link->capacity, 1);
	}
}

/* Takes in what has arrived, without waiting. */
static ssize_t take_in(struct link *link, size_t most)
{
	make_room(link, link->end - link->start + most);

	ssize_t got = receive_now(link, link->received + link->end, most, MSG_DONTWAIT);

	link->end += got > 0 ? (size_t)got : 0;
	return got;
}

bool link_wait_for_room(struct link *link, struct error *err)
{
	link->watch.ready &= ~(unsigned)POLL_WRITABLE;
	while (!(link->watch.ready & POLL_WRITABLE)) {
		scheduler_wait(link->scheduler, &link->watch, POLL_READABLE | POLL_WRITABLE, CLOCK_NEVER);
		if (link->watch.ready & POLL_WRITABLE)
			break;
		if (link->end - link->start > MOST_UNREAD)
			return error_set(err, "the other end keeps sending, and reads nothing");

		ssize_t got = take_in(link, 64 * KIB);

		if (got == 0 || (got < 0 && !should_retry(link)))
			return lost(got, err);
	}
	return true;
}

static ssize_t send_now(struct link *link, struct iovec *parts, size_t count, int flags)
{
	struct msghdr message = { .msg_iov = parts, .msg_iovlen = (uint16_t)min_u64(count, 1024) };
	struct ring_call call = { .fd = link->watch.fd, .flags = flags, .message = &message };
	ssize_t sent;

	if (batch(link, call, &sent))
		return sent;
	if (count == 1)
		return send(link->watch.fd, parts->iov_base, parts->iov_len, flags);
	return sendmsg(link->watch.fd, &message, flags);
}

bool link_send_with(struct link *link, struct iovec *parts, size_t count, int flags, struct error *err)
{
	while (count) {
		ssize_t outcome = send_now(link, parts, count, flags | MSG_DONTWAIT | MSG_NOSIGNAL);

		if (outcome < 0) {
			if (errno != EAGAIN && errno != EINTR)
				return lost(outcome, err);
			if (errno == EAGAIN && !link_wait_for_room(link, err))
				return false;
			continue;
		}

		size_t sent = (size_t)outcome;

		for (; count && sent >= parts->iov_len; parts++, count--)
			sent -= parts->iov_len;
		if (count) {
			parts->iov_base = (char *)parts->iov_base + sent;
			parts->iov_len -= sent;
		}
	}
	return true;
}

bool link_send(struct link *link, struct iovec *parts, size_t count, struct error *err)
{
	return link_send_with(link, parts, count, 0, err);
}

uint8_t *link_peek(struct link *link, size_t size, struct error *err)
{
	while (link->end - link->start < size || !link->received) {
		make_room(link, size + link->read_ahead);
		if (!size)
			break;

		size_t got = receive(link, link->received + link->end,
				     link->start + size + link->read_ahead - link->end, 0, err);

		if (!got)
			return NULL;
		link->end += got;
	}
	return link->received + link->start;
}

static size_t drop(struct link *link, size_t size, struct error *err)
{
#if defined(__linux__) && !defined(PORTABLE)
	return receive(link, NULL, size, MSG_TRUNC, err);
#else
	make_room(link, 16 * KIB);
	return receive(link, link->received, min_u64(size, 16 * KIB), 0, err);
#endif
}

bool link_read(struct link *link, void *to, size_t size, struct error *err)
{
	size_t done = min_u64(size, link->end - link->start);

	if (to && done)
		memcpy(to, link->received + link->start, done);
	link->start += done;
	while (done < size) {
		size_t got = to ? receive(link, (char *)to + done, size - done, 0, err)
				: drop(link, size - done, err);

		if (!got)
			return false;
		done += got;
	}
	return true;
}

bool link_has_input(struct link *link)
{
	if (link->start < link->end)
		return true;

	ssize_t got = take_in(link, link->read_ahead);

	if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR))
		link->watch.ready |= POLL_ENDED;
	return got > 0 || link->watch.ready & POLL_ENDED;
}
