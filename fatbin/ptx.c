#include "fatbin/ptx.h"

#include "base/text.h"

struct lexer {
	struct bytes text;
	size_t at;
};

struct bytes ptx_text(struct bytes payload)
{
	bytes_take(&payload, "\xef\xbb\xbf");
	return bytes_until(payload, '\0');
}

static struct bytes rest_of(const struct lexer *lexer)
{
	return bytes_from(lexer->text, lexer->at);
}

static void skip_past(struct lexer *lexer, size_t opening, struct bytes closing)
{
	lexer->at += opening;
	size_t hit = bytes_find(rest_of(lexer), closing);
	lexer->at = hit == NOT_FOUND ? lexer->text.size : lexer->at + hit + closing.size;
}

static bool skip_comment(struct lexer *lexer)
{
	struct bytes rest = rest_of(lexer);
	// The C preprocessor leaves line markers, which ptxas passes over too.
	bool is_marker = bytes_u8(rest, 0) == '#' &&
			 (bytes_starts_with(rest, LITERAL("#line ")) ||
			  (bytes_u8(rest, 1) == ' ' && is_digit(bytes_u8(rest, 2))));
	if (is_marker || bytes_starts_with(rest, LITERAL("//")))
		lexer->at += MIN(bytes_until(rest, '\n').size + 1, rest.size);
	else if (bytes_starts_with(rest, LITERAL("/*")))
		skip_past(lexer, 2, LITERAL("*/"));
	else
		return false;
	return true;
}

static bool is_word_character(int c)
{
	return is_letter(c) || is_digit(c) || c == '_' || c == '$' || c == '%' || c >= 0x80;
}

// A word, a directive, a number, a string or one other character. Empty at the end.
static struct bytes next_token(struct lexer *lexer)
{
	do
		while (is_space(bytes_u8(lexer->text, lexer->at)))
			lexer->at++;
	while (skip_comment(lexer));

	size_t start = lexer->at;
	uint8_t first = bytes_u8(lexer->text, start);
	if (first == '"') {
		skip_past(lexer, 1, LITERAL("\""));
	} else if (start < lexer->text.size) {
		lexer->at++;
		for (uint8_t c; (first == '.' || is_word_character(first)) &&
				(is_word_character(c = bytes_u8(lexer->text, lexer->at)) ||
				 (c == '.' && is_digit(first)));)
			lexer->at++;
	}
	return bytes_slice(lexer->text, start, lexer->at - start);
}

static bool is(struct bytes token, const char *word)
{
	return bytes_equal(token, bytes_of(word));
}

// Called just after an opening brace. False if the text ends first.
static bool skip_block(struct lexer *lexer)
{
	for (size_t depth = 1; depth;) {
		size_t hit = bytes_find_any(rest_of(lexer), "{}/\"");
		if (hit == NOT_FOUND)
			return false;
		lexer->at += hit;
		uint8_t c = bytes_u8(lexer->text, lexer->at);
		if (c == '"')
			skip_past(lexer, 1, LITERAL("\""));
		else if (!skip_comment(lexer))
			lexer->at++;
		depth = depth + (c == '{') - (c == '}');
	}
	return true;
}

static bool parse_version(struct bytes token, struct ptx_module *module)
{
	uint64_t major;
	uint64_t minor;
	if (!bytes_take_number(&token, &major) || !bytes_take(&token, ".") ||
	    !bytes_take_number(&token, &minor) || token.size || major > 99 || minor > 99)
		return false;
	module->major = (uint16_t)major;
	module->minor = (uint16_t)minor;
	return true;
}

enum ptx_guess ptx_recognise(struct bytes head)
{
	struct lexer lexer = {.text = ptx_text(head)};
	struct ptx_module module;
	if (is(next_token(&lexer), ".version") && parse_version(next_token(&lexer), &module))
		return PTX_YES;
	bool has_nul = bytes_until(head, '\0').size < head.size;
	return lexer.at == lexer.text.size && !has_nul ? PTX_UNDECIDED : PTX_NO;
}

bool ptx_lacks_header(struct bytes head)
{
	struct lexer lexer = {.text = ptx_text(head)};
	bool has_version = is(next_token(&lexer), ".version");
	next_token(&lexer);
	bool has_target = is(next_token(&lexer), ".target");
	// The end of the head may have cut that word short, or a comment's opening.
	next_token(&lexer);
	return lexer.at < lexer.text.size && !(has_version && has_target);
}

// Takes the next token only if it is `word`.
static bool accept(struct lexer *lexer, const char *word)
{
	struct lexer ahead = *lexer;
	if (!is(next_token(&ahead), word))
		return false;
	*lexer = ahead;
	return true;
}

static bool read_header(struct lexer *lexer, struct ptx_module *module, struct error *error)
{
	if (!accept(lexer, ".version") || !parse_version(next_token(lexer), module))
		return fail_damaged(error, lexer->at, "the PTX does not start with .version");
	bool has_target = false;
	if (accept(lexer, ".target"))
		do {
			struct bytes word = next_token(lexer);
			if (bytes_take(&word, "sm_") || bytes_take(&word, "compute_"))
				has_target = target_take_number(&word, &module->target);
		} while (accept(lexer, ","));
	if (!has_target)
		return fail_damaged(error, lexer->at, "the PTX has no .target");
	module->target.kind = KIND_PTX;
	if (accept(lexer, ".address_size"))
		next_token(lexer);
	module->header = bytes_slice(lexer->text, 0, lexer->at);
	return true;
}

