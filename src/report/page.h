/* SPDX-License-Identifier: MIT */
/* Headings, sentences and tables, laid out for a terminal, as Markdown or as HTML. Any text may be passed in:
 * this is where it is made harmless, so a report writes nothing round it. */
#pragma once

#include "base/base.h"

#include <stdio.h>

enum page_style { PAGE_ASCII, PAGE_UNICODE, PAGE_MARKDOWN, PAGE_HTML };
enum page_block { BLOCK_NONE, BLOCK_HEADING, BLOCK_TEXT, BLOCK_ITEM, BLOCK_TABLE };

struct page {
	FILE *out;
	enum page_style style;
	enum page_block last;
	size_t terminal_columns; /* 0 if not known */
};

static inline bool page_is_terminal(const struct page *page)
{
	return page->style == PAGE_ASCII || page->style == PAGE_UNICODE;
}

/* How long a line may be. Longer lines than 100 are hard to read, and tables need 60. */
static inline size_t page_columns(const struct page *page)
{
	return page->terminal_columns ? min_u64(max_u64(page->terminal_columns, 60), 100) : 100;
}

void page_title(struct page *page, const char *format, ...) PRINTF_LIKE(2);
void page_heading(struct page *page, const char *format, ...) PRINTF_LIKE(2);
void page_text(struct page *page, const char *format, ...) PRINTF_LIKE(2);
void page_item(struct page *page, const char *format, ...) PRINTF_LIKE(2);
/* Never wrapped: for a command that will be copied. */
void page_line(struct page *page, const char *text);
/* Starts a block, with an empty line before it if it needs one. */
void page_begin(struct page *page, enum page_block block);

/* A copy that shows as this very text in the page's style. */
char *page_escape(const struct page *page, const char *text);
/* The columns that escaped text takes on a terminal. */
size_t page_width(const char *text);
/* How many bytes of it to put on a line of this width: whole words if possible, and never none. */
size_t page_fit(const char *text, size_t width);
