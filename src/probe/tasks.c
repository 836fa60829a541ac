/* SPDX-License-Identifier: MIT */
/* Ranks tasks by CPU use. One that starts in the window counts from zero; one that ends in it is not seen. */
#include "probe/tasks.h"

#include <math.h>
#include <stdlib.h>

enum { LISTED = 8 };

struct task_key {
	int64_t pid, tid;
	uint64_t birth;
};

struct comparison {
	const struct task_census *before;
	double seconds;
	struct task process; /* the one whose threads are being visited */
	json_t *threads, *processes, *programs_by_name;
	bool seen;
};

double rounded_share(double part, double whole)
{
	return round(part / whole * 1e4) / 1e4;
}

static void remember(const struct task *task, void *context)
{
	struct task_key key = { task->pid, task->tid, task->birth };
	struct map_entry *entry = map_put(context, &key, sizeof(key));

	if (!entry->value)
		entry->value = xmalloc(sizeof(double));
	*(double *)entry->value = task->cpu_seconds;
}

void task_census_take(struct task_census *census, struct tree *tree)
{
	census->taken_seconds = tree_seconds(tree);
	native_tasks(tree, remember, &census->tasks);
}

void task_census_free(struct task_census *census)
{
	map_free(&census->tasks, free);
}

/* Takes over `entry`, and keeps it if it is among the busiest. */
static void rank(json_t *list, json_t *entry)
{
	size_t place = 0;

	while (json_get_number(json_array_get(list, place), "busy") >= json_get_number(entry, "busy"))
		place++;
	json_array_insert_new(list, place, entry);
	json_array_remove(list, LISTED);
}

static void add_to_program(struct comparison *comparison, const char *name, double cpu_seconds)
{
	json_t *program = json_member_object(comparison->programs_by_name, name);
	uint64_t count = json_get_count(program, "processes");

	json_set_count(program, "processes", count + 1);
	json_set_number(program, "busy", cpu_seconds + (count ? json_get_number(program, "busy") : 0));
}

static void compare(const struct task *task, void *context)
{
	struct comparison *comparison = context;
	struct task_key key = { task->pid, task->tid, task->birth };
	const double *before = map_get(&comparison->before->tasks, &key, sizeof(key));
	double cpu_seconds = task->cpu_seconds - (before ? *before : 0);
	double busy = rounded_share(cpu_seconds, comparison->seconds);

	comparison->seen = true;
	if (!task->tid)
		comparison->process = *task;
	if (cpu_seconds <= 0)
		return;

	json_t *entry = json_object();

	json_set_text(entry, "name", task->name);
	json_set_count(entry, "pid", (uint64_t)task->pid);
	if (task->tid) {
		json_set_count(entry, "tid", (uint64_t)task->tid);
		json_set_text(entry, "process", comparison->process.name);
		busy = fmin(busy, 1); /* whole ticks can add up to a little more */
	} else {
		add_to_program(comparison, json_get_text(entry, "name"), cpu_seconds);
	}
	json_set_number(entry, "busy", busy);
	rank(task->tid ? comparison->threads : comparison->processes, entry);
}

void task_census_compare(const struct task_census *before, struct tree *tree, json_t *host)
{
	/* From the start of one scan to the start of the next is about how far apart each task's readings
	 * are. */
	struct comparison comparison = { before, tree_seconds(tree) - before->taken_seconds,
					 .threads = json_array(), .processes = json_array(),
					 .programs_by_name = json_object() };
	const char *name;
	json_t *program;

	native_tasks(tree, compare, &comparison);
	if (comparison.seen) {
		json_object_set(host, "threads", comparison.threads);
		json_object_set(host, "processes", comparison.processes);

		json_t *programs = json_member_array(host, "programs");

		json_object_foreach(comparison.programs_by_name, name, program) {
			json_set_text(program, "name", name);
			json_set_number(program, "busy",
					rounded_share(json_get_number(program, "busy"), comparison.seconds));
			rank(programs, json_incref(program));
		}
	}
	json_decref(comparison.threads);
	json_decref(comparison.processes);
	json_decref(comparison.programs_by_name);
}
