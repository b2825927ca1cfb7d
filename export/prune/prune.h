// Carries out a plan: in place, or into a copy of each operand.
#pragma once

#include "base/digest.h"
#include "scan/scan.h"
#include "view/prune.h"

struct prune_target {
	const char *path; // NULL for in place
	bool force;	  // a different file that is there may be replaced
};

// It stops at the first failure, which the result has. Each file is then whole, old or new.
void prune_run(struct scan *scan, const supply_list *supplies, struct prune_plan *plan,
	       const struct prune_target *target, struct prune_result *result);
void prune_result_release(struct prune_result *result);
