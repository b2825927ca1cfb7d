#include "analysis/compare/kernel_diff.h"

#include "fatbin/kernel_name.h"

struct record {
	uint32_t key; // the number of its masked name
	const struct kernel *kernel;
	const struct entry *entry;
};

// One target of one file.
struct side {
	VECTOR(struct record) records; // by key, then by content
	uint64_t other_hash;
	bool is_incomplete;
};

struct comparer {
	struct kernel_diff *diff;
	const word_list *patterns;
	struct demangler demanglers[2]; // for each build
	bool has_paired_cubins;
	struct names masked;
	VECTOR(uint32_t) keys[2]; // plus one, by the number of a name in each build
	struct buffer scratch;
};

static uint32_t key_of(struct comparer *comparer, size_t build, const struct name *name)
{
	while (comparer->keys[build].count <= name->number)
		if (!vector_add(&comparer->keys[build], 0))
			return 0;
	uint32_t *key = &comparer->keys[build].items[name->number];
	if (!*key) {
		kernel_name_mask(name_bytes(name), &comparer->scratch);
		const struct name *masked =
			names_add(&comparer->masked, buffer_view(&comparer->scratch));
		*key = masked ? masked->number + 1 : 0;
	}
	return *key;
}

static int compare_contents(const struct kernel *a, const struct kernel *b)
{
	// The length of PTX follows that of the names in it, so its hash alone counts.
	uint64_t left[] = {a->code_hash, a->registers, a->shared_bytes, a->stack_bytes,
			   a->constant_bytes};
	uint64_t right[] = {b->code_hash, b->registers, b->shared_bytes, b->stack_bytes,
			    b->constant_bytes};
	for (size_t i = 0; i < COUNT_OF(left); i++)
		if (left[i] != right[i])
			return COMPARE(left[i], right[i]);
	return 0;
}

static int compare_records(const void *a, const void *b)
{
	const struct record *left = a;
	const struct record *right = b;
	return IN_TURN(COMPARE(left->key, right->key),
		       compare_contents(left->kernel, right->kernel),
		       strcmp(left->kernel->name->text, right->kernel->name->text));
}

static void gather(struct comparer *comparer, size_t build, const struct host_file *file,
		   struct target target, struct side *side)
{
	if (!file)
		return;
	bool has_loadable = host_file_has_loadable(file);
	side->is_incomplete = file->problems.count > 0;
	vector_each (entry, &file->entries) {
		if (!target_equal(entry->target, target) ||
		    (has_loadable && !container_is_loadable(container_of(file, entry))))
			continue;
		const struct kernel_set *set = kernels_of(file, entry);
		side->is_incomplete |= !set;
		if (!set)
			continue;
		side->other_hash += comparer->patterns->count ? 0 : set->other_hash;
		vector_each (kernel, set)
			if (kernel_matches(&comparer->demanglers[build], kernel->name,
					   comparer->patterns))
				vector_add(&side->records,
					   (struct record){key_of(comparer, build, kernel->name),
							   kernel, entry});
	}
	vector_sort(&side->records, compare_records);
}

// The records that share a name: one kernel may be in several containers.
struct copies {
	const struct record *items;
	size_t count;
};

static struct copies take_copies(const struct side *side, size_t *at, uint32_t key)
{
	size_t start = *at;
	while (*at < side->records.count && side->records.items[*at].key == key)
		++*at;
	return (struct copies){*at > start ? side->records.items + start : NULL, *at - start};
}

// The first copy whose content the other side lacks, or NULL.
static const struct record *first_unmatched(struct copies own, struct copies other)
{
	size_t at = 0;
	vector_each (record, &own) {
		while (at < other.count &&
		       compare_contents(other.items[at].kernel, record->kernel) < 0)
			at++;
		if (at == other.count || compare_contents(other.items[at].kernel, record->kernel))
			return record;
	}
	return NULL;
}

// Copies whose names differ until they are masked are kernels of different source files.
static size_t count_names(struct copies copies)
{
	AUTO_FREE index_list numbers = {0};
	if (copies.count < 2)
		return copies.count;
	vector_each (record, &copies)
		vector_add(&numbers, record->kernel->name->number);
	vector_sort(&numbers, index_compare);
	size_t count = 1;
	for (size_t i = 1; i < numbers.count; i++)
		count += numbers.items[i] != numbers.items[i - 1];
	return count;
}

