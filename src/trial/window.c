/* SPDX-License-Identifier: MIT */
/* Turns the shared counters into a phase's record. */
#include "trial/window.h"

#include "result/result.h"

#include <math.h>
#include <stdlib.h>

static double seconds(uint64_t ns)
{
	return (double)ns / 1e9;
}

static void append_count(json_t *object, const char *key, uint64_t count)
{
	json_array_append_new(json_member_array(object, key), json_integer((json_int_t)count));
}

static void append_number(json_t *object, const char *key, double number)
{
	json_array_append_new(json_member_array(object, key), json_real(number));
}

static void record_counts(json_t *phase, const struct phase *kind, const struct meter *meter)
{
	static const char *const names[COUNT_KINDS] = {
		[COUNT_OPS] = "ops",
		[COUNT_SKIPPED] = "skipped",
		[COUNT_UNEXPECTED] = "unexpected",
		[COUNT_BYTES_READ] = "bytes_read",
		[COUNT_BYTES_WRITTEN] = "bytes_written",
		[COUNT_PASSES] = "passes",
		[COUNT_ROUND_TRIPS] = "round_trips",
		[COUNT_RETRIES] = "retries",
	};
	struct totals totals = meter_sum(meter, PERIOD_WINDOW);

	for (size_t i = 0; i < COUNT_KINDS; i++)
		if (names[i])
			json_set_count(phase, names[i], totals.counts[i]);
	json_set_number(phase, "busy_seconds", seconds(totals.counts[COUNT_BUSY_NS]));
	if (kind->unit) {
		json_set_text(phase, "unit", kind->unit);
		json_set_count(phase, "items", totals.counts[COUNT_ITEMS]);
	}
}

static void record_clients(json_t *phase, const struct window *window, const struct meter *meter,
			   uint32_t lanes)
{
	for (size_t first = 0; first < meter->client_count; first += lanes) {
		uint64_t ops = 0, bytes = 0, end_ns = window->start_ns;

		for (const struct meter_client *lane = &meter->clients[first];
		     lane < &meter->clients[first + lanes]; lane++) {
			const gauge *counts = lane->counts[PERIOD_WINDOW];

			ops += gauge_get(&counts[COUNT_OPS]);
			bytes += gauge_get(&counts[COUNT_BYTES_READ]) +
				 gauge_get(&counts[COUNT_BYTES_WRITTEN]);
			end_ns = max_u64(end_ns, gauge_get(&lane->finished_ns));
		}
		append_count(phase, "client_ops", ops);
		append_count(phase, "client_bytes", bytes);
		append_number(phase, "client_seconds",
			      seconds((window->phase->endless ? window->end_ns : end_ns) - window->start_ns));
	}
}

/* `offset` is that of a histogram in struct meter_worker. */
static void record_latency(json_t *parent, const char *key, const struct meter *meter, size_t offset)
{
	struct hist *merged = xcalloc(1, sizeof(*merged));

	for (size_t i = 0; i < meter->worker_count; i++)
		hist_merge(merged,
			   (const struct hist *)(const void *)((const char *)&meter->workers[i] + offset));
	if (merged->count)
		hist_to_json(merged, json_member_object(parent, key));
	free(merged);
}

static void record_latencies(json_t *phase, const struct meter *meter)
{
	json_t *operations = json_member_object(phase, "operations");

	for (enum op_kind kind = 0; kind < OP_KINDS; kind++)
		record_latency(operations, op_name(kind), meter,
			       offsetof(struct meter_worker, latency) + kind * sizeof(struct hist));
	record_latency(phase, "from_due", meter, offsetof(struct meter_worker, from_due));
	record_latency(phase, "lag", meter, offsetof(struct meter_worker, lag));
}

static void record_cpu(json_t *phase, const struct meter *meter, bool complete)
{
	json_t *cpu = json_member_object(phase, "cpu");
	uint64_t user_ns = 0, system_ns = 0, busiest_ns = 0;

	json_set_count(cpu, "workers", meter->worker_count);
	if (!complete) {
		json_set_number(cpu, "generator_seconds", NAN);
		json_set_text(json_member_object(phase, "unmeasured"), "cpu", "the phase did not finish");
		return;
	}
	for (size_t i = 0; i < meter->worker_count; i++) {
		const struct cpu_time *used = &meter->workers[i].cpu;

		user_ns += used->user_ns;
		system_ns += used->system_ns;
		busiest_ns = max_u64(busiest_ns, used->user_ns + used->system_ns);
	}
	json_set_number(cpu, "generator_seconds", seconds(user_ns + system_ns));
	json_set_number(cpu, "generator_user_seconds", seconds(user_ns));
	json_set_number(cpu, "generator_system_seconds", seconds(system_ns));
	json_set_number(cpu, "busiest_worker",
			fmin(1, seconds(busiest_ns) / json_get_number(phase, "seconds")));
}

static void record_cache(json_t *phase, const struct window *window, const struct meter *meter)
{
	static const char *const names[] = { [CACHE_UNSAID] = "unverified",
					     [CACHE_COLD] = "cold",
					     [CACHE_UNVERIFIED] = "unverified",
					     [CACHE_JUST_WRITTEN] = "warm",
					     [CACHE_WARM] = "warm" };
	uint64_t state = CACHE_UNSAID;

	for (size_t i = 0; i < meter->client_count; i++)
		state = max_u64(state, gauge_get(&meter->clients[i].cache));
	if (state != CACHE_WARM && window->server_cache != CACHE_UNSAID)
		state = window->server_cache;
	json_set_text(phase, "cache", names[min_u64(state, CACHE_WARM)]);
}

json_t *window_record(struct window *window, const struct trial *trial, struct meter *meter)
{
	json_t *phase = json_object();

	json_set_text(phase, "name", window->phase->name);
	json_set_number(phase, "seconds", seconds(window->end_ns - window->start_ns));
	json_set_number(phase, "warmup_seconds",
			window->phase->endless ? seconds(window->start_ns - window->began_ns) : 0);
	record_counts(phase, window->phase, meter);
	record_cache(phase, window, meter);
	if (trial->config.rate > 0)
		json_set_number(phase, "offered_ops_per_second", trial->config.rate);
	record_cpu(phase, meter, !meter_failed(meter->control));
	record_clients(phase, window, meter, trial->plan->lanes);
	if (!meter_failed(meter->control)) /* an unfinished phase has counts, and no rates */
		result_derive(phase);
	record_latencies(phase, meter);
	series_add(&window->series, meter, window->end_ns);
	json_object_set_new(phase, "series", series_to_json(&window->series));
	if (window->warmup.count)
		json_object_set_new(phase, "warmup_series", series_to_json(&window->warmup));
	return phase;
}
