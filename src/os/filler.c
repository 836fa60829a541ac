/* SPDX-License-Identifier: MIT */
/* Sending by copy, by sendfile() and by MSG_ZEROCOPY. */
#include "os/filler.h"

#include "base/random.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>
#if defined(__linux__) && !defined(PORTABLE)
#define FILLER_LINUX 1
#include <linux/errqueue.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#elif (defined(__FreeBSD__) || defined(__APPLE__)) && !defined(PORTABLE)
#define FILLER_BSD 1
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/uio.h>
#endif

enum { BLOCK_SIZE = 128 * 1024, SMALL_MESSAGE = 1024, MOST_PARTS = 16 };

struct filler {
	int fd; /* the block as a file, once sendfile() needs it */
	uint64_t block[BLOCK_SIZE / 8];
};

struct filler *filler_new(void)
{
	struct filler *filler = xmalloc(sizeof(*filler));
	struct random random = { clock_now_ns() };

	filler->fd = -1;
	for (size_t i = 0; i < COUNT_OF(filler->block); i++)
		filler->block[i] = random_next(&random);
	return filler;
}

void filler_free(struct filler *filler)
{
	if (filler && filler->fd >= 0)
		close(filler->fd);
	free(filler);
}

/* Sends `head`, if there is one, and `size` bytes of filler. */
static bool send_blocks(struct filler *filler, struct link *link, uint8_t *head, size_t size, int flags,
			struct error *err)
{
	struct iovec parts[MOST_PARTS] = { { head, 8 } };

	for (size_t count = head ? 1 : 0; size; count = 0) {
		for (; size && count < MOST_PARTS; size -= parts[count++].iov_len)
			parts[count] = (struct iovec){ filler->block, min_u64(size, BLOCK_SIZE) };
		if (!link_send_with(link, parts, count, flags, err))
			return false;
	}
	return true;
}

#ifdef FILLER_LINUX
bool filler_prepare(struct filler *filler, struct link *link, const struct sending *sending,
		    struct error *err)
{
	if (sending->method == SEND_ZEROCOPY &&
	    setsockopt(link->watch.fd, SOL_SOCKET, SO_ZEROCOPY, &(int){ 1 }, sizeof(int)) != 0)
		return error_errno(err, "this kernel cannot send with MSG_ZEROCOPY");
	if (sending->method != SEND_SENDFILE)
		return true;
	link_never_block(link); /* sendfile() has no flag for that */
	if (filler->fd >= 0)
		return true;
	filler->fd = memfd_create("filler", MFD_CLOEXEC);
	return (filler->fd >= 0 && write(filler->fd, filler->block, BLOCK_SIZE) == BLOCK_SIZE) ||
	       error_errno(err, "cannot make a file in memory for sendfile");
}

static bool send_from_file(const struct filler *filler, struct link *link, size_t size, struct error *err)
{
	while (size) {
		ssize_t sent = sendfile(link->watch.fd, filler->fd, &(off_t){ 0 }, min_u64(size, BLOCK_SIZE));

		if (sent > 0)
			size -= (size_t)sent;
		else if (sent == 0 || errno != EAGAIN)
			return error_errno(err, "the connection was lost");
		else if (!link_wait_for_room(link, err))
			return false;
	}
	return true;
}

/* The block never changes, so completions matter only for what they say, and for the memory that
 * they hold. */
static void read_completions(const struct link *link, struct sending *sending)
{
	for (;;) {
		_Alignas(struct cmsghdr) char control[128];
		struct msghdr message = { .msg_control = control, .msg_controllen = sizeof(control) };
		struct sock_extended_err notice;

		if (recvmsg(link->watch.fd, &message, MSG_ERRQUEUE | MSG_DONTWAIT) < 0 ||
		    !CMSG_FIRSTHDR(&message))
			return;
		memcpy(&notice, CMSG_DATA((struct cmsghdr *)(void *)control), sizeof(notice));
		sending->copied |= notice.ee_origin == SO_EE_ORIGIN_ZEROCOPY &&
				   notice.ee_code & SO_EE_CODE_ZEROCOPY_COPIED;
	}
}

