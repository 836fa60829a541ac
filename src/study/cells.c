/* SPDX-License-Identifier: MIT */
/* Turns lists of values into cells. A list multiplies only the targets and workloads that it applies to. */
#include "base/buffer.h"
#include "result/result.h"
#include "study/study.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CELLS = 10000, MOST_SWEEPS = 1000 };

struct expansion {
	struct study *study;
	const struct option_group *groups;
	json_t *sweeps; /* name -> array of texts */
	json_t *used;	/* names of the options that some cell has */
	struct error *err;
	bool counting; /* no cell is made */
	double count;
	/* Of the cell being made. */
	size_t target;
	char *url;
	const struct option_def *tables[3]; /* the trial's, the workload's and the target's */
	json_t *variables, *settings;
	json_t *given; /* name -> array of texts as they were typed */
	json_t *lists; /* name -> array of values, for those that apply */
};

static const struct option_def *find_row(const struct expansion *x, const char *name)
{
	const struct option_def *def = NULL;

	for (size_t i = 0; i < COUNT_OF(x->tables) && !def; i++)
		def = option_find(x->tables[i], name);
	return def;
}

/* Calls `then` with each combination of the lists from `member` on, the last varying fastest. */
static bool for_each_choice(struct expansion *x, json_t *lists, void *member, json_t *chosen,
			    bool (*then)(struct expansion *))
{
	if (!member)
		return then(x);

	const json_t *values = json_object_iter_value(member);

	for (size_t i = 0; i < json_array_size(values); i++) {
		json_object_set_nocheck(chosen, json_object_iter_key(member), json_array_get(values, i));
		if (!for_each_choice(x, lists, json_object_iter_next(lists, member), chosen, then))
			return false;
	}
	return true;
}

static const char *workload_title(const char *name)
{
	const char *slash = strrchr(name, '/');

	/* A file called "office" keeps its directory, so that it is not taken for the built-in. */
	return slash && slash[1] && strcmp(workload_named(slash + 1)->name, slash + 1) != 0 ? slash + 1
											    : name;
}

static json_t *identity_of(const struct expansion *x, const json_t *settings)
{
	json_t *identity =
		json_pack("{sI so s{} s{}}", "target", (json_int_t)x->target, "workload",
			  json_text(workload_title(settings_get(settings, "workload"))), "params", "options");
	json_t *params = json_object_get(identity, "params"), *options = json_object_get(identity, "options"),
	       *value;
	const struct option_def *def;
	const char *name;

	for (size_t table = 0; table < COUNT_OF(x->tables); table++) {
		for (size_t i = 0; (def = option_at(x->tables[table], i)); i++) {
			const char *given = settings_get(settings, def->name);

			if (!(def->flags & OPTION_SWEEPS) || strcmp(def->name, "workload") == 0)
				continue;
			json_object_set_new(options, def->name,
					    option_to_json(def, given ? given : def->initial));
			if (given || strcmp(def->name, "clients") == 0)
				json_object_set(params, def->name, json_object_get(options, def->name));
		}
	}
	json_object_foreach(x->variables, name, value) {
		char *shown = url_without_password(json_string_value(value));

		json_set_text(params, name, shown);
		free(shown);
	}
	return identity;
}

static char *title_of(const struct expansion *x, const json_t *settings)
{
	char *shown = url_without_password(x->url);
	struct buffer title = { 0 };
	const char *name;
	json_t *values;

	buffer_printf(&title, "%s, %s", shown, workload_title(settings_get(settings, "workload")));
	json_object_foreach(x->variables, name, values) {
		char *value = url_without_password(json_string_value(values));

		buffer_printf(&title, ", %s %s", name, value);
		free(value);
	}
	json_object_foreach(x->lists, name, values)
		if (json_array_size(values) > 1 && strcmp(name, "clients") != 0)
			buffer_printf(&title, ", %s %s", name, settings_get(settings, name));
	free(shown);
	return buffer_take(&title);
}

