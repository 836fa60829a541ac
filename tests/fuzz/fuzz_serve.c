/* SPDX-License-Identifier: MIT */
/* Sends any bytes to the server of tcp://, over a loopback connection, and drains what it answers. */
#include "peer/peer.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct talk {
	struct scheduler *scheduler;
	struct link link;
	struct peer_config config;
	int accepted;
};

static void answer(void *arg)
{
	struct talk *talk = arg;
	struct filler *filler = filler_new();

	peer_converse(&talk->config, talk->scheduler, filler, talk->accepted, NULL);
	filler_free(filler);
}

static void drain(void *arg)
{
	struct talk *talk = arg;
	struct error err;

	link_read(&talk->link, NULL, MIB, &err);
	setsockopt(talk->link.watch.fd, SOL_SOCKET, SO_LINGER, &(struct linger){ .l_onoff = 1 },
		   sizeof(struct linger));
	link_close(&talk->link);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct error err;
	struct socket_config config = { 0 };
	struct endpoint at = { "127.0.0.1" };
	struct talk talk = { scheduler_new(&err), .config.token = size % 4 ? NULL : "secret" };
	int listener;

	interrupts_hold(); /* for SIGPIPE */
	interrupts_release();
	if (!socket_listen(&at, &config, &listener, 1, &err))
		abort();
	at.port = socket_local(listener).port;
	if (!link_connect(&talk.link, talk.scheduler, &at, &config, 30 * NS_PER_S, &err))
		abort();
	while ((talk.accepted = accept(listener, NULL, NULL)) < 0)
		continue;
	close(listener);
	link_send(&talk.link, &(struct iovec){ (void *)data, min_u64(size, 8 * KIB) }, 1, &err);
	shutdown(talk.link.watch.fd, SHUT_WR);
	scheduler_spawn(talk.scheduler, answer, &talk, &err);
	scheduler_spawn(talk.scheduler, drain, &talk, &err);
	scheduler_run(talk.scheduler);
	scheduler_free(talk.scheduler);
	return 0;
}
