/* SPDX-License-Identifier: MIT */
/* Gathers conditions: what the system's own readers find, then what POSIX adds, and then names the gaps. */
#include "probe/probe.h"

#include "os/system.h"
#include "probe/native.h"

#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <unistd.h>

#define NOT_REPORTED "the system does not report it"
#define FS_KEYS "fs.type fs.source fs.mount_point fs.options fs.block_size fs.size_bytes fs.used_percent"

static void posix_host(struct facts *facts)
{
	struct utsname names;
	double load;

	fact_text(facts, "host.name", system_host_name().text);
	if (uname(&names) >= 0) {
		fact_text(facts, "kernel.name", names.sysname);
		fact_text(facts, "kernel.release", names.release);
		fact_text(facts, "cpu.architecture", names.machine);
	}
	if (sysconf(_SC_NPROCESSORS_ONLN) > 0)
		fact_number(facts, "cpu.count", (double)sysconf(_SC_NPROCESSORS_ONLN));
	if (sysconf(_SC_PHYS_PAGES) > 0)
		fact_number(facts, "memory.total_bytes",
			    (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE));
	if (getloadavg(&load, 1) == 1)
		fact_number(facts, "other_load.average", load);
}

void probe_host(const char *root, json_t *conditions, json_t *unmeasured)
{
	struct tree tree = { root };
	struct facts facts = { &tree, conditions, unmeasured };

	native_host(&facts);
	if (tree_is_live(&tree))
		posix_host(&facts);
	facts_missing(&facts,
		      "host.name host.virtualization kernel.name kernel.release cpu.architecture cpu.model "
		      "cpu.count cpu.governor cpu.quota_cores memory.total_bytes memory.available_bytes "
		      "tcp.send_buffer tcp.receive_buffer tcp.congestion other_load.average",
		      NOT_REPORTED);
	tree_close(&tree);
}

static void posix_directory(struct facts *facts, const char *path)
{
	struct statvfs fs;

	if (statvfs(path, &fs) != 0)
		return;
	fact_number(facts, "fs.block_size", (double)fs.f_frsize);
	if (!fs.f_blocks)
		return;
	fact_number(facts, "fs.size_bytes", (double)fs.f_blocks * (double)fs.f_frsize);
	fact_number(facts, "fs.used_percent", (int)(100 - 100 * (double)fs.f_bfree / (double)fs.f_blocks));
}

void probe_directory(const char *root, const char *path, json_t *conditions, json_t *unmeasured)
{
	struct tree tree = { root };
	struct facts facts = { &tree, conditions, unmeasured };
	const char *real = tree_is_live(&tree) ? tree_resolve(&tree, "%s", path) : path;

	if (!real) {
		facts_missing(&facts, FS_KEYS " device.name", "the directory cannot be reached");
	} else {
		native_directory(&facts, real);
		if (tree_is_live(&tree))
			posix_directory(&facts, real);
		facts_missing(&facts, FS_KEYS " device.name", NOT_REPORTED);
	}
	if (json_get_text(conditions, "fs.server_address")[0])
		probe_route(root, json_get_text(conditions, "fs.server_address"), conditions, unmeasured);
	tree_close(&tree);
}

static bool parse_address(const char *text, union address *address)
{
	struct addrinfo hints = { .ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_DGRAM }, *found;

	if (!text || getaddrinfo(text, NULL, &hints, &found) != 0)
		return false;
	memcpy(address, found->ai_addr, (size_t)min_u64(found->ai_addrlen, sizeof(*address)));
	freeaddrinfo(found);
	if (address->any.sa_family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(&address->v6.sin6_addr)) {
		struct sockaddr_in v4 = { .sin_family = AF_INET };

		memcpy(&v4.sin_addr, &address->v6.sin6_addr.s6_addr[12], sizeof(v4.sin_addr));
		address->v4 = v4;
	}
	return true;
}

static bool is_loopback(const union address *address)
{
	if (address->any.sa_family == AF_INET6)
		return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
	return ntohl(address->v4.sin_addr.s_addr) >> 24 == 127;
}

void probe_route(const char *root, const char *server_address, json_t *conditions, json_t *unmeasured)
{
	struct tree tree = { root };
	struct facts facts = { &tree, conditions, unmeasured };
	union address server = { 0 };
	bool numeric = parse_address(server_address, &server);

	if (numeric && is_loopback(&server))
		fact_flag(&facts, "nic.loopback", true);
	if (numeric)
		native_route(&facts, &server);
	facts_missing(&facts, "nic.name nic.loopback nic.mtu nic.speed_mbit",
		      numeric ? NOT_REPORTED : "the server's address is not known");
	tree_close(&tree);
}
