#include "model/selection.h"

bool selection_has(const struct selection *selection, struct target target)
{
	bool kind_matches = !selection->kinds.count;
	vector_each (kind, &selection->kinds)
		kind_matches |= *kind == kind_of(target.kind);
	// Both kinds of PTX go by the name compute_NN.
	if (target.kind == KIND_RELOCATABLE_PTX)
		target.kind = KIND_PTX;
	return kind_matches &&
	       (!selection->targets.count || target_list_has(&selection->targets, target));
}

bool selection_is_everything(const struct selection *selection)
{
	return !selection->kinds.count && !selection->targets.count;
}

void selection_want(const struct selection *selection, const struct model *model,
		    enum wanted wanted, struct wants *wants)
{
	vector_each (file, &model->files)
		vector_each (entry, &file->entries)
			if (selection_has(selection, entry->target))
				want_kernels(wants, file, entry, wanted);
}

bool selection_misses(const struct selection *selection, const struct model *model,
		      target_list *held)
{
	vector_each (file, &model->files)
		vector_each (entry, &file->entries) {
			if (selection_has(selection, entry->target))
				return false;
			target_list_add(held, entry->target);
		}
	return held->count;
}

void selection_release(struct selection *selection)
{
	free(selection->targets.items);
	free(selection->kinds.items);
}
