// What a command is, and what it is given to run with.
#pragma once

#include "analysis/rules/requirements.h"
#include "cmd/shell/options.h"
#include "model/selection.h"
#include "remote/stack.h"
#include "scan/scan.h"
#include "view/out/screen.h"

enum status {
	STATUS_YES = 0,
	STATUS_NO = 1,
	STATUS_ERROR = 2,
	STATUS_NO_CODE = 3,
	STATUS_CANNOT_TELL = 4,
	// The cuobjdump command exits as its namesake does.
	STATUS_CUOBJDUMP_FATAL = 1,
	STATUS_CUOBJDUMP_NO_CODE = 255,
};

// The groups of shared options that a command takes.
enum shared_options {
	TAKES_OUTPUT = 1, // --json, --format, --color
	TAKES_INPUT = 2,  // --include, --exclude, --deep, -j and the limits
	TAKES_FILTER = 4, // --arch, --kind
	TAKES_RULES = 8,  // --strict, --dispatching, --optional
	TAKES_NAMES = 16, // the demangler's limits
	TAKES_INDEX = 32, // --index-url and the like, which come with TAKES_INPUT too
};

struct shared_settings {
	bool help, json, full_names;
	unsigned format, color;
	uint64_t jobs;
	word_list arch, kind, requirement_files;
	struct index_options index;
	struct rules rules;
	struct scan_options scan;
};

// See cmd/shell/supplies.h. It is zeroed until an operand asks for the network.
struct remote_state {
	struct indexes indexes;
	struct uv uv;
	char *python, *cache_folder;
	VECTOR(struct stack) stacks;
	string_list names;
};

struct session {
	const struct command *command;
	word_list operands;
	struct shared_settings shared;
	struct selection selection;
	struct screen screen;
	struct remote_state remote;
};

struct example {
	const char *command, *purpose;
};

struct command {
	const char *name;
	const char *summary; // one line, which completes "fatscope NAME: ..."
	const char *usage;   // what follows the name
	const char *description;
	// Each ends with a zeroed row.
	struct example examples[10];
	struct option options[20];
	size_t settings_size; // its zeroed struct, which `options` fill in
	unsigned takes;	      // enum shared_options
	bool operands_are_optional;
	bool resolves_own_operands; // that are no paths
	bool parses_own_arguments;  // they all arrive as operands
	enum status (*run)(struct session *session, void *settings);
};

extern const struct commands {
	const struct command *const *items;
	size_t count;
} all_commands;
// NULL if there is none.
const struct command *command_named(const char *name);

// The command's own options, then the shared ones. The settings may be NULL, for help.
void command_options(const struct command *command, void *settings, struct shared_settings *shared,
		     option_list *options);

// The whole program but for its signals, so that tests can call it. argv[0] comes first.
int fatscope_main(const char *const arguments[], size_t count);
