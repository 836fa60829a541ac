/* SPDX-License-Identifier: MIT */
/* Opens the layers under a share, shares the budget out, and keeps the record of each trial. */
#include "study/diagnosis.h"

#include "base/text.h"
#include "base/units.h"

#include <stdlib.h>
#include <string.h>

const struct option_def diagnosis_options[] = {
	{ .name = "budget",
	  OPTION_DURATION(struct diagnosis_config, budget_ns, NS_PER_S),
	  .initial = "3m",
	  .help = "The time for the whole diagnosis" },
	{ .name = "max-clients",
	  OPTION_COUNT(struct diagnosis_config, max_clients, 1, SITE_MOST_CLIENTS),
	  .initial = "32",
	  .help = "The most clients to try" },
	{ .name = "peer-port",
	  OPTION_COUNT(struct diagnosis_config, peer_port, 1, UINT16_MAX),
	  .argument = "PORT",
	  .help = "The server's port for measuring the bare network; by default a free one" },
	{ .name = "handshakes",
	  OPTION_FLAG(struct diagnosis_config, handshakes),
	  .initial = "on",
	  .help = "Without --server, time TCP handshakes with the share's port, to find a full link" },
	{ 0 },
};

static const char *workload_of(const struct study_cell *cell)
{
	return json_get_text(cell->identity, "workload");
}

bool diagnosis_check(const struct study *study, struct error *err)
{
	static const char *const refused[] = {
		"clients", "passes", "rate", "keep", "verify", "loop", "cache"
	};
	const char *scheme =
		json_get_text(json_array_get(json_object_get(study->result, "targets"), 0), "scheme");
	const struct target_ops *ops = target_kind(scheme, err);

	if (!ops || !target_is_share(ops))
		return error_usage(err, "diagnose needs a share, as smb://HOST/SHARE or nfs://HOST/EXPORT; "
					"\"sharebench run\" measures other targets");
	for (const struct study_cell *cell = study->cells; cell < study->cells + study->cell_count; cell++) {
		for (size_t i = 0; i < COUNT_OF(refused); i++)
			if (settings_get(cell->settings, refused[i]))
				return error_usage(
					err,
					"--%s does not suit a diagnosis, which chooses its own trials; %s",
					refused[i], i ? "use \"sharebench run\"" : "use --max-clients");
		if (cell > study->cells && strcmp(workload_of(cell), workload_of(cell - 1)) == 0)
			return error_usage(err,
					   "a diagnosis takes one value for each option; \"sharebench run\" "
					   "compares several");
	}
	return true;
}

static json_t *settings_for(const struct diagnosis *d, enum layer layer, const json_t *changes)
{
	const struct trial *share = d->sites[LAYER_SHARE].keeper;
	json_t *settings = json_copy(d->cell->settings);

	json_object_update(settings, (json_t *)changes);
	if (layer == LAYER_STORAGE && share->target->ops->imitate_server)
		share->target->ops->imitate_server(json_object_get(d->study->server->host, "conditions"),
						   settings);
	if (layer == LAYER_ECHO)
		settings_set(settings, "workload", "echo");
	else if (strcmp(json_get_text(settings, "workload"), "echo") == 0) /* a load file of that name */
		settings_set(settings, "workload", "./echo");
	return settings;
}

static json_t *target_of(const struct diagnosis *d, enum layer layer)
{
	return json_array_get(json_object_get(d->study->result, "targets"), d->target_ids[layer]);
}

static void add_target(struct diagnosis *d, enum layer layer, const char *url, const char *scheme)
{
	json_t *targets = json_object_get(d->study->result, "targets");

	d->target_ids[layer] = json_array_size(targets);
	json_array_append_new(targets,
			      json_pack("{sI so ss ss s{} s{}}", "id", (json_int_t)d->target_ids[layer],
					"url", json_text(url), "scheme", scheme, "layer", layer_name(layer),
					"conditions", "unmeasured"));
}

/* The sizes and times that were fitted are among the options only, so that a layer's trials form
 * one curve. */
