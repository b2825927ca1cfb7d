// Builds a finished model in memory, so that analysis can be tested without a file.
#pragma once

#include "model/wants.h"

#define AUTO_MODEL AUTO(model_release) struct model

// Adds a host file to the model's one operand. Its place's first folder, if it has one, is a Python
// package. `containers` is as "2* sm_80 compute_80, sm_90a, empty sm_75", and may also have
// the words "unknown", "nvidia", "input" and "linked".
// The result is valid until the next file is added.
struct host_file *build_file(struct model *model, const char *place, const char *containers);

// Fails the test if the question wanted anything, and releases the wants.
void assert_wants_nothing(struct wants *wants);
