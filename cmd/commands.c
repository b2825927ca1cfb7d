// The table of commands, and the options that they share.
#include "base/text.h"
#include "cmd/shell/command.h"

extern const struct command summary_command, list_command, verify_command, check_command,
	gpus_command, diff_command, snapshot_command, kernels_command, size_command, dump_command,
	report_command, extract_command, jit_command, cuobjdump_command, completions_command;

static const struct command *const commands[] = {
	&summary_command, &list_command,      &verify_command,	    &check_command,
	&gpus_command,	  &diff_command,      &snapshot_command,    &kernels_command,
	&size_command,	  &report_command,    &dump_command,	    &extract_command,
	&jit_command,	  &cuobjdump_command, &completions_command,
};

#define AT(field) offsetof(struct shared_settings, field)
#define LIMIT(field) AT(scan.reading.limits.field)

static const struct {
	unsigned group;
	struct option option;
} shared_options[] = {
	{TAKES_FILTER,
	 {"arch", 'a', OPTION_LIST, AT(arch), "LIST",
	  "only these targets: sm_86, compute_90, 8.6+PTX, ...", NULL}},
	{TAKES_FILTER,
	 {"kind", 0, OPTION_LIST, AT(kind), "KIND", "only these kinds: cubin, ptx, ltoir, ...",
	  NULL}},
	{TAKES_RULES,
	 {"strict", 0, OPTION_FLAG, AT(rules.strict), NULL, "excuse no container and no file",
	  NULL}},
	{TAKES_RULES,
	 {"dispatching", 0, OPTION_LIST, AT(rules.dispatching), "GLOB",
	  "these files pick kernels by GPU, as NVIDIA's libraries do", NULL}},
	{TAKES_RULES,
	 {"optional", 0, OPTION_LIST, AT(rules.optional), "GLOB",
	  "these files need not load on every GPU", NULL}},
	{TAKES_INPUT,
	 {"include", 0, OPTION_LIST, AT(scan.include), "GLOB", "read only these files and members",
	  NULL}},
	{TAKES_INPUT,
	 {"exclude", 0, OPTION_LIST, AT(scan.exclude), "GLOB",
	  "pass over these files, folders and members", NULL}},
	{TAKES_INPUT,
	 {"deep", 0, OPTION_FLAG, AT(scan.deep), NULL, "also find bare cubins beside containers",
	  NULL}},
	{TAKES_OUTPUT, {"json", 0, OPTION_FLAG, AT(json), NULL, "the same as --format json", NULL}},
	{TAKES_OUTPUT,
	 {"format", 0, OPTION_CHOICE, AT(format), "text|json|markdown", "the form of the output",
	  NULL}},
	{TAKES_OUTPUT,
	 {"color", 0, OPTION_CHOICE, AT(color), "auto|always|never",
	  "auto is for terminals, and honours NO_COLOR", "always"}},
	{TAKES_INPUT,
	 {"jobs", 'j', OPTION_NUMBER, AT(jobs), "N", "work on N things at once (the CPUs, up to 8)",
	  NULL}},
	{TAKES_INPUT,
	 {"max-entry-size", 0, OPTION_SIZE, LIMIT(entry_bytes), "SIZE",
	  "the largest decoded entry (1G)", NULL}},
	{TAKES_INPUT,
	 {"max-depth", 0, OPTION_NUMBER, LIMIT(depth), "N", "the deepest nesting of packages (8)",
	  NULL}},
	{TAKES_INPUT,
	 {"max-expansion", 0, OPTION_NUMBER, LIMIT(expansion), "N",
	  "a member's largest ratio, past its first GiB (500)", NULL}},
	{TAKES_NAMES,
	 {"full-names", 0, OPTION_FLAG, AT(full_names), NULL, "shorten no kernel's name", NULL}},
	{TAKES_NAMES,
	 {"max-mangled", 0, OPTION_SIZE, LIMIT(mangled_bytes), "SIZE",
	  "the longest name to demangle (16000)", NULL}},
	{TAKES_NAMES,
	 {"max-demangled", 0, OPTION_SIZE, LIMIT(demangled_bytes), "SIZE",
	  "the longest demangled name (256K)", NULL}},
	{0, {"help", 'h', OPTION_FLAG, AT(help), NULL, "show this help", NULL}},
};

struct commands all_commands(void)
{
	return (struct commands){commands, COUNT_OF(commands)};
}

const struct command *command_named(const char *name)
{
	array_each (command, commands)
		if (text_equal((*command)->name, name))
			return *command;
	return NULL;
}

void command_options(const struct command *command, void *settings, struct shared_settings *shared,
		     option_list *options)
{
	for (const struct option *option = command->options; option && option->name; option++)
		vector_add(options, (struct bound_option){option, settings, false});
	array_each (row, shared_options)
		if (!row->group || command->takes & row->group)
			vector_add(options, (struct bound_option){&row->option, shared, true});
}
