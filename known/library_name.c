#include "known/library_name.h"

#include <strings.h>

#include "base/memory.h"
#include "fatbin/entry.h"

bool library_name_is_dll(const char *path)
{
	const char *extension = strrchr(path, '.');
	return extension && !strcasecmp(extension, ".dll");
}

static enum name_form form_of(const char *name, const char *suffix)
{
	const char *extension = strrchr(name, '.');
	if (!extension)
		return NAME_OTHER;
	if (library_name_is_dll(name))
		return NAME_DLL;
	if (!strcasecmp(extension, ".lib") || text_equal(extension, ".a"))
		return NAME_STATIC;
	if (suffix && text_starts_with(name, "lib"))
		return NAME_SHARED_OBJECT;
	return suffix || !strcasecmp(extension, ".pyd") ? NAME_MODULE : NAME_OTHER;
}

static bool starts_version_or_hash(const char *text)
{
	size_t hex = strspn(text, "0123456789abcdef");
	return is_digit(text[0]) || (text[0] == 'v' && is_digit(text[1])) ||
	       (hex >= 6 && !is_letter(text[hex]));
}

static void read_suffix(const char *name, const char *suffix, struct library_name *parsed)
{
	struct bytes rest = bytes_of(suffix + strlen(".so"));
	uint64_t numbers[3] = {0};
	parsed->suffix = bytes_of(suffix);
	while (parsed->numbers < COUNT_OF(numbers) && bytes_take(&rest, ".") &&
	       bytes_take_number(&rest, &numbers[parsed->numbers]))
		if (!parsed->numbers++)
			parsed->soname.size = strlen(name) - rest.size;
	parsed->version = numbers[0] > 999 ? 0 : (unsigned)VERSION(numbers[0], MIN(numbers[1], 99));
}

// "64_12" is version 12, "64_110" is 11.0, and "32_65" is 6.5.
static void take_dll_version(struct library_name *parsed)
{
	enum { FIRST_WITH_MINOR = 30 };
	struct bytes *stem = &parsed->spelling;
	size_t end = stem->size;
	while (end > 1 && (is_digit(stem->data[end - 1]) || stem->data[end - 1] == '_'))
		end--;
	struct bytes rest = bytes_from(*stem, end);
	struct bytes digits = bytes_split(&rest, '_');
	bool is_width = bytes_equal(digits, LITERAL("64")) || bytes_equal(digits, LITERAL("32"));
	uint64_t number;
	stem->size = end + (is_width ? 0 : digits.size);
	if (bytes_take_number(&rest, &number) && number < 1000)
		parsed->version =
			(unsigned)(number < FIRST_WITH_MINOR ? VERSION(number, 0)
							     : VERSION(number / 10, number % 10));
}

struct library_name library_name_parse(const char *path)
{
	const char *name = path_base_name(path);
	const char *suffix = strstr(name, ".so.");
	if (!suffix && text_ends_with(name, ".so"))
		suffix = strrchr(name, '.');
	struct library_name parsed = {.form = form_of(name, suffix), .soname = bytes_of(name)};
	const char *start = name + (text_starts_with(name, "lib") ? strlen("lib") : 0);
	const char *end = start + (*start != '\0');
	while (*end && *end != '.' && !(*end == '-' && starts_version_or_hash(end + 1)))
		end++;
	parsed.spelling = bytes_slice(bytes_of(start), 0, (size_t)(end - start));
	parsed.is_renamed = *end == '-';
	if (parsed.form == NAME_DLL)
		take_dll_version(&parsed);
	else if (parsed.form == NAME_STATIC)
		parsed.spelling = bytes_slice(parsed.spelling, 0,
					      bytes_find(parsed.spelling, LITERAL("_static")));
	else if (suffix)
		read_suffix(name, suffix, &parsed);
	for (size_t i = 0; i < MIN(parsed.spelling.size, sizeof(parsed.stem) - 1); i++)
		parsed.stem[i] = to_lower(parsed.spelling.data[i]);
	return parsed;
}

bool stem_is_any(const char *stem, const char *const *globs)
{
	words_each (glob, globs)
		if (**glob == *stem && text_matches(*glob, stem))
			return true;
	return false;
}

bool library_name_is_any(const struct library_name *name, const char *const *stems)
{
	return name->form > NAME_MODULE && stem_is_any(name->stem, stems);
}

struct bytes loader_key(const char *name, struct buffer *room)
{
	if (!library_name_is_dll(name))
		return bytes_of(name);
	room->size = 0;
	for (; *name; name++)
		buffer_add_char(room, to_lower(*name));
	return buffer_view(room);
}
