/* SPDX-License-Identifier: MIT */
/* Whether the client or the server ran out of CPU: one thread, a quota, the cores that it is kept on, or the
 * whole machine. An average over a host hides the first three. */
#include "analyze/diagnosis/inquiry.h"

#include "base/servers.h"

#include <stdio.h>
#include <string.h>

static const double full = 0.9;
static const double often = 0.5; /* of a quota's periods, in which it was used up */

/* The file server's part of one sample. Each figure is the highest that was seen. */
struct server_use {
	double cores;
	double thread, throttled, quota_cores, allowed_cores;
	const char *name, *thread_name, *cgroup;
};

/* A busy program that is neither the file server nor the network stack is never the limit by itself. */
static bool serves_files(const char *name)
{
	return file_server_runs_as(name) || strncmp(name, "ksoftirqd", strlen("ksoftirqd")) == 0;
}

static bool is_sharebench(const char *name)
{
	return strncmp(name, "sharebench", strlen("sharebench")) == 0;
}

/* The cores that these programs used on the server, over the point's runs. */
static double cores_of(const struct point *point, bool (*chosen)(const char *name))
{
	double cores = 0, sampled = 0;

	for (size_t run = 0; run < point->runs; run++) {
		const json_t *programs = json_at(point->phases[run], "cpu/server/programs");

		sampled += json_is_array(programs);
		for (size_t i = 0; i < json_array_size(programs); i++)
			if (chosen(json_get_text(json_array_get(programs, i), "name")))
				cores += json_get_number(json_array_get(programs, i), "busy");
	}
	return sampled > 0 ? cores / sampled : NAN;
}

static const json_t *first_of_server(const json_t *sample, const char *list, const char *key)
{
	const json_t *tasks = json_object_get(sample, list);

	for (size_t i = 0; i < json_array_size(tasks); i++)
		if (serves_files(json_get_text(json_array_get(tasks, i), key)))
			return json_array_get(tasks, i);
	return NULL;
}

static struct server_use server_use_of(const struct point *point)
{
	struct server_use use = { cores_of(point, serves_files), .name = "the server", .thread_name = "",
				  .cgroup = "" };
	double sampled = 0;

	for (size_t run = 0; run < point->runs; run++) {
		const json_t *sample = json_at(point->phases[run], "cpu/server");
		const json_t *thread = first_of_server(sample, "threads", "process");
		const json_t *process = first_of_server(sample, "processes", "name");

		if (!thread || !process)
			continue;
		sampled++;
		use.thread += json_get_number(thread, "busy");
		use.thread_name = json_get_text(thread, "name");
		use.name = json_get_text(process, "name");
		use.throttled += fmax(0, json_number_at(process, "quota/throttled"));
		use.quota_cores = json_number_at(process, "quota/cores");
		use.cgroup = json_get_text(json_object_get(process, "quota"), "cgroup");
		/* Each of the kernel's own threads is kept on one core, and there is one for every core. */
		use.allowed_cores = use.name[0] == 'k' ? NAN : json_get_number(process, "allowed_cores");
	}
	use.thread = sampled > 0 ? use.thread / sampled : NAN;
	use.throttled = sampled > 0 ? use.throttled / sampled : NAN;
	return use;
}

static double generator_cores(const struct point *point)
{
	return point_mean(point, "cpu/generator_seconds") / point_mean(point, "seconds");
}

static double server_core_count(const struct point *point)
{
	size_t count = json_array_size(json_at(point->phases[0], "cpu/server/cores"));

	return count ? (double)count : NAN;
}

#define NOTE(p, ...) snprintf((p)->evidence, sizeof((p)->evidence), __VA_ARGS__)

