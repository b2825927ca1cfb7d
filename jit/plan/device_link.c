#include "jit/plan/device_link.h"

void device_link_find(const struct file_requirements *needs, struct wants *wants,
		      struct device_link *link)
{
	const struct host_file *file = needs->file;
	AUTO_FREE index_list others = {0};
	if (!needs->linked_targets.count)
		return;
	vector_each (row, &needs->rows) {
		// Check lets the first container speak for its row. Here each speaks for itself.
		requirement_is_linked(needs, row, wants);
		vector_each (index, &row->containers) {
			const struct container *container = &file->containers.items[*index];
			if (row->is_link_input)
				vector_add(&link->inputs, *index);
			else if (container->is_linked == FACT_YES)
				vector_add(&link->outputs, *index);
			else if (container_is_loadable(container))
				vector_add(&others, *index);
		}
	}
	// The inputs went into the only container there is, whatever its kernels' names suggest.
	if (!link->outputs.count && others.count == 1 &&
	    container_may_be_linked(file, &file->containers.items[others.items[0]]))
		vector_add(&link->outputs, others.items[0]);
	vector_sort(&link->inputs, index_compare);
	vector_sort(&link->outputs, index_compare);
}

void device_link_release(struct device_link *link)
{
	free(link->inputs.items);
	free(link->outputs.items);
}

struct image_choice device_link_predict(const struct file_requirements *needs, size_t output,
					const struct platform *platform, struct wants *wants)
{
	struct file_requirements without_runtime = *needs;
	without_runtime.runtime = 0;
	vector_each (row, &needs->rows)
		vector_each (index, &row->containers)
			if (*index == output)
				return requirement_outcome(&without_runtime, row, platform, wants);
	return (struct image_choice){.outcome = OUTCOME_MISSING};
}
