/* SPDX-License-Identifier: MIT */
/* Sorts a result's trials into cells, names them, and relates each to the first. */
#include "analyze/summary.h"

#include "analyze/curve.h"
#include "analyze/notes.h"
#include "analyze/value.h"
#include "base/buffer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *kind_of_target(const json_t *target)
{
	const char *scheme = json_get_text(target, "scheme");

	return !*scheme ? "target" : strcmp(scheme, "file") == 0 ? "directory" : scheme;
}

static void read_targets(struct summary *summary)
{
	const json_t *list = json_object_get(summary->result, "targets");

	summary->target_count = json_array_size(list);
	summary->targets = xcalloc(summary->target_count + 1, sizeof(*summary->targets));
	for (size_t i = 0; i < summary->target_count; i++) {
		const json_t *json = json_array_get(list, i);
		const char *kind = kind_of_target(json);
		bool network = strcmp(kind, "directory") != 0 && strcmp(kind, "null") != 0;
		size_t alike = 0;

		for (size_t j = 0; j < summary->target_count && alike < 2; j++)
			alike += strcmp(kind, kind_of_target(json_array_get(list, j))) == 0;
		summary->targets[i] = (struct summary_target){
			.json = json,
			.url = json_get_text(json, "url"),
			.name = alike > 1 ? xasprintf("%s %zu", kind, i + 1) : xstrdup(kind),
			.network = network,
			.share = network && strcmp(kind, "tcp") != 0,
		};
	}
}

static bool cell_holds(const struct cell *cell, const json_t *trial)
{
	return cell->target == json_get_count(trial, "target") &&
	       strcmp(cell->workload, json_get_text(trial, "workload")) == 0 &&
	       json_equal(cell->params, json_object_get(trial, "params"));
}

const struct cell *summary_cell(const struct summary *summary, const json_t *trial)
{
	for (size_t i = 0; i < summary->cell_count; i++)
		if (cell_holds(&summary->cells[i], trial))
			return &summary->cells[i];
	return NULL;
}

const struct measure *cell_measure(const struct cell *cell, const char *phase)
{
	for (size_t i = 0; i < cell->measure_count; i++)
		if (strcmp(cell->measures[i].phase, phase) == 0)
			return &cell->measures[i];
	return NULL;
}

const json_t *cell_value(const struct cell *cell, const char *name)
{
	const json_t *given = json_object_get(cell->params, name);

	return given ? given : json_object_get(json_object_get(cell->trial, "options"), name);
}

static void add_run(struct cell *cell, const json_t *trial, const json_t *phase, size_t position)
{
	const char *name = json_get_text(phase, "name");
	struct measure *measure = (struct measure *)cell_measure(cell, name);
	struct run run = { trial, phase, json_get_count(trial, "round"), position };

	if (!measure) {
		cell->measures = array_grow(cell->measures, cell->measure_count, sizeof(*cell->measures));
		measure = &cell->measures[cell->measure_count++];
		*measure = (struct measure){ .phase = name };
	}
	measure_read_run(&run);
	measure->runs = array_grow(measure->runs, measure->run_count, sizeof(run));
	measure->runs[measure->run_count++] = run;
}

static void add_trial(struct summary *summary, const json_t *trial, size_t position)
{
	struct cell *cell = (struct cell *)summary_cell(summary, trial);
	const json_t *phases = json_object_get(trial, "phases");

	if (!cell) {
		summary->cells = array_grow(summary->cells, summary->cell_count, sizeof(*summary->cells));
		cell = &summary->cells[summary->cell_count++];
		*cell = (struct cell){
			.summary = summary,
			.target = (size_t)json_get_count(trial, "target"),
			.workload = json_get_text(trial, "workload"),
			.params = json_object_get(trial, "params"),
			.trial = trial,
			.failure = "",
			.measures = array_grow(NULL, 0, sizeof(struct measure)),
		};
	}
	if (!json_get_flag(trial, "valid")) {
		if (!cell->failed_count++)
			cell->failure = json_get_text(trial, "error");
		return;
	}
	if (!cell->valid_count++)
		cell->trial = trial;
	summary->rounds = max_u64(summary->rounds, cell->valid_count);
	for (size_t i = 0; i < json_array_size(phases); i++)
		add_run(cell, trial, json_array_get(phases, i), position);
}

static void add_axis(struct summary *summary, const char *name)
{
	for (size_t i = 0; i < summary->axis_count; i++)
		if (strcmp(summary->axes[i], name) == 0)
			return;
	summary->axes = array_grow(summary->axes, summary->axis_count, sizeof(*summary->axes));
	summary->axes[summary->axis_count++] = name;
}

static void add_axes_between(struct summary *summary, const struct cell *a, const struct cell *b)
{
	const char *name;
	json_t *value;

	json_object_foreach((json_t *)a->params, name, value)
		if (!value_equal(value, json_object_get(b->params, name)))
			add_axis(summary, name);
}

