// The table of requirements in words.
#pragma once

#include "analysis/rules/requirements.h"
#include "view/out/output.h"

// As JSON has it: "optional_by_table".
const char *reason_name(enum reason reason);
// A clause that says why. For a file, `needs` adds the particulars; it is NULL for a container.
void describe_reason(enum reason reason, const struct file_requirements *needs,
		     struct buffer *into);

// Without the one folder or package that was named, or its site-packages folder.
const char *short_path(const struct model *model, const struct host_file *file);
// The Python distribution that it belongs to, or NULL.
const char *distribution_of(const struct host_file *file);

void print_requirements(struct output *out, const struct requirements *requirements);
