#include "model/wants.h"

enum kernel_detail detail_for(enum wanted wanted)
{
	if (wanted == WANT_NAMES)
		return DETAIL_NAMES;
	return wanted == WANT_CODE ? DETAIL_CODE : DETAIL_RESOURCES;
}

void want(struct wants *wants, const struct host_file *file, enum wanted wanted, size_t index)
{
	if (!file->is_out_of_reach)
		vector_add(&wants->all, (struct want){file, wanted, (uint32_t)index});
}

void want_kernels(struct wants *wants, const struct host_file *file, const struct entry *entry,
		  enum wanted wanted)
{
	const struct kernel_set *set = kernels_of(file, entry);
	bool is_known;
	if (!entry_is_readable_code(entry))
		is_known = wanted != WANT_CODE || entry->broken || stored_hash_of(file, entry);
	else
		is_known = set && set->detail >= detail_for(wanted) &&
			   (wanted != WANT_BODIES || set->bodies || host_file_is_saved(file));
	if (!is_known)
		want(wants, file, wanted, entry_index(file, entry));
}

bool wants_any(const struct wants *wants, const struct model *model)
{
	return wants->all.count || (wants->builds && !model->knows_builds) ||
	       (wants->toolkits && !model->knows_toolkits);
}

bool holds_kernel(struct wants *wants, const struct host_file *file, size_t container)
{
	enum fact fact = file->containers.items[container].has_kernel;
	if (fact == FACT_UNKNOWN)
		want(wants, file, WANT_CONTAINER, container);
	return fact != FACT_NO;
}

size_t count_with_kernels(struct wants *wants, const struct host_file *file,
			  const index_list *containers, size_t enough)
{
	size_t count = 0;
	size_t empty = 0;
	vector_each (index, containers) {
		enum fact fact = file->containers.items[*index].has_kernel;
		empty += fact == FACT_NO;
		if (fact == FACT_YES && ++count >= enough)
			return enough;
	}
	// As many spare ones as have disappointed so far keep the rounds few.
	vector_each (index, containers)
		if (file->containers.items[*index].has_kernel == FACT_UNKNOWN &&
		    count < saturating_add(enough, empty))
			count += holds_kernel(wants, file, *index);
	return MIN(count, enough);
}

bool want_and_pause(struct wants *wants, const struct host_file *file, size_t container,
		    struct search_pace *pace)
{
	want(wants, file, WANT_CONTAINER, container);
	return ++pace->wanted > pace->passed;
}
