#include "scan/learn/facts.h"

#include "fatbin/cubin.h"
#include "scan/learn/kernels.h"

#define ELF_HEADER_BYTES 64

// One target may have kernels that another lacks, so "none" needs every entry.
static bool examine(void *context UNUSED, struct payloads *payloads, size_t index,
		    struct error *error)
{
	struct container *container = &payloads->file->containers.items[index];
	struct entry_span entries = container_entries(payloads->file, container);
	const struct entry *cheapest = NULL;
	struct glance glance = {0};
	vector_each (entry, &entries)
		if (!entry_is_readable_code(entry) && entry->target.kind != KIND_INDEX)
			return true;
		else if (entry_is_readable_code(entry) &&
			 (!cheapest || entry_is_cheaper(entry, cheapest)))
			cheapest = entry;

	if (cheapest && !entry_glance(payloads, cheapest, &glance, error))
		return false;
	vector_each (entry, &entries)
		if (!glance.has_kernel && entry != cheapest && entry_is_readable_code(entry) &&
		    !entry_glance(payloads, entry, &glance, error))
			return false;
	container->has_kernel = (uint8_t)fact_of(glance.has_kernel);
	container->is_nvidias = (uint8_t)fact_of(glance.is_nvidias);
	return true;
}

void facts_examine(struct scan *scan, struct host_file *file, const index_list *containers)
{
	// What stands for one that cannot be looked into.
	vector_each (index, containers) {
		file->containers.items[*index].has_kernel = FACT_YES;
		file->containers.items[*index].is_nvidias = FACT_NO;
	}
	payloads_run(scan, file, containers, ANY_ORDER, examine, NULL);
}

// Kernels can differ by target, so both sides of a link are asked about their oldest. May be NULL.
static const struct entry *oldest_code(const struct host_file *file,
				       const struct container *container)
{
	const struct entry *oldest = NULL;
	if (container_is_loadable(container) && !container_may_be_linked(file, container))
		return NULL;
	entries_each (entry, file, container)
		if (entry_is_readable_code(entry) &&
		    (!oldest || target_compare(entry->target, oldest->target) < 0))
			oldest = entry;
	return oldest;
}

static const struct kernel_set *oldest_kernels(const struct host_file *file,
					       const struct container *container)
{
	const struct entry *entry = oldest_code(file, container);
	return entry ? kernels_of(file, entry) : NULL;
}

void facts_find_links(struct scan *scan, struct host_file *file)
{
	AUTO_FREE index_list entries = {0};
	vector_each (container, &file->containers) {
		const struct entry *entry = oldest_code(file, container);
		container->is_linked = FACT_NO;
		if (entry && !kernels_of(file, entry))
			vector_add(&entries, entry_index(file, entry));
	}
	kernels_load(scan, file, &entries, WANT_NAMES);

	AUTO_FREE bool *is_input = memory_array(scan->model.kernel_names.all.count, sizeof(bool));
	if (!is_input)
		return;
	vector_each (container, &file->containers) {
		const struct kernel_set *set = oldest_kernels(file, container);
		if (set && !container_is_loadable(container))
			vector_each (kernel, set)
				is_input[kernel->name->number] = true;
	}
	vector_each (container, &file->containers) {
		const struct kernel_set *set = oldest_kernels(file, container);
		if (!set || !container_is_loadable(container))
			continue;
		container->is_linked = (uint8_t)fact_of(set->count > 0);
		vector_each (kernel, set)
			if (!is_input[kernel->name->number])
				container->is_linked = FACT_NO;
	}
}

static bool read_toolkit(void *context UNUSED, struct payloads *payloads, size_t index,
			 struct error *error)
{
	struct entry *entry = &payloads->file->entries.items[index];
	struct bytes bytes;
	if (!payloads_decode_front(payloads, entry, ELF_HEADER_BYTES, &bytes, error))
		return false;
	entry->toolkit = (uint16_t)cubin_toolkit_from_header(bytes);
	if (entry->toolkit)
		return true;
	AUTO_ELF_IMAGE cubin = {0};
	if (!payloads_decode(payloads, entry, &bytes, error) || !cubin_open(bytes, &cubin, error))
		return false;
	entry->toolkit = (uint16_t)cubin_toolkit(&cubin);
	return true;
}

static bool lacks_toolkit(const struct entry *entry)
{
	return entry->target.kind == KIND_CUBIN && entry_is_readable_code(entry) && !entry->toolkit;
}

static void keep_smaller(struct entry **smallest, struct entry *entry)
{
	if (!*smallest || entry->decoded_bytes < (*smallest)->decoded_bytes)
		*smallest = entry;
}

void facts_find_toolkits(struct scan *scan, struct host_file *file)
{
	struct entry *by_class[CUBIN_CLASSES] = {0};
	struct entry *by_abi[4] = {0};
	AUTO_FREE index_list samples = {0};
	if (host_file_is_saved(file))
		return;
	vector_each (entry, &file->entries)
		if (lacks_toolkit(entry)) {
			keep_smaller(&by_class[cubin_class(entry)], entry);
			keep_smaller(&by_abi[cubin_abi_class(entry)], entry);
		}

	// A target that has only large cubins takes the word of the others with its ABI.
	array_each (sample, by_class)
		if (*sample && (*sample == by_abi[cubin_abi_class(*sample)] ||
				(*sample)->decoded_bytes <= CHEAP_CUBIN))
			vector_add(&samples, (size_t)(*sample - file->entries.items));
	payloads_run(scan, file, &samples, ONE_BY_ONE, read_toolkit, NULL);

	uint16_t newest[COUNT_OF(by_abi)] = {0};
	array_each (sample, by_class)
		if (*sample)
			newest[cubin_abi_class(*sample)] =
				MAX(newest[cubin_abi_class(*sample)], (*sample)->toolkit);
	vector_each (entry, &file->entries)
		if (lacks_toolkit(entry) && by_class[cubin_class(entry)]) {
			uint16_t sampled = by_class[cubin_class(entry)]->toolkit;
			entry->toolkit = sampled ? sampled : newest[cubin_abi_class(entry)];
		}
}

static bool read_variables(void *context, struct payloads *payloads, size_t index,
			   struct error *error)
{
	struct scan *scan = context;
	struct variables *variables = &payloads->file->variables[index];
	AUTO_ELF_IMAGE cubin = {0};
	struct bytes bytes;
	if (!payloads_decode(payloads, &payloads->file->entries.items[index], &bytes, error) ||
	    !cubin_open(bytes, &cubin, error))
		return false;
	lock_acquire(&scan->lock);
	vector_each (symbol, &cubin.symbols) {
		const struct name *name =
			cubin_symbol_is_shared_variable(symbol)
				? names_add(&scan->model.kernel_names, symbol->name)
				: NULL;
		if (name)
			vector_add(symbol->section ? &variables->defined : &variables->undefined,
				   name);
	}
	lock_release(&scan->lock);
	return true;
}

void facts_find_variables(struct scan *scan, struct host_file *file, const index_list *entries)
{
	if (!file->variables &&
	    !(file->variables = memory_array(file->entries.count, sizeof(*file->variables))))
		return;
	vector_each (index, entries)
		file->variables[*index].are_known = true;
	payloads_run(scan, file, entries, ANY_ORDER, read_variables, scan);
}
