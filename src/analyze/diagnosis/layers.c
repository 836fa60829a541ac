/* SPDX-License-Identifier: MIT */
/* Sorts a diagnosis's trials into a curve for each layer, and finds how much of each the share uses. */
#include "analyze/diagnosis/inquiry.h"

#include <string.h>

static const double plateau_gain = 1.2; /* a plateau: half the clients or fewer came this near to the peak */
static const double rising_gain = 1.4;	/* for each doubling */

const json_t *json_at(const json_t *object, const char *path)
{
	for (size_t length; object && *path; path += length + (path[length] == '/')) {
		char name[64] = "";

		length = strcspn(path, "/");
		memcpy(name, path, min_u64(length, sizeof(name) - 1));
		object = json_object_get(object, name);
	}
	return object;
}

double json_number_at(const json_t *object, const char *path)
{
	const json_t *value = json_at(object, path);

	return json_is_number(value) ? json_number_value(value) : NAN;
}

double point_mean(const struct point *point, const char *path)
{
	double sum = 0, count = 0;

	for (size_t i = 0; point && i < point->runs; i++) {
		double value = json_number_at(point->phases[i], path);

		sum += isnan(value) ? 0 : value;
		count += !isnan(value);
	}
	return count > 0 ? sum / count : NAN;
}

double point_device_rate(const struct point *point, const char *path, const char *name, const char *counter)
{
	double sum = 0, seconds = 0;

	for (size_t run = 0; point && *name && run < point->runs; run++) {
		const json_t *devices = json_at(point->phases[run], path);

		for (size_t i = 0; i < json_array_size(devices); i++)
			if (strcmp(json_get_text(json_array_get(devices, i), "name"), name) == 0)
				sum += json_get_number(json_array_get(devices, i), counter);
		seconds += devices ? json_get_number(point->phases[run], "seconds") : 0;
	}
	return seconds > 0 ? sum / seconds : NAN;
}

double point_disk_rate(const struct inquiry *q, const struct point *point, const char *counter)
{
	return point_device_rate(point, "cpu/server/disks",
				 json_get_text(q->storage->conditions, "device.name"), counter);
}

static double rate_of(const struct inquiry *q, const json_t *phase)
{
	double amount =
		strcmp(q->unit, "MB/s") == 0
			? (json_get_number(phase, "bytes_read") + json_get_number(phase, "bytes_written")) /
				  1e6
			: json_get_number(phase, "ops");

	return amount / json_get_number(phase, "seconds");
}

static void add_run(struct point *point, const json_t *trial, const json_t *phase, double rate)
{
	if (point->runs == MOST_RUNS || !(rate > 0) || !isfinite(rate))
		return;
	if (!point->runs) {
		point->trial = trial;
		point->least = point->most = rate;
	}
	point->phases[point->runs++] = phase;
	point->rate += (rate - point->rate) / (double)point->runs;
	point->least = fmin(point->least, rate);
	point->most = fmax(point->most, rate);
}

static void add_to_curve(struct layer_curve *curve, const json_t *trial, const json_t *phase, double rate)
{
	struct point fresh = { json_get_count(json_object_get(trial, "params"), "clients") };
	size_t at = 0;

	while (at < curve->count && curve->points[at].clients < fresh.clients)
		at++;
	if (at < curve->count && curve->points[at].clients == fresh.clients) {
		add_run(&curve->points[at], trial, phase, rate);
		return;
	}
	add_run(&fresh, trial, phase, rate);
	if (!fresh.runs || !fresh.clients || curve->count == MOST_POINTS)
		return;
	memmove(&curve->points[at + 1], &curve->points[at], (curve->count++ - at) * sizeof(fresh));
	curve->points[at] = fresh;
}

static void take_trial(struct inquiry *q, enum layer layer, const json_t *trial)
{
	struct layer_curve *curve = &q->layers[layer];
	const json_t *params = json_object_get(trial, "params"), *phases = json_object_get(trial, "phases");
	const char *chosen = json_get_text(params, "phases"), *error = json_get_text(trial, "error");
	bool deep = strcmp(q->workload, "stream") == 0 && json_get_count(params, "depth") > 1;

	if (!json_get_flag(trial, "valid")) {
		if (!curve->failure && strcmp(error, "interrupted") != 0 &&
		    (!*chosen || strcasestr(chosen, q->phase)))
			curve->failure = error;
		return;
	}
	for (size_t i = 0; i < json_array_size(phases); i++) {
		const json_t *phase = json_array_get(phases, i);

		if (layer == LAYER_ECHO)
			add_to_curve(curve, trial, phase, json_get_number(phase, "ops"));
		else if (strcmp(json_get_text(phase, "name"), q->phase) != 0)
			continue;
		else if (deep)
			add_run(&q->deep, trial, phase, rate_of(q, phase));
		else
			add_to_curve(curve, trial, phase, rate_of(q, phase));
	}
}

/* The best of several single runs is mostly the luckiest. One that a run of a repeated point has matched
 * shows nothing higher than the repeated points do. */
