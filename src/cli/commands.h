/* SPDX-License-Identifier: MIT */
/* The list of commands, their options and their help. */
#pragma once

#include "cli/command.h"

enum { MOST_GROUPS = 24 };

/* Ends with NULL. */
extern const struct command *const commands[];

const struct command *command_named(const char *name, struct error *err);
/* Every table that a command reads, its own first. */
void command_groups(const struct command *command, struct option_group groups[MOST_GROUPS]);
/* Reads the command line and any job file, runs the command, prints its error, and returns the exit status.
 */
int command_main(const struct command *command, int argc, char **argv);

void help_overview(FILE *out);
/* One screen, for --help. */
void help_command(const struct command *command);
/* The full list of options. `topic` is a command, a kind of target, a workload, or "options". */
bool help_topic(const char *topic, struct error *err);
void command_print_error(const struct error *err);
