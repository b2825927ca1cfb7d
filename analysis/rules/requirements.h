// The table of requirements: a role for each file and container, with the reason for it. It is the
// same for every GPU, and check, verify, diff, size and jit all read it. docs/maintainers/rules.md
// states the rules.
#pragma once

#include "analysis/rules/libraries.h"
#include "analysis/rules/shape.h"
#include "model/wants.h"

// What it means when something has no image for a GPU.
enum role {
	ROLE_REQUIRED,	 // a container: its file fails, wholly or in part
	ROLE_ONE_OF,	 // nothing, while another of its set serves
	ROLE_LINK_INPUT, // a container: its kernels are missing from the linked one
	ROLE_MAIN,	 // a file: its build fails
	ROLE_LINKED,	 // a file: its build fails in part
	ROLE_SIDE,	 // a file: its build fails if it is used
	ROLE_EXCUSED,	 // an exception, which the answer names
	ROLE_IGNORED,
};

// Each reason, and the role that it gives. view/words/reasons.c has the words.
#define REASONS(X)                                                                                 \
	/* Containers. */                                                                          \
	X(OWN_CODE, ROLE_REQUIRED)                                                                 \
	X(STRICT, ROLE_REQUIRED)                                                                   \
	X(MOSTLY_SUFFIXED, ROLE_REQUIRED)                                                          \
	X(NOTHING_ELSE, ROLE_REQUIRED)                                                             \
	X(NVIDIA_CORE, ROLE_REQUIRED)                                                              \
	X(DISPATCHER_CORE, ROLE_REQUIRED)                                                          \
	X(ONE_GPU_EACH, ROLE_ONE_OF)                                                               \
	X(SUFFIXED, ROLE_EXCUSED)	   /* a whole file too */                                  \
	X(NVIDIA_SINGLE_GPU, ROLE_EXCUSED) /* a whole member of a static library too */            \
	X(DISPATCHER_SINGLE_GPU, ROLE_EXCUSED)                                                     \
	X(BARE_IN_DATA, ROLE_EXCUSED)                                                              \
	X(LTO_ONLY, ROLE_EXCUSED)                                                                  \
	X(LINK_INPUT, ROLE_LINK_INPUT)                                                             \
	X(SINGLE_GPU_INPUT, ROLE_IGNORED)                                                          \
	X(NO_IMAGES, ROLE_IGNORED)                                                                 \
	/* Files. */                                                                               \
	X(ALONE, ROLE_MAIN)                                                                        \
	X(NAMED_FOR_BUILD, ROLE_MAIN)                                                              \
	X(TOP_LEVEL, ROLE_MAIN)                                                                    \
	X(NO_BETTER_MAIN, ROLE_MAIN)                                                               \
	X(LINKED_BY_MAIN, ROLE_LINKED)                                                             \
	X(NOT_LINKED, ROLE_SIDE)                                                                   \
	X(OPTIONAL_BY_USER, ROLE_EXCUSED)                                                          \
	X(OPTIONAL_BY_TABLE, ROLE_EXCUSED)                                                         \
	X(OTHER_CUDA, ROLE_EXCUSED)                                                                \
	X(COMPILER_INPUT, ROLE_EXCUSED)                                                            \
	X(SHADOWED, ROLE_IGNORED)                                                                  \
	X(NO_KERNELS, ROLE_IGNORED)                                                                \
	/* Sets of files. */                                                                       \
	X(NAMED_FOR_GPU, ROLE_ONE_OF)                                                              \
	X(BARE_CUBIN, ROLE_ONE_OF)                                                                 \
	X(CUDA_COPY, ROLE_ONE_OF)

#define AS_REASON(name, role) REASON_##name,
enum reason { REASONS(AS_REASON) REASON_COUNT };
#undef AS_REASON

static inline enum role role_of(enum reason reason)
{
#define AS_ROLE(name, role) role,
	static const enum role roles[] = {REASONS(AS_ROLE)};
#undef AS_ROLE
	return roles[reason];
}