struct trial *cell_trial(struct study *study, const struct study_cell *cell, struct error *err)
{
	/* The user's commands may write the load file anew. */
	bool load_may_change = study->config.setup || study->config.teardown;
	struct trial_spec spec = { cell->url, cell->settings, &cell->credentials,
				   .loads = load_may_change ? NULL : &study->loads };
	struct trial *trial = trial_new(&spec, err);

	if (trial)
		trial->interrupts = &study->interrupts;
	return trial;
}

/* Takes the cell over, and checks it by planning its trial. */
static bool add_cell(struct study *study, struct study_cell cell, struct error *err)
{
	study->cells = array_grow(study->cells, study->cell_count, sizeof(cell));

	struct study_cell *added = &study->cells[study->cell_count++];
	struct trial *trial = cell_trial(study, &cell, err);

	*added = cell;
	json_set_count(cell.identity, "cell", study->cell_count - 1);
	if (!trial)
		return false;
	added->duration_ns = trial_duration_ns(trial, &added->exact);
	added->needed_bytes = trial->needed_bytes;
	trial_free(trial);

	char *key = result_cell_key(cell.identity);
	bool is_new = json_place(study->cell_places, key) == study->cell_count - 1;

	free(key);
	return is_new ||
	       error_usage(err,
			   "%s is there twice; give each value once, give load files different names, "
			   "and use --repeat to repeat",
			   cell.title);
}

static bool make_cell(struct expansion *x)
{
	struct study_cell cell = { .target = x->target,
				   .url = xstrdup(x->url),
				   .settings = json_copy(x->settings),
				   .variables = json_copy(x->variables) };
	const char *clients = settings_get(cell.settings, "clients");

	cell.searching = clients && strcmp(clients, "auto") == 0;
	if (cell.searching)
		settings_set(cell.settings, "clients", "1");
	cell.identity = identity_of(x, cell.settings);
	cell.title = title_of(x, cell.settings);
	return add_cell(x->study, cell, x->err);
}

bool cells_add_scaled(struct study *study, size_t index, uint64_t clients, struct error *err)
{
	const struct study_cell *from = &study->cells[index];
	struct study_cell cell = { .target = from->target,
				   .url = xstrdup(from->url),
				   .settings = json_copy(from->settings),
				   .variables = json_copy(from->variables),
				   .identity = json_deep_copy(from->identity),
				   .title = xstrdup(from->title),
				   .searching = true };

	credentials_copy(&cell.credentials, &from->credentials);
	json_object_set_new(cell.settings, "clients", json_textf("%llu", (unsigned long long)clients));
	json_set_count(json_object_get(cell.identity, "params"), "clients", clients);
	json_set_count(json_object_get(cell.identity, "options"), "clients", clients);
	if (add_cell(study, cell, err))
		return true;
	cell_free(&study->cells[--study->cell_count]);
	return false;
}

/* The values of an option: all that were listed if it is swept, else the last that was given. */
static json_t *values_of(const struct option_def *def, const json_t *texts)
{
	json_t *values = json_array();
	size_t count = json_array_size(texts);

	for (size_t i = def->flags & OPTION_SWEEPS ? 0 : count - 1; i < count; i++) {
		json_t *items = option_split(def, json_string_value(json_array_get(texts, i)));

		json_array_extend(values, items);
		json_decref(items);
	}
	return values;
}

static void add_list(struct expansion *x, const char *name)
{
	const struct option_def *def = find_row(x, name);
	const json_t *texts = json_object_get(x->given, name);

	if (def && texts) {
		json_object_set_new(x->lists, name, values_of(def, texts));
		json_set_flag(x->used, name, true);
	}
}

