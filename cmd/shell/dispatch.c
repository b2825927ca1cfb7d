// From the command line to one command's run function, and back to an exit status.
#include <errno.h>

#include "base/environment.h"
#include "base/file.h"
#include "base/terminal.h"
#include "base/text.h"
#include "cmd/shell/help.h"
#include "cmd/shell/session.h"
#include "cmd/shell/supplies.h"
#include "jit/worker/worker.h"
#include "remote/url.h"
#include "view/out/json.h"

static bool takes_option(const struct command *command, const char *typed)
{
	AUTO(options_release) option_list options = {0};
	struct bytes name = bytes_until(bytes_of(typed), '=');
	if (!bytes_take(&name, "--"))
		return false;
	command_options(command, NULL, NULL, &options);
	vector_each (bound, &options)
		if (bytes_equal(name, bytes_of(bound->option->name)))
			return true;
	return false;
}

// An unknown option may be a right one, given to the wrong command.
static enum status refuse_options(struct session *session, const char *unknown,
				  const struct error *error)
{
	vector_each (other, &all_commands)
		if (unknown && takes_option(*other, unknown))
			return session_misuse(session,
					      "unknown option '%s' for %s; 'fatscope %s' has it",
					      unknown, session->command->name, (*other)->name);
	return session_misuse(session, "%s", error->message);
}

// Only operands: a wildcard in an option's value is that option's to match.
static void expand_operands(word_list *operands, string_list *paths)
{
	vector_each (operand, operands)
		if (is_url(*operand))
			string_list_take(paths, string_from(bytes_of(*operand)));
		else
			operand_expand(argument_as_path(*operand), paths);
	operands->count = 0;
	vector_each (path, paths)
		vector_add(operands, *path);
}

static enum status run_command(struct session *session, const char *const arguments[], size_t count)
{
	const struct command *command = session->command;
	AUTO_FREE void *settings = memory_array(1, MAX(command->settings_size, 1));
	AUTO(options_release) option_list options = {0};
	AUTO(string_list_release) string_list paths = {0};
	const char *unknown = NULL;
	struct error error;
	if (!settings)
		return STATUS_ERROR;
	command_options(command, settings, &session->shared, &options);

	for (size_t i = 0; command->parses_own_arguments && i < count; i++)
		vector_add(&session->operands, argument_as_path(arguments[i]));
	if ((!command->parses_own_arguments &&
	     !options_parse(&options, arguments, count, &session->operands, &unknown, &error)) ||
	    !session_prepare(session, &error))
		return refuse_options(session, unknown, &error);
	if (session->shared.help) {
		output_open(&session->screen.out, stdout, FORMAT_TEXT, session->shared.color, NULL);
		help_command(&session->screen.out, command);
		return STATUS_YES;
	}
	if (!session->operands.count && !command->operands_are_optional)
		return session_misuse(session, "name a file, a folder, or - for standard input");
	if (!command->parses_own_arguments)
		expand_operands(&session->operands, &paths);
	if ((command->takes & TAKES_INPUT) && !command->resolves_own_operands &&
	    !supplies_resolve(session, false, false))
		return STATUS_ERROR;
	return memory_ran_out() ? STATUS_ERROR : command->run(session, settings);
}

static const struct {
	const char *word, *command;
} synonyms[] = {
	{"compare", "diff"}, {"info", "summary"}, {"inspect", "summary"},
	{"show", "summary"}, {"ls", "list"},	  {"symbols", "kernels"},
};

// A first word that is neither a command nor a file may be a slip of the finger.
static const char *meant_command(const char *word)
{
	AUTO_FREE word_list names = {0};
	if (word[0] == '-' || strpbrk(word, "./:\\*=<>") || file_exists(word))
		return NULL;
	array_each (row, synonyms)
		if (text_equal(row->word, word))
			return row->command;
	vector_each (command, &all_commands)
		vector_add(&names, (*command)->name);
	return nearest_word(word, &names);
}

static enum status show_help(struct session *session, const char *topic)
{
	const struct command *command = topic ? command_named(topic) : NULL;
	if (command)
		help_command(&session->screen.out, command);
	else if (topic)
		return session_misuse(session, "unknown command '%s'", topic);
	else
		help_overview(&session->screen.out);
	return STATUS_YES;
}

