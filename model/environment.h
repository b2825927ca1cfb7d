// What a loader would do in one environment: a Python, a container image, a root folder, or this
// machine for a program that is followed. Only check asks for these, and snapshots do not keep
// them.
#pragma once

#include "base/names.h"
#include "known/compilers.h"
#include "known/frameworks.h"
#include "model/node.h"

// What leads the loader to a library.
enum search_step {
	STEP_PRELOAD,	   // LD_PRELOAD
	STEP_RPATH,	   // of the caller, or of what loaded it
	STEP_LIBRARY_PATH, // LD_LIBRARY_PATH
	STEP_RUNPATH,
	STEP_SYSTEM,	// ld.so.conf and the default folders; System32
	STEP_BESIDE,	// Windows: the folder of the program or module
	STEP_PATH,	// Windows: PATH
	STEP_FRAMEWORK, // a framework loads it, or adds its folder, when it is imported
	STEP_BY_HAND,	// it is on no search path, so its package has to load it first
};

// Of a library: "libcudart.so.13". Those that there are not are NULL.
struct other_versions {
	const char *names[3];
};

// One file's need for a library of CUDA's, or for one with device code.
struct link {
	const struct node *caller;
	const char *name;
	bool is_delayed;    // it is loaded at its first use
	bool is_named;	    // the caller has its name for dlopen
	bool stops_program; // without it, a program that was named does not start

	const struct node *library; // the copy that wins; NULL if there is none
	enum search_step step;
	const char *folder;
	const char *library_path; // the variable's value, if this process has it; else NULL
	const struct framework *framework; // that the process imports first, or NULL
	const struct node *first_caller;   // for which it was loaded; NULL if by no link
	const struct node *shadowed;   // the copy that was installed for the caller, if it loses
	const char *real_path;	       // of a driver's library, without links; or NULL
	bool is_no_library;	       // the file that wins
	bool is_second_driver;	       // it is not the host's
	unsigned release, own_release; // of the winner and of `shadowed`; 0 if not known
	size_t lacking_symbols;
	const char *lacking_symbol; // the first
	bool is_bound_lazily;	    // each of them is missed only when it is called

	// Where there is none.
	const struct node *off_path; // a copy that the loader would not find, or NULL
	bool is_uncached;	     // that copy is in a folder of ld.so.conf
	struct other_versions other_versions;
};

// What follows from loading a file that no other file links.
struct load {
	const struct node *root;
	index_list links;
};

// A compiler that would run in the program.
struct compiler {
	const struct known_compiler *kind;
	const struct node *node;
	unsigned release; // a VERSION, or 0 if it is not known
	bool is_linked;	  // or else it is one of those that a package may pick
	// A package's program: the GPUs that it is used for, and the variable that replaces it.
	uint32_t from_sm, below_sm;
	const char *variable;
	bool is_from_variable;
};

enum remark_kind {
	REMARK_UNCLEAR_LINE,   // of a .pth file: it adds folders, and we cannot tell which
	REMARK_UNCLEAR_MODULE, // Python runs it at its start, and it may add folders
	REMARK_UNREADABLE_FOLDER,
	REMARK_OTHER_PYTHON,   // a module that is built for one, or that has a later suffix
	REMARK_UNKNOWN_SEARCH, // the linker may look there, by what we do not know
};

struct remark {
	enum remark_kind kind;
	const char *path, *detail;
};

// The variables that change which images the driver takes.
struct jit_settings {
	const char *disabled_by, *forced_by; // their names, or NULL
};

// NVIDIA's cuda-compat: a newer driver's libraries, for use over an older kernel module.
struct compat {
	const char *path; // NULL if there is none
	unsigned branch;
	bool is_loaded; // or else the container toolkit may turn it on
};

struct environment {
	size_t operand;
	bool is_live; // it is this machine's, with this process's variables
	bool is_image;
	struct jit_settings jit;
	struct compat compat;
	const char *requirement; // an image's NVIDIA_REQUIRE_CUDA, or NULL
	VECTOR(struct link) links;
	VECTOR(struct load) loads;
	VECTOR(struct compiler) compilers;
	VECTOR(struct remark) remarks;
	struct names texts; // holds the strings
};

// A copy that lives as long as the environment; never NULL.
const char *environment_keep(struct environment *environment, struct bytes text);
void environment_release(struct environment *environment);
