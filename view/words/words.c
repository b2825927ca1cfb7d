#include "view/words/words.h"

void coverage_describe_codecs(const struct coverage *coverage, struct buffer *into)
{
	static const enum codec order[] = {CODEC_ZSTD, CODEC_LZ4, CODEC_GZIP, CODEC_UNKNOWN,
					   CODEC_NONE};
	static const char *const labels[CODEC_COUNT] = {[CODEC_NONE] = "uncompressed",
							[CODEC_LZ4] = "LZ4",
							[CODEC_ZSTD] = "zstd",
							[CODEC_GZIP] = "gzip",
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

void describe_toolkits(struct version_range range, struct buffer *into)
{
	buffer_add(into, "CUDA ");
	version_range_describe(
		(struct version_range){range.oldest, MAX(range.newest, range.oldest)}, into);
	buffer_add(into, range.newest ? "" : " or newer");
}

void describe_toolkits_of(const struct architecture *architecture, struct buffer *into)
{
	describe_toolkits(
		(struct version_range){architecture->first_toolkit, architecture->last_toolkit},
		into);
}

void describe_drivers(uint32_t sm, unsigned cuda_needed, struct buffer *into)
{
	const struct architecture *architecture = architecture_of(sm);
	unsigned last = architecture ? architecture->last_driver : 0;
	unsigned first = MAX(cuda_needed, architecture ? architecture->first_toolkit : 0);
	// A Jetson's driver comes with JetPack, and has no such number.
	if (architecture_is_tegra(sm)) {
		buffer_add(into, "for ");
		describe_toolkits((struct version_range){first, last}, into);
		return;
	}
	buffer_add(into, driver_name(first).text);
	// Toolkits 11.1 to 11.8 run on that branch only from these releases on.
	if (first == VERSION(11, 0))
		buffer_add(into, ".80.02 (Windows: 452.39)");
	if (!last)
		buffer_add(into, " or newer");
	else if (last > first)
		buffer_printf(into, " to %s", driver_name(last).text);
}
