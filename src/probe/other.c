/* SPDX-License-Identifier: MIT */
/* Stands in for the readers that a system other than Linux lacks. Their keys are reported as unmeasured. */
#include "probe/handshakes.h"
#include "probe/native.h"

#include <stdlib.h>

#define UNUSED __attribute__((unused))

#if defined(PORTABLE) || !(defined(__FreeBSD__) || defined(__APPLE__))
void native_host(struct facts *facts UNUSED)
{
}

void native_directory(struct facts *facts UNUSED, const char *path UNUSED)
{
}

void native_route(struct facts *facts UNUSED, const union address *server UNUSED)
{
}

void native_counters(struct tree *tree UNUSED, json_t *reading UNUSED)
{
}

void native_tasks(struct tree *tree UNUSED, void (*visit)(const struct task *task, void *context) UNUSED,
		  void *context UNUSED)
{
}
#endif

void native_state(struct tree *tree UNUSED, json_t *host)
{
	double load;

	if (getloadavg(&load, 1) == 1)
		json_set_number(host, "load_average", load);
}

json_t *native_quota(struct tree *tree UNUSED, const char *process UNUSED)
{
	return NULL;
}

void native_all_quotas(struct tree *tree UNUSED, json_t *quotas UNUSED)
{
}

struct handshakes *handshakes_new(const char *address UNUSED, uint16_t port UNUSED)
{
	return NULL;
}

void handshakes_tick(struct handshakes *handshakes UNUSED)
{
}

json_t *handshakes_finish(struct handshakes *handshakes UNUSED)
{
	return NULL;
}
