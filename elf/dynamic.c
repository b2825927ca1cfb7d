#include "elf/dynamic.h"

#define LARGEST_DYNAMIC (64 * KIB)
#define USUAL_LIBRARY_NAME 128 // as much as a stream keeps
#define LONGEST_LIBRARY_NAME (8 * KIB)
#define USUAL_SEARCH_PATH KIB
#define LONGEST_SEARCH_PATH (256 * KIB) // Bazel writes tens of kilobytes
#define MOST_SEGMENTS_SEARCHED 256	// for each address; a linker makes about ten

static bool load_optional(struct tables *tables, uint64_t offset, uint64_t size,
			  struct buffer *into)
{
	struct error fault;
	if (source_load(tables->source, offset, size, into, &fault))
		return true;
	if (fault.kind == ERROR_IO)
		tables_note_fault(tables, &fault);
	return false;
}

bool dynamic_open(struct dynamic *dynamic)
{
	GElf_Phdr segment;
	int index = 0;
	return tables_next_segment(dynamic->tables, &index, PT_DYNAMIC, &segment) &&
	       load_optional(dynamic->tables, segment.p_offset,
			     MIN(segment.p_filesz, LARGEST_DYNAMIC), &dynamic->rows);
}

void dynamic_release(struct dynamic *dynamic)
{
	buffer_release(&dynamic->rows);
}

// Finds the next row with that tag, from *at on.
static bool next_row(const struct dynamic *dynamic, size_t *at, uint64_t wanted, uint64_t *value)
{
	struct bytes rows = buffer_view(&dynamic->rows);
	size_t word = word_size(dynamic->tables);
	bool big_endian = dynamic->tables->big_endian;
	for (uint64_t tag; (tag = elf_field(rows, *at, word, big_endian)) != DT_NULL;) {
		*at += 2 * word;
		if (tag == wanted) {
			*value = elf_field(rows, *at - word, word, big_endian);
			return true;
		}
	}
	return false;
}

uint64_t dynamic_value(const struct dynamic *dynamic, uint64_t tag)
{
	uint64_t value = 0;
	next_row(dynamic, &(size_t){0}, tag, &value);
	return value;
}

bool dynamic_load(const struct dynamic *dynamic, uint64_t address, uint64_t most,
		  struct buffer *into)
{
	GElf_Phdr segment;
	for (int index = 0;
	     index < MOST_SEGMENTS_SEARCHED && gelf_getphdr(dynamic->tables->elf, index, &segment);
	     index++) {
		uint64_t inside = address - segment.p_vaddr;
		if (segment.p_type == PT_LOAD && address >= segment.p_vaddr &&
		    inside < segment.p_filesz)
			return load_optional(dynamic->tables, segment.p_offset + inside,
					     MIN(most, segment.p_filesz - inside), into);
	}
	return false;
}

static char *string_at(const struct dynamic *dynamic, uint64_t offset, size_t usual, size_t longest)
{
	AUTO_BUFFER text = {0};
	uint64_t address = dynamic_value(dynamic, DT_STRTAB) + offset;
	for (size_t most = usual; most <= longest && dynamic_load(dynamic, address, most, &text);
	     most *= 4) {
		struct bytes string = bytes_until(buffer_view(&text), '\0');
		if (string.size < most)
			return string_from(string);
	}
	return NULL;
}

static char *library_name(const struct dynamic *dynamic, uint64_t offset)
{
	return string_at(dynamic, offset, USUAL_LIBRARY_NAME, LONGEST_LIBRARY_NAME);
}

static char *search_path(const struct dynamic *dynamic, uint64_t tag)
{
	uint64_t offset;
	return next_row(dynamic, &(size_t){0}, tag, &offset)
		       ? string_at(dynamic, offset, USUAL_SEARCH_PATH, LONGEST_SEARCH_PATH)
		       : NULL;
}

void dynamic_read_names(struct tables *tables, struct layout *layout)
{
	AUTO_DYNAMIC dynamic = {.tables = tables};
	GElf_Phdr interpreter;
	uint64_t offset;
	if (!dynamic_open(&dynamic))
		return;
	if (next_row(&dynamic, &(size_t){0}, DT_SONAME, &offset))
		layout->soname = library_name(&dynamic, offset);
	for (size_t at = 0; next_row(&dynamic, &at, DT_NEEDED, &offset);)
		string_list_take(&layout->needed, library_name(&dynamic, offset));
	layout->loading.rpath = search_path(&dynamic, DT_RPATH);
	layout->loading.runpath = search_path(&dynamic, DT_RUNPATH);
	layout->loading.binds_now = (dynamic_value(&dynamic, DT_FLAGS) & DF_BIND_NOW) ||
				    (dynamic_value(&dynamic, DT_FLAGS_1) & DF_1_NOW);
	// Some libraries can be run too.
	layout->loading.is_program =
		!layout->soname && tables_next_segment(tables, &(int){0}, PT_INTERP, &interpreter);
}
