#include "fatbin/cubin.h"

#include "base/names.h"
#include "elf/layout.h"

enum {
	MACHINE_CUDA = 190,
	LAST_OLD_ABI = 7,
	OLD_ABI_SUFFIX_A = 0x800,
	NEW_ABI_SUFFIX_A = 0x8,
	FORMAT_WITH_DATA = 4,
	ATTRIBUTE_MOST_THREADS = 0x05,
	ATTRIBUTE_EXACT_THREADS = 0x10,
	ATTRIBUTE_FRAME = 0x11,
	ATTRIBUTE_STACK = 0x12,
	ATTRIBUTE_REGISTERS = 0x2f,
	ATTRIBUTE_ANNOTATIONS = 0x55,
	ANNOTATION_BYTES = 8,
	ANNOTATION_SPILL = 1,
	COMPAT_SUFFIX_A = 9,
	BANK_LITERALS = 2,
	BANK_USER = 3,
	RELOCATION_BYTES = 16,
	RELOCATION_TEXTURE = 6,
	RELOCATION_SAMPLER = 7,
	RELOCATION_SURFACE = 0x34,
};

bool cubin_has_magic(struct bytes head)
{
	return elf_has_magic(head) && elf_machine(head) == MACHINE_CUDA;
}

bool cubin_open(struct bytes bytes, struct elf_image *cubin, struct error *error)
{
	if (!cubin_has_magic(bytes))
		return fail_damaged(error, 0, "it is not a CUDA ELF file");
	return elf_image_read(bytes, cubin, error);
}

bool cubin_take_attribute(struct bytes *rest, struct cubin_attribute *attribute)
{
	*attribute = (struct cubin_attribute){bytes_u8(*rest, 0), bytes_u8(*rest, 1),
					      bytes_u16(*rest, 2), LITERAL("")};
	size_t size = attribute->format == FORMAT_WITH_DATA ? attribute->value : 0;
	if (!range_fits(4, size, rest->size))
		return false;
	attribute->data = bytes_slice(*rest, 4, size);
	*rest = bytes_from(*rest, 4 + size);
	return true;
}

const char *cubin_attribute_name(unsigned code)
{
	return code == ATTRIBUTE_FRAME	     ? "frame size"
	       : code == ATTRIBUTE_STACK     ? "stack size"
	       : code == ATTRIBUTE_REGISTERS ? "registers"
					     : NULL;
}

struct kernel_marks cubin_kernel_marks(struct bytes attributes)
{
	struct kernel_marks marks = {.most_threads = LARGEST_BLOCK};
	for (struct cubin_attribute attribute; cubin_take_attribute(&attributes, &attribute);) {
		struct bytes data = attribute.data;
		if (attribute.code == ATTRIBUTE_MOST_THREADS ||
		    attribute.code == ATTRIBUTE_EXACT_THREADS) {
			uint64_t threads = (uint64_t)bytes_u16(data, 0) * bytes_u16(data, 4) *
					   bytes_u16(data, 8);
			marks.most_threads = (uint16_t)MAX(MIN(threads, marks.most_threads), 1);
			marks.needs_all_threads |= attribute.code == ATTRIBUTE_EXACT_THREADS;
		}
		for (size_t at = 0; attribute.code == ATTRIBUTE_ANNOTATIONS && at < data.size;
		     at += ANNOTATION_BYTES)
			marks.spills += bytes_u32(data, at) == ANNOTATION_SPILL;
	}
	return marks;
}

bool cubin_marks_spills(const struct elf_image *cubin)
{
	// A build with -G spills without saying so.
	return cubin_toolkit(cubin) >= SPILLS_MARKED_FROM &&
	       !elf_image_section(cubin, ".nv_debug_info_reg_sass");
}

static struct bytes section_contents(const struct elf_image *cubin, const char *name)
{
	const struct elf_section *section = elf_image_section(cubin, name);
	return section ? section->contents : LITERAL("");
}

// What follows `label` in the note that records the compiler's version and options.
static struct bytes toolkit_note_after(const struct elf_image *cubin, struct bytes label)
{
	struct bytes note = section_contents(cubin, ".note.nv.tkinfo");
	return bytes_from(note, saturating_add(bytes_find(note, label), label.size));
}

