/* SPDX-License-Identifier: MIT */
/* Time. Every duration comes from the monotonic clock, which all processes of one host share. */
#pragma once

#include "base/base.h"

#include <time.h>

#define CLOCK_NEVER UINT64_MAX

static inline uint64_t clock_read_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

static inline uint64_t clock_now_ns(void)
{
#ifdef __APPLE__
	return clock_read_ns(CLOCK_UPTIME_RAW); /* its CLOCK_MONOTONIC counts only whole microseconds */
#else
	return clock_read_ns(CLOCK_MONOTONIC);
#endif
}

/* Since 1970. For dates only. */
static inline uint64_t clock_wall_ns(void)
{
	return clock_read_ns(CLOCK_REALTIME);
}

static inline struct timespec clock_timespec(uint64_t ns)
{
	return (struct timespec){ .tv_sec = (time_t)(ns / NS_PER_S), .tv_nsec = (long)(ns % NS_PER_S) };
}

/* Holds up the whole process. A client sleeps through its scheduler instead. */
static inline void clock_sleep_ns(uint64_t ns)
{
	struct timespec pause = clock_timespec(ns);

	nanosleep(&pause, NULL);
}
