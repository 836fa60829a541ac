/* SPDX-License-Identifier: MIT */
/* What a diagnosis found, worked out from its saved trials alone. docs/diagnose.md describes each field.
 *
 *   { "target": 0, "workload": "stream", "phase": "write", "unit": "MB/s",
 *     "limits": [ "network" ], "headline": "The network is the limit: ...",
 *     "layers": { "share":   { "points": [ { "clients": 1, "rate": 11.2, "runs": 3 }, ... ],
 *                              "peak": 11.8, "peak_clients": 4, "plateau": true },
 *                 "storage": { ..., "load": 0.02 }, "network": { ..., "load": 0.99 } },
 *     "time_shares": { "storage": 0.03, "network": 0.94, "protocol": 0.03 },
 *     "operations": { "WriteX": { "share": 0.98, "total_us": 91000, "storage_us": 410, ... } },
 *     "evidence": [ "sentence", ... ], "advice": [ "sentence", ... ], "most_gain": 41.5 }
 *
 * A layer that was not measured is absent, and "time_shares" is empty if the time could not be divided. */
#pragma once

#include "base/json.h"

/* A trial's "layer", and its target's. */
enum layer {
	LAYER_SHARE,	 /* the whole server */
	LAYER_STORAGE,	 /* the directory behind it, on the server */
	LAYER_NETWORK,	 /* bare TCP to the server */
	LAYER_GENERATOR, /* null: */
	LAYER_ECHO,	 /* the protocol's empty call, on the share's target */
	LAYER_KINDS,
};

static inline const char *layer_name(enum layer layer)
{
	return (const char *const[]){ "share", "storage", "network", "generator", "echo" }[layer];
}

/* Whether a workload's findings are in MB/s, and not in operations. */
bool diagnosis_counts_bytes(const char *workload);
/* A new array, with a finding for each phase of each workload that was tried on the share. It takes anything
 * that result_load() accepts, and never reads the "findings" that are there. */
json_t *diagnosis_findings(const json_t *result);
