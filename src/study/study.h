/* SPDX-License-Identifier: MIT */
/* A study: every combination of targets, workloads and listed values is a cell, and each round runs every
 * cell once. */
#pragma once

#include "loadfile/cache.h"
#include "option/arguments.h"
#include "remote/mpi/team.h"
#include "remote/remote.h"

struct study_config {
	uint64_t repeat, max_clients;
	const char *sweep, *setup, *teardown; /* these repeat, and are read from the arguments */
	uint64_t command_timeout_ns;
	const char *job, *label;
	bool dry_run, resume, quiet;
	struct remote_config remote;
	struct team_config hosts;
};

extern const struct option_def study_options[];

struct study_cell {
	size_t target;	   /* its position among the operands */
	char *url;	   /* with variables put in, and without its options; it may hold a password */
	json_t *settings;  /* one text for each option */
	json_t *variables; /* from --sweep: name -> text */
	json_t *identity;  /* target, workload, params and options, as a trial's record has them */
	char *title;	   /* for people: what sets it apart from the other cells */
	struct credentials credentials;
	uint64_t duration_ns, needed_bytes;
	bool *has_round; /* for each round, whether the result has its trial; or NULL */
	bool exact;	 /* of the duration */
	bool searching;	 /* --clients auto: the largest count of its curve so far */
};

struct study {
	struct study_config config;
	const struct arguments *args;
	struct study_cell *cells;
	size_t cell_count;
	json_t *cell_places; /* by result_cell_key() */
	uint64_t seed;
	struct program_cache loads;
	json_t *result;
	struct interrupts interrupts;
	json_t *left_behind;   /* sentences about the work areas that are still there */
	bool *abandoned;       /* for each target: it stopped answering */
	struct remote *server; /* while it runs with --server */
	struct team *team;     /* borrowed: the client hosts under sharebench-mpi; else NULL */
	/* Optional. Called after each trial; in a large study of short ones, after some. */
	bool (*checkpoint)(const void *arg, const json_t *result, struct error *err);
	const void *checkpoint_arg;
};

/* Works out and checks every cell, without touching a target. The arguments must outlive the study. */
struct study *study_new(const struct arguments *args, const struct option_group *groups, struct error *err);
void study_free(struct study *study);

/* Takes over the valid trials of a saved result of the same study. */
bool study_resume(struct study *study, const char *path, struct error *err);
void study_print_plan(const struct study *study, FILE *out, bool every_cell);
/* Runs what is left, and sets the result's status. False if the study could not go on; trials that are merely
 * invalid do not stop it. */
bool study_run(struct study *study, struct error *err);

/* Within study/. */
/* Finds every cell's credentials. It may prompt. */
bool study_find_credentials(struct study *study, struct error *err);
/* Sets the result's status. `ok` is whether the study could go on to its end. */
void study_conclude(struct study *study, bool ok);
/* Greets the team, if there is one, and lists its hosts in the result. It comes before the server. */
bool study_gather_hosts(struct study *study, struct error *err);
/* Both do nothing without --server. The agent leaves if it hears nothing for `patience_ns`. */
bool study_start_server(struct study *study, uint64_t patience_ns, struct error *err);
void study_stop_server(struct study *study);
/* Under --server, proves that an open trial works in the server's directory, and gives it the hooks. */
bool study_attach_server(struct study *study, struct trial *trial, struct error *err);
bool cells_expand(struct study *study, const struct option_group *groups, struct error *err);
/* Adds a copy of a cell with another number of clients. */
bool cells_add_scaled(struct study *study, size_t index, uint64_t clients, struct error *err);
struct trial *cell_trial(struct study *study, const struct study_cell *cell, struct error *err);
/* Whether a trial's record is of this cell. */
bool cell_matches(const struct study_cell *cell, const json_t *trial);
void cell_free(struct study_cell *cell);
/* The cell of a trial's record, or NULL. */
struct study_cell *study_cell_of(const struct study *study, const json_t *trial);
/* Notes that the result has this record, which must be of a cell. */
void study_count_trial(struct study *study, const json_t *trial);
bool cell_has_trial(const struct study_cell *cell, uint64_t round);
/* Runs each command of --setup or --teardown. */
bool study_run_commands(struct study *study, const char *option, const struct study_cell *cell,
			uint64_t round, struct error *err);
/* For --clients auto: doubles each curve that has not saturated yet, and says whether any was. */
bool study_search(struct study *study);
