// What a system's loader reads in a program or library, besides the names of those that it links.
#pragma once

#include "base/bytes.h"
#include "base/memory.h"

// A version, such as GLIBC_2.34, is kept as a symbol whose name has this before it.
#define VERSION_MARK '@'

struct imported_symbol {
	char *name;
	char *library;	  // that must have it; NULL if any may
	bool may_be_lazy; // it is not known to be data
};

struct symbols {
	VECTOR(struct imported_symbol) imports; // without the weak ones
	VECTOR(uint64_t) exports;		// hashes of their names
	bool has_versions;			// of its own
	bool has_cxx11; // some name has libstdc++'s mark of the ABI that came with C++11
	bool is_sorted; // at the first question, since most files are only asked for their imports
};

struct load_info {
	char *rpath, *runpath; // or NULL
	string_list delayed;   // libraries that are loaded at their first call
	string_list named;     // what may be libraries of CUDA's, among its constants
	bool is_program, is_object, is_signed, lacks_wrappers, binds_now;
	struct symbols *symbols; // NULL unless they were read, all of them
};

// A name ends at its first NUL. `library` may be empty.
bool symbols_import(struct symbols *symbols, struct bytes name, struct bytes library);
bool symbols_export(struct symbols *symbols, struct bytes name);
// Takes the symbols, and leaves them empty.
void load_info_keep_symbols(struct load_info *loading, struct symbols *symbols);
bool symbols_has_export(struct symbols *symbols, const char *name);
void symbols_release(struct symbols *symbols);
void load_info_release(struct load_info *loading);