static void find_axes(struct summary *summary)
{
	add_axis(summary, "clients");
	for (size_t i = 0; i < summary->cell_count; i++) {
		const struct cell *cell = &summary->cells[i], *first = summary->cells;

		while (first->target != cell->target || strcmp(first->workload, cell->workload) != 0)
			first++;
		add_axes_between(summary, first, cell);
		add_axes_between(summary, cell, first);
	}
}

/* Where `text` is a whole item of a list such as "sign=off,on"; SIZE_MAX if it is not. */
static size_t place_in_word(const char *word, const char *text)
{
	for (const char *at = word; *text && (at = strstr(at, text)); at++)
		if ((at == word || strchr(",=/", at[-1])) && strchr(",", at[strlen(text)]))
			return (size_t)(at - word);
	return SIZE_MAX;
}

/* For a result whose cells have no numbers. */
static int command_order(const struct summary *summary, const char *name, const char *a, const char *b)
{
	const json_t *command = json_object_get(summary->result, "command");
	const char *before = "";

	for (size_t i = 0; i < json_array_size(command) && strcmp(a, b) != 0; i++) {
		const char *word = json_string_value(json_array_get(command, i));

		if (!word)
			continue;
		if (strstr(word, name) || (*before == '-' && strstr(before, name))) {
			size_t place_a = place_in_word(word, a), place_b = place_in_word(word, b);

			if (place_a != place_b)
				return place_a < place_b ? -1 : 1;
		}
		before = word;
	}
	return strcmp(a, b);
}

static int number_order(const void *a, const void *b)
{
	uint64_t first = json_get_count(((const struct cell *)a)->trial, "cell");
	uint64_t second = json_get_count(((const struct cell *)b)->trial, "cell");

	return (first > second) - (first < second);
}

static void list_value(json_t *listed, const char *name, const char *text)
{
	json_t *places = json_member_object(listed, name);

	if (!json_object_get(places, text))
		json_set_count(places, text, json_object_size(places));
}

/* Rounds are shuffled, but the cells are numbered in the order in which the user listed the values. */
static void list_values(struct summary *summary)
{
	qsort(summary->cells, summary->cell_count, sizeof(*summary->cells), number_order);
	for (const struct cell *cell = summary->cells; cell < summary->cells + summary->cell_count; cell++) {
		if (!json_is_integer(json_object_get(cell->trial, "cell")))
			continue;
		list_value(summary->listed, "workload", cell->workload);
		for (size_t i = 0; i < summary->axis_count; i++) {
			char *text =
				value_text(summary->axes[i], json_object_get(cell->params, summary->axes[i]));

			list_value(summary->listed, summary->axes[i], text);
			free(text);
		}
	}
}

static int text_order(const struct summary *summary, const char *name, const char *a, const char *b)
{
	const json_t *places = json_object_get(summary->listed, name);
	const json_t *place_a = json_object_get(places, a), *place_b = json_object_get(places, b);

	if (!places)
		return command_order(summary, name, a, b);
	if (!place_a || !place_b)
		return place_a ? -1 : place_b ? 1 : strcmp(a, b);
	return (int)(json_integer_value(place_a) - json_integer_value(place_b));
}

/* No value comes first, then numbers, then words. */
static int value_order(const struct summary *summary, const char *name, const json_t *a, const json_t *b)
{
	if (!a || !b || value_equal(a, b))
		return !b - !a;

	double number_a = value_number(a), number_b = value_number(b);

	if (!isnan(number_a) != !isnan(number_b))
		return isnan(number_a) ? 1 : -1;
	if (!isnan(number_a) && number_a != number_b)
		return number_a < number_b ? -1 : 1;

	char *text_a = value_text(name, a), *text_b = value_text(name, b);
	int order = text_order(summary, name, text_a, text_b);

	free(text_a);
	free(text_b);
	return order;
}

/* The clients change fastest, so that each curve over them stays together. */
int cell_order(const struct cell *a, const struct cell *b)
{
	const struct summary *summary = a->summary;
	int order = 0;

	for (size_t i = 1; i <= summary->axis_count && !order; i++) {
		const char *name = summary->axes[i % summary->axis_count];

		order = value_order(summary, name, json_object_get(a->params, name),
				    json_object_get(b->params, name));
	}
	return order;
}

static int summary_order(const void *first, const void *second)
{
	const struct cell *a = first, *b = second;
	int order = text_order(a->summary, "workload", a->workload, b->workload);

	if (!order && a->target != b->target)
		return a->target < b->target ? -1 : 1;
	return order ? order : cell_order(a, b);
}

