// Writes entries to files of their own.
#pragma once

#include <stdatomic.h>

#include "model/selection.h"
#include "scan/scan.h"
#include "view/out/screen.h"

struct extracted {
	const struct host_file *file;
	const struct entry *entry;
	char *path;
	bool written;
	uint64_t size;
	struct error *fault; // in writing it
};

struct extraction {
	const char *directory;
	bool replaces;

	VECTOR(struct extracted) items;
	size_t obfuscated;	 // selected entries that cannot be decoded
	const char *existing;	 // a file that is in the way, so that nothing was written; or NULL
	const char *failed_path; // or NULL
	struct error failure;

	// The last number that was appended to each name; in lower case, as some file systems have
	// it.
	MAP(size_t) taken;
	atomic_bool stopped;
};

void extraction_run(struct extraction *extraction, struct scan *scan,
		    const struct selection *selection);
void extraction_show(struct screen *screen, const struct model *model,
		     const struct extraction *extraction, bool verbose);
void extraction_release(struct extraction *extraction);
