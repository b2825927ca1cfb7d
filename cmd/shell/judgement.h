// One check of some wheels, from their bytes to its causes.
#pragma once

#include "cmd/shell/supplies.h"
#include "view/check/check.h"

// It must not be moved.
struct judgement {
	const struct check_request *request;
	struct scan scan;
	struct check check;
	cause_list causes;
	struct check_view view;
};

enum extent { ONLY_FRONTS, WHOLE };

// Replaces what the judgement held. False if the wheels could not be read, which it then reports.
bool judgement_make(struct session *session, const struct supply *supply, enum extent extent,
		    struct judgement *judgement);
void judgement_release(struct judgement *judgement);
