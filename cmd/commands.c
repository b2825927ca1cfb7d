// The table of commands, and the options that they share.
#include "base/text.h"
#include "cmd/shell/command.h"

extern const struct command summary_command, list_command, verify_command, check_command,
	find_command, prune_command, gpus_command, diff_command, snapshot_command, kernels_command,
	size_command, dump_command, report_command, extract_command, jit_command, cuobjdump_command,
	completions_command;

static const struct command *const commands[] = {
	&summary_command,     &list_command,	&verify_command, &check_command,
	&find_command,	      &gpus_command,	&diff_command,	 &snapshot_command,
	&kernels_command,     &size_command,	&prune_command,	 &report_command,
	&dump_command,	      &extract_command, &jit_command,	 &cuobjdump_command,
	&completions_command,
};

#define AT(field) offsetof(struct shared_settings, field)
#define FETCHES (TAKES_INPUT | TAKES_INDEX)
#define LIMIT(field) AT(scan.reading.limits.field)

static const struct {
	unsigned group;
	struct option option;
} shared_options[] = {
	{TAKES_FILTER, VALUE("arch", 'a', LIST, AT(arch), "LIST",
			     "only these targets: sm_86, compute_90, 8.6+PTX, ...")},
	{TAKES_FILTER,
	 VALUE("kind", 0, LIST, AT(kind), "KIND", "only these kinds: cubin, ptx, ltoir, ...")},
	{TAKES_RULES, FLAG("strict", 0, AT(rules.strict), "excuse no container and no file")},
	{TAKES_RULES, VALUE("dispatching", 0, LIST, AT(rules.dispatching), "GLOB",
			    "these files pick kernels by GPU, as NVIDIA's libraries do")},
	{TAKES_RULES, VALUE("optional", 0, LIST, AT(rules.optional), "GLOB",
			    "these files need not load on every GPU")},
	{TAKES_INPUT,
	 VALUE("include", 0, LIST, AT(scan.include), "GLOB", "read only these files and members")},
	{TAKES_INPUT, VALUE("exclude", 0, LIST, AT(scan.exclude), "GLOB",
			    "pass over these files, folders and members")},
	{TAKES_INPUT, FLAG("deep", 0, AT(scan.deep), "also find bare cubins beside containers")},
	{TAKES_INPUT, VALUE("requirement", 'r', OPERANDS, AT(requirement_files), "FILE",
			    "the packages of a requirements file, a lock or a pyproject.toml")},
	{FETCHES, VALUE("index-url", 0, TEXT, AT(index.index_url), "URL",
			"look packages up here, in place of pip's index")},
	{FETCHES, VALUE("extra-index-url", 0, LIST, AT(index.extra_index_urls), "URL", "and here")},
	{FETCHES, VALUE("torch-backend", 0, TEXT, AT(index.torch_backend), "NAME",
			"take PyTorch from its own index: cu126, cu130, ...")},
	{FETCHES, VALUE("python-version", 0, TEXT, AT(index.python_version), "VERSION",
			"take wheels for this Python, such as 3.12")},
	{FETCHES, VALUE("platform", 0, TEXT, AT(index.platform), "NAME",
			"and for linux, aarch64, windows or a manylinux tag")},
	{FETCHES, FLAG("no-deps", 0, AT(index.no_deps), "leave out what the packages require")},
	{FETCHES, FLAG("no-cache", 0, AT(index.no_cache),
		       "neither read nor keep what was learnt of wheels")},
	{TAKES_OUTPUT, FLAG("json", 0, AT(json), "the same as --format json")},
	{TAKES_OUTPUT,
	 VALUE("format", 0, CHOICE, AT(format), "text|json|markdown", "the form of the output")},
	{TAKES_OUTPUT,
	 {"color", 0, OPTION_CHOICE, AT(color), "auto|always|never",
	  "auto is for terminals, and honours NO_COLOR", "always"}},
	{FETCHES,
	 VALUE("jobs", 'j', NUMBER, AT(jobs), "N", "work on N things at once (the CPUs, up to 8)")},
	{TAKES_INPUT, VALUE("max-entry-size", 0, SIZE, LIMIT(entry_bytes), "SIZE",
			    "the largest decoded entry (1G)")},
	{TAKES_INPUT,
	 VALUE("max-depth", 0, NUMBER, LIMIT(depth), "N", "the deepest nesting of packages (8)")},
	{TAKES_INPUT, VALUE("max-expansion", 0, NUMBER, LIMIT(expansion), "N",
			    "a member's largest ratio, past its first GiB (500)")},
	{TAKES_NAMES, FLAG("full-names", 0, AT(full_names), "shorten no kernel's name")},
	{TAKES_NAMES, VALUE("max-mangled", 0, SIZE, LIMIT(mangled_bytes), "SIZE",
			    "the longest name to demangle (16000)")},
	{TAKES_NAMES, VALUE("max-demangled", 0, SIZE, LIMIT(demangled_bytes), "SIZE",
			    "the longest demangled name (256K)")},
	{0, FLAG("help", 'h', AT(help), "show this help")},
};

const struct commands all_commands = {commands, COUNT_OF(commands)};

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
	for (const struct option *option = command->options; option->name; option++)
		vector_add(options, (struct bound_option){option, settings, false});
	array_each (row, shared_options)
		if (!row->group || command->takes & row->group)
			vector_add(options, (struct bound_option){&row->option, shared, true});
}
