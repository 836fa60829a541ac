/* SPDX-License-Identifier: MIT */
/* The running totals that Linux keeps for processors, the network, disks and tasks. */
#include "base/unicode.h"
#include "probe/linux/linux.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The columns of a line. Older kernels have fewer. */
struct row {
	char **words;
	size_t count;
};

static struct row split_row(struct tree *tree, const char *line, const char *separators)
{
	struct row row;

	row.words = tree_split(tree, line, separators, &row.count);
	return row;
}

static double column(struct row row, size_t index)
{
	return index < row.count ? leading_number(row.words[index]) : NAN;
}

static char **lines_of(struct tree *tree, const char *path)
{
	return tree_split(tree, tree_text(tree, "%s", path), "\n", NULL);
}

static void read_cores(struct tree *tree, json_t *reading)
{
	enum { USER = 1, NICE, SYSTEM, IDLE, IOWAIT, IRQ, SOFTIRQ, STEAL };

	for (char **line = lines_of(tree, "/proc/stat"); *line; line++) {
		if (strncmp(*line, "cpu", 3) != 0 || !isdigit((unsigned char)(*line)[3]))
			continue;

		struct row row = split_row(tree, *line, " ");
		json_t *core = json_member_object(json_member_object(reading, "cores"), row.words[0] + 3);

		/* Guests are part of the user columns already. */
		json_set_number(core, "user", column(row, USER) + column(row, NICE));
		json_set_number(core, "system", column(row, SYSTEM) + column(row, IRQ));
		json_set_number(core, "softirq", column(row, SOFTIRQ));
		json_set_number(core, "iowait", column(row, IOWAIT));
		json_set_number(core, "steal", column(row, STEAL));
		json_set_number(core, "idle", column(row, IDLE));
	}
}

static void read_pressure(struct tree *tree, json_t *reading, const char *resource)
{
	const char *text = tree_text(tree, "/proc/pressure/%s", resource);

	for (char **extent = tree_split(tree, "some full", " ", NULL); *extent; extent++) {
		const char *line = tree_field(tree, text, *extent),
			   *total = line ? strstr(line, "total=") : NULL;
		const char *key = tree_printf(tree, "%s_%s", resource, *extent);

		/* For a whole host, that one is zero by definition. */
		if (total && strcmp(key, "cpu_full") != 0)
			json_set_number(json_member_object(reading, "pressure"), key,
					leading_number(strchr(total, '=') + 1) / 1e6);
	}
}

static void read_tcp(struct tree *tree, json_t *reading)
{
	char **line = lines_of(tree, "/proc/net/snmp");

	while (*line && strncmp(*line, "Tcp:", 4) != 0)
		line++;
	if (!*line)
		return;

	struct row names = split_row(tree, line[0], " "), values = split_row(tree, line[1], " ");

	for (size_t i = 0; i < names.count; i++) {
		if (strcmp(names.words[i], "OutSegs") == 0)
			json_set_number(json_member_object(reading, "tcp"), "segments_sent",
					column(values, i));
		if (strcmp(names.words[i], "RetransSegs") == 0)
			json_set_number(json_member_object(reading, "tcp"), "retransmits", column(values, i));
	}
}

static void read_network(struct tree *tree, json_t *reading)
{
	enum { IN_BYTES = 1, IN_ERRORS = 3, IN_DROPS, OUT_BYTES = 9, OUT_ERRORS = 11, OUT_DROPS };

	for (char **line = lines_of(tree, "/proc/net/dev"); *line; line++) {
		struct row row = split_row(tree, *line, " :");

		if (isnan(column(row, OUT_DROPS)) || !utf8_valid(row.words[0]))
			continue;

		json_t *card = json_member_object(json_member_object(reading, "network"), row.words[0]);

		json_set_number(card, "bytes_received", column(row, IN_BYTES));
		json_set_number(card, "bytes_sent", column(row, OUT_BYTES));
		json_set_number(card, "drops", column(row, IN_DROPS) + column(row, OUT_DROPS));
		json_set_number(card, "errors", column(row, IN_ERRORS) + column(row, OUT_ERRORS));
	}
}

