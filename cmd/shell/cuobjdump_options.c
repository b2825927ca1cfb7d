#include "cmd/shell/cuobjdump_options.h"

#include "base/text.h"

// Its short names are words after one dash, which the tables of options cannot express.
static const struct spelling {
	const char *brief, *full;
	const char *instead; // for an option that we lack
} spellings[] = {
	{"-lelf", "--list-elf", NULL},
	{"-lptx", "--list-ptx", NULL},
	{"-xelf", "--extract-elf", NULL},
	{"-xptx", "--extract-ptx", NULL},
	{"-ptx", "--dump-ptx", NULL},
	{"-sass", "--dump-sass", NULL},
	{"-res-usage", "--dump-resource-usage", NULL},
	{"-symbols", "--dump-elf-symbols", NULL},
	{"-fun", "--function", NULL},
	{"-arch", "--gpu-architecture", NULL},
	{"-all", "--all-fatbin", NULL},
	{"-V", "--version", NULL},
	{"-h", "--help", NULL},
	{"-elf", "--dump-elf", NULL},
	{"-ltext", "--list-text", NULL},
	{"-xtext", "--extract-text", NULL},
	{"-findex", "--function-index", "-fun chooses functions by name"},
	{"-sort", "--sort-functions", "functions come in the cubin's order"},
	{"-optf", "--options-file", "give the options on the command line"},
};

static const struct spelling *spelling_of(struct bytes name)
{
	array_each (spelling, spellings)
		if (bytes_equal(name, bytes_of(spelling->brief)) ||
		    bytes_equal(name, bytes_of(spelling->full)))
			return spelling;
	return NULL;
}

static const struct option help_option = {.name = "help",
					  .offset = offsetof(struct cuobjdump_settings, help)};

// Every spelling that we do not lack has a row, but for --help, which all commands share.
static const struct option *option_of(const struct option options[],
				      const struct spelling *spelling)
{
	for (const struct option *option = options; option->name; option++)
		if (text_equal(option->name, spelling->full + 2))
			return option;
	return &help_option;
}

// Takes the option at *at, and its value.
static bool take_option(const struct option options[], const word_list *arguments, size_t *at,
			struct cuobjdump_settings *settings, struct error *error)
{
	const char *typed = arguments->items[*at];
	const char *value = strchr(typed, '=');
	struct bytes name = bytes_until(bytes_of(typed), '=');
	const struct spelling *spelling = spelling_of(name);
	if (!spelling)
		return fail_usage(error, "Unknown option '%.*s'", (int)name.size - 1, typed + 1);
	if (spelling->instead)
		return fail_usage(error, "fatscope does not support the option '%s' (%s); %s",
				  spelling->brief, spelling->full, spelling->instead);

	const struct option *option = option_of(options, spelling);
	void *field = (char *)settings + option->offset;
	if (option->type == OPTION_FLAG) {
		*(bool *)field = true;
		return !value || fail_usage(error, "no argument expected after '%.*s'",
					    (int)name.size, typed);
	}
	if (!value && *at + 1 == arguments->count)
		return fail_usage(error, "argument expected after '%s'", typed);
	value = value ? value + 1 : arguments->items[++*at];
	if (option->type == OPTION_LIST)
		return vector_add((word_list *)field, value) || fail_memory(error);
	*(const char **)field = value;
	return true;
}

bool cuobjdump_parse(const struct option options[], const word_list *arguments,
		     struct cuobjdump_settings *settings, struct error *error)
{
	size_t paths = 0;
	for (size_t at = 0; at < arguments->count; at++) {
		const char *typed = arguments->items[at];
		if (typed[0] != '-' || !typed[1]) {
			settings->path = typed;
			paths++;
		} else if (!take_option(options, arguments, &at, settings, error)) {
			return false;
		}
	}
	settings->help |= !arguments->count;
	if (paths != 1 && !settings->help && !settings->version)
		return fail_usage(error, "Name one input file, not %zu", paths);
	if (settings->arch && (!target_parse(bytes_of(settings->arch), &settings->target) ||
			       settings->target.kind != KIND_CUBIN))
		return fail_usage(error, "Value '%s' is not defined for option 'gpu-architecture'",
				  settings->arch);
	return true;
}
