#include "cmd/shell/help.h"

#include "view/out/table.h"

static void print_examples(struct output *out, const struct example *examples)
{
	print_blank_line(out);
	print_line(out, BOLD, "Examples:");
	for (const struct example *example = examples; example->command; example++) {
		print_line(out, DIM, "  # %s", example->purpose);
		print_line(out, PLAIN, "  %s", example->command);
	}
}

void help_overview(struct output *out)
{
	static const struct example examples[] = {
		{"fatscope torch.whl", "which GPUs was this built for?"},
		{"fatscope check --gpu 'RTX 3060' torch.whl", "will it load on this one?"},
		{"fatscope verify --arch sm_35 build/lib",
		 "did my build get the target I asked for?"},
		{"fatscope diff old.whl new.whl", "what changed?"},
		{0},
	};
	print_line(out, PLAIN, "fatscope: objdump for CUDA fat binaries");
	print_blank_line(out);
	print(out, BOLD, "Usage:");
	print_line(out, PLAIN, " fatscope [COMMAND] [OPTION]... PATH...");
	print_blank_line(out);
	print_verbatim(out,
		       LITERAL("PATH is a library, program, object, wheel, conda package, "
			       "archive or folder,\nPACKAGE:MEMBER, or - for standard input."));
	print_blank_line(out);
	print_line(out, BOLD, "Commands:");
	struct table table = table_start(out, 2);
	table_columns(&table, LEFT, "", "");
	vector_each (command, &all_commands) {
		table_text(&table, ACCENT, (*command)->name);
		table_text(&table, PLAIN, (*command)->summary);
	}
	table_finish(&table);
	print_examples(out, examples);
	print_blank_line(out);
	print_line(out, BOLD, "Exit status:");
	print_line(out, PLAIN,
		   "  0 yes   1 no   2 bad input or usage   3 no device code   4 cannot tell");
	print_blank_line(out);
	print_line(out, PLAIN, "More: fatscope COMMAND --help, fatscope --version, man fatscope");
}

static void print_option(struct output *out, const struct option *option)
{
	enum { NAME_COLUMNS = 26 };
	AUTO_BUFFER name = {0};
	if (option->letter)
		buffer_printf(&name, "  -%c, ", option->letter);
	else
		buffer_add(&name, "      ");
	buffer_printf(&name, "--%s%s%s", option->name, option->argument ? " " : "",
		      option->argument ? option->argument : "");
	print(out, ACCENT, "%s", buffer_text(&name));
	if (name.size + 2 > NAME_COLUMNS) {
		print_end(out);
		name.size = 0;
	}
	print_line(out, PLAIN, "%*s%s", (int)(NAME_COLUMNS - name.size), "", option->help);
}

void help_command(struct output *out, const struct command *command)
{
	AUTO(options_release) option_list options = {0};
	command_options(command, NULL, NULL, &options);
	print_line(out, PLAIN, "fatscope %s: %s", command->name, command->summary);
	print_blank_line(out);
	print(out, BOLD, "Usage:");
	print_line(out, PLAIN, " fatscope %s %s", command->name, command->usage);
	print_blank_line(out);
	print_verbatim(out, bytes_of(command->description));
	vector_each (bound, &options) {
		if (bound == options.items || bound->is_shared != bound[-1].is_shared) {
			print_blank_line(out);
			print_line(out, BOLD, bound->is_shared ? "Shared options:" : "Options:");
		}
		print_option(out, bound->option);
	}
	print_examples(out, command->examples);
}
