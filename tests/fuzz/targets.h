// The fuzz targets. Each gives any bytes to one parser, and aborts if a promise is broken.
#pragma once

#include "base/reader.h"

typedef void fuzz_target(struct bytes input);

fuzz_target fuzz_container, fuzz_elf, fuzz_pe, fuzz_offload, fuzz_ar, fuzz_package, fuzz_snapshot;
fuzz_target fuzz_cubin, fuzz_ptx, fuzz_code_hash, fuzz_target_list, fuzz_kernel_name;
fuzz_target fuzz_commands, fuzz_embedded, fuzz_image, fuzz_environment, fuzz_linking, fuzz_pasted,
	fuzz_metadata, fuzz_prune, fuzz_requirements;

// Runs a command, whose words end with NULL, on a file that holds the input.
void run_command_on(const char *const words[], struct bytes input);

// Writes a file into a folder of this process, and gives its path as a new string.
char *save_as(const char *name, struct bytes contents);

// An input as a stream that comes in several pieces.
struct piecemeal {
	struct bytes rest;
	size_t size;
};

struct piecemeal piecemeal_of(struct bytes input);
reader_pull piecemeal_pull;

// Copies a snapshot, with the checksum that its lines call for.
void snapshot_mend(struct bytes text, struct buffer *into);

// Ends the program, with the list of names, if there is no such target.
fuzz_target *fuzz_target_named(const char *name);

#define PROMISE(condition) ((condition) ? (void)0 : promise_broken(__FILE__, __LINE__, #condition))
_Noreturn void promise_broken(const char *file, int line, const char *condition);
