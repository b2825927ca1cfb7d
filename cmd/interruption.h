// Holds back SIGINT, SIGTERM and SIGHUP, so that a command can stop its work and still answer.
#pragma once

#include <signal.h>

struct interruption {
	struct sigaction usual[3];
	int caught; // set by interruption_end()
};

// Gives a flag that one of those signals sets, from now until interruption_end().
const volatile sig_atomic_t *interruption_defer(struct interruption *interruption);
void interruption_end(struct interruption *interruption);
// Lets the signal that came, if one did, take its usual course.
void interruption_pass_on(const struct interruption *interruption);
