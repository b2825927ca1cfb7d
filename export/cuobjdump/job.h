// What a cuobjdump command line asks for, and how far that has come.
#pragma once

#include <stdatomic.h>

#include "export/cuobjdump/text.h"
#include "scan/scan.h"
#include "view/out/screen.h"

struct cuobjdump_settings {
	bool list_elf, list_ptx, list_text;
	word_list extract_elf, extract_ptx, extract_text; // each word is a list with commas
	bool elf, ptx, sass, resources, symbols;
	word_list functions; // each word is a list with commas
	const char *arch;
	bool all, help, version;

	struct target target; // from `arch`
	const char *path;
};

// Extraction overrides listing, and listing overrides the dumps.
enum cuobjdump_mode { MODE_DUMP, MODE_LIST, MODE_EXTRACT };

// Cubins and PTX are asked for, and numbered, apart.
struct series {
	const char *label;
	bool is_wanted;
	item_list patterns; // for extraction
	size_t count;
};

enum { SERIES_ELF, SERIES_PTX, SERIES_COUNT };

struct cuobjdump_job {
	struct screen *screen;
	const struct cuobjdump_settings *settings;
	struct scan *scan;
	const char *shown_path; // absolute
	const char *stem_path;	// what entries without an identifier are named after
	enum cuobjdump_mode mode;
	struct series series[SERIES_COUNT];
	struct series
		text; // the code of functions, which stands in for cubins unless they are wanted
	item_list functions;
	char *nvdisasm;
	bool unicode;
	atomic_bool stopped; // by a failure that has been reported, and that would only repeat
};

void cuobjdump_job_prepare(struct cuobjdump_job *job);
void cuobjdump_job_release(struct cuobjdump_job *job);

// NULL for a kind that cuobjdump neither lists nor extracts.
struct series *cuobjdump_series_of(struct cuobjdump_job *job, const struct entry *entry);

// "cuobjdump fatal   : ..." on standard error.
PRINTF(3, 4)
void cuobjdump_say(struct screen *screen, const char *level, const char *format, ...);