static struct kernel_change between(struct kernel_change change, const struct record *before,
				    const struct record *after)
{
	change.before = before ? before->kernel : NULL;
	change.after = after ? after->kernel : NULL;
	change.entries[0] = before ? before->entry : NULL;
	change.entries[1] = after ? after->entry : NULL;
	return change;
}

static void compare_copies(struct kernel_diff *diff, struct copies before, struct copies after,
			   struct kernel_change change, struct kernel_counts *counts)
{
	const struct record *was = first_unmatched(before, after);
	const struct record *is = first_unmatched(after, before);
	size_t had = count_names(before);
	size_t has = count_names(after);
	if (has > had && is)
		counts->added += vector_add(&diff->added, between(change, NULL, is));
	else if (has < had && was)
		counts->removed += vector_add(&diff->removed, between(change, was, NULL));
	else if (was || is)
		counts->changed += vector_add(
			&diff->changed, between(change, was ?: before.items, is ?: after.items));
	counts->paired += before.count && after.count;
}

static const struct record *largest_copy(struct copies copies, enum kernel_measure measure)
{
	const struct record *largest = copies.items;
	vector_each (record, &copies)
		if (kernel_measure_of(record->kernel, measure) >
		    kernel_measure_of(largest->kernel, measure))
			largest = record;
	return largest;
}

static void find_rises(struct kernel_diff *diff, struct copies before, struct copies after,
		       struct kernel_change change)
{
	for (enum kernel_measure measure = MEASURE_REGISTERS; measure < MEASURES; measure++) {
		change = between(change, largest_copy(before, measure),
				 largest_copy(after, measure));
		uint32_t was = kernel_measure_of(change.before, measure);
		uint32_t is = kernel_measure_of(change.after, measure);
		change.rise = is - was;
		// A stack is unknown when it has no bound, which is a fact about the kernel.
		if (measure == MEASURE_SPILLS && MAX(was, is) == MEASURE_UNKNOWN)
			diff->lacks[measure] = true;
		else if (is > was && (change.before || measure == MEASURE_SPILLS))
			vector_add(&diff->worse[measure], change);
		else if (is == MEASURE_UNKNOWN && change.before)
			diff->lacks[measure] |= first_unmatched(after, before) != NULL;
	}
}

static struct kernel_counts *counts_for(struct kernel_diff *diff, struct target target)
{
	vector_each (counts, &diff->targets)
		if (target_equal(counts->target, target))
			return counts;
	return vector_add(&diff->targets, (struct kernel_counts){.target = target})
		       ? vector_last(&diff->targets)
		       : NULL;
}

static uint32_t key_at(const struct side *side, size_t at)
{
	return at < side->records.count ? side->records.items[at].key : UINT32_MAX;
}

static void compare_target(struct comparer *comparer, const struct host_file *old,
			   const struct host_file *new, struct target target, const bool whole[2])
{
	AUTO_FREE struct side before = {0};
	AUTO_FREE struct side after = {0};
	struct kernel_counts *counts = counts_for(comparer->diff, target);
	if (!counts)
		return;
	gather(comparer, 0, old, target, &before);
	gather(comparer, 1, new, target, &after);
	before.is_incomplete |= !old && !whole[0];
	after.is_incomplete |= !new && !whole[1];
	bool is_incomplete = before.is_incomplete || after.is_incomplete;
	counts->is_incomplete |= is_incomplete;
	counts->other_code_changed |=
		old && new && !is_incomplete &&before.other_hash != after.other_hash;

	for (size_t i = 0, j = 0; i < before.records.count || j < after.records.count;) {
		uint32_t key = MIN(key_at(&before, i), key_at(&after, j));
		struct copies was = take_copies(&before, &i, key);
		struct copies is = take_copies(&after, &j, key);
		// What was not read must not show as removed, or as added.
		if ((is.count < was.count && after.is_incomplete) ||
		    (was.count < is.count && before.is_incomplete))
			continue;
		struct kernel_change change = {
			.old_file = old, .file = new ?: old, .target = target};
		compare_copies(comparer->diff, was, is, change, counts);
		if (target.kind == KIND_CUBIN && is.count)
			find_rises(comparer->diff, was, is, change);
		comparer->has_paired_cubins |= target.kind == KIND_CUBIN && was.count && is.count;
	}
}

