/* SPDX-License-Identifier: MIT */
/* What inspect and import do alike with their summary of a file. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* Prints the summary's warnings, and writes it to `json_path` unless that is NULL. */
bool digest_finish(const json_t *summary, const char *json_path, struct error *err);
