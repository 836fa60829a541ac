/* SPDX-License-Identifier: MIT */
/* A result is a JSON document, described in docs/results.md, and is kept as one in memory too: a field that
 * this version does not know survives loading and saving. */
#pragma once

#include "base/error.h"
#include "base/json.h"

#include <stdio.h>

enum { RESULT_FORMAT = 1 };

/* `kind` is "run" or "diagnose". Its status is "running", and its lists are empty. */
json_t *result_new(const char *kind, const char *label);
/* Checks the format and the shape, so readers may rely on the fields that every result has. Errors are usage
 * errors, and name the file. */
json_t *result_load(const char *path, struct error *err);
/* Indented, with each list of numbers on one line. Takes any JSON. */
void result_print(FILE *out, const json_t *document);
/* Whether a file that starts with this text is a result. */
bool result_recognise(const char *head);
/* A text that the trials of one cell share: their "target", "workload" and "params". Free it. */
char *result_cell_key(const json_t *trial);
/* The time now, as results give it: "2026-01-31T12:00:00Z". */
json_t *result_timestamp(void);

/* Sets the figures of a phase that follow from its counts: rates, fairness, CPU for each operation. */
void result_derive(json_t *phase);
