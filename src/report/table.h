/* SPDX-License-Identifier: MIT */
/* A table for a page: declare the columns, then add the entries row by row. A column whose entries are all
 * empty is left out, so callers offer every figure and the table shows those that apply. */
#pragma once

#include "report/page.h"

enum table_align { TABLE_LEFT, TABLE_RIGHT, TABLE_BARS };

struct table_column {
	char *group, *title;
	enum table_align align;
	size_t width; /* 0 while it is left out */
};

struct table {
	struct page *page; /* set this, and zero the rest */
	struct table_column *columns;
	char **entries;
	size_t column_count, entry_count;
	double *shares; /* for each row, if a column has bars */
};

/* Neighbours with the same `group` share it as a heading; "" is none. If the groups do not fit side by side,
 * the rest follow below, after the columns without a group again. */
void table_column(struct table *table, const char *group, const char *title, enum table_align align);
void table_add(struct table *table, const char *text);
void table_addf(struct table *table, const char *format, ...) PRINTF_LIKE(2);
/* For the one column of TABLE_BARS, which is as long as the page has room for. A `share` of 1 fills it. */
void table_add_bar(struct table *table, double share);
/* Prints the table and frees its contents. */
void table_finish(struct table *table);
