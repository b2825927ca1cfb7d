#include "analysis/rules/shape.h"

// The hashes are sums, so that the order of the entries does not matter.
static uint64_t mix(uint64_t value)
{
	value = (value ^ value >> 31) * 0x9e3779b97f4a7c15;
	value = (value ^ value >> 29) * 0xd6e8feb86659fd93;
	return value ^ value >> 32;
}

static uint64_t hash_target(struct target target)
{
	return mix((uint64_t)target.sm << 24 | (uint64_t)target.kind << 8 | (uint8_t)target.suffix);
}

static uint64_t pack_needs(const struct entry *entry)
{
	bool flags[] = {entry->codec == CODEC_ZSTD, entry->group_bytes > 0, entry->obfuscated,
			entry->broken};
	uint64_t packed = (uint64_t)entry_isa(entry) << 16 | entry->toolkit;
	array_each (flag, flags)
		packed = packed << 1 | *flag;
	return packed;
}

struct shape shape_of(const struct host_file *file, const struct container *container)
{
	struct shape shape = {.images = mix(1U + container->placement * 4U + container->is_linked)};
	uint64_t majors = 0;
	entries_each (entry, file, container) {
		struct target target = entry->target;
		uint64_t hash = hash_target(target);
		shape.images += mix(hash + pack_needs(entry));
		shape.has_lto |= target.kind == KIND_LTO_IR;
		if (target.kind == KIND_LTO_IR || target.kind == KIND_INDEX)
			continue;
		shape.has_image = true;
		shape.plain_targets += target.suffix ? 0 : hash;
		if (target.kind == KIND_CUBIN)
			majors |= (uint64_t)1 << MIN(target.sm / 10, 63U);
	}
	shape.generations = (unsigned)__builtin_popcountll(majors);
	return shape;
}
