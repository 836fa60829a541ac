/* SPDX-License-Identifier: MIT */
/* Upper case as NTLM needs it for user names: the same on every system, whatever locales it has. */
#pragma once

#include <stdint.h>

/* Of one UTF-16 code unit. */
uint16_t upper_case(uint16_t unit);
