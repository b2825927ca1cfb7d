// A temporary folder, for a program that takes only named files.
#pragma once

#include "base/error.h"

struct scratch {
	char *path; // NULL when there is none
};

bool scratch_create(struct scratch *scratch, struct error *error);
// With the files in it. Does nothing if there is none.
void scratch_remove(struct scratch *scratch);
