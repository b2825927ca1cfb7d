#include "fatbin/embedded.h"

#include "base/rereading.h"
#include "fatbin/cubin.h"
#include "fatbin/finder.h"
#include "fatbin/offload.h"
#include "fatbin/ptx.h"

#define ELF_HEADER_BYTES 64
#define FIRST_LOOK (4 * KIB)
#define SECOND_LOOK (16 * KIB)
// False starts may cost this many times the bytes passed, and a little more.
#define EFFORT_RATIO 8
#define EFFORT_BASE (256 * MIB)
#define MOST_FAULTS 1000

struct trial {
	struct embedded_search *search;
	struct reader *input;
	struct source rest; // from the sign on
	struct embedded_image image;
	uint64_t index, count; // of the images that one sign leads to
	struct error fault;    // set only when it is surely device code
};

// A stream is read ahead, and not consumed. Most trials fail and their errors are dropped, but a
// failed read must not be dropped with them.
static bool read_ahead(const void *store, uint64_t offset, void *into, size_t size,
		       struct error *error)
{
	const struct trial *trial = store;
	struct reader *input = trial->input;
	if (reader_is_seekable(input)) {
		if (source_read(&input->source, offset, into, size, error))
			return true;
		trial->search->failure = *error;
		return false;
	}
	size_t skipped = (size_t)(offset - input->offset);
	struct bytes next =
		bytes_slice(reader_peek(input, skipped + size, READER_CHUNK), skipped, size);
	memcpy(into, next.data, next.size);
	return next.size == size || fail_damaged(error, offset, "cut short");
}

static struct bytes peek(const struct trial *trial, size_t size)
{
	return bytes_slice(reader_peek(trial->input, size, size), 0, size);
}

static bool is_within_limit(struct trial *trial)
{
	return entry_check_limit(&trial->image.entry, trial->search->limits, &trial->fault);
}

static bool decode(struct trial *trial, struct bytes *decoded, struct error *error)
{
	const struct entry *entry = &trial->image.entry;
	struct source payload =
		source_slice(&trial->rest, entry->payload_offset - trial->image.offset, UINT64_MAX);
	return decoder_read(&trial->search->decoder, entry, &payload, UINT64_MAX, decoded, error);
}

static bool describe_cubin(struct bytes bytes, struct entry *entry, struct error *error)
{
	AUTO_ELF_IMAGE cubin = {0};
	if (!cubin_open(bytes, &cubin, error))
		return false;
	entry->target = cubin_target(&cubin);
	entry->toolkit = (uint16_t)cubin_toolkit(&cubin);
	entry->major = 1;
	entry->minor = cubin.abi_version;
	return true;
}

// OptiX enters these as it does kernels.
static bool has_callable(const struct ptx_module *module)
{
	vector_each (text, &module->device_functions)
		if (bytes_find(bytes_until(*text, '{'), LITERAL("_callable__")) != NOT_FOUND)
			return true;
	return false;
}

// Compilers hold headers and helper functions that they paste into their output. Only a module
// that can be launched is taken for one that is loaded.
static bool describe_ptx(struct bytes text, struct embedded_image *image, bool *can_launch,
			 struct error *error)
{
	AUTO_PTX_MODULE module = {0};
	if (!ptx_read(ptx_text(text), &module, error))
		return false;
	image->entry.target = module.target;
	image->entry.major = module.major;
	image->entry.minor = module.minor;
	vector_each (kernel, &module.kernels)
		image->kernels_hash += bytes_hash(kernel->name);
	*can_launch = module.kernels.count || has_callable(&module);
	return true;
}

static bool only_sights_cubins(const struct embedded_search *search)
{
	return search->file_has_container && !search->wants_all_cubins;
}

// It is not decoded, but its last byte must exist: only that shows a false size in a stream.
static bool sight_cubin(struct trial *trial)
{
	uint64_t size = trial->image.size;
	uint8_t last;
	struct error ignored;
	bool is_there = size <= trial->search->limits->entry_bytes &&
			source_read(&trial->rest, size - 1, &last, 1, &ignored);
	trial->search->has_sighted |= is_there;
	return is_there;
}

