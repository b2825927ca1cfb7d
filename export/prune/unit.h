// One file on disk that pruning writes: a library, or a wheel with several.
#pragma once

#include "base/new_file.h"
#include "scan/scan.h"
#include "view/prune.h"

struct unit {
	struct file_plan *plans; // of its files with device code
	struct pruned_file *outcomes;
	size_t count;
	const struct source *source;
	const struct reading_options *reading;
};

// These write the draft and check it. They say in *has_changed whether it is worth publishing. A
// file whose layout is not understood is left as it is, and its plan then says so.
bool unit_write_file(const struct unit *unit, struct draft *draft, bool *has_changed,
		     struct error *error);
bool unit_write_wheel(const struct unit *unit, struct draft *draft, bool *has_changed,
		      struct error *error);