// A function's name follows its return values and attributes, which are in brackets.
static struct bytes read_name(struct lexer *lexer)
{
	size_t depth = 0;
	for (struct bytes token; (token = next_token(lexer)).size;) {
		if (!depth && is_word_character(token.data[0]))
			return token;
		depth = depth + is(token, "(") - (depth && is(token, ")"));
	}
	return LITERAL("");
}

// Stops after the body, or after the semicolon of a declaration.
static bool skip_function(struct lexer *lexer, bool *has_body)
{
	for (struct bytes token; (token = next_token(lexer)).size;) {
		*has_body = is(token, "{");
		if (*has_body)
			return skip_block(lexer);
		if (is(token, ".pragma"))
			while ((token = next_token(lexer)).size && !is(token, ";"))
				;
		else if (is(token, ";"))
			return true;
	}
	return false;
}

static bool read_function(struct lexer *lexer, struct bytes directive, struct bytes linkage,
			  struct ptx_module *module, struct error *error)
{
	size_t start = (size_t)((linkage.size ? linkage : directive).data - lexer->text.data);
	struct bytes name = read_name(lexer);
	bool has_body = false;
	if (!skip_function(lexer, &has_body))
		return fail_damaged(error, start, "cut short: the PTX ends inside a function");

	struct ptx_kernel kernel = {name, bytes_slice(lexer->text, start, lexer->at - start)};
	if (has_body && is(directive, ".entry"))
		return vector_add(&module->kernels, kernel) || fail_memory(error);
	if (has_body)
		return vector_add(&module->device_functions, kernel.text) || fail_memory(error);
	if (is(linkage, ".extern"))
		return vector_add(&module->extern_functions, name) || fail_memory(error);
	return true;
}

bool ptx_read(struct bytes text, struct ptx_module *module, struct error *error)
{
	struct lexer lexer = {.text = text};
	struct bytes linkage = LITERAL("");
	size_t variable_at = 0;
	if (!read_header(&lexer, module, error))
		return false;

	for (struct bytes token; (token = next_token(&lexer)).size;) {
		size_t at = lexer.at;
		if ((is(token, ".entry") || is(token, ".func")) &&
		    !read_function(&lexer, token, linkage, module, error))
			return false;
		if (is(token, ".version"))
			return fail_damaged(
				error, at - token.size,
				"a second PTX module starts here; the driver takes one");
		if (is(token, "{") && !skip_block(&lexer))
			return fail_damaged(error, at, "cut short: the PTX ends inside a block");
		if (is(token, ".global") || is(token, ".const") || is(token, ".shared"))
			variable_at = at - token.size;
		if (variable_at && is(token, ";")) {
			if (!vector_add(&module->variables,
					bytes_slice(text, variable_at, at - variable_at)))
				return fail_memory(error);
			variable_at = 0;
		}
		bool links = is(token, ".visible") || is(token, ".weak") || is(token, ".extern");
		linkage = links ? token : LITERAL("");
	}
	return true;
}

static bool starts_statement(struct bytes token)
{
	static const char *const directives[] = {
		".visible", ".extern", ".weak",	 ".common", ".entry",  ".func",	   ".global",
		".const",   ".shared", ".local", ".tex",    ".pragma", ".section", ".alias"};
	array_each (directive, directives)
		if (is(token, *directive))
			return true;
	return false;
}

// Stops after the statement's semicolon or block.
static bool skip_statement(struct lexer *lexer)
{
	bool is_initialiser = false;
	bool in_pragma = false; // one may stand between a kernel's parameters and its body
	for (struct bytes token; (token = next_token(lexer)).size && !is(token, ".version");) {
		if (is(token, "{") && !skip_block(lexer)) {
			lexer->at = lexer->text.size;
			return false;
		}
		if ((is(token, "{") && !is_initialiser) || (is(token, ";") && !in_pragma))
			return true;
		is_initialiser |= is(token, "=");
		in_pragma = is(token, ".pragma") || (in_pragma && !is(token, ";"));
	}
	return false;
}

size_t ptx_extent(struct bytes bytes, size_t *looked)
{
	struct lexer lexer = {.text = bytes_until(bytes, '\0')};
	struct ptx_module header = {0};
	struct error ignored;
	size_t end = 0;
	for (bool is_whole = read_header(&lexer, &header, &ignored); is_whole;) {
		end = lexer.at;
		struct bytes token = next_token(&lexer);
		if (is(token, ".file"))
			lexer.at += bytes_until(rest_of(&lexer), '\n').size;
		else
			is_whole = starts_statement(token) && skip_statement(&lexer);
	}
	*looked = lexer.at;
	while (end && is_space(bytes_u8(lexer.text, end)))
		end++;
	return end;
}

void ptx_module_release(struct ptx_module *module)
{
	free(module->kernels.items);
	free(module->device_functions.items);
	free(module->extern_functions.items);
	free(module->variables.items);
	*module = (struct ptx_module){0};
}
