/* SPDX-License-Identifier: MIT */
/* The one list of programs that serve files. --server reads their settings, and a diagnosis tells their CPU
 * time from that of bystanders. */
#pragma once

#include "base/base.h"

#include <string.h>

struct file_server {
	const char *program; /* as the kernel names its process; the names of its helpers start with this */
	/* The rest is for those whose settings are read from a file. */
	const char *scheme, *usual_file;
	char file_letter; /* the option that names another file */
	const char *file_option;
};

static const struct file_server file_servers[] = {
	{ "smbd", "smb", "/etc/samba/smb.conf", 's', "--configfile=" },
	{ "ganesha.nfsd", "nfs", "/etc/ganesha/ganesha.conf", 'f' },
	{ "nfsd" },
	{ "ksmbd" },
};

/* The server of that scheme whose main process has this name, or NULL. */
static inline const struct file_server *file_server_find(const char *scheme, const char *process)
{
	for (const struct file_server *server = file_servers; server < file_servers + COUNT_OF(file_servers);
	     server++)
		if (server->scheme && strcmp(server->scheme, scheme) == 0 &&
		    strcmp(server->program, process) == 0)
			return server;
	return NULL;
}

/* Whether a process of this name does a file server's work. */
static inline bool file_server_runs_as(const char *process)
{
	for (size_t i = 0; i < COUNT_OF(file_servers); i++)
		if (strncmp(process, file_servers[i].program, strlen(file_servers[i].program)) == 0)
			return true;
	return false;
}
