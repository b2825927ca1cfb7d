// The files of an answer, the worst first.
#pragma once

#include "analysis/verdict/diagnosis.h"

struct blame {
	VECTOR(const struct file_verdict *) ranked; // all that have kernels
	size_t culprits;			    // how many of the first are to blame
};

// A culprit counts, and has at least that effect. The answer must have its diagnoses.
void blame_make(const struct answer *answer, enum verdict least, struct blame *blame);
