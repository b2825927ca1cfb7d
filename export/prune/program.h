// What pruning must know of a linked file, whatever its format: where its containers lie, and what
// points to them.
#pragma once

#include "analysis/savings/prune_plan.h"
#include "export/prune/splice.h"

#define WRAPPER_MAGIC 0x466243b1

struct span {
	uint64_t address, offset, size;
};

struct code_section {
	struct span span;
	size_t number; // in the file's table
	// Once it is packed.
	piece_list pieces;
	uint64_t used;
};

// The CUDA runtime is given one of these for each container.
struct wrapper {
	uint64_t slot; // the address of its pointer
	uint64_t target;
	uint64_t places[2]; // in the file, that hold that; or 0
};

struct program {
	VECTOR(struct span) mapped;
	VECTOR(struct code_section) sections; // in the order of the file
	VECTOR(struct wrapper) wrappers;      // in the order of their slots
	VECTOR(uint64_t) other_targets;	      // in those sections
};

#define AUTO_PROGRAM AUTO(program_release) struct program

// Where a container ends up.
struct move {
	uint64_t from, to; // addresses
	uint64_t size;	   // afterwards
};

typedef VECTOR(struct move) move_list;

// Each fails with ERROR_UNSUPPORTED for a layout that it does not understand.
struct program_format {
	bool (*read)(const struct source *source, struct program *program, struct error *error);
	// Lays the file out around its packed sections. The moves are in the order of their
	// addresses.
	bool (*write)(struct program *program, const move_list *moves, struct splice *splice,
		      struct error *error);
};

extern const struct program_format elf_program, pe_program;

#define fail_layout(error, ...) fail(error, ERROR_UNSUPPORTED, NO_OFFSET, __VA_ARGS__)

// For the readers.
bool program_add_wrappers(struct program *program, const struct source *source, struct span section,
			  struct error *error);
// A pointer that the loader relocates, whose value the file holds at `place`.
bool program_add_pointer(struct program *program, uint64_t slot, uint64_t target, uint64_t place,
			 struct error *error);
// The same for one that holds its own value. `words` reads the file.
bool program_add_stored_pointer(struct program *program, uint64_t slot, struct reader *words,
				struct error *error);

// NO_OFFSET if no byte of the file is there.
uint64_t program_offset_of(const struct program *program, uint64_t address);
// NULL if it is in none.
struct code_section *program_section_at(const struct program *program, uint64_t address);
// NULL unless a container started there.
const struct move *move_from(const move_list *moves, uint64_t address);
// Replaces the section's bytes by its pieces, and by zeros up to `size`.
void splice_section(struct splice *splice, const struct code_section *section, uint64_t size);
void program_release(struct program *program);
