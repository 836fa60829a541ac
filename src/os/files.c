/* SPDX-License-Identifier: MIT */
/* File-system calls: Linux's own where they are cheaper, and portable ones. */
#include "os/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdalign.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#if defined(__linux__) && !defined(PORTABLE)
#define FILES_LINUX 1
#include <linux/openat2.h>
#include <sys/syscall.h>
#endif

enum { FILE_MODE = 0600 };

static int close_keeping_errno(int fd, int outcome)
{
	int number = errno;

	close(fd);
	errno = number;
	return outcome;
}

/* Systems disagree on the error for a symlink under O_NOFOLLOW. */
static int open_component(int directory, const char *name, int flags)
{
	int fd = openat(directory, name, flags | O_NOFOLLOW | O_CLOEXEC, FILE_MODE), number = errno;
	struct stat st;

	if (fd < 0 && number != ENOENT && number != EEXIST &&
	    fstatat(directory, name, &st, AT_SYMLINK_NOFOLLOW) == 0 && S_ISLNK(st.st_mode))
		number = ELOOP;
	errno = number;
	return fd;
}

static int open_by_steps(int root, const char *path, int flags)
{
	char name[1024];
	int directory = root;

	for (;;) {
		size_t length = strcspn(path, "/");
		int fd = -1;

		errno = ENAMETOOLONG;
		if (length < sizeof(name)) {
			memcpy(name, path, length);
			name[length] = '\0';
			fd = open_component(directory, name, path[length] ? O_RDONLY | O_DIRECTORY : flags);
		}
		if (directory != root)
			close_keeping_errno(directory, 0);
		if (fd < 0 || !path[length])
			return fd;
		directory = fd;
		path += length + 1;
	}
}

int file_open_beneath(int root, const char *path, int flags)
{
	path = *path ? path : ".";
#ifdef FILES_LINUX
	struct open_how how = { .flags = (unsigned)(flags | O_CLOEXEC),
				.mode = flags & O_CREAT ? FILE_MODE : 0,
				.resolve = RESOLVE_NO_SYMLINKS };
	int fd = (int)syscall(SYS_openat2, root, path, &how, sizeof(how));

	if (fd >= 0 || (errno != ENOSYS && errno != EPERM)) /* an old kernel, or a filter on system calls */
		return fd;
#endif
	return open_by_steps(root, path, flags);
}

#ifdef FILES_LINUX
int file_locate_directory(int root, const char *path)
{
	return file_open_beneath(root, path, O_PATH | O_DIRECTORY);
}
#else
int file_locate_directory(int root, const char *path)
{
	return file_open_beneath(root, path, O_RDONLY | O_DIRECTORY);
}
#endif

static bool is_directory(int fd, const char *name, unsigned char type)
{
	struct stat st;

	if (type != DT_UNKNOWN)
		return type == DT_DIR;
	return fstatat(fd, name, &st, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(st.st_mode);
}

#ifdef FILES_LINUX
/* What readdir() does, without the fstat() and the allocation with which opendir() makes its buffer. */
bool directory_each(int fd, bool (*visit)(void *arg, const char *name, bool directory), void *arg)
{
	struct entry {
		uint64_t inode, next;
		uint16_t size;
		unsigned char type;
		char name[];
	} * entry;
	alignas(struct entry) char entries[32 * 1024];
	long size;

	while ((size = syscall(SYS_getdents64, fd, entries, sizeof(entries))) > 0) {
		for (long at = 0; at < size; at += entry->size) {
			entry = (struct entry *)(void *)(entries + at);
			if (!visit(arg, entry->name, is_directory(fd, entry->name, entry->type)))
				return close_keeping_errno(fd, true);
		}
	}
	return close_keeping_errno(fd, size == 0);
}
#else
bool directory_each(int fd, bool (*visit)(void *arg, const char *name, bool directory), void *arg)
{
	DIR *directory = fdopendir(fd);
	const struct dirent *entry;

	if (!directory)
		return close_keeping_errno(fd, false);
	do {
		errno = 0;
		entry = readdir(directory);
	} while (entry && visit(arg, entry->d_name, is_directory(fd, entry->d_name, entry->d_type)));

	int number = entry ? 0 : errno;

	closedir(directory);
	errno = number;
	return number == 0;
}
#endif

#ifdef F_FULLFSYNC
/* On macOS, fsync() leaves the data in the drive's cache. Some file systems offer nothing better. */
int file_flush(int fd)
{
	if (fcntl(fd, F_FULLFSYNC) == 0)
		return 0;
	return errno == ENOTSUP || errno == ENOTTY || errno == EINVAL ? fsync(fd) : -1;
}
#else
int file_flush(int fd)
{
	return fsync(fd);
}
#endif

#ifdef F_NOCACHE
int file_direct_flag(void)
{
	return 0;
}

int file_make_direct(int fd)
{
	return fcntl(fd, F_NOCACHE, 1);
}
#else
int file_direct_flag(void)
{
	return O_DIRECT;
}

int file_make_direct(int fd)
{
	(void)fd;
	return 0;
}
#endif
