// Kernel names for output: demangled once each, and shortened for people.
#pragma once

#include <stdatomic.h>

#include "base/limits.h"
#include "model/model.h"

#define WIDEST_NAME 160

// What all the demanglers of a command share.
struct demangling_job {
	struct limits limits;
	unsigned threads;
	bool keeps_whole;		   // no name is shortened
	atomic_size_t too_long, too_large; // names left mangled by each limit
};

struct fitted_name {
	char *text;
	size_t width;
};

// For the names of one model.
struct demangler {
	struct demangling_job *job;
	bool stabilizes;		   // see kernel_name_stabilize()
	VECTOR(char *) done;		   // by the name's number
	VECTOR(struct fitted_name) fitted; // the same; a name has a row for each target
	struct buffer scratch;
};

#define AUTO_DEMANGLER AUTO(demangler_release) struct demangler

// Lives as long as the demangler. Gives the raw name when it cannot be demangled.
const char *demangled(struct demangler *demangler, const struct name *name);
// At most `width` bytes, and never more than WIDEST_NAME. Valid until the next call.
const char *demangled_to_fit(struct demangler *demangler, const struct name *name, size_t width);
// The same for a name that is demangled already.
const char *name_to_fit(struct demangler *demangler, const char *name, size_t width);
// Does them all ahead of time, on several threads.
void demangler_prepare(struct demangler *demangler, const struct model *model);
void demangler_prepare_to_fit(struct demangler *demangler, const struct model *model, size_t width);
void demangler_release(struct demangler *demangler);

// A pattern is a part of either form of the name, or a wildcard for the whole of one.
bool kernel_matches(struct demangler *demangler, const struct name *name,
		    const word_list *patterns);
