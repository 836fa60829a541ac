/* SPDX-License-Identifier: MIT */
/* Accepts connections, and gives each to a worker. */
#include "peer/peer.h"

#include "os/system.h"
#include "wire/tbench.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_LISTENERS = 4, MOST_WAITING = 256 };

struct peer {
	const struct peer_config *config;
	struct cpu_list cpus;
	int listeners[MOST_LISTENERS];
	size_t listener_count;
	int waiting[MOST_WAITING]; /* connections from this machine that have sent nothing yet */
	size_t waiting_count;
	struct process *workers;
	atomic_uint *loads; /* shared: each worker's connections */
	size_t worker_count;
	/* In a worker. */
	size_t index;
	struct scheduler *scheduler;
	struct filler *filler;
	struct watch channel;
};

struct connection {
	struct peer *peer;
	int fd;
};

static void serve_connection(void *arg)
{
	struct connection connection = *(struct connection *)arg;
	struct peer *peer = connection.peer;

	free(arg);
	peer_converse(peer->config, peer->scheduler, peer->filler, connection.fd, &peer->loads[peer->index]);
	peer->loads[peer->index]--;
}

static void take_connection(struct peer *peer, int fd)
{
	struct connection *connection = xmalloc(sizeof(*connection));
	struct error ignored; /* the client sees its connection close */

	*connection = (struct connection){ peer, fd };
	if (fd >= 0 && scheduler_spawn(peer->scheduler, serve_connection, connection, &ignored))
		return;
	if (fd >= 0)
		close(fd);
	free(connection);
	peer->loads[peer->index]--;
}

static void worker_main(void *arg, int channel)
{
	struct peer *peer = arg;
	struct error err;

	if ((peer->config->cpus || peer->config->pin) &&
	    !system_use_cpus(&peer->cpus, peer->config->pin, peer->index, &err))
		return;
	peer->scheduler = scheduler_new(&err);
	peer->filler = filler_new();
	peer->channel.fd = channel;
	while (peer->scheduler) {
		int fd = message_receive_descriptor(channel);

		if (fd >= 0 || errno == EMFILE) {
			take_connection(peer, fd);
		} else if (errno == EAGAIN || errno == EINTR) {
			peer->channel.ready = 0;
			scheduler_wait(peer->scheduler, &peer->channel, POLL_READABLE, CLOCK_NEVER);
		} else {
			return;
		}
	}
}

static bool start_workers(struct peer *peer, struct error *err)
{
	peer->worker_count = peer->config->workers ? peer->config->workers : peer->cpus.count;
	peer->workers = xcalloc(peer->worker_count, sizeof(*peer->workers));
	peer->loads = shared_new(peer->worker_count * sizeof(*peer->loads));
	if (!peer->loads)
		return error_errno(err, "no shared memory");
	for (; peer->index < peer->worker_count; peer->index++)
		if (!process_start(&peer->workers[peer->index], worker_main, peer, err))
			return false;
	return true;
}

struct peer *peer_new(const struct endpoint *on, const struct peer_config *config, struct error *err)
{
	struct peer *peer = xcalloc(1, sizeof(*peer));

	peer->config = config;
	system_raise_file_limit();
	if (system_cpus(&peer->cpus, config->cpus, err) &&
	    (peer->listener_count =
		     socket_listen(on, &config->socket, peer->listeners, COUNT_OF(peer->listeners), err)) &&
	    start_workers(peer, err))
		return peer;
	peer_free(peer);
	return NULL;
}

struct socket_address peer_address(const struct peer *peer)
{
	return socket_local(peer->listeners[0]);
}

static size_t idlest_worker(const struct peer *peer)
{
	size_t idlest = 0;

	for (size_t i = 1; i < peer->worker_count; i++)
		if (peer->loads[i] < peer->loads[idlest])
			idlest = i;
	return idlest;
}

/* If a client on this machine has as many workers as we do, each of them gets one of ours to itself. The
 * kernel then tends to run each pair on one core, and their messages stay in its cache. */
