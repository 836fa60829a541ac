/* SPDX-License-Identifier: MIT */
/* Lists what differs between compared results besides their figures, and guesses what matters. */
#include "analyze/comparison.h"

#include "analyze/value.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* By a part of the name, from docs/conditions.md. The first row that fits decides, and without one a
 * difference is possible. Some readings are never the same twice: they count only beyond a distance, or a
 * share. */
static const struct rule {
	const char *part;
	enum difference_weight weight;
	double distance, share;
} rules[] = {
	{ "seed", DIFFERENCE_UNLIKELY },
	{ "--", DIFFERENCE_LIKELY },
	{ "other_load.average", DIFFERENCE_LIKELY, .distance = 1 },
	{ "pressure_percent", DIFFERENCE_LIKELY, .distance = 10 },
	{ "other_load.", DIFFERENCE_UNLIKELY },
	{ "memory.available_bytes", DIFFERENCE_POSSIBLE, .share = 0.25 },
	{ "memory.total_bytes", DIFFERENCE_LIKELY, .share = 0.02 },
	{ "memory.limit_bytes", DIFFERENCE_LIKELY },
	{ "fs.used_percent", DIFFERENCE_POSSIBLE, .distance = 10 },
	{ "fs.size_bytes", DIFFERENCE_POSSIBLE, .share = 0.02 },
	{ "fs.mount_point", DIFFERENCE_UNLIKELY },
	{ "fs.source", DIFFERENCE_POSSIBLE },
	{ ".name", DIFFERENCE_POSSIBLE },
	{ "negotiated.send_buffer", DIFFERENCE_UNLIKELY }, /* the kernel tunes these as it goes */
	{ "negotiated.receive_buffer", DIFFERENCE_UNLIKELY },
	{ "server_send_buffer", DIFFERENCE_UNLIKELY },
	{ "server_receive_buffer", DIFFERENCE_UNLIKELY },
	{ "server_port", DIFFERENCE_UNLIKELY },
	{ "_address", DIFFERENCE_POSSIBLE },
	{ "negotiated.", DIFFERENCE_LIKELY },
	{ "scheme", DIFFERENCE_LIKELY },
	{ "load.sha256", DIFFERENCE_LIKELY },
	{ "load.size", DIFFERENCE_LIKELY },
	{ "load.trace", DIFFERENCE_LIKELY },
	{ "load.", DIFFERENCE_UNLIKELY }, /* the rest follow from those, and from the options */
	{ "cache", DIFFERENCE_LIKELY },
	{ "cpu.", DIFFERENCE_LIKELY },
	{ "fs.", DIFFERENCE_LIKELY },
	{ "raid.", DIFFERENCE_LIKELY },
	{ "disk.", DIFFERENCE_LIKELY },
	{ "device.layers", DIFFERENCE_LIKELY },
	{ "nic.", DIFFERENCE_LIKELY },
	{ "virtualization", DIFFERENCE_LIKELY },
};

static bool is_slight(const struct rule *rule, const json_t *values)
{
	double least = INFINITY, most = -INFINITY;

	for (size_t i = 0; i < json_array_size(values); i++) {
		least = fmin(least, value_number(json_array_get(values, i)));
		most = fmax(most, value_number(json_array_get(values, i)));
	}
	return (rule->distance > 0 || rule->share > 0) && most - least < rule->distance + rule->share * most;
}

/* `known` is whether two results that both know the value disagree. If not, they may not differ at all. */
static enum difference_weight weigh(const char *name, const json_t *values, bool known)
{
	for (const struct rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
		if (!strstr(name, rule->part))
			continue;
		if (rule->weight == DIFFERENCE_UNLIKELY || is_slight(rule, values))
			return DIFFERENCE_UNLIKELY;
		return known || *name == '-' ? rule->weight : DIFFERENCE_POSSIBLE;
	}
	return DIFFERENCE_POSSIBLE;
}

/* From then on it is. */
static bool is_listed(struct comparison *comparison, const char *name, const json_t *values)
{
	struct buffer key = { 0 };

	json_add_to_key(&key, values);
	buffer_printf(&key, "%s", name);

	size_t place = json_place(comparison->difference_places, buffer_text(&key));

	buffer_free(&key);
	return place < comparison->difference_count;
}

static void add(struct comparison *comparison, const char *name, json_t *const *facts)
{
	json_t *values = json_array();
	const json_t *first_known = NULL;
	bool news = false, known = false;

	for (size_t i = 0; i < comparison->result_count; i++) {
		json_t *value = json_object_get(facts[i], name);

		json_array_append(values, value ? value : json_null());
		news |= facts[i] && !value_equal(value, json_object_get(facts[0], name));
		if (value && !json_is_null(value)) {
			first_known = first_known ? first_known : value;
			known |= !value_equal(value, first_known);
		}
	}
	if (!news || is_listed(comparison, name, values)) {
		json_decref(values);
		return;
	}
	comparison->differences =
		array_grow(comparison->differences, comparison->difference_count, sizeof(struct difference));
	comparison->differences[comparison->difference_count++] =
		(struct difference){ xstrdup(name), values, weigh(name, values, known) };
}

