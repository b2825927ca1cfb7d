// The script for bash. It does not need the bash-completion package.
#include "cmd/shell/completions.h"

static void add_offer(struct buffer *script, enum offer offer, struct buffer *words)
{
	if (offer == OFFER_WORDS)
		buffer_printf(script, "offer=(-W '%s')", buffer_text(words));
	else
		buffer_printf(script, "offer=(%s)",
			      offer == OFFER_FILES	   ? "-f"
			      : offer == OFFER_DIRECTORIES ? "-d"
							   : "");
}

static void add_command(struct buffer *script, const struct command *command)
{
	AUTO(options_release) option_list options = {0};
	AUTO_BUFFER words = {0};
	command_options(command, NULL, NULL, &options);

	buffer_printf(script, "    %s)\n        options='", command->name);
	vector_each (bound, &options)
		buffer_printf(script, "%s--%s", bound == options.items ? "" : " ",
			      bound->option->name);
	buffer_add(script, "'\n        case $previous in\n");
	vector_each (bound, &options) {
		const struct option *option = bound->option;
		if (option->type == OPTION_FLAG)
			continue;
		buffer_printf(script, "        --%s", option->name);
		if (option->letter)
			buffer_printf(script, " | -%c", option->letter);
		buffer_add(script, ") ");
		add_offer(script, offer_for_value(option, &words), &words);
		buffer_add(script, " options='' commands='' ;;\n");
	}
	buffer_add(script, "        *) ");
	add_offer(script, offer_for_operands(command, &words), &words);
	buffer_add(script, " ;;\n        esac\n        ;;\n");
}

// Bash makes three words of --format=json.
static const char finding[] =
	"    local word=$2 previous=$3 command='' options='' offer=() i\n"
	"    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
	"    [[ $word == = ]] && word=\n"
	"    for ((i = 1; i < COMP_CWORD; i++)); do\n"
	"        [[ ${COMP_WORDS[i]} == -* ]] && continue\n"
	"        [[ \" $commands \" == *\" ${COMP_WORDS[i]} \"* ]] && command=${COMP_WORDS[i]}\n"
	"        commands=\n"
	"        break\n"
	"    done\n";

static const char offering[] =
	"    [[ $command ]] || options+=${options:+ --version}\n"
	"    [[ $word == -* && $options ]] && offer=(-W \"$options\")\n"
	"    [[ ${offer[0]-} == -[fd] ]] && compopt -o filenames 2>/dev/null\n"
	"    [[ $commands ]] && offer+=(-W \"${offer[1]-} $commands\")\n"
	"    COMPREPLY=()\n"
	"    ((${#offer[@]})) && mapfile -t COMPREPLY < <(compgen \"${offer[@]}\" -- \"$word\")\n"
	"    return 0\n";

void completions_for_bash(struct buffer *script)
{
	buffer_add(script, "# Made by: fatscope completions bash\n"
			   "_fatscope() {\n"
			   "    local commands='");
	vector_each (command, &all_commands)
		buffer_printf(script, "%s ", (*command)->name);
	buffer_printf(script, "help'\n%s    case ${command:-%s} in\n", finding,
		      default_command()->name);
	vector_each (command, &all_commands)
		add_command(script, *command);
	buffer_add(script, "    help) offer=(-W '");
	vector_each (command, &all_commands)
		buffer_printf(script, "%s ", (*command)->name);
	buffer_printf(script, "') ;;\n    esac\n%s}\ncomplete -F _fatscope fatscope\n", offering);
}
