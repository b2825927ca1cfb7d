// Walks the releases of a package until one loads, with all that it would install.
#pragma once

#include "cmd/shell/judgement.h"
#include "view/find.h"

struct release_search {
	// Given. The first operand is the package whose releases are walked.
	struct session *session;
	const struct check_request *request;
	bool is_oldest_first, is_quick;
	const char *folder; // for the wheels that are read whole, or NULL

	struct search_result result;
	struct stack stack; // the winner's
	struct judgement judgement;
	struct buffer exclusions; // of dependencies that are known to fail, as constraints
	string_list saved;
};

// False after a failure, which it reports.
bool release_search_run(struct release_search *search);
void release_search_release(struct release_search *search);
