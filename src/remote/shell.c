/* SPDX-License-Identifier: MIT */
/* Only the program's path is on the remote command line. The directory travels in the conversation. */
#include "remote/shell.h"

#include "base/buffer.h"
#include "remote/agent.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The first colon outside brackets, unless a slash comes before it. */
static const char *end_of_host(const char *text)
{
	for (bool bracketed = false; *text && *text != '/'; text++) {
		if (*text == '[' || *text == ']')
			bracketed = *text == '[';
		if (*text == ':' && !bracketed)
			return text;
	}
	return NULL;
}

bool shell_parse_server(struct server_name *name, const char *text, struct error *err)
{
	const char *colon = end_of_host(text);

	*name = (struct server_name){ .directory = xstrdup(colon ? colon + 1 : text) };
	if (colon) {
		char *to = name->host = xcalloc(1, strlen(text));

		for (const char *from = text; from < colon; from++)
			if (*from != '[' && *from != ']')
				*to++ = *from;
	}
	if (!*name->directory || (colon && (!*name->host || *name->host == '-' || !strncmp(colon, "://", 3))))
		return error_usage(err, "--server takes the directory behind the share; write it like "
					"nas:/tank/media, or /tank/media for this machine");
	return true;
}

char *shell_quote(const char *text)
{
	size_t home = strncmp(text, "~/", 2) == 0 ? 2 : 0;
	struct buffer word = { 0 };

	buffer_printf(&word, "%.*s'", (int)home, text);
	for (text += home; *text; text++)
		buffer_append(&word, *text == '\'' ? "'\\''" : text, *text == '\'' ? 4 : 1);
	buffer_printf(&word, "'");
	return buffer_take(&word);
}

static void become_shell(const char *host, const char *rsh, const char *program)
{
	/* It stays on the terminal, to ask for a password, and must outlive Ctrl-C to report the clean-up. */
	signal(SIGINT, SIG_IGN);
	signal(SIGPIPE, SIG_DFL);
	interrupts_release();
	unsetenv("SHAREBENCH_PASSWORD");
	execl("/bin/sh", "sh", "-c", xasprintf("exec %s \"$@\"", rsh), "sh", host,
	      xasprintf("%s agent", shell_quote(program)), (char *)NULL);
}

bool shell_start(struct process *process, const char *host, const char *rsh, const char *program,
		 struct error *err)
{
	if (!process_fork(process, "a process for --server", err))
		return false;
	if (process->pid)
		return true;
	dup2(process->channel, STDIN_FILENO);
	dup2(process->channel, STDOUT_FILENO);
	close(process->channel);
	if (host) {
		become_shell(host, rsh, program);
		_exit(127);
	}
	setsid(); /* like one over ssh, it cleans up after a signal to our whole group */
	unsetenv("SSH_CONNECTION");
	_exit(agent_main());
}
