#include "elf/image.h"

#include <inttypes.h>

#include "elf/library.h"

// Many rows may point at one long name; this bounds the work of reading them all.
#define NAME_BYTES_PER_FILE_BYTE 16

struct reading {
	Elf *elf;
	struct bytes bytes;
	uint64_t name_budget;
	struct elf_image *image;
};

static void reading_release(struct reading *reading)
{
	elf_end(reading->elf);
}

static bool take_name(struct reading *reading, struct bytes table, uint64_t offset,
		      struct bytes *name, struct error *error)
{
	if (offset && offset >= table.size)
		return fail_damaged(error, NO_OFFSET, "a name lies outside its string table");
	*name = bytes_string_at(table, offset);
	if (name->size > reading->name_budget)
		return fail_damaged(error, NO_OFFSET, "its names are far longer than the file");
	reading->name_budget -= name->size;
	return true;
}

static struct bytes contents_of(struct bytes file, const GElf_Shdr *header)
{
	bool present = header->sh_type != SHT_NOBITS &&
		       range_fits(header->sh_offset, header->sh_size, file.size);
	return bytes_slice(file, header->sh_offset, present ? header->sh_size : 0);
}

static bool read_sections(struct reading *reading, size_t count, struct error *error)
{
	size_t names_index;
	GElf_Shdr header;
	if (elf_getshdrstrndx(reading->elf, &names_index) != 0 ||
	    !gelf_getshdr(elf_getscn(reading->elf, names_index), &header) ||
	    !contents_of(reading->bytes, &header).size)
		return fail_damaged(error, NO_OFFSET, "its table of section names is missing");
	struct bytes names = contents_of(reading->bytes, &header);

	for (size_t index = 0; index < count; index++) {
		if (!gelf_getshdr(elf_getscn(reading->elf, index), &header))
			return fail_damaged(error, NO_OFFSET, "bad section: %s", elf_errmsg(-1));
		struct elf_section section = {.contents = contents_of(reading->bytes, &header),
					      .offset = header.sh_offset,
					      .size = header.sh_size,
					      .flags = header.sh_flags,
					      .item_size = header.sh_entsize,
					      .alignment = header.sh_addralign,
					      .type = header.sh_type,
					      .link = header.sh_link,
					      .info = header.sh_info};
		if (!take_name(reading, names, header.sh_name, &section.name, error))
			return false;
		if (!vector_add(&reading->image->sections, section))
			return fail_memory(error);
	}
	return true;
}

// The index of the first section of a type, or 0.
static size_t find_type(const struct elf_image *image, uint32_t type)
{
	for (size_t index = 1; index < image->sections.count; index++)
		if (image->sections.items[index].type == type)
			return index;
	return 0;
}

static bool read_symbols(struct reading *reading, struct error *error)
{
	struct elf_image *image = reading->image;
	size_t table_index = find_type(image, SHT_SYMTAB);
	if (!table_index)
		return true;
	const struct elf_section *table = &image->sections.items[table_index];
	Elf_Data *rows = elf_getdata(elf_getscn(reading->elf, table_index), NULL);
	if (!rows || table->contents.size != table->size || table->link >= image->sections.count)
		return fail_damaged(error, table->offset, "its symbol table is not valid");
	struct bytes names = image->sections.items[table->link].contents;
	size_t large_index = find_type(image, SHT_SYMTAB_SHNDX);
	Elf_Data *large =
		large_index ? elf_getdata(elf_getscn(reading->elf, large_index), NULL) : NULL;
	if (large && !large->d_size)
		large = NULL;

	size_t count = table->size / gelf_fsize(reading->elf, ELF_T_SYM, 1, EV_CURRENT);
	for (size_t index = 0; index < count; index++) {
		GElf_Sym row;
		Elf32_Word large_section = 0;
		if (!gelf_getsymshndx(rows, large, (int)index, &row, &large_section))
			return fail_damaged(error, table->offset, "bad symbol: %s", elf_errmsg(-1));
		struct elf_symbol symbol = {
			.value = row.st_value,
			.size = row.st_size,
			.section = row.st_shndx == SHN_XINDEX ? large_section : row.st_shndx,
			.type = GELF_ST_TYPE(row.st_info),
			.binding = GELF_ST_BIND(row.st_info),
			.other = row.st_other,
		};
		if (!take_name(reading, names, row.st_name, &symbol.name, error))
			return false;
		if (!vector_add(&image->symbols, symbol))
			return fail_memory(error);
	}
	return true;
}

bool elf_image_read(struct bytes bytes, struct elf_image *image, struct error *error)
{
	AUTO(reading_release)
	struct reading reading = {elf_open_memory(bytes), bytes,
				  (uint64_t)bytes.size * NAME_BYTES_PER_FILE_BYTE, image};
	GElf_Ehdr header;
	size_t count = 0;
	if (!reading.elf || !gelf_getehdr(reading.elf, &header))
		return fail_damaged(error, 0, "it has no valid ELF header");
	image->size = bytes.size;
	image->os_abi = header.e_ident[EI_OSABI];
	image->abi_version = header.e_ident[EI_ABIVERSION];
	image->type = header.e_type;
	image->machine = header.e_machine;
	image->version = header.e_version;
	image->flags = header.e_flags;

	// libelf reports a cut file as one without sections.
	if (elf_getshdrnum(reading.elf, &count) != 0 || !count)
		return fail_damaged(error, header.e_shoff,
				    "cut short: its section table is not within its %zu bytes",
				    bytes.size);
	image->extent =
		MAX(saturating_add(header.e_shoff, (uint64_t)count * header.e_shentsize),
		    saturating_add(header.e_phoff, (uint64_t)header.e_phnum * header.e_phentsize));
	return read_sections(&reading, count, error) && read_symbols(&reading, error);
}

void elf_image_release(struct elf_image *image)
{
	free(image->sections.items);
	free(image->symbols.items);
	*image = (struct elf_image){0};
}

const struct elf_section *elf_image_section(const struct elf_image *image, const char *name)
{
	vector_each (section, &image->sections)
		if (bytes_equal(section->name, bytes_of(name)))
			return section;
	return NULL;
}

struct bytes elf_note_descriptor(const struct elf_section *section)
{
	struct bytes note = section ? section->contents : LITERAL("");
	uint64_t padded_name = ((uint64_t)bytes_u32(note, 0) + 3) & ~(uint64_t)3;
	return bytes_slice(note, 12 + padded_name, bytes_u32(note, 4));
}
