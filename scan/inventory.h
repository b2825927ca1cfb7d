// What a scan found: host files, their containers and entries, and every problem on the way.
#pragma once

#include "base/limits.h"
#include "base/names.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/spool.h"
#include "fatbin/entry.h"

// Where a container lies. Snapshots store these by name.
enum placement {
	PLACED_REGISTERED,  // .nv_fatbin, or a file of its own: the CUDA runtime loads it
	PLACED_IN_DATA,	    // another data section: the program loads it when it chooses
	PLACED_BARE,	    // a cubin in a data section, in no container at all (--deep)
	PLACED_RELOCATABLE, // __nv_relfatbin: input to the device link, never loaded
	PLACEMENT_COUNT,
};

enum kernel_presence { KERNELS_UNEXAMINED, KERNELS_ABSENT, KERNELS_PRESENT };

struct container {
	uint64_t offset, size;
	uint64_t kept_at; // where its bytes can be read again: see struct origin
	const char *section;
	uint32_t first_entry, entry_count;
	enum placement placement;
	enum kernel_presence kernels; // scan/probe.h fills this in on demand
};

struct kernel {
	const struct name *name;
	uint64_t code_hash;
	// A PTX kernel has only code_bytes and file_bytes: the length of its text.
	uint32_t registers, shared_bytes, stack_bytes, constant_bytes, code_bytes, file_bytes;
};

enum kernel_detail { DETAIL_NONE, DETAIL_NAMES, DETAIL_RESOURCES, DETAIL_CODE };

// The kernels of one entry.
struct kernel_set {
	struct kernel *items;
	size_t count;
	uint64_t other_hash; // of its device functions and variables
	enum kernel_detail detail;
};

struct problem {
	char *text;	 // place and cause, without the file's path
	bool is_warning; // the file is sound, but we may not have understood all of it
};

// Where a file's containers can be read again. With neither, they cannot.
struct origin {
	char *disk_path;
	struct file_status status; // when it was scanned
	struct spool *spool;
	bool lost; // reading failed, and that has been reported
};

// An ELF, PE or COFF file, or a bare fatbin, cubin or PTX file. A package or folder that has a
// problem is listed as one too, without containers.
struct host_file {
	char *path;	// as shown: "torch.whl:torch/lib/libtorch_cuda.so"
	size_t name_at; // where the innermost member's name starts in the path, or 0
	char *soname;	// or NULL
	char format[12], cpu[12];
	uint64_t size;
	size_t operand;
	size_t saved_operand; // which of a snapshot's own operands it came from
	bool in_static_library, from_snapshot;
	unsigned archive_span; // analysis/roles.c notes here what it found of the whole static
			       // library
	VECTOR(struct container) containers;
	entry_list entries;
	struct kernel_set *kernels; // by entry, or NULL: see scan/kernels.h
	VECTOR(struct problem) problems;
	struct names sections;
	struct origin origin;
};

typedef VECTOR(struct host_file) host_file_list;

// What was seen besides device code, to explain its absence.
struct tally {
	size_t files, host_binaries, rocm_binaries, cuda_callers, filtered_out;
};

void tally_add(struct tally *into, const struct tally *more);

struct operand {
	const char *path; // as typed
	struct tally tally;
	bool is_interpreter; // stands for all that a Python interpreter can import
};

// How the inventory's files are read, at first and again later.
struct reading_options {
	struct limits limits;
	unsigned threads;
	struct progress *progress;
};

struct inventory {
	host_file_list files;
	VECTOR(struct operand) operands;
	struct reading_options reading;
	struct names kernel_names;
	VECTOR(struct spool *) spools, idle_spools;
	struct lock lock; // over kernel_names and the spools
};

#define AUTO_INVENTORY AUTO(inventory_release) struct inventory

void inventory_release(struct inventory *inventory);
void host_file_release(struct host_file *file);
// Leaves it with no containers.
void host_file_drop_code(struct host_file *file);

// A spool that no other thread is writing, or NULL. It lives as long as the inventory.
struct spool *inventory_borrow_spool(struct inventory *inventory);
void inventory_return_spool(struct inventory *inventory, struct spool *spool);

// Adds a container whose entries are the file's last `entry_count`.
bool host_file_add_container(struct host_file *file, struct container container,
			     struct bytes section);
// `section` may be NULL.
void host_file_add_problem(struct host_file *file, const struct error *error, const char *section);
// Warns of entries whose kind we do not know.
void host_file_warn_of_unknown_kinds(struct host_file *file);

// The last part of its path or member name.
const char *host_file_name(const struct host_file *file);
bool host_file_has_errors(const struct host_file *file);
bool host_file_has_loadable(const struct host_file *file);

static inline bool host_files_share_operand(const struct host_file *a, const struct host_file *b)
{
	return a->operand == b->operand && a->saved_operand == b->saved_operand;
}

// Makes the operands one, which stands for what that interpreter can import.
void inventory_merge_operands(struct inventory *inventory, const char *interpreter);
bool inventory_has_errors(const struct inventory *inventory);
bool inventory_has_device_code(const struct inventory *inventory);

const char *placement_name(enum placement placement);

static inline bool container_is_loadable(const struct container *container)
{
	return container->placement != PLACED_RELOCATABLE;
}

// For vector_each.
struct entry_span {
	struct entry *items;
	size_t count;
};

static inline struct entry_span container_entries(const struct host_file *file,
						  const struct container *container)
{
	if (!container->entry_count)
		return (struct entry_span){0};
	return (struct entry_span){file->entries.items + container->first_entry,
				   container->entry_count};
}

static inline struct container *container_of(const struct host_file *file,
					     const struct entry *entry)
{
	return &file->containers.items[entry->container];
}

bool container_has_kind(const struct host_file *file, const struct container *container,
			unsigned kind);
bool container_has_target(const struct host_file *file, const struct container *container,
			  struct target target);
