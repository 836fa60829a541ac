/* SPDX-License-Identifier: MIT */
/* sharebench on the server. It answers requests on its standard input and output, and when its input ends it
 * removes what it made and exits.
 *
 * A request is {"do": NAME, ...}. Its reply has "done": true, or "error". Before that may come any number of
 * {"working": ...}. The agent speaks first, with its "version", and last, with "farewell". */
#pragma once

#include "trial/trial.h"

/* Returns the exit status. */
int agent_main(void);

/* The rest is for this folder. */

/* What tells this running system from any other; containers and namespaces share it. */
json_t *agent_machine(void);

/* A name that cannot be taken for a URL. Free it. */
char *agent_target_name(const char *directory);

/* The files of a work area that a client made through the share. Both work under a deadline, in a worker. */
struct area_visit {
	const char *directory, *area;
	uint64_t timeout_ns;
	struct interrupts *interrupts;
};

/* Fails unless the area is in the directory. `reply` gets the directory's "conditions" and "unmeasured". */
bool agent_find_area(const struct area_visit *visit, json_t *reply, struct error *err);
/* `reply` gets the "cache" as an enum cache_state, with "file_bytes" and "resident_bytes" as proof. */
bool agent_evict_area(const struct area_visit *visit, json_t *reply, struct error *err);

/* Adds "samba." or "export." conditions, from the running server's configuration. `scheme` is the share's,
 * `share` its name, and `root` is "" or a recording of /proc and /etc. Other kinds of share get none. */
void agent_read_settings(const char *root, const char *scheme, const char *share, const char *directory,
			 json_t *conditions, json_t *unmeasured);
/* Adds "allowed_cores" to each of a sample's "processes". */
void agent_add_affinity(json_t *sample);