static json_t *identity_of(const struct diagnosis *d, enum layer layer, const json_t *settings)
{
	struct error known;
	const struct option_def *def,
		*tables[] = { trial_options,
			      workload_named(json_get_text(d->cell->settings, "workload"))->options,
			      target_kind(json_get_text(target_of(d, layer), "scheme"), &known)->options };
	json_t *params = json_object(), *options = json_object();

	for (size_t table = 0; table < COUNT_OF(tables); table++) {
		for (size_t i = 0; (def = option_at(tables[table], i)); i++) {
			const char *text = settings_get(settings, def->name);

			if (!(def->flags & OPTION_SWEEPS) || strcmp(def->name, "workload") == 0)
				continue;
			json_object_set_new(options, def->name,
					    option_to_json(def, text ? text : def->initial));
			if (settings_get(d->cell->settings, def->name) || !strcmp(def->name, "clients") ||
			    (text && (!strcmp(def->name, "phases") || !strcmp(def->name, "depth"))))
				json_object_set(params, def->name, json_object_get(options, def->name));
		}
	}
	return json_pack("{sI ss ss so so}", "target", (json_int_t)d->target_ids[layer], "layer",
			 layer_name(layer), "workload", layer == LAYER_ECHO ? "echo" : workload_of(d->cell),
			 "params", params, "options", options);
}

static void halt(struct diagnosis *d, const struct error *cause)
{
	if (!d->halted)
		*d->err = *cause;
	d->halted = true;
	memset(d->usable, 0, sizeof(d->usable));
}

static void save(struct diagnosis *d)
{
	struct study *study = d->study;
	struct error err;

	json_object_set_new(study->result, "findings", diagnosis_findings(study->result));
	if (study->checkpoint && !study->checkpoint(study->checkpoint_arg, study->result, &err))
		halt(d, &err);
}

static void add_record(struct diagnosis *d, enum layer layer, const json_t *settings, json_t *outcome)
{
	json_t *record = identity_of(d, layer, settings),
	       *trials = json_object_get(d->study->result, "trials");
	struct study_cell cell = { .identity = record };
	uint64_t round = 1;

	for (size_t i = 0; i < json_array_size(trials); i++)
		round += cell_matches(&cell, json_array_get(trials, i));
	json_set_count(record, "round", round);
	json_object_update(record, outcome);
	json_array_append_new(trials, record);
	save(d);
}

/* The layer is given up, and the others go on if they can. */
static void give_up(struct diagnosis *d, enum layer layer, const struct error *cause)
{
	d->usable[layer] = false;
	/* Another try at a refused password could lock the account. */
	if (cause->kind == ERROR_LOGIN || d->sites[LAYER_SHARE].stuck || d->study->interrupts.count)
		halt(d, cause);
	if (d->study->team && d->study->team->loss.message[0])
		halt(d, &d->study->team->loss);
}

static void fail_layer(struct diagnosis *d, enum layer layer, const struct error *cause)
{
	json_t *record = site_failed_record(cause);

	add_record(d, layer, d->cell->settings, record);
	json_decref(record);
	give_up(d, layer, cause);
}

static void announce(struct diagnosis *d, enum layer layer, const json_t *changes, bool pilot)
{
	const char *phase = json_get_text(changes, "phases"), *clients = json_get_text(changes, "clients");
	const char *depth = json_get_text(changes, "depth");
	bool deep = *depth && strcmp(depth, "1") != 0;

	d->progress.in_ops = !diagnosis_counts_bytes(workload_of(d->cell));
	progress_begin(&d->progress, max_u64(d->end_ns, clock_now_ns()) - clock_now_ns(),
		       "%s%s%s, %s, %s client%s%s%s%s", workload_of(d->cell), *phase ? " " : "", phase,
		       layer_name(layer), clients, strcmp(clients, "1") ? "s" : "", deep ? ", depth " : "",
		       deep ? depth : "", pilot ? ", finding a size" : "");
}

/* With --server the bare network is measured, which tells more. */
static bool watches_path(const struct diagnosis *d, const json_t *settings)
{
	return d->config->handshakes && !d->study->server && !d->study->team &&
	       !json_get_flag(d->sites[LAYER_SHARE].keeper->conditions, "nic.loopback") &&
	       strcmp(json_get_text(settings, "clients"), "1") != 0;
}