struct target cubin_target(const struct elf_image *cubin)
{
	struct target target = {.kind = KIND_CUBIN};
	if (cubin->abi_version <= LAST_OLD_ABI) {
		target.sm = cubin->flags & 0xff;
		// CUDA 9.2 sets this bit on some sm_50 to sm_61 cubins, for another purpose.
		target.suffix = target.sm == 90 && cubin->flags & OLD_ABI_SUFFIX_A ? 'a' : '\0';
		return target;
	}

	target.sm = cubin->flags >> 8 & 0xff;
	struct bytes option = toolkit_note_after(cubin, LITERAL("-arch sm_"));
	struct target stated = target;
	if (target_take_number(&option, &stated) && stated.sm == target.sm)
		target.suffix = stated.suffix;
	if (cubin->flags & NEW_ABI_SUFFIX_A)
		target.suffix = 'a';
	struct bytes rest = section_contents(cubin, ".nv.compat");
	for (struct cubin_attribute attribute; cubin_take_attribute(&rest, &attribute);)
		if (attribute.code == COMPAT_SUFFIX_A && attribute.value == 1)
			target.suffix = 'a';
	return target;
}

// 129 stands for 12.9.
static unsigned toolkit_from_number(uint32_t number)
{
	return number >= 20 && number < 1000 ? VERSION(number / 10, number % 10) : 0;
}

unsigned cubin_toolkit_from_header(struct bytes header)
{
	bool is_old = cubin_has_magic(header) && bytes_u8(header, 8) <= LAST_OLD_ABI;
	return is_old ? toolkit_from_number(bytes_u32(header, 20)) : 0;
}

unsigned cubin_toolkit(const struct elf_image *cubin)
{
	if (cubin->abi_version <= LAST_OLD_ABI)
		return toolkit_from_number(cubin->version);
	struct bytes text = toolkit_note_after(cubin, LITERAL("release "));
	uint64_t major;
	uint64_t minor;
	if (bytes_take_number(&text, &major) && bytes_take(&text, ".") &&
	    bytes_take_number(&text, &minor) && major < 100 && minor < 100)
		return (unsigned)VERSION(major, minor);
	struct bytes info = elf_note_descriptor(elf_image_section(cubin, ".note.nv.cuinfo"));
	return toolkit_from_number(bytes_u16(info, 4));
}

// With -rdc, these sections state a size that is not in the file, yet are not NOBITS.
static bool is_reservation(const struct elf_section *section)
{
	return bytes_starts_with(section->name, LITERAL(".nv.shared")) ||
	       bytes_starts_with(section->name, LITERAL(".nv.local")) ||
	       bytes_equal(section->name, LITERAL(".nv.global"));
}

uint64_t cubin_extent(const struct elf_image *cubin)
{
	uint64_t extent = cubin->extent;
	vector_each (section, &cubin->sections)
		if (section->contents.size && !is_reservation(section))
			extent = MAX(extent, section->offset + section->size);
	return extent;
}

// Dynamic shared memory is undefined too, but no object defines it.
bool cubin_symbol_is_shared_variable(const struct elf_symbol *symbol)
{
	enum { LOCAL = 0, WEAK = 2, IN_SHARED_MEMORY = 0x40 };
	return symbol->binding != LOCAL && (symbol->section || symbol->binding != WEAK) &&
	       symbol->type != SYMBOL_TYPE_FUNCTION && !(symbol->other & IN_SHARED_MEMORY) &&
	       symbol->name.size && symbol->name.data[0] != '.';
}

struct gathering {
	const struct elf_image *cubin;
	struct cubin_resources *resources;
	struct names names;  // of the functions
	index_list by_name;  // function, by the number of its name
	uint32_t *by_symbol; // function plus one, by symbol
	uint32_t *last_user; // by symbol: the symbol of the last function that counted it, plus one
};

static void gathering_release(struct gathering *gathering)
{
	names_release(&gathering->names);
	free(gathering->by_name.items);
	free(gathering->by_symbol);
	free(gathering->last_user);
}