/* Takes one flat object for each result, or NULL for a result that has no part in this. */
static void add_all(struct comparison *comparison, json_t **facts)
{
	const char *name;
	json_t *value;

	for (size_t i = 0; i < comparison->result_count; i++)
		json_object_foreach(facts[i], name, value)
			add(comparison, name, facts);
	for (size_t i = 0; i < comparison->result_count; i++)
		json_decref(facts[i]);
}

/* Takes the name. */
static void put(json_t *facts, char *name, json_t *value)
{
	if (json_is_object(value))
		value_flatten(facts, name, value);
	else if (value)
		json_object_set(facts, name, value);
	free(name);
}

static json_t *facts_of_result(const struct summary *summary, size_t target_count)
{
	const json_t *hosts = json_object_get(summary->result, "hosts");
	json_t *facts = json_object();

	for (size_t i = 0; i < min_u64(summary->target_count, target_count); i++) {
		put(facts, xasprintf("target%zu.scheme", i + 1),
		    json_object_get(summary->targets[i].json, "scheme"));
		put(facts, xasprintf("target%zu.url", i + 1),
		    json_object_get(summary->targets[i].json, "url"));
		put(facts, xasprintf("target%zu", i + 1),
		    json_object_get(summary->targets[i].json, "conditions"));
	}
	for (size_t i = 0; i < json_array_size(hosts); i++) {
		const char *role = json_get_text(json_array_get(hosts, i), "role");
		size_t before = 0;

		for (size_t j = 0; j < i; j++)
			before += strcmp(role, json_get_text(json_array_get(hosts, j), "role")) == 0;
		put(facts, before ? xasprintf("%s%zu", role, before + 1) : xstrdup(role),
		    json_object_get(json_array_get(hosts, i), "conditions"));
	}
	put(facts, xstrdup("sharebench.version"), json_object_get(summary->result, "version"));
	put(facts, xstrdup("seed"), json_object_get(summary->result, "seed"));
	return facts;
}

/* A default that only one side has belongs to another kind of target, and its URL has already said so. */
static bool worth_listing(const char *option, const struct cell *const *cells, size_t count)
{
	bool everywhere = true;

	for (size_t i = 0; i < count; i++) {
		if (cells[i] && json_object_get(cells[i]->params, option))
			return true;
		everywhere &= !cells[i] || cell_value(cells[i], option);
	}
	return everywhere;
}

static json_t *facts_of_cell(const struct cell *cell, const struct cell *const *cells, size_t count)
{
	json_t *facts = json_object(), *value;
	const json_t *lists[] = { json_object_get(cell->trial, "options"), cell->params };
	const char *name;

	for (size_t i = 0; i < COUNT_OF(lists); i++)
		json_object_foreach((json_t *)lists[i], name, value)
			if (worth_listing(name, cells, count))
				put(facts, xasprintf("--%s", name), value);
	put(facts, xstrdup("load"), json_object_get(cell->trial, "load"));
	put(facts, xasprintf("target%zu.negotiated", cell->target + 1),
	    json_object_get(cell->trial, "negotiated"));
	for (size_t i = 0; i < cell->measure_count; i++) {
		json_t *cache = json_text(*cell->measures[i].cache ? cell->measures[i].cache : NULL);

		put(facts, xasprintf("target%zu.%s.cache", cell->target + 1, cell->measures[i].phase), cache);
		json_decref(cache);
	}
	return facts;
}

static void sort_by_weight(struct comparison *comparison)
{
	struct difference *sorted = NULL;
	size_t count = 0;

	for (enum difference_weight weight = DIFFERENCE_LIKELY; weight <= DIFFERENCE_UNLIKELY; weight++) {
		for (size_t i = 0; i < comparison->difference_count; i++) {
			if (comparison->differences[i].weight != weight)
				continue;
			sorted = array_grow(sorted, count, sizeof(*sorted));
			sorted[count++] = comparison->differences[i];
		}
	}
	free(comparison->differences);
	comparison->differences = sorted;
}

void differences_find(struct comparison *comparison)
{
	size_t count = comparison->result_count, targets = 1; /* those that were compared */
	const struct summary *base = comparison->summaries[0];
	const struct cell **cells = xcalloc(count, sizeof(struct cell *));
	json_t **facts = xcalloc(count, sizeof(json_t *));

	for (const struct cell *cell = base->cells; cell < base->cells + base->cell_count; cell++) {
		if (!cell->valid_count)
			continue;
		for (size_t i = 0; i < count; i++) {
			const struct cell *mate = i ? comparison->mates[i][cell - base->cells] : cell;

			cells[i] = mate && mate->valid_count ? mate : NULL;
		}
		for (size_t i = 0; i < count; i++)
			facts[i] = cells[i] ? facts_of_cell(cells[i], cells, count) : NULL;
		add_all(comparison, facts);
	}
	for (size_t i = 0; i < comparison->match_count; i++)
		targets = max_u64(targets, comparison->matches[i].base->cell->target + 1);
	for (size_t i = 0; i < count; i++)
		facts[i] = facts_of_result(comparison->summaries[i], targets);
	add_all(comparison, facts);
	sort_by_weight(comparison);
	free(cells);
	free(facts);
}
