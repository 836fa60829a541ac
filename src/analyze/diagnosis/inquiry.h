/* SPDX-License-Identifier: MIT */
/* One finding while it is being worked out. A figure that is not known is NAN, and every test is written so
 * that NAN fails it: what was not seen never supports a verdict. */
#pragma once

#include "analyze/diagnosis.h"
#include "base/units.h"

#include <math.h>

enum { MOST_POINTS = 16, MOST_RUNS = 8 };

/* The valid trials of one layer with one number of clients. */
struct point {
	uint64_t clients;
	size_t runs;
	const json_t *trial; /* the first */
	const json_t *phases[MOST_RUNS];
	double rate, least, most; /* the mean, and the range */
};

struct layer_curve {
	struct point points[MOST_POINTS]; /* by clients */
	size_t count;
	const struct point *one, *peak; /* NULL if there is none */
	const struct point *loaded; /* with several clients: the most repeated, then the best; else `one` */
	bool plateau, rising;	    /* it may be neither */
	double load;		    /* the part of its peak that the share uses */
	bool load_is_traffic;	    /* a device's counters showed that, and not the rates */
	const char *failure;	    /* the first cause, or NULL */
	const json_t *conditions;   /* of its target */
};

enum part { PART_STORAGE, PART_NETWORK, PART_PROTOCOL, PART_KINDS };

/* What the processors did at the share's loaded point. */
struct processors {
	bool client_full, server_full;
	bool crowded;	    /* other programs took much of them */
	double most_used;   /* the fullest of them all, as a share of what it may use */
	bool one_thread;    /* it is a single thread of the server that is full */
	bool quota;	    /* it is a quota that is used up */
	char evidence[300]; /* a sentence */
};

/* What the server did while sharebench left that part of it alone. 0 if it was too little to matter. */
struct bystanders {
	double server_cores, disk_bytes, card_bytes; /* the least that was seen; bytes are for each second */
	double server_thread;			     /* the most */
};

struct inquiry {
	const json_t *result, *server; /* the second is its host, or NULL */
	const char *workload, *phase, *unit;
	struct layer_curve layers[LAYER_KINDS];
	const struct layer_curve *share, *storage, *network;
	struct point deep; /* one client with several requests in flight */
	struct bystanders bystanders;
	struct processors processors;
	double parts[PART_KINDS]; /* of one client's time */
	double flush_part;	  /* of that time, in calls that wait for stable storage */
	double round_trip_us;
	const char *slowest_verb; /* the one with most of the storage's part */
	json_t *finding;
};

/* layers.c */
void layers_gather(struct inquiry *q);
/* Follows names that are separated by '/'. */
const json_t *json_at(const json_t *object, const char *path);
double json_number_at(const json_t *object, const char *path);
/* Over the point's runs. It accepts NULL. */
double point_mean(const struct point *point, const char *path);
/* A counter of the card or disk `name` in the list at `path`, for each second. */
double point_device_rate(const struct point *point, const char *path, const char *name, const char *counter);
/* The same, of the disk that holds the share. */
double point_disk_rate(const struct inquiry *q, const struct point *point, const char *counter);

/* bystanders.c */
void bystanders_examine(struct inquiry *q);
bool bystanders_seen(const struct inquiry *q);
void bystanders_describe(const struct inquiry *q);

/* processors.c */
void processors_examine(struct inquiry *q);
/* Names a program that took much of the server's CPUs and has no part in the share. */
void processors_advise_on_others(const struct inquiry *q);
/* Whether a layer's own trial ran out of CPU, and so says nothing of a disk or a link. */
bool processors_bound(const struct inquiry *q, enum layer layer);

/* times.c: sets the parts, and adds them to the finding. */
void times_divide(struct inquiry *q);
void times_describe(const struct inquiry *q);

/* outside.c: what a client can tell without --server. Each adds its evidence. */
bool outside_card_is_full(const struct inquiry *q);
bool outside_path_is_full(const struct inquiry *q);
/* Returns the layers that are still suspect, as in "the network and the file server". */
const char *outside_suspects(const struct inquiry *q);
void outside_advise(const struct inquiry *q);

/* limits.c: sets the limits and the headline. */
void limits_decide(struct inquiry *q);
bool limits_include(const struct inquiry *q, const char *limit);

/* advice.c */
void advice_give(struct inquiry *q);

/* findings.c. `list` is "evidence", "advice" or "caveats". */
#define say(q, list, ...) json_add_once(json_member_array((q)->finding, list), __VA_ARGS__)
struct figure percent_of(double share);
struct figure clients_of(const struct point *point); /* "4 clients" */
struct figure duration_of(double us);