// Its sizes and codec are known.
static bool take_cubin(struct trial *trial)
{
	struct embedded_image *image = &trial->image;
	struct bytes decoded;
	struct error ignored;
	image->embedding = EMBEDDED_CUBIN;
	image->size = image->entry.stored_bytes;
	if (only_sights_cubins(trial->search))
		return sight_cubin(trial);
	if (!is_within_limit(trial))
		return false;
	if (decode(trial, &decoded, &ignored) && describe_cubin(decoded, &image->entry, &ignored))
		return true;
	trial->search->wasted += image->entry.decoded_bytes;
	return false;
}

// The end of the last section that has bytes in the file.
static uint64_t sections_end(const struct source *rest, uint64_t table_at, uint64_t table_bytes)
{
	enum { ROW_BYTES = 64, NOBITS = 8, GLOBAL = 0x70000007, LOCAL = 0x70000009, SHARED };
	AUTO_BUFFER table = {0};
	struct error ignored;
	uint64_t end = 0;
	if (!source_load(rest, table_at, table_bytes, &table, &ignored))
		return 0;
	for (struct bytes row = buffer_view(&table); row.size; row = bytes_from(row, ROW_BYTES)) {
		uint32_t type = bytes_u32(row, 4);
		if (type && type != NOBITS && type != GLOBAL && type != LOCAL && type != SHARED)
			end = MAX(end, saturating_add(bytes_u64(row, 0x18), bytes_u64(row, 0x20)));
	}
	return end;
}

// A cubin ends with its section table or its program headers, unless its table comes first, as in
// 22 of CUPTI 13's.
static bool try_plain_cubin(struct trial *trial)
{
	enum { SECTION_ROW_BYTES = 64 };
	struct bytes header = peek(trial, ELF_HEADER_BYTES);
	if (!cubin_has_magic(header) || bytes_u16(header, 0x3a) != SECTION_ROW_BYTES)
		return false;
	uint64_t segments = (uint64_t)bytes_u16(header, 0x36) * bytes_u16(header, 0x38);
	uint64_t sections = (uint64_t)SECTION_ROW_BYTES * bytes_u16(header, 0x3c);
	uint64_t size = MAX(saturating_add(bytes_u64(header, 0x20), segments),
			    saturating_add(bytes_u64(header, 0x28), sections));
	if (bytes_u64(header, 0x28) == ELF_HEADER_BYTES) {
		uint64_t end = sections_end(&trial->rest, ELF_HEADER_BYTES, sections);
		trial->search->wasted += sections;
		size = MAX(size, end <= UINT32_MAX ? end : 0);
	}
	trial->image.entry.stored_bytes = trial->image.entry.decoded_bytes = size;
	return size >= ELF_HEADER_BYTES && size <= MIN(trial->rest.size, UINT32_MAX) &&
	       take_cubin(trial);
}

static bool try_zstd_cubin(struct trial *trial)
{
	struct embedded_search *search = trial->search;
	struct entry *entry = &trial->image.entry;
	if (only_sights_cubins(search) && search->has_sighted)
		return false;
	// What it holds comes first, so that a stream is never read far ahead for another's frame.
	uint8_t front[ELF_HEADER_BYTES];
	struct bytes packed = peek(trial, ZSTD_FIRST_BLOCK_BYTES);
	size_t taken = 0;
	bool is_cubin = zstd_frame_front(&search->decoder, packed, front, sizeof(front), &taken) &&
			cubin_has_magic(BYTES_IN(front));
	search->wasted += is_cubin ? 0 : taken;
	if (!is_cubin ||
	    !zstd_frame_measure(&trial->rest, &entry->stored_bytes, &entry->decoded_bytes) ||
	    entry->stored_bytes > UINT32_MAX)
		return false;
	entry->codec = CODEC_ZSTD;
	entry->packed_bytes = (uint32_t)entry->stored_bytes;
	return take_cubin(trial);
}

