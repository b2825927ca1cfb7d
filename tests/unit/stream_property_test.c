// A pipe gives what the file gives, for ELF files that are too large to be kept whole.
#include <elf.h>

#include "base/text.h"
#include "tests/support/fatbin_builder.h"
#include "tests/support/observation.h"
#include "tests/support/test.h"

#define ROUNDS 12
#define SONAME "libbuilt.so.1"
#define TABLE "(section table)"
#define MOST_PARTS 12

// The parts of a file in order, up to a NULL. Those that are not known here are large filler.
typedef const char *const order[MOST_PARTS];

struct elf_file {
	struct buffer bytes;
	Elf64_Shdr sections[MOST_PARTS]; // by part; the table's own row stays null
	size_t count;
};

static void elf_file_release(struct elf_file *file)
{
	buffer_release(&file->bytes);
}

static void add_filler(struct buffer *bytes, int value, size_t size)
{
	size_t start = bytes->size;
	assert_true(buffer_resize(bytes, start + size));
	memset(bytes->data + start, value, size);
}

static uint32_t add_part(struct elf_file *file, order parts, const char *name, uint64_t *seed)
{
	struct buffer *bytes = &file->bytes;
	if (text_equal(name, TABLE)) {
		add_filler(bytes, 0, (file->count + 1) * sizeof(Elf64_Shdr));
		return SHT_NULL;
	}
	if (text_equal(name, ".shstrtab") || text_equal(name, ".names")) {
		for (size_t i = 0; i < file->count; i++) {
			file->sections[i].sh_name = i ? file->sections[i - 1].sh_name +
								    (uint32_t)strlen(parts[i - 1]) +
								    1
						      : 1;
			assert_true(buffer_printf(bytes, "%c%s", 0, parts[i]));
		}
		add_filler(bytes, 0, 1);
		return SHT_STRTAB;
	}
	if (text_equal(name, ".dynstr")) {
		assert_true(buffer_append(bytes, LITERAL("\0" SONAME "\0")));
		return SHT_STRTAB;
	}
	if (text_equal(name, ".dynamic")) {
		add_filler(bytes, 0, 3 * sizeof(Elf64_Dyn));
		return SHT_DYNAMIC;
	}
	if (!text_equal(name, ".nv_fatbin"))
		add_filler(bytes, 'x', MIB + 8 * (size_t)random_below(seed, 200 * KIB));
	if (text_equal(name, ".nv_fatbin") || text_equal(name, ".rodata"))
		fixture_read("lz4.fatbin", bytes);
	return SHT_PROGBITS;
}

static size_t index_of(order parts, const char *name)
{
	size_t index = 0;
	while (parts[index] && !text_equal(parts[index], name))
		index++;
	return index;
}

static void write_tables(struct elf_file *file, order parts)
{
	const Elf64_Shdr *dynamic = &file->sections[index_of(parts, ".dynamic")];
	Elf64_Dyn tags[] = {{DT_SONAME, {1}},
			    {DT_STRTAB, {file->sections[index_of(parts, ".dynstr")].sh_offset}}};
	Elf64_Phdr segments[] = {
		{.p_type = PT_LOAD, .p_filesz = file->bytes.size},
		{.p_type = PT_DYNAMIC,
		 .p_offset = dynamic->sh_offset,
		 .p_filesz = dynamic->sh_size},
	};
	size_t names = MIN(index_of(parts, ".shstrtab"), index_of(parts, ".names"));
	Elf64_Ehdr header = {
		.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64,
			    __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? ELFDATA2MSB : ELFDATA2LSB, 1},
		.e_type = ET_DYN,
		.e_machine = EM_X86_64,
		.e_version = EV_CURRENT,
		.e_phoff = sizeof(header),
		.e_shoff = file->sections[index_of(parts, TABLE)].sh_offset,
		.e_phentsize = sizeof(Elf64_Phdr),
		.e_phnum = COUNT_OF(segments),
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = (uint16_t)(file->count + 1),
		.e_shstrndx = (uint16_t)(names + 1)};
	uint8_t *data = file->bytes.data;
	memcpy(data, &header, sizeof(header));
	memcpy(data + header.e_phoff, segments, sizeof(segments));
	memcpy(data + dynamic->sh_offset, tags, sizeof(tags));
	memcpy(data + header.e_shoff + sizeof(Elf64_Shdr), file->sections,
	       file->count * sizeof(Elf64_Shdr));
}

static void build_elf(struct elf_file *file, order parts, uint64_t seed)
{
	file->count = index_of(parts, "");
	add_filler(&file->bytes, 0, sizeof(Elf64_Ehdr) + 2 * sizeof(Elf64_Phdr));
	for (size_t i = 0; i < file->count; i++) {
		Elf64_Shdr *section = &file->sections[i];
		section->sh_offset = file->bytes.size;
		section->sh_type = add_part(file, parts, parts[i], &seed);
		section->sh_size = file->bytes.size - section->sh_offset;
		section->sh_flags = text_equal(parts[i], ".text") ? SHF_EXECINSTR : 0;
		add_filler(&file->bytes, 0, -file->bytes.size % 8);
	}
	write_tables(file, parts);
}

