/* SPDX-License-Identifier: MIT */
/* Connects, listens and sets socket options. */
#include "os/socket.h"

#include "base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>
#include <unistd.h>

static bool set_int(int fd, int level, int name, uint64_t value)
{
	int number = (int)min_u64(value, INT32_MAX);

	return setsockopt(fd, level, name, &number, sizeof(number)) == 0;
}

static bool set_congestion(int fd, const char *name, struct error *err)
{
#ifdef TCP_CONGESTION
	if (setsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, name, (socklen_t)strlen(name)) == 0)
		return true;
#else
	(void)fd;
#endif
	return error_usage(err,
			   "congestion control \"%s\" is not available; on Linux, "
			   "net.ipv4.tcp_allowed_congestion_control lists those that are",
			   name);
}

bool socket_configure(int fd, const struct socket_config *config, struct error *err)
{
#ifdef SO_NOSIGPIPE
	set_int(fd, SOL_SOCKET, SO_NOSIGPIPE, 1);
#endif
	if ((config->send_buffer && !set_int(fd, SOL_SOCKET, SO_SNDBUF, config->send_buffer)) ||
	    (config->receive_buffer && !set_int(fd, SOL_SOCKET, SO_RCVBUF, config->receive_buffer)) ||
	    !set_int(fd, IPPROTO_TCP, TCP_NODELAY, !config->nagle))
		return error_errno(err, "cannot set socket options");
	for (const struct socket_option *option = config->more; option && option->name; option++)
		if (!set_int(fd, option->level, option->number, (uint64_t)option->value) &&
		    option->level != IPPROTO_IP) /* which some systems refuse over IPv6 */
			return error_errno(err, "cannot set %s", option->name);
	return !config->congestion || set_congestion(fd, config->congestion, err);
}

bool socket_option_parse(struct socket_option *option, const char *word, struct error *err)
{
	static const struct socket_option known[] = {
		{ "SO_KEEPALIVE", SOL_SOCKET, SO_KEEPALIVE, 1 },
		{ "SO_REUSEADDR", SOL_SOCKET, SO_REUSEADDR, 1 },
		{ "SO_BROADCAST", SOL_SOCKET, SO_BROADCAST, 1 },
		{ "SO_SNDBUF", SOL_SOCKET, SO_SNDBUF, 1 },
		{ "SO_RCVBUF", SOL_SOCKET, SO_RCVBUF, 1 },
		{ "SO_SNDLOWAT", SOL_SOCKET, SO_SNDLOWAT, 1 },
		{ "SO_RCVLOWAT", SOL_SOCKET, SO_RCVLOWAT, 1 },
		{ "SO_SNDTIMEO", SOL_SOCKET, SO_SNDTIMEO, 1 },
		{ "SO_RCVTIMEO", SOL_SOCKET, SO_RCVTIMEO, 1 },
		{ "TCP_NODELAY", IPPROTO_TCP, TCP_NODELAY, 1 },
		{ "IPTOS_LOWDELAY", IPPROTO_IP, IP_TOS, 0x10 },
		{ "IPTOS_THROUGHPUT", IPPROTO_IP, IP_TOS, 0x08 },
	};
	size_t length = strcspn(word, "="), i = 0;
	uint64_t value;

	while (strlen(known[i].name) != length || strncasecmp(known[i].name, word, length) != 0)
		if (++i == COUNT_OF(known))
			return error_usage(err, "it is unknown");
	*option = known[i];
	if (word[length] && option->level != IPPROTO_IP) {
		if (!parse_size(word + length + 1, &value, err))
			return false;
		option->value = (int)min_u64(value, INT32_MAX);
	}

	int fd = socket(AF_INET, SOCK_STREAM, 0);
	bool ok = (fd >= 0 && set_int(fd, option->level, option->number, (uint64_t)option->value)) ||
		  error_errno(err, "the system refuses it");

	if (fd >= 0)
		close(fd);
	return ok;
}

static struct addrinfo *resolve(const struct endpoint *endpoint, struct error *err)
{
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV }, *found;
	char port[8];

	snprintf(port, sizeof(port), "%u", endpoint->port);

	int outcome = getaddrinfo(endpoint->host, port, &hints, &found);

	if (outcome == 0)
		return found;
	error_set(err, "cannot find host \"%s\": %s", endpoint->host, gai_strerror(outcome));
	errno = EHOSTUNREACH;
	return NULL;
}

static int fail(int fd)
{
	int number = errno;

	close(fd);
	errno = number;
	return -1;
}

static int socket_new(int family, const struct socket_config *config, struct error *err)
{
	int fd = socket(family, SOCK_STREAM, 0);

	if (fd < 0) {
		error_errno(err, "cannot make a socket");
		return -1;
	}
	fcntl(fd, F_SETFD, FD_CLOEXEC);
	fcntl(fd, F_SETFL, O_NONBLOCK);
	return socket_configure(fd, config, err) ? fd : fail(fd);
}

static in_port_t *port_field(struct sockaddr_storage *address)
{
	return address->ss_family == AF_INET6 ? &((struct sockaddr_in6 *)address)->sin6_port
					      : &((struct sockaddr_in *)address)->sin_port;
}

/* Without the privilege, or with every port taken, the socket stays unbound and the server decides. */
static void bind_reserved(int fd, const struct addrinfo *to)
{
	enum { LOWEST = 512, PORTS = 512 };
	struct sockaddr_storage from = { .ss_family = (sa_family_t)to->ai_family };
	uint64_t first = clock_now_ns() / NS_PER_US;

	for (unsigned i = 0; i < PORTS; i++) {
		*port_field(&from) = htons((uint16_t)(LOWEST + (first + i) % PORTS));
		if (bind(fd, (struct sockaddr *)&from, to->ai_addrlen) == 0) {
			/* Closing resets the connection: in TIME_WAIT these few ports would soon run out. */
			setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){ .l_onoff = 1 },
				   sizeof(struct linger));
			return;
		}
		if (errno != EADDRINUSE)
			return;
	}
}

