// A Python package with native files, as one of those that are installed together. Only check asks
// for these, and snapshots do not keep them.
#pragma once

#include "base/text.h"
#include "model/node.h"

enum installer { INSTALLER_PIP, INSTALLER_UV, INSTALLER_CONDA, INSTALLER_NONE };

struct package {
	// These two hold nothing that a shell would take as more than text.
	struct project_name project;
	char version[64]; // without "+cu128"; may be empty
	char variant[16]; // that "cu128", if the distribution has it; PyPI's do not
	enum installer installer;
	struct dependency *requires;
	bool finds_wheels; // it requires LIBRARY_FINDER

	size_t stack; // the same for all that one Python imports; 0 if it was not read whole
	const struct framework *framework; // that it is, or NULL
	const struct package *base; // the framework in its stack that it is built on, or NULL
	bool extends_base;	    // it links that, or is released with it

	unsigned stated_cuda; // by its version file or its name, as a VERSION; or 0
	bool states_minor;
	bool is_for_amd;
	unsigned chosen_cuda; // by its copy picker's variable, or 0

	// By its files.
	bool has_code, uses_cuda;
	uint32_t linked_cuda; // a bit for each major version of the runtime

	bool is_left_over; // see scan/builds/leftovers.h
};

// Imports from the framework that the one in its stack does not offer.
struct unmet_symbols {
	size_t count;
	const char *first;
	bool is_other_abi;
};

// Another distribution's RECORD lists the file too, with other contents.
struct overwriting {
	const struct package *loser; // NULL if there is none
	bool is_unclear;	     // which of the two won
};

// As a VERSION; 0 if it is not known.
static inline unsigned package_cuda(const struct package *package)
{
	return package->stated_cuda
		       ?: package->linked_cuda
			  ? 100U * (unsigned)__builtin_ctz(package->linked_cuda)
			  : 0;
}

// It may be NULL.
static inline bool package_is_nvidias(const struct package *package)
{
	return package && text_starts_with(package->project.text, "nvidia");
}

static inline bool package_is_for_cpu(const struct package *package)
{
	return !package->has_code && !package->uses_cuda && !package->stated_cuda;
}

// Whether its releases go with those of that framework. Either may be NULL.
static inline bool package_follows(const struct package *package, const struct package *framework)
{
	if (!package || !framework || package->base != framework)
		return false;
	for (const struct dependency *pin = package->requires; pin; pin = pin->next)
		if (pin->framework == framework->framework && strstr(pin->requirement, "=="))
			return true;
	return framework_of_companion(package->project.text);
}