static const struct point *find_peak(const struct layer_curve *curve)
{
	const struct point *best = curve->points, *repeated = NULL;
	double highest_repeat = 0;

	for (const struct point *point = curve->points; point < curve->points + curve->count; point++) {
		if (point->rate > best->rate)
			best = point;
		if (point->runs < 2)
			continue;
		highest_repeat = fmax(highest_repeat, point->most);
		if (!repeated || point->rate > repeated->rate)
			repeated = point;
	}
	return repeated && highest_repeat >= best->rate ? repeated : best;
}

static void find_shape(struct layer_curve *curve)
{
	const struct point *first = curve->points, *last = &curve->points[curve->count - 1];

	curve->one = first->clients == 1 ? first : NULL;
	curve->peak = find_peak(curve);
	curve->loaded = last;
	for (const struct point *point = first; point <= last; point++)
		if (point->clients > 1 &&
		    (point->runs > curve->loaded->runs ||
		     (point->runs == curve->loaded->runs && point->rate > curve->loaded->rate)))
			curve->loaded = point;
	for (const struct point *point = first; point < last; point++)
		curve->plateau |= point->clients <= last->clients / 2 &&
				  point->rate * plateau_gain >= curve->peak->rate;
	curve->rising = last > first && !curve->plateau &&
			last->rate >= last[-1].rate * pow(rising_gain, log2((double)last->clients /
									    (double)last[-1].clients));
}

/* A protocol's own bytes use a link or a disk too, and short windows hold different parts of a load, so a
 * device's counters can show more than the rates do: the share's traffic as a part of the layer's own, in the
 * direction that the layer used most. They count other programs' traffic as well, and so are heard only about
 * a layer that is suspect already. */
static void hear_device(const struct inquiry *q, struct layer_curve *curve, const char *path,
			const char *name, const char *const counters[2])
{
	double first = point_device_rate(curve->peak, path, name, counters[0]);
	double second = point_device_rate(curve->peak, path, name, counters[1]);
	const struct point *busiest = q->share->count ? &q->share->points[q->share->count - 1] : NULL;
	double load = fmax(point_device_rate(q->share->loaded, path, name, counters[second > first]),
			   point_device_rate(busiest, path, name, counters[second > first])) /
		      fmax(first, second);

	curve->load_is_traffic = curve->load >= 0.4 && isfinite(load) && fmin(load, 1) > 1.05 * curve->load;
	if (curve->load_is_traffic)
		curve->load = fmin(load, 1);
}

static double disk_bytes(const struct inquiry *q, const struct point *point)
{
	return point_disk_rate(q, point, "bytes_read") + point_disk_rate(q, point, "bytes_written");
}

/* A load's rate varies with the part of it that a window holds. The bytes of a full disk do not. Each
 * doubling of the clients gains less than the one before, so a small gain over several bounds the last. */
static bool disk_has_plateau(const struct inquiry *q)
{
	const struct point *first = q->storage->points, *last = &first[q->storage->count - 1];
	double doublings = log2((double)last->clients / (double)first->clients);

	return doublings >= 2 &&
	       disk_bytes(q, first) * pow(plateau_gain, doublings - 1) > disk_bytes(q, last) &&
	       point_disk_rate(q, last, "busy_seconds") >= 0.9;
}

static void find_loads(struct inquiry *q)
{
	struct layer_curve *storage = &q->layers[LAYER_STORAGE], *network = &q->layers[LAYER_NETWORK];

	storage->plateau |= storage->count && disk_has_plateau(q);
	for (struct layer_curve *curve = storage; curve <= network; curve++)
		curve->load = curve->peak && q->share->peak ? q->share->peak->rate / curve->peak->rate : NAN;
	hear_device(q, storage, "cpu/server/disks", json_get_text(storage->conditions, "device.name"),
		    (const char *[]){ "bytes_read", "bytes_written" });
	if (!json_get_flag(q->share->conditions, "nic.loopback"))
		hear_device(q, network, "cpu/host/network", json_get_text(q->share->conditions, "nic.name"),
			    (const char *[]){ "bytes_received", "bytes_sent" });
}

void layers_gather(struct inquiry *q)
{
	const json_t *trials = json_object_get(q->result, "trials"),
		     *targets = json_object_get(q->result, "targets");

	q->share = &q->layers[LAYER_SHARE];
	q->storage = &q->layers[LAYER_STORAGE];
	q->network = &q->layers[LAYER_NETWORK];
	for (enum layer layer = 0; layer < LAYER_KINDS; layer++) {
		for (size_t i = 0; i < json_array_size(trials); i++) {
			const json_t *trial = json_array_get(trials, i);

			if (strcmp(json_get_text(trial, "layer"), layer_name(layer)) != 0)
				continue;
			q->layers[layer].conditions = json_object_get(
				json_array_get(targets, json_get_count(trial, "target")), "conditions");
			/* The network is opened once, so its failure is recorded under the first workload. */
			if (layer == LAYER_ECHO ||
			    strcmp(json_get_text(trial, "workload"), q->workload) == 0 ||
			    (layer == LAYER_NETWORK && !json_get_flag(trial, "valid")))
				take_trial(q, layer, trial);
		}
		if (q->layers[layer].count)
			find_shape(&q->layers[layer]);
	}
	find_loads(q);
}