static int finish_connecting(struct scheduler *scheduler, int fd, uint64_t deadline_ns)
{
	struct watch watch = { .fd = fd };
	int problem = ETIMEDOUT;

	if (scheduler_wait(scheduler, &watch, POLL_WRITABLE, deadline_ns))
		getsockopt(fd, SOL_SOCKET, SO_ERROR, &problem, &(socklen_t){ sizeof(problem) });
	scheduler_unwatch(scheduler, &watch);
	return problem;
}

static int connect_to(struct scheduler *scheduler, const struct endpoint *to, const struct addrinfo *address,
		      const struct socket_config *config, uint64_t deadline_ns, struct error *err)
{
	int fd = socket_new(address->ai_family, config, err);

	if (fd < 0)
		return -1;
	if (to->reserved_port)
		bind_reserved(fd, address);

	int problem = connect(fd, address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;

	if (problem == EINPROGRESS)
		problem = finish_connecting(scheduler, fd, deadline_ns);
	if (!problem)
		return fd;
	errno = problem;
	error_errno(err, "cannot connect to %s port %u", to->host, to->port);
	return fail(fd);
}

int socket_connect(struct scheduler *scheduler, const struct endpoint *to, const struct socket_config *config,
		   uint64_t deadline_ns, struct error *err)
{
	struct addrinfo *addresses = resolve(to, err);
	int fd = -1, number = errno;

	for (const struct addrinfo *address = addresses; address && fd < 0; address = address->ai_next) {
		/* An address that never answers must leave time for the next. */
		uint64_t now_ns = clock_now_ns(), left_ns = max_u64(deadline_ns, now_ns) - now_ns;

		fd = connect_to(scheduler, to, address, config,
				now_ns + (address->ai_next ? left_ns / 2 : left_ns), err);
		number = errno;
	}
	if (addresses)
		freeaddrinfo(addresses);
	errno = number;
	return fd;
}

static int listen_on(const struct addrinfo *address, uint16_t port, const struct socket_config *config,
		     struct error *err)
{
	struct sockaddr_storage on = { 0 };
	int fd = socket_new(address->ai_family, config, err);

	if (fd < 0)
		return -1;
	memcpy(&on, address->ai_addr, address->ai_addrlen);
	*port_field(&on) = htons(port);
	set_int(fd, SOL_SOCKET, SO_REUSEADDR, 1);
	if (address->ai_family == AF_INET6)
		set_int(fd, IPPROTO_IPV6, IPV6_V6ONLY, 0); /* "::" takes IPv4 too */
	if (bind(fd, (struct sockaddr *)&on, address->ai_addrlen) == 0 && listen(fd, INT16_MAX) == 0)
		return fd;
	error_errno(err, "cannot listen on port %u", port);
	return fail(fd);
}

size_t socket_listen(const struct endpoint *on, const struct socket_config *config, int *fds, size_t most,
		     struct error *err)
{
	struct addrinfo *addresses = resolve(on, err);
	uint16_t port = on->port;
	size_t count = 0;

	for (const struct addrinfo *address = addresses; address && count < most;
	     address = address->ai_next) {
		int fd = listen_on(address, port, config, err);

		if (fd >= 0) {
			fds[count++] = fd;
			port = socket_local(fd).port;
		}
	}
	if (addresses)
		freeaddrinfo(addresses);
	return count;
}

static struct socket_address numeric(struct sockaddr_storage *address, socklen_t length)
{
	struct socket_address out = { .port = ntohs(*port_field(address)) };

	if (getnameinfo((struct sockaddr *)address, length, out.host, sizeof(out.host), NULL, 0,
			NI_NUMERICHOST) != 0)
		out.host[0] = '\0';
	if (strncmp(out.host, "::ffff:", 7) == 0 && strchr(out.host, '.'))
		memmove(out.host, out.host + 7, strlen(out.host + 7) + 1);
	return out;
}

struct socket_address socket_local(int fd)
{
	struct sockaddr_storage address;
	socklen_t length = sizeof(address);

	memset(&address, 0, sizeof(address));
	getsockname(fd, (struct sockaddr *)&address, &length);
	return numeric(&address, length);
}

struct socket_address socket_remote(int fd)
{
	struct sockaddr_storage address;
	socklen_t length = sizeof(address);

	memset(&address, 0, sizeof(address));
	getpeername(fd, (struct sockaddr *)&address, &length);
	return numeric(&address, length);
}

static void describe_int(int fd, int name, json_t *object, const char *key)
{
	int value;

	if (getsockopt(fd, SOL_SOCKET, name, &value, &(socklen_t){ sizeof(value) }) == 0)
		json_set_count(object, key, (uint64_t)value);
}

void socket_describe(int fd, json_t *object)
{
	json_set_text(object, "local_address", socket_local(fd).host);
	json_set_text(object, "server_address", socket_remote(fd).host);
	json_set_count(object, "server_port", socket_remote(fd).port);
	describe_int(fd, SO_SNDBUF, object, "send_buffer");
	describe_int(fd, SO_RCVBUF, object, "receive_buffer");
#ifdef TCP_CONGESTION
	char name[32] = "";

	if (getsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, name, &(socklen_t){ sizeof(name) - 1 }) == 0)
		json_set_text(object, "congestion", name);
#endif
}
