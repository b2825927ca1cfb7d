// Scans an ELF, PE or COFF file or a bare fatbin, from a file or in one pass over a stream.
#include "base/text.h"
#include "scan/host/embedded.h"
#include "scan/host/excerpts.h"
#include "scan/host/linking.h"
#include "scan/host/release_text.h"
#include "scan/walk/visit.h"

#define LARGE_SECTION (16 * MIB)
#define HEADERS_LIE_WITHIN (16 * KIB)
#define SYMBOLS_LIE_WITHIN (24 * MIB) // of the start, unless patchelf has moved them to the end

struct host_scan {
	const struct visit *visit;
	layout_reader *read_layout, *read_plain; // the second leaves out imports and symbols
	struct host_file *file;
	struct layout layout;
	struct error layout_fault;
	region_list regions;
	struct found_code code;
	struct embedded_search embedded;
	struct spool *spool;
	struct bookmarking glimpses; // in its place
	struct excerpts *excerpts;   // of a stream
	struct release_search release;
	bool has_stopped; // after its front
};

static void host_scan_release(struct host_scan *host)
{
	layout_release(&host->layout);
	free(host->regions.items);
	found_code_release(&host->code);
	embedded_search_release(&host->embedded);
	scan_return_spool(host->visit->scan, host->spool ?: host->glimpses.rereading.spool);
	bookmarking_release(&host->glimpses);
}