static void name_cell(const struct summary *summary, struct cell *cell)
{
	const struct cell *last = &summary->cells[summary->cell_count - 1];
	struct buffer text = { 0 };

	if (strcmp(summary->cells->workload, last->workload) != 0)
		buffer_printf(&text, "%s, ", cell->workload);
	if (summary->target_count > 1)
		buffer_printf(&text, "%s, ", summary->targets[cell->target].name);
	cell->setting = cell_phrase(cell, NULL);
	cell->label = xasprintf("%s%s", buffer_text(&text), cell->setting);
	buffer_free(&text);
}

char *cell_phrase(const struct cell *cell, const char *except)
{
	struct buffer text = { 0 };

	for (size_t i = 0; i < cell->summary->axis_count; i++) {
		const char *name = cell->summary->axes[i];
		const json_t *value = json_object_get(cell->params, name);

		if (!value || (except && strcmp(name, except) == 0))
			continue;

		char *phrase = value_phrase(name, value);

		buffer_printf(&text, "%s%s", text.length ? ", " : "", phrase);
		free(phrase);
	}
	return buffer_take(&text);
}

/* A parameter that does not apply to the first target, such as signing to a directory, is no obstacle. */
static bool is_peer(const struct cell *first, const struct cell *cell)
{
	for (size_t i = 0; i < cell->summary->axis_count; i++) {
		const char *name = cell->summary->axes[i];
		const json_t *value = json_object_get(first->params, name);

		if (value && !value_equal(value, json_object_get(cell->params, name)))
			return false;
	}
	return first->target == 0 && cell->target != 0;
}

static void relate(const struct summary *summary, struct measure *measure)
{
	for (const struct cell *cell = summary->cells; cell < measure->cell && !measure->peer; cell++) {
		const struct measure *other = cell_measure(cell, measure->phase);

		if (!other || strcmp(cell->workload, measure->cell->workload) != 0)
			continue;
		if (!measure->first) {
			measure->first = other;
			measure->to_first = measure_ratio(other, measure, other->headline);
		}
		if (is_peer(cell, measure->cell)) {
			measure->peer = other;
			measure->to_peer = measure_ratio(other, measure, other->headline);
		}
	}
}

static void relate_all(struct summary *summary)
{
	struct ratio **to_first = NULL, **to_peer = NULL;
	size_t count = 0;

	for (struct cell *cell = summary->cells; cell < summary->cells + summary->cell_count; cell++) {
		for (size_t i = 0; i < cell->measure_count; i++, count++) {
			relate(summary, &cell->measures[i]);
			to_first = array_grow(to_first, count, sizeof(struct ratio *));
			to_peer = array_grow(to_peer, count, sizeof(struct ratio *));
			to_first[count] = &cell->measures[i].to_first;
			to_peer[count] = &cell->measures[i].to_peer;
		}
	}
	ratio_judge(to_first, count, RATIO_MARGIN);
	ratio_judge(to_peer, count, RATIO_MARGIN);
	free(to_first);
	free(to_peer);
}

struct summary *summary_new(const json_t *result)
{
	struct summary *summary = xmalloc(sizeof(*summary));
	const json_t *trials = json_object_get(result, "trials");

	*summary = (struct summary){
		.result = result,
		.listed = json_object(),
		.cells = array_grow(NULL, 0, sizeof(struct cell)),
		.curves = array_grow(NULL, 0, sizeof(struct curve)),
		.notes = array_grow(NULL, 0, sizeof(struct note)),
	};
	read_targets(summary);
	for (size_t i = 0; i < json_array_size(trials); i++)
		add_trial(summary, json_array_get(trials, i), i);
	find_axes(summary);
	list_values(summary);
	qsort(summary->cells, summary->cell_count, sizeof(*summary->cells), summary_order);
	for (struct cell *cell = summary->cells; cell < summary->cells + summary->cell_count; cell++) {
		name_cell(summary, cell);
		for (size_t i = 0; i < cell->measure_count; i++) {
			cell->measures[i].cell = cell;
			measure_sum_up(&cell->measures[i]);
		}
	}
	relate_all(summary);
	curves_find(summary);
	notes_gather(summary);
	return summary;
}

void summary_free(struct summary *summary)
{
	if (!summary)
		return;
	for (size_t i = 0; i < summary->target_count; i++)
		free(summary->targets[i].name);
	for (size_t i = 0; i < summary->cell_count; i++) {
		struct cell *cell = &summary->cells[i];

		for (size_t j = 0; j < cell->measure_count; j++)
			free(cell->measures[j].runs);
		free(cell->measures);
		free(cell->setting);
		free(cell->label);
	}
	for (size_t i = 0; i < summary->curve_count; i++)
		free(summary->curves[i].points);
	for (size_t i = 0; i < summary->note_count; i++)
		free(summary->notes[i].text);
	free(summary->targets);
	free(summary->cells);
	free(summary->axes);
	json_decref(summary->listed);
	free(summary->curves);
	free(summary->notes);
	free(summary);
}
