// Decides what each found container is, from the section that it lies in. A file and a stream
// both come through here, which is why they give the same answer.
#pragma once

#include "base/layout.h"
#include "fatbin/finder.h"
#include "model/model.h"

// A range that may hold containers.
struct region {
	uint64_t from, to;
	const char *section; // borrowed from the layout
	enum placement placement;
	bool only_containers; // anything else in it is damage
};

typedef VECTOR(struct region) region_list;

// In file order, without overlap. A file without sections is one region.
void regions_of(const struct layout *layout, uint64_t file_size, region_list *regions);

// Moves the finds that count into the file. A container can be read again at `kept_base` plus its
// offset, or where the finder kept it if that is NO_OFFSET.
void place_found_code(struct found_code *code, const region_list *regions, uint64_t kept_base,
		      struct host_file *file);
