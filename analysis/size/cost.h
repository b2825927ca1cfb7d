// What something weighs.
#pragma once

#include "model/model.h"

struct cost {
	uint64_t stored;  // in its file
	uint64_t decoded; // once the driver has decompressed it
	uint64_t packed;  // in the package around that file; 0 where that is not known
};

static inline void cost_add(struct cost *into, struct cost more)
{
	into->stored += more.stored;
	into->decoded += more.decoded;
	into->packed += more.packed;
}

// What a release ships: the measure by which things are ranked.
static inline uint64_t cost_shipped(struct cost cost, bool is_packed)
{
	return is_packed ? cost.packed : cost.stored;
}

// The larger first.
static inline int cost_compare(struct cost a, struct cost b)
{
	return a.packed != b.packed ? COMPARE(b.packed, a.packed) : COMPARE(b.stored, a.stored);
}

// Whether all its device code came out of packages, and was weighed in there.
static inline bool model_is_weighed(const struct model *model)
{
	vector_each (file, &model->files)
		if (file->entries.count && !file->entries_in_package)
			return false;
	return model_package_bytes(model) > 0;
}

// With its header: what leaving it out would save.
static inline struct cost entry_cost(const struct host_file *file, const struct entry *entry,
				     bool is_weighed)
{
	return (struct cost){entry->header_bytes + entry->stored_bytes,
			     entry->header_bytes + entry->decoded_bytes,
			     is_weighed ? file->entries_in_package[entry_index(file, entry)] : 0};
}

// Whether it can be decoded and compressed afresh, by itself.
static inline bool entry_can_be_repacked(const struct host_file *file, const struct entry *entry)
{
	return !file->is_out_of_reach && !host_file_is_saved(file) &&
	       entry_is_readable_code(entry) && !entry->group_bytes && entry->codec <= CODEC_ZSTD;
}
