#include "cmd/shell/options.h"

#include "base/environment.h"
#include "base/text.h"

const char *nearest_word(const char *typed, const word_list *words)
{
	const char *nearest = NULL;
	size_t least = strlen(typed) > 4 ? 3 : 2;
	vector_each (word, words) {
		bool abbreviates = strlen(typed) > 2 && text_starts_with(*word, typed);
		size_t distance = abbreviates ? 1 : edit_distance(typed, *word);
		if (distance < least) {
			least = distance;
			nearest = *word;
		}
	}
	return nearest;
}

static void *field_of(const struct bound_option *bound)
{
	return (char *)bound->settings + bound->option->offset;
}

bool option_parse_amount(const struct option *option, const char *text, uint64_t *amount,
			 struct error *error)
{
	static const char units[] = "kmgt";
	struct bytes rest = text_trim(bytes_of(text));
	bool valid = bytes_take_number(&rest, amount) && *amount;
	const char *unit = rest.size ? strchr(units, to_lower(rest.data[0])) : NULL;
	if (valid && unit && option->type == OPTION_SIZE) {
		unsigned shift = 10 * (unsigned)(unit - units + 1);
		rest = bytes_from(rest, 1);
		bytes_take(&rest, "i");
		bytes_take(&rest, "B");
		valid = *amount <= UINT64_MAX >> shift;
		*amount <<= shift;
	}
	return (valid && !rest.size) ||
	       fail_usage(error, "--%s takes %s, not '%s'", option->name,
			  option->type == OPTION_SIZE ? "a size such as 512M or 2G"
						      : "a whole number from 1 up",
			  text);
}

static bool find_choice(const struct option *option, const char *text, unsigned *choice)
{
	unsigned index = 0;
	for (struct bytes rest = bytes_of(option->argument); rest.size; index++)
		if (bytes_equal(bytes_split(&rest, '|'), bytes_of(text))) {
			*choice = index;
			return true;
		}
	return false;
}

static bool takes_path(const struct option *option)
{
	static const char *const kinds[] = {"FILE", "DIR", "PATH", "GLOB"};
	array_each (kind, kinds)
		if (text_equal(option->argument, *kind))
			return true;
	return false;
}

static bool assign(const struct bound_option *bound, const char *value, word_list *operands,
		   struct error *error)
{
	const struct option *option = bound->option;
	void *field = field_of(bound);
	if (option->type == OPTION_FLAG) {
		*(bool *)field = true;
		return !value || fail_usage(error, "--%s takes no value", option->name);
	}
	if (!value)
		return fail_usage(error, "--%s needs a value: %s", option->name, option->argument);
	if (takes_path(option))
		value = argument_as_path(value);
	if (option->type == OPTION_OPERANDS)
		vector_add(operands, value);
	if (option->type == OPTION_LIST || option->type == OPTION_OPERANDS)
		return vector_add((word_list *)field, value) || fail_memory(error);
	if (option->type == OPTION_CHOICE)
		return find_choice(option, value, field) ||
		       fail_usage(error, "--%s takes %s, not '%s'", option->name, option->argument,
				  value);
	if (option->type != OPTION_TEXT)
		return option_parse_amount(option, value, field, error);
	// Keeping the last would answer only part of the question.
	const char **text = field;
	if (*text && !text_equal(*text, value))
		return fail_usage(error, "--%s takes one value, but was given '%s' and '%s'",
				  option->name, *text, value);
	*text = value;
	return true;
}

struct parser {
	const option_list *options;
	const char *const *next, *const *end;
	word_list *operands;
	const char **unknown;
};

static const char *take_value(struct parser *parser, const struct option *option)
{
	unsigned choice;
	if (option->type == OPTION_FLAG)
		return NULL;
	if (parser->next == parser->end ||
	    (option->implied && !find_choice(option, *parser->next, &choice)))
		return option->implied;
	return *parser->next++;
}

static bool fail_unknown(const struct parser *parser, const char *typed, struct error *error)
{
	*parser->unknown = typed;
	AUTO_FREE word_list names = {0};
	AUTO_FREE char *name = string_from(bytes_until(bytes_of(typed + strspn(typed, "-")), '='));
	vector_each (bound, parser->options)
		vector_add(&names, bound->option->name);
	const char *meant = name ? nearest_word(name, &names) : NULL;
	if (meant)
		return fail_usage(error, "unknown option '%s'; did you mean --%s?", typed, meant);
	return fail_usage(error, "unknown option '%s'", typed);
}

static const struct bound_option *find_long(const struct parser *parser, const char *text)
{
	vector_each (bound, parser->options)
		if (bytes_equal(bytes_until(bytes_of(text), '='), bytes_of(bound->option->name)))
			return bound;
	return NULL;
}

static bool parse_long(struct parser *parser, const char *typed, struct error *error)
{
	const struct bound_option *bound = find_long(parser, typed + 2);
	const char *equals = strchr(typed, '=');
	if (!bound)
		return fail_unknown(parser, typed, error);
	return assign(bound, equals ? equals + 1 : take_value(parser, bound->option),
		      parser->operands, error);
}

static bool parse_letters(struct parser *parser, const char *typed, struct error *error)
{
	// -arch is a slip for --arch, not -a with the value "rch".
	if (find_long(parser, typed + 1))
		return fail_unknown(parser, typed, error);
	for (const char *letter = typed + 1; *letter; letter++) {
		const struct bound_option *found = NULL;
		vector_each (bound, parser->options)
			found = bound->option->letter == *letter ? bound : found;
		if (!found)
			return fail_unknown(parser, typed, error);
		if (found->option->type != OPTION_FLAG)
			return assign(found,
				      letter[1] ? letter + 1 : take_value(parser, found->option),
				      parser->operands, error);
		if (!assign(found, NULL, parser->operands, error))
			return false;
	}
	return true;
}

bool options_parse(const option_list *options, const char *const arguments[], size_t count,
		   word_list *operands, const char **unknown, struct error *error)
{
	struct parser parser = {options, arguments, arguments + count, operands, unknown};
	for (bool only_operands = false; parser.next < parser.end;) {
		const char *typed = *parser.next++;
		if (only_operands || typed[0] != '-' || !typed[1]) {
			if (!vector_add(operands, typed))
				return fail_memory(error);
		} else if (text_equal(typed, "--")) {
			only_operands = true;
		} else if (!(typed[1] == '-' ? parse_long : parse_letters)(&parser, typed, error)) {
			return false;
		}
	}
	return true;
}

void options_release(option_list *options)
{
	vector_each (bound, options)
		if (bound->settings &&
		    (bound->option->type == OPTION_LIST || bound->option->type == OPTION_OPERANDS))
			free(((word_list *)field_of(bound))->items);
	free(options->items);
}
