/* SPDX-License-Identifier: MIT */
/* Sorts a result's trials into cells, names them, and relates each to the first. */
#include "analyze/summary.h"

#include "analyze/curve.h"
#include "analyze/notes.h"
#include "analyze/value.h"
#include "base/map.h"
#include "result/result.h"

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
	json_t *counts = json_object();

	summary->target_count = json_array_size(list);
	summary->targets = xcalloc(summary->target_count + 1, sizeof(*summary->targets));
	for (size_t i = 0; i < summary->target_count; i++) {
		const char *kind = kind_of_target(json_array_get(list, i));

		json_set_count(counts, kind, json_get_count(counts, kind) + 1);
	}
	for (size_t i = 0; i < summary->target_count; i++) {
		const json_t *json = json_array_get(list, i);
		const char *kind = kind_of_target(json);
		bool network = strcmp(kind, "directory") != 0 && strcmp(kind, "null") != 0;

		summary->targets[i] = (struct summary_target){
			.json = json,
			.url = json_get_text(json, "url"),
			.name = json_get_count(counts, kind) > 1 ? xasprintf("%s %zu", kind, i + 1)
								 : xstrdup(kind),
			.network = network,
			.share = network && strcmp(kind, "tcp") != 0,
		};
	}
	json_decref(counts);
}

/* A cell that is new gets the next place. */
static size_t place_cell(struct summary *summary, const json_t *trial)
{
	char *key = result_cell_key(trial);
	size_t place = json_place(summary->cell_places, key);

	free(key);
	return place;
}

const struct cell *summary_cell(const struct summary *summary, const json_t *trial)
{
	char *key = result_cell_key(trial);
	const json_t *place = json_object_get(summary->cell_places, key);

	free(key);
	return place ? &summary->cells[json_integer_value(place)] : NULL;
}

struct buffer cell_group_key(const struct cell *cell)
{
	struct buffer key = { 0 };

	json_add_to_key(&key, json_object_get(cell->trial, "target"));
	json_add_to_key(&key, json_object_get(cell->trial, "workload"));
	return key;
}

