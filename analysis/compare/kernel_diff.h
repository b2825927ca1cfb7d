// Kernels added, removed and changed between two builds, target by target. Names are compared
// with their unstable parts masked.
#pragma once

#include "analysis/compare/pairing.h"
#include "model/demangler.h"
#include "model/selection.h"

enum kernel_measure { MEASURE_CODE, MEASURE_REGISTERS, MEASURE_STACK, MEASURE_SPILLS, MEASURES };

struct kernel_change {
	const struct kernel *before, *after; // one is NULL for a kernel that was added or removed
	const struct entry *entries[2];	     // that hold those
	const struct host_file *old_file;    // or NULL
	const struct host_file *file;	     // the new one, if there is one
	struct target target;
	uint32_t rise; // in a list of those that are worse
};

typedef VECTOR(struct kernel_change) kernel_change_list;
typedef VECTOR(const struct kernel_change *) change_refs;

static inline const struct name *kernel_change_name(const struct kernel_change *change)
{
	return (change->after ? change->after : change->before)->name;
}

struct kernel_counts {
	struct target target;
	size_t paired, added, removed, changed; // `paired` includes `changed`
	bool other_code_changed;		// device functions or variables
	bool is_incomplete;			// an entry could not be read
};

struct kernel_diff {
	kernel_change_list added, removed, changed; // the largest change in code first
	change_refs largest_added, largest_removed, most_changed;
	// By measure: the cubins' kernels where it rose, most first. A new one that spills counts.
	kernel_change_list worse[MEASURES];
	bool lacks[MEASURES]; // some kernel does not state it, or no cubin's was compared
	VECTOR(struct kernel_counts) targets;
	VECTOR(bool) row_has_change; // for each row of the pairing
	size_t uncompared;	     // libraries that have no target in both builds
};

struct kernel_choice {
	const struct selection *selection;
	word_list patterns;
	struct demangling_job *demangling;
};

// Compares the first column with `build`. Both need their kernels, with
// WANT_CODE. A target that only one side has is no news about kernels, and is left out.
void kernel_diff_make(const model_list *models, const struct pairing *pairing, size_t build,
		      const struct kernel_choice *choice, struct kernel_diff *diff);
// Fills the three short lists, with about `top` kernels each; 0 for the usual number, and SIZE_MAX
// for every kernel in every target.
void kernel_diff_rank(struct kernel_diff *diff, size_t top);
bool kernel_diff_is_empty(const struct kernel_diff *diff);
void kernel_diff_release(struct kernel_diff *diff);

static inline size_t kernel_diff_count(const struct kernel_diff *diff)
{
	return diff->added.count + diff->removed.count + diff->changed.count;
}

static inline bool kernel_diff_has_row(const struct kernel_diff *diff, size_t row)
{
	return row < diff->row_has_change.count && diff->row_has_change.items[row];
}

#define MEASURE_UNKNOWN UINT32_MAX // as STACK_UNKNOWN and SPILLS_UNKNOWN

// 0 for no kernel.
static inline uint32_t kernel_measure_of(const struct kernel *kernel, enum kernel_measure measure)
{
	if (!kernel)
		return 0;
	return (uint32_t[MEASURES]){kernel->code_bytes, kernel->registers, kernel->stack_bytes,
				    kernel->marks.spills}[measure];
}

// How far a measure moved, up or down.
static inline uint32_t kernel_change_size(const struct kernel_change *change,
					  enum kernel_measure measure)
{
	uint32_t before = kernel_measure_of(change->before, measure);
	uint32_t after = kernel_measure_of(change->after, measure);
	return MAX(before, after) == MEASURE_UNKNOWN ? 0 : MAX(before, after) - MIN(before, after);
}
