// Recognises an input by its first bytes, never by its name.
#include "elf/layout.h"
#include "fatbin/cubin.h"
#include "fatbin/offload.h"
#include "fatbin/ptx.h"
#include "model/snapshot.h"
#include "pe/layout.h"
#include "scan/walk/visit.h"

#define HEAD_BYTES (2 * KIB)
#define LONGEST_PTX_PREAMBLE MIB
#define NVVM_IR_MAGIC LITERAL("\xed\x43\x4e\x7f")
#define MACHINE_AMDGPU 224

static bool is_ptx(struct reader *input)
{
	for (size_t size = HEAD_BYTES; size <= LONGEST_PTX_PREAMBLE; size *= 8) {
		struct bytes head = bytes_slice(reader_peek(input, size, size), 0, size);
		enum ptx_guess guess = ptx_recognise(head);
		if (guess != PTX_UNDECIDED || head.size < size)
			return guess == PTX_YES;
	}
	return false;
}

// clang's wrappings have no sections, and are searched whole.
static bool read_offload_layout(const struct source *source UNUSED, struct layout *layout,
				struct error *error UNUSED)
{
	layout->format = BINARY_OFFLOAD;
	return true;
}

struct content content_recognise(struct reader *input)
{
	struct bytes head = bytes_slice(reader_peek(input, HEAD_BYTES, HEAD_BYTES), 0, HEAD_BYTES);
	if (cubin_has_magic(head))
		return (struct content){.type = CONTENT_CUBIN};
	bool is_bundle = bytes_starts_with(head, OFFLOAD_BUNDLE_MAGIC);
	if (bytes_starts_with(head, OFFLOAD_MAGIC) ||
	    (is_bundle && offload_bundle_is_for_nvidia(head)))
		return (struct content){.type = CONTENT_HOST, .read_layout = read_offload_layout};
	if (bytes_starts_with(head, BITCODE_MAGIC))
		return (struct content){.type = CONTENT_BITCODE};
	if (bytes_starts_with(head, NVVM_IR_MAGIC))
		return (struct content){.type = CONTENT_NVVM_IR};
	if ((elf_has_magic(head) && elf_machine(head) == MACHINE_AMDGPU) || is_bundle)
		return (struct content){.type = CONTENT_ROCM};
	if (archive_in_program(head))
		return (struct content){.type = CONTENT_ARCHIVE,
					.archive = archive_in_program(head)};
	if (elf_has_magic(head))
		return (struct content){.type = CONTENT_HOST, .read_layout = elf_read_layout};
	// Four bytes are enough here: a container of another version must not pass as "no code".
	if (bytes_starts_with(head, bytes_slice(CONTAINER_MAGIC, 0, 4)))
		return (struct content){.type = CONTENT_FATBIN};
	struct content packed = {.type = CONTENT_ARCHIVE};
	if ((packed.archive = archive_recognise(input, &packed.start)))
		return packed;
	head = bytes_slice(reader_peek(input, 0, 0), 0, HEAD_BYTES); // that may have moved it
	if (pe_has_magic(head))
		return (struct content){.type = CONTENT_HOST, .read_layout = pe_read_layout};
	if (snapshot_has_magic(head))
		return (struct content){.type = CONTENT_SNAPSHOT};
	return (struct content){.type = is_ptx(input) ? CONTENT_PTX : CONTENT_OTHER};
}
