// What the files of scan/ share while they descend from a path to its entries.
#pragma once

#include "archive/archive.h"
#include "base/layout.h"
#include "scan/scan.h"
#include "scan/walk/listing.h"

// What one thread has found, in order.
struct found_files {
	host_file_list files, hosts;
	node_list nodes;
	landmark_list landmarks;
	listing_list listings; // until the members have been chosen
	struct tally tally;
	bool met_member; // the one that the path asked for
};

// Moves everything in `from` to the end of `into`.
void found_files_merge(struct found_files *into, struct found_files *from);

void found_files_release(struct found_files *found);

// A file or member on the way down.
struct visit {
	const struct scan_options *options;
	struct scan *scan;
	struct found_files *found;
	struct expansion *expansion;
	const char *only; // the member that was asked for, as a whole path; or NULL
	unsigned threads;

	const struct node *node;
	unsigned depth;
	bool named_by_user, is_in_archive, in_compressed_stream;
	bool is_image_folder;  // the input is the marker file of an OCI layout, and stands for that
	bool is_quick_to_redo; // the input can be unpacked again, and that takes little time
	bool is_chosen_later;  // it is in an archive with links: see choose_members()
	bool may_be_layer, is_in_layer;	       // of a container image, where its path will change
	struct listed *listed;		       // in its archive's listing, or NULL
	const struct open_store *store;	       // the input that it lies in; NULL for a stream
	bool is_in_place;		       // the reader's source is a range of that
	const struct bookmarking *bookmarking; // or else the reader gives a deflated member of it
};

enum content_type {
	CONTENT_OTHER,
	CONTENT_HOST, // ELF, PE or COFF
	CONTENT_FATBIN,
	CONTENT_CUBIN,
	CONTENT_PTX,
	CONTENT_BITCODE,
	CONTENT_NVVM_IR,
	CONTENT_ROCM,
	CONTENT_ARCHIVE,
	CONTENT_SNAPSHOT,
};

struct content {
	enum content_type type;
	layout_reader *read_layout;	      // CONTENT_HOST
	const struct archive_format *archive; // CONTENT_ARCHIVE
	uint64_t start;			      // of that archive, after a script
};

// By the first bytes, which it leaves unread.
struct content content_recognise(struct reader *input);

bool path_is_excluded(const struct scan_options *options, const char *path);
bool path_is_included(const struct scan_options *options, const char *path);
bool node_is_excluded(const struct scan_options *options, const struct node *node);
bool node_is_included(const struct scan_options *options, const struct node *node);
// Whether `path` is `outer` or lies within it.
bool path_is_within(const char *path, const char *outer);
// Whether it may be, or hold, a file that was chosen.
bool node_leads_to_choice(const struct visit *visit, const struct node *node);
// Ends the visit of an input: drops the members that none of their names selects.
void choose_members(const struct visit *visit);

// If the archive is a container image, rearranges what was found in it, and returns true.
bool layers_apply(const struct visit *visit, const struct listing *archive,
		  struct found_files *found, struct host_file *file);

// Keeps the member's text, if it may describe an image, a system in one, or a package.
void document_keep(const struct visit *visit, struct reader *input);
// Makes landmarks of those that describe the image's packages.
void documents_to_landmarks(const struct listing *image, landmark_list *landmarks);

bool is_named_as_module(const char *path);
// For a file whose content is nothing we know. Fails if its name promised more.
bool download_check(const struct node *node, bool named_by_user, struct bytes head,
		    struct error *error);

// Notes that the file's containers can be read again from the store.
void origin_set(struct host_file *file, struct store store);

void visit_contents(const struct visit *visit, struct reader *input);
void visit_store(struct visit visit, const struct store *store);
// Reads a pipe or device at `path`, or standard input for NULL.
void visit_stream(struct visit visit, const char *path);
// Adds a file that has only a problem.
void visit_report(const struct visit *visit, const struct error *error);
void visit_warn(const struct visit *visit, const struct error *warning);
void visit_front(const struct visit *wheel, struct reader *input);

// The archive starts at the reader's offset.
void scan_archive(const struct visit *visit, struct reader *input,
		  const struct archive_format *format, struct host_file *file);
// `read_layout` is NULL for a bare fatbin. True if a zip follows the file, at the reader's offset.
bool scan_host(const struct visit *visit, struct reader *input, layout_reader *read_layout,
	       struct host_file *file);
// Looks at what follows a host file, and warns unless that is a zip, which it then stops at.
bool trailer_is_zip(const struct visit *visit, struct reader *input, struct host_file *file);
void scan_bare(const struct visit *visit, struct reader *input, enum content_type type,
	       struct host_file *file);

// Notes what the file and its entries take up in their package.
void weigh_in_package(const packing_marks *marks, struct host_file *file);

// LLVM bitcode, or NVIDIA's wrapping of it.
void scan_compiler_input(const struct visit *visit, struct reader *input, enum content_type type,
			 struct host_file *file);
// Whether it is one of GCC's LTO objects, with CUDA kernels.
bool layout_is_cuda_lto(const struct layout *layout);
