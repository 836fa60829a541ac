/* SPDX-License-Identifier: MIT */
/* Names the office load's files, and writes its lines. */
#include "workload/replay/clerk.h"

#include <stdio.h>

#define OK " NT_STATUS_OK\n"
#define NOT_FOUND " NT_STATUS_OBJECT_NAME_NOT_FOUND\n"

enum { DATABASES = 2, PASSING_NAMES = 7, DOT_ENTRIES = 2 };

/* A name that is not there costs a scan of its directory, so these sizes shape the cost of the load. */
static const struct folder {
	const char *name, *extension;
	unsigned documents;
} folders[FOLDERS] = {
	{ "letters", "doc", 20 }, { "orders", "tbl", 11 }, { "drawing", "drw", 5 },
	{ "slides", "ppt", 3 },	  { "budget", "xls", 3 },  { "memos", "txt", 3 },
	{ "forms", "frm", 3 },	  { "mail", "box", 1 },	   { "data", "idx", 1 },
};

/* The last folder also holds the databases. */
static const struct folder *const data_folder = &folders[FOLDERS - 1];

uint32_t clerk_between(struct clerk *c, uint32_t least, uint32_t most)
{
	return least + (uint32_t)random_below(&c->random, most - least + 1);
}

unsigned clerk_any_folder(struct clerk *c)
{
	return clerk_between(c, 0, FOLDERS - 1);
}

unsigned clerk_busy_folder(struct clerk *c)
{
	unsigned total = 0, folder = 0;

	for (size_t i = 0; i < FOLDERS; i++)
		total += folders[i].documents;
	for (unsigned pick = clerk_between(c, 0, total - 1); pick >= folders[folder].documents; folder++)
		pick -= folders[folder].documents;
	return folder;
}

static struct clerk_name name_in(const struct folder *folder, const char *stem, unsigned number,
				 const char *extension)
{
	struct clerk_name name;

	snprintf(name.text, sizeof(name.text), OFFICE_WORK "/%s/%s%02u.%s", folder->name, stem, number,
		 extension);
	return name;
}

static struct clerk_name document_name(const struct folder *folder, unsigned number)
{
	return name_in(folder, "Item", number, folder->extension);
}

static struct clerk_name database_name(unsigned number)
{
	return name_in(data_folder, "Store", number, "db");
}

struct clerk_name clerk_document(struct clerk *c, unsigned folder)
{
	return document_name(&folders[folder], clerk_between(c, 1, folders[folder].documents));
}

struct clerk_name clerk_database(struct clerk *c)
{
	return database_name(clerk_between(c, 1, DATABASES));
}

struct clerk_name clerk_temporary(struct clerk *c, unsigned folder, const char *extension)
{
	return name_in(&folders[folder], "Draft", clerk_between(c, 1, PASSING_NAMES), extension);
}

struct clerk_name clerk_absent(struct clerk *c, unsigned folder)
{
	return name_in(&folders[folder], "Setup", clerk_between(c, 1, PASSING_NAMES), "ini");
}

struct clerk_name clerk_archive(unsigned number)
{
	struct clerk_name name;

	snprintf(name.text, sizeof(name.text), OFFICE_HOME "/Archive%u.zip", number + 1);
	return name;
}

static unsigned open_as(struct clerk *c, const char *path, const char *options_and_disposition)
{
	unsigned handle = 1;

	while (c->open >> handle & 1)
		handle++;
	c->open |= 1U << handle;
	buffer_printf(c->text, "NTCreateX \"%s\" %s %u" OK, path, options_and_disposition, handle);
	return handle;
}

unsigned clerk_open(struct clerk *c, const struct clerk_name *name)
{
	/* A few callers do not say that they want a file. */
	return open_as(c, name->text, random_below(&c->random, 12) ? "0x40 0x1" : "0x0 0x1");
}

unsigned clerk_create(struct clerk *c, const struct clerk_name *name)
{
	return open_as(c, name->text, "0x40 0x2");
}

void clerk_close(struct clerk *c, unsigned handle)
{
	c->open &= ~(1U << handle);
	buffer_printf(c->text, "Close %u" OK, handle);
}

void clerk_read(struct clerk *c, unsigned handle, uint32_t offset, uint32_t size)
{
	buffer_printf(c->text, "ReadX %u %u %u %u" OK, handle, offset, size, size);
}

void clerk_write(struct clerk *c, unsigned handle, uint32_t offset, uint32_t size)
{
	buffer_printf(c->text, "WriteX %u %u %u %u" OK, handle, offset, size, size);
}

