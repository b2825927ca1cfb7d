#include "fatbin/code_hash.h"

#include "base/text.h"
#include "fatbin/kernel_name.h"

// Attributes that say how a kernel is launched. Others hold symbol numbers, which shift.
static const uint8_t launch_attributes[] = {
	0x05, // most threads in a block
	0x10, // the exact size of a block
	0x17, // a parameter's place and size
	0x45, // the same, beyond 4 KiB of parameters
	0x3d, // the size of a cluster
	0x3e, // it must be launched in clusters
	0x3f, // most blocks in a cluster
};

// The compiler's own strings are numbered through the module, and hold paths.
static bool is_string_literal(struct bytes name)
{
	return bytes_starts_with(name, LITERAL("$str")) ||
	       bytes_starts_with(name, LITERAL("__unnamed_"));
}

static uint64_t hash_pair(uint64_t first, uint64_t second)
{
	uint8_t both[16];
	store_little_endian(both, 8, first);
	store_little_endian(both + 8, 8, second);
	return bytes_hash((struct bytes){both, sizeof(both)});
}

static uint64_t hash_symbol_name(struct cubin_hasher *hasher, uint32_t index)
{
	const struct elf_image *cubin = hasher->cubin;
	if (!hasher->names)
		hasher->names = memory_array(cubin->symbols.count, sizeof(uint64_t));
	if (!hasher->names || index >= cubin->symbols.count)
		return 0;
	const struct elf_symbol *symbol = &cubin->symbols.items[index];
	// A name that starts with $ is the compiler's, and has a serial number in it.
	if (symbol->type == SYMBOL_TYPE_SECTION || bytes_u8(symbol->name, 0) == '$' ||
	    is_string_literal(symbol->name))
		return 0;
	if (!hasher->names[index]) {
		kernel_name_mask(symbol->name, &hasher->scratch);
		hasher->names[index] = bytes_hash(buffer_view(&hasher->scratch)) | 1;
	}
	return hasher->names[index];
}

// Which function or variable is used where: the code itself has only a blank there.
static uint64_t hash_relocations(struct cubin_hasher *hasher, struct bytes rest, size_t stride)
{
	uint64_t sum = 0;
	for (; rest.size; rest = bytes_from(rest, stride))
		sum += hash_pair(bytes_u64(rest, 0), hash_symbol_name(hasher, bytes_u32(rest, 12)));
	return sum;
}

static uint64_t hash_launch_attributes(struct bytes rest)
{
	uint64_t sum = 0;
	for (struct cubin_attribute attribute; cubin_take_attribute(&rest, &attribute);)
		if (memchr(launch_attributes, attribute.code, sizeof(launch_attributes)))
			sum += hash_pair(attribute.code, bytes_hash(attribute.data));
	return sum;
}

uint64_t cubin_hash_function(struct cubin_hasher *hasher, const struct cubin_function *function)
{
	enum { REL_BYTES = 16, RELA_BYTES = 24 };
	hasher->instructions =
		hash_pair(bytes_hash(function->code), bytes_hash(function->literals));
	uint64_t hash = hasher->instructions + hash_launch_attributes(function->attributes) +
			hash_relocations(hasher, function->rel, REL_BYTES) +
			hash_relocations(hasher, function->rela, RELA_BYTES);
	// Kernels are paired by name; the others are only added up.
	return function->is_kernel ? hash
				   : hash_pair(hash, hash_symbol_name(hasher, function->symbol));
}

void cubin_hasher_release(struct cubin_hasher *hasher)
{
	free(hasher->names);
	buffer_release(&hasher->scratch);
}

uint64_t cubin_hash_variables(const struct elf_image *cubin,
			      const struct cubin_resources *resources)
{
	uint64_t sum = resources->user_constants.size ? bytes_hash(resources->user_constants) : 0;
	uint64_t budget = cubin->size; // symbols may overlap
	vector_each (symbol, &cubin->symbols) {
		if (symbol->section >= cubin->sections.count || !symbol->size ||
		    is_string_literal(symbol->name))
			continue;
		const struct elf_section *section = &cubin->sections.items[symbol->section];
		// The second has the __shared__ variables that -rdc has not yet given to a kernel.
		if (bytes_equal(section->name, LITERAL(".nv.global")) ||
		    bytes_equal(section->name, LITERAL(".nv_debug.shared"))) {
			sum += hash_pair(symbol->size, 0);
		} else if (bytes_equal(section->name, LITERAL(".nv.global.init"))) {
			struct bytes value = bytes_slice(section->contents, symbol->value,
							 MIN(symbol->size, budget));
			budget -= value.size;
			sum += hash_pair(symbol->size, bytes_hash(value));
		}
	}
	return sum;
}

// Labels and local arrays carry the function's number in its module, as in $L__BB12_3. Adding one
// function renumbers the rest, so the number is dropped.
static void drop_numbers_after(struct buffer *text, struct bytes mark)
{
	struct bytes rest = buffer_view(text);
	size_t kept = 0;
	while (rest.size) {
		size_t at = bytes_find(rest, mark);
		size_t size = at == NOT_FOUND ? rest.size : at + mark.size;
		memmove(text->data + kept, rest.data, size);
		kept += size;
		while (is_digit(bytes_u8(rest, size)))
			size++;
		rest = bytes_from(rest, size);
	}
	text->size = kept;
}

uint64_t ptx_hash_function(struct bytes text, struct buffer *scratch)
{
	kernel_name_mask(text, scratch);
	// Not a bare "BB", which is also hexadecimal.
	static const char *const marks[] = {"__BB", "\nBB", " BB", "\tBB", "local_depot"};
	array_each (mark, marks)
		drop_numbers_after(scratch, bytes_of(*mark));
	return bytes_hash(buffer_view(scratch));
}

uint64_t ptx_hash_variable(struct bytes declaration, struct buffer *scratch)
{
	struct bytes rest = bytes_until(declaration, '=');
	while (rest.size)
		if (is_string_literal(bytes_split(&rest, ' ')))
			return 0;
	kernel_name_mask(declaration, scratch);
	return bytes_hash(buffer_view(scratch));
}
