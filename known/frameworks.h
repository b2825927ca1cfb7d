// The frameworks that other packages are built on.
#pragma once

#include "known/libraries.h"

// If its __init__.py has this text, it loads these libraries by their paths, which puts them ahead
// of any setting. Releases and builds differ in this, so the source is asked and not the version.
struct preload_sign {
	const char *text;
	const char *const *stems; // NULL for all of CUDA's
};

// GPUs that only some of its wheels on PyPI serve, on x86-64 Linux. These are hints, and never
// change a verdict. docs/no-kernel-image.md says how they were found.
struct gpu_span {
	uint32_t sms[4];
	unsigned added_in, dropped_in; // its releases, as VERSIONs; 0 for none
	const char *last;	       // before it was dropped
	unsigned oldest_driver;	       // of `last`
};

struct framework {
	const char *name;
	const char *const *projects;  // as pip knows it; the first is the one to install
	const char *package;	      // as Python imports it
	const char *const *libraries; // the stems of its own, which its extensions link
	const char *targets_variable; // that an extension's build takes its targets from

	// Importing it loads these from its library folder. Its preloads follow the first.
	const char *library_folder;
	const char *const *first_libraries;
	struct preload_sign preloads[2];

	struct gpu_span spans[8];
};

extern const struct frameworks {
	const struct framework *items;
	size_t count;
} all_frameworks;
// These give NULL for none.
const struct framework *framework_of_library(const char *path);
const struct framework *framework_of_project(struct bytes name);
const struct gpu_span *framework_span(const struct framework *framework, uint32_t sm);
