// TOML, as the JSON that the rest of the program reads.
#pragma once

#include <json-c/json_object.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// NULL on failure, with the reason in `complaint`. Dates and fractions become null.
json_object *toml_to_json(const char *text, size_t size, char *complaint, size_t room);

#ifdef __cplusplus
}
#endif
