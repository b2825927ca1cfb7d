// Scans an ELF, PE or COFF file or a bare fatbin, from a file or in one pass over a stream.
#include "base/text.h"
#include "scan/host/embedded.h"
#include "scan/host/excerpts.h"
#include "scan/host/linking.h"
#include "scan/host/release_text.h"
#include "scan/walk/visit.h"

#define LARGE_SECTION (16 * MIB)
#define LONGEST_PADDING (4 * KIB) // between a program and the zip that is appended to it
#define MOST_ZIP_QUESTIONS 256
#define SYMBOLS_LIE_WITHIN (24 * MIB) // of the start, unless patchelf has moved them to the end

struct host_scan {
	const struct visit *visit;
	layout_reader *read_layout;
	struct host_file *file;
	struct layout layout;
	struct error layout_fault;
	region_list regions;
	struct found_code code;
	struct embedded_search embedded;
	struct spool *spool;
	struct excerpts *excerpts; // of a stream
	struct release_search release;
	unsigned zip_questions;
	bool has_appended_zip; // at the reader's offset
};

static void host_scan_release(struct host_scan *host)
{
	layout_release(&host->layout);
	free(host->regions.items);
	found_code_release(&host->code);
	embedded_search_release(&host->embedded);
	scan_return_spool(host->visit->scan, host->spool);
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

// A self-extractor, or a program that carries its own packages.
static bool seek_appended_zip(const struct layout *layout, struct reader *input)
{
	if (!layout->has_sections || layout_end(layout) >= input->source.size)
		return false;
	reader_seek(input, layout_end(layout));
	struct bytes next = bytes_slice(reader_peek(input, LONGEST_PADDING, 0), 0, LONGEST_PADDING);
	size_t hit = bytes_find(next, ZIP_MAGIC);
	if (hit != NOT_FOUND)
		reader_skip(input, hit);
	return hit != NOT_FOUND;
}

// The same for a stream, which has passed all its tables by then.
static bool is_appended_zip(void *context, uint64_t offset)
{
	struct host_scan *host = context;
	AUTO(layout_release) struct layout layout = {0};
	struct source source = excerpts_source(&host->excerpts, offset);
	struct error ignored;
	// Tables that have not passed yet fail at once, so only the costly questions are counted.
	host->has_appended_zip = host->zip_questions < MOST_ZIP_QUESTIONS &&
				 host->read_layout(&source, &layout, &ignored) &&
				 layout.has_sections &&
				 offset + ZIP_MAGIC.size - layout_end(&layout) <= LONGEST_PADDING;
	host->zip_questions += layout.sections.count > 96;
	return host->has_appended_zip;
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
	host->has_appended_zip = host->code.embedded && seek_appended_zip(&host->layout, input);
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

static void scan_stream(struct host_scan *host, struct reader *input)
{
	AUTO(excerpts_release) struct excerpts excerpts = {0};
	struct excerpts *kept = &excerpts;
	host->excerpts = kept;
	host->code.has_ended = host->code.embedded ? is_appended_zip : NULL;
	host->code.context = host;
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
	find_containers(input, UINT64_MAX, &host->visit->options->reading.limits, host->spool,
			&host->code);
	reader_set_tap(input, NULL, NULL);

	struct source source = excerpts_source(&kept, input->offset);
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

static bool wants_all_cubins(const struct visit *visit)
{
	const struct scan_options *options = visit->options;
	return options->deep || options->judges_cubins == JUDGES_ALL_CUBINS ||
	       (options->judges_cubins && !known_library(visit->node->name)->is_nvidias);
}

bool scan_host(const struct visit *visit, struct reader *input, layout_reader *read_layout,
	       struct host_file *file)
{
	AUTO(host_scan_release)
	struct host_scan host = {.visit = visit,
				 .read_layout =
					 linking_reader(read_layout, needs_symbols_now(visit)),
				 .file = file};
	const struct scan_options *options = visit->options;
	bool streamed = !reader_is_seekable(input);
	if (options->will_decode && !reader_can_be_reread(input) &&
	    !(host.spool = scan_borrow_spool(visit->scan)))
		return false;

	host.embedded = (struct embedded_search){.limits = &options->reading.limits,
						 .keep = host.spool,
						 .wants_all_cubins = wants_all_cubins(visit)};
	if (read_layout && !options->only_containers)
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
	if (read_layout)
		add_to_tally(&host.layout, &visit->found->tally);
	linking_take(&host.layout, file);
	file->compiler_release = host.release.release;
	return host.has_appended_zip;
}
