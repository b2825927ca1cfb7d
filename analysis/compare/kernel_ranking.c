// The short lists of a kernel diff.
#include "analysis/compare/kernel_diff.h"

// Adds up to `count` changes, the largest by `measure` first, each kernel for one target only.
static void pick(const kernel_change_list *changes, enum kernel_measure measure, size_t count,
		 struct names *taken, change_refs *picked)
{
	if (measure == MEASURE_CODE) {
		vector_each (change, changes)
			if (count && names_add_new(taken, name_bytes(kernel_change_name(change))))
				count -= vector_add(picked, change);
		return;
	}
	for (; count; count--) {
		const struct kernel_change *largest = NULL;
		vector_each (change, changes)
			if (kernel_change_size(change, measure) >
				    (largest ? kernel_change_size(largest, measure) : 0) &&
			    !names_find(taken, name_bytes(kernel_change_name(change))))
				largest = change;
		if (!largest || !names_add(taken, name_bytes(kernel_change_name(largest))))
			return;
		vector_add(picked, largest);
	}
}

static void take_all(const kernel_change_list *changes, change_refs *picked)
{
	vector_each (change, changes)
		vector_add(picked, change);
}

void kernel_diff_rank(struct kernel_diff *diff, size_t top)
{
	enum { USUAL_TOP = 5 };
	struct names taken[3] = {0};
	top = top ? top : USUAL_TOP;
	if (top == SIZE_MAX) {
		take_all(&diff->added, &diff->largest_added);
		take_all(&diff->removed, &diff->largest_removed);
		take_all(&diff->changed, &diff->most_changed);
		return;
	}
	pick(&diff->added, MEASURE_CODE, top, &taken[0], &diff->largest_added);
	pick(&diff->removed, MEASURE_CODE, top, &taken[1], &diff->largest_removed);
	for (enum kernel_measure measure = 0; measure < MEASURES; measure++)
		pick(&diff->changed, measure, measure ? top / 2 + top % 2 : top, &taken[2],
		     &diff->most_changed);
	array_each (names, taken)
		names_release(names);
}
