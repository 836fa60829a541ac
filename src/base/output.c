/* SPDX-License-Identifier: MIT */
/* Atomic replacement of files: write beside the file, flush, and rename. Where it can, the new file has no
 * name until it is whole, so that a kill leaves nothing. */
#include "base/output.h"

#include "base/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool output_is_stdout(const char *path)
{
	return path && (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0);
}

/* A pipe, a terminal or /dev/null is written as it is: there is nothing to replace. */
static bool is_stream(const char *path)
{
	struct stat st;

	return stat(path, &st) == 0 && (S_ISCHR(st.st_mode) || S_ISFIFO(st.st_mode));
}

/* The name with its links followed, also for a file that is not there yet. */
static char *resolved(const char *path)
{
	char *whole = realpath(path, NULL);

	if (whole)
		return whole;

	char *front = xstrdup(path), *back = xstrdup(path), *directory = realpath(dirname(front), NULL);

	whole = directory ? xasprintf("%s/%s", directory, basename(back)) : xstrdup(path);
	free(front);
	free(back);
	free(directory);
	return whole;
}

bool output_same_file(const char *a, const char *b)
{
	struct stat first, second;

	if (output_is_stdout(a) || output_is_stdout(b))
		return output_is_stdout(a) && output_is_stdout(b);
	if (stat(a, &first) == 0 && stat(b, &second) == 0)
		return first.st_dev == second.st_dev && first.st_ino == second.st_ino &&
		       !S_ISCHR(first.st_mode);

	char *whole_a = resolved(a), *whole_b = resolved(b);
	bool same = strcmp(whole_a, whole_b) == 0;

	free(whole_a);
	free(whole_b);
	return same;
}

static bool cannot_write(const char *path, struct error *err)
{
	return error_usage(err, "cannot write %s: %s; choose another path", path, strerror(errno));
}

static bool may_replace(const char *path, const struct output_kind *kind, struct error *err)
{
	char head[4096 + 1];
	FILE *old = fopen(path, "r+");

	if (!old)
		return errno == ENOENT || cannot_write(path, err);

	size_t length = fread(head, 1, sizeof(head) - 1, old);

	fclose(old);
	head[length] = '\0';
	return !length || (head[0] && kind->recognise(head)) ||
	       error_usage(err, "%s exists and is not %s; choose another name, or remove it first", path,
			   kind->name);
}

bool output_check(const char *path, const struct output_kind *kind, const char *const *inputs,
		  struct error *err)
{
	struct output trial_run;

	if (output_is_stdout(path) || is_stream(path))
		return true;
	if (!*path)
		return error_usage(
			err, "the name of an output file is empty; give a path, or - for standard output");
	for (; inputs && *inputs; inputs++)
		if (output_same_file(path, *inputs))
			return error_usage(err, "%s is an input, and would be replaced; choose another name",
					   path);
	if (!may_replace(path, kind, err) || !output_open(&trial_run, path, err))
		return false;
	output_discard(&trial_run);
	return true;
}

/* A name that is too long must be refused now, and not when the work is done. */
static int open_nameless(const struct output *output)
{
	char *copy = xstrdup(output->path);
	int fd = access(output->temporary, F_OK) != 0 && errno == ENAMETOOLONG ? -1
									       : nameless_open(dirname(copy));

	free(copy);
	return fd;
}

static FILE *open_temporary(struct output *output)
{
	struct stat old;
	mode_t mask = umask(0);

	umask(mask);
	output->temporary = xasprintf("%s.XXXXXX", output->path);

	int fd = open_nameless(output);

	output->nameless = fd >= 0;
	if (fd < 0 && (fd = mkstemp(output->temporary)) < 0)
		return NULL;
	fchmod(fd, stat(output->path, &old) == 0 ? old.st_mode & 0777 : 0666 & ~mask);
	return fdopen(fd, "w");
}

bool output_open(struct output *output, const char *path, struct error *err)
{
	bool in_place = output_is_stdout(path) || is_stream(path);

	*output = (struct output){ .path = in_place ? xstrdup(path) : resolved(path) };
	output->stream = output_is_stdout(path) ? stdout
			 : in_place		? fopen(path, "w")
						: open_temporary(output);
	if (output->stream)
		return true;
	cannot_write(path, err);
	free(output->path);
	free(output->temporary);
	return false;
}

static bool link_as(const struct output *output, const char *name)
{
	char *source = nameless_path(fileno(output->stream));
	bool linked = linkat(AT_FDCWD, source, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;

	free(source);
	return linked;
}

/* A link cannot replace a file, so then the new one has the temporary name from one call to the next. */
static bool put_in_place(struct output *output)
{
	char *suffix = strrchr(output->temporary, '.') + 1;

	if (output->nameless && link_as(output, output->path))
		return true;
	for (unsigned number = (unsigned)getpid(); output->nameless; number++) {
		if (errno != EEXIST)
			return false;
		snprintf(suffix, sizeof("XXXXXX"), "%06x", number & 0xffffff);
		output->nameless = !link_as(output, output->temporary);
	}
	return rename(output->temporary, output->path) == 0;
}

bool output_commit(struct output *output, struct error *err)
{
	bool ok = fflush(output->stream) == 0 && !ferror(output->stream);

	if (ok && output->temporary)
		ok = fsync(fileno(output->stream)) == 0 && put_in_place(output);
	if (ok) {
		free(output->temporary);
		output->temporary = NULL;
	} else {
		error_errno(err, "cannot write %s",
			    output_is_stdout(output->path) ? "standard output" : output->path);
	}
	output_discard(output);
	return ok;
}

void output_discard(struct output *output)
{
	if (output->stream != stdout)
		fclose(output->stream);
	if (output->temporary && !output->nameless)
		unlink(output->temporary);
	free(output->path);
	free(output->temporary);
	*output = (struct output){ 0 };
}
