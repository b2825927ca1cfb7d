// What was read: host files with their containers, entries and kernels, and every problem on the
// way. Only scan/ changes it; all that is asked or shown takes it as a constant.
#pragma once

#include "base/binary.h"
#include "base/load_info.h"
#include "base/map.h"
#include "fatbin/cubin.h"
#include "fatbin/entry.h"
#include "fatbin/pruning.h"
#include "fatbin/sections.h"
#include "fatbin/stub.h"
#include "model/environment.h"
#include "model/package.h"

// Where a container lies. Snapshots store these by name.
enum placement {
	PLACED_REGISTERED,  // .nv_fatbin, or a file of its own: the CUDA runtime loads it
	PLACED_IN_DATA,	    // another data section: the program loads it when it chooses
	PLACED_BARE,	    // a cubin in a data section, in no container at all
	PLACED_RELOCATABLE, // __nv_relfatbin: an input of a device link
	PLACED_EMBEDDED,    // PTX in a data section; modules with the same kernels count as one
	PLACED_OFFLOADED,   // LLVM's offload binaries, one for each GPU
	PLACEMENT_COUNT,
};

// Something that headers do not tell. An old snapshot may leave it unknown for good.
enum fact { FACT_UNKNOWN, FACT_NO, FACT_YES };

static inline enum fact fact_of(bool holds)
{
	return holds ? FACT_YES : FACT_NO;
}

struct container {
	uint64_t offset, size;
	uint64_t kept_at; // where its bytes can be read again
	const char *section;
	uint32_t first_entry, entry_count;
	enum placement placement;
	// Each is an enum fact, learned on request: see model/wants.h.
	uint8_t has_kernel; // yes too if it cannot be looked into: a wrong no is the lesser harm
	uint8_t is_nvidias; // by the names of its kernels
	uint8_t is_linked;  // a device link made it from this file's relocatable containers
};

struct kernel {
	const struct name *name;
	uint64_t code_hash;
	// A PTX kernel has only code_bytes and file_bytes: the length of its text.
	uint32_t registers, shared_bytes, stack_bytes, constant_bytes, code_bytes, file_bytes;
	struct kernel_marks marks;
	uint32_t instructions_hash; // a part of code_hash; 0 for PTX, and in an old snapshot
};

enum kernel_detail { DETAIL_NONE, DETAIL_NAMES, DETAIL_RESOURCES, DETAIL_CODE };

// The kernels of one entry.
struct kernel_set {
	struct kernel *items;
	size_t count;
	uint8_t *bodies;     // an enum kernel_body for each; NULL unless they were asked for
	uint64_t other_hash; // of its device functions and variables
	enum kernel_detail detail;
	bool knows_sections; // a cubin's, from DETAIL_RESOURCES on; unless its file lacks them
	struct section_sizes sections;
	const struct name
		*source; // with DETAIL_CODE, its source file, if a symbol tells; else NULL
};

// What an entry comes to when it is compressed afresh, with zstd. Zeroed until it has been tried.
struct repacking {
	uint64_t zstd_bytes;
	uint64_t debug_bytes, zstd_bytes_without_debug;
};

typedef VECTOR(const struct name *) name_list;

// The device variables that a relocatable cubin shares with the others of its link.
struct variables {
	bool are_known;
	name_list defined, undefined;
};

struct problem {
	enum error_kind kind;
	enum remedy remedy;
	uint64_t offset; // in the file, or NO_OFFSET
	char *section;	 // or NULL
	char *message;
	bool is_warning; // the file is sound, but we may not have understood all of it
};

// Device code that only a compiler can read. Snapshots store these by name.
enum unread_code {
	UNREAD_NONE,
	UNREAD_HOST_LTO,
	UNREAD_NVVM_IR,
	UNREAD_OPTIX_IR,
	UNREAD_BITCODE,
	UNREAD_COUNT,
};

// What a file cannot tell, because it came from a snapshot. The reader notes it, by the version.
enum lack {
	LACKS_CODE = 1,	 // so nothing more can be learned; every snapshot lacks this
	LACKS_LINKS = 2, // its build, what it links, and which containers are NVIDIA's or linked
	LACKS_LOOSE_CODE = 4,	// what lies outside containers
	LACKS_PACKAGE_SIZE = 8, // of the package that it was in
	LACKS_SECTIONS = 16,	// of its cubins
};

// An ELF, PE or COFF file, or a bare fatbin, cubin or PTX file. An archive or folder that has a
// problem is listed as one too, without containers.
struct host_file {
	const struct node *node;
	size_t operand; // its index among the model's
	enum binary_format format;
	enum cpu cpu;
	uint64_t size;
	char *soname;	    // or NULL
	string_list needed; // the shared libraries that it links
	struct load_info loading;
	unsigned compiler_release; // in its version text; looked for only in an image's compilers
	bool is_shadowed;	   // another copy is loaded wherever it is needed
	bool may_not_load;	   // another is, unless its package loads this one by hand
	enum unread_code unread;
	struct pruning pruning;
	bool has_unlisted_cubins; // bare ones, beside its containers

	// Learned on request. Neither depends on how the file was named to us.
	const struct node *build; // NULL for a file that is a build of its own
	char *place;		  // its path in that build; without one, from the nearest folder on
	struct overwriting overwriting;
	struct unmet_symbols unmet;

