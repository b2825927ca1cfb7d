#include "pe/sections.h"

#include <llvm-c/Core.h>
#include <llvm-c/Object.h>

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
	struct section section = {.offset = (uint64_t)(contents - file->pages), .size = size};
	return coff_add_section(row, LLVMGetSectionName(file->sections), section, layout);
}

bool coff_list_sections(const struct coff_headers *headers, struct layout *layout,
			struct error *error)
{
	AUTO(llvm_file_release) struct llvm_file file = {0};
	if (!llvm_file_open(headers, &file, error))
		return false;
	for (uint32_t index = 0; index < headers->section_count && file.sections &&
				 !LLVMObjectFileIsSectionIteratorAtEnd(file.binary, file.sections);
	     index++, LLVMMoveToNextSection(file.sections))
		if (!add_section(&file, coff_section_row(headers, index), layout))
			return fail_memory(error);
	return true;
}