static void list_targets(const struct host_file *file, const struct selection *selection,
			 target_list *targets)
{
	for (size_t i = 0; file && i < file->entries.count; i++) {
		struct target target = file->entries.items[i].target;
		if ((target.kind == KIND_CUBIN || kind_is_ptx_text(target.kind)) &&
		    selection_has(selection, target))
			target_list_add(targets, target);
	}
}

// Machine code before PTX, whose "code" is only text.
static int compare_changes(const void *a, const void *b)
{
	const struct kernel_change *left = a;
	const struct kernel_change *right = b;
	if (left->target.kind != right->target.kind)
		return target_compare(left->target, right->target);
	for (enum kernel_measure measure = 0; measure < MEASURES; measure++)
		if (kernel_change_size(left, measure) != kernel_change_size(right, measure))
			return COMPARE(kernel_change_size(right, measure),
				       kernel_change_size(left, measure));
	int order = strcmp((left->after ? left->after : left->before)->name->text,
			   (right->after ? right->after : right->before)->name->text);
	return IN_TURN(order ? order : target_compare(left->target, right->target),
		       strcmp(left->file->node->path, right->file->node->path));
}

static int compare_rises(const void *a, const void *b)
{
	return IN_TURN(COMPARE(((const struct kernel_change *)b)->rise,
			       ((const struct kernel_change *)a)->rise),
		       compare_changes(a, b));
}

static int compare_counts(const void *a, const void *b)
{
	return target_compare(((const struct kernel_counts *)a)->target,
			      ((const struct kernel_counts *)b)->target);
}

void kernel_diff_make(const model_list *models, const struct pairing *pairing, size_t build,
		      const struct kernel_choice *choice, struct kernel_diff *diff)
{
	const struct selection *selection = choice->selection;
	struct comparer comparer = {
		diff, &choice->patterns,
		.demanglers = {{.job = choice->demangling}, {.job = choice->demangling}}};
	const bool whole[] = {!model_has_errors(models->items[0]),
			      !model_has_errors(models->items[build])};
	for (size_t row = 0; row < pairing_rows(pairing); row++) {
		const struct host_file *old = pairing_row(pairing, row)[0];
		const struct host_file *new = pairing_row(pairing, row)[build];
		AUTO_FREE target_list had = {0};
		AUTO_FREE target_list has = {0};
		list_targets(old, selection, &had);
		list_targets(new, selection, &has);
		bool is_compared = !had.count;
		size_t changes = kernel_diff_count(diff);
		vector_each (target, old ? &had : &has)
			if (!old || !new || target_list_has(&has, *target)) {
				compare_target(&comparer, old, new, *target, whole);
				is_compared = true;
			}
		diff->uncompared += !is_compared;
		vector_add(&diff->row_has_change, kernel_diff_count(diff) > changes);
	}
	vector_sort(&diff->added, compare_changes);
	vector_sort(&diff->removed, compare_changes);
	vector_sort(&diff->changed, compare_changes);
	vector_sort(&diff->targets, compare_counts);
	for (enum kernel_measure measure = MEASURE_REGISTERS; measure < MEASURES; measure++) {
		diff->lacks[measure] |= !comparer.has_paired_cubins || diff->uncompared;
		vector_sort(&diff->worse[measure], compare_rises);
	}
	array_each (demangler, comparer.demanglers)
		demangler_release(demangler);
	names_release(&comparer.masked);
	free(comparer.keys[0].items);
	free(comparer.keys[1].items);
	buffer_release(&comparer.scratch);
}

bool kernel_diff_is_empty(const struct kernel_diff *diff)
{
	vector_each (counts, &diff->targets)
		if (counts->other_code_changed)
			return false;
	return !kernel_diff_count(diff);
}

void kernel_diff_release(struct kernel_diff *diff)
{
	free(diff->largest_added.items);
	free(diff->largest_removed.items);
	free(diff->most_changed.items);
	free(diff->added.items);
	free(diff->removed.items);
	free(diff->changed.items);
	array_each (list, diff->worse)
		free(list->items);
	free(diff->targets.items);
	free(diff->row_has_change.items);
	*diff = (struct kernel_diff){0};
}
