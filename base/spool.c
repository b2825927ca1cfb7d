#include "base/spool.h"

#define FRONT_BYTES (4 * MIB)

bool spool_append(struct spool *spool, struct bytes bytes, struct error *error)
{
	struct bytes early = bytes_slice(bytes, 0, FRONT_BYTES - spool->front.size);
	struct bytes late = bytes_from(bytes, early.size);
	if (!buffer_append(&spool->front, early))
		return fail_memory(error);
	spool->size += early.size;
	if (!late.size)
		return true;

	struct file *overflow = &spool->overflow;
	if (!overflow->is_open && !temporary_file_open(overflow, error))
		return false;
	// An earlier write may have failed half way.
	if (!file_seek(overflow, overflow->status.size) ||
	    !descriptor_write(overflow->descriptor, late))
		return fail_temporary(error);
	overflow->status.size += late.size;
	spool->size += late.size;
	return true;
}

bool spool_skip(struct spool *spool, uint64_t count, struct error *error)
{
	static const uint8_t zeros[4 * KIB];
	// The last ones are written, so that the file is as long as it is said to be.
	while (count) {
		uint64_t hole = spool->size >= FRONT_BYTES ? count - 1 : 0;
		struct bytes next = bytes_slice(BYTES_IN(zeros), 0, count - hole);
		spool->overflow.status.size += hole;
		spool->size += hole;
		count -= hole + next.size;
		if (!spool_append(spool, next, error))
			return false;
	}
	return true;
}

static bool read_spool(const void *store, uint64_t offset, void *into, size_t size,
		       struct error *error)
{
	const struct spool *spool = store;
	struct bytes early = bytes_slice(buffer_view(&spool->front), offset, size);
	memcpy(into, early.data, early.size);
	if (early.size == size)
		return true;
	struct source overflow = file_source(&spool->overflow);
	return source_read(&overflow, offset + early.size - FRONT_BYTES,
			   (uint8_t *)into + early.size, size - early.size, error);
}

struct source spool_source(const struct spool *spool)
{
	return (struct source){.read = read_spool, .store = spool, .size = spool->size};
}

static bool open_spool(const struct store *store, struct open_store *opened,
		       struct error *error UNUSED)
{
	opened->source = spool_source(store->address);
	return true;
}

struct store spool_store(const struct spool *spool)
{
	return (struct store){.open = open_spool, .address = spool};
}

void spool_release(struct spool *spool)
{
	buffer_release(&spool->front);
	file_close(&spool->overflow);
}
