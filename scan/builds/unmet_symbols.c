// Compares what each extension imports from its framework with what the framework exports. It needs
// no loader, so it serves a folder or some wheels as well as an environment.
#include "scan/builds/packages.h"
#include "scan/environment/objects.h"

typedef VECTOR(struct host_file *) file_refs;

struct comparison {
	struct model *model;
	struct file_system disk;
	MAP(file_refs) by_name;
	struct names tried; // files whose symbols were asked for
};

static struct symbols *symbols_of(struct comparison *comparison, struct host_file *file)
{
	if (!file->loading.symbols && file->node->kind == NODE_FILE &&
	    names_add_new(&comparison->tried, ADDRESS(file)))
		symbols_read(&comparison->disk, file->node->path, &file->loading);
	return file->loading.symbols;
}

// conda keeps a framework's libraries outside its package.
static struct host_file *library_named(struct comparison *comparison,
				       const struct host_file *caller, const char *name)
{
	AUTO_BUFFER room = {0};
	const file_refs *files = map_find(&comparison->by_name, loader_key(name, &room));
	for (size_t i = 0; files && i < files->count; i++) {
		const struct package *package = host_file_package(files->items[i]);
		if (files->items[i]->cpu == caller->cpu &&
		    (package ? package->stack == host_file_package(caller)->stack
			     : files->items[i]->operand == caller->operand))
			return files->items[i];
	}
	return NULL;
}

// False if one of the framework's is missing, which is another finding.
static bool list_providers(struct comparison *comparison, struct host_file *file,
			   file_refs *providers)
{
	AUTO(names_release) struct names seen = {0};
	bool links_framework = false;
	vector_add(providers, file);
	for (size_t i = 0; i < providers->count; i++)
		vector_each (name, &providers->items[i]->needed) {
			bool is_frameworks = framework_of_library(*name);
			struct host_file *library = is_frameworks || !cuda_part_of(*name)
							    ? library_named(comparison, file, *name)
							    : NULL;
			if (is_frameworks && !library)
				return false;
			links_framework |= is_frameworks;
			if (library && names_add_new(&seen, ADDRESS(library)))
				vector_add(providers, library);
		}
	return links_framework;
}

static bool offers(struct comparison *comparison, struct host_file *file, const char *symbol)
{
	struct symbols *symbols = symbols_of(comparison, file);
	return symbols && symbols_has_export(symbols, symbol);
}

// One of the framework's whose symbols cannot be read may have any.
static bool may_be_offered(struct comparison *comparison, const file_refs *providers,
			   const char *symbol)
{
	vector_each (provider, providers)
		if (offers(comparison, *provider, symbol) ||
		    (!(*provider)->loading.symbols &&
		     framework_of_library(host_file_name(*provider))))
			return true;
	return false;
}

// Its package may load another of its files first, for all to see.
static bool is_offered_nearby(struct comparison *comparison, const struct host_file *caller,
			      const char *symbol)
{
	binaries_each (file, comparison->model)
		if (file->build == caller->build && offers(comparison, file, symbol))
			return true;
	return false;
}

static bool differs_in_abi(const file_refs *providers, const char *symbol)
{
	bool has_cxx11 = false;
	vector_each (provider, providers)
		has_cxx11 |= provider != providers->items &&
			     framework_of_library(host_file_name(*provider)) &&
			     (*provider)->loading.symbols &&
			     (*provider)->loading.symbols->has_cxx11;
	// The old std::string is "Ss".
	return has_cxx11 ? !providers->items[0]->loading.symbols->has_cxx11 && strstr(symbol, "Ss")
			 : strstr(symbol, "__cxx11") != NULL;
}

static void compare(struct comparison *comparison, struct host_file *file,
		    const struct framework *framework)
{
	AUTO_FREE file_refs providers = {0};
	struct symbols *wanted =
		list_providers(comparison, file, &providers) ? symbols_of(comparison, file) : NULL;
	if (!wanted)
		return;
	vector_each (symbol, &wanted->imports) {
		bool is_frameworks = symbol->library
					     ? framework_of_library(symbol->library) == framework
					     : framework_owns_symbol(framework, symbol->name);
		if (!is_frameworks || !*symbol->name ||
		    may_be_offered(comparison, &providers, symbol->name) ||
		    (!symbol->library && is_offered_nearby(comparison, file, symbol->name)))
			continue;
		bool is_other_abi = differs_in_abi(&providers, symbol->name);
		if (!file->unmet.count++ || is_other_abi > file->unmet.is_other_abi)
			file->unmet.first = symbol->name;
		file->unmet.is_other_abi |= is_other_abi;
	}
}

// "libaddon_torch29.so" is one of several, and is loaded only beside torch 2.9.
static bool is_for_other_release(const struct host_file *file, const struct package *base)
{
	unsigned release = release_number(base->version);
	for (const char *at = file->place; (at = strstr(at, base->project.text)); at++) {
		struct bytes rest = bytes_of(at + strlen(base->project.text));
		uint64_t minor;
		uint8_t major = bytes_u8(rest, 0);
		rest = bytes_from(rest, 1);
		if (!bytes_take(&rest, "_"))
			bytes_take(&rest, ".");
		if (is_digit(major) && bytes_take_number(&rest, &minor))
			return major - '0' != (int)release / 100 || minor != release % 100;
	}
	return false;
}

void unmet_symbols_find(struct model *model, struct error *failure)
{
	struct comparison comparison = {.model = model};
	AUTO_BUFFER room = {0};
	binaries_each (file, model) {
		file_refs *files =
			file->cpu ? map_at(&comparison.by_name,
					   loader_key(file->soname ?: host_file_name(file), &room),
					   (file_refs){0})
				  : NULL;
		if (files)
			vector_add(files, file);
	}
	binaries_each (file, model) {
		const struct package *package = host_file_package(file);
		if (package && package->base && !is_for_other_release(file, package->base))
			compare(&comparison, file, package->base->framework);
	}
	if (comparison.disk.failure.kind)
		*failure = comparison.disk.failure;
	vector_each (files, &comparison.by_name)
		free(files->items);
	map_release(&comparison.by_name);
	names_release(&comparison.tried);
	file_system_release(&comparison.disk);
}
