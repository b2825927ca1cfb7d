#include "analysis/compare/size_diff.h"

static struct size_change *row_like(struct size_diff *diff, const struct size_row *row,
				    size_t builds)
{
	struct size_change *change = map_at(&diff->rows, bytes_of(row->label),
					    (struct size_change){.is_overhead = row->is_overhead});
	if (change && !change->costs) {
		change->label = map_key(&diff->rows, change)->text;
		change->costs = memory_array(builds, sizeof(struct cost));
	}
	return change && change->costs ? change : NULL;
}

static uint64_t distance(uint64_t a, uint64_t b)
{
	return MAX(a, b) - MIN(a, b);
}

// By stored bytes: those in a package are estimates, which move a little by themselves.
static int compare_changes(const void *a, const void *b)
{
	const struct size_change *left = a;
	const struct size_change *right = b;
	return IN_TURN(COMPARE(left->is_overhead, right->is_overhead),
		       COMPARE(right->moved.stored, left->moved.stored),
		       strcmp(left->label, right->label));
}

void size_diff_make(const model_list *models, struct size_request request,
		    struct demangling_job *demangling, struct size_diff *diff)
{
	*diff = (struct size_diff){.grouping = request.grouping,
				   .totals = memory_array(models->count, sizeof(struct cost)),
				   .is_packed = true};
	for (size_t build = 0; diff->totals && build < models->count; build++) {
		AUTO_DEMANGLER demangler = {.job = demangling, .stabilizes = true};
		AUTO(sizes_release) struct sizes sizes = {0};
		request.demangler = &demangler;
		sizes_measure(models->items[build], &request, &sizes);
		diff->totals[build] = sizes.total;
		diff->is_packed &= sizes.is_packed;
		vector_each (row, &sizes.rows) {
			struct size_change *change = row_like(diff, row, models->count);
			if (change)
				cost_add(&change->costs[build], row->cost);
		}
	}
	if (memory_ran_out())
		return;
	vector_each (row, &diff->rows) {
		struct cost first = row->costs[0];
		struct cost last = row->costs[models->count - 1];
		row->moved = (struct cost){
			distance(first.stored, last.stored), distance(first.decoded, last.decoded),
			diff->is_packed ? distance(first.packed, last.packed) : 0};
	}
	vector_sort(&diff->rows, compare_changes);
}

void size_diff_fold(struct size_diff *diff, size_t builds, size_t top)
{
	enum { USUAL_TOP = 20 };
	diff->rest = memory_array(builds, sizeof(*diff->rest));
	vector_each (row, &diff->rows) {
		if (row->is_overhead || memory_ran_out())
			break;
		diff->groups++;
		diff->changed += row->moved.stored > 0;
		if (row->moved.stored && diff->shown < (top ? top : USUAL_TOP))
			diff->shown++;
		else
			for (size_t i = 0; diff->rest && i < builds; i++)
				cost_add(&diff->rest[i], row->costs[i]);
	}
}

void size_diff_release(struct size_diff *diff)
{
	vector_each (row, &diff->rows)
		free(row->costs);
	map_release(&diff->rows);
	free(diff->totals);
	free(diff->rest);
	*diff = (struct size_diff){0};
}
