// Holds back a request to stop, so that a command can stop its work and still answer.
#pragma once

#include <signal.h>

#include "base/signals.h"

struct interruption {
	stop_handler *usual;
	int caught; // set by interruption_end()
};

// Gives a flag that such a request sets, from now until interruption_end().
const volatile sig_atomic_t *interruption_defer(struct interruption *interruption);
void interruption_end(struct interruption *interruption);
// Lets the request that came, if one did, take its usual course.
void interruption_pass_on(const struct interruption *interruption);
