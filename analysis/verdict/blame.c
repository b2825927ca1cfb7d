#include "analysis/verdict/blame.h"

// Worst first; among equals, the one that the user can rebuild, then main code, then the largest.
static int compare_blame(const void *a, const void *b)
{
	const struct file_verdict *left = *(const struct file_verdict *const *)a;
	const struct file_verdict *right = *(const struct file_verdict *const *)b;
	return IN_TURN(COMPARE(right->counts, left->counts), COMPARE(right->effect, left->effect),
		       COMPARE(left->needs->library.is_nvidias, right->needs->library.is_nvidias),
		       COMPARE(role_of(left->needs->reason), role_of(right->needs->reason)),
		       COMPARE(right->needs->file->size, left->needs->file->size),
		       COMPARE(left, right));
}

void blame_make(const struct answer *answer, enum verdict least, struct blame *blame)
{
	*blame = (struct blame){0};
	vector_each (result, &answer->files)
		if (result->diagnosis && vector_add(&blame->ranked, result))
			blame->culprits += result->counts && result->effect >= least;
	vector_sort(&blame->ranked, compare_blame);
}
