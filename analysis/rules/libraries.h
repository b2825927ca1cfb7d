// What the table of libraries, and the user, say of one file.
#pragma once

#include "model/model.h"

struct library {
	enum library_rule rule;
	bool is_nvidias;
	bool is_optional_by_user;
	const char *optional_because; // by the table; or NULL
};

// The lists hold the user's globs.
struct library library_of(const struct host_file *file, const word_list *dispatching,
			  const word_list *optional);
// The one that it is a part of, or is built against; or NULL.
const struct framework *framework_of_file(const struct host_file *file);
// `package` may be NULL.
bool package_is_named_by(const word_list *globs, const struct package *package);
