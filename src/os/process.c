/* SPDX-License-Identifier: MIT */
/* Workers as forked processes. */
#include "os/process.h"

#include "os/clock.h"
#include "os/context.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#if defined(__linux__) && !defined(PORTABLE)
#define PROCESS_LINUX 1
#include <sys/prctl.h>
#include <sys/syscall.h>
#elif defined(__FreeBSD__)
#include <sys/procctl.h>
#else
#include <pthread.h>
#endif

enum { CHANNEL_FD = 3, EXIT_LOST_MAPPING = 128 + SIGBUS };

void *shared_new(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

void shared_free(void *memory, size_t size)
{
	if (memory)
		munmap(memory, size);
}

static void close_from(int first)
{
#if defined(__FreeBSD__)
	if (close_range((unsigned)first, ~0U, 0) == 0)
		return;
#elif defined(PROCESS_LINUX) && defined(SYS_close_range)
	if (syscall(SYS_close_range, first, ~0U, 0) == 0)
		return;
#endif
	for (long fd = first, end = sysconf(_SC_OPEN_MAX); fd < end && fd <= UINT16_MAX; fd++)
		close((int)fd);
}

/* A worker that is stuck in a frozen mount must not keep the user's pipes open. */
static void drop_descriptors(int channel)
{
	dup2(channel, CHANNEL_FD);
	close_from(CHANNEL_FD + 1);

	int null = open("/dev/null", O_RDWR);

	dup2(null, STDIN_FILENO);
	dup2(null, STDOUT_FILENO);
#ifndef CONTEXT_SANITIZED
	dup2(null, STDERR_FILENO);
#endif
	if (null > CHANNEL_FD)
		close(null);
}

#if defined(PROCESS_LINUX)
static void die_with(pid_t supervisor)
{
	(void)supervisor;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
}
#elif defined(__FreeBSD__)
static void die_with(pid_t supervisor)
{
	(void)supervisor;
	procctl(P_PID, 0, PROC_PDEATHSIG_CTL, &(int){ SIGKILL });
}
#else
static void *watch_parent(void *supervisor)
{
	while (getppid() == (pid_t)(intptr_t)supervisor)
		clock_sleep_ns(200 * NS_PER_MS);
	kill(getpid(), SIGKILL);
	return NULL;
}

/* The kernel offers no signal for it, and the worker may be stuck in a call, so a thread keeps watch. */
static void die_with(pid_t supervisor)
{
	void *id = (void *)(intptr_t)supervisor; // NOLINT(performance-no-int-to-ptr)
	sigset_t all, before;
	pthread_t thread;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (pthread_create(&thread, NULL, watch_parent, id) != 0)
		_exit(1);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}
#endif

static void become_worker(pid_t supervisor, int channel)
{
	die_with(supervisor);
#ifdef PROCESS_LINUX
	prctl(PR_SET_TIMERSLACK, 1000UL); /* paced calls are due to the microsecond */
#endif
	if (getppid() != supervisor)
		_exit(1);
	signal(SIGINT, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	interrupts_release();
	drop_descriptors(channel);
}

bool process_fork(struct process *process, const char *what, struct error *err)
{
	int ends[2];

	*process = (struct process){ .channel = -1 };
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
		return error_errno(err, "cannot make a channel to %s", what);
	fcntl(ends[0], F_SETFD, FD_CLOEXEC);
	fcntl(ends[1], F_SETFD, FD_CLOEXEC);

	pid_t pid = fork();

	if (pid < 0) {
		error_errno(err, "cannot start %s", what);
		close(ends[0]);
		close(ends[1]);
		return false;
	}
	*process = (struct process){ .pid = pid, .channel = ends[pid == 0] };
	close(ends[pid != 0]);
	return true;
}

bool process_start(struct process *process, void (*body)(void *arg, int channel), void *arg,
		   struct error *err)
{
	pid_t supervisor = getpid();

	if (!process_fork(process, "a worker", err))
		return error_hint(err, "use fewer clients, or raise the limit on processes (ulimit -u) or on "
				       "open files (ulimit -n)");
	if (!process->pid) {
		become_worker(supervisor, process->channel);
		body(arg, CHANNEL_FD);
		_exit(0);
	}
	/* A worker that stops half way through a message must not stop its supervisor. */
	setsockopt(process->channel, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ .tv_sec = 10 },
		   sizeof(struct timeval));
	return true;
}

static int whole_ms(uint64_t ns)
{
	return (int)((min_u64(ns, 3600 * NS_PER_S) + NS_PER_MS - 1) / NS_PER_MS);
}

void process_poll(struct process *processes, size_t count, uint64_t timeout_ns)
{
	struct pollfd *fds = xcalloc(count, sizeof(*fds));

	for (size_t i = 0; i < count; i++)
		fds[i] = (struct pollfd){ .fd = processes[i].channel, .events = POLLIN };
	poll(fds, (nfds_t)count, whole_ms(timeout_ns));
	for (size_t i = 0; i < count; i++)
		processes[i].has_input = fds[i].revents != 0;
	free(fds);
}

static bool collect_until(struct process *processes, size_t count, uint64_t deadline_ns)
{
	for (size_t i = 0; i < count; i++) {
		while (processes[i].pid > 0 &&
		       waitpid(processes[i].pid, &processes[i].status, WNOHANG) == 0) {
			if (clock_now_ns() >= deadline_ns)
				return false;
			clock_sleep_ns(500 * NS_PER_US);
		}
		processes[i].pid = 0;
	}
	return true;
}

void process_end(struct process *processes, size_t count, uint64_t grace_ns)
{
	for (size_t i = 0; i < count; i++) {
		if (processes[i].pid > 0 && processes[i].channel >= 0)
			close(processes[i].channel);
		processes[i].channel = -1;
	}
	if (collect_until(processes, count, clock_now_ns() + grace_ns))
		return;
	for (size_t i = 0; i < count; i++)
		if (processes[i].pid > 0)
			kill(processes[i].pid, SIGKILL);

	uint64_t deadline_ns = clock_now_ns() + NS_PER_S;

	for (size_t i = 0; i < count; i++) {
		collect_until(&processes[i], 1, deadline_ns);
		processes[i].pid = 0;
	}
}

char *process_describe_end(const struct process *process)
{
	if (WIFSIGNALED(process->status))
		return xasprintf("was killed by signal %d (%s)", WTERMSIG(process->status),
				 strsignal(WTERMSIG(process->status)));
	return xasprintf("ended with status %d", WEXITSTATUS(process->status));
}

static void leave_mapping(int number)
{
	(void)number;
	_exit(EXIT_LOST_MAPPING);
}

void process_expect_bus_error(void)
{
	signal(SIGBUS, leave_mapping);
}

bool process_lost_mapping(const struct process *process)
{
	return WIFEXITED(process->status) && WEXITSTATUS(process->status) == EXIT_LOST_MAPPING;
}

/* SIGCONT continues a process even while it is blocked, and then stays pending. */
bool process_was_paused(void)
{
	sigset_t set, pending;
	int number;

	sigemptyset(&set);
	sigaddset(&set, SIGCONT);
	sigprocmask(SIG_BLOCK, &set, NULL);
	sigpending(&pending);
	return sigismember(&pending, SIGCONT) && sigwait(&set, &number) == 0;
}

static sigset_t ending_signals(void)
{
	struct sigaction hangup;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* as under nohup */
		sigaddset(&set, SIGHUP);
	return set;
}

void interrupts_hold(void)
{
	sigset_t set = ending_signals();

	sigprocmask(SIG_BLOCK, &set, NULL);
	signal(SIGINT, SIG_DFL);
	signal(SIGCHLD, SIG_DFL);
	signal(SIGPIPE, SIG_IGN);
}

void interrupts_release(void)
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

bool interrupts_check(struct interrupts *interrupts)
{
	sigset_t pending;
	int number;

	if (!interrupts)
		return false;
	sigpending(&pending);
	if (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM) ||
	    sigismember(&pending, SIGHUP)) {
		sigset_t set = ending_signals();

		if (sigwait(&set, &number) == 0 && !interrupts->count++)
			interrupts->signal = number;
	}
	return interrupts->count > 0;
}