static bool try_text(struct trial *trial)
{
	struct embedded_image *image = &trial->image;
	struct bytes text;
	size_t size = 0;
	bool may_go_on = true;
	for (size_t window = FIRST_LOOK; may_go_on; window *= 4) {
		text = peek(trial, window);
		size_t looked = 0;
		size = ptx_extent(text, &looked);
		may_go_on = looked == window;
		trial->search->wasted += may_go_on || !size ? looked : looked - size;
		image->entry.stored_bytes = image->entry.decoded_bytes = may_go_on ? window : size;
		if (!is_within_limit(trial))
			return false;
	}
	struct error ignored;
	bool can_launch = false;
	image->embedding = EMBEDDED_PTX;
	image->size = size;
	trial->search->quiet_until = image->offset + size;
	return size && describe_ptx(bytes_slice(text, 0, size), image, &can_launch, &ignored) &&
	       can_launch;
}

// Compilers hold megabytes of other text in gzip that opens with comments, or with .version.
static bool is_other_text_in_gzip(struct trial *trial)
{
	uint8_t copy[SECOND_LOOK];
	struct bytes front = {copy, gzip_front(peek(trial, SECOND_LOOK), copy, sizeof(copy))};
	trial->search->wasted += front.size;
	return ptx_lacks_header(front);
}

// As FFmpeg stores its PTX.
static bool try_gzip(struct trial *trial)
{
	struct embedded_image *image = &trial->image;
	struct entry *entry = &image->entry;
	uint8_t copy[KIB];
	struct bytes front = {copy, gzip_front(peek(trial, FIRST_LOOK), copy, sizeof(copy))};
	bool is_cubin = cubin_has_magic(front);
	trial->search->wasted += front.size + 256;
	// A licence may come first, and fill the front.
	if (!is_cubin && (ptx_recognise(front) == PTX_NO ||
			  (ptx_recognise(front) == PTX_UNDECIDED && bytes_u8(front, 0) != '/') ||
			  is_other_text_in_gzip(trial)))
		return false;
	bool is_sure = is_cubin || ptx_recognise(front) == PTX_YES;
	struct error error;
	struct bytes decoded;
	bool can_launch = false;
	entry->codec = CODEC_GZIP;
	bool is_whole = gzip_measure(trial->input, trial->search->limits->entry_bytes,
				     &entry->stored_bytes, &entry->decoded_bytes, &error);
	entry->packed_bytes = (uint32_t)entry->stored_bytes;
	image->size = entry->stored_bytes;
	if (is_whole && is_cubin)
		return take_cubin(trial);
	image->embedding = EMBEDDED_PTX;
	if (is_whole && decode(trial, &decoded, &error) &&
	    describe_ptx(decoded, image, &can_launch, &error))
		return can_launch || is_sure;
	trial->search->wasted += entry->decoded_bytes;
	if (is_sure && (!is_whole || error.kind != ERROR_DAMAGED))
		trial->fault = error;
	return false;
}

static bool try_offload(struct trial *trial)
{
	struct embedded_image *image = &trial->image;
	struct entry *entry = &image->entry;
	struct offload_binary binary;
	struct bytes bytes;
	bool can_launch;
	trial->search->wasted += FIRST_LOOK;
	if (!offload_binary_read(&trial->rest, trial->index, &binary))
		return false;
	trial->count = binary.entries;
	if (!binary.is_for_nvidia || !binary.image_size)
		return false;
	image->embedding = EMBEDDED_OFFLOAD;
	// Only padding follows the image. A false total must not hide the code behind it.
	image->size = binary.image_offset + binary.image_size;
	entry->payload_offset += binary.image_offset;
	entry->stored_bytes = entry->decoded_bytes = binary.image_size;
	if (!is_within_limit(trial) || !decode(trial, &bytes, &trial->fault)) {
		trial->search->wasted += binary.image_size;
		return false;
	}
	// The finder comes to a fatbin by itself.
	if (bytes_starts_with(bytes, CONTAINER_MAGIC))
		return false;
	if (cubin_has_magic(bytes))
		return describe_cubin(bytes, entry, &trial->fault);
	if (ptx_recognise(bytes) == PTX_YES)
		return describe_ptx(bytes, image, &can_launch, &trial->fault);
	entry->target = binary.target;
	entry->target.kind = KIND_LTO_IR;
	return bytes_starts_with(bytes, BITCODE_MAGIC) ||
	       fail(&trial->fault, ERROR_UNSUPPORTED, image->offset,
		    "an offload image for NVIDIA GPUs is no cubin, PTX, fatbin or bitcode");
}

