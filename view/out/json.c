#include "view/out/json.h"

#include <inttypes.h>

#include "view/out/escape.h"

static void break_line(struct json *json)
{
	output_raw(json->out, bytes_slice(LITERAL("\n                                "), 0,
					  1 + 2 * (size_t)json->depth));
}

static void quote(struct json *json, struct bytes text)
{
	struct buffer *scratch = &json->out->scratch;
	scratch->size = 0;
	escape_for_json(text, scratch);
	output_raw(json->out, buffer_view(scratch));
}

static void begin_value(struct json *json, const char *key)
{
	if (!json->is_first)
		output_raw(json->out, json->inline_from ? LITERAL(", ") : LITERAL(","));
	if (json->depth && !json->inline_from)
		break_line(json);
	json->is_first = false;
	if (key) {
		quote(json, bytes_of(key));
		output_raw(json->out, LITERAL(": "));
	}
}

static void add_word(struct json *json, const char *key, const char *word)
{
	begin_value(json, key);
	output_raw(json->out, bytes_of(word));
}

static void open_nested(struct json *json, const char *key, bool is_object, bool on_one_line)
{
	add_word(json, key, is_object ? "{" : "[");
	json->closers[json->depth++] = is_object ? '}' : ']';
	json->is_first = true;
	if (on_one_line && !json->inline_from)
		json->inline_from = json->depth;
}

void json_object(struct json *json, const char *key)
{
	open_nested(json, key, true, false);
}

void json_array(struct json *json, const char *key)
{
	open_nested(json, key, false, false);
}

void json_row(struct json *json, const char *key)
{
	open_nested(json, key, true, true);
}

void json_short_array(struct json *json, const char *key)
{
	open_nested(json, key, false, true);
}

void json_close(struct json *json)
{
	json->depth--;
	if (!json->inline_from && !json->is_first)
		break_line(json);
	if (json->inline_from > json->depth)
		json->inline_from = 0;
	output_raw(json->out, (struct bytes){(const uint8_t *)&json->closers[json->depth], 1});
	json->is_first = false;
}

void json_bytes(struct json *json, const char *key, struct bytes text)
{
	begin_value(json, key);
	quote(json, text);
}

void json_string(struct json *json, const char *key, const char *text)
{
	if (text)
		json_bytes(json, key, bytes_of(text));
	else
		json_null(json, key);
}

void json_number(struct json *json, const char *key, uint64_t number)
{
	char digits[24];
	snprintf(digits, sizeof(digits), "%" PRIu64, number);
	add_word(json, key, digits);
}

void json_signed(struct json *json, const char *key, int64_t number)
{
	char digits[24];
	snprintf(digits, sizeof(digits), "%" PRId64, number);
	add_word(json, key, digits);
}

void json_real(struct json *json, const char *key, double number)
{
	char digits[48];
	snprintf(digits, sizeof(digits), "%.3f", number);
	add_word(json, key, digits);
}

void json_bool(struct json *json, const char *key, bool value)
{
	add_word(json, key, value ? "true" : "false");
}

void json_null(struct json *json, const char *key)
{
	add_word(json, key, "null");
}

void json_optional(struct json *json, const char *key, bool known, uint64_t number)
{
	if (known)
		json_number(json, key, number);
	else
		json_null(json, key);
}

void json_version(struct json *json, const char *key, unsigned version)
{
	json_string(json, key, version ? version_name(version).text : NULL);
}

void json_targets(struct json *json, const char *key, const target_list *targets)
{
	json_short_array(json, key);
	vector_each (target, targets)
		json_string(json, NULL, target_name(*target).text);
	json_close(json);
}

struct json json_start(struct output *out)
{
	out->has_json = true;
	struct json json = {.out = out, .is_first = true};
	json_object(&json, NULL);
	json_number(&json, "schema", JSON_SCHEMA);
	return json;
}
