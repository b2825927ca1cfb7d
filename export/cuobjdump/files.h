// Chooses the entries of one host file after another, as cuobjdump would, and shows them.
#pragma once

#include "export/cuobjdump/job.h"

// What is wrong with an entry becomes a problem of its file.
void cuobjdump_show_files(struct cuobjdump_job *job);
