#include "scan/learn/learn.h"

#include "scan/builds/builds.h"
#include "scan/cache/cache.h"
#include "scan/learn/facts.h"
#include "scan/learn/kernels.h"
#include "scan/learn/repacking.h"

static int compare_wants(const void *a, const void *b)
{
	const struct want *left = a;
	const struct want *right = b;
	if (left->file != right->file)
		return COMPARE((uintptr_t)left->file, (uintptr_t)right->file);
	// More detail last, so that less never replaces it.
	return IN_TURN(COMPARE(left->wanted, right->wanted), COMPARE(left->index, right->index));
}

static bool owns(const struct scan *scan, const struct host_file *file)
{
	const host_file_list *files = &scan->model.files;
	return (uintptr_t)file - (uintptr_t)files->items < files->count * sizeof(*file);
}

static void fetch(struct scan *scan, const struct want *want, const index_list *indexes)
{
	struct host_file *file = scan_file(scan, want->file);
	if (want->wanted == WANT_CONTAINER)
		facts_examine(scan, file, indexes);
	else if (want->wanted == WANT_LINKS)
		facts_find_links(scan, file);
	else if (want->wanted == WANT_VARIABLES)
		facts_find_variables(scan, file, indexes);
	else if (want->wanted == WANT_REPACKING)
		repackings_try(scan, file, indexes);
	else
		kernels_load(scan, file, indexes, want->wanted);
}

// The wants are sorted. Says whether any was for this scan.
static bool learn(struct scan *scan, const struct wants *wants)
{
	struct model *model = &scan->model;
	AUTO_FREE index_list indexes = {0};
	bool has_learned = (wants->builds && !model->knows_builds) ||
			   (wants->toolkits && !model->knows_toolkits);
	if (wants->builds && !model->knows_builds)
		builds_find(scan);
	if (wants->toolkits && !model->knows_toolkits)
		vector_each (file, &model->files)
			facts_find_toolkits(scan, file);
	model->knows_builds |= wants->builds;
	model->knows_toolkits |= wants->toolkits;

	vector_each (want, &wants->all) {
		if (!owns(scan, want->file))
			continue;
		if (!indexes.count || *vector_last(&indexes) != want->index)
			vector_add(&indexes, want->index);
		if (want == vector_last(&wants->all) || want[1].file != want->file ||
		    want[1].wanted != want->wanted) {
			fetch(scan, want, &indexes);
			indexes.count = 0;
			has_learned = true;
		}
	}
	return has_learned;
}

// While its bytes are at hand, so that the cache can answer for other GPUs too.
static void learn_for_cache(struct scan *scan)
{
	AUTO_FREE struct wants wants = {0};
	vector_each (file, &scan->model.files)
		if (scan->options.judges_cubins && !scan->options.reads_only_fronts &&
		    cache_will_keep(scan, file))
			for (size_t i = 0; i < file->containers.count; i++)
				holds_kernel(&wants, file, i);
	learn(scan, &wants);
}

// Each fetch settles what was wanted or marks it as broken, so the rounds come to an end.
void learn_and_ask(struct scan *scans, size_t count, model_question *ask, void *context)
{
	for (size_t i = 0; i < count; i++)
		learn_for_cache(&scans[i]);
	for (bool has_learned = true; has_learned && !memory_ran_out();) {
		AUTO_FREE struct wants wants = {0};
		ask(context, &wants);
		vector_sort(&wants.all, compare_wants);
		has_learned = false;
		for (size_t i = 0; i < count; i++)
			has_learned |= learn(&scans[i], &wants);
	}
}
