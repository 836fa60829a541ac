/* SPDX-License-Identifier: MIT */
/* Reads a load file to send it, and saves one that has come. It stays compressed, if it was. */
#include "remote/load_copy.h"

#include "base/temporary.h"
#include "remote/line.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

json_t *load_copy_pack(const char *path, struct error *err)
{
	FILE *in = fopen(path, "r");
	struct buffer load = { 0 };

	if (!in) {
		error_errno(err, "cannot open %s", path);
		return NULL;
	}
	do {
		buffer_reserve(&load, MIB);
		load.length += fread(load.data + load.length, 1, MIB, in);
	} while (!feof(in) && !ferror(in));

	bool whole = !ferror(in) || error_errno(err, "cannot read %s", path);
	json_t *packed = whole ? line_pack_bytes(load.data, load.length) : NULL;

	buffer_free(&load);
	fclose(in);
	return packed;
}

static bool write_all(int fd, const struct buffer *load)
{
	for (size_t done = 0; done < load->length;) {
		ssize_t written = write(fd, load->data + done, load->length - done);

		if (written < 0)
			return false;
		done += (size_t)written;
	}
	return true;
}

char *load_copy_save(const char *packed, struct error *err)
{
	int fd = nameless_open(temporary_directory());
	bool named = fd < 0;
	char *path =
		named ? xasprintf("%s/sharebench-load-XXXXXX", temporary_directory()) : nameless_path(fd);
	struct buffer load = { 0 };

	line_unpack_bytes(packed, &load);
	if (named)
		fd = mkstemp(path);

	bool saved = fd >= 0 && write_all(fd, &load);

	if (named && fd >= 0)
		saved &= close(fd) == 0;
	buffer_free(&load);
	if (saved)
		return path;
	error_errno(err, "cannot copy the load file to %s", temporary_directory());
	error_hint(err, "make room there, or set TMPDIR");
	if (fd >= 0)
		load_copy_remove(path);
	free(path);
	return NULL;
}

void load_copy_remove(const char *path)
{
	int fd = nameless_descriptor(path);

	if (fd >= 0)
		close(fd);
	else
		unlink(path);
}
