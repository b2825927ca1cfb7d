// Lists, extracts or dumps one entry, as cuobjdump would.
#pragma once

#include "export/cuobjdump/job.h"
#include "scan/learn/payload.h"

struct cuobjdump_choice {
	const struct entry *entry;
	size_t number; // in its series; 0 if it is in none
	bool opens_group;
	bool is_bare; // it is a cubin or PTX file, named by the user
};

// It prints in the payloads' turn, so entries may be worked on side by side.
bool cuobjdump_show_entry(struct cuobjdump_job *job, struct payloads *payloads,
			  const struct cuobjdump_choice *choice, struct error *error);