static void check_agreement(order parts)
{
	for (uint64_t round = 0; round < ROUNDS; round++) {
		AUTO(elf_file_release) struct elf_file file = {0};
		AUTO_SCAN streamed = {0};
		build_elf(&file, parts, round << 32);
		struct observation whole = observe(buffer_view(&file.bytes), AS_FILE, false);
		struct observation piped = observe(buffer_view(&file.bytes), AS_PIPE, false);
		assert_true(whole.passed && piped.passed);
		assert_int_equal(whole.entries, 6);
		assert_int_equal(piped.fingerprint, whole.fingerprint);
		scan_bytes_by(buffer_view(&file.bytes), AS_PIPE, false, &streamed);
		assert_non_null(streamed.model.files.items[0].soname);
		assert_string_equal(streamed.model.files.items[0].soname, SONAME);
	}
}

TEST(gnu_ld_puts_the_names_just_before_the_table)
{
	check_agreement((order){".dynstr", ".text", ".rodata", ".nv_fatbin", ".dynamic", ".strtab",
				".shstrtab", TABLE});
}

TEST(lld_puts_a_large_strtab_between_the_two)
{
	check_agreement((order){".dynstr", ".rodata", ".nv_fatbin", ".text", ".dynamic",
				".shstrtab", ".strtab", TABLE});
}

TEST(patchelf_appends_what_it_rewrites_after_the_table)
{
	check_agreement((order){".text", ".rodata", ".nv_fatbin", ".shstrtab", TABLE, ".gnu.hash",
				".dynamic", ".dynstr"});
	check_agreement((order){".text", ".rodata", ".nv_fatbin", ".shstrtab", TABLE, ".dynstr",
				".dynamic"});
}

TEST(the_table_may_come_first)
{
	check_agreement((order){TABLE, ".dynstr", ".text", ".nv_fatbin", ".rodata", ".dynamic",
				".shstrtab"});
}

TEST(names_that_passed_unnoticed_are_an_error_and_not_a_guess)
{
	AUTO(elf_file_release) struct elf_file file = {0};
	build_elf(&file,
		  (order){".dynstr", ".text", ".names", ".rodata", ".nv_fatbin", ".data",
			  ".dynamic", ".strtab", TABLE},
		  0);
	assert_true(observe(buffer_view(&file.bytes), AS_FILE, false).passed);
	assert_false(observe(buffer_view(&file.bytes), AS_PIPE, false).passed);
}

// A file is searched in its data sections alone, and a stream everywhere.
TEST(a_false_container_in_the_code_cannot_hide_a_real_one)
{
	static order parts = {".dynstr",  ".text",     ".rodata", ".nv_fatbin",
			      ".dynamic", ".shstrtab", TABLE};
	AUTO(elf_file_release) struct elf_file file = {0};
	AUTO_BUFFER decoy = {0};
	build_elf(&file, parts, 0);
	size_t at = file.sections[2].sh_offset - KIB;
	size_t size = file.sections[3].sh_offset - at;
	size_t entry = build_entry(&decoy, build_container(&decoy),
				   &(struct entry_spec){.kind = STORED_CUBIN});
	build_set(&decoy, CONTAINER_AT_SIZE, 8, size - entry);
	build_set(&decoy, entry + ENTRY_AT_STORED_BYTES, 8, size - decoy.size);
	memcpy(file.bytes.data + at, decoy.data, decoy.size);
	assert_int_equal(observe(buffer_view(&file.bytes), AS_FILE, false).entries, 6);
	assert_false(observe(buffer_view(&file.bytes), AS_PIPE, false).passed);
}

TEST(many_false_containers_in_the_code_cannot_hide_damage)
{
	static order parts = {".dynstr", ".text", ".nv_fatbin", ".dynamic", ".shstrtab", TABLE};
	AUTO(elf_file_release) struct elf_file file = {0};
	AUTO_BUFFER decoys = {0};
	build_elf(&file, parts, 0);
	// A cubin with no payload is a fault.
	for (size_t i = 0; i < 5000; i++)
		build_entry(&decoys, build_container(&decoys),
			    &(struct entry_spec){.kind = STORED_CUBIN});
	memcpy(file.bytes.data + file.sections[1].sh_offset, decoys.data, decoys.size);
	assert_true(observe(buffer_view(&file.bytes), AS_PIPE, false).passed);
	build_set(&file.bytes, file.sections[2].sh_offset + 16 + ENTRY_AT_PACKED_BYTES, 4, GIB / 2);
	assert_false(observe(buffer_view(&file.bytes), AS_PIPE, false).passed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(gnu_ld_puts_the_names_just_before_the_table),
		cmocka_unit_test(lld_puts_a_large_strtab_between_the_two),
		cmocka_unit_test(patchelf_appends_what_it_rewrites_after_the_table),
		cmocka_unit_test(the_table_may_come_first),
		cmocka_unit_test(names_that_passed_unnoticed_are_an_error_and_not_a_guess),
		cmocka_unit_test(a_false_container_in_the_code_cannot_hide_a_real_one),
		cmocka_unit_test(many_false_containers_in_the_code_cannot_hide_damage),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
