// What a file and its entries take up in the package that they were unpacked from.
#include "scan/walk/visit.h"

static uint64_t weigh_entry(const packing_marks *marks, const struct container *container,
			    const struct entry *entry)
{
	uint64_t size = entry->header_bytes + entry->stored_bytes;
	if (!entry->group_bytes)
		return packing_cost(marks, entry->offset, size);
	// The members of a group have no bytes of their own.
	double share = (double)size / (double)MAX(container->size, size);
	return (uint64_t)(share * (double)packing_cost(marks, container->offset, container->size));
}

void weigh_in_package(const packing_marks *marks, struct host_file *file)
{
	file->entries_in_package = memory_array(file->entries.count, sizeof(uint64_t));
	if (!file->entries_in_package)
		return;
	file->in_package = packing_cost(marks, 0, UINT64_MAX);
	vector_each (entry, &file->entries)
		file->entries_in_package[entry_index(file, entry)] =
			weigh_entry(marks, container_of(file, entry), entry);
}