static json_t *measure_with_path(struct site *site, const json_t *settings, struct error *err)
{
	struct path_watch path = { json_object_get(site->keeper->record, "negotiated") };

	site->hooks = path_hooks(&path);

	json_t *record = site_measure(site, settings, err);

	site->hooks = (struct trial_hooks){ 0 };
	return record;
}

static json_t *perform(struct diagnosis *d, enum layer layer, const json_t *settings, struct error *err)
{
	if (layer == LAYER_STORAGE)
		return remote_measure(d->study->server, settings, err);
	if (layer == LAYER_SHARE && watches_path(d, settings))
		return measure_with_path(&d->sites[layer], settings, err);
	return site_measure(&d->sites[layer == LAYER_ECHO ? LAYER_SHARE : layer], settings, err);
}

/* On a slow disk one flush can outlast a short window. That is no fault of the target's. */
static json_t *perform_patiently(struct diagnosis *d, enum layer layer, json_t *settings, struct error *err)
{
	json_t *record = perform(d, layer, settings, err);
	uint64_t time_ns;
	struct error none;

	for (int tries = 0; tries < 2 && strstr(json_get_text(record, "error"), "no operation ended") &&
			    parse_duration(json_get_text(settings, "time"), &time_ns, &none);
	     tries++) {
		json_decref(record);
		json_object_set_new(settings, "time",
				    json_textf("%llums", (unsigned long long)(4 * time_ns / NS_PER_MS)));
		record = perform(d, layer, settings, err);
	}
	return record;
}

json_t *diagnosis_trial(struct diagnosis *d, enum layer layer, const json_t *changes, bool pilot)
{
	json_t *settings = settings_for(d, layer, changes);
	struct error cause;

	announce(d, layer, changes, pilot);

	json_t *record = perform_patiently(d, layer, settings, &cause);
	bool valid = json_get_flag(record, "valid");
	json_t *phase = valid ? json_incref(json_array_get(json_object_get(record, "phases"), 0)) : NULL;

	/* The generator's rate would read as a fault: it moves no data. */
	progress_end(&d->progress, valid && (pilot || layer == LAYER_GENERATOR) ? NULL : record);
	if (!pilot || !valid)
		add_record(d, layer, settings, record);
	if (!valid)
		give_up(d, layer, &cause);
	json_decref(record);
	json_decref(settings);
	return phase;
}

static bool open_site(struct diagnosis *d, enum layer layer, const char *url, const json_t *settings,
		      struct error *err)
{
	struct site *site = &d->sites[layer];

	site_close(site, json_object_get(d->study->result, "warnings"));
	*site = (struct site){ .target = url,
			       .credentials = layer == LAYER_SHARE ? &d->cell->credentials : &d->token,
			       .interrupts = &d->study->interrupts,
			       .team = d->study->team,
			       .progress = progress_show,
			       .progress_arg = &d->progress };
	if (d->study->server && layer != LAYER_GENERATOR)
		site->hooks = remote_hooks(d->study->server);
	if (layer != LAYER_SHARE)
		site->hooks.evict = NULL;
	d->usable[layer] = site_open(site, settings, err);
	if (d->usable[layer] && (layer == LAYER_SHARE || d->target_ids[layer])) {
		json_object_update(json_object_get(target_of(d, layer), "conditions"),
				   site->keeper->conditions);
		json_object_update(json_object_get(target_of(d, layer), "unmeasured"),
				   site->keeper->unmeasured);
	}
	return d->usable[layer];
}

