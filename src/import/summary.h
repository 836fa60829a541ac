/* SPDX-License-Identifier: MIT */
/* What an import did and what it could not do, as JSON and as text. docs/results.md lists the fields. */
#pragma once

#include "base/json.h"
#include "import/load.h"

/* Adds the clients, the losses, what was left out, and warnings. `summary` already holds "capture". */
void summary_add_trace(json_t *summary, const struct trace *trace);
void summary_add_load(json_t *summary, const struct load_report *report);
/* Says why there is nothing to replay, and how to capture better. It gives false. */
bool summary_explain_nothing(const json_t *summary, const struct trace *trace, struct error *err);
void summary_print(FILE *out, json_t *summary);
