#include "export/cuobjdump/text.h"

#include <inttypes.h>

#include "view/out/escape.h"

#define FUNCTION_HEADING "\t\tFunction : "

void page_add_name(struct page *page, struct bytes name)
{
	escape_for_terminal(name, page->unicode, &page->text);
}

void page_add_lines(struct page *page, struct bytes lines)
{
	// The line ends of a Windows build pass; a carriage return on its own could hide text.
	for (size_t end; (end = bytes_find(lines, LITERAL("\r\n"))) != NOT_FOUND;) {
		escape_lines_for_terminal(bytes_slice(lines, 0, end), page->unicode, &page->text);
		buffer_add(&page->text, "\r\n");
		lines = bytes_from(lines, end + 2);
	}
	escape_lines_for_terminal(lines, page->unicode, &page->text);
}

static const struct heading {
	uint16_t kind;
	bool has_arch;
	const char *title, *options;
} headings[] = {
	{0, true, "<unknown kind>", NULL},
	{KIND_CUBIN, true, "elf", NULL},
	{KIND_PTX, true, "ptx", "ptxasOptions"},
	{KIND_RELOCATABLE_PTX, true, "relocatable ptx", "ptxasOptions"},
	{KIND_LEGACY_CUBIN, true, "cubin", NULL},
	{KIND_LTO_IR, true, "nvvm", "nvvmOptions"},
	{KIND_TILE_IR, true, "tile ir", "tileIROptions"},
	{KIND_INDEX, false, "index", NULL},
	{KIND_GROUP, false, "concatenated entry", NULL},
};

static const struct heading *heading_of(unsigned kind)
{
	array_each (heading, headings)
		if (heading->kind == kind)
			return heading;
	return &headings[0];
}

static const char *host_name(uint64_t flags)
{
	return flags & FLAG_HOST_LINUX	   ? "linux"
	       : flags & FLAG_HOST_MAC	   ? "mac"
	       : flags & FLAG_HOST_WINDOWS ? "windows"
					   : "<unknown>";
}

static void add_field(struct page *page, const char *indent, const char *name, struct bytes value)
{
	buffer_printf(&page->text, "%s%s = ", indent, name);
	page_add_name(page, bytes_until(value, '\0'));
	buffer_add_char(&page->text, '\n');
}

// Empty options are printed; those that CUDA 10.2 leaves out are not.
static bool header_has_options(struct bytes header)
{
	uint32_t record = entry_header_read(header).options_at;
	return record && bytes_u32(header, record);
}

void page_add_ptxas_options(struct page *page, struct bytes header, const char *arch)
{
	buffer_printf(&page->text, " -arch=%s%s", arch, header_has_options(header) ? " " : "");
	page_add_name(page, bytes_until(entry_options(header), '\0'));
}

void page_add_header(struct page *page, struct bytes header, const char *indent)
{
	struct buffer *text = &page->text;
	struct entry_header fields = entry_header_read(header);
	const struct heading *heading = heading_of(fields.kind);
	buffer_printf(text, "\n%sFatbin %s code:\n%s", indent, heading->title, indent);
	for (size_t i = strlen("Fatbin  code:") + strlen(heading->title); i; i--)
		buffer_add_char(text, '=');
	buffer_add_char(text, '\n');

	if (heading->has_arch)
		buffer_printf(text, "%sarch = sm_%" PRIu32 "%s\n", indent, fields.sm,
			      fields.flags & FLAG_SUFFIX_A   ? "a"
			      : fields.flags & FLAG_SUFFIX_F ? "f"
							     : "");
	buffer_printf(text, "%scode version = [%u,%u]\n", indent, fields.major, fields.minor);
	buffer_printf(text, "%shost = %s\n", indent, host_name(fields.flags));
	buffer_printf(text, "%scompile_size = %dbit\n", indent,
		      fields.flags & FLAG_64_BIT ? 64 : 32);
	if (fields.flags & FLAG_DEBUG)
		buffer_printf(text, "%shas debug info\n", indent);
	if (fields.flags & (FLAG_LZ4 | FLAG_ZSTD))
		buffer_printf(text, "%scompressed\n", indent);
	if (entry_identifier(header).size)
		add_field(page, indent, "identifier", entry_identifier(header));
	if (heading->options && header_has_options(header))
		add_field(page, indent, heading->options, entry_options(header));
}

static bool is_wanted(const item_list *names, struct bytes name)
{
	vector_each (wanted, names)
		if (bytes_equal(*wanted, name))
			return true;
	return !names->count;
}

static void add_banks(struct page *page, const struct bank_order *order, const uint32_t *sizes)
{
	for (size_t i = 0; i < order->count; i++)
		buffer_printf(&page->text, " CONSTANT[%u]:%" PRIu32, order->banks[i],
			      sizes[order->banks[i]]);
}