static void read_regions(struct host_scan *host, const struct source *source)
{
	host->file->size = source->size;
	if (!host->read_layout) {
		host->layout.format = BINARY_FATBIN;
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
	place_embedded_code(&host->embedded, &host->regions, kept_base, host->file);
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
	bool hops = host->visit->is_in_place && has_large_container_section(&host->regions);
	if (hops)
		store_expect_hops(host->visit->store, true);
	reader_seek(input, 0);
	vector_each (region, &host->regions)
		host->embedded.file_has_container |= region->only_containers;
	vector_each (region, &host->regions) {
		reader_seek(input, MAX(region->from, input->offset));
		find_containers(input, region->to, &options->reading.limits, NULL, &host->code);
	}
	if (hops)
		store_expect_hops(host->visit->store, false);
	place(host, input->source.base);
	reader_seek(input, host->layout.has_sections ? layout_end(&host->layout) : UINT64_MAX);
}

static void tap_compiler(void *context, uint64_t offset, struct bytes chunk)
{
	struct host_scan *host = context;
	excerpts_tap(host->excerpts, offset, chunk);
	release_search_feed(&host->release, chunk);
}

static bool is_in_followed_image(const struct visit *visit)
{
	return visit->is_in_layer && visit->options->finds_environments;
}

// Of a file on disk, they are read later, if at all.
static bool needs_symbols_now(const struct visit *visit)
{
	return visit->is_in_archive && visit->options->finds_environments;
}

static uint64_t end_by_tables(layout_reader *read_layout, struct source source)
{
	AUTO(layout_release) struct layout layout = {0};
	struct error ignored;
	read_layout(&source, &layout, &ignored);
	// A table that has been passed, and gave no sections, says nothing of the end.
	uint64_t end = layout_end(&layout);
	return layout.has_sections || end > source.size ? end : UINT64_MAX;
}

// The first bytes tell where the table of sections ends, and that tells where the file does.
static void search_stream(struct host_scan *host, struct reader *input)
{
	const struct limits *limits = &host->visit->options->reading.limits;
	struct bytes head = reader_peek(input, HEADERS_LIE_WITHIN, 0);
	uint64_t end = host->code.embedded ? end_by_tables(host->read_plain, source_of_bytes(head))
					   : UINT64_MAX;
	find_containers(input, end, limits, host->spool, &host->code);
	if (end != UINT64_MAX && reader_peek(input, 1, 0).size)
		find_containers(input,
				end_by_tables(host->read_plain,
					      excerpts_source(&host->excerpts, input->offset)),
				limits, host->spool, &host->code);
}

// The CUDA runtime's containers touch each other, and most have several targets. Those among a
// library's data seldom do either.
static bool find_registered_run(struct host_scan *host)
{
	enum { ENOUGH = 3, LONGEST_GAP = 256, SMALLEST_WITH_KERNELS = 32 * KIB };
	struct region run = {.section = ".nv_fatbin", .only_containers = true};
	size_t general = 0;
	vector_each (found, &host->code.containers) {
		if (!run.to || !found->plausible || found->offset > run.to + LONGEST_GAP) {
			run.from = found->offset;
			general = 0;
		}
		run.to = found->offset + found->size;
		const struct entry *first = host->code.entries.items + found->first_entry;
		general += found->entry_count > 1 && found->size >= SMALLEST_WITH_KERNELS &&
			   !target_equal(first->target, first[found->entry_count - 1].target);
		if (general == ENOUGH)
			return vector_add(&host->regions, run);
	}
	return false;
}

// Says whether it stopped before the end.
static bool search_front(struct host_scan *host, struct reader *input)
{
	for (size_t seen = 0; reader_peek(input, 1, READER_CHUNK).size;
	     seen = host->code.containers.count) {
		find_containers(input, input->offset + 256 * KIB,
				&host->visit->options->reading.limits, host->spool, &host->code);
		if (host->code.containers.count > seen && find_registered_run(host))
			return true;
	}
	return false;
}

static void scan_stream(struct host_scan *host, struct reader *input)
{
	AUTO(excerpts_release) struct excerpts excerpts = {0};
	struct excerpts *kept = &excerpts;
	host->excerpts = kept;
	if (host->read_layout) {
		bool is_followed = is_in_followed_image(host->visit);
		excerpts_start(kept, host->read_layout,
			       needs_symbols_now(host->visit) ? SYMBOLS_LIE_WITHIN : 0);
		excerpts.keeps_library_names = host->visit->options->will_decode;
		if (is_followed && is_named_as_compiler(host->visit->node->name))
			reader_set_tap(input, tap_compiler, host);
		else
			reader_set_tap(input, excerpts_tap, kept);
	}
	bool is_front = host->visit->options->reads_only_fronts;
	host->has_stopped = is_front && search_front(host, input);
	if (!is_front)
		search_stream(host, input);
	// A segment may reach into the padding after the last section.
	uint64_t size = input->offset + reader_peek(input, HEADERS_LIE_WITHIN, 0).size;
	reader_set_tap(input, NULL, NULL);

	struct source source = excerpts_source(&kept, size);
	if (host->has_stopped)
		host->read_plain(&source, &host->layout, &(struct error){0});
	else
		read_regions(host, &source);
	place(host, host->spool ? NO_OFFSET : 0);
	host->excerpts = NULL;
}

static void add_to_tally(const struct layout *layout, struct tally *tally)
{
	tally->host_binaries++;
	vector_each (section, &layout->sections)
		tally->has_rocm |= section->name && text_starts_with(section->name, ".hip_fat");
	vector_each (needed, &layout->needed) {
		const struct known_library *known = known_library(*needed);
		tally->has_rocm |= known->job == JOB_ROCM_RUNTIME;
		tally->calls_cuda |= known->part != CUDA_PART_NONE;
		if (!tally->compiler && known->part)
			tally->compiler = compiler_of_library(*needed);
	}
}

// PE cuts the name short.
static bool has_wrappers(const struct layout *layout)
{
	vector_each (section, &layout->sections)
		if (section->name && text_starts_with(section->name, ".nvFatBi"))
			return true;
	return false;
}

static bool wants_all_cubins(const struct visit *visit)
{
	const struct scan_options *options = visit->options;
	return options->deep || options->judges_cubins == JUDGES_ALL_CUBINS ||
	       (options->judges_cubins && !known_library(visit->node->name)->is_nvidias);
}

// For a stream that would be gone when its code is to be decoded.
static bool make_way_back(struct host_scan *host, struct reader *input)
{
	const struct visit *visit = host->visit;
	if (!visit->options->will_decode || reader_can_be_reread(input))
		return true;
	struct spool *spool = scan_borrow_spool(visit->scan);
	// What is asked of a static library, or for advice on size, is seldom in a glimpse.
	if (spool && visit->options->decodes_little && visit->is_quick_to_redo &&
	    !visit->options->weighs_packages && !visit->node->in_static_library) {
		host->glimpses.rereading = (struct rereading){.spool = spool, .is_costly = true};
		input->rereading = &host->glimpses.rereading;
	} else {
		host->spool = spool;
	}
	return spool;
}

static void finish_glimpses(struct host_scan *host, struct reader *input)
{
	input->rereading = NULL;
	if (host->file->containers.count)
		origin_set(host->file, host->visit->store->again);
	if (!host->file->origin)
		return;
	host->file->origin->member = bookmarking_finish(&host->glimpses);
	host->file->origin->glimpsed = host->visit->node;
}

bool scan_host(const struct visit *visit, struct reader *input, layout_reader *read_layout,
	       struct host_file *file)
{
	AUTO(host_scan_release)
	struct host_scan host = {.visit = visit,
				 .read_layout =
					 linking_reader(read_layout, needs_symbols_now(visit)),
				 .read_plain = read_layout,
				 .file = file};
	const struct scan_options *options = visit->options;
	bool streamed = !reader_is_seekable(input);
	if (!make_way_back(&host, input))
		return false;

	host.embedded = (struct embedded_search){.limits = &options->reading.limits,
						 .keep = host.spool,
						 .wants_all_cubins = wants_all_cubins(visit),
						 .wants_names = options->finds_environments};
	if (read_layout && !options->only_containers && !options->reads_only_fronts)
		host.code.embedded = &host.embedded;
	(streamed ? scan_stream : scan_seekable)(&host, input);
	if (!file->containers.count && layout_is_cuda_lto(&host.layout))
		file->unread = UNREAD_HOST_LTO;

	if (host.code.keeping.kind && options->may_go_undecoded)
		file->is_out_of_reach = true;
	else if (host.code.keeping.kind)
		host_file_add_problem(file, &host.code.keeping, NULL);
	else if (file->containers.count && host.spool)
		origin_set(file, spool_store(host.spool));
	if (host.glimpses.rereading.spool)
		finish_glimpses(&host, input);
	if (read_layout)
		add_to_tally(&host.layout, &visit->found->tally);
	bool lacks_wrappers = host.layout.has_sections && !has_wrappers(&host.layout);
	linking_take(&host.layout, file);
	file->loading.lacks_wrappers = lacks_wrappers;
	file->loading.named = host.embedded.names;
	host.embedded.names = (string_list){0};
	file->compiler_release = host.release.release;
	bool has_zip = host.code.embedded && trailer_is_zip(visit, input, file);
	if (streamed && !has_zip && !host.has_stopped)
		reader_skip(input, UINT64_MAX);
	file->size = streamed ? input->offset : file->size;
	return has_zip;
}