// Whether `word` is an option, of any command, that takes the next word as its value.
static bool takes_value(const char *word)
{
	AUTO_FREE option_list options = {0};
	vector_each (command, &all_commands)
		command_options(*command, NULL, NULL, &options);
	vector_each (bound, &options) {
		const struct option *option = bound->option;
		bool matches = word[1] == '-' ? text_equal(word + 2, option->name)
					      : word[1] == option->letter && !word[2];
		if (matches && option->type != OPTION_FLAG && !option->implied)
			return true;
	}
	return false;
}

// Options may come before the command, as in "fatscope --json list".
static size_t find_command(const char *const arguments[], size_t count)
{
	size_t at = 0;
	while (at + 1 < count && arguments[at][0] == '-' && arguments[at][1] &&
	       !text_equal(arguments[at], "--"))
		at += takes_value(arguments[at]) ? 2 : 1;
	bool found = at < count && command_named(arguments[at]);
	return found && (!at || !file_exists(arguments[at])) ? at : count;
}

static enum status dispatch(struct session *session, const char *const arguments[], size_t count)
{
	if (!count) {
		help_overview(&session->screen.err);
		return STATUS_ERROR;
	}
	const char *first = arguments[0];
	if (text_equal(first, "help") || text_equal(first, "--help") || text_equal(first, "-h"))
		return show_help(session, count > 1 ? arguments[1] : NULL);
	if (text_equal(first, "--version") || text_equal(first, "-V")) {
		print_line(&session->screen.out, PLAIN, "fatscope %s", FATSCOPE_VERSION);
		return STATUS_YES;
	}
	size_t at = find_command(arguments, count);
	if (at == count && meant_command(first))
		return session_misuse(session, "unknown command '%s'; did you mean '%s'?", first,
				      meant_command(first));

	AUTO_FREE word_list rest = {0};
	for (size_t i = 0; i < count; i++)
		if (i != at)
			vector_add(&rest, arguments[i]);
	session->command = command_named(at < count ? arguments[at] : "summary");
	return run_command(session, rest.items ? rest.items : arguments, rest.count);
}

// By the words alone, since a slip may have ended the parsing before it came to this.
static bool asks_for_json(const char *const arguments[], size_t count)
{
	for (size_t i = 1; i < count && !text_equal(arguments[i], "--"); i++)
		if (text_equal(arguments[i], "--json") ||
		    text_equal(arguments[i], "--format=json") ||
		    (text_equal(arguments[i], "json") && text_equal(arguments[i - 1], "--format")))
			return true;
	return false;
}

static enum status run_session(const char *const arguments[], size_t count)
{
	AUTO(session_release)
	struct session session = {.shared.scan.reading.limits = DEFAULT_LIMITS};
	terminal_set_locale();
	output_open(&session.screen.out, stdout, FORMAT_TEXT, COLOR_AUTO, NULL);
	output_open(&session.screen.err, stderr, FORMAT_TEXT, COLOR_AUTO, NULL);

	// A link with a command's name, such as cuobjdump, runs that command.
	const struct command *linked = count ? command_named(path_base_name(arguments[0])) : NULL;
	session.command = linked && linked->parses_own_arguments ? linked : NULL;
	size_t skipped = count ? 1 : 0;
	enum status status = (session.command ? run_command : dispatch)(
		&session, arguments + skipped, count - skipped);
	struct output *out = &session.screen.out;
	if (out->failure.kind && !out->has_json && asks_for_json(arguments, count))
		json_failure(out);
	screen_finish(&session.screen);
	supplies_release(&session);

	if (session.screen.out.write_error && session.screen.out.write_error != EPIPE)
		status = session_fail(&session, "cannot write the output: %s",
				      system_error_text(session.screen.out.write_error).text);
	return status;
}

int fatscope_main(const char *const arguments[], size_t count)
{
	become_worker_if_asked(arguments, count);
	struct memory_watch watch = {0};
	struct memory_watch *outer = memory_watch_use(&watch);
	enum status status = run_session(arguments, count);
	memory_watch_use(outer);
	if (watch.ran_out)
		fputs("fatscope: out of memory\n", stderr);
	return (int)(watch.ran_out ? STATUS_ERROR : status);
}