static bool client_is_full(const struct inquiry *q, const struct point *point, struct processors *p)
{
	/* A tight quota can stop the sampler too. What one client used up, several do. */
	const struct point *sampled =
		isnan(point_mean(point, "cpu/host/quota/cores")) ? q->share->one : point;
	double worker = point_mean(point, "cpu/busiest_worker"),
	       quota = point_mean(sampled, "cpu/host/quota/cores");
	double throttled = point_mean(sampled, "cpu/host/quota/throttled");
	double cores =
		generator_cores(point) / fmax(1, point_mean(point, "cpu/host_count")); /* on each host */
	double allowed = point_mean(point, "cpu/host/allowed_cores"),
	       host = point_mean(point, "cpu/host/mean/busy");
	bool apart = !json_get_flag(q->server, "same_machine") &&
		     !json_get_flag(q->share->conditions, "nic.loopback");

	p->most_used = fmax(p->most_used, fmax(fmax(worker, cores / quota), fmax(cores / allowed, host)));
	p->quota = throttled >= often && cores >= 0.6 * quota;
	if (p->quota)
		NOTE(p, "This client has a quota of %s cores, and used it up in %s of its periods.",
		     format_number(quota).text, percent_of(throttled).text);
	else if (worker >= full || cores >= full * allowed)
		NOTE(p, "A worker of sharebench used %s of a core.", percent_of(worker).text);
	else if (apart && host >= full && cores >= 0.5 * allowed)
		NOTE(p, "This client's CPUs were %s busy.", percent_of(host).text);
	else
		return false;
	return true;
}

static bool server_is_full(const struct inquiry *q, const struct point *point, const struct server_use *use,
			   struct processors *p)
{
	double host = point_mean(point, "cpu/server/mean/busy");

	p->most_used = fmax(p->most_used,
			    fmax(fmax(use->thread, use->cores / use->quota_cores),
				 fmax(use->allowed_cores > 0 ? use->cores / use->allowed_cores : 0, host)));
	if (use->throttled >= often) {
		p->quota = true;
		NOTE(p, "%.40s has a quota of %s cores, and used it up in %s of its periods.", use->name,
		     format_number(use->quota_cores).text, percent_of(use->throttled).text);
	} else if (use->thread >= full && !(q->bystanders.server_thread >= 0.5)) {
		p->one_thread = true;
		NOTE(p,
		     "The server's thread %.40s used %s of a core, while its CPUs were %s busy on average.",
		     use->thread_name, percent_of(use->thread).text, percent_of(host).text);
	} else if (use->allowed_cores > 0 && use->cores >= 0.85 * use->allowed_cores) {
		NOTE(p, "%.40s may run on %.0f of the server's cores, and used %s.", use->name,
		     use->allowed_cores, format_number(use->cores).text);
	} else if (!json_get_flag(q->server, "same_machine") && host >= full) {
		NOTE(p, "The server's CPUs were %s busy; the file server itself used %s of its %.0f cores.",
		     percent_of(host).text, format_number(use->cores).text, server_core_count(point));
	} else {
		return false;
	}
	return true;
}

/* Where both ends draw on the same CPUs, the one that takes clearly more is to blame. */
static void share_blame(struct processors *p, double client, double server, double all)
{
	p->crowded = !(client + server >= 0.7 * all);
	p->client_full = !p->crowded && client * 1.25 > server;
	p->server_full = !p->crowded && server * 1.25 > client;
	NOTE(p, "Of the %s cores that both ends share, the file server used %s, this client %s, and %s %s.",
	     format_number(all).text, format_number(server).text, format_number(client).text,
	     p->crowded ? "other programs and the kernel" : "all else at most",
	     format_number(fmax(0, all - client - server)).text);
}

static void note_crowded_client(struct processors *p, const struct point *point)
{
	p->crowded = true;
	NOTE(p, "This machine's CPUs were %s busy, though sharebench used only %s cores.",
	     percent_of(point_mean(point, "cpu/host/mean/busy")).text,
	     format_number(generator_cores(point)).text);
}

