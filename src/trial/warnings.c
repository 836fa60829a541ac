/* SPDX-License-Identifier: MIT */
/* What limits a phase's figures. Each warning gives the evidence and the next step. */
#include "base/units.h"
#include "trial/window.h"

static const double busy_share = 0.9;

/* On a directory a worker's system time is the file system's own work. */
static void warn_of_own_work(const json_t *phase, json_t *warnings)
{
	const json_t *cpu = json_object_get(phase, "cpu");
	double busiest = json_get_number(cpu, "busiest_worker");

	if (busiest >= busy_share &&
	    json_get_number(cpu, "generator_user_seconds") >= json_get_number(cpu, "generator_seconds") / 2)
		json_add_once(warnings,
			      "%s: the generator is the limit: a worker used %.0f%% of a core, mostly in "
			      "sharebench itself; add clients or use larger calls before blaming the storage",
			      json_get_text(phase, "name"), 100 * busiest);
}

static void warn_of_full_client(const struct trial *trial, const json_t *phase, json_t *warnings)
{
	const json_t *cpu = json_object_get(phase, "cpu");
	const char *name = json_get_text(phase, "name");
	double busiest = json_get_number(cpu, "busiest_worker"),
	       all_share = json_get_number(cpu, "generator_seconds") / json_get_number(phase, "seconds") /
			   (double)trial->cpus.count;

	if (busiest >= busy_share)
		json_add_once(warnings,
			      "%s: the generator is the limit: a worker used %.0f%% of a core; add %s before "
			      "blaming the server",
			      name, 100 * busiest,
			      trial->worker_count < trial->cpus.count ? "clients or --workers"
								      : "client CPUs or hosts");
	else if (all_share >= busy_share)
		json_add_once(warnings,
			      "%s: the generator is the limit: it used %.0f%% of its CPUs; add client CPUs "
			      "or hosts",
			      name, 100 * all_share);
}

static void warn_of_generator(const struct trial *trial, const json_t *phase, json_t *warnings)
{
	const json_t *quota =
		json_object_get(json_object_get(json_object_get(phase, "cpu"), "host"), "quota");
	const char *name = json_get_text(phase, "name");

	if (json_get_number(quota, "throttled") >= 0.5)
		json_add_once(
			warnings,
			"%s: the generator is the limit: its quota of %g cores held it back; raise the quota",
			name, json_get_number(quota, "cores"));
	else if (trial->target->ops->caps & TARGET_KERNEL)
		warn_of_own_work(phase, warnings);
	else if (trial->target->url.host)
		warn_of_full_client(trial, phase, warnings);
	else if (!json_object_get(phase, "from_due"))
		json_add_once(warnings,
			      "%s: the generator is the limit, as it always is on null:; no target can show "
			      "more than this",
			      name);
}

/* SPEC SFS's rule: 95% of the rate in all, and 75% of its share for every client. */
static void warn_of_rate(const struct trial *trial, const json_t *phase, json_t *warnings)
{
	double seconds = json_get_number(phase, "seconds"),
	       reached = json_get_number(phase, "ops_per_second");
	double share = trial->config.rate / (double)trial->config.clients,
	       offered = share * trial->client_count;
	double slowest = json_get_number(json_object_get(phase, "fairness"), "slowest_ops_per_second");
	double late_s = json_get_number(json_object_get(phase, "lag"), "max_us") / 1e6;

	/* A short or random schedule can fall under its rate with no call late at all. */
	if (offered > 0 && (reached < 0.95 * offered || slowest < 0.75 * share) && !(late_s < 0.05 * seconds))
		json_add_once(warnings,
			      "%s: the rate was not held: %s of %s operations a second, and %s of %s for the "
			      "slowest client; "
			      "lower --rate or add clients",
			      json_get_text(phase, "name"), format_number(reached).text,
			      format_number(offered).text, format_number(slowest).text,
			      format_number(share).text);
}

/* A timed load that cannot be kept up with still gives a rate, which could pass for the recorded one. */
static void warn_of_pace(const struct trial *trial, const json_t *phase, json_t *warnings)
{
	double late_s = json_get_number(json_object_get(phase, "lag"), "p90_us") / 1e6;

	if (!(trial->config.rate > 0) && late_s > 0.1)
		json_add_once(warnings,
			      "%s: the load's pace was not held: a tenth of the calls were made %s s late or "
			      "more; lower --clients or --speed to find what the target can carry",
			      json_get_text(phase, "name"), format_number(late_s).text);
}

static void warn_of_starved_clients(const json_t *phase, json_t *warnings)
{
	const json_t *ops = json_object_get(phase, "client_ops");
	size_t starved = 0;

	for (size_t i = 0; i < json_array_size(ops); i++)
		starved += json_integer_value(json_array_get(ops, i)) == 0;
	if (starved && json_get_count(phase, "ops"))
		json_add_once(warnings,
			      "%s: %zu of %zu clients finished no operation in the window; lengthen --time",
			      json_get_text(phase, "name"), starved, json_array_size(ops));
}

void window_warn(const struct trial *trial, const json_t *phase, json_t *warnings)
{
	const char *name = json_get_text(phase, "name");

	if (json_get_number(phase, "seconds") < 0.1)
		json_add_once(warnings,
			      "%s: the phase was too short to trust, under 0.1 s; give it more work", name);
	else
		warn_of_generator(trial, phase, warnings);
	if (json_get_count(phase, "unexpected"))
		json_add_once(warnings, "%s: --allow-unexpected tolerated %s unexpected statuses", name,
			      format_count(json_get_count(phase, "unexpected")).text);
	if (json_get_count(phase, "skipped"))
		json_add_once(warnings,
			      "%s: some operations were skipped, because this target has no call for them, "
			      "as NFS 3 has none for locks; "
			      "they count as operations and have no latency",
			      name);
	if (json_get_count(phase, "retries"))
		json_add_once(warnings,
			      "%s: the server asked for %s requests to be sent again later; the waits are in "
			      "the latencies",
			      name, format_count(json_get_count(phase, "retries")).text);
	warn_of_rate(trial, phase, warnings);
	warn_of_pace(trial, phase, warnings);
	warn_of_starved_clients(phase, warnings);
}
