// cuobjdump's command line.
#pragma once

#include "cmd/shell/options.h"
#include "export/cuobjdump/job.h"

extern const struct option cuobjdump_options[];

// The settings borrow from the arguments.
bool cuobjdump_parse(const word_list *arguments, struct cuobjdump_settings *settings,
		     struct error *error);
