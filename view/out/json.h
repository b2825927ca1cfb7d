// Writes JSON as it goes. `key` is NULL inside an array.
#pragma once

#include "model/coverage.h"
#include "view/out/output.h"

#define JSON_SCHEMA 1

struct json {
	struct output *out;
	unsigned depth;
	unsigned inline_from; // the depth from which values share a line, or 0
	bool is_first;
	char closers[16];
};

// Opens the top object, with "schema" in it.
struct json json_start(struct output *out);
// Adds "complete" and the problems, and closes the top object. The model may be NULL.
void json_finish(struct json *json, const struct model *model);
// For a command that failed before it had an answer.
void json_failure(struct output *out);
void json_finish_all(struct json *json, const model_list *models);

void json_object(struct json *json, const char *key);
void json_array(struct json *json, const char *key);
// The same, on one line.
void json_row(struct json *json, const char *key);
void json_short_array(struct json *json, const char *key);
void json_close(struct json *json);
// An array, which the statement that follows fills from each item of a vector.
#define json_each(json, key, item, vector)                                                         \
	for (bool item##_open = (json_array(json, key), true); item##_open;                        \
	     json_close(json), item##_open = false)                                                \
		vector_each (item, vector)

// NULL gives null.
void json_string(struct json *json, const char *key, const char *text);
void json_bytes(struct json *json, const char *key, struct bytes text);
void json_number(struct json *json, const char *key, uint64_t number);
void json_signed(struct json *json, const char *key, int64_t number);
void json_real(struct json *json, const char *key, double number);
void json_bool(struct json *json, const char *key, bool value);
void json_null(struct json *json, const char *key);
// A number, or null unless it is `known`.
void json_optional(struct json *json, const char *key, bool known, uint64_t number);
// A VERSION as a string, or null for 0.
void json_version(struct json *json, const char *key, unsigned version);
// A driver, given as a CUDA version: its branch under `key`, and that version under KEY_cuda.
void json_driver(struct json *json, const char *key, unsigned cuda);
void json_targets(struct json *json, const char *key, const target_list *targets);

// Opens an element of "files", with the keys that every command gives it.
void json_file(struct json *json, const struct host_file *file);
// These add keys to the open object.
void json_file_keys(struct json *json, const struct host_file *file);
void json_coverage(struct json *json, const struct coverage *coverage);
// `kernel` is NULL when its numbers were not read.
void json_resources(struct json *json, const struct kernel *kernel, struct target target);