/* It listens on the share's own address, so that both take the same path. */
static bool reach_peer(struct diagnosis *d, bool by_ssh, struct error *err)
{
	const struct trial *share = d->sites[LAYER_SHARE].keeper;
	const json_t *negotiated = json_object_get(share->record, "negotiated");
	const char *address = json_get_text(negotiated, "server_address");
	struct peer_request request = { *address ? address : share->target->url.host,
					d->study->team ? "" : json_get_text(negotiated, "local_address"),
					by_ssh, d->token.password, (uint16_t)d->config->peer_port };
	json_t *settings = json_copy(d->cell->settings);
	bool ok = remote_open_peer(d->study->server, &request, err);

	free(d->peer_url);
	d->peer_url = xasprintf(strchr(request.address, ':') ? "tcp://[%s]:%u" : "tcp://%s:%u",
				request.address, request.port);
	json_set_text(target_of(d, LAYER_NETWORK), "url", d->peer_url);
	settings_set(settings, "timeout", "4s"); /* a firewall that drops packets must not eat the budget */
	ok = ok && open_site(d, LAYER_NETWORK, d->peer_url, settings, err);
	json_decref(settings);
	return ok;
}

static void open_network(struct diagnosis *d)
{
	struct error cause, second;

	add_target(d, LAYER_NETWORK, "tcp://", "tcp");
	if (reach_peer(d, false, &cause) || (d->study->server->name.host && reach_peer(d, true, &second)))
		return;
	cause.message[strcspn(cause.message, ";")] = '\0'; /* its advice is for "sharebench serve" */
	error_wrap(&cause, "the bare network cannot be measured");
	error_hint(&cause,
		   "if a firewall is in the way, open one port for this client and name it with --peer-port");
	fail_layer(d, LAYER_NETWORK, &cause);
}

static void open_storage(struct diagnosis *d)
{
	struct remote *server = d->study->server;
	json_t *settings = settings_for(d, LAYER_STORAGE, NULL);
	struct error cause;

	if (!d->target_ids[LAYER_STORAGE]) {
		char *title = remote_title(server);

		add_target(d, LAYER_STORAGE, title, "file");
		json_object_update(json_object_get(target_of(d, LAYER_STORAGE), "conditions"),
				   json_object_get(server->proof, "conditions"));
		json_object_update(json_object_get(target_of(d, LAYER_STORAGE), "unmeasured"),
				   json_object_get(server->proof, "unmeasured"));
		free(title);
	}
	d->usable[LAYER_STORAGE] = remote_open_site(server, settings, &cause);
	if (!d->usable[LAYER_STORAGE])
		fail_layer(d, LAYER_STORAGE, &cause);
	json_decref(settings);
}

/* The network and the generator keep no files, so they stay open from one workload to the next. */
static bool open_layers(struct diagnosis *d)
{
	struct remote *server = d->study->server;
	struct error cause;

	if (!open_site(d, LAYER_SHARE, d->cell->url, d->cell->settings, &cause) ||
	    (server && !server->proof && !remote_prove(server, d->sites[LAYER_SHARE].keeper, &cause))) {
		if (!d->usable[LAYER_SHARE])
			fail_layer(d, LAYER_SHARE, &cause);
		halt(d, &cause);
		return false;
	}
	d->usable[LAYER_ECHO] = d->sites[LAYER_SHARE].keeper->target->ops->echo != NULL;
	if (server)
		open_storage(d);
	if (server && !d->halted && !d->target_ids[LAYER_NETWORK])
		open_network(d);
	if (!d->halted && !d->target_ids[LAYER_GENERATOR]) {
		add_target(d, LAYER_GENERATOR, "null:", "null");
		open_site(d, LAYER_GENERATOR, "null:", d->cell->settings, &cause);
	}
	return !d->halted;
}

/* Returns how many subjects a cell has. */
static size_t phases_of(const struct study_cell *cell, const char *phases[2])
{
	const char *chosen = settings_get(cell->settings, "phases");
	size_t count = 0;

	phases[0] = NULL;
	if (strcmp(json_get_text(cell->settings, "workload"), "stream") != 0)
		return 1;
	if (!chosen || strcasestr(chosen, "write"))
		phases[count++] = "write";
	if (!chosen || strcasestr(chosen, "read"))
		phases[count++] = "read";
	return count;
}

