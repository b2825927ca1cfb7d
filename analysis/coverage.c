#include "analysis/coverage.h"

#include "analysis/tables.h"
#include "fatbin/codec.h"
#include "scan/probe.h"

static size_t first_not_before(const struct coverage *coverage, struct target target)
{
	size_t low = 0;
	for (size_t high = coverage->targets.count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (target_compare(coverage->targets.items[middle].target, target) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct target_coverage *coverage_find(const struct coverage *coverage, struct target target)
{
	size_t at = first_not_before(coverage, target);
	return at < coverage->targets.count &&
			       target_equal(coverage->targets.items[at].target, target)
		       ? &coverage->targets.items[at]
		       : NULL;
}

static struct target_coverage *row_for(struct coverage *coverage, struct target target)
{
	size_t at = first_not_before(coverage, target);
	size_t count = coverage->targets.count;
	if (at >= count || !target_equal(coverage->targets.items[at].target, target)) {
		struct target_coverage row = {.target = target};
		if (!vector_add(&coverage->targets, row))
			return NULL;
		memmove(coverage->targets.items + at + 1, coverage->targets.items + at,
			(count - at) * sizeof(row));
		coverage->targets.items[at] = row;
	}
	return &coverage->targets.items[at];
}

static void widen(struct version_range *range, unsigned version)
{
	if (!version)
		return;
	range->oldest = range->oldest ? MIN(range->oldest, version) : version;
	range->newest = MAX(range->newest, version);
}

static void add_entry(struct coverage *coverage, const struct container *container,
		      const struct entry *entry)
{
	struct target_coverage *row = row_for(coverage, entry->target);
	if (!row)
		return;
	row->containers += row->last != container;
	row->registered += row->last != container && container->placement == PLACED_REGISTERED;
	row->last = container;
	row->entries++;
	row->obfuscated_entries += entry->obfuscated;
	row->stored_bytes += entry->stored_bytes;
	row->decoded_bytes = saturating_add(row->decoded_bytes, entry->decoded_bytes);
	coverage->obfuscated_entries += entry->obfuscated;
	coverage->stored_bytes += entry->stored_bytes;
	coverage->decoded_bytes = saturating_add(coverage->decoded_bytes, entry->decoded_bytes);
	coverage->codecs[entry->codec] = true;
	widen(&coverage->toolkit, entry->toolkit);
	if (kind_is_ptx_text(entry->target.kind))
		widen(&coverage->isa, entry_isa(entry));
}

void coverage_add(struct coverage *coverage, const struct host_file *file,
		  const struct selection *selection)
{
	bool has_loadable = host_file_has_loadable(file);
	coverage->files += file->containers.count > 0;
	vector_each (container, &file->containers) {
		bool counts = container_is_loadable(container) || !has_loadable;
		struct entry_span entries = container_entries(file, container);
		coverage->by_placement[container->placement]++;
		coverage->containers += counts;
		vector_each (entry, &entries)
			if (!counts)
				coverage->uncounted_bytes += entry->stored_bytes;
			else if (!selection || selection_has(selection, entry->target))
				add_entry(coverage, container, entry);
	}
}

void coverage_release(struct coverage *coverage)
{
	free(coverage->targets.items);
	*coverage = (struct coverage){0};
}

void coverage_describe_codecs(const struct coverage *coverage, struct buffer *into)
{
	static const enum codec order[] = {CODEC_ZSTD, CODEC_LZ4, CODEC_UNKNOWN, CODEC_NONE};
	static const char *const labels[CODEC_COUNT] = {[CODEC_NONE] = "uncompressed",
							[CODEC_LZ4] = "LZ4",
							[CODEC_ZSTD] = "zstd",
							[CODEC_UNKNOWN] = "unknown codec"};
	size_t start = into->size;
	array_each (codec, order)
		if (coverage->codecs[*codec])
			buffer_printf(into, "%s%s", into->size > start ? ", " : "", labels[*codec]);
}

void version_range_describe(struct version_range range, struct buffer *into)
{
	if (range.oldest)
		buffer_add(into, version_name(range.oldest).text);
	if (range.newest != range.oldest)
		buffer_printf(into, " to %s", version_name(range.newest).text);
}

unsigned inventory_toolkit(struct inventory *inventory)
{
	AUTO_COVERAGE all = {0};
	vector_each (file, &inventory->files) {
		probe_toolkits(inventory, file);
		coverage_add(&all, file, NULL);
	}
	return all.toolkit.newest || !all.isa.newest ? all.toolkit.newest
						     : cuda_for_isa(all.isa.newest);
}