static bool expand_options(struct expansion *x, const char *workload)
{
	double count = 1;
	const char *name;
	json_t *value;

	x->tables[1] = workload_named(workload)->options;
	x->lists = json_object();
	x->settings = json_object();
	settings_set(x->settings, "workload", workload);
	json_object_foreach(x->given, name, value)
		if (strcmp(name, "workload") != 0 && strcmp(name, "clients") != 0)
			add_list(x, name);
	add_list(x, "clients"); /* last, so that each curve is run in one piece */
	json_object_foreach(x->lists, name, value)
		count *= (double)json_array_size(value);

	x->count += x->counting ? count : 0;

	bool ok = (x->count <= MOST_CELLS ||
		   error_usage(x->err, "the lists give more than 10,000 cells; split the study")) &&
		  (x->counting ||
		   for_each_choice(x, x->lists, json_object_iter(x->lists), x->settings, make_cell));

	json_decref(x->lists);
	json_decref(x->settings);
	return ok;
}

static bool is_builtin_list(const json_t *names)
{
	for (size_t i = 0; i < json_array_size(names); i++)
		if (!workload_is_built_in(json_string_value(json_array_get(names, i))))
			return false;
	return true;
}

/* Built-ins may be listed with commas. A path is never split. */
static bool expand_workloads(struct expansion *x)
{
	const json_t *texts = json_object_get(x->given, "workload");
	bool ok = texts || expand_options(x, option_find(trial_options, "workload")->initial);

	for (size_t i = 0; ok && i < json_array_size(texts); i++) {
		const char *text = json_string_value(json_array_get(texts, i));
		json_t *names = option_split(&(struct option_def){ .flags = OPTION_SWEEPS }, text);
		bool listed = is_builtin_list(names);

		for (size_t n = 0; ok && n < (listed ? json_array_size(names) : 1); n++)
			ok = expand_options(x, listed ? json_string_value(json_array_get(names, n)) : text);
		json_decref(names);
	}
	return ok;
}

/* Puts each variable's value in place of {NAME}. Values are not searched for further names. */
static char *with_variables(const char *text, const json_t *variables)
{
	struct buffer out = { 0 };

	while (*text) {
		size_t length = *text == '{' ? strcspn(text, "}") : 0;
		char *name = length && text[length] ? xstrndup(text + 1, length - 1) : NULL;
		const char *value = name ? settings_get(variables, name) : NULL;

		buffer_append(&out, value ? value : text, value ? strlen(value) : 1);
		text += value ? length + 1 : 1;
		free(name);
	}
	return buffer_take(&out);
}

static bool is_workload_option(const char *name)
{
	for (size_t i = 0; workload_kinds[i]; i++)
		if (option_find(workload_kinds[i]->options, name))
			return true;
	return false;
}

static bool is_target_option(const char *name)
{
	for (size_t i = 0; target_kinds[i]; i++)
		if (option_find(target_kinds[i]->options, name))
			return true;
	return false;
}

static bool add_url_options(struct expansion *x, const struct url *url)
{
	const char *name;
	json_t *text;

	json_object_foreach(url->settings, name, text) {
		bool known = groups_find(x->groups, name, x->err) &&
			     (is_workload_option(name) || find_row(x, name) ||
			      error_usage(x->err, "\"%s\" is not an option of this target", name));

		if (!known)
			return error_wrap(x->err, "%s", url->shown);
		json_object_set_new(x->given, name, json_pack("[O]", text));
	}
	return true;
}

static bool expand_target(struct expansion *x)
{
	const struct target_ops *ops;
	struct url url;

	x->url = with_variables(x->study->args->operands[x->target], x->variables);
	x->given = json_copy(x->study->args->values);

	bool ok = url_parse(&url, x->url, x->err) && (ops = target_kind(url.scheme, x->err));

	if (ok) {
		x->url[strlen(x->url) - url.query_length] = '\0';
		x->tables[2] = ops->options;
		ok = add_url_options(x, &url) && expand_workloads(x);
	}
	url_free(&url);
	json_decref(x->given);
	free(x->url);
	return ok;
}