void diagnosis_print_plan(const struct study *study, const struct diagnosis_config *config, FILE *out)
{
	const char *phases[2];

	fprintf(out, "Plan: about %s at full load, with 1 to %s clients, on %s\n",
		format_duration(config->budget_ns).text, format_count(config->max_clients).text,
		study->config.remote.server ? "the share, its storage and the bare network"
					    : "the share alone, as there is no --server");
	for (const struct study_cell *cell = study->cells; cell < study->cells + study->cell_count; cell++) {
		char *workload = text_printable(workload_of(cell));

		for (size_t i = 0, count = phases_of(cell, phases); i < count; i++)
			fprintf(out, "  %s%s%s\n", workload, phases[i] ? " " : "",
				phases[i] ? phases[i] : "");
		free(workload);
	}
	fputs("It writes only in directories of its own, fits its files to the free space, and removes "
	      "them.\n",
	      out);
}

/* A subject takes about 26 trials, or half that without a server, each with its warm-up and its start. */
static uint64_t window_for(const struct diagnosis *d, uint64_t length_ns)
{
	const char *given = settings_get(d->cell->settings, "time");
	uint64_t parts = d->study->server ? 32 : 16;
	uint64_t window_ns = min_u64(max_u64(length_ns / parts, 300 * NS_PER_MS), 10 * NS_PER_S);
	struct error checked_before;

	if (given)
		parse_duration(given, &window_ns, &checked_before);
	return window_ns;
}

static void diagnose_workload(struct diagnosis *d, size_t *subjects_left)
{
	const char *phases[2];
	size_t count = phases_of(d->cell, phases);

	for (size_t i = 0; i < count && (i || open_layers(d)) && !d->halted; i++) {
		uint64_t now_ns = clock_now_ns(),
			 length_ns = (max_u64(d->end_ns, now_ns) - now_ns) / max_u64(*subjects_left, 1);

		d->usable[LAYER_SHARE] = true; /* reading may work where writing failed */
		ladder_run(&(struct subject){ d, phases[i], now_ns + length_ns, window_for(d, length_ns),
					      d->config->max_clients });
		--*subjects_left;
	}
	if (d->study->server && d->target_ids[LAYER_STORAGE])
		remote_close_site(d->study->server);
	site_close(&d->sites[LAYER_SHARE], json_object_get(d->study->result, "warnings"));
}

static void make_token(struct diagnosis *d)
{
	unsigned long long parts[2];

	system_random(parts, sizeof(parts));
	d->token.password = xasprintf("%016llx%016llx", parts[0], parts[1]);
}

bool diagnosis_run(struct study *study, const struct diagnosis_config *config, struct error *err)
{
	struct diagnosis d = { .study = study, .config = config, .err = err };
	const char *phases[2];
	size_t subjects = 0;

	json_set_text(study->result, "kind", "diagnose");
	json_set_number(study->result, "budget_seconds", (double)config->budget_ns / 1e9);
	json_set_text(target_of(&d, LAYER_SHARE), "layer", layer_name(LAYER_SHARE));
	make_token(&d);
	d.halted = !study_find_credentials(study, err);
	interrupts_hold();
	progress_init(&d.progress, study->config.quiet);
	d.halted = d.halted || !study_gather_hosts(study, err) ||
		   !study_start_server(study, config->budget_ns + 600 * NS_PER_S, err);
	d.end_ns = clock_now_ns() + config->budget_ns / 10 * 9; /* the rest is for cleaning up */
	if (study->server) {
		study->server->progress = progress_show;
		study->server->progress_arg = &d.progress;
	}
	for (size_t i = 0; i < study->cell_count; i++)
		subjects += phases_of(&study->cells[i], phases);
	for (d.cell = study->cells; !d.halted && d.cell < study->cells + study->cell_count; d.cell++)
		diagnose_workload(&d, &subjects);
	for (size_t i = 0; i < LAYER_KINDS; i++)
		site_close(&d.sites[i], json_object_get(study->result, "warnings"));
	study_stop_server(study);
	study_conclude(study, !d.halted);
	json_object_set_new(study->result, "findings", diagnosis_findings(study->result));
	credentials_free(&d.token);
	free(d.peer_url);
	return !d.halted;
}
