#include "analysis/verdict/diagnosis.h"

// Data is as large for every target, so a difference is code, which a linked cubin has only for its
// kernels. This spares decoding where a count alone rests on it.
static bool sizes_show_code(const struct host_file *file, const struct container *container)
{
	enum { MORE_THAN_HEADERS = 16 * KIB };
	uint64_t least = UINT64_MAX;
	uint64_t most = 0;
	entries_each (entry, file, container)
		if (entry->target.kind == KIND_CUBIN) {
			least = MIN(least, entry->decoded_bytes);
			most = MAX(most, entry->decoded_bytes);
		}
	return container->has_kernel == FACT_UNKNOWN && container_is_loadable(container) &&
	       most > saturating_add(least, MORE_THAN_HEADERS + least / 8);
}

static void list_lacking(const struct file_verdict *result, bool is_survey, struct wants *wants,
			 struct diagnosis *diagnosis)
{
	const struct host_file *file = result->needs->file;
	vector_each (row, &result->lacking) {
		size_t count = 0;
		vector_each (index, &(*row)->containers)
			count += (is_survey &&
				  sizes_show_code(file, &file->containers.items[*index])) ||
				 holds_kernel(wants, file, *index);
		diagnosis->lacking += count;
		entries_each (entry, file, requirement_container(result->needs, *row))
			if (count && entry->target.kind != KIND_LTO_IR)
				target_list_add(&diagnosis->lacking_targets, entry->target);
	}
}

static void list_unfit(const struct file_requirements *needs, uint32_t sm,
		       struct diagnosis *diagnosis)
{
	vector_each (target, &diagnosis->lacking_targets)
		target_list_add(&diagnosis->unfit_targets, *target);
	vector_each (row, &needs->rows)
		entries_each (entry, needs->file, requirement_container(needs, row))
			if ((role_of(row->reason) == ROLE_EXCUSED || row->is_link_input) &&
			    entry->target.kind != KIND_LTO_IR &&
			    target_fit(entry->target, sm) == FIT_NO)
				target_list_add(&diagnosis->unfit_targets, entry->target);
}

static uint32_t older_sm_for(uint32_t sm)
{
	struct target first = {.kind = KIND_CUBIN, .sm = sm / 10 * 10};
	return first.sm != sm && target_fit(first, sm) == FIT_YES ? first.sm : 0;
}

// Whether the file's inputs have PTX, so that a missing link is not for want of any.
static bool has_ptx_input(const struct file_verdict *result)
{
	const struct file_requirements *needs = result->needs;
	bool lacks_link = false;
	vector_each (row, &result->lacking)
		lacks_link |=
			container_may_be_linked(needs->file, requirement_container(needs, *row));
	vector_each (row, &needs->rows)
		if (lacks_link && row->is_link_input &&
		    container_has_kind(needs->file, requirement_container(needs, row), KIND_PTX))
			return true;
	return false;
}

static void find_miss(const struct file_verdict *result, uint32_t sm, struct diagnosis *diagnosis)
{
	const struct target *near = NULL; // the newest of the GPU's major version up to the GPU
	const struct target *oldest = NULL;
	const struct target *ptx = NULL;
	vector_each (target, &diagnosis->lacking_targets) {
		if (target->sm / 10 == sm / 10 && target->sm <= sm &&
		    target_fit(*target, sm) == FIT_NO && (!near || target->sm > near->sm))
			near = target;
		oldest = !oldest || target->sm < oldest->sm ? target : oldest;
		ptx = !ptx && target->kind == KIND_PTX ? target : ptx;
	}
	if (result->lost_in_link) {
		diagnosis->miss = MISS_LEFT_OUT;
	} else if (near) {
		diagnosis->miss = near->suffix == 'a' ? MISS_EXACT_TARGET : MISS_JETSON;
		diagnosis->near = *near;
	} else if (oldest && oldest->sm > sm) {
		diagnosis->miss = MISS_ALL_NEWER;
		diagnosis->near = *oldest;
	} else if (ptx) {
		diagnosis->miss = MISS_PTX_UNFIT;
		diagnosis->near = *ptx;
	} else {
		diagnosis->miss = has_ptx_input(result) ? MISS_INPUT_UNFIT : MISS_NO_PTX;
	}
}

