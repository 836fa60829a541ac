/* SPDX-License-Identifier: MIT */
/* Tells whether the machine stays responsive: a thread that does nothing but sleep notes how late
 * it wakes. */
#pragma once

#include "stats/hist.h"

struct wake;

/* NULL if no thread can be made. */
struct wake *wake_start(void);
/* Ends at once. Sets the fields of a latency record, unless `record` is NULL, and returns how often
 * it woke. */
uint64_t wake_stop(struct wake *wake, json_t *record);
