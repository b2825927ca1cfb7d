// The dynamic symbols of an ELF file: those that it offers, and those that it needs.
#include "elf/dynamic.h"
#include "elf/layout.h"

#define LARGEST_TABLE (128 * MIB)
#define LARGEST_VERSION_TABLE (16 * KIB)
#define LONGEST_VERSION 256
#define MOST_VERSIONS 1024
#define VERSION_INDEX_BITS 0x7fff

struct symbol_tables {
	struct dynamic dynamic;
	struct buffer rows, strings, versions;
	uint32_t libraries[MOST_VERSIONS]; // by version: where its library's name is in `strings`
};

static void symbol_tables_release(struct symbol_tables *all)
{
	dynamic_release(&all->dynamic);
	buffer_release(&all->rows);
	buffer_release(&all->strings);
	buffer_release(&all->versions);
}

static inline uint64_t field(const struct symbol_tables *all, const struct buffer *table,
			     uint64_t offset, size_t width)
{
	return elf_field(buffer_view(table), offset, width, all->dynamic.tables->big_endian);
}

static bool load_whole(const struct dynamic *dynamic, uint64_t tag, uint64_t size,
		       struct buffer *into)
{
	return size <= LARGEST_TABLE &&
	       dynamic_load(dynamic, dynamic_value(dynamic, tag), size, into) && into->size == size;
}

// The dynamic section does not say how long the table is.
static uint64_t count_symbols(const struct tables *tables)
{
	GElf_Shdr header;
	for (Elf_Scn *row = NULL; (row = elf_nextscn(tables->elf, row));)
		if (gelf_getshdr(row, &header) && header.sh_type == SHT_DYNSYM)
			return header.sh_size / SIZE_OF(tables, Sym);
	return 0;
}

static struct bytes marked_version(const struct symbol_tables *all, uint64_t name,
				   struct buffer *room)
{
	room->size = 0;
	buffer_add_char(room, VERSION_MARK);
	buffer_append(room, bytes_slice(buffer_view(&all->strings), name, LONGEST_VERSION));
	return buffer_view(room);
}

// These records are the same in both classes.
static void read_version_definitions(const struct symbol_tables *all, struct symbols *symbols)
{
	AUTO_BUFFER rows = {0};
	AUTO_BUFFER room = {0};
	uint64_t address = dynamic_value(&all->dynamic, DT_VERDEF);
	symbols->has_versions =
		address && dynamic_load(&all->dynamic, address, LARGEST_VERSION_TABLE, &rows);
	for (uint64_t at = 0, next = symbols->has_versions; next; at += next) {
		uint64_t names = at + field(all, &rows, at + offsetof(Elf64_Verdef, vd_aux), 4);
		symbols_export(symbols, marked_version(all, field(all, &rows, names, 4), &room));
		next = field(all, &rows, at + offsetof(Elf64_Verdef, vd_next), 4);
	}
}

static void read_version_needs(struct symbol_tables *all, struct symbols *symbols)
{
	AUTO_BUFFER needs = {0};
	AUTO_BUFFER room = {0};
	uint64_t address = dynamic_value(&all->dynamic, DT_VERNEED);
	if (!address || !dynamic_load(&all->dynamic, address, LARGEST_VERSION_TABLE, &needs))
		return;
	size_t steps = 0;
	for (uint64_t need = 0, next_need = 1; next_need; need += next_need) {
		uint64_t library = field(all, &needs, need + offsetof(Elf64_Verneed, vn_file), 4);
		uint64_t at = need + field(all, &needs, need + offsetof(Elf64_Verneed, vn_aux), 4);
		for (uint64_t next = 1; next && steps++ < MOST_VERSIONS; at += next) {
			uint64_t version =
				field(all, &needs, at + offsetof(Elf64_Vernaux, vna_other), 2);
			if (version < MOST_VERSIONS && version > VER_NDX_GLOBAL)
				all->libraries[version] = (uint32_t)library;
			uint64_t name =
				field(all, &needs, at + offsetof(Elf64_Vernaux, vna_name), 4);
			if (!(field(all, &needs, at + offsetof(Elf64_Vernaux, vna_flags), 2) &
			      VER_FLG_WEAK))
				symbols_import(symbols, marked_version(all, name, &room),
					       bytes_from(buffer_view(&all->strings), library));
			next = field(all, &needs, at + offsetof(Elf64_Vernaux, vna_next), 4);
		}
		next_need = field(all, &needs, need + offsetof(Elf64_Verneed, vn_next), 4);
	}
}

static bool add_symbol(const struct symbol_tables *all, uint64_t index, struct symbols *symbols)
{
	const struct tables *tables = all->dynamic.tables;
	struct bytes strings = buffer_view(&all->strings);
	uint64_t row = index * SIZE_OF(tables, Sym);
	uint64_t info = field(all, &all->rows, row + OFFSET_OF(tables, Sym, st_info), 1);
	uint64_t binding = GELF_ST_BIND(info);
	struct bytes name = bytes_from(strings, field(all, &all->rows, row, 4));
	if (binding == STB_LOCAL || !bytes_u8(name, 0))
		return true;
	if (field(all, &all->rows, row + OFFSET_OF(tables, Sym, st_shndx), 2) != SHN_UNDEF)
		return symbols_export(symbols, name);
	uint64_t version = field(all, &all->versions, 2 * index, 2) & VERSION_INDEX_BITS;
	uint32_t library = version < MOST_VERSIONS ? all->libraries[version] : 0;
	if (binding == STB_WEAK)
		return true;
	if (!symbols_import(symbols, name, library ? bytes_from(strings, library) : LITERAL("")))
		return false;
	vector_last(&symbols->imports)->may_be_lazy = GELF_ST_TYPE(info) != STT_OBJECT;
	return true;
}

void elf_read_symbols(const struct source *source, struct load_info *loading)
{
	AUTO_TABLES tables = {.source = source};
	AUTO(symbol_tables_release) struct symbol_tables all = {.dynamic.tables = &tables};
	AUTO(symbols_release) struct symbols symbols = {0};
	struct dynamic *dynamic = &all.dynamic;
	struct error ignored;
	if (!tables_read_header(&tables, &ignored) || !tables_open(&tables, &ignored) ||
	    !dynamic_open(dynamic) ||
	    !load_whole(dynamic, DT_STRTAB, dynamic_value(dynamic, DT_STRSZ), &all.strings))
		return;
	uint64_t count = count_symbols(&tables);
	if (!count || !load_whole(dynamic, DT_SYMTAB, count * SIZE_OF(&tables, Sym), &all.rows) ||
	    (dynamic_value(dynamic, DT_VERSYM) &&
	     !load_whole(dynamic, DT_VERSYM, 2 * count, &all.versions)))
		return;
	read_version_needs(&all, &symbols);
	read_version_definitions(&all, &symbols);
	for (uint64_t index = 1; index < count; index++)
		if (!add_symbol(&all, index, &symbols))
			return;
	load_info_keep_symbols(loading, &symbols);
}
