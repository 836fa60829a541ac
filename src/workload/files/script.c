/* SPDX-License-Identifier: MIT */
/* Plans what the file workloads have in common. */
#include "workload/files/script.h"

#include "base/buffer.h"
#include "base/units.h"
#include "os/process.h"
#include "workload/files/actor.h"

#include <string.h>
#include <strings.h>

const struct option_def script_options[] = {
	{ .name = "phases",
	  OPTION_TEXT(struct script_config, phases),
	  .flags = OPTION_SWEEPS | OPTION_WHOLE,
	  .argument = "A,B",
	  .help = "Run only these phases, in this order; files that they need are made first" },
	{ .name = "cache",
	  OPTION_CHOICE(struct script_config, cache, "cold", "warm"),
	  .initial = "cold",
	  .flags = OPTION_SWEEPS,
	  .help = "Before a phase that reads, evict the files from the cache, or read them into it" },
	{ .name = "flush",
	  OPTION_CHOICE(struct script_config, flush, "end", "each", "off", "staggered"),
	  .initial = "end",
	  .flags = OPTION_SWEEPS,
	  .help = "Flush, inside the timing, at the end of each file, after each write, never, or in stream "
		  "at "
		  "an interval that differs for each client" },
	{ OPTION_TABLE(struct script_config, payload, payload_options) },
	{ 0 },
};

const struct option_def large_file_options[] = {
	{ .name = "size",
	  OPTION_SIZE(struct script_config, size, 1, MOST_FILE_BYTES),
	  .flags = OPTION_SWEEPS,
	  .help = "Each client's file; by default the clients share 1 GiB" },
	{ .name = "depth",
	  OPTION_COUNT(struct script_config, depth, 1, 1024),
	  .flags = OPTION_SWEEPS,
	  .help = "Reads or writes in flight for each client; by default 8 over a network (1 in bonnie), "
		  "else 1" },
	{ .name = "io",
	  OPTION_CHOICE(struct script_config, io, "native", "stdio", "mmap", "direct"),
	  .initial = "native",
	  .flags = OPTION_SWEEPS,
	  .help = "How to read and write; all but native need a directory" },
	{ .name = "buffer-size",
	  OPTION_SIZE(struct script_config, buffer_size, 16, MOST_BLOCK_BYTES),
	  .flags = OPTION_SWEEPS,
	  .help = "The buffer of stdio, of a capture and of the per-character phases; the window of mmap" },
	{ 0 },
};

static const struct act *find_act(const struct act *acts, const char *name, size_t length)
{
	for (; acts->name; acts++)
		if (strlen(acts->name) == length && strncasecmp(acts->name, name, length) == 0)
			return acts;
	return NULL;
}

static bool offer_acts(const struct act *acts, struct error *err)
{
	struct buffer names = { 0 };

	for (; acts->name; acts++)
		buffer_printf(&names, "%s%s", names.length ? "," : "", acts->name);
	error_hint(err, "choose among %s", buffer_text(&names));
	buffer_free(&names);
	return false;
}

static void add_act(struct plan *plan, struct script *script, const struct act *act)
{
	script->acts[plan->phase_count] = act;
	plan_add_phase(plan, (struct phase){
				     .name = act->name,
				     .unit = act->unit,
				     .prepare = actor_prepare,
				     .run = actor_run,
				     .reads_files = act->reads_files && script->config->cache == WANT_COLD,
			     });
}

static bool choose_acts(struct plan *plan, struct script *script, const struct act *acts, struct error *err)
{
	const char *list = script->config->phases;

	if (!list) {
		for (; acts->name; acts++)
			add_act(plan, script, acts);
		return true;
	}
	for (size_t length; *(list += strspn(list, ", ")); list += length) {
		length = strcspn(list, ", ");

		const struct act *act = find_act(acts, list, length);

		if (!act) {
			error_usage(err, "--phases: %s has no phase \"%.*s\"", plan->workload->name,
				    (int)length, list);
			return offer_acts(acts, err);
		}
		if (script_position(script, act->name) >= 0)
			return error_usage(err, "--phases names %s twice; to run it again, use --repeat",
					   act->name);
		add_act(plan, script, act);
	}
	if (plan->phase_count)
		return true;
	error_usage(err, "--phases names no phase");
	return offer_acts(acts, err);
}

