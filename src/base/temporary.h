/* SPDX-License-Identifier: MIT */
/* Files that a killed process does not leave behind. Those that give a descriptor give -1, and set errno. */
#pragma once

#include "base/base.h"

/* $TMPDIR, or else /tmp. */
const char *temporary_directory(void);
/* A file there to read and write, which is gone once it is closed. */
int temporary_open(void);

/* The same in `directory`, but it never has a name of its own. Only Linux can, on most file systems. */
int nameless_open(const char *directory);
/* A path by which this process can open or link such a file. Free it. */
char *nameless_path(int fd);
/* The descriptor in such a path, or -1 for another path. */
int nameless_descriptor(const char *path);