static void add_function(struct page *page, const struct elf_image *cubin,
			 const struct cubin_function *function)
{
	struct buffer *text = &page->text;
	// For a device function cuobjdump reads only the section header, which has 0 from sm_90 on.
	uint32_t registers = function->is_kernel
				     ? function->registers
				     : cubin->sections.items[function->section].info >> 24;
	buffer_add(text, " Function ");
	page_add_name(page, function->name);
	buffer_printf(text, ":\n  REG:%" PRIu32 " STACK:", registers);
	if (function->stack_bytes == STACK_UNKNOWN)
		buffer_add(text, "UNKNOWN");
	else
		buffer_printf(text, "%" PRIu32, function->stack_bytes);
	buffer_printf(text, " SHARED:%" PRIu64 " LOCAL:%" PRIu64, function->shared_bytes,
		      function->local_bytes);
	add_banks(page, &function->bank_order, function->constant_bytes);
	buffer_printf(text, " TEXTURE:%" PRIu32 " SURFACE:%" PRIu32 " SAMPLER:%" PRIu32 "\n",
		      function->textures, function->surfaces, function->samplers);
}

static int compare_sections(const void *a, const void *b)
{
	const struct cubin_function *left = *(const struct cubin_function *const *)a;
	const struct cubin_function *right = *(const struct cubin_function *const *)b;
	return IN_TURN(COMPARE(left->section, right->section),
		       COMPARE(left->symbol, right->symbol));
}

void page_add_resources(struct page *page, const struct elf_image *cubin,
			const struct cubin_resources *resources, const item_list *names)
{
	buffer_printf(&page->text, "\nResource usage:\n Common:\n  GLOBAL:%" PRIu64,
		      resources->global_bytes);
	add_banks(page, &resources->bank_order, resources->constant_bytes);
	buffer_add_char(&page->text, '\n');

	AUTO_FREE VECTOR(const struct cubin_function *) shown = {0};
	vector_each (function, &resources->functions)
		if (is_wanted(names, function->name))
			vector_add(&shown, function);
	vector_sort(&shown, compare_sections);
	vector_each (function, &shown)
		add_function(page, cubin, *function);
}

void page_add_sass(struct page *page, struct bytes disassembly, const item_list *names)
{
	if (!names->count) {
		page_add_lines(page, disassembly);
		return;
	}
	for (bool shown = false; disassembly.size;) {
		struct bytes line = bytes_split(&disassembly, '\n');
		struct bytes name = line;
		if (bytes_take(&name, FUNCTION_HEADING))
			shown = is_wanted(names, name);
		if (shown) {
			page_add_lines(page, line);
			buffer_add_char(&page->text, '\n');
		}
	}
}

static const char *type_name(unsigned type)
{
	static const char *const names[] = {
		[1] = "STT_OBJECT",	   [2] = "STT_FUNC",	      [10] = "STT_CUDA_TEXTURE",
		[11] = "STT_CUDA_SAMPLER", [12] = "STT_CUDA_SURFACE", [13] = "STT_CUDA_OBJECT"};
	return type < COUNT_OF(names) && names[type] ? names[type] : "STT_?";
}

static const char *binding_name(unsigned binding)
{
	static const char *const names[] = {"STB_LOCAL", "STB_GLOBAL", "STB_WEAK"};
	return binding < COUNT_OF(names) ? names[binding] : "STB_?";
}

static const char *other_name(unsigned other)
{
	static const struct {
		uint8_t other;
		const char *name;
	} names[] = {
		{0, "STV_DEFAULT"},	{1, "STV_DEFAULT"},
		{0x10, "STO_ENTRY"},	{0x20, "STO_GLOBAL"},
		{0x40, "STO_SHARED"},	{0x60, "STO_LOCAL"},
		{0x80, "STO_CONSTANT"}, {0xa0, "STO_RESERVED_SHARED"},
	};
	array_each (row, names)
		if (row->other == other)
			return row->name;
	return "STO_?";
}

void page_add_symbols(struct page *page, const struct elf_image *cubin)
{
	buffer_add(&page->text, "\nsymbols:\n");
	vector_each (symbol, &cubin->symbols) {
		if (symbol == cubin->symbols.items || symbol->type == SYMBOL_TYPE_SECTION)
			continue;
		buffer_printf(&page->text, "%-16s %-10s %-12s %c ", type_name(symbol->type),
			      binding_name(symbol->binding), other_name(symbol->other),
			      symbol->section ? ' ' : 'U');
		page_add_name(page, symbol->name);
		buffer_add_char(&page->text, '\n');
	}
}