static bool add_sweep(struct expansion *x, const char *text)
{
	size_t length = 0;
	struct error ignored;

	while (isalnum((unsigned char)text[length]) || text[length] == '_')
		length++;

	char *name = xstrndup(text, length);
	const char *values = text + length + strspn(text + length, " \t");
	bool ok = false;

	if (!length || *values != '=' || !values[1])
		error_usage(x->err,
			    "--sweep: write \"%s\" like NAME=A,B, with letters, digits and _ in the name",
			    text);
	else if (json_object_get(x->sweeps, name))
		error_usage(x->err, "--sweep: %s is given twice; list all its values at once", name);
	else if (groups_find(x->groups, name, &ignored))
		error_usage(x->err,
			    "--sweep: \"%s\" is an option; sweep it as --%s A,B, or choose another name",
			    name, name);
	else
		ok = json_object_set_new(
			     x->sweeps, name,
			     option_split(&(struct option_def){ .flags = OPTION_SWEEPS }, values + 1)) == 0;
	free(name);
	return ok;
}

/* An option that no cell has is still checked, and the user is told. */
static bool check_unused(struct expansion *x)
{
	const char *name;
	json_t *texts;

	json_object_foreach(x->study->args->values, name, texts) {
		if (json_object_get(x->used, name) || !(is_workload_option(name) || is_target_option(name)))
			continue;

		json_t *values = values_of(groups_find(x->groups, name, x->err), texts);
		bool ok = true;

		for (size_t i = 0; ok && i < json_array_size(values); i++)
			ok = groups_accept(x->groups, name, json_string_value(json_array_get(values, i)),
					   x->err);
		json_decref(values);
		if (!ok)
			return error_wrap(x->err, "--%s", name);
		json_add_once(json_member_array(x->study->result, "warnings"),
			      "--%s was ignored: it applies to none of these targets and workloads", name);
	}
	return true;
}

static bool expand_targets(struct expansion *x, bool counting)
{
	x->counting = counting;
	for (x->target = 0; x->target < x->study->args->operand_count; x->target++)
		if (!for_each_choice(x, x->sweeps, json_object_iter(x->sweeps), x->variables, expand_target))
			return false;
	return true;
}

bool cells_expand(struct study *study, const struct option_group *groups, struct error *err)
{
	struct expansion x = { study,
			       groups,
			       json_object(),
			       json_object(),
			       err,
			       .tables = { trial_options },
			       .variables = json_object() };
	const json_t *sweeps = arguments_all(study->args, "sweep");
	bool ok = json_array_size(sweeps) <= MOST_SWEEPS ||
		  error_usage(
			  err,
			  "--sweep names more than 1,000 variables; put those that never change in --setup");

	for (size_t i = 0; ok && i < json_array_size(sweeps); i++)
		ok = add_sweep(&x, json_string_value(json_array_get(sweeps, i)));
	/* Making a cell takes time, so too many are refused before any is made. */
	ok = ok && expand_targets(&x, true) && expand_targets(&x, false) && check_unused(&x);
	json_decref(x.sweeps);
	json_decref(x.used);
	json_decref(x.variables);
	return ok;
}

bool cell_matches(const struct study_cell *cell, const json_t *trial)
{
	static const char *const keys[] = { "target", "workload", "params" };

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		if (!json_equal(json_object_get(cell->identity, keys[i]), json_object_get(trial, keys[i])))
			return false;
	return true;
}

struct study_cell *study_cell_of(const struct study *study, const json_t *trial)
{
	char *key = result_cell_key(trial);
	const json_t *place = json_object_get(study->cell_places, key);

	free(key);
	return place ? &study->cells[json_integer_value(place)] : NULL;
}

void study_count_trial(struct study *study, const json_t *trial)
{
	struct study_cell *cell = study_cell_of(study, trial);
	uint64_t round = json_get_count(trial, "round");

	if (!cell->has_round)
		cell->has_round = xcalloc(study->config.repeat + 1, sizeof(*cell->has_round));
	if (round <= study->config.repeat)
		cell->has_round[round] = true;
}

bool cell_has_trial(const struct study_cell *cell, uint64_t round)
{
	return cell->has_round && cell->has_round[round];
}

void cell_free(struct study_cell *cell)
{
	free(cell->url);
	free(cell->title);
	json_decref(cell->settings);
	json_decref(cell->variables);
	json_decref(cell->identity);
	free(cell->has_round);
	credentials_free(&cell->credentials);
}
