#include "pe/layout.h"

#include <llvm-c/Core.h>
#include <llvm-c/Object.h>

#include "pe/headers.h"

enum {
	CHARACTERISTICS_FIELD = 36,
	SECTION_IS_CODE = 0x20,
	SECTION_IS_DISCARDABLE = 0x02000000,
	SECTION_IS_EXECUTABLE = 0x20000000,
};

static const char *cpu_name(unsigned machine)
{
	static const struct {
		unsigned machine;
		const char *name;
	} cpus[] = {{0x8664, "x86-64"}, {0x14c, "x86"}, {0xaa64, "aarch64"}, {0x1c4, "arm"}};
	array_each (cpu, cpus)
		if (cpu->machine == machine)
			return cpu->name;
	return NULL;
}

bool pe_has_magic(struct bytes head)
{
	// "MZ" alone starts too many texts. Every linker's stub has a NUL as its fourth byte.
	if (bytes_starts_with(head, LITERAL("MZ")))
		return (head.size >= 4 && !head.data[3]) ||
		       bytes_u32(head, bytes_u32(head, 0x3c)) == 0x4550;
	if (coff_is_big_object(head))
		return true;
	// An object has no magic: ask for a CPU, no optional header, and a likely first section.
	uint8_t initial = bytes_u8(head, 20);
	return cpu_name(bytes_u16(head, 0)) && bytes_u16(head, 2) && !bytes_u16(head, 16) &&
	       (initial == '.' || initial == '/' || initial == '_');
}

// LLVM wants one buffer as long as the file. Untouched pages stand in for the sections' bytes.
struct llvm_file {
	char *pages;
	size_t size;
	LLVMMemoryBufferRef buffer;
	LLVMBinaryRef binary;
	LLVMSectionIteratorRef sections;
};

static void llvm_file_release(struct llvm_file *file)
{
	if (file->sections)
		LLVMDisposeSectionIterator(file->sections);
	if (file->binary)
		LLVMDisposeBinary(file->binary);
	if (file->buffer)
		LLVMDisposeMemoryBuffer(file->buffer);
	memory_unmap(file->pages, file->size);
}

static bool llvm_file_open(const struct coff_headers *headers, struct llvm_file *file,
			   struct error *error)
{
	file->size = (size_t)MAX(headers->extent, headers->copy.size);
	file->pages = memory_map_sparse(file->size);
	if (!file->pages)
		return fail_memory(error);
	memcpy(file->pages, headers->copy.data, headers->copy.size);

	char *complaint = NULL;
	file->buffer = LLVMCreateMemoryBufferWithMemoryRange(file->pages, file->size, "", false);
	file->binary = LLVMCreateBinary(file->buffer, NULL, &complaint);
	if (!file->binary) {
		error_set(error, ERROR_DAMAGED, 0, "bad PE/COFF headers: %s", complaint);
		LLVMDisposeMessage(complaint);
		return false;
	}
	if (LLVMBinaryGetType(file->binary) != LLVMBinaryTypeCOFF)
		return fail_damaged(error, 0, "the PE/COFF headers are not valid");
	file->sections = LLVMObjectFileCopySectionIterator(file->binary); // NULL if there are none
	return true;
}

static bool add_section(const struct llvm_file *file, struct bytes row, struct layout *layout)
{
	const char *contents = LLVMGetSectionContents(file->sections);
	uint64_t size = LLVMGetSectionSize(file->sections);
	if (!contents || !size)
		return true;

	// A name that fills its eight bytes has no NUL. Linkers drop whatever follows a '$'.
	const char *text = LLVMGetSectionName(file->sections);
	struct bytes name = {(const uint8_t *)text,
			     text ? strnlen(text, row.data[0] == '/' ? 256 : 8) : 0};
	name = bytes_until(name, '$');
	uint32_t not_data = SECTION_IS_CODE | SECTION_IS_EXECUTABLE | SECTION_IS_DISCARDABLE;
	struct section section = {.offset = (uint64_t)(contents - file->pages),
				  .size = size,
				  .is_data = !(bytes_u32(row, CHARACTERISTICS_FIELD) & not_data)};
	section.is_data |= bytes_starts_with(name, LITERAL(".llvm.of"));
	return layout_add(layout, &name, section);
}

bool pe_read_layout(const struct source *source, struct layout *layout, struct error *error)
{
	AUTO(coff_headers_release) struct coff_headers headers = {0};
	AUTO(llvm_file_release) struct llvm_file file = {0};
	bool readable = coff_headers_read(source, &headers, error);
	layout->format = headers.is_image ? "PE" : "COFF";
	layout->cpu = cpu_name(headers.machine) ? cpu_name(headers.machine) : "unknown CPU";
	if (!readable || !llvm_file_open(&headers, &file, error))
		return false;

	for (uint32_t index = 0; index < headers.section_count && file.sections &&
				 !LLVMObjectFileIsSectionIteratorAtEnd(file.binary, file.sections);
	     index++, LLVMMoveToNextSection(file.sections))
		if (!add_section(&file, coff_section_row(&headers, index), layout))
			return fail_memory(error);
	layout->has_sections = layout->sections.count > 0;
	if (!layout_check_extent(layout, source->size, error))
		return false;
	*error = headers.damage;
	return !headers.damage.kind;
}
