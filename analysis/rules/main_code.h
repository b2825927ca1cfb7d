// Which files are a build's main code, and which of the others it links. Size misleads, and so does
// the widest list of targets; this goes by what the top-level module is, and by what links what.
//
// A mistake here cannot make a yes: it only chooses between none, partial and uncertain.
#pragma once

#include "analysis/rules/requirements.h"

// Sets is_main and linked_by, among the files of each package that are still REASON_ALONE.
void main_code_find(struct requirements *requirements, struct wants *wants);

// Such as paddle/base/libpaddle.so, or xformers/_C.so.
bool file_is_named_for_build(const struct host_file *file);
// The folders above it.
size_t place_depth(const char *place);
