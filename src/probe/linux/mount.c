/* SPDX-License-Identifier: MIT */
/* Finds the mount that holds a directory, in /proc/self/mountinfo, and the block device behind it. */
#include "probe/linux/linux.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct mount {
	const char *id, *numbers; /* "8:1" */
	char *point, *options, *type, *source, *fs_options;
};

static bool is_octal(char c)
{
	return c >= '0' && c <= '7';
}

/* The kernel writes a space as \040, and so on. */
static char *unescape(char *text)
{
	char *to = text;

	for (const char *from = text; *from;) {
		if (from[0] == '\\' && is_octal(from[1]) && is_octal(from[2]) && is_octal(from[3])) {
			*to++ = (char)((from[1] & 3) << 6 | (from[2] & 7) << 3 | (from[3] & 7));
			from += 4;
		} else {
			*to++ = *from++;
		}
	}
	*to = '\0';
	return text;
}

static bool parse_mount(struct tree *tree, char *line, struct mount *mount)
{
	char *dash = strstr(line, " - ");
	size_t left_count, right_count;

	if (!dash)
		return false;
	*dash = '\0';

	char **left = tree_split(tree, line, " ", &left_count),
	     **right = tree_split(tree, dash + 3, " ", &right_count);

	if (left_count < 6 || right_count < 2)
		return false;
	/* The source may be empty. */
	*mount = (struct mount){ left[0],
				 left[2],
				 unescape(left[4]),
				 left[5],
				 right[0],
				 right_count > 2 ? unescape(right[1]) : tree_printf(tree, "none"),
				 right[right_count - 1] };
	return true;
}

/* The kernel's own answer is right even where a mount hides a deeper one. */
static const char *mount_id(struct tree *tree, const char *path)
{
	int fd = tree_is_live(tree) ? open(path, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;

	if (fd < 0)
		return NULL;

	const char *id = tree_field(tree, tree_text(tree, "/proc/self/fdinfo/%d", fd), "mnt_id");

	close(fd);
	return id;
}

static bool holds(const char *point, const char *path)
{
	size_t length = strcmp(point, "/") == 0 ? 0 : strlen(point);

	return strncmp(point, path, length) == 0 && (path[length] == '/' || !path[length]);
}

static bool find_mount(struct tree *tree, const char *path, struct mount *best)
{
	const char *id = mount_id(tree, path);
	struct mount mount;

	for (char **line = tree_split(tree, tree_text(tree, "/proc/self/mountinfo"), "\n", NULL); *line;
	     line++) {
		if (!parse_mount(tree, *line, &mount))
			continue;
		if (id ? strcmp(mount.id, id) == 0
		       : holds(mount.point, path) &&
				    (!best->point || strlen(mount.point) >= strlen(best->point)))
			*best = mount;
	}
	return best->point != NULL;
}

static const char *option_value(struct tree *tree, const char *options, const char *name)
{
	for (char **option = tree_split(tree, options, ",", NULL); *option; option++)
		if (strncmp(*option, name, strlen(name)) == 0 && (*option)[strlen(name)] == '=')
			return *option + strlen(name) + 1;
	return NULL;
}

/* Both lists start with rw or ro. */
static const char *all_options(struct tree *tree, const struct mount *mount)
{
	const char *own = mount->fs_options;

	if (strncmp(own, mount->options, 2) == 0 && strcspn(own, ",") == 2)
		own += own[2] ? 3 : 2;
	return tree_join(tree, mount->options, ",", facts_options(tree, own));
}

static void describe_device(struct facts *facts, const struct mount *mount)
{
	struct tree *tree = facts->tree;
	const char *device = tree_resolve(tree, "/sys/dev/block/%s", mount->numbers);

	/* btrfs and FUSE have made-up numbers, but name their device. */
	if (!device && strncmp(mount->source, "/dev/", 5) == 0) {
		const char *node = tree_resolve(tree, "%s", mount->source);

		device = tree_resolve(tree, "/sys/class/block/%s", path_last(node ? node : mount->source));
	}
	if (device)
		block_describe(facts, device, strcmp(mount->type, "btrfs") == 0);
	facts_missing(facts, "device.name",
		      tree_printf(tree, "this %s mount shows no block device", mount->type));
}

void native_directory(struct facts *facts, const char *path)
{
	struct tree *tree = facts->tree;
	struct mount mount = { 0 };

	if (!find_mount(tree, path, &mount))
		return;

	const char *options = all_options(tree, &mount);

	fact_text(facts, "fs.type", mount.type);
	fact_text(facts, "fs.source", facts_source(tree, mount.source));
	fact_text(facts, "fs.mount_point", mount.point);
	fact_text(facts, "fs.options", options);
	fact_text(facts, "fs.version", option_value(tree, options, "vers"));
	fact_number(facts, "fs.rsize", leading_number(option_value(tree, options, "rsize")));
	fact_number(facts, "fs.wsize", leading_number(option_value(tree, options, "wsize")));
	fact_text(facts, "fs.server_address", option_value(tree, options, "addr"));
	fact_number(facts, "fs.read_ahead_bytes",
		    KIB * tree_number(tree, "/sys/class/bdi/%s/read_ahead_kb", mount.numbers));
	describe_device(facts, &mount);
}
