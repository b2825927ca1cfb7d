// Does a build hold exactly these targets? Unlike a verdict, it never lets one target stand in
// for another.
#pragma once

#include "analysis/conclusion.h"
#include "analysis/rules/requirements.h"

struct verify_request {
	target_list targets;
	struct rules rules;
	bool any;   // one container in each operand is enough
	bool exact; // targets that were not asked for fail too
};

enum presence { PRESENT, PARTLY_PRESENT, MISSING };

struct target_result {
	struct target target;
	enum presence presence;
	size_t containers;    // loadable ones that have it
	size_t lacking;	      // required ones with a kernel that do not
	bool is_only_nvidias; // only NVIDIA's static libraries have it, and the file's own code not
	bool fails;
};

struct file_verification {
	const struct file_requirements *needs;
	VECTOR(struct target_result) results;
	target_list held, unexpected;
	bool counts; // false for a file without kernels, or an excused one, among others
	bool fails;
};

// For one path of the command line that has device code, or a problem.
struct operand_verification {
	const struct node *node;
	enum conclusion conclusion;
};

// Over all the files.
struct verify_totals {
	size_t counted, failing;
	bool has_gap; // a file that counts lacks some target somewhere
	// The targets that fail: in whole files, in parts of files, or in both ways.
	target_list absent, partial, mixed;
	target_list only_nvidias; // that the main code has only by what was linked into it
};

struct verification {
	struct verify_totals totals;
	struct requirements requirements;
	VECTOR(struct file_verification) files;
	VECTOR(struct operand_verification) operands;
	enum conclusion conclusion;
};

void verification_make(const struct model *model, const struct verify_request *request,
		       struct wants *wants, struct verification *verification);
void verification_release(struct verification *verification);

// The newest toolkit that made any of the model's code, which must know its toolkits; or 0.
unsigned newest_toolkit_in(const struct model *model);