void clerk_extend(struct clerk *c, unsigned handle, uint32_t size)
{
	clerk_write(c, handle, size - 1, 1);
	buffer_printf(c->text, "QUERY_FILE_INFORMATION %u 0x102" OK, handle);
}

void clerk_fill(struct clerk *c, unsigned handle, uint32_t size)
{
	for (uint32_t offset = 0; offset < size; offset += BULK_WRITE)
		clerk_write(c, handle, offset, (uint32_t)min_u64(BULK_WRITE, size - offset));
}

void clerk_fstat(struct clerk *c, unsigned handle)
{
	buffer_printf(c->text, "QUERY_FILE_INFORMATION %u %s" OK, handle,
		      random_below(&c->random, 4) ? "0x3ec" : "0x3ed");
}

void clerk_touch(struct clerk *c, unsigned handle)
{
	buffer_printf(c->text, "SET_FILE_INFORMATION %u 0x3ec" OK, handle);
}

void clerk_flush(struct clerk *c, unsigned handle)
{
	buffer_printf(c->text, "Flush %u" OK, handle);
}

void clerk_lock_and_unlock(struct clerk *c, unsigned handle)
{
	buffer_printf(c->text, "LockX %u 0x7fffff00 1" OK "UnlockX %u 0x7fffff00 1" OK, handle, handle);
}

static void stat_as(struct clerk *c, const struct clerk_name *name, const char *status)
{
	buffer_printf(c->text, "QUERY_PATH_INFORMATION \"%s\" %s%s", name->text,
		      random_below(&c->random, 100) < 73 ? "0x3ec" : "0x40b", status);
}

void clerk_stat(struct clerk *c, const struct clerk_name *name)
{
	stat_as(c, name, OK);
}

void clerk_stat_absent(struct clerk *c, const struct clerk_name *name)
{
	stat_as(c, name, NOT_FOUND);
}

void clerk_open_absent(struct clerk *c, const struct clerk_name *name)
{
	buffer_printf(c->text, "NTCreateX \"%s\" 0x40 0x1 99" NOT_FOUND, name->text);
}

void clerk_unlink(struct clerk *c, const struct clerk_name *name)
{
	buffer_printf(c->text, "Unlink \"%s\" 0x6" OK, name->text);
}

void clerk_rename(struct clerk *c, const struct clerk_name *from, const struct clerk_name *to)
{
	buffer_printf(c->text, "Rename \"%s\" \"%s\"" OK, from->text, to->text);
}

void clerk_statfs(struct clerk *c)
{
	buffer_printf(c->text, "QUERY_FS_INFORMATION 0x103" OK);
}

void clerk_list_work(struct clerk *c)
{
	buffer_printf(c->text, "FIND_FIRST \"" OFFICE_WORK "/*\" 0x104 1000 %d" OK, FOLDERS + DOT_ENTRIES);
}

void clerk_list_folder(struct clerk *c, unsigned folder)
{
	buffer_printf(c->text, "FIND_FIRST \"" OFFICE_WORK "/%s/*\" 0x104 1000 %u" OK, folders[folder].name,
		      folders[folder].documents + (&folders[folder] == data_folder ? DATABASES : 0) +
			      DOT_ENTRIES);
}

void clerk_search_in_vain(struct clerk *c)
{
	buffer_printf(c->text, "FIND_FIRST \"" OFFICE_WORK "/*.lnk\" 0x104 1000 0 NT_STATUS_NO_SUCH_FILE\n");
}

static void make_file(struct clerk *c, struct clerk_name name, uint32_t size)
{
	unsigned handle = clerk_create(c, &name);

	clerk_fill(c, handle, size);
	clerk_close(c, handle);
}

void clerk_set_up(struct clerk *c)
{
	clerk_clean_up(c);
	buffer_printf(c->text,
		      "Mkdir \"/clients\"" OK "Mkdir \"" OFFICE_HOME "\"" OK "Mkdir \"" OFFICE_WORK "\"" OK);
	for (unsigned i = 0; i < ARCHIVES; i++)
		make_file(c, clerk_archive(i), LARGE_SIZE);
	for (const struct folder *folder = folders; folder < folders + FOLDERS; folder++) {
		buffer_printf(c->text, "Mkdir \"" OFFICE_WORK "/%s\"" OK, folder->name);
		for (unsigned i = 1; i <= folder->documents; i++)
			make_file(c, document_name(folder, i), DOCUMENT_SIZE);
	}
	for (unsigned i = 1; i <= DATABASES; i++)
		make_file(c, database_name(i), i * LARGE_SIZE);
	buffer_printf(c->text, "# setup-end\n");
}

void clerk_clean_up(struct clerk *c)
{
	buffer_printf(c->text, "Deltree \"" OFFICE_HOME "\"" OK);
}
