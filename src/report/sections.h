/* SPDX-License-Identifier: MIT */
/* The parts of a page, and the figures as they word them. For this folder only. */
#pragma once

#include "base/units.h"
#include "report/report.h"
#include "report/table.h"

/* The cells of one workload. */
struct view {
	struct page *page;
	const struct summary *summary;
	const struct cell *cells, *end;
	const char **phases; /* of all the cells together */
	size_t phase_count;
	bool detail;
	bool brief; /* it should fit a screen */
};

/* The view of the workload that starts at the cell `first`. Free its `phases`. */
struct view view_of_workload(struct page *page, const struct cell *first, bool detail);

void section_bonnie(const struct view *view);
void section_rates(const struct view *view);
void section_chart(const struct view *view);
void section_client_hosts(const struct view *view); /* nothing for a run on one host */
void section_rounds(const struct view *view);
void section_host(const struct view *view);
void section_latency(const struct view *view);
/* `owner` goes before the headings, to tell one result's notes from another's; it may be "". */
void section_notes(struct page *page, const struct summary *summary, const char *owner, bool detail);
void section_conditions(struct page *page, const struct summary *summary);
/* The targets, with what each agreed to. */
void section_targets(struct page *page, const struct summary *summary);
/* "A", "B": a compared result's name. */
struct figure show_letter(size_t result);
/* The parts of a comparison. `result` is the one that is set against the first. */
void section_compared(struct page *page, const struct comparison *comparison);
void section_matches(struct page *page, const struct comparison *comparison, size_t result);
void section_gaps(struct page *page, const struct comparison *comparison);
void section_differences(struct page *page, const struct comparison *comparison, bool all);
/* One result's value of a condition that differs. Free it. */
char *describe_difference(const struct difference *difference, size_t result);
/* The options that the user gave and did not sweep; "" if none. Free it. */
char *describe_options(const struct summary *summary);

/* Each of these is "" for what is not known. */
struct figure show_number(double number);
struct figure show_percent(double share);
struct figure show_precision(const struct page *page, const struct estimate *mean); /* "±3%" */
struct figure show_interval(const struct ratio *ratio);				    /* "1.85 to 2.01" */
/* " (2 of 3)", or "" for the only part. */
struct figure show_part(size_t part, size_t parts);
/* "" for the one phase of a replay. */
const char *show_phase(const char *phase);

/* A column for each axis, and a cell's entries in them. */
void axes_columns(struct table *table, const struct summary *summary);
void axes_add(struct table *table, const struct cell *cell);