static bool add_function(struct gathering *gathering, uint32_t index, struct error *error)
{
	const struct elf_image *cubin = gathering->cubin;
	const struct elf_symbol *symbol = &cubin->symbols.items[index];
	bool is_kernel = symbol->other & SYMBOL_IS_KERNEL;
	if (symbol->type != SYMBOL_TYPE_FUNCTION || !symbol->section)
		return true;
	if (symbol->section >= cubin->sections.count)
		return !is_kernel || fail_damaged(error, NO_OFFSET, "a kernel has no section");
	const struct elf_section *text = &cubin->sections.items[symbol->section];
	struct bytes owner = text->name;
	if (!is_kernel && !(bytes_take(&owner, ".text.") && bytes_equal(owner, symbol->name)))
		return true;
	if (text->contents.size != text->size)
		return fail_damaged(error, text->offset, "a function's code lies outside it");

	struct cubin_resources *resources = gathering->resources;
	struct cubin_function function = {.name = symbol->name,
					  .code = text->contents,
					  .symbol = index,
					  .section = symbol->section,
					  .is_kernel = is_kernel,
					  .registers = text->info >> 24};
	const struct name *name = names_add(&gathering->names, symbol->name);
	if (!name || !vector_add(&resources->functions, function) ||
	    (name->number == gathering->by_name.count &&
	     !vector_add(&gathering->by_name, resources->functions.count - 1)))
		return fail_memory(error);
	gathering->by_symbol[index] = (uint32_t)resources->functions.count;
	return true;
}

static struct cubin_function *function_named(const struct gathering *gathering, struct bytes text)
{
	const struct name *name = names_find(&gathering->names, text);
	if (!name || !gathering->by_name.items)
		return NULL;
	return &gathering->resources->functions.items[gathering->by_name.items[name->number]];
}

static void note_bank(struct bank_order *order, uint64_t bank)
{
	if (!memchr(order->banks, (int)bank, order->count))
		order->banks[order->count++] = (uint8_t)bank;
}

static void note_constants(const struct gathering *gathering, const struct elf_section *section,
			   struct bytes rest)
{
	uint64_t bank;
	if (!bytes_take_number(&rest, &bank) || bank >= CONSTANT_BANKS)
		return;
	struct cubin_function *function =
		bytes_take(&rest, ".") ? function_named(gathering, rest) : NULL;
	uint32_t size = (uint32_t)MIN(section->size, UINT32_MAX);
	if (function) {
		function->constant_bytes[bank] = size;
		note_bank(&function->bank_order, bank);
		function->file_bytes += section->contents.size;
		if (bank == BANK_LITERALS)
			function->literals = section->contents;
	} else if (!rest.size) {
		if (bank == BANK_USER)
			gathering->resources->user_constants = section->contents;
		gathering->resources->constant_bytes[bank] = size;
		note_bank(&gathering->resources->bank_order, bank);
	}
}

// The driver fills in a slot among the parameters for each reference that a kernel uses.
static void count_references(const struct gathering *gathering, struct cubin_function *function,
			     struct bytes relocations)
{
	for (; relocations.size; relocations = bytes_from(relocations, RELOCATION_BYTES)) {
		uint32_t type = bytes_u32(relocations, 8);
		uint32_t symbol = bytes_u32(relocations, 12);
		if (symbol >= gathering->cubin->symbols.count ||
		    gathering->last_user[symbol] == function->symbol + 1)
			continue;
		gathering->last_user[symbol] = function->symbol + 1;
		function->textures += type == RELOCATION_TEXTURE;
		function->samplers += type == RELOCATION_SAMPLER;
		function->surfaces += type == RELOCATION_SURFACE;
	}
}

