#include "scan/learn/kernels.h"

#include "fatbin/code_hash.h"
#include "fatbin/cubin_front.h"
#include "fatbin/kernel_name.h"
#include "fatbin/ptx.h"
#include "known/nvidia_kernels.h"

#define NAMES_IN_A_GLANCE 4
#define SMALL_CUBIN (128 * KIB) // one zstd block: its front costs as much as all of it

struct named_kernel {
	struct bytes name; // in the decoded entry
	struct kernel kernel;
	enum kernel_body body;
};

struct reading {
	enum kernel_detail detail;
	bool with_bodies;
	VECTOR(struct named_kernel) kernels;
	uint64_t other_hash;
	bool knows_sections;
	struct section_sizes sections;
	struct buffer source;
};

static void reading_release(struct reading *reading)
{
	free(reading->kernels.items);
	buffer_release(&reading->source);
}

static uint32_t clamp(uint64_t value)
{
	return (uint32_t)MIN(value, UINT32_MAX);
}

static bool read_cubin(struct bytes bytes, struct reading *reading, struct error *error)
{
	AUTO_ELF_IMAGE cubin = {0};
	AUTO(cubin_resources_release) struct cubin_resources resources = {0};
	if (!cubin_open(bytes, &cubin, error) || !cubin_read_resources(&cubin, &resources, error))
		return false;
	bool hashing = reading->detail == DETAIL_CODE;
	AUTO_CUBIN_HASHER hasher = {.cubin = &cubin};
	if (hashing)
		reading->other_hash = cubin_hash_variables(&cubin, &resources);
	if ((reading->knows_sections = reading->detail >= DETAIL_RESOURCES))
		reading->sections = cubin_section_sizes(&cubin);

	bool knows_spills = cubin_marks_spills(&cubin);
	vector_each (function, &resources.functions) {
		uint64_t hash = hashing ? cubin_hash_function(&hasher, function) : 0;
		if (!function->is_kernel) {
			reading->other_hash += hash;
			continue;
		}
		uint64_t constant_bytes = 0;
		array_each (bank, function->constant_bytes)
			constant_bytes += *bank;
		struct kernel kernel = {.code_hash = hash,
					.registers = function->registers,
					.shared_bytes = clamp(function->shared_bytes),
					.stack_bytes = function->stack_bytes,
					.constant_bytes = clamp(constant_bytes),
					.code_bytes = clamp(function->code.size),
					.file_bytes = clamp(function->file_bytes),
					.marks = cubin_kernel_marks(function->attributes),
					.instructions_hash =
						(uint32_t)hasher.instructions | hashing};
		if (!knows_spills)
			kernel.marks.spills = SPILLS_UNKNOWN;
		enum kernel_body body =
			reading->with_bodies
				? cubin_kernel_body(function->attributes, function->code.size)
				: BODY_WORKS;
		if (!vector_add(&reading->kernels,
				(struct named_kernel){function->name, kernel, body}))
			return fail_memory(error);
	}
	return true;
}

static bool read_ptx(struct bytes bytes, struct reading *reading, struct error *error)
{
	AUTO_PTX_MODULE module = {0};
	AUTO_BUFFER scratch = {0};
	bool hashing = reading->detail == DETAIL_CODE;
	if (!ptx_read(ptx_text(bytes), &module, error))
		return false;
	vector_each (function, &module.device_functions)
		reading->other_hash += hashing ? ptx_hash_function(*function, &scratch) : 0;
	vector_each (variable, &module.variables)
		reading->other_hash += hashing ? ptx_hash_variable(*variable, &scratch) : 0;
	vector_each (found, &module.kernels) {
		struct kernel kernel = {
			.code_hash = hashing ? ptx_hash_function(found->text, &scratch) : 0,
			.code_bytes = clamp(found->text.size),
			.file_bytes = clamp(found->text.size),
			.marks.spills = SPILLS_UNKNOWN};
		enum kernel_body body =
			reading->with_bodies ? ptx_kernel_body(found->text) : BODY_WORKS;
		if (!vector_add(&reading->kernels,
				(struct named_kernel){found->name, kernel, body}))
			return fail_memory(error);
	}
	return true;
}

