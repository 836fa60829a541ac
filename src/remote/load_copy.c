/* SPDX-License-Identifier: MIT */
/* Reads a load file to send it, and saves one that has come. It stays compressed, if it was. */
#include "remote/load_copy.h"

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

char *load_copy_save(const char *packed, struct error *err)
{
	const char *directory = getenv("TMPDIR");
	char *path = xasprintf("%s/sharebench-load-XXXXXX", directory ? directory : "/tmp");
	struct buffer load = { 0 };

	line_unpack_bytes(packed, &load);

	int fd = mkstemp(path);
	FILE *out = fd < 0 ? NULL : fdopen(fd, "w");
	bool saved = out && fwrite(buffer_text(&load), 1, load.length, out) == load.length;

	saved = out && fclose(out) == 0 && saved;
	buffer_free(&load);
	if (saved)
		return path;
	error_errno(err, "cannot copy the load file to %s", path);
	error_hint(err, "make room there, or set TMPDIR");
	if (fd >= 0)
		unlink(path);
	free(path);
	return NULL;
}
