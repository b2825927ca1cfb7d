#include "fatbin/glimpse.h"

#include "base/rereading.h"

#define SMALL_CONTAINER (32 * KIB)
#define LONGEST_FRONT (256 * KIB)

static struct bytes peek(struct reader *input, uint64_t size)
{
	return bytes_slice(reader_peek(input, (size_t)size, READER_CHUNK), 0, size);
}

void glimpse_begin(struct glimpse *glimpse, struct reader *input, uint64_t end)
{
	rereading_expect(input->rereading, end);
	glimpse->front.size = 0;
	glimpse->is_choosing = input->rereading && end - input->offset > SMALL_CONTAINER;
	if (input->rereading && !glimpse->is_choosing)
		rereading_copy(input->rereading, input->offset, peek(input, end - input->offset));
}

// A cubin's symbols end at about a tenth of it, and a decoder works in blocks.
static uint64_t front_bytes(const struct entry *entry)
{
	double decoded = (double)MAX(entry->decoded_bytes, 1);
	double part = entry->target.kind == KIND_CUBIN ? 0.2 + 192.0 * KIB / decoded : 1;
	return entry->header_bytes + (uint64_t)((double)entry->stored_bytes * MIN(part, 1));
}

void glimpse_entry(struct glimpse *glimpse, struct reader *input, const struct entry *entry)
{
	if (!glimpse->is_choosing || !entry_is_readable_code(entry) ||
	    (glimpse->front.size && !entry_is_cheaper(entry, &glimpse->cheapest)))
		return;
	glimpse->cheapest = *entry;
	glimpse->cheapest.offset = input->offset;
	glimpse->front.size = 0;
	buffer_append(&glimpse->front, peek(input, MIN(front_bytes(entry), LONGEST_FRONT)));
}

void glimpse_end(struct glimpse *glimpse, struct reader *input)
{
	rereading_copy(input->rereading, glimpse->cheapest.offset, buffer_view(&glimpse->front));
}
