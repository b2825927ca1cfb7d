#include "analysis/rules/requirements.h"

#include "analysis/rules/container_rules.h"
#include "analysis/rules/file_rules.h"
#include "analysis/rules/traits.h"

static bool knows_kernel(const struct host_file *file, const struct requirement *row)
{
	vector_each (index, &row->containers)
		if (file->containers.items[*index].has_kernel == FACT_YES)
			return true;
	return false;
}

bool rows_hold_kernel(struct wants *wants, const struct host_file *file, const row_list *rows)
{
	vector_each (row, rows)
		if (knows_kernel(file, *row))
			return true;
	vector_each (row, rows)
		if (count_with_kernels(wants, file, &(*row)->containers, 1))
			return true;
	return false;
}

size_t file_count_with_kernels(struct wants *wants, const struct file_requirements *needs,
			       row_test *is_counted, size_t enough)
{
	size_t count = 0;
	vector_each (row, &needs->rows)
		if (enough == 1 && is_counted(needs, row) && knows_kernel(needs->file, row))
			return 1;
	// As many spare rows as have disappointed so far keep the rounds few.
	size_t hoped_for = enough;
	vector_each (row, &needs->rows) {
		if (count >= hoped_for || !is_counted(needs, row))
			continue;
		size_t found =
			count_with_kernels(wants, needs->file, &row->containers, hoped_for - count);
		count += found;
		hoped_for += !found && enough == 1;
	}
	return MIN(count, enough);
}

unsigned file_widest_row(const struct file_requirements *needs)
{
	unsigned widest = 0;
	vector_each (row, &needs->rows)
		widest = MAX(widest, row->shape.generations);
	return widest;
}

void requirements_make(const struct model *model, const struct rules *rules, struct wants *wants,
		       struct requirements *requirements)
{
	*requirements = (struct requirements){.model = model, .rules = *rules};
	wants->builds = true;
	if (!model->knows_builds)
		return;
	vector_each (file, &model->files) {
		if (!vector_add(&requirements->files,
				(struct file_requirements){.file = file, .reason = REASON_ALONE}))
			return;
		struct file_requirements *needs = vector_last(&requirements->files);
		if (!rules->strict)
			needs->library = library_of(file, &rules->dispatching, &rules->optional);
		if (!file->is_shadowed)
			traits_find(rules, wants, needs);
	}
	file_rules_apply(requirements, wants);
	vector_each (needs, &requirements->files)
		vector_each (row, &needs->rows)
			row->reason = container_reason(needs, row);
}

void requirements_prefetch(const struct requirements *requirements,
			   const struct file_requirements *current)
{
	if (vector_last(&requirements->files) - current < 6)
		return;
	__builtin_prefetch(current[6].rows.items);
	__builtin_prefetch(current[6].file);
	__builtin_prefetch(&current[6].file->containers);
	vector_each (row, &current[4].rows)
		__builtin_prefetch(row->containers.items);
	vector_each (row, &current[3].rows)
		__builtin_prefetch(requirement_container(&current[3], row));
	vector_each (row, &current[2].rows)
		entries_each (entry, current[2].file, requirement_container(&current[2], row))
			__builtin_prefetch(&entry->target);
}

void requirements_release(struct requirements *requirements)
{
	vector_each (needs, &requirements->files) {
		vector_each (row, &needs->rows)
			free(row->containers.items);
		map_release(&needs->rows);
		free(needs->linked_targets.items);
	}
	vector_each (build, &requirements->builds)
		free(build->files.items);
	free(requirements->files.items);
	map_release(&requirements->builds);
	*requirements = (struct requirements){0};
}
