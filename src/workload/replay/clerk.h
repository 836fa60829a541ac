/* SPDX-License-Identifier: MIT */
/* The clerk knows the office load's files, and writes the lines about them. office_tasks.c knows why. */
#pragma once

#include "base/buffer.h"
#include "base/random.h"

#define OFFICE_HOME "/clients/client1"
#define OFFICE_WORK OFFICE_HOME "/work"

enum office_sizes {
	PAGE = 4096,
	BULK_READ = 60 * 1024,
	BULK_WRITE = 64 * 1024,
	DOCUMENT_SIZE = 256000,
	LARGE_SIZE = 1024 * 1024,
	FOLDERS = 9,  /* in OFFICE_WORK */
	ARCHIVES = 5, /* large files in OFFICE_HOME, which are opened and never read */
};

struct clerk_name {
	char text[64];
};

struct clerk {
	struct buffer *text;
	struct random random;
	uint32_t open; /* a bit for each handle in use */
};

uint32_t clerk_between(struct clerk *c, uint32_t least, uint32_t most);

/* Names, picked at random. A folder is an index under FOLDERS. */
unsigned clerk_any_folder(struct clerk *c);
unsigned clerk_busy_folder(struct clerk *c); /* the more documents, the likelier */
struct clerk_name clerk_document(struct clerk *c, unsigned folder);
struct clerk_name clerk_database(struct clerk *c);
struct clerk_name clerk_temporary(struct clerk *c, unsigned folder, const char *extension);
struct clerk_name clerk_absent(struct clerk *c, unsigned folder);
struct clerk_name clerk_archive(unsigned number);

/* Lines. Levels are SMB1's information levels. */
unsigned clerk_open(struct clerk *c, const struct clerk_name *name);
unsigned clerk_create(struct clerk *c, const struct clerk_name *name);
void clerk_close(struct clerk *c, unsigned handle);
void clerk_read(struct clerk *c, unsigned handle, uint32_t offset, uint32_t size);
void clerk_write(struct clerk *c, unsigned handle, uint32_t offset, uint32_t size);
/* Windows sets a new file's size by writing its last byte, and then asks what the size is. */
void clerk_extend(struct clerk *c, unsigned handle, uint32_t size);
/* Writes the first `size` bytes, in bulk. */
void clerk_fill(struct clerk *c, unsigned handle, uint32_t size);
void clerk_fstat(struct clerk *c, unsigned handle);
void clerk_touch(struct clerk *c, unsigned handle);
void clerk_flush(struct clerk *c, unsigned handle);
void clerk_lock_and_unlock(struct clerk *c, unsigned handle);
void clerk_stat(struct clerk *c, const struct clerk_name *name);
void clerk_stat_absent(struct clerk *c, const struct clerk_name *name);
void clerk_open_absent(struct clerk *c, const struct clerk_name *name);
void clerk_unlink(struct clerk *c, const struct clerk_name *name);
void clerk_rename(struct clerk *c, const struct clerk_name *from, const struct clerk_name *to);
void clerk_statfs(struct clerk *c);
void clerk_list_work(struct clerk *c);
void clerk_list_folder(struct clerk *c, unsigned folder);
void clerk_search_in_vain(struct clerk *c);

/* Makes every lasting file and directory, and removes them all. */
void clerk_set_up(struct clerk *c);
void clerk_clean_up(struct clerk *c);