static enum doubt doubt_of(const struct file_verdict *result, unsigned ceiling)
{
	const struct entry *entry = result->doubt.entry;
	if (ceiling && result->doubt.need.cuda > ceiling)
		return result->doubt.need.cause == NEED_CONCAT ? DOUBT_CONCAT
							       : DOUBT_DRIVER_UNKNOWN;
	if (entry->obfuscated || entry->broken)
		return DOUBT_UNREADABLE;
	if (entry->target.kind != KIND_CUBIN && entry->target.kind != KIND_PTX)
		return DOUBT_OTHER_KIND;
	if (result->needs->is_relocatable && entry->target.kind == KIND_PTX)
		return DOUBT_AWAITS_LINK;
	return result->is_relinked && (result->needs->file->lacks & LACKS_LINKS)
		       ? DOUBT_WHICH_IS_LINKED
		       : DOUBT_UNPROMISED;
}

static enum symptom symptom_of(const struct answer *answer, const struct file_verdict *result)
{
	if (result->verdict < VERDICT_PARTIAL || result->has_wrong_cpu)
		return SYMPTOM_NONE;
	if (answer->driver_fault)
		return SYMPTOM_NO_DEVICE;
	if (result->is_pruned_away)
		return SYMPTOM_NO_IMAGE;
	// The image loads without those kernels.
	if (result->lost_in_link)
		return SYMPTOM_NO_SYMBOL;
	if (result->has_missing || result->blocked.need.cause == NEED_CONCAT)
		return SYMPTOM_NO_IMAGE;
	if (result->blocked.need.cause == NEED_ISA)
		return SYMPTOM_NEW_PTX;
	return result->blocked.need.cause == NEED_ZSTD ? SYMPTOM_BAD_IMAGE : SYMPTOM_OLD_DRIVER;
}

// The toolkits that know the GPU, and whose code its driver runs.
static struct version_range usable_toolkits(const struct answer *answer, bool avoids_zstd)
{
	const struct architecture *architecture = architecture_of(answer->platform.sm);
	struct platform platform = answer->platform;
	if (answer->driver_fault)
		platform.driver = (struct driver){0};
	unsigned ceiling = platform_ceiling(&platform);
	unsigned by_driver = avoids_zstd || platform.driver.needs_own_toolkit
				     ? ceiling
				     : newest_toolkit_for_driver(ceiling);
	struct version_range range = {architecture ? architecture->first_toolkit : 0,
				      architecture ? architecture->last_toolkit : 0};
	if (ceiling && by_driver < newest_known_toolkit() &&
	    (!range.newest || by_driver < range.newest))
		range.newest = MAX(by_driver, range.oldest);
	return range;
}

static const struct gpu_span *span_for(const struct host_file *file,
				       const struct framework *framework, uint32_t sm)
{
	return framework && file->cpu == CPU_X86_64 && file->format == BINARY_ELF
		       ? framework_span(framework, sm)
		       : NULL;
}

// Of several pins under markers, all that may hold must lack it.
bool pinned_framework_lacks(const struct host_file *file, uint32_t sm)
{
	bool lacks = false;
	for (const struct dependency *pin = file->build ? file->build->dependencies : NULL; pin;
	     pin = pin->next) {
		const struct gpu_span *span = span_for(file, pin->framework, sm);
		if (!span || !pin->release || !dependency_may_hold(pin, file->format, file->cpu))
			continue;
		if (span_has(span, pin->release))
			return false;
		lacks = true;
	}
	return lacks;
}

