// What a library's name says, in the spellings of Linux and Windows, and of auditwheel and
// delvewheel.
#pragma once

#include "base/buffer.h"
#include "base/text.h"

enum name_form {
	NAME_OTHER,
	NAME_MODULE,	    // _C.abi3.so, _C.cp312-win_amd64.pyd
	NAME_SHARED_OBJECT, // libcublas.so.12, libcublas-0123abcd.so.12.1.3
	NAME_DLL,	    // cublas64_12.dll, nvinfer_10.dll, nvrtc64_120_0.dll
	NAME_STATIC,	    // libcublas_static.a, cublas.lib
};

struct library_name {
	enum name_form form;
	struct bytes spelling; // "cublasLt"
	char stem[128];	       // "cublaslt"
	bool is_renamed;       // a hash or a version follows the stem
	unsigned version;      // a VERSION, or 0
	unsigned numbers;      // in a shared object's version: 3 for ".so.12.9.86"
	struct bytes suffix;   // that ".so.12.9.86"
	struct bytes soname;   // the name up to its major version
};

// Its folders are ignored. The result borrows from `path`.
struct library_name library_name_parse(const char *path);
// Whether it is a library, and one of these globs matches its stem.
bool library_name_is_any(const struct library_name *name, const char *const *stems);
// No glob may start with a wildcard.
bool stem_is_any(const char *stem, const char *const *globs);
bool library_name_is_dll(const char *path);

// What a loader compares: a DLL's name in lower case, and any other as it is.
struct bytes loader_key(const char *name, struct buffer *room);
