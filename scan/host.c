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

static void host_scan_release(struct host_scan *host)
{
	layout_release(&host->layout);
	free(host->regions.items);
	found_code_release(&host->code);
	scan_return_spool(host->visit->scan, host->spool);
}

static void read_regions(struct host_scan *host, const struct source *source)
{
	host->file->size = source->size;
	if (!host->read_layout) {
		host->layout.format = "fatbin";
		vector_add(&host->regions,
			   (struct region){0, source->size, "", PLACED_REGISTERED, true});
		return;
	}
	if (host->read_layout(source, &host->layout, &host->layout_fault))
		host->layout_fault.kind = ERROR_NONE;
	regions_of(&host->layout, source->size, &host->regions);
}

static void place(struct host_scan *host, uint64_t kept_base)
{
	// Tables that a stream let pass matter only if there is a container to place by them.
	bool has_container = false;
	vector_each (found, &host->code.containers)
		has_container |= found->plausible;
	if (host->layout_fault.kind &&
	    (host->layout_fault.kind != ERROR_UNSUPPORTED || has_container))
		host_file_add_problem(host->file, &host->layout_fault, NULL);
	place_found_code(&host->code, &host->regions, kept_base, host->file);
}

static bool has_large_container_section(const region_list *regions)
{
	vector_each (region, regions)
		if (region->only_containers && region->to - region->from > LARGE_SECTION)
			return true;
	return false;
}

static void scan_seekable(struct host_scan *host, struct reader *input)
{
	const struct scan_options *options = host->visit->options;
	read_regions(host, &input->source);
	// Reading ahead would fetch half of the payloads from a cold disk. Once it has begun in an
	// earlier section it keeps itself going, so it is off for the whole file.
	bool hops = host->visit->disk_path && has_large_container_section(&host->regions);
	if (hops)
		file_expect_hops(host->visit->disk_file, true);
	reader_seek(input, 0);
	vector_each (region, &host->regions) {
		reader_seek(input, MAX(region->from, input->offset));
		find_containers(input, region->to, &options->reading.limits, NULL, &host->code);
	}
	if (hops)
		file_expect_hops(host->visit->disk_file, false);
	place(host, input->source.base);
	if (options->deep && host->read_layout)
		scan_deep(host->visit, &input->source, &host->layout, host->file);
}

static void scan_stream(struct host_scan *host, struct reader *input)
{
	AUTO(excerpts_release) struct excerpts excerpts = {0};
	struct excerpts *kept = &excerpts;
	if (host->read_layout) {
		excerpts_start(kept, host->read_layout);
		excerpts.keeps_library_names = host->visit->options->will_decode;
		reader_set_tap(input, excerpts_tap, kept);
	}
	find_containers(input, UINT64_MAX, &host->visit->options->reading.limits, host->spool,
			&host->code);
	reader_set_tap(input, NULL, NULL);

	struct source source = excerpts_source(&kept, input->offset);
	read_regions(host, &source);
	place(host, NO_OFFSET);
}

// --deep goes over the file a second time, so a stream is first copied whole.
static void scan_copy(struct host_scan *host, struct reader *input)
{
	uint64_t start = host->spool->size;
	for (struct bytes next; (next = reader_next(input, UINT64_MAX)).size;)
		if (!spool_append(host->spool, next, &host->code.keeping))
			return;
	struct source all = spool_source(host->spool);
	struct source copy = source_slice(&all, start, UINT64_MAX);
	AUTO_READER again = reader_of_source(&copy);
	scan_seekable(host, &again);
	if (reader_failed(&again))
		host_file_add_problem(host->file, &again.error, NULL);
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
	struct host_scan host = {.visit = visit, .read_layout = read_layout, .file = file};
	const struct scan_options *options = visit->options;
	bool streamed = !reader_is_seekable(input);
	if (streamed && (options->will_decode || options->deep) &&
	    !(host.spool = scan_borrow_spool(visit->scan)))
		return;

	if (!streamed)
		scan_seekable(&host, input);
	else if (options->deep)
		scan_copy(&host, input);
	else
		scan_stream(&host, input);

	if (host.code.keeping.kind)
		host_file_add_problem(file, &host.code.keeping, NULL);
	else
		origin_set_spool(file, file->containers.count ? host.spool : NULL);
	snprintf(file->format, sizeof(file->format), "%s",
		 host.layout.format ? host.layout.format : "");
	snprintf(file->cpu, sizeof(file->cpu), "%s", host.layout.cpu ? host.layout.cpu : "");
	file->soname = host.layout.soname;
	host.layout.soname = NULL;
	if (read_layout)
		add_to_tally(&host.layout, &visit->found->tally);
	file->needed = host.layout.needed;
	host.layout.needed = (string_list){0};
}
