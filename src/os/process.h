/* SPDX-License-Identifier: MIT */
/* Workers, the memory that they share with their supervisor, and the channel between the two. */
#pragma once

#include "base/error.h"
#include "base/json.h"

#include <sys/types.h>

/* Zeroed memory that workers started later share. NULL, with errno set, if there is none to be had. */
void *shared_new(size_t size);
void shared_free(void *memory, size_t size);

struct process {
	pid_t pid;   /* 0 once it has been collected */
	int channel; /* a socket; the worker has the other end */
	int status;  /* as waitpid() gave it */
	bool has_input;
};

/* Like fork(), with a channel between the two: in the child, `pid` is 0 and `channel` is its own end. `what`
 * names the child in the error. */
bool process_fork(struct process *process, const char *what, struct error *err);
/* The worker has no descriptor but its channel, leaves Ctrl-C to the supervisor, and dies with it. */
bool process_start(struct process *process, void (*body)(void *arg, int channel), void *arg,
		   struct error *err);
/* Waits at most `timeout_ns` until some channel has a message or has closed, and sets each `has_input`.
 * Processes whose channel is -1 are left out. */
void process_poll(struct process *processes, size_t count, uint64_t timeout_ns);
/* Closes the channels, waits at most `grace_ns` for the workers to leave, and kills the rest. One that cannot
 * die, in a frozen mount, is abandoned. Accepts those that never started. */
void process_end(struct process *processes, size_t count, uint64_t grace_ns);
/* How an ended worker went: "was killed by signal 9 (Killed)". Free it. */
char *process_describe_end(const struct process *process);

/* A mapped file has no way to fail but a bus error. From now on, one ends this worker without a core dump,
 * and process_lost_mapping() then tells its supervisor so. */
void process_expect_bus_error(void);
bool process_lost_mapping(const struct process *process);
/* Whether this process was stopped and continued, as by Ctrl-Z and fg, since the last call. */
bool process_was_paused(void);

/* Messages are JSON. Receiving gives NULL if the other end has gone. */
bool message_send(int channel, const json_t *message);
json_t *message_receive(int channel);
bool message_wait(int channel, uint64_t timeout_ns);
/* Passes a descriptor. Receiving never waits, and gives -1 with errno EAGAIN if none has come. */
bool message_send_descriptor(int channel, int fd);
int message_receive_descriptor(int channel);

/* Signals that end a run. They are held back and asked for, so no handler runs at a bad moment. */
struct interrupts {
	int signal; /* the first, or 0 */
	unsigned count;
};

void interrupts_hold(void);
/* In a child that is about to run another program. */
void interrupts_release(void);
/* Takes note of any that came, and says whether one ever has. Accepts NULL. */
bool interrupts_check(struct interrupts *interrupts);
