// Why a file does not load natively, and what would cure that: codes with their operands.
#pragma once

#include "analysis/verdict/verdict.h"

// Why none of the lacking containers' targets fits.
enum miss {
	MISS_NONE,
	MISS_EXACT_TARGET, // `near` ends in a
	MISS_JETSON,	   // `near` would fit by its number
	MISS_ALL_NEWER,	   // `near` is the oldest
	MISS_PTX_UNFIT,	   // `near` is that PTX
	MISS_NO_PTX,
	MISS_LEFT_OUT,	  // by the device link
	MISS_INPUT_UNFIT, // so the driver cannot link again
};

enum doubt {
	DOUBT_NONE,
	DOUBT_DRIVER_UNKNOWN, // newer than our tables
	DOUBT_CONCAT,
	DOUBT_UNREADABLE,
	DOUBT_OTHER_KIND,
	DOUBT_AWAITS_LINK,
	DOUBT_WHICH_IS_LINKED,
	DOUBT_UNPROMISED,
};

// What a program would be told.
enum symptom {
	SYMPTOM_NONE,
	SYMPTOM_NO_DEVICE,
	SYMPTOM_NO_IMAGE,
	SYMPTOM_NO_SYMBOL,
	SYMPTOM_OLD_DRIVER,
	SYMPTOM_NEW_PTX,
	SYMPTOM_BAD_IMAGE
};

struct cure {
	// A driver from this CUDA version on would do; with `needs_both`, only with another build.
	unsigned driver;
	bool has_build, needs_both;
	struct version_range toolkits;	   // of such a build; `newest` is 0 if there is no limit
	bool is_nvidias;		   // so the user cannot build it
	const struct framework *framework; // whose build it goes through, or NULL
	bool is_packaged;		   // so only its framework can tell how it is built
	bool needs_arm, avoids_zstd;
	bool may_dispatch; // what lacks an image is for one generation, so it may be meant that way
	uint32_t older_sm; // the first of the GPU's generation, if its cubins would do too; or 0
	struct target family; // an `f` target that has what `near` has; its kind is 0 if none
};

struct diagnosis {
	size_t lacking; // containers with kernels
	target_list lacking_targets;
	target_list unfit_targets; // for the verdict none: also those of excused containers
	enum miss miss;
	struct target near;
	enum doubt doubt;
	unsigned ceiling; // the newest CUDA version that the platform can have, or 0
	enum symptom symptom;
	struct cure cure;
	name_list kernels; // the distinct ones without an image, if `knows_kernels`
	bool knows_kernels;
};

// For each file that has kernels. A survey decodes less, and names no kernels.
void diagnoses_add(struct answer *answer, bool is_survey, struct wants *wants);
void diagnoses_release(struct answer *answer);

// Whether the file's wheel pins a release of a framework that has no code for the GPU.
bool pinned_framework_lacks(const struct host_file *file, uint32_t sm);
