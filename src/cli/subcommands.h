/* subcommands.h: the subcommands of `firesteel`. Each takes the arguments after its name and gives the exit status. */
#pragma once

#include "cli/launch.h"

typedef int Subcommand(Arena *arena, Arguments arguments);

Subcommand subcommand_sql, subcommand_submit, subcommand_pipelines, subcommand_connect;
Subcommand subcommand_register;