static void note_own_section(const struct gathering *gathering, const struct elf_section *section)
{
	enum { ATTRIBUTES, REL, RELA };
	static const char *const prefixes[] = {
		[ATTRIBUTES] = ".nv.info.", [REL] = ".rel.text.", [RELA] = ".rela.text.", ".text.",
		".nv.capmerc.text.",	    ".nv.merc.nv.info.",  ".nv.merc.rela.text."};
	struct bytes rest = section->name;
	size_t kind = 0;
	while (kind < COUNT_OF(prefixes) && !bytes_take(&rest, prefixes[kind]))
		kind++;
	struct cubin_function *function =
		kind < COUNT_OF(prefixes) ? function_named(gathering, rest) : NULL;
	if (!function)
		return;
	function->file_bytes += section->contents.size;
	if (kind == ATTRIBUTES)
		function->attributes = section->contents;
	else if (kind == REL)
		function->rel = section->contents;
	else if (kind == RELA)
		function->rela = section->contents;
}

static void note_section(const struct gathering *gathering, const struct elf_section *section)
{
	struct bytes rest = section->name;
	struct cubin_function *function;

	if (bytes_take(&rest, ".nv.constant")) {
		note_constants(gathering, section, rest);
	} else if (bytes_take(&rest, ".rel.nv.constant0.")) {
		if ((function = function_named(gathering, rest)))
			count_references(gathering, function, section->contents);
	} else if (bytes_take(&rest, ".nv.shared.")) {
		if ((function = function_named(gathering, rest)))
			function->shared_bytes = section->size;
	} else if (bytes_take(&rest, ".nv.local.")) {
		if ((function = function_named(gathering, rest)))
			function->local_bytes = section->size;
	} else if (bytes_equal(rest, LITERAL(".nv.global")) ||
		   bytes_equal(rest, LITERAL(".nv.global.init"))) {
		gathering->resources->global_bytes += section->size;
	} else {
		note_own_section(gathering, section);
	}
}

static void note_attributes(const struct gathering *gathering)
{
	struct bytes rest = section_contents(gathering->cubin, ".nv.info");
	for (struct cubin_attribute attribute; cubin_take_attribute(&rest, &attribute);) {
		uint32_t symbol = bytes_u32(attribute.data, 0);
		if (attribute.data.size < 8 || symbol >= gathering->cubin->symbols.count ||
		    !gathering->by_symbol[symbol])
			continue;
		struct cubin_function *function =
			&gathering->resources->functions.items[gathering->by_symbol[symbol] - 1];
		if (attribute.code == ATTRIBUTE_REGISTERS)
			function->registers = bytes_u32(attribute.data, 4);
		if (attribute.code == ATTRIBUTE_STACK)
			function->stack_bytes = bytes_u32(attribute.data, 4);
	}
}

// Callers hash and print each function's bytes. Aliases may share some, but not without bound.
static bool check_sharing(const struct elf_image *cubin, const struct cubin_resources *resources,
			  struct error *error)
{
	enum { MOST_SHARING = 16 };
	uint64_t total = 0;
	vector_each (function, &resources->functions)
		total += function->code.size + function->literals.size + function->attributes.size +
			 function->rel.size + function->rela.size;
	return total / MOST_SHARING <= cubin->size ||
	       fail_damaged(error, NO_OFFSET, "its functions are far larger than the file");
}

bool cubin_read_resources(const struct elf_image *cubin, struct cubin_resources *resources,
			  struct error *error)
{
	AUTO(gathering_release)
	struct gathering gathering = {
		.cubin = cubin,
		.resources = resources,
		.by_symbol = memory_array(cubin->symbols.count, sizeof(uint32_t)),
		.last_user = memory_array(cubin->symbols.count, sizeof(uint32_t)),
	};
	if (!gathering.by_symbol || !gathering.last_user)
		return fail_memory(error);
	// Without this, a cubin that lost its symbols would pass as one without kernels.
	if (!cubin->symbols.count)
		vector_each (section, &cubin->sections)
			if (bytes_starts_with(section->name, LITERAL(".text.")))
				return fail_damaged(error, NO_OFFSET, "it has code but no symbols");

	for (uint32_t index = 0; index < cubin->symbols.count; index++)
		if (!add_function(&gathering, index, error))
			return false;
	vector_each (section, &cubin->sections)
		note_section(&gathering, section);
	note_attributes(&gathering);
	return check_sharing(cubin, resources, error);
}

void cubin_resources_release(struct cubin_resources *resources)
{
	free(resources->functions.items);
	*resources = (struct cubin_resources){0};
}
