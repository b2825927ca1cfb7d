#include "analysis/verdict/images.h"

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

unsigned driver_for_toolkit(unsigned toolkit, const struct driver *driver)
{
	return driver->needs_own_toolkit ? toolkit : cuda_floor_of_toolkit(toolkit);
}

struct driver_need entry_driver_need(const struct entry *entry, const struct driver *driver)
{
	struct driver_need need = {driver_for_toolkit(entry->toolkit, driver), NEED_TOOLKIT};
	if (kind_is_ptx_text(entry->target.kind))
		need = (struct driver_need){cuda_for_isa(entry_isa(entry)), NEED_ISA};
	if (entry->codec == CODEC_ZSTD && need.cuda < ZSTD_NEEDS_CUDA)
		need = (struct driver_need){ZSTD_NEEDS_CUDA, NEED_ZSTD};
	return need;
}

unsigned platform_ceiling(const struct platform *platform)
{
	const struct architecture *architecture = architecture_of(platform->sm);
	unsigned last = architecture ? architecture->last_driver : 0;
	unsigned named = platform->driver.cuda;
	// No Jetson has a newer one, whatever was named.
	return named && !(last && architecture->machines == JETSON && last < named) ? named : last;
}

struct platform platform_settled(struct platform platform)
{
	if (is_thor(platform.sm) && platform.driver.cuda)
		platform.sm = platform.driver.cuda >= THOR_RENAMED ? THOR : THOR_OLD;
	return platform;
}

// Where nvJitLink and the documents differ, which of them the driver follows is not known.
enum fit entry_fit(const struct entry *entry, const struct platform *platform)
{
	struct target target = entry->target;
	enum fit fit = target_fit(target, platform->sm);
	unsigned ceiling = platform_ceiling(platform);
	bool mixes = !ceiling || ceiling >= JETSON_JOINED_DESKTOP;
	if (target.kind == KIND_PTX && target.sm == THOR_OLD && platform->sm == THOR && !mixes)
		return FIT_DOUBTFUL;
	if (target.kind != KIND_CUBIN || target.suffix)
		return fit;
	if (fit == FIT_NO && mixes && target.sm / 10 == ORIN / 10 &&
	    is_same_major_and_no_newer(target.sm, platform->sm))
		return FIT_DOUBTFUL;
	// Whether the toolkit or the driver decides is not known, so both must be new enough.
	if (fit == FIT_DOUBTFUL && platform->sm == ORIN &&
	    MIN(entry->toolkit, platform->driver.cuda) >= JETSON_JOINED_DESKTOP)
		return FIT_YES;
	return fit;
}

static enum outcome outcome_before_driver(const struct entry *entry, bool awaits_link,
					  const struct platform *platform)
{
	enum fit fit = entry_fit(entry, platform);
	bool is_cubin = entry->target.kind == KIND_CUBIN;
	if (fit == FIT_NO || is_overlooked(platform->without, entry->target) ||
	    (is_cubin ? platform->takes_no_cubin : platform->takes_no_ptx))
		return OUTCOME_MISSING;
	// Its PTX serves only if every other input of the link to come has some too.
	if (fit == FIT_DOUBTFUL || entry->obfuscated || entry->broken || (!is_cubin && awaits_link))
		return OUTCOME_DOUBTFUL;
	return is_cubin ? OUTCOME_NATIVE : OUTCOME_JIT;
}

void image_choice_require(struct image_choice *choice, struct driver_need need,
			  const struct platform *platform)
{
	unsigned ceiling = platform_ceiling(platform);
	// That a later driver needs as new a release as nvJitLink for a group is only an inference.
	bool is_sure = !platform->driver.beyond_table &&
		       (need.cause != NEED_CONCAT || ceiling <= SEEN_TO_REFUSE_CONCAT);
	if (!choice->entry || need.cuda <= choice->need.cuda ||
	    (!is_sure && choice->outcome == OUTCOME_BLOCKED))
		return;
	choice->need = need;
	if (ceiling && need.cuda > ceiling)
		choice->outcome = is_sure ? OUTCOME_BLOCKED : OUTCOME_DOUBTFUL;
}

struct image_choice image_choose(const struct host_file *file, const struct container *container,
				 const struct platform *platform)
{
	struct image_choice choice = {.outcome = OUTCOME_MISSING};
	bool awaits_link = !container_is_loadable(container) && !host_file_has_loadable(file);
	// A cubin wins over PTX, and the nearest target over others. The driver does not go back
	// to another image when the chosen one fails.
	entries_each (entry, file, container) {
		enum outcome outcome = outcome_before_driver(entry, awaits_link, platform);
		if (outcome < choice.outcome || (outcome == choice.outcome && choice.entry &&
						 entry->target.sm > choice.entry->target.sm))
			choice = (struct image_choice){.outcome = outcome, .entry = entry};
	}
	if (choice.entry)
		image_choice_require(&choice, entry_driver_need(choice.entry, &platform->driver),
				     platform);
	if (choice.entry && choice.entry->group_bytes)
		image_choice_require(&choice, (struct driver_need){CONCAT_NEEDS_CUDA, NEED_CONCAT},
				     platform);
	return choice;
}

bool image_is_chosen(const struct host_file *file, const struct entry *entry,
		     const struct platform *platform)
{
	const struct container *container = container_of(file, entry);
	if (!platform->sm || target_fit(entry->target, platform->sm) == FIT_NO)
		return !platform->sm;
	struct image_choice choice = image_choose(file, container, platform);
	return choice.entry == entry && choice.outcome < OUTCOME_BLOCKED &&
	       (container_is_loadable(container) || !host_file_has_loadable(file) ||
		entry->target.kind != KIND_CUBIN);
}
