#include "analysis/occupancy.h"

#include "known/multiprocessors.h"

// From this target on, a cubin's size of shared memory has the reserved part in it, unless it is 0.
#define COUNTS_RESERVED_FROM 90

static uint64_t round_up(uint64_t number, uint64_t unit)
{
	return (number + unit - 1) / unit * unit;
}

static uint64_t blocks_by_registers(const struct multiprocessor *unit, uint32_t registers,
				    uint32_t warps)
{
	// Code for 6.0 must also launch on 6.1, so a block is held to four partitions everywhere.
	enum { MOST_PARTITIONS = 4 };
	uint64_t for_warp = round_up((uint64_t)MAX(registers, 1) * WARP_THREADS, REGISTER_UNIT);
	if (for_warp * round_up(warps, MOST_PARTITIONS) > unit->block_registers)
		return 0;
	return MULTIPROCESSOR_REGISTERS / unit->partitions / for_warp * unit->partitions / warps;
}

static struct occupancy fit_blocks(const struct multiprocessor *unit, const struct kernel *kernel,
				   uint64_t shared_bytes, uint32_t block)
{
	uint32_t warps = (uint32_t)round_up(block, WARP_THREADS) / WARP_THREADS;
	bool is_taken = kernel->marks.needs_all_threads ? block == kernel->marks.most_threads
							: block <= kernel->marks.most_threads;
	const uint64_t blocks[] = {
		[LIMIT_THREADS] = unit->threads / WARP_THREADS / warps,
		[LIMIT_REGISTERS] = blocks_by_registers(unit, kernel->registers, warps),
		[LIMIT_SHARED] =
			unit->shared_kib * KIB / round_up(MAX(shared_bytes, 1), unit->shared_unit),
		[LIMIT_BLOCKS] = unit->blocks,
		[LIMIT_LAUNCH_BOUNDS] = is_taken ? UINT32_MAX : 0};
	enum occupancy_limit limit = is_taken ? LIMIT_THREADS : LIMIT_LAUNCH_BOUNDS;
	for (enum occupancy_limit other = 0; other < COUNT_OF(blocks); other++)
		limit = blocks[other] < blocks[limit] ? other : limit;
	return (struct occupancy){(uint32_t)blocks[limit] * block, unit->threads, block, limit};
}

struct occupancy occupancy_of(const struct kernel *kernel, struct target target, uint32_t sm,
			      uint32_t block)
{
	const struct multiprocessor *unit = multiprocessor_of(sm);
	if (!unit || !kernel->marks.most_threads)
		return (struct occupancy){0};
	uint64_t shared = target.sm >= COUNTS_RESERVED_FROM
				  ? MAX(kernel->shared_bytes, unit->reserved_bytes)
				  : (uint64_t)kernel->shared_bytes + unit->reserved_bytes;
	struct occupancy best =
		fit_blocks(unit, kernel, shared, block ?: kernel->marks.most_threads);
	for (uint32_t warps = (best.block - 1) / WARP_THREADS;
	     !block && warps && best.threads < unit->threads; warps--) {
		struct occupancy other = fit_blocks(unit, kernel, shared, warps * WARP_THREADS);
		best = other.threads > best.threads ? other : best;
	}
	return best;
}
