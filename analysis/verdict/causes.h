// The few causes behind all that fails, on all the GPUs together. A cause hides those that its cure
// would cure too.
#pragma once

#include "analysis/verdict/check.h"

enum cause_kind {
	CAUSE_FINDING, // which has its own kind
	CAUSE_SHADOWED_PACKAGE,
	CAUSE_PINNED_FRAMEWORK, // a wheel requires a release that lacks the GPU
	// Of a file's own verdict.
	CAUSE_UNREAD,
	CAUSE_WRONG_CPU,
	CAUSE_PRUNED,
	CAUSE_NO_CODE,
	CAUSE_DRIVER,
	CAUSE_WRONG_COPY,
	CAUSE_DOUBT,
	CAUSE_JIT,
};

typedef VECTOR(const struct gpu_check *) gpu_refs;

struct cause {
	enum cause_kind kind;
	enum verdict effect;	      // the worst of it and what it hides
	const struct host_file *file; // the first that it concerns, or NULL
	const struct gpu_check *gpu;  // the first; NULL if it holds on any
	const struct file_verdict *result;
	const struct finding *finding;
	const struct shadowing *shadowing;
	const struct dependency *pin;

	gpu_refs gpus;			       // empty for any
	MAP(const struct host_file *) files;   // with this very cause
	MAP(const struct node *) other_builds; // with it, or with one that it hides
	MAP(const char *) libraries;	       // that are missing, or that win from one folder
	unsigned driver;		       // that would do for all of them
	uint64_t ptx_bytes;		       // that the driver must compile

	// Of a framework, the release to install in its place, or NULL.
	const struct framework *framework;
	const struct framework_release *release;
	unsigned least_release; // that serves the GPUs, if the one here is older; or 0
};

typedef VECTOR(struct cause) cause_list;

// The worst first. They must not outlive the check.
void causes_find(const struct check *check, cause_list *causes);
void causes_release(cause_list *causes);

// Whether another build would do in place of another driver.
static inline bool cause_may_keep_driver(const struct cause *cause)
{
	vector_each (gpu, &cause->gpus)
		if ((*gpu)->answer.driver_fault)
			return false;
	return true;
}

// What an answer is about: a framework with CUDA, or else the largest of a project's own files.
const struct host_file *check_leading_file(const struct check *check);
