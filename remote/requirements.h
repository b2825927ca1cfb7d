// Turns requirements, and the files that hold them, into a question for uv.
#pragma once

#include "remote/uv.h"

// The name at the start of "torch[extra]==2.5.1"; empty if it is no requirement by name.
struct project_name requirement_project(const char *text);
// Whether it has a version too, and so can be no mistyped path.
bool is_versioned_requirement(const char *text);

// A requirements file, a pylock.toml, a uv.lock or a pyproject.toml. The path must outlive the
// question.
bool requirements_add_file(struct uv *uv, const char *path, struct question_for_uv *question,
			   struct error *error);