void processors_examine(struct inquiry *q)
{
	const struct point *point = q->share->loaded;
	struct processors *p = &q->processors;
	struct server_use use = server_use_of(point);
	const char *cgroup = json_get_text(json_at(point->phases[0], "cpu/host/quota"), "cgroup");
	bool together = json_get_flag(q->server, "same_machine");

	p->most_used = NAN;
	if (together && use.throttled >= often && strcmp(cgroup, use.cgroup) == 0) {
		p->most_used = 1;
		share_blame(p, generator_cores(point), use.cores, use.quota_cores);
		return;
	}
	p->client_full = client_is_full(q, point, p);
	p->server_full = !p->client_full && server_is_full(q, point, &use, p);
	if (p->client_full || p->server_full)
		return;
	if (together && point_mean(point, "cpu/server/mean/busy") >= 0.85)
		share_blame(p, generator_cores(point), use.cores,
			    server_core_count(point) * point_mean(point, "cpu/server/mean/busy"));
	else if (!q->server && point_mean(point, "cpu/host/mean/busy") >= full)
		note_crowded_client(p, point);
	else if (isfinite(use.thread))
		NOTE(p,
		     "The server's CPUs were %s busy and its busiest thread %s; sharebench's busiest worker "
		     "was %s busy.",
		     percent_of(point_mean(point, "cpu/server/mean/busy")).text, percent_of(use.thread).text,
		     percent_of(point_mean(point, "cpu/busiest_worker")).text);
}

void processors_advise_on_others(const struct inquiry *q)
{
	const struct point *point = q->share->loaded;
	const json_t *programs = json_at(point->phases[0], "cpu/server/programs");

	for (size_t i = 0; i < json_array_size(programs); i++) {
		const char *name = json_get_text(json_array_get(programs, i), "name");
		double cores = json_get_number(json_array_get(programs, i), "busy");

		if (!serves_files(name) && !is_sharebench(name) && cores >= 0.25 * server_core_count(point)) {
			say(q, "advice",
			    "%.40s used %s of the server's %.0f cores; measure again without it.", name,
			    format_number(cores).text, server_core_count(point));
			return;
		}
	}
}

static bool is_even(const struct point *point)
{
	return point->runs > 1 && point->most <= 1.15 * point->least;
}

/* On a machine that others keep busy, any layer has a plateau. A disk's or a link's is told by being steady,
 * or by coming while the work needs little CPU. */
static bool may_be_crowded_out(const struct inquiry *q, const struct point *point)
{
	const struct point *share = q->share->loaded;

	return fmax(point_mean(point, "cpu/host/mean/busy"), point_mean(point, "cpu/server/mean/busy")) >=
		       full &&
	       !is_even(share) && !is_even(q->share->peak) &&
	       !(generator_cores(share) + cores_of(share, serves_files) < 0.25);
}

/* Even a crowded machine has this much to spare. The server's tasks are known only by name, which other runs
 * share; but on one machine the far end of the bare network costs about what this end does. */
static bool needs_no_cpu(const struct inquiry *q, enum layer layer, const struct point *point)
{
	bool far_end = layer == LAYER_NETWORK && !json_get_flag(q->server, "same_machine");

	return generator_cores(point) < 0.05 && (!far_end || cores_of(point, is_sharebench) < 0.05);
}

static bool ran_out(const struct inquiry *q, enum layer layer, const struct point *point)
{
	if (point_mean(point, "cpu/server/quota/throttled") >= often ||
	    point_mean(point, "cpu/host/quota/throttled") >= often)
		return true;
	if (needs_no_cpu(q, layer, point))
		return false;
	if (may_be_crowded_out(q, point))
		return true;
	if (layer == LAYER_STORAGE)
		return generator_cores(point) >= 0.75 * point_mean(point, "cpu/server/allowed_cores");
	return point_mean(point, "cpu/busiest_worker") >= full ||
	       cores_of(point, is_sharebench) >= 0.75 * point_mean(point, "cpu/server/allowed_cores");
}

/* Where more clients came as high with CPU to spare, the peak only happened to fill a core. */
bool processors_bound(const struct inquiry *q, enum layer layer)
{
	const struct layer_curve *curve = &q->layers[layer];

	if (!curve->peak)
		return false;
	for (const struct point *point = curve->peak; point < curve->points + curve->count; point++)
		if (point->rate >= 0.95 * curve->peak->rate && !ran_out(q, layer, point))
			return false;
	return true;
}
