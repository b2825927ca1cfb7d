// Builds a model from paths. Every command gets its input here, so each works on every kind of
// input. Nothing fails: whatever goes wrong becomes a problem of the file it concerns.
#pragma once

#include "archive/bookmarks.h"
#include "base/digest.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/reader.h"
#include "base/spool.h"
#include "model/model.h"
#include "scan/python/python.h"

// How files are read, at first and again later.
struct reading_options {
	struct limits limits;
	unsigned threads;
	struct progress *progress;
};

// The bare cubins beside containers that a verdict needs. NVIDIA's own are slow to decode, and
// count only where nothing is excused.
enum judged_cubins { JUDGES_NO_CUBINS, JUDGES_OTHERS_CUBINS, JUDGES_ALL_CUBINS };

// A file that an operand stands for, and that the scan cannot find by a path.
struct supplied {
	const char *name;
	struct store store;
	uint64_t size;		     // or 0
	const struct digest *digest; // or NULL
	const char *absence;	     // why there is no store, or NULL
};

struct supply {
	const char *operand;	       // as it is named in the list of paths
	VECTOR(struct supplied) files; // they are to be installed together
};

typedef VECTOR(struct supply) supply_list;

struct scan_options {
	struct reading_options reading;
	word_list include, exclude; // globs
	// For scan/learn/learn.h and scan/learn/payload.h. It costs a temporary copy of streamed
	// code.
	bool will_decode;
	bool decodes_little;   // so a wheel is better inflated again in places than copied
	bool may_go_undecoded; // so a copy that cannot be kept is no problem
	bool deep;	       // list bare cubins in files that have containers too
	enum judged_cubins judges_cubins;
	bool only_containers;	 // look for nothing outside them, as cuobjdump does not
	bool weighs_packages;	 // measure what each entry takes up in its package
	bool snapshots_anywhere; // read those in folders too, and not only those that are named
	supply_list supplies;
	const char *cache_folder; // for what is supplied with a digest; or NULL
	bool reads_only_fronts;	  // of wheels: see scan/walk/front.c
	// Makes a first operand of all that this interpreter imports. Archives there are only data.
	const char *interpreter;
	word_list imports;
	struct python_imports *python; // what it said; the scan adds remarks

	// Follow the loader in the interpreter's environment, in images, and as these two ask.
	bool finds_environments;
	enum cpu host_cpu;  // which picks among an image's platforms; CPU_NONE for all
	bool stacks_wheels; // they are to be installed together
	bool follows;	    // from each operand
	const char *root; // of the system that the operands lie in; one of them may be that folder
};

// Where a file's containers can be read again: in its input, or in a spool.
struct origin {
	struct store store;
	struct bookmarked_member member; // if it has bytes, they lie in that member of the store
	const struct node *glimpsed;	 // or else only parts were copied, of this member; or NULL
};

// A member whose name tells what kind of package lies around it, such as "torch/__init__.py".
struct landmark {
	const struct node *archive;
	char *name;
	char *text; // what scan/walk/metadata.h keeps of it, or NULL
};

static inline void landmark_release(struct landmark *landmark)
{
	free(landmark->name);
	free(landmark->text);
}

typedef VECTOR(struct landmark) landmark_list;

// See scan/cache/cache.h.
struct cached_input {
	const struct node *node;
	struct store store;
	char *path;
	struct tally tally;
	bool is_unread; // its files came from the cache
};

// A model, and the means of reading more into it.
struct scan {
	struct model model;
	struct reading_options reading;
	landmark_list landmarks;
	struct scan_options options; // without its supplies and imports
	VECTOR(struct cached_input) cached;
	VECTOR(struct spool *) spools, idle_spools;
	struct lock lock; // over the spools and the model's kernel names
};

#define AUTO_SCAN AUTO(scan_release) struct scan

// A path is a file, a folder, "-" or "archive:member". The scan must be zeroed.
void scan_paths(const char *const paths[], size_t count, const struct scan_options *options,
		struct scan *scan);
// Scans one store, or else one stream, as if it were a file called `name`.
void scan_one(const struct store *store, struct reader *stream, const char *name,
	      const struct scan_options *options, struct scan *scan);
void scan_release(struct scan *scan);

// The first of these paths that is a file which was read, under any name; or NULL.
const char *inputs_find_any(const struct model *model, const word_list *paths);

// One of the scan's own files, for changing.
static inline struct host_file *scan_file(struct scan *scan, const struct host_file *file)
{
	return &scan->model.files.items[file - scan->model.files.items];
}

// A spool that no other thread is writing, or NULL. It lives as long as the scan.
struct spool *scan_borrow_spool(struct scan *scan);
void scan_return_spool(struct scan *scan, struct spool *spool);
