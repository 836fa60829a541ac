/* SPDX-License-Identifier: MIT */
/* Runs the user's --setup and --teardown commands. Values reach them only through the environment. */
#include "base/units.h"
#include "study/study.h"

#include <ctype.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUTPUT_SHOWN = 600 };

static void export_variables(const struct study *study, const struct study_cell *cell, uint64_t round)
{
	const char *name, *clients = settings_get(cell->settings, "clients");
	json_t *value;

	json_object_foreach(cell->variables, name, value) {
		char *variable = xasprintf("SWEEP_%s", name);

		setenv(variable, json_string_value(value), 1);
		for (char *c = variable; *c; c++)
			*c = (char)toupper((unsigned char)*c);
		setenv(variable, json_string_value(value), 1);
	}
	if (study->config.job)
		setenv("SHAREBENCH_JOB_DIR", dirname(xstrdup(study->config.job)), 1);
	setenv("SHAREBENCH_TARGET", url_without_password(cell->url), 1);
	setenv("SHAREBENCH_CLIENTS", clients ? clients : "1", 1);
	setenv("SHAREBENCH_ROUND", xasprintf("%llu", (unsigned long long)round), 1);
}

/* In a group of its own, a command can be ended with all that it started. But it could not ask for a
 * password, so on a terminal it stays in ours, where Ctrl-C reaches all of it. */
static void leave_group(void)
{
	if (open("/dev/tty", O_RDONLY | O_CLOEXEC) < 0)
		setpgid(0, 0);
}

/* The output goes to a file and not a pipe, which a server that the command starts would hold open. */
static pid_t start(const struct study *study, const char *command, const struct study_cell *cell,
		   uint64_t round, int output)
{
	pid_t pid = fork();

	if (pid != 0)
		return pid;
	leave_group();
	export_variables(study, cell, round);
	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	dup2(output, STDOUT_FILENO);
	dup2(output, STDERR_FILENO);
	signal(SIGPIPE, SIG_DFL);
	interrupts_release();
	execl("/bin/sh", "sh", "-c", command, (char *)NULL);
	_exit(127);
}

static bool await(struct study *study, struct process *shell, bool interruptible, struct error *err)
{
	uint64_t deadline_ns = clock_now_ns() + study->config.command_timeout_ns;

	while (waitpid(shell->pid, &shell->status, WNOHANG) == 0) {
		bool interrupted = interrupts_check(&study->interrupts) && interruptible;

		if (interrupted || clock_now_ns() > deadline_ns) {
			if (kill(-shell->pid, SIGTERM) != 0)
				kill(shell->pid, SIGTERM);
			process_end(shell, 1, NS_PER_S);
			if (interrupted)
				return error_set(err, "was interrupted");
			return error_set(err, "took longer than %s (--command-timeout)",
					 format_duration(study->config.command_timeout_ns).text);
		}
		clock_sleep_ns(2 * NS_PER_MS);
	}
	if (shell->status == 0)
		return true;

	char *how = process_describe_end(shell);

	error_set(err, "%s", how);
	free(how);
	return false;
}

/* The end of the output, on one line. */
static void add_output(FILE *output, struct error *err)
{
	char text[OUTPUT_SHOWN + 1];
	off_t size = lseek(fileno(output), 0, SEEK_END);
	ssize_t length =
		pread(fileno(output), text, OUTPUT_SHOWN, size > OUTPUT_SHOWN ? size - OUTPUT_SHOWN : 0);

	while (length > 0 && isspace((unsigned char)text[length - 1]))
		length--;
	for (ssize_t i = 0; i < length; i++)
		text[i] = (char)(text[i] && !isspace((unsigned char)text[i]) ? text[i] : ' ');
	if (length > 0)
		error_hint(err, "its output: %s%.*s", size > OUTPUT_SHOWN ? "..." : "", (int)length, text);
}

static bool run_command(struct study *study, const char *option, const char *command,
			const struct study_cell *cell, uint64_t round, struct error *err)
{
	FILE *output = tmpfile();

	if (!output)
		return error_errno(err, "no temporary file for the output of --%s", option);
	fcntl(fileno(output), F_SETFD, FD_CLOEXEC);

	struct process shell = { .pid = start(study, command, cell, round, fileno(output)), .channel = -1 };
	bool ok = shell.pid > 0 ? await(study, &shell, strcmp(option, "setup") == 0, err)
				: error_errno(err, "did not start");

	if (!ok) {
		error_set(err, "the --%s command \"%.200s\" %s", option, command, err->message);
		add_output(output, err);
	}
	fclose(output);
	return ok;
}

bool study_run_commands(struct study *study, const char *option, const struct study_cell *cell,
			uint64_t round, struct error *err)
{
	const json_t *commands = arguments_all(study->args, option);
	bool ok = true, all_must_run = strcmp(option, "teardown") == 0;
	struct error later;

	for (size_t i = 0; i < json_array_size(commands) && (ok || all_must_run); i++)
		ok &= run_command(study, option, json_string_value(json_array_get(commands, i)), cell, round,
				  ok ? err : &later);
	return ok;
}