json_t *summary_swept(const struct summary *summary, const struct cell *cell)
{
	struct buffer key = cell_group_key(cell);
	json_t *swept = json_object_get(summary->swept, buffer_text(&key));

	buffer_free(&key);
	return swept;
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
	size_t place = place_cell(summary, trial);
	const json_t *phases = json_object_get(trial, "phases");

	if (place == summary->cell_count) {
		summary->cells = array_grow(summary->cells, summary->cell_count, sizeof(*summary->cells));
		summary->cells[summary->cell_count++] = (struct cell){
			.summary = summary,
			.target = (size_t)json_get_count(trial, "target"),
			.workload = json_get_text(trial, "workload"),
			.params = json_object_get(trial, "params"),
			.trial = trial,
			.failure = "",
			.measures = array_grow(NULL, 0, sizeof(struct measure)),
		};
	}

	struct cell *cell = &summary->cells[place];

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

static void add_axes_between(struct summary *summary, json_t *swept, const struct cell *a,
			     const struct cell *b)
{
	const char *name;
	json_t *value;

	json_object_foreach((json_t *)a->params, name, value) {
		if (!json_object_get(swept, name) && !value_equal(value, json_object_get(b->params, name))) {
			json_set_flag(swept, name, true);
			add_axis(summary, name);
		}
	}
}

static void find_axes(struct summary *summary)
{
	struct map firsts = { 0 }; /* of each target and workload */

	add_axis(summary, "clients");
	for (struct cell *cell = summary->cells; cell < summary->cells + summary->cell_count; cell++) {
		struct buffer key = cell_group_key(cell);
		struct map_entry *first = map_put(&firsts, key.data, key.length);
		json_t *swept = json_member_object(summary->swept, first->key);

		if (!first->value)
			first->value = cell;
		add_axes_between(summary, swept, first->value, cell);
		add_axes_between(summary, swept, cell, first->value);
		buffer_free(&key);
	}
	map_free(&firsts, NULL);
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
	json_place(json_member_object(listed, name), text);
}

/* Where the numbers stand among the words. Being a number, it is no word's text. */
#define ANY_NUMBER "0"

/* Rounds are shuffled, but the cells are numbered in the order in which the user listed the values. */
static void list_values(struct summary *summary)
{
	qsort(summary->cells, summary->cell_count, sizeof(*summary->cells), number_order);
	for (const struct cell *cell = summary->cells; cell < summary->cells + summary->cell_count; cell++) {
		if (!json_is_integer(json_object_get(cell->trial, "cell")))
			continue;
		list_value(summary->listed, "workload", cell->workload);
		for (size_t i = 0; i < summary->axis_count; i++) {
			const char *name = summary->axes[i];
			const json_t *value = json_object_get(cell->params, name);
			char *text = value_text(name, value);

			if (!isnan(value_number(value)))
				list_value(summary->listed, name, ANY_NUMBER);
			list_value(summary->listed, name, text);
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

static bool precedes_numbers(const struct summary *summary, const char *name, const json_t *word)
{
	char *text = value_text(name, word);
	bool precedes =
		json_object_get(summary->listed, name) && text_order(summary, name, text, ANY_NUMBER) < 0;

	free(text);
	return precedes;
}

/* No value comes first. Words keep their listed order, and the numbers rise from where the first one stood.
 */
static int value_order(const struct summary *summary, const char *name, const json_t *a, const json_t *b)
{
	if (!a || !b || value_equal(a, b))
		return !b - !a;

	double number_a = value_number(a), number_b = value_number(b);

	if (!isnan(number_a) != !isnan(number_b))
		return (isnan(number_a) != 0) == precedes_numbers(summary, name, isnan(number_a) ? a : b) ? -1
													  : 1;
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

/* Now that the cells move no more, other things may point to them. */
static void settle_cells(struct summary *summary)
{
	json_object_clear(summary->cell_places);
	for (struct cell *cell = summary->cells; cell < summary->cells + summary->cell_count; cell++) {
		struct summary_target *target = &summary->targets[cell->target];

		place_cell(summary, cell->trial);
		target->cells = array_grow(target->cells, target->cell_count, sizeof(struct cell *));
		target->cells[target->cell_count++] = cell;
		name_cell(summary, cell);
		for (size_t i = 0; i < cell->measure_count; i++) {
			cell->measures[i].cell = cell;
			measure_sum_up(&cell->measures[i]);
		}
	}
}

/* The measures that later ones are set against. */
struct bases {
	struct map firsts, peers;
	json_t *shapes;		    /* the sets of axes that the first target's cells have; there are few */
	const struct cell **models; /* a cell for each */
};

/* A parameter that does not apply to the first target, such as signing to a directory, is no obstacle to
 * being peers. So only the axes that `model` has count, and without one none does. Free it. */
static struct buffer key_of(const struct measure *measure, const struct cell *model)
{
	const struct cell *cell = measure->cell;
	struct buffer key = { 0 };

	json_add_to_key(&key, json_object_get(cell->trial, "workload"));
	json_add_to_key(&key, json_object_get(measure->runs->phase, "name"));
	for (size_t i = 0; model && i < cell->summary->axis_count; i++) {
		const char *name = cell->summary->axes[i];

		if (json_object_get(model->params, name))
			value_add_to_key(&key, json_object_get(cell->params, name));
		else
			buffer_append(&key, "\n", 1);
	}
	return key;
}

/* The measure that was first added under this one's key, which may be this one. */
static const struct measure *add_base(struct map *map, struct measure *measure, const struct cell *model)
{
	struct buffer key = key_of(measure, model);
	struct map_entry *entry = map_put(map, key.data, key.length);

	if (!entry->value)
		entry->value = measure;
	buffer_free(&key);
	return entry->value;
}

static void add_model(struct bases *bases, const struct cell *cell)
{
	size_t count = json_object_size(bases->shapes);
	struct buffer shape = { 0 };

	for (size_t i = 0; i < cell->summary->axis_count; i++)
		buffer_append(&shape, json_object_get(cell->params, cell->summary->axes[i]) ? "+" : "-", 1);
	if (json_place(bases->shapes, buffer_text(&shape)) == count) {
		bases->models = array_grow(bases->models, count, sizeof(struct cell *));
		bases->models[count] = cell;
	}
	buffer_free(&shape);
}

static const struct measure *find_peer(const struct bases *bases, const struct measure *measure)
{
	const struct measure *earliest = NULL;

	for (size_t i = 0; i < json_object_size(bases->shapes); i++) {
		struct buffer key = key_of(measure, bases->models[i]);
		const struct measure *peer = map_get(&bases->peers, key.data, key.length);

		if (peer && (!earliest || peer->cell < earliest->cell))
			earliest = peer;
		buffer_free(&key);
	}
	return earliest;
}

static void relate(struct bases *bases, struct measure *measure)
{
	const struct measure *first = add_base(&bases->firsts, measure, NULL);

	if (first != measure) {
		measure->first = first;
		measure->to_first = measure_ratio(first, measure, first->headline);
	}
	if (measure->cell->target == 0) {
		add_model(bases, measure->cell);
		add_base(&bases->peers, measure, measure->cell);
	} else if ((measure->peer = find_peer(bases, measure))) {
		measure->to_peer = measure_ratio(measure->peer, measure, measure->peer->headline);
	}
}

static void relate_all(struct summary *summary)
{
	struct bases bases = { .shapes = json_object() };
	struct ratio **to_first = NULL, **to_peer = NULL;
	size_t count = 0;

	for (struct cell *cell = summary->cells; cell < summary->cells + summary->cell_count; cell++) {
		for (size_t i = 0; i < cell->measure_count; i++, count++) {
			relate(&bases, &cell->measures[i]);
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
	map_free(&bases.firsts, NULL);
	map_free(&bases.peers, NULL);
	json_decref(bases.shapes);
	free(bases.models);
}

struct summary *summary_new(const json_t *result)
{
	struct summary *summary = xmalloc(sizeof(*summary));
	const json_t *trials = json_object_get(result, "trials");

	*summary = (struct summary){
		.result = result,
		.listed = json_object(),
		.cell_places = json_object(),
		.curve_places = json_object(),
		.note_places = json_object(),
		.swept = json_object(),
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
	settle_cells(summary);
	relate_all(summary);
	curves_find(summary);
	notes_gather(summary);
	return summary;
}

void summary_free(struct summary *summary)
{
	if (!summary)
		return;
	for (size_t i = 0; i < summary->target_count; i++) {
		free(summary->targets[i].name);
		free(summary->targets[i].cells);
	}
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
	json_decref(summary->cell_places);
	json_decref(summary->curve_places);
	json_decref(summary->note_places);
	json_decref(summary->swept);
	free(summary->curves);
	free(summary->notes);
	free(summary);
}
