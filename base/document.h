// Reads a parsed JSON document. Each takes NULL, and gives nothing for what is absent or of
// another type.
#pragma once

#include <json-c/json_object.h>

#include "base/memory.h"

static inline void document_release(json_object **document)
{
	json_object_put(*document);
}

#define AUTO_DOCUMENT AUTO(document_release) json_object *

static inline json_object *field(json_object *object, const char *key)
{
	json_object *value = NULL;
	return json_object_object_get_ex(object, key, &value) ? value : NULL;
}

static inline size_t length_of(json_object *array)
{
	return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

static inline json_object *item(json_object *array, size_t index)
{
	return index < length_of(array) ? json_object_array_get_idx(array, index) : NULL;
}

static inline const char *text_of(json_object *string)
{
	return json_object_is_type(string, json_type_string) ? json_object_get_string(string)
							     : NULL;
}

static inline const char *text_in(json_object *object, const char *key)
{
	return text_of(field(object, key));
}