static struct cure cure_of(const struct answer *answer, const struct file_verdict *result,
			   const struct diagnosis *diagnosis)
{
	const struct file_requirements *needs = result->needs;
	const struct architecture *architecture = architecture_of(answer->platform.sm);
	unsigned last = architecture ? architecture->last_driver : 0;
	bool doubts_driver = diagnosis->doubt == DOUBT_CONCAT;
	unsigned needed = MAX(result->blocked.need.cuda,
			      answer->driver_fault || doubts_driver ? result->need.cuda : 0);
	bool driver_would_do = !result->has_missing && !result->has_wrong_cpu &&
			       (needed || answer->driver_fault) && !(last && needed > last);
	struct cure cure = {.needs_arm = result->has_wrong_cpu,
			    .older_sm = older_sm_for(answer->platform.sm),
			    .avoids_zstd = result->blocked.entry &&
					   result->blocked.need.cause == NEED_ZSTD};
	if (result->verdict == VERDICT_NATIVE || needs->file->problems.count ||
	    result->is_pruned_away || needs->has_only_lto || result->has_working_copy ||
	    result->has_native_copy)
		return (struct cure){0};

	if (driver_would_do || answer->driver_fault)
		cure.driver =
			MAX(driver_would_do ? needed : 0,
			    architecture ? architecture->first_toolkit : newest_known_toolkit());
	cure.has_build = !driver_would_do || !answer->driver_fault;
	cure.needs_both = cure.has_build && answer->driver_fault;
	cure.toolkits = usable_toolkits(answer, cure.avoids_zstd);
	cure.is_nvidias = needs->library.is_nvidias;
	cure.framework = framework_of_file(needs->file);
	cure.is_packaged = needs->file->build && needs->file->build->kind != NODE_STATIC_LIBRARY;
	vector_each (row, &result->lacking)
		cure.may_dispatch |= result->verdict == VERDICT_PARTIAL && result->has_missing &&
				     !result->lost_in_link && (*row)->shape.generations == 1 &&
				     (*row)->reason == REASON_OWN_CODE &&
				     needs->library.rule == RULE_ORDINARY;
	// A framework's build takes no `f` target.
	struct target family = {diagnosis->near.sm, KIND_CUBIN, 'f'};
	if (diagnosis->miss == MISS_EXACT_TARGET && !cure.is_nvidias && !cure.framework &&
	    family.sm >= 100 && target_fit(family, answer->platform.sm))
		cure.family = family;
	return cure;
}

// The newest cubin has the kernels that this GPU would most likely be asked to run.
static const struct entry *entry_to_name(const struct host_file *file, size_t container)
{
	const struct entry *best = NULL;
	entries_each (entry, file, &file->containers.items[container]) {
		bool is_cubin = entry->target.kind == KIND_CUBIN;
		if (entry_is_readable_code(entry) &&
		    (!best || (is_cubin && (best->target.kind != KIND_CUBIN ||
					    entry->target.sm > best->target.sm))))
			best = entry;
	}
	return best;
}

// In file order.
static void name_kernels(const struct file_verdict *result, struct wants *wants,
			 struct diagnosis *diagnosis)
{
	const struct host_file *file = result->needs->file;
	AUTO_FREE index_list containers = {0};
	AUTO(names_release) struct names seen = {0};
	bool lacks_some = false;
	vector_each (row, &result->lacking)
		vector_each (index, &(*row)->containers)
			if (file->containers.items[*index].has_kernel == FACT_YES)
				vector_add(&containers, *index);
	vector_sort(&containers, index_compare);
	vector_each (index, &containers) {
		const struct entry *entry = entry_to_name(file, *index);
		const struct kernel_set *set = entry ? kernels_of(file, entry) : NULL;
		if (entry && !host_file_is_saved(file))
			want_kernels(wants, file, entry, WANT_NAMES);
		lacks_some |= entry && !set;
		for (size_t i = 0; set && i < set->count; i++)
			if (names_add_new(&seen, BYTES_IN(set->items[i].name->number)))
				vector_add(&diagnosis->kernels, set->items[i].name);
	}
	diagnosis->knows_kernels = diagnosis->kernels.count && !lacks_some;
}

void diagnoses_add(struct answer *answer, bool is_survey, struct wants *wants)
{
	vector_each (result, &answer->files) {
		struct diagnosis *diagnosis =
			result->has_kernels ? memory_array(1, sizeof(*diagnosis)) : NULL;
		if (!(result->diagnosis = diagnosis))
			continue;
		diagnosis->ceiling = platform_ceiling(&answer->platform);
		list_lacking(result, is_survey, wants, diagnosis);
		if (result->verdict == VERDICT_NONE)
			list_unfit(result->needs, answer->platform.sm, diagnosis);
		if (result->has_missing)
			find_miss(result, answer->platform.sm, diagnosis);
		if (result->verdict == VERDICT_UNCERTAIN && result->doubt.entry)
			diagnosis->doubt = doubt_of(result, diagnosis->ceiling);
		diagnosis->symptom = symptom_of(answer, result);
		diagnosis->cure = cure_of(answer, result, diagnosis);
		if (!is_survey && result->verdict == VERDICT_PARTIAL)
			name_kernels(result, wants, diagnosis);
	}
}

void diagnoses_release(struct answer *answer)
{
	vector_each (result, &answer->files) {
		if (!result->diagnosis)
			continue;
		free(result->diagnosis->lacking_targets.items);
		free(result->diagnosis->unfit_targets.items);
		free(result->diagnosis->kernels.items);
		free(result->diagnosis);
	}
}