static bool note_name(struct trial *trial)
{
	enum { LONGEST_NAME = 64, MOST_NAMES = 64 };
	string_list *names = &trial->search->names;
	struct bytes name = bytes_until(peek(trial, LONGEST_NAME), '\0');
	if (name.size < LONGEST_NAME && names->count < MOST_NAMES &&
	    bytes_until(name, ' ').size == name.size &&
	    bytes_find(name, LITERAL(".so")) != NOT_FOUND)
		string_list_take(names, string_from(name));
	return false;
}

static const struct {
	const char *text;
	bool (*try)(struct trial *trial);
} signs[] = {
	{"\177ELF", try_plain_cubin},
	{"\x28\xb5\x2f\xfd", try_zstd_cubin},
	{"\x1f\x8b\x08", try_gzip},
	{"\x10\xff\x10\xad", try_offload},
	{".version", try_text},
	{"//\n// Ge", try_text}, // "Generated by", so that the module keeps its first lines
	{"libcu", note_name},	 // last, since it is optional
};

size_t embedded_add_signs(const struct embedded_search *search, struct needles *needles)
{
	for (size_t i = 0; i < COUNT_OF(signs) - !search->wants_names; i++)
		needles_add(needles, bytes_of(signs[i].text));
	return needles->count;
}

static void keep_copy(struct trial *trial)
{
	struct embedded_search *search = trial->search;
	struct entry *entry = &trial->image.entry;
	size_t wrapping = (size_t)(entry->payload_offset - trial->image.offset);
	entry->kept_at = search->keep->size;
	spool_append(search->keep,
		     bytes_from(peek(trial, wrapping + (size_t)entry->stored_bytes), wrapping),
		     &search->failure);
}

static void note_fault(struct trial *trial)
{
	struct embedded_search *search = trial->search;
	struct embedded_image faulty = {.embedding = EMBEDDED_FAULT, .offset = trial->image.offset};
	search->wasted += EFFORT_BASE / MOST_FAULTS;
	if (!(faulty.fault = memory_array(1, sizeof(*faulty.fault))))
		return;
	*faulty.fault = trial->fault;
	faulty.fault->offset = faulty.offset;
	if (!vector_add(&search->images, faulty))
		free(faulty.fault);
}

// Returns how many images there are at the sign, if that is known.
static uint64_t try_image(struct embedded_search *search, struct reader *input, size_t sign,
			  uint64_t index)
{
	uint64_t offset = input->offset;
	struct trial trial = {
		.search = search,
		.input = input,
		.index = index,
		.image = {.offset = offset, .entry = {.offset = offset, .payload_offset = offset}}};
	trial.rest = (struct source){read_ahead, &trial, offset,
				     reader_is_seekable(input) ? input->source.size - offset
							       : UINT32_MAX};
	if (signs[sign].try(&trial)) {
		search->quiet_until =
			MAX(search->quiet_until, saturating_add(offset, trial.image.size));
		if (trial.image.entry.target.kind)
			rereading_expect(input->rereading, search->quiet_until);
		if (search->keep && trial.image.entry.target.kind)
			keep_copy(&trial);
		vector_add(&search->images, trial.image);
	} else if (trial.fault.kind) {
		note_fault(&trial);
	}
	return trial.count;
}

void embedded_try(struct embedded_search *search, struct reader *input, size_t sign)
{
	uint64_t offset = input->offset;
	if (offset < search->quiet_until || search->failure.kind)
		return;
	if (search->wasted > EFFORT_BASE + offset * EFFORT_RATIO) {
		error_set(&search->failure, ERROR_LIMIT, offset,
			  "the search for code outside containers gave up: too much of this file "
			  "only looks like a cubin or PTX");
		return;
	}
	for (uint64_t index = 0, count = 1; index < count; index++)
		count = try_image(search, input, sign, index);
}

void embedded_search_release(struct embedded_search *search)
{
	vector_each (image, &search->images)
		free(image->fault);
	free(search->images.items);
	string_list_release(&search->names);
	decoder_release(&search->decoder);
}
