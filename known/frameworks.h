// The frameworks that other packages are built on.
#pragma once

#include "known/libraries.h"

// If its __init__.py has this text, it loads these libraries by their paths, which puts them ahead
// of any setting. Releases and builds differ in this, so the source is asked and not the version.
struct preload_sign {
	const char *text;
	const char *const *stems; // NULL for all of CUDA's
};

// The releases on PyPI, for x86-64 Linux, that serve some GPUs. These are hints, and never change a
// verdict. docs/maintainers/rules.md says how they were found.
struct gpu_span {
	uint32_t sms[4];
	unsigned added_in, dropped_in; // as VERSIONs; 0 for none
};

// A release that a cure may name: the newest, or the last before a GPU or a driver was dropped.
struct framework_release {
	const char *version; // NULL for the newest
	unsigned number, oldest_driver;
	const char *variant; // in the project's own index, of the build that is like PyPI's
};

// When a build for the CPU is no sign of a mistake.
enum cpu_build {
	CPU_BUILD_IS_A_FAULT,
	CPU_BUILD_BESIDE_FRAMEWORK, // some other package brings it along
	CPU_BUILD_BESIDE_KERNELS,   // packages use it for small helper models
};

struct framework {
	const char *name;
	const char *const *projects;	 // as pip knows it; the first is the one to install
	const char *const *cpu_projects; // the same for the CPU, where that has another name
	const char *const *companions;	 // extensions that are released with it, in both kinds
	const char *const *plugins;	 // that hold its CUDA code, and must have its version
	const char *for_cuda;		 // what to give pip for a CUDA build, or NULL
	const char *index;		 // its own, up to the variant; or NULL
	enum cpu_build cpu_build;
	const char *package;	      // as Python imports it
	const char *const *libraries; // the stems of its own, which its extensions link
	const char *const *symbols;   // how their names start; in C++, their outer namespace
	const char *version_file;     // in its package, and in its companions'
	const char *targets_variable; // that an extension's build takes its targets from

	// Importing it loads these from its library folder. Its preloads follow the first.
	const char *library_folder;
	const char *const *first_libraries;
	struct preload_sign preloads[2];

	struct gpu_span spans[8];
	struct framework_release releases[5]; // the newest first
};

// A package that picks among its copies for CUDA versions in another way than by the framework's
// very version.
struct copy_picker {
	const char *project;
	unsigned takes_nearest_from; // from this release on, any of the same major version will do
	const char *variable;	     // that names the version to take, as in 126
};

extern const struct frameworks {
	const struct framework *items;
	size_t count;
} all_frameworks;
// These give NULL for none.
const struct framework *framework_of_library(const char *path);
const struct framework *framework_of_project(const char *project);
const struct framework *framework_of_companion(const char *project);
const struct framework *framework_of_plugin(const char *project);
const struct copy_picker *copy_picker_of(const char *project);
const struct gpu_span *framework_span(const struct framework *framework, uint32_t sm);

bool framework_owns_symbol(const struct framework *framework, const char *symbol);
bool span_has(const struct gpu_span *span, unsigned release);

// A package that requires it loads NVIDIA's wheels by their paths, ahead of the system's libraries.
#define LIBRARY_FINDER "cuda-pathfinder"

struct project_name {
	char text[96];
};

// As pip compares names: without case, and with "_" and "." as "-". Empty unless it is a valid one.
struct project_name project_name(struct bytes name);