static size_t partner_of(const struct peer *peer, int fd)
{
	uint8_t message[TBENCH_HELLO_SIZE];
	struct greeting hello;

	if (recv(fd, message, sizeof(message), MSG_PEEK | MSG_DONTWAIT) == sizeof(message) &&
	    tbench_get_greeting(message, GREETING_HELLO, &hello) && hello.workers == peer->worker_count &&
	    hello.worker < hello.workers)
		return hello.worker;
	return idlest_worker(peer);
}

static void hand_over(struct peer *peer, int fd, size_t worker)
{
	peer->loads[worker]++;
	if (!message_send_descriptor(peer->workers[worker].channel, fd))
		peer->loads[worker]--;
	close(fd);
}

/* `heard` has an entry for each. Without it, those that are still silent go too. */
static void hand_over_waiting(struct peer *peer, const struct pollfd *heard)
{
	size_t kept = 0;

	for (size_t i = 0; i < peer->waiting_count; i++) {
		if (!heard || heard[i].revents)
			hand_over(peer, peer->waiting[i], partner_of(peer, peer->waiting[i]));
		else
			peer->waiting[kept++] = peer->waiting[i];
	}
	peer->waiting_count = kept;
}

static bool admit(struct peer *peer, int fd)
{
	const char *only = peer->config->only_client;
	struct socket_address from = socket_remote(fd);

	if (only && strcmp(from.host, only) != 0) {
		close(fd);
		return false;
	}
	if (strcmp(from.host, socket_local(fd).host) != 0)
		hand_over(peer, fd, idlest_worker(peer));
	else if (peer->waiting_count < MOST_WAITING)
		peer->waiting[peer->waiting_count++] = fd;
	else
		hand_over(peer, fd, partner_of(peer, fd));
	return true;
}

static uint64_t accept_all(struct peer *peer, int listener)
{
	uint64_t admitted = 0;

	for (int fd; (fd = accept(listener, NULL, NULL)) >= 0;)
		admitted += admit(peer, fd);
	if (errno == EMFILE)
		hand_over_waiting(peer, NULL);
	return admitted;
}

static bool workers_live(struct peer *peer, struct error *err)
{
	process_poll(peer->workers, peer->worker_count, 0);
	for (size_t i = 0; i < peer->worker_count; i++) {
		if (!peer->workers[i].has_input)
			continue;
		process_end(&peer->workers[i], 1, NS_PER_S);

		char *how = process_describe_end(&peer->workers[i]);

		error_set(err, "worker %zu of the server %s", i, how);
		free(how);
		return false;
	}
	return true;
}

bool peer_serve(struct peer *peer, uint64_t timeout_ns, uint64_t *accepted, struct error *err)
{
	struct pollfd fds[MOST_LISTENERS + MOST_WAITING];
	size_t count = 0;

	for (size_t i = 0; i < peer->listener_count; i++)
		fds[count++] = (struct pollfd){ .fd = peer->listeners[i], .events = POLLIN };
	for (size_t i = 0; i < peer->waiting_count; i++)
		fds[count++] = (struct pollfd){ .fd = peer->waiting[i], .events = POLLIN };

	bool calm = poll(fds, (nfds_t)count, (int)min_u64(timeout_ns / NS_PER_MS, INT32_MAX)) == 0;

	hand_over_waiting(peer, calm ? NULL : fds + peer->listener_count);
	for (size_t i = 0; i < peer->listener_count; i++)
		*accepted += fds[i].revents ? accept_all(peer, peer->listeners[i]) : 0;
	return workers_live(peer, err);
}

void peer_free(struct peer *peer)
{
	if (!peer)
		return;
	for (size_t i = 0; i < peer->listener_count; i++)
		close(peer->listeners[i]);
	for (size_t i = 0; i < peer->waiting_count; i++)
		close(peer->waiting[i]);
	process_end(peer->workers, peer->worker_count, 0);
	shared_free(peer->loads, peer->worker_count * sizeof(*peer->loads));
	free(peer->workers);
	free(peer);
}
