// What a cubin says of itself: its target, its toolkit, and its functions with their resources.
#pragma once

#include "elf/image.h"
#include "fatbin/entry.h"

#define CONSTANT_BANKS 18
#define STACK_UNKNOWN UINT32_MAX // recursion, or a call through a pointer
#define SPILLS_UNKNOWN UINT32_MAX
#define SPILLS_MARKED_FROM VERSION(12, 6)
#define LARGEST_BLOCK 1024
#define SYMBOL_IS_KERNEL 0x10 // in st_other
#define SYMBOL_TYPE_FUNCTION 2
#define SYMBOL_TYPE_SECTION 3

bool cubin_has_magic(struct bytes head);
// Fails for an ELF file that is not for a CUDA GPU.
bool cubin_open(struct bytes bytes, struct elf_image *cubin, struct error *error);

// Inside a container, the entry's header has the target without decoding.
struct target cubin_target(const struct elf_image *cubin);
// As a VERSION, or 0.
unsigned cubin_toolkit(const struct elf_image *cubin);
// Up to ABI 7 the ELF header alone names the toolkit. 0 for later ones.
unsigned cubin_toolkit_from_header(struct bytes header);
// The bytes that the cubin's own headers account for.
uint64_t cubin_extent(const struct elf_image *cubin);

// Whether it is a variable that several objects can share, and not one of the compiler's own.
bool cubin_symbol_is_shared_variable(const struct elf_symbol *symbol);

// The banks that have a section, in the order of those sections.
struct bank_order {
	uint8_t count, banks[CONSTANT_BANKS];
};

// A function with a code section of its own.
struct cubin_function {
	struct bytes name, code;
	uint32_t symbol, section;
	bool is_kernel;
	uint32_t registers, stack_bytes;
	uint64_t shared_bytes, local_bytes;
	uint32_t constant_bytes[CONSTANT_BANKS];
	struct bank_order bank_order;
	uint32_t textures, surfaces, samplers; // references; objects leave no trace in a cubin
	struct bytes literals;		       // constants that the compiler moved out of the code
	struct bytes attributes, rel, rela;    // its own .nv.info, and the relocations of its code
	uint64_t file_bytes;		       // of all the sections that are named after it
};

struct cubin_resources {
	VECTOR(struct cubin_function) functions; // in symbol order
	uint64_t global_bytes;
	uint32_t constant_bytes[CONSTANT_BANKS]; // shared by all functions
	struct bank_order bank_order;
	struct bytes user_constants; // the __constant__ variables
};

bool cubin_read_resources(const struct elf_image *cubin, struct cubin_resources *resources,
			  struct error *error);
void cubin_resources_release(struct cubin_resources *resources);

// A record of .nv.info, .nv.info.NAME or .nv.compat.
struct cubin_attribute {
	uint8_t format, code;
	uint16_t value;	   // when there is no data
	struct bytes data; // format 4
};

// Takes the next record off the front of *rest.
bool cubin_take_attribute(struct bytes *rest, struct cubin_attribute *attribute);

// NULL for a code whose meaning we have not measured.
const char *cubin_attribute_name(unsigned code);

// What a kernel's own attributes say.
struct kernel_marks {
	uint32_t spills;       // instructions that spill a register, or fill it again
	uint16_t most_threads; // in a block; 0 in an old snapshot
	bool needs_all_threads;
};

struct kernel_marks cubin_kernel_marks(struct bytes attributes);
// Whether a kernel without such marks has no spills.
bool cubin_marks_spills(const struct elf_image *cubin);
