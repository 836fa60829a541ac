/* SPDX-License-Identifier: MIT */
/* A failure as a value. Each caller adds what only it knows; only cli/ prints it. */
#pragma once

#include "base/base.h"

enum error_kind {
	ERROR_RUN,   /* the run failed: exit status 1 */
	ERROR_USAGE, /* a bad option or input file: exit status 2 */
	ERROR_LOGIN, /* refused credentials: exit status 1, and never tried again */
};

struct error {
	enum error_kind kind;
	char message[1020]; /* the cause, then "; " and the next step */
};

/* For the macros below, and for a kind that is known only at run time. */
void error_format(struct error *err, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3);
void error_format_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2);
void error_prepend(struct error *err, const char *format, ...) PRINTF_LIKE(2);
void error_append(struct error *err, const char *format, ...) PRINTF_LIKE(2);

static inline bool error_false(void)
{
	return false;
}

/* Each gives false, for `return error_set(...)`. They are macros so that analysers see that too. */
#define error_set(err, ...) (error_format(err, ERROR_RUN, __VA_ARGS__), error_false())
#define error_usage(err, ...) (error_format(err, ERROR_USAGE, __VA_ARGS__), error_false())
#define error_login(err, ...) (error_format(err, ERROR_LOGIN, __VA_ARGS__), error_false())
#define error_errno(err, ...) (error_format_errno(err, __VA_ARGS__), error_false()) /* "TEXT: strerror" */
#define error_wrap(err, ...) (error_prepend(err, __VA_ARGS__), error_false())	    /* "TEXT: message" */
#define error_hint(err, ...) (error_append(err, __VA_ARGS__), error_false())	    /* "message; TEXT" */
