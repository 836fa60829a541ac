/* SPDX-License-Identifier: MIT */
/* Takes a load file to another host, which cannot be expected to have it. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* The file's bytes, as line_pack_bytes() gives them. */
json_t *load_copy_pack(const char *path, struct error *err);
/* Writes them to a temporary file, and returns a path that may hold for this process only. The caller removes
 * the one and frees the other. */
char *load_copy_save(const char *packed, struct error *err);
void load_copy_remove(const char *path);
