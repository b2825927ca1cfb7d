// Device code in a form that only a compiler can read. It is named, so that it never passes as
// the absence of code.
#include "base/text.h"
#include "scan/walk/visit.h"

// Every object that has kernels calls __cudaRegisterFatBinary or __cudaRegisterLinkedBinary.
#define REGISTRATION "__cudaRegister"

bool layout_is_cuda_lto(const struct layout *layout)
{
	// GCC gives each function a section, named after it.
	vector_each (section, &layout->sections)
		if (section->name && text_starts_with(section->name, ".gnu.lto_") &&
		    strstr(section->name, REGISTRATION))
			return true;
	return false;
}

// The string table follows the module, which is nearly all of the file. A block at the top level
// starts with two words: one has its kind, and the other its length.
static void skip_module(struct reader *input)
{
	enum { ENTER_BLOCK = 1, MODULE = 8, IDENTIFICATION = 13 };
	if (!bytes_starts_with(reader_peek(input, BITCODE_MAGIC.size, 0), BITCODE_MAGIC))
		return;
	for (uint64_t size = BITCODE_MAGIC.size; size && reader_skip(input, size) == size;) {
		struct bytes block = reader_peek(input, 8, 0);
		unsigned kind = bytes_u16(block, 0) >> 2 & 0xff;
		bool is_passed = (bytes_u8(block, 0) & 3) == ENTER_BLOCK &&
				 (kind == MODULE || kind == IDENTIFICATION);
		size = is_passed ? 8 + 4ULL * bytes_u32(block, 4) : 0;
	}
}

// Names stand as plain text in bitcode's string table. With -fgpu-rdc, clang leaves registration
// to the linker, and lists the kernels in the section cuda_offloading_entries.
static enum unread_code search_bitcode(struct reader *input, bool device_counts)
{
	struct bytes registration = LITERAL(REGISTRATION);
	enum unread_code found = UNREAD_NONE;
	if (!device_counts)
		skip_module(input);
	for (struct bytes next; (next = reader_peek(input, registration.size, READER_CHUNK)).size >=
				registration.size;) {
		if (bytes_find(next, registration) != NOT_FOUND ||
		    bytes_find(next, LITERAL("cuda_offload")) != NOT_FOUND)
			return UNREAD_HOST_LTO;
		if (device_counts && bytes_find(next, LITERAL("nvptx64-")) != NOT_FOUND)
			found = UNREAD_BITCODE;
		reader_skip(input, next.size - registration.size + 1);
	}
	return found;
}

void scan_compiler_input(const struct visit *visit, struct reader *input, enum content_type type,
			 struct host_file *file)
{
	// Compilers ship libraries of device bitcode, such as libdevice, which have no kernels.
	if (type == CONTENT_BITCODE)
		file->unread = search_bitcode(input, visit->named_by_user);
	else
		file->unread = text_ends_with(visit->node->name, ".optixir") ? UNREAD_OPTIX_IR
									     : UNREAD_NVVM_IR;
	reader_skip(input, UINT64_MAX);
	file->size = input->offset;
	file->format = type == CONTENT_BITCODE ? BINARY_BITCODE : BINARY_NVVM_IR;
}
