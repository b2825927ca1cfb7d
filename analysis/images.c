#include "analysis/images.h"

enum { THOR_OLD = 101, THOR = 110, ORIN = 87 };
#define THOR_RENAMED VERSION(13, 0)
#define ORIN_JOINED_DESKTOP VERSION(13, 2)

static bool is_thor(uint32_t sm)
{
	return sm == THOR_OLD || sm == THOR;
}

static bool is_same_major_and_no_newer(uint32_t target, uint32_t sm)
{
	return target / 10 == sm / 10 && target <= sm;
}

static enum fit family_fit(uint32_t target, uint32_t sm)
{
	if (!is_same_major_and_no_newer(target, sm) || is_thor(target) || is_thor(sm))
		return FIT_NO;
	// Families have grown before, but a GPU that we do not know may start a new one.
	return architecture_of(sm) ? FIT_YES : FIT_DOUBTFUL;
}

static enum fit cubin_fit(struct target target, uint32_t sm)
{
	if (is_thor(target.sm) && is_thor(sm))
		return FIT_DOUBTFUL;
	if (target.suffix)
		return target.suffix == 'f' ? family_fit(target.sm, sm) : FIT_NO;
	if (!is_same_major_and_no_newer(target.sm, sm) || is_thor(sm) ||
	    architecture_is_tegra(target.sm))
		return FIT_NO;
	return architecture_is_tegra(sm) ? FIT_DOUBTFUL : FIT_YES;
}

static enum fit ptx_fit(struct target target, uint32_t sm)
{
	if (target.sm == THOR_OLD && sm == THOR)
		return FIT_YES;
	if (target.suffix)
		return target.suffix == 'f' ? family_fit(target.sm, sm) : FIT_NO;
	return target.sm <= sm ? FIT_YES : FIT_NO;
}

enum fit target_fit(struct target target, uint32_t sm)
{
	switch (target.kind) {
	case KIND_CUBIN:
		return target.sm == sm ? FIT_YES : cubin_fit(target, sm);
	case KIND_PTX:
		return target.sm == sm ? FIT_YES : ptx_fit(target, sm);
	case KIND_LTO_IR: // for nvJitLink, not for the driver
	case KIND_INDEX:
		return FIT_NO;
	case KIND_RELOCATABLE_PTX:
	case KIND_TILE_IR:
	case KIND_MERCURY:
	case KIND_LEGACY_CUBIN:
		return target.sm <= sm ? FIT_DOUBTFUL : FIT_NO;
	default:
		return FIT_DOUBTFUL;
	}
}

struct driver_need entry_driver_need(const struct entry *entry, const struct driver *driver)
{
	struct driver_need need = {
		driver->needs_own_toolkit ? entry->toolkit : cuda_floor_of_toolkit(entry->toolkit),
		NEED_TOOLKIT};
	if (kind_is_ptx_text(entry->target.kind))
		need = (struct driver_need){cuda_for_isa(entry_isa(entry)), NEED_ISA};
	if (entry->codec == CODEC_ZSTD && need.cuda < ZSTD_NEEDS_CUDA)
		need = (struct driver_need){ZSTD_NEEDS_CUDA, NEED_ZSTD};
	return need;
}

unsigned platform_ceiling(const struct platform *platform)
{
	const struct architecture *architecture = architecture_of(platform->sm);
	if (platform->driver.cuda)
		return platform->driver.cuda;
	return architecture ? architecture->last_driver : 0;
}

struct platform platform_settled(struct platform platform)
{
	if (is_thor(platform.sm) && platform.driver.cuda)
		platform.sm = platform.driver.cuda >= THOR_RENAMED ? THOR : THOR_OLD;
	return platform;
}

static enum outcome outcome_before_driver(const struct entry *entry,
					  const struct container *container,
					  const struct platform *platform)
{
	enum fit fit = target_fit(entry->target, platform->sm);
	bool is_cubin = entry->target.kind == KIND_CUBIN;
	// Whether the toolkit or the driver decides is not known, so both must be new enough.
	if (fit == FIT_DOUBTFUL && is_cubin && platform->sm == ORIN &&
	    MIN(entry->toolkit, platform->driver.cuda) >= ORIN_JOINED_DESKTOP)
		fit = FIT_YES;
	if (fit == FIT_NO || is_overlooked(platform->without, entry->target))
		return OUTCOME_MISSING;
	// The device link need not keep a relocatable container's PTX.
	if (fit == FIT_DOUBTFUL || entry->obfuscated || entry->broken ||
	    (!is_cubin && !container_is_loadable(container)))
		return OUTCOME_DOUBTFUL;
	return is_cubin ? OUTCOME_NATIVE : OUTCOME_JIT;
}

struct image_choice image_choose(const struct host_file *file, const struct container *container,
				 const struct platform *platform)
{
	struct entry_span entries = container_entries(file, container);
	struct image_choice choice = {.outcome = OUTCOME_MISSING};
	// A cubin wins over PTX, and the nearest target over others. The driver does not go back
	// to another image when the chosen one fails.
	vector_each (entry, &entries) {
		enum outcome outcome = outcome_before_driver(entry, container, platform);
		if (outcome < choice.outcome || (outcome == choice.outcome && choice.entry &&
						 entry->target.sm > choice.entry->target.sm))
			choice = (struct image_choice){.outcome = outcome, .entry = entry};
	}
	if (!choice.entry)
		return choice;

	unsigned ceiling = platform_ceiling(platform);
	choice.need = entry_driver_need(choice.entry, &platform->driver);
	if (ceiling && choice.need.cuda > ceiling)
		choice.outcome = platform->driver.beyond_table ? OUTCOME_DOUBTFUL : OUTCOME_BLOCKED;
	return choice;
}
