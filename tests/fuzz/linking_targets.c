// The target for what a loader reads: ELF's dynamic section and symbols, and PE's imports and
// exports.
#include "elf/layout.h"
#include "pe/imports.h"
#include "pe/layout.h"
#include "tests/fuzz/targets.h"

static size_t total_length(const string_list *names)
{
	size_t total = 0;
	vector_each (name, names)
		total += strlen(*name);
	return total;
}

// Many rows can name one long string, which must not multiply the memory without bound.
static void check_names(const struct layout *layout, size_t input_size)
{
	struct symbols *symbols = layout->loading.symbols;
	size_t total = total_length(&layout->needed) + total_length(&layout->loading.delayed);
	if (symbols)
		vector_each (symbol, &symbols->imports) {
			total += strlen(symbol->name);
			symbols_has_export(symbols, symbol->name);
		}
	PROMISE(total <= 4 * MIB + 256 * input_size);
}

void fuzz_linking(struct bytes input)
{
	AUTO(layout_release) struct layout layout = {0};
	struct source source = source_of_bytes(input);
	struct error error = {0};
	bool is_elf = elf_has_magic(input);
	if (!is_elf && !pe_has_magic(input))
		return;
	PROMISE((is_elf ? elf_read_layout : pe_read_layout)(&source, &layout, &error) ||
		(error.kind && error.message[0]));
	(is_elf ? elf_read_symbols : pe_read_symbols)(&source, &layout.loading);
	check_names(&layout, input.size);
}
