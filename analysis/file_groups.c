#include "analysis/file_groups.h"

static void describe_kind(const struct host_file *file, const struct coverage *coverage,
			  struct buffer *into)
{
	into->size = 0;
	buffer_printf(into, "%u/%u/%d/", file->format, file->cpu, coverage->obfuscated_entries > 0);
	// A file that was not read in full is like no other.
	if (file->problems.count)
		buffer_printf(into, "%p/", (const void *)file);
	array_each (count, coverage->by_placement)
		buffer_add_char(into, *count ? 'y' : 'n');
	vector_each (row, &coverage->targets)
		buffer_printf(into, "/%s %s %d", target_name(row->target).text,
			      kind_of(row->target.kind)->name,
			      row->containers == coverage->containers);
}

void file_groups_make(const struct model *model, const struct selection *selection,
		      struct file_groups *groups)
{
	AUTO_BUFFER kind = {0};
	groups->of_file = memory_array(model->files.count, sizeof(*groups->of_file));
	if (!groups->of_file)
		return;
	vector_each (file, &model->files) {
		AUTO_COVERAGE coverage = {0};
		size_t *index = &groups->of_file[file - model->files.items];
		*index = NOT_FOUND;
		coverage_add(&coverage, file, selection);
		coverage_add(&groups->total, file, selection);
		if (!coverage.targets.count)
			continue;
		describe_kind(file, &coverage, &kind);
		struct like_files *group = map_at(&groups->all, buffer_view(&kind),
						  (struct like_files){.first = file});
		if (!group)
			return;
		*index = (size_t)(group - groups->all.items);
		group->count++;
		coverage_add(&group->coverage, file, selection);
	}
}

void file_groups_release(struct file_groups *groups)
{
	vector_each (group, &groups->all)
		coverage_release(&group->coverage);
	map_release(&groups->all);
	free(groups->of_file);
	coverage_release(&groups->total);
}
