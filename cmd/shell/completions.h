// What the three shells' completion scripts are made from.
#pragma once

#include "cmd/shell/command.h"

// What to offer for an option's value or a command's operands.
enum offer { OFFER_NOTHING, OFFER_FILES, OFFER_DIRECTORIES, OFFER_WORDS };

// For OFFER_WORDS, these set `words`: separated by spaces, and in no need of quoting.
enum offer offer_for_value(const struct option *option, struct buffer *words);
enum offer offer_for_operands(const struct command *command, struct buffer *words);

// The command that runs when none is named.
const struct command *default_command(void);

void completions_for_bash(struct buffer *script);
void completions_for_zsh(struct buffer *script);
void completions_for_fish(struct buffer *script);
