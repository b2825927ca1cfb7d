#include "cmd/shell/completions.h"

#include "base/text.h"
#include "cmd/shell/session.h"
#include "known/gpus.h"

static enum offer offer_words(const char *list, char separator, struct buffer *words)
{
	for (struct bytes rest = bytes_of(list); rest.size;) {
		buffer_separate(words, " ");
		buffer_append(words, text_trim(bytes_split(&rest, separator)));
	}
	return OFFER_WORDS;
}

static enum offer offer_targets(struct buffer *words)
{
	static const uint16_t kinds[] = {KIND_CUBIN, KIND_PTX};
	array_each (kind, kinds)
		vector_each (architecture, &all_architectures) {
			struct target target = {.sm = architecture->sm, .kind = *kind};
			buffer_join(words, " ", "%s", target_name(target).text);
		}
	return OFFER_WORDS;
}

static enum offer offer_kinds(struct buffer *words)
{
	AUTO_BUFFER names = {0};
	kind_list_names(&names);
	return offer_words(buffer_text(&names), ',', words);
}

enum offer offer_for_value(const struct option *option, struct buffer *words)
{
	const char *argument = option->argument ? option->argument : "";
	words->size = 0;
	if (option->type == OPTION_CHOICE)
		return offer_words(argument, '|', words);
	if (text_equal(argument, "KIND"))
		return offer_kinds(words);
	if (text_equal(option->name, "arch") || text_equal(option->name, "drop") ||
	    text_equal(argument, "TARGET"))
		return offer_targets(words);
	if (text_equal(argument, "DIR"))
		return OFFER_DIRECTORIES;
	return text_equal(argument, "FILE") ? OFFER_FILES : OFFER_NOTHING;
}

enum offer offer_for_operands(const struct command *command, struct buffer *words)
{
	words->size = 0;
	if (command->takes & TAKES_INPUT || command->parses_own_arguments)
		return OFFER_FILES;
	if (strchr(command->usage, '|') && !strchr(command->usage, ' '))
		return offer_words(command->usage, '|', words);
	return OFFER_NOTHING;
}

const struct command *default_command(void)
{
	return command_named("summary");
}

static enum status run(struct session *session, void *settings UNUSED)
{
	static const struct {
		const char *name;
		void (*write)(struct buffer *script);
	} shells[] = {
		{"bash", completions_for_bash},
		{"zsh", completions_for_zsh},
		{"fish", completions_for_fish},
	};
	array_each (shell, shells)
		if (session->operands.count == 1 &&
		    text_equal(shell->name, session->operands.items[0])) {
			AUTO_BUFFER script = {0};
			shell->write(&script);
			print_verbatim(&session->screen.out, buffer_view(&script));
			return STATUS_YES;
		}
	return session_misuse(session, "name one shell: bash, zsh or fish");
}

const struct command completions_command = {
	.name = "completions",
	.summary = "print a shell's completion script",
	.usage = "bash|zsh|fish",
	.description = "The script completes commands, options and their values. make install and\n"
		       "the .deb put it in place; after pip install, load it as shown below.",
	.examples = {{"eval \"$(fatscope completions bash)\"", "in ~/.bashrc"},
		     {"eval \"$(fatscope completions zsh)\"", "in ~/.zshrc, after compinit"},
		     {"fatscope completions fish | source", "in ~/.config/fish/config.fish"}},
	.operands_are_optional = true,
	.run = run,
};
