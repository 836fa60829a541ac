/* SPDX-License-Identifier: MIT */
/* Reads JSON as json_loadb() does, several times as fast. Equal small integers are one shared value, so
 * replace an integer instead of setting it. */
#pragma once

#include "base/json.h"

/* `text` has a zero after its `size` bytes. */
json_t *result_parse(const char *text, size_t size, json_error_t *problem);
