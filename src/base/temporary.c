/* SPDX-License-Identifier: MIT */
/* Temporary files: without a name where the system has O_TMPFILE, and elsewhere unlinked at once. */
#include "base/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DESCRIPTORS "/proc/self/fd/"

const char *temporary_directory(void)
{
	const char *directory = getenv("TMPDIR");

	return directory && *directory ? directory : "/tmp";
}

int temporary_open(void)
{
	int fd = nameless_open(temporary_directory());

	if (fd >= 0)
		return fd;

	char *path = xasprintf("%s/sharebench-XXXXXX", temporary_directory());

	if ((fd = mkstemp(path)) >= 0)
		unlink(path);
	free(path);
	return fd;
}

int nameless_open(const char *directory)
{
#if defined(O_TMPFILE) && !defined(PORTABLE)
	return access(DESCRIPTORS, X_OK) == 0 ? open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600) : -1;
#else
	(void)directory;
	errno = ENOTSUP;
	return -1;
#endif
}

char *nameless_path(int fd)
{
	return xasprintf(DESCRIPTORS "%d", fd);
}

int nameless_descriptor(const char *path)
{
	size_t length = strlen(DESCRIPTORS);

	return strncmp(path, DESCRIPTORS, length) == 0 ? (int)strtol(path + length, NULL, 10) : -1;
}
