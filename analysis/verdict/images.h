// Which image of a container a GPU and driver would load. docs/compatibility.md states the rules.
#pragma once

#include "known/gpus.h"
#include "model/model.h"

struct platform {
	uint32_t sm;
	struct driver driver;		   // zeroed: the newest that supports the GPU
	bool has_arm_host;		   // the GPU was named, and exists only in Arm machines
	const target_list *without;	   // targets to overlook, to ask "what if"; may be NULL
	bool takes_no_ptx, takes_no_cubin; // as the driver's variables can make it
};

static inline bool is_overlooked(const target_list *without, struct target target)
{
	return without && target_list_has(without, target);
}

enum fit {
	FIT_NO,
	FIT_DOUBTFUL, // NVIDIA does not promise it, or reports conflict
	FIT_YES,
};

// Whether code for `target` can serve a GPU, drivers aside.
enum fit target_fit(struct target target, uint32_t sm);

// The same for an entry and a driver, whose releases decide a few cases.
enum fit entry_fit(const struct entry *entry, const struct platform *platform);

// Best first.
enum outcome {
	OUTCOME_NATIVE,
	OUTCOME_JIT,
	OUTCOME_DOUBTFUL,
	OUTCOME_BLOCKED, // an image suits the GPU, but not the driver
	OUTCOME_MISSING,
};

enum need_cause { NEED_TOOLKIT, NEED_ISA, NEED_ZSTD, NEED_CONCAT, NEED_RUNTIME };

// The oldest driver that can load an entry, as a CUDA version; 0 if nothing is known.
struct driver_need {
	unsigned cuda;
	enum need_cause cause;
};

// A cubin's toolkit counts only once the model knows it.
struct driver_need entry_driver_need(const struct entry *entry, const struct driver *driver);

struct image_choice {
	enum outcome outcome;
	const struct entry *entry; // NULL when missing
	struct driver_need need;
};

// Makes the choice need at least that, which the platform's driver may then lack.
void image_choice_require(struct image_choice *choice, struct driver_need need,
			  const struct platform *platform);

struct image_choice image_choose(const struct host_file *file, const struct container *container,
				 const struct platform *platform);

// Whether the driver would take it, of its container's images. Any is taken by a GPU numbered 0.
bool image_is_chosen(const struct host_file *file, const struct entry *entry,
		     const struct platform *platform);

// The oldest driver for what this toolkit made.
unsigned driver_for_toolkit(unsigned toolkit, const struct driver *driver);

// The newest CUDA version that the platform can have; 0 when it has no limit.
unsigned platform_ceiling(const struct platform *platform);
// Thor calls itself 10.1 or 11.0, by the driver. Gives the number that a named driver would use.
struct platform platform_settled(struct platform platform);
