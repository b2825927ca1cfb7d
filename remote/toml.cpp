// The only C++ in the program: toml++ is the TOML parser that distributions keep.
#include "remote/toml.h"

#include <cstdio>

// Some of its assertions fail on text that it goes on to refuse. NDEBUG would make them
// assumptions.
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)
#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
#define TOML_ENABLE_WINDOWS_COMPAT 0
#include <toml++/toml.h>

static json_object *convert(const toml::node &node)
{
	json_object *result = nullptr;
	if (const toml::table *table = node.as_table()) {
		result = json_object_new_object();
		for (const auto &[key, value] : *table)
			json_object_object_add(result, key.data(), convert(value));
	} else if (const toml::array *array = node.as_array()) {
		result = json_object_new_array();
		for (const toml::node &item : *array)
			json_object_array_add(result, convert(item));
	} else if (const auto *text = node.as_string()) {
		result = json_object_new_string(text->get().c_str());
	} else if (const auto *number = node.as_integer()) {
		result = json_object_new_int64(number->get());
	} else if (const auto *flag = node.as_boolean()) {
		result = json_object_new_boolean(flag->get() ? 1 : 0);
	}
	return result;
}

// Version 3.3 has undefined behaviour for a letter such as U+00E9 outside a string. The only text
// that we take from strings with such letters becomes a URL, so they are encoded as there.
static std::string in_ascii(std::string_view text)
{
	std::string ascii;
	for (const char byte : text.substr(text.rfind("\xef\xbb\xbf", 0) == 0 ? 3 : 0)) {
		const auto code = static_cast<unsigned char>(byte);
		const char *digits = "0123456789ABCDEF";
		ascii += code < 0x80 ? std::string{byte}
				     : std::string{'%', digits[code / 16], digits[code % 16]};
	}
	return ascii;
}

json_object *toml_to_json(const char *text, size_t size, char *complaint, size_t room)
{
	const toml::parse_result parsed = toml::parse(in_ascii(std::string_view(text, size)));
	if (parsed)
		return convert(parsed.table());
	const std::string_view reason = parsed.error().description();
	std::snprintf(complaint, room, "line %u: %.*s", parsed.error().source().begin.line,
		      static_cast<int>(reason.size()), reason.data());
	return nullptr;
}
