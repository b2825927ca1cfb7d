// Which files an answer is laid to, ranked and grouped by cause.
#pragma once

#include "analysis/verdict/diagnosis.h"

struct cause {
	const struct file_verdict *first;
	size_t alike; // further files
};

struct blame {
	VECTOR(const struct file_verdict *) ranked; // all that have kernels, the worst first
	size_t culprits;			    // how many of the first are to blame
	VECTOR(struct cause) causes;		    // of the culprits
	size_t side_files; // that fail only if used; 0 unless they are the only doubt
	size_t builds;	   // that count
	size_t affected;   // those of them that have the answer's verdict
};

// A culprit counts, and has at least that effect. The answer must have its diagnoses.
void blame_make(const struct answer *answer, enum verdict least, struct blame *blame);
void blame_release(struct blame *blame);
