#include "scan/kernels.h"

#include "fatbin/code_hash.h"
#include "fatbin/cubin_front.h"
#include "fatbin/ptx.h"

#define SMALL_CUBIN (128 * KIB) // one zstd block: its front costs as much as all of it

struct named_kernel {
	struct bytes name; // in the decoded entry
	struct kernel kernel;
};

struct reading {
	enum kernel_detail detail;
	VECTOR(struct named_kernel) kernels;
	uint64_t other_hash;
};

static void reading_release(struct reading *reading)
{
	free(reading->kernels.items);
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
					.file_bytes = clamp(function->file_bytes)};
		if (!vector_add(&reading->kernels, (struct named_kernel){function->name, kernel}))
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
			.file_bytes = clamp(found->text.size)};
		if (!vector_add(&reading->kernels, (struct named_kernel){found->name, kernel}))
			return fail_memory(error);
	}
	return true;
}

// False means only that the whole cubin must be decoded.
static bool read_front(struct payloads *payloads, struct entry *entry, struct reading *reading)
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

static bool read_entry(struct payloads *payloads, struct entry *entry, struct reading *reading,
		       struct error *error)
{
	bool is_cubin = entry->target.kind == KIND_CUBIN;
	if (is_cubin && reading->detail == DETAIL_NAMES && entry->decoded_bytes > SMALL_CUBIN &&
	    read_front(payloads, entry, reading))
		return true;
	struct bytes bytes;
	return payloads_decode(payloads, entry, &bytes, error) &&
	       (is_cubin ? read_cubin : read_ptx)(bytes, reading, error);
}

bool entry_has_kernel(struct payloads *payloads, struct entry *entry, bool *has_kernel,
		      struct error *error)
{
	AUTO(reading_release) struct reading reading = {.detail = DETAIL_NAMES};
	if (!read_entry(payloads, entry, &reading, error))
		return false;
	*has_kernel = reading.kernels.count > 0;
	return true;
}

struct loading {
	struct inventory *inventory;
	enum kernel_detail detail;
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
	struct inventory *inventory = loading->inventory;
	AUTO(reading_release) struct reading reading = {.detail = loading->detail};
	if (!entry_is_readable_code(&payloads->file->entries.items[index]))
		return hash_stored(payloads, index, error);
	if (!read_entry(payloads, &payloads->file->entries.items[index], &reading, error))
		return false;

	struct kernel_set set = {.items =
					 memory_array(reading.kernels.count, sizeof(struct kernel)),
				 .other_hash = reading.other_hash,
				 .detail = reading.detail};
	if (!set.items)
		return fail_memory(error);
	lock_acquire(&inventory->lock);
	vector_each (found, &reading.kernels)
		if ((found->kernel.name = names_add(&inventory->kernel_names, found->name)))
			set.items[set.count++] = found->kernel;
	lock_release(&inventory->lock);
	free(payloads->file->kernels[index].items);
	payloads->file->kernels[index] = set;
	return true;
}

void kernels_load(struct inventory *inventory, struct host_file *file, const index_list *entries,
		  enum kernel_detail detail)
{
	AUTO_FREE index_list unread = {0};
	if (!file->kernels &&
	    !(file->kernels = memory_array(file->entries.count, sizeof(*file->kernels))))
		return;
	vector_each (index, entries) {
		const struct entry *entry = &file->entries.items[*index];
		const struct kernel_set *set = &file->kernels[*index];
		if (entry_is_readable_code(entry)
			    ? set->detail < detail
			    : detail == DETAIL_CODE && !entry->broken && !set->other_hash)
			vector_add(&unread, *index);
	}

	if (file->from_snapshot && unread.count) {
		struct error error;
		error_set(&error, ERROR_UNSUPPORTED, NO_OFFSET,
			  "its snapshot was saved without --kernels");
		host_file_add_problem(file, &error, NULL);
		return;
	}
	payloads_run(inventory, file, &unread, ANY_ORDER, load_entry,
		     &(struct loading){inventory, detail});
}

void kernels_load_all(struct inventory *inventory, enum kernel_detail detail)
{
	vector_each (file, &inventory->files) {
		AUTO_FREE index_list all = {0};
		for (size_t i = 0; i < file->entries.count; i++)
			vector_add(&all, i);
		kernels_load(inventory, file, &all, detail);
	}
}

uint64_t stored_hash_of(const struct host_file *file, const struct entry *entry)
{
	return file->kernels && !entry_is_readable_code(entry)
		       ? file->kernels[entry - file->entries.items].other_hash
		       : 0;
}

const struct kernel_set *kernels_of(const struct host_file *file, const struct entry *entry)
{
	const struct kernel_set *set =
		file->kernels ? &file->kernels[entry - file->entries.items] : NULL;
	return set && set->detail != DETAIL_NONE ? set : NULL;
}