// What the user may change about the rules.
struct rules {
	word_list dispatching, optional; // globs
	bool strict;			 // nothing is excused
	bool ignores_runtime_links;	 // as an old snapshot must, so that the two can be compared
};

// The containers of one file that have the same images, and so the same fate on every GPU.
struct requirement {
	enum reason reason;
	index_list containers;
	struct shape shape;
	enum placement placement;
	bool is_link_input;
};

// What the rules for containers must know of the whole file.
struct file_traits {
	bool is_strict;
	bool dispatches;	// it picks among its kernels at run time
	unsigned core;		// the generations that the core of such a file has cubins for
	unsigned nvidias_core;	// likewise, for NVIDIA's code that is linked in
	bool has_other_kernels; // than those that could be excused
	bool has_bare_cubin;
	bool has_enough_plain_code; // to excuse what has only `a` and `f` images
};

// Files of which a program loads the ones that suit.
enum set_kind { SET_BY_GPU, SET_BY_CUDA, SET_KINDS };

struct set_place {
	size_t set;	// from 1; 0 if the file is in none
	size_t variant; // unique among all sets; the files of one folder share it
	enum reason reason;
	uint32_t number; // in its name: the SM, or the CUDA version
	bool has_minor;
};

struct file_requirements {
	const struct host_file *file;
	enum reason reason;
	struct library library;
	struct file_traits traits;
	bool is_main;
	const struct file_requirements *linked_by; // main code that needs it, or NULL
	struct set_place sets[SET_KINDS];
	size_t build;

	MAP(struct requirement) rows; // by their shape
	bool has_kernels;
	bool is_relocatable;	    // it has only relocatable containers, and is judged by those
	bool has_unseen_cubins;	    // which would count, but were not listed, as in a snapshot
	bool has_only_lto;	    // so its kernels must be linked for a GPU first
	target_list linked_targets; // what its device link may have been for
	unsigned runtime; // the oldest CUDA runtime that it can have been linked with, or 0
};

// What a build's main code is known by.
enum main_code {
	MAIN_UNSOUGHT,
	MAIN_NAMED,
	MAIN_TOP_LEVEL,
	MAIN_FOR_WANT_OF_BETTER,
	MAIN_WITHOUT_KERNELS
};

struct build {
	const char *name;
	const struct node *node; // NULL for a file, or a set of files, that is in no package
	index_list files;
	bool has_enough_plain_code;
	enum main_code main_code;
};

struct requirements {
	const struct model *model;
	struct rules rules;
	VECTOR(struct file_requirements) files; // by file of the model
	MAP(struct build) builds;
	size_t sets, variants;
};

#define AUTO_REQUIREMENTS AUTO(requirements_release) struct requirements

// The table stays empty until the model knows its builds.
void requirements_make(const struct model *model, const struct rules *rules, struct wants *wants,
		       struct requirements *requirements);
void requirements_release(struct requirements *requirements);

// For a loop through all the files. Thousands outgrow the CPU's cache, and each is a chain of
// pointers, so the links are fetched some files ahead.
void requirements_prefetch(const struct requirements *requirements,
			   const struct file_requirements *current);

// The first of the row, which stands for them all.
static inline const struct container *requirement_container(const struct file_requirements *needs,
							    const struct requirement *row)
{
	return &needs->file->containers.items[row->containers.items[0]];
}

static inline bool reason_must_load(enum reason reason)
{
	return role_of(reason) == ROLE_REQUIRED || role_of(reason) == ROLE_ONE_OF;
}

static inline bool file_is_excused(const struct file_requirements *needs)
{
	return role_of(needs->reason) == ROLE_EXCUSED;
}

typedef VECTOR(const struct requirement *) row_list;
typedef bool row_test(const struct file_requirements *needs, const struct requirement *row);

// The most generations that a row has cubins for.
unsigned file_widest_row(const struct file_requirements *needs);
bool rows_hold_kernel(struct wants *wants, const struct host_file *file, const row_list *rows);
// Of the rows for which `is_counted` holds; no further than `enough`.
size_t file_count_with_kernels(struct wants *wants, const struct file_requirements *needs,
			       row_test *is_counted, size_t enough);
