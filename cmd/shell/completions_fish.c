// The script for fish.
#include "cmd/shell/completions.h"

static void add_description(struct buffer *script, const char *text)
{
	buffer_add(script, " -d '");
	for (; *text; text++)
		buffer_printf(script, "%s%c", strchr("'\\", *text) ? "\\" : "", *text);
	buffer_add(script, "'\n");
}

static void add_offer(struct buffer *script, enum offer offer, struct buffer *words)
{
	buffer_add(script, offer == OFFER_FILES ? " -F" : " -f");
	if (offer == OFFER_WORDS)
		buffer_printf(script, " -a '%s'", buffer_text(words));
	else if (offer == OFFER_DIRECTORIES)
		buffer_add(script, " -a '(__fish_complete_directories)'");
}

static void start_rule(struct buffer *script, const struct command *command)
{
	buffer_printf(script, "complete -c fatscope -n '__fatscope_runs %s'", command->name);
}

static void add_command(struct buffer *script, const struct command *command)
{
	AUTO(options_release) option_list options = {0};
	AUTO_BUFFER words = {0};
	command_options(command, NULL, NULL, &options);

	buffer_printf(script,
		      "\ncomplete -c fatscope -n '__fish_use_subcommand; or __fatscope_runs help' "
		      "-a %s",
		      command->name);
	add_description(script, command->summary);
	enum offer operands = offer_for_operands(command, &words);
	// Files are the default, and asking for them would override each option's own offer.
	if (operands != OFFER_FILES) {
		start_rule(script, command);
		add_offer(script, operands, &words);
		buffer_add(script, "\n");
	}
	vector_each (bound, &options) {
		const struct option *option = bound->option;
		start_rule(script, command);
		if (option->letter)
			buffer_printf(script, " -s %c", option->letter);
		buffer_printf(script, " -l %s", option->name);
		if (option->type != OPTION_FLAG) {
			buffer_add(script, " -r");
			add_offer(script, offer_for_value(option, &words), &words);
		}
		add_description(script, option->help);
	}
}

void completions_for_fish(struct buffer *script)
{
	buffer_add(script, "# Made by: fatscope completions fish\n"
			   "function __fatscope_runs\n"
			   "    set -l first (commandline -opc | string match -v -- '-*')[2]\n"
			   "    contains -- \"$first\" help");
	vector_each (command, &all_commands)
		buffer_printf(script, " %s", (*command)->name);
	buffer_printf(script,
		      "\n    or set first %s\n"
		      "    test $first = $argv[1]\n"
		      "end\n"
		      "complete -c fatscope -n '__fatscope_runs help' -f\n"
		      "complete -c fatscope -n __fish_use_subcommand -l version"
		      " -d 'show the version'\n",
		      default_command()->name);
	vector_each (command, &all_commands)
		add_command(script, *command);
}
