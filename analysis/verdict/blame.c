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

static bool have_same_cause(const struct file_verdict *a, const struct file_verdict *b)
{
	const struct diagnosis *left = a->diagnosis;
	const struct diagnosis *right = b->diagnosis;
	return a->verdict == b->verdict && a->effect == b->effect &&
	       a->has_working_copy == b->has_working_copy && a->has_wrong_cpu == b->has_wrong_cpu &&
	       left->miss == right->miss && left->doubt == right->doubt &&
	       left->symptom == right->symptom && left->cure.driver == right->cure.driver &&
	       a->is_relinked == b->is_relinked &&
	       !a->needs->file->problems.count == !b->needs->file->problems.count;
}

static size_t count_side_files(const struct answer *answer)
{
	size_t count = 0;
	vector_each (result, &answer->files)
		if (fails_only_if_used(result))
			count++;
		else if (result->counts && !verdict_is_yes(result->effect))
			return 0;
	return count;
}

static void add_culprit(struct blame *blame, const struct file_verdict *culprit)
{
	blame->culprits++;
	vector_each (cause, &blame->causes)
		if (have_same_cause(cause->first, culprit)) {
			cause->alike++;
			return;
		}
	vector_add(&blame->causes, (struct cause){culprit, 0});
}

void blame_make(const struct answer *answer, enum verdict least, struct blame *blame)
{
	*blame = (struct blame){.side_files = count_side_files(answer)};
	vector_each (result, &answer->files)
		if (result->diagnosis)
			vector_add(&blame->ranked, result);
	vector_sort(&blame->ranked, compare_blame);
	vector_each (result, &blame->ranked)
		if ((*result)->counts && (*result)->effect >= least)
			add_culprit(blame, *result);
	vector_each (build, &answer->builds) {
		blame->builds += build->counts;
		blame->affected += build->counts && build->verdict == answer->verdict;
	}
}

void blame_release(struct blame *blame)
{
	free(blame->ranked.items);
	free(blame->causes.items);
}
