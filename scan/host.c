// Scans an ELF, PE or COFF file or a bare fatbin, from a file or in one pass over a stream.
#include <stdio.h>

#include "base/text.h"
#include "scan/excerpts.h"
#include "scan/placement.h"
#include "scan/visit.h"

#define LARGE_SECTION (16 * MIB)

struct host_scan {
	const struct visit *visit;
	layout_reader *read_layout;
	struct host_file *file;
	struct layout layout;
	struct error layout_fault;
	region_list regions;
	struct found_code code;
	struct spool *spool;
};

static void host_scan_release(struct host_scan *scan)
{
	layout_release(&scan->layout);
	free(scan->regions.items);
	found_code_release(&scan->code);
	inventory_return_spool(scan->visit->inventory, scan->spool);
}

static void read_regions(struct host_scan *scan, const struct source *source)
{
	scan->file->size = source->size;
	if (!scan->read_layout) {
		scan->layout.format = "fatbin";
		vector_add(&scan->regions,
			   (struct region){0, source->size, "", PLACED_REGISTERED, true});
		return;
	}
	if (scan->read_layout(source, &scan->layout, &scan->layout_fault))
		scan->layout_fault.kind = ERROR_NONE;
	regions_of(&scan->layout, source->size, &scan->regions);
}

static void place(struct host_scan *scan, uint64_t kept_base)
{
	// Tables that a stream let pass matter only if there is a container to place by them.
	bool has_container = false;
	vector_each (found, &scan->code.containers)
		has_container |= found->plausible;
	if (scan->layout_fault.kind &&
	    (scan->layout_fault.kind != ERROR_UNSUPPORTED || has_container))
		host_file_add_problem(scan->file, &scan->layout_fault, NULL);
	place_found_code(&scan->code, &scan->regions, kept_base, scan->file);
}

static bool has_large_container_section(const region_list *regions)
{
	vector_each (region, regions)
		if (region->only_containers && region->to - region->from > LARGE_SECTION)
			return true;
	return false;
}

static void scan_seekable(struct host_scan *scan, struct reader *input)
{
	const struct scan_options *options = scan->visit->options;
	read_regions(scan, &input->source);
	// Reading ahead would fetch half of the payloads from a cold disk. Once it has begun in an
	// earlier section it keeps itself going, so it is off for the whole file.
	bool hops = scan->visit->disk_path && has_large_container_section(&scan->regions);
	if (hops)
		file_expect_hops(scan->visit->disk_file, true);
	reader_seek(input, 0);
	vector_each (region, &scan->regions) {
		reader_seek(input, MAX(region->from, input->offset));
		find_containers(input, region->to, &options->reading.limits, NULL, &scan->code);
	}
	if (hops)
		file_expect_hops(scan->visit->disk_file, false);
	place(scan, input->source.base);
	if (options->deep && scan->read_layout)
		scan_deep(scan->visit, &input->source, &scan->layout, scan->file);
}

static void scan_stream(struct host_scan *scan, struct reader *input)
{
	AUTO(excerpts_release) struct excerpts excerpts = {0};
	struct excerpts *kept = &excerpts;
	if (scan->read_layout) {
		excerpts_start(kept, scan->read_layout);
		reader_set_tap(input, excerpts_tap, kept);
	}
	find_containers(input, UINT64_MAX, &scan->visit->options->reading.limits, scan->spool,
			&scan->code);
	reader_set_tap(input, NULL, NULL);

	struct source source = excerpts_source(&kept, input->offset);
	read_regions(scan, &source);
	place(scan, NO_OFFSET);
}

// --deep goes over the file a second time, so a stream is first copied whole.
static void scan_copy(struct host_scan *scan, struct reader *input)
{
	uint64_t start = scan->spool->size;
	for (struct bytes next; (next = reader_next(input, UINT64_MAX)).size;)
		if (!spool_append(scan->spool, next, &scan->code.keeping))
			return;
	struct source all = spool_source(scan->spool);
	struct source copy = source_slice(&all, start, UINT64_MAX);
	AUTO_READER again = reader_of_source(&copy);
	scan_seekable(scan, &again);
	if (reader_failed(&again))
		host_file_add_problem(scan->file, &again.error, NULL);
}

static void add_to_tally(const struct layout *layout, struct tally *tally)
{
	static const char *const cuda_libraries[] = {"libcuda.so", "libcudart", "libcublas",
						     "libcudnn", "libnvrtc"};
	bool is_rocm = false;
	bool calls_cuda = false;
	vector_each (section, &layout->sections)
		is_rocm |= section->name && text_starts_with(section->name, ".hip_fat");
	vector_each (needed, &layout->needed) {
		is_rocm |= text_starts_with(*needed, "libamdhip64");
		array_each (library, cuda_libraries)
			calls_cuda |= text_starts_with(*needed, *library);
	}
	tally->host_binaries++;
	tally->rocm_binaries += is_rocm;
	tally->cuda_callers += calls_cuda;
}

void scan_host(const struct visit *visit, struct reader *input, layout_reader *read_layout,
	       struct host_file *file)
{
	AUTO(host_scan_release)
	struct host_scan scan = {.visit = visit, .read_layout = read_layout, .file = file};
	const struct scan_options *options = visit->options;
	bool streamed = !reader_is_seekable(input);
	if (streamed && (options->keep_payloads || options->deep) &&
	    !(scan.spool = inventory_borrow_spool(visit->inventory)))
		return;

	if (!streamed)
		scan_seekable(&scan, input);
	else if (options->deep)
		scan_copy(&scan, input);
	else
		scan_stream(&scan, input);

	if (scan.code.keeping.kind)
		host_file_add_problem(file, &scan.code.keeping, NULL);
	else
		file->origin.spool = scan.spool;
	snprintf(file->format, sizeof(file->format), "%s",
		 scan.layout.format ? scan.layout.format : "");
	snprintf(file->cpu, sizeof(file->cpu), "%s", scan.layout.cpu ? scan.layout.cpu : "");
	file->soname = scan.layout.soname;
	scan.layout.soname = NULL;
	if (read_layout)
		add_to_tally(&scan.layout, &visit->found->tally);
}