// False means only that the whole cubin must be decoded.
static bool read_front(struct payloads *payloads, const struct entry *entry,
		       struct reading *reading)
{
	AUTO_FREE bytes_list names = {0};
	enum front_result result = FRONT_TOO_SHORT;
	// zstd goes on from where it stopped; LZ4 starts over, so it takes longer strides.
	uint64_t divisor = entry->codec == CODEC_LZ4 ? 1 : 3;
	for (uint64_t wanted = MAX(entry->decoded_bytes / 64, SMALL_CUBIN / 2);
	     result == FRONT_TOO_SHORT && wanted < entry->decoded_bytes / 4 * 3;
	     wanted += wanted / divisor) {
		struct bytes front;
		struct error ignored;
		if (!payloads_decode_front(payloads, entry, wanted, &front, &ignored))
			return false;
		result = cubin_front_kernels(front, &names);
	}
	if (result != FRONT_READ)
		return false;
	vector_each (name, &names)
		vector_add(&reading->kernels, (struct named_kernel){.name = *name});
	return true;
}

static bool read_entry(struct payloads *payloads, const struct entry *entry,
		       struct reading *reading, struct error *error)
{
	bool is_cubin = entry->target.kind == KIND_CUBIN;
	if (is_cubin && reading->detail == DETAIL_NAMES && entry->decoded_bytes > SMALL_CUBIN &&
	    read_front(payloads, entry, reading))
		return true;
	struct bytes bytes;
	if (!payloads_decode(payloads, entry, &bytes, error))
		return false;
	if (reading->detail == DETAIL_CODE)
		kernel_name_find_source(bytes, &reading->source);
	return (is_cubin ? read_cubin : read_ptx)(bytes, reading, error);
}

bool entry_glance(struct payloads *payloads, const struct entry *entry, struct glance *glance,
		  struct error *error)
{
	AUTO(reading_release) struct reading reading = {.detail = DETAIL_NAMES};
	if (!read_entry(payloads, entry, &reading, error))
		return false;
	glance->has_kernel = reading.kernels.count > 0;
	for (size_t i = 0; i < MIN(reading.kernels.count, NAMES_IN_A_GLANCE); i++)
		glance->is_nvidias |= kernel_name_is_nvidias(reading.kernels.items[i].name);
	return true;
}

struct loading {
	struct scan *scan;
	enum wanted wanted;
};

// What cannot be looked into can still be compared, byte for byte.
static bool hash_stored(struct payloads *payloads, size_t index, struct error *error)
{
	AUTO_BUFFER stored = {0};
	if (!payloads_stored(payloads, &payloads->file->entries.items[index], &stored, error))
		return false;
	payloads->file->kernels[index].other_hash = bytes_hash(buffer_view(&stored)) | 1;
	return true;
}

static bool load_entry(void *context, struct payloads *payloads, size_t index, struct error *error)
{
	const struct loading *loading = context;
	struct scan *scan = loading->scan;
	AUTO(reading_release)
	struct reading reading = {.detail = detail_for(loading->wanted),
				  .with_bodies = loading->wanted == WANT_BODIES};
	if (!entry_is_readable_code(&payloads->file->entries.items[index]))
		return hash_stored(payloads, index, error);
	if (!read_entry(payloads, &payloads->file->entries.items[index], &reading, error))
		return false;

	struct kernel_set *set = &payloads->file->kernels[index];
	size_t count = reading.kernels.count;
	free(set->items);
	free(set->bodies);
	*set = (struct kernel_set){.items = memory_array(count, sizeof(struct kernel)),
				   .bodies = reading.with_bodies ? memory_array(count, 1) : NULL,
				   .other_hash = reading.other_hash,
				   .detail = reading.detail,
				   .knows_sections = reading.knows_sections,
				   .sections = reading.sections};
	if (!set->items)
		return fail_memory(error);
	lock_acquire(&scan->lock);
	if (reading.source.size)
		set->source = names_add(&scan->model.kernel_names, buffer_view(&reading.source));
	vector_each (found, &reading.kernels) {
		if (!(found->kernel.name = names_add(&scan->model.kernel_names, found->name)))
			break;
		if (set->bodies)
			set->bodies[set->count] = (uint8_t)found->body;
		set->items[set->count++] = found->kernel;
	}
	lock_release(&scan->lock);
	return true;
}

void kernels_load(struct scan *scan, struct host_file *file, const index_list *entries,
		  enum wanted wanted)
{
	if (host_file_is_saved(file) && !file->is_out_of_reach) {
		struct error error = {ERROR_UNSUPPORTED, REMEDY_SAVE_KERNELS, NO_OFFSET,
				      "its snapshot lists no kernels"};
		host_file_add_problem(file, &error, NULL);
		file->is_out_of_reach = true;
	}
	if (file->kernels ||
	    (file->kernels = memory_array(file->entries.count, sizeof(*file->kernels))))
		payloads_run(scan, file, entries, ANY_ORDER, load_entry,
			     &(struct loading){scan, wanted});
}
