/* SPDX-License-Identifier: MIT */
/* A workload is a list of phases, each straight-line code that one client runs over the target's calls.
 * Every client finishes a step before any begins the next. */
#pragma once

#include "target/target.h"

struct client;
struct program_cache;

struct phase {
	const char *name;
	const char *unit; /* what client_count_items() counts, such as "packets"; or NULL */
	/* Optional, and not timed: makes directories, opens files, evicts them from the cache. */
	void (*prepare)(struct client *client);
	/* Returns when its work is done, or when client_should_stop() says so. */
	void (*run)(struct client *client);
	/* It goes on until it is stopped, so it gets a warm-up and then the window of --time. It must call
	 * client_past_setup(). Other phases are measured whole, and --time only caps them. */
	bool endless;
	bool reads_files; /* the server's cache, where it can be reached, is emptied after `prepare` */
};

/* What a workload is asked to do. */
struct workload_request {
	const char *name; /* as the user gave it: a built-in's name, or a path */
	const struct target *target;
	const json_t *settings;
	uint64_t clients; /* over all hosts */
	uint64_t seed;
	uint64_t passes;	     /* 0 unless the user asked for whole passes */
	uint64_t time_ns;	     /* 0 unless the user gave a time */
	struct program_cache *loads; /* or NULL; it must outlive the plan */
};

/* A workload made ready for one trial, before any I/O on the target. Clients only read it. */
struct plan {
	const struct workload *workload;
	const void *config; /* workload->config_size bytes, filled from its options */
	void *shared;	    /* the workload's own */
	struct phase phases[16];
	size_t phase_count;
	uint32_t calls; /* 1 << op_kind for each kind that it makes; checked against the target */
	/* A client may be several lanes, each a `struct client` with its own session: Bonnie's seekers, or
	 * depth on a target that blocks. 1 unless the workload changes it, like `depth`. */
	uint32_t lanes;
	uint32_t depth;		   /* the most transfers in flight in one lane */
	uint64_t bytes_per_client; /* the most space that it needs; refused beforehand if that is not free */
	uint64_t buffer_bytes;	   /* of one transfer; refused beforehand if all would not fit in memory */
	uint32_t files_per_client; /* the most that are open at once */
	bool read_only;		   /* no work area: paths are relative to the target itself */
	bool replay;		   /* see struct session_setup */
	bool paced;		   /* the workload gives due times of its own */
	json_t *facts;		   /* an object, saved as the trial's "load": its hash, its sizes */
};

struct workload {
	const char *name;
	const char *title; /* of its options in the help */
	const struct option_def *options;
	size_t config_size;
	size_t state_size; /* zeroed bytes at client->state */

	/* Fills in the plan, and refuses what the target cannot do. It runs in the supervisor, so it must not
	 * touch the target. */
	bool (*plan)(struct plan *plan, const struct workload_request *request, struct error *err);
	/* Optional. Frees plan->shared; the plan may be half made. */
	void (*release)(struct plan *plan);
	/* Optional. Once for each client, in its worker: before the first phase, and after the last or a
	 * failure. */
	void (*start)(struct client *client);
	void (*finish)(struct client *client);
	/* Optional. Adds the workload's own figures to a finished phase's result, and sentences to the
	 * trial's warnings. It is called again on the total over several hosts, which has "hosts". */
	void (*annotate)(const struct plan *plan, json_t *phase, json_t *warnings);
};

/* The built-in workloads, then the replay of a load file; ends with NULL. */
extern const struct workload *const workload_kinds[];

enum { WORKLOAD_KINDS_MOST = 16 };
/* The same list, as the help of --workload. */
extern const char workload_choices[];

/* The built-in of this name, or else the replay. */
const struct workload *workload_named(const char *name);
/* Any other name is the path of a load file. */
bool workload_is_built_in(const char *name);

struct plan *plan_new(const struct workload_request *request, struct error *err);
void plan_free(struct plan *plan);

static inline void plan_add_phase(struct plan *plan, struct phase phase)
{
	plan->phases[plan->phase_count++] = phase;
}
