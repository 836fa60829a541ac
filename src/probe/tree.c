/* SPDX-License-Identifier: MIT */
/* Reads the small files of /proc and /sys. Their sizes mean nothing, so each is read to its end. */
#include "probe/tree.h"

#include "base/buffer.h"
#include "os/clock.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct path {
	char text[PATH_MAX];
};

static void *own(struct tree *tree, void *memory)
{
	tree->owned = array_grow(tree->owned, tree->owned_count, sizeof(*tree->owned));
	return tree->owned[tree->owned_count++] = memory;
}

void tree_close(struct tree *tree)
{
	for (size_t i = 0; i < tree->owned_count; i++)
		free(tree->owned[i]);
	free(tree->owned);
	*tree = (struct tree){ .root = tree->root };
}

/* A path that is too long becomes "", which names nothing. */
static void locate(struct path *out, const struct tree *tree, const char *format, va_list arguments)
{
	size_t length = (size_t)snprintf(out->text, sizeof(out->text), "%s", tree->root);

	if (length < sizeof(out->text))
		length +=
			(size_t)vsnprintf(out->text + length, sizeof(out->text) - length, format, arguments);
	if (length >= sizeof(out->text))
		out->text[0] = '\0';
}

#define LOCATE(out, tree, format)                     \
	do {                                          \
		va_list arguments;                    \
		va_start(arguments, format);          \
		locate(out, tree, format, arguments); \
		va_end(arguments);                    \
	} while (0)

static char *trimmed(struct tree *tree, const char *text, size_t length)
{
	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	for (; length && isspace((unsigned char)*text); length--)
		text++;
	return length ? own(tree, xstrndup(text, length)) : NULL;
}

static char *read_text(struct tree *tree, const struct path *file)
{
	int fd = open(file->text, O_RDONLY | O_CLOEXEC);
	struct buffer buffer = { 0 };
	ssize_t got;

	if (fd < 0)
		return NULL;
	do {
		buffer_reserve(&buffer, 2048);
		got = read(fd, buffer.data + buffer.length, buffer.capacity - buffer.length - 1);
		buffer.length += got > 0 ? (size_t)got : 0;
	} while (got > 0);
	close(fd);

	char *text = got == 0 ? trimmed(tree, (char *)buffer.data, buffer.length) : NULL;

	buffer_free(&buffer);
	return text;
}

char *tree_text(struct tree *tree, const char *path, ...)
{
	struct path file;

	LOCATE(&file, tree, path);
	return read_text(tree, &file);
}

double tree_number(struct tree *tree, const char *path, ...)
{
	struct path file;

	LOCATE(&file, tree, path);
	return leading_number(read_text(tree, &file));
}

char *tree_resolve(struct tree *tree, const char *path, ...)
{
	struct path file, real, root = { "" };

	LOCATE(&file, tree, path);
	if (!realpath(file.text, real.text) || (!tree_is_live(tree) && !realpath(tree->root, root.text)))
		return NULL;

	size_t skip = strlen(root.text);

	return strncmp(real.text, root.text, skip) == 0 ? own(tree, xstrdup(real.text + skip)) : NULL;
}

static int by_length_and_name(const void *left, const void *right)
{
	const char *a = *(char *const *)left, *b = *(char *const *)right;

	return strlen(a) == strlen(b) ? strcmp(a, b) : strlen(a) < strlen(b) ? -1 : 1;
}

static char **append(char **list, size_t count, char *item)
{
	list = array_grow(list, count, sizeof(*list));
	list[count] = item;
	return list;
}

char **tree_list(struct tree *tree, const char *path, ...)
{
	struct path file;
	char **names = NULL;
	size_t count = 0;

	LOCATE(&file, tree, path);

	DIR *directory = opendir(file.text);

	if (directory) {
		for (struct dirent *entry; (entry = readdir(directory));)
			if (entry->d_name[0] != '.')
				names = append(names, count++, own(tree, xstrdup(entry->d_name)));
		closedir(directory);
	}
	names = append(names, count, NULL);
	qsort(names, count, sizeof(*names), by_length_and_name);
	return own(tree, names);
}

double tree_seconds(struct tree *tree)
{
	return tree_is_live(tree) ? (double)clock_now_ns() / NS_PER_S : tree_number(tree, "/proc/uptime");
}

char *tree_printf(struct tree *tree, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *text = xvasprintf(format, arguments);
	va_end(arguments);
	return own(tree, text);
}

char *tree_join(struct tree *tree, const char *list, const char *separator, const char *item)
{
	if (!list && !item)
		return NULL;
	return tree_printf(tree, "%s%s%s", list ? list : "", list && item ? separator : "", item ? item : "");
}

char **tree_split(struct tree *tree, const char *text, const char *separators, size_t *count)
{
	char *copy = own(tree, xstrdup(text ? text : "")), *rest, **words = NULL;
	size_t found = 0;

	for (char *word = strtok_r(copy, separators, &rest); word; word = strtok_r(NULL, separators, &rest))
		words = append(words, found++, word);
	if (count)
		*count = found;
	return own(tree, append(words, found, NULL));
}

char *tree_field(struct tree *tree, const char *text, const char *name)
{
	size_t length = strlen(name);

	for (const char *line = text; line; line = strchr(line, '\n')) {
		line += *line == '\n';
		if (strncmp(line, name, length) != 0 || !strspn(line + length, " \t:"))
			continue;
		line += length + strspn(line + length, " \t:");
		return trimmed(tree, line, strcspn(line, "\n"));
	}
	return NULL;
}

double leading_number(const char *text)
{
	char *end;

	if (!text)
		return NAN;

	double number = strtod(text, &end);

	return end == text ? NAN : number;
}

const char *path_last(const char *path)
{
	const char *slash = path ? strrchr(path, '/') : NULL;

	return slash ? slash + 1 : path;
}

bool path_climb(char *path)
{
	char *slash = path ? strrchr(path, '/') : NULL;

	if (slash)
		*slash = '\0';
	return slash != NULL;
}