static bool send_without_copy(struct filler *filler, struct link *link, struct sending *sending,
			      uint8_t *head, size_t size, struct error *err)
{
	if (!link_send_with(link, &(struct iovec){ head, 8 }, 1, MSG_MORE, err))
		return false;
	if (sending->method == SEND_SENDFILE)
		return send_from_file(filler, link, size, err);
	read_completions(link, sending);
	if (send_blocks(filler, link, NULL, size, MSG_ZEROCOPY, err))
		return true;
	return errno == ENOBUFS && error_hint(err, "MSG_ZEROCOPY needs more locked memory (ulimit -l)");
}
#elif defined(FILLER_BSD)
#ifdef __APPLE__
/* Its sendfile() takes only a regular file. */
static int nameless_file(void)
{
	FILE *file = tmpfile();
	int fd = file ? fcntl(fileno(file), F_DUPFD_CLOEXEC, 0) : -1;

	if (file)
		fclose(file);
	return fd;
}

static int send_part(int file, int socket, struct sf_hdtr *head, size_t size, off_t *sent)
{
	*sent = (off_t)(size + (head ? head->headers->iov_len : 0));
	return sendfile(file, socket, 0, sent, head, 0);
}
#else
static int nameless_file(void)
{
	return shm_open(SHM_ANON, O_RDWR | O_CLOEXEC, 0600);
}

static int send_part(int file, int socket, struct sf_hdtr *head, size_t size, off_t *sent)
{
	return sendfile(file, socket, 0, size, head, sent, 0);
}
#endif

bool filler_prepare(struct filler *filler, struct link *link, const struct sending *sending,
		    struct error *err)
{
	if (sending->method == SEND_ZEROCOPY)
		return error_usage(err, "only Linux has MSG_ZEROCOPY; use --send sendfile or --send copy");
	if (sending->method != SEND_SENDFILE)
		return true;
	link_never_block(link); /* sendfile() has no flag for that */
	if (filler->fd >= 0)
		return true;
	filler->fd = nameless_file();
	return (filler->fd >= 0 && ftruncate(filler->fd, BLOCK_SIZE) == 0 &&
		write(filler->fd, filler->block, BLOCK_SIZE) == BLOCK_SIZE) ||
	       error_errno(err, "cannot make a file for sendfile");
}

/* Here sendfile() takes the head along, and may have sent a part even when it fails. */
static bool send_without_copy(struct filler *filler, struct link *link, struct sending *sending,
			      uint8_t *head, size_t size, struct error *err)
{
	(void)sending;
	for (size_t head_left = 8; size;) {
		struct iovec rest = { head + 8 - head_left, head_left };
		struct sf_hdtr before = { .headers = &rest, .hdr_cnt = 1 };
		off_t sent = 0;
		bool whole = send_part(filler->fd, link->watch.fd, head_left ? &before : NULL,
				       min_u64(size, BLOCK_SIZE), &sent) == 0;
		size_t of_head = min_u64((uint64_t)sent, head_left);

		if (whole ? sent == 0 : errno != EAGAIN && errno != EINTR)
			return error_errno(err, "the connection was lost");
		head_left -= of_head;
		size -= (size_t)sent - of_head;
		if (!whole && errno == EAGAIN && size && !link_wait_for_room(link, err))
			return false;
	}
	return true;
}
#else
bool filler_prepare(struct filler *filler, struct link *link, const struct sending *sending,
		    struct error *err)
{
	(void)filler, (void)link;
	return sending->method == SEND_COPY ||
	       error_usage(err, "this build sends only by copying; use --send copy");
}
#endif

bool filler_send(struct filler *filler, struct link *link, struct sending *sending, uint8_t head[8],
		 size_t size, struct error *err)
{
	if (size <= SMALL_MESSAGE) { /* one part is cheaper for the kernel than two */
		uint8_t whole[SMALL_MESSAGE];

		memcpy(whole, head, 8);
		memcpy(whole + 8, filler->block, size - 8);
		return link_send(link, &(struct iovec){ whole, size }, 1, err);
	}
#if defined(FILLER_LINUX) || defined(FILLER_BSD)
	if (sending->method != SEND_COPY)
		return send_without_copy(filler, link, sending, head, size - 8, err);
#else
	(void)sending;
#endif
	return send_blocks(filler, link, head, size - 8, 0, err);
}
