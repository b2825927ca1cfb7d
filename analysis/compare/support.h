// The GPUs that a build serves, and how that changes from one build to another.
#pragma once

#include "analysis/compare/pairing.h"
#include "analysis/verdict/verdict.h"

struct gpu_support {
	uint32_t sm;
	enum verdict verdict;	// with the driver that was named; none if there are no kernels
	unsigned oldest_driver; // whatever driver was named; 0 if none would do
	bool has_driver;	// with which the verdict is a yes
	bool is_beyond_driver;	// the one that was named does not run this GPU at all
};

struct support {
	const struct requirements *requirements;
	struct platform platform;	 // the driver that was named, and the targets to overlook
	VECTOR(struct gpu_support) gpus; // the same ones for every build
	// The oldest driver that loads all its cubins, and the PTX that every GPU needs; or 0.
	unsigned driver_floor;
};

#define AUTO_SUPPORT AUTO(support_release) struct support

// The requirements must outlive it. They are those of the whole build, whatever is overlooked: its
// code keeps the roles that it has.
void support_make(const struct requirements *requirements, struct platform platform,
		  struct wants *wants, struct support *support);
void support_release(struct support *support);

// Jetsons and GB10 exist only in Arm machines, so a build for x86 neither loses nor gains them.
bool has_machine_for(const struct model *model, uint32_t sm);

enum gpu_change { GPU_GAINED, GPU_LOST, GPU_NOW_JIT, GPU_NOW_NATIVE, GPU_CHANGES };

struct driver_change {
	uint32_t sm;
	unsigned before, after;
};

typedef VECTOR(const struct host_file *) file_refs;

struct gpu_changes {
	VECTOR(uint32_t) of[GPU_CHANGES];
	// Files that lost a GPU where the verdicts do not show it.
	file_refs losers;
	file_refs obstacles; // removed files that did not load on a GPU that is gained
	bool has_gain_by_target;
	VECTOR(struct driver_change) drivers; // for the GPUs that both serve
};

// A GPU is lost when code that loaded on it no longer does, whatever the verdicts. `column` is that
// of `after` in the pairing, whose first is `before`.
void support_compare(const struct support *before, const struct support *after,
		     const struct pairing *pairing, size_t column, struct wants *wants,
		     struct gpu_changes *changes);
void gpu_changes_release(struct gpu_changes *changes);
