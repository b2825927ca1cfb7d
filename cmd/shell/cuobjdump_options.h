// cuobjdump's command line.
#pragma once

#include "cmd/shell/options.h"
#include "export/cuobjdump/job.h"

// The settings borrow from the arguments.
bool cuobjdump_parse(const struct option options[], const word_list *arguments,
		     struct cuobjdump_settings *settings, struct error *error);