	unsigned lacks; // enum lack
	VECTOR(struct container) containers;
	entry_list entries;
	struct kernel_set *kernels;   // by entry, or NULL
	struct repacking *repackings; // by entry, or NULL
	struct variables *variables;  // by entry, or NULL
	// What it takes up in the package around it, and what each entry does, with its header.
	uint64_t in_package;
	uint64_t *entries_in_package; // NULL unless that was measured
	VECTOR(struct problem) problems;
	struct names sections;
	struct origin *origin; // scan/'s way back to its bytes; NULL if there is none
	bool is_out_of_reach;  // nothing of it can be decoded; that is a problem, unless it was
			       // optional
};

typedef VECTOR(struct host_file) host_file_list;

// What was seen besides device code, to explain its absence.
struct tally {
	size_t files, host_binaries;
	bool has_rocm, calls_cuda;
	const struct known_compiler *compiler; // that some file links, or NULL
	size_t filtered_out, snapshots_set_aside, archives_set_aside, platforms_set_aside;
	uint64_t package_bytes; // of the outermost archives and compressed files
	uint64_t disk_bytes;	// of the files that were met on disk, whatever they hold
};

void tally_add(struct tally *into, const struct tally *more);

struct operand {
	const struct node *node;
	struct tally tally;
	bool is_interpreter; // stands for all that a Python interpreter can import
	bool is_stack;	     // for the wheels that some requirements come to
	bool is_root;	     // a folder that is another system's "/"
};

struct model {
	VECTOR(struct operand) operands;
	node_list nodes;
	host_file_list files; // operand by operand
	host_file_list hosts; // without device code; they tell what links what
	VECTOR(struct environment) environments;
	MAP(struct package *) packages;
	struct names left_over; // the nodes of such packages' files
	struct names kernel_names;
	bool knows_builds, knows_toolkits;
	bool has_uncompared_code; // it was dropped, since an old snapshot cannot show its like
};

typedef VECTOR(const struct model *) model_list;

// The files with device code, and then those without. A `break` ends only one of the two.
#define binaries_each(file, owner)                                                                 \
	for (int file##_list = 0; file##_list < 2; file##_list++)                                  \
		vector_each (file, (file##_list ? &(owner)->hosts : &(owner)->files))

void model_release(struct model *model);
bool model_has_errors(const struct model *model);
// Whether everything was read and understood.
bool model_is_complete(const struct model *model);
bool model_has_device_code(const struct model *model);
// 0 if no package was read.
uint64_t model_package_bytes(const struct model *model);
// What any of its files lacks.
unsigned model_lacks(const struct model *model);

static inline bool node_is_left_over(const struct model *model, const struct node *node)
{
	return names_find(&model->left_over, ADDRESS(node));
}

void host_file_release(struct host_file *file);
void host_file_list_release(host_file_list *files);
// Leaves it with no containers.
void host_file_drop_code(struct host_file *file);
// Leaves it with its first `count`.
void host_file_keep_containers(struct host_file *file, size_t count);
// Adds a container whose entries are the file's last `entry_count`.
bool host_file_add_container(struct host_file *file, struct container container,
			     struct bytes section);
// `section` may be NULL.
void host_file_add_problem(struct host_file *file, const struct error *error, const char *section);
void host_file_add_warning(struct host_file *file, const struct error *warning);
// Warns of entries whose kind we do not know, and of code that only a compiler can read.
void host_file_warn_of_hidden_code(struct host_file *file);

// Without its folders.
const char *host_file_name(const struct host_file *file);
bool host_file_has_errors(const struct host_file *file);
bool host_file_has_loadable(const struct host_file *file);

static inline bool host_file_is_bare_cubin(const struct host_file *file)
{
	return file->format == BINARY_CUBIN;
}

// What the user named: in a snapshot, what was named when it was saved.
static inline const struct node *host_file_operand(const struct host_file *file)
{
	return node_above(file->node, NODE_OPERAND);
}

static inline const struct package *host_file_package(const struct host_file *file)
{
	return file && file->build ? file->build->package : NULL;
}

static inline bool host_file_is_saved(const struct host_file *file)
{
	return file->lacks & LACKS_CODE;
}

const char *placement_name(enum placement placement);
const char *unread_code_name(enum unread_code unread);

// It has no header in the file: it only stands for images that lie there by themselves. Such
// containers follow the real ones.
static inline bool container_is_made_up(const struct container *container)
{
	return container->placement == PLACED_BARE || container->placement == PLACED_EMBEDDED ||
	       container->placement == PLACED_OFFLOADED;
}

static inline bool container_is_loadable(const struct container *container)
{
	return container->placement != PLACED_RELOCATABLE;
}

// For vector_each.
struct entry_span {
	const struct entry *items;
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

#define entries_each(entry, file, container)                                                       \
	for (const struct entry *entry = container_entries(file, container).items,                 \
				*entry##_end = (entry) ? (entry) + (container)->entry_count        \
						       : NULL;                                     \
	     (entry) != entry##_end; (entry)++)

static inline const struct container *container_of(const struct host_file *file,
						   const struct entry *entry)
{
	return &file->containers.items[entry->container];
}

static inline size_t entry_index(const struct host_file *file, const struct entry *entry)
{
	return (size_t)(entry - file->entries.items);
}

bool container_has_kind(const struct host_file *file, const struct container *container,
			unsigned kind);
bool container_has_target(const struct host_file *file, const struct container *container,
			  struct target target);
// Whether it has the form that a device link gives: registered cubins, and no PTX.
bool container_may_be_linked(const struct host_file *file, const struct container *container);

// NULL unless the entry's kernels were read.
const struct kernel_set *kernels_of(const struct host_file *file, const struct entry *entry);
// After DETAIL_CODE, the hash of an entry that cannot be looked into; else 0.
uint64_t stored_hash_of(const struct host_file *file, const struct entry *entry);