void *script_new(struct plan *plan, const struct workload_request *request, const struct act *acts,
		 size_t size, struct error *err)
{
	struct script *script = shared_new(size);

	if (!script) {
		error_errno(err, "cannot make shared memory");
		return NULL;
	}
	plan->shared = script;
	script->size = size;
	script->config = plan->config;
	script->payload = payload_new(&script->config->payload, request->seed);
	script->stores = request->target->ops->caps & TARGET_STORES;
	script->kernel = request->target->ops->caps & TARGET_KERNEL;
	script->verify = script->stores && script->config->payload.verify;

	plan->files_per_client = 2; /* stdio holds a second descriptor */
	plan->calls = 1U << OP_OPEN | 1U << OP_CLOSE | 1U << OP_READ | 1U << OP_WRITE | 1U << OP_FLUSH |
		      1U << OP_MKDIR | 1U << OP_STAT;
	return choose_acts(plan, script, acts, err) ? script : NULL;
}

void script_release(struct plan *plan)
{
	struct script *script = plan->shared;

	if (!script)
		return;
	payload_free(script->payload);
	shared_free(script, script->size);
}

int script_position(const struct script *script, const char *name)
{
	for (int i = 0; i < SCRIPT_MOST_ACTS && script->acts[i]; i++)
		if (strcmp(script->acts[i]->name, name) == 0)
			return i;
	return -1;
}

uint64_t script_file_size(const struct script *script, const struct workload_request *request, uint64_t unit)
{
	uint64_t share = max_u64(GIB / request->clients, DIRECT_ALIGNMENT);

	if (script->config->size)
		return script->config->size;
	return share - share % (share >= unit ? unit : DIRECT_ALIGNMENT);
}

bool script_check_method(const struct script *script, const struct workload_request *request,
			 const char *option, uint64_t size, struct error *err)
{
	const char *method = option_find(large_file_options, "io")->choices[script->config->io];

	if (script->config->io != IO_NATIVE && !script->kernel)
		return error_usage(
			err,
			"--io %s needs a directory, and %s: has no such method; use --io native, or "
			"mount the share and name the mount point",
			method, request->target->ops->scheme);
	if (script->config->io == IO_DIRECT && size % DIRECT_ALIGNMENT)
		return error_usage(err, "--io direct cannot move %s bytes; make --%s a multiple of 4K",
				   format_count(size).text, option);
	return true;
}

bool script_check_one_pass(const struct workload_request *request, struct error *err)
{
	return request->passes <= 1 ||
	       error_usage(err, "--passes: %s makes one pass; to run it again, use --repeat", request->name);
}

void script_set_depth(struct plan *plan, const struct workload_request *request, uint32_t usual)
{
	struct script *script = plan->shared;

	if (!request->target->ops->submit)
		script->depth_ignored = "on this target, only stream keeps several calls in flight";
	else if (script->config->flush == FLUSH_EACH)
		script->depth_ignored = "with --flush each, calls go one at a time";
	else
		plan->depth = script->config->depth ? (uint32_t)script->config->depth : usual;
}

static void add_evidence(const struct cache_evidence *evidence, json_t *phase, json_t *warnings)
{
	/* A phase that reads at random, or stops early, needs only a part of its files. Random reads of as
	 * many bytes as a file has touch 63% of it, hence the low bar. */
	double needed = (double)min_u64(evidence->file_bytes, evidence->read_bytes);
	double resident = (double)evidence->resident_bytes / (double)evidence->file_bytes;
	double fetched = (double)evidence->device_bytes / needed;
	const char *name = json_get_text(phase, "name");

	json_set_number(phase, "cache_resident_share", resident);
	json_set_number(phase, "device_read_share", fetched);
	if (strcmp(json_get_text(phase, "cache"), "cold") != 0 || !(fetched < 0.4))
		return;
	json_set_text(phase, "cache", "unverified");
	json_add_once(
		warnings,
		"the files had left the page cache before %s, but storage devices were not seen to deliver "
		"them, so it is not called cold; another cache, or compression, may be at work",
		name);
}

void script_annotate(const struct plan *plan, json_t *phase, json_t *warnings)
{
	const struct script *script = plan->shared;
	int position = script_position(script, json_get_text(phase, "name"));

	if (position >= 0 && script->evidence[position].file_bytes)
		add_evidence(&script->evidence[position], phase, warnings);
	if (script->config->depth > 1 && script->depth_ignored)
		json_add_once(warnings, "--depth had no effect: %s", script->depth_ignored);
	if (script->config->payload.verify && !script->stores)
		json_add_once(warnings, "--verify checked nothing, since this target stores no data");
}
