// The script for zsh. It works both as a file in $fpath and when it is sourced.
#include "cmd/shell/completions.h"

// For use between single quotes. `special` lists what _arguments or _describe would act on.
static void add_quoted(struct buffer *script, const char *text, const char *special)
{
	for (; *text; text++)
		if (*text == '\'')
			buffer_add(script, "'\\''");
		else
			buffer_printf(script, "%s%c", strchr(special, *text) ? "\\" : "", *text);
}

static void add_offer(struct buffer *script, enum offer offer, struct buffer *words)
{
	if (offer == OFFER_WORDS)
		buffer_printf(script, "(%s)", buffer_text(words));
	else
		buffer_add(script, offer == OFFER_FILES		? "_files"
				   : offer == OFFER_DIRECTORIES ? "_files -/"
								: " ");
}

static void add_option(struct buffer *script, const struct option *option, bool as_letter)
{
	AUTO_BUFFER words = {0};
	bool has_value = option->type != OPTION_FLAG;
	buffer_printf(script, "            '%s",
		      option->type == OPTION_LIST || option->type == OPTION_OPERANDS ? "*" : "");
	if (as_letter)
		buffer_printf(script, "-%c%s[", option->letter, has_value ? "+" : "");
	else
		buffer_printf(script, "--%s%s[", option->name, has_value ? "=" : "");
	add_quoted(script, option->help, "[]\\");
	buffer_add(script, "]");
	if (has_value) {
		buffer_add(script, ":");
		add_quoted(script, option->argument, ":\\");
		buffer_add(script, ":");
		add_offer(script, offer_for_value(option, &words), &words);
	}
	buffer_add(script, "'\n");
}

static void add_command(struct buffer *script, const struct command *command)
{
	AUTO(options_release) option_list options = {0};
	AUTO_BUFFER words = {0};
	command_options(command, NULL, NULL, &options);
	buffer_printf(script, "    %s)\n        specs+=(\n", command->name);
	vector_each (bound, &options) {
		add_option(script, bound->option, false);
		if (bound->option->letter)
			add_option(script, bound->option, true);
	}
	buffer_add(script, "            '*:operand:");
	add_offer(script, offer_for_operands(command, &words), &words);
	buffer_add(script, "'\n        )\n        ;;\n");
}

static const char finding[] =
	"    local command at=${words[(ib:2:)[^-]*]} result=1\n"
	"    if ((at < CURRENT)) && [[ $words[at] == help || -n ${(M)commands:#$words[at]:*} ]]\n"
	"    then\n"
	"        command=$words[at]\n"
	"        words[at]=()\n"
	"        ((CURRENT--))\n"
	"    elif ((CURRENT == 2)); then\n"
	"        _describe command commands && result=0\n"
	"        specs=('--version[show the version]')\n"
	"    fi\n";

static const char ending[] = "    help)\n"
			     "        _describe command commands\n"
			     "        return\n"
			     "        ;;\n"
			     "    esac\n"
			     "    _arguments -s -S $specs && result=0\n"
			     "    return result\n"
			     "}\n"
			     "if [[ $funcstack[1] == _fatscope ]]; then\n"
			     "    _fatscope \"$@\"\n"
			     "else\n"
			     "    compdef _fatscope fatscope\n"
			     "fi\n";

void completions_for_zsh(struct buffer *script)
{
	buffer_add(script, "#compdef fatscope\n"
			   "# Made by: fatscope completions zsh\n"
			   "_fatscope() {\n"
			   "    local -a commands specs\n"
			   "    commands=(\n");
	vector_each (command, &all_commands) {
		buffer_printf(script, "        '%s:", (*command)->name);
		add_quoted(script, (*command)->summary, "\\");
		buffer_add(script, "'\n");
	}
	buffer_printf(script, "    )\n%s    case ${command:-%s} in\n", finding,
		      default_command()->name);
	vector_each (command, &all_commands)
		add_command(script, *command);
	buffer_add(script, ending);
}
