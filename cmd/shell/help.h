// --help, from the table of commands.
#pragma once

#include "cmd/shell/command.h"

void help_overview(struct output *out);
void help_command(struct output *out, const struct command *command);
