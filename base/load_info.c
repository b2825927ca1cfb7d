#include "base/load_info.h"

#include "base/buffer.h"

// Many symbols may share one long name, so each is known by its start.
#define LONGEST_SYMBOL (2 * KIB)
#define LONGEST_LIBRARY 256
#define MOST_IMPORTS 50000

static struct bytes take_name(struct symbols *symbols, struct bytes text)
{
	struct bytes name = bytes_until(bytes_slice(text, 0, LONGEST_SYMBOL), '\0');
	symbols->has_cxx11 =
		symbols->has_cxx11 || bytes_find(name, LITERAL("__cxx11")) != NOT_FOUND;
	return name;
}

bool symbols_import(struct symbols *symbols, struct bytes name, struct bytes library)
{
	library = bytes_until(bytes_slice(library, 0, LONGEST_LIBRARY), '\0');
	struct imported_symbol symbol = {string_from(take_name(symbols, name)),
					 library.size ? string_from(library) : NULL, false};
	if (symbol.name && symbols->imports.count < MOST_IMPORTS &&
	    vector_add(&symbols->imports, symbol))
		return true;
	free(symbol.name);
	free(symbol.library);
	return false;
}

bool symbols_export(struct symbols *symbols, struct bytes name)
{
	return vector_add(&symbols->exports, bytes_hash(take_name(symbols, name)));
}

static int compare_hashes(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

void load_info_keep_symbols(struct load_info *loading, struct symbols *symbols)
{
	loading->symbols = memory_array(1, sizeof(*symbols));
	if (!loading->symbols)
		return;
	*loading->symbols = *symbols;
	*symbols = (struct symbols){0};
}

bool symbols_has_export(struct symbols *symbols, const char *name)
{
	uint64_t hash = bytes_hash(bytes_of(name));
	if (!symbols->is_sorted)
		vector_sort(&symbols->exports, compare_hashes);
	symbols->is_sorted = true;
	return symbols->exports.count &&
	       bsearch(&hash, symbols->exports.items, symbols->exports.count, sizeof(hash),
		       compare_hashes);
}

void symbols_release(struct symbols *symbols)
{
	vector_each (symbol, &symbols->imports) {
		free(symbol->name);
		free(symbol->library);
	}
	free(symbols->imports.items);
	free(symbols->exports.items);
}

void load_info_release(struct load_info *loading)
{
	free(loading->rpath);
	free(loading->runpath);
	string_list_release(&loading->delayed);
	string_list_release(&loading->named);
	if (loading->symbols)
		symbols_release(loading->symbols);
	free(loading->symbols);
	*loading = (struct load_info){0};
}
