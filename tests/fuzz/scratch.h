/* SPDX-License-Identifier: MIT */
/* The input as a file, for readers that take a path. */
#pragma once

#include "base/base.h"

#include <stdlib.h>
#include <unistd.h>

struct scratch {
	char path[32];
};

/* The caller unlinks it. */
static inline struct scratch scratch_file(const uint8_t *data, size_t size)
{
	struct scratch file = { "/tmp/sharebench-fuzz-XXXXXX" };
	int fd = mkstemp(file.path);

	if (fd < 0 || write(fd, data, size) != (ssize_t)size)
		abort();
	close(fd);
	return file;
}
