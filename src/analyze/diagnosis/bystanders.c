/* SPDX-License-Identifier: MIT */
/* Whether others were using the server. Each layer's trials leave some part of it alone: the file server
 * rests in those of the storage and the network, the disks in the network's, and the cards in the storage's.
 * What that part does meanwhile is somebody else's work. */
#include "analyze/diagnosis/inquiry.h"

#include "base/buffer.h"
#include "base/servers.h"

#include <string.h>

static const double notable_cores = 0.15;
static const double notable_part = 0.2;	 /* of the traffic in the share's trials */
static const double notable_bytes = 5e5; /* a second; a journal, a log and our own ssh stay below it */

typedef double reading(const struct inquiry *q, const json_t *phase);

static double sum_of_servers(const json_t *tasks, const char *key, bool only_first)
{
	double cores = tasks ? 0 : NAN;

	for (size_t i = 0; i < json_array_size(tasks) && !(only_first && cores > 0); i++)
		if (file_server_runs_as(json_get_text(json_array_get(tasks, i), key)))
			cores += json_get_number(json_array_get(tasks, i), "busy");
	return cores;
}

static double server_cores(const struct inquiry *q, const json_t *phase)
{
	(void)q;
	return sum_of_servers(json_at(phase, "cpu/server/programs"), "name", false);
}

static double server_thread(const struct inquiry *q, const json_t *phase)
{
	(void)q;
	return sum_of_servers(json_at(phase, "cpu/server/threads"), "process", true);
}

/* A sample leaves out a disk that was idle. */
static double disk_bytes(const struct inquiry *q, const json_t *phase)
{
	const struct point alone = { .runs = 1, .phases = { phase } };

	return fmax(0,
		    point_disk_rate(q, &alone, "bytes_read") + point_disk_rate(q, &alone, "bytes_written"));
}

/* Of the busiest card, in its busier direction. */
static double card_bytes(const struct inquiry *q, const json_t *phase)
{
	const json_t *cards = json_at(phase, "cpu/server/network");
	double most = 0;

	(void)q;
	for (size_t i = 0; i < json_array_size(cards); i++)
		if (strcmp(json_get_text(json_array_get(cards, i), "name"), "lo") != 0)
			most = fmax(most, fmax(json_get_number(json_array_get(cards, i), "bytes_sent"),
					       json_get_number(json_array_get(cards, i), "bytes_received")));
	return most / json_get_number(phase, "seconds");
}

/* The least or the most of a layer's trials. */
static double over_layer(const struct inquiry *q, const struct layer_curve *curve, reading *read,
			 double (*keep)(double, double))
{
	double kept = NAN;

	for (const struct point *point = curve->points; point < curve->points + curve->count; point++)
		for (size_t run = 0; run < point->runs; run++)
			kept = keep(kept, read(q, point->phases[run]));
	return kept;
}

/* Our own writes can reach the disk a trial later, so only traffic that never pauses counts. */
static double steady_traffic(const struct inquiry *q, const struct layer_curve *curve, reading *read)
{
	double theirs = over_layer(q, curve, read, fmin);
	bool repeated = curve->count > 1 || curve->points->runs > 1;

	return repeated && theirs >= fmax(notable_bytes, notable_part * over_layer(q, q->share, read, fmax))
		       ? theirs
		       : 0;
}

void bystanders_examine(struct inquiry *q)
{
	double cores = fmin(over_layer(q, q->storage, server_cores, fmin),
			    over_layer(q, q->network, server_cores, fmin));

	q->bystanders = (struct bystanders){
		.server_cores = cores >= notable_cores ? cores : 0,
		.server_thread = fmax(over_layer(q, q->storage, server_thread, fmax),
				      over_layer(q, q->network, server_thread, fmax)),
		.disk_bytes = steady_traffic(q, q->network, disk_bytes),
		.card_bytes = steady_traffic(q, q->storage, card_bytes),
	};
}

bool bystanders_seen(const struct inquiry *q)
{
	return q->bystanders.server_cores > 0 || q->bystanders.disk_bytes > 0 || q->bystanders.card_bytes > 0;
}

static void add_item(struct buffer *list, const char *format, double figure)
{
	if (figure > 0) {
		buffer_printf(list, "%s", list->length ? "; " : "");
		buffer_printf(list, format, format_number(figure).text);
	}
}

void bystanders_describe(const struct inquiry *q)
{
	struct buffer list = { 0 };

	add_item(&list, "the file server used %s cores", q->bystanders.server_cores);
	add_item(&list, "its disk moved %s MB/s", q->bystanders.disk_bytes / 1e6);
	add_item(&list, "a card carried %s MB/s", q->bystanders.card_bytes / 1e6);
	if (list.length) {
		say(q, "evidence", "Between the share's trials, %s.", buffer_text(&list));
		say(q, "caveats", "Others were using the server, so these rates are only what they left.");
	}
	buffer_free(&list);
}