static void read_disks(struct tree *tree, json_t *reading)
{
	enum {
		NAME = 2,
		READS,
		SECTORS_READ = 5,
		WRITES = 7,
		SECTORS_WRITTEN = 9,
		BUSY_MS = 12,
		FLUSHES = 18,
		FLUSH_MS
	};
	const double sector_bytes = 512; /* whatever the disk's own size */

	for (char **line = lines_of(tree, "/proc/diskstats"); *line; line++) {
		struct row row = split_row(tree, *line, " ");

		/* /sys/block has no partitions, whose traffic would count twice. */
		if (row.count <= BUSY_MS || !tree_text(tree, "/sys/block/%s/dev", row.words[NAME]))
			continue;

		json_t *disk = json_member_object(json_member_object(reading, "disks"), row.words[NAME]);

		json_set_number(disk, "reads", column(row, READS));
		json_set_number(disk, "writes", column(row, WRITES));
		json_set_number(disk, "bytes_read", column(row, SECTORS_READ) * sector_bytes);
		json_set_number(disk, "bytes_written", column(row, SECTORS_WRITTEN) * sector_bytes);
		json_set_number(disk, "busy_seconds", column(row, BUSY_MS) / 1000);
		json_set_number(disk, "flushes", column(row, FLUSHES));
		json_set_number(disk, "flush_seconds", column(row, FLUSH_MS) / 1000);
	}
}

void native_counters(struct tree *tree, json_t *reading)
{
	read_cores(tree, reading);
	read_pressure(tree, reading, "cpu");
	read_pressure(tree, reading, "io");
	read_pressure(tree, reading, "memory");
	read_tcp(tree, reading);
	read_network(tree, reading);
	read_disks(tree, reading);
}

void native_state(struct tree *tree, json_t *host)
{
	struct facts facts = { tree, host };
	const char *list;

	fact_number(&facts, "load_average", tree_number(tree, "/proc/loadavg"));
	fact_number(&facts, "allowed_cores", allowed_cpus(tree, &list));
}

/* False if the task is gone. In a "stat" file the name is in brackets, and may hold anything,
 * brackets too. */
static bool parse_task(struct tree *tree, const char *stat, struct task *task)
{
	enum { USER = 11, SYSTEM, BIRTH = 19 };
	const char *opening = stat ? strchr(stat, '(') : NULL,
		   *closing = opening ? strrchr(opening, ')') : NULL;
	struct row row = split_row(tree, closing ? closing + 1 : NULL, " ");

	if (!closing || row.count <= BIRTH)
		return false;
	snprintf(task->name, sizeof(task->name), "%.*s", (int)(closing - opening - 1), opening + 1);
	task->birth = strtoull(row.words[BIRTH], NULL, 10);
	task->cpu_seconds = (column(row, USER) + column(row, SYSTEM)) / (double)sysconf(_SC_CLK_TCK);
	return true;
}

void native_tasks(struct tree *tree, void (*visit)(const struct task *task, void *context), void *context)
{
	struct tree brief = { tree->root };

	for (char **pid = tree_list(tree, "/proc"); *pid; pid++, tree_close(&brief)) {
		struct task task = { .pid = strtol(*pid, NULL, 10) };

		if (!task.pid || !parse_task(&brief, tree_text(&brief, "/proc/%s/stat", *pid), &task))
			continue;
		visit(&task, context);
		/* Even a lone thread is read for itself: the process's total includes threads that have
		 * ended. */
		for (char **tid = tree_list(&brief, "/proc/%s/task", *pid); *tid; tid++) {
			task.tid = strtol(*tid, NULL, 10);
			if (parse_task(&brief, tree_text(&brief, "/proc/%s/task/%s/stat", *pid, *tid), &task))
				visit(&task, context);
		}
	}
}
