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

json_object *toml_to_json(const char *text, size_t size, char *complaint, size_t room)
{
	const toml::parse_result parsed = toml::parse(std::string_view(text, size));
	if (parsed)
		return convert(parsed.table());
	const std::string_view reason = parsed.error().description();
	std::snprintf(complaint, room, "line %u: %.*s", parsed.error().source().begin.line,
		      static_cast<int>(reason.size()), reason.data());
	return nullptr;
}
