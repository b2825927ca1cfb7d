#include "fatbin/glimpse.h"

#include "base/rereading.h"

#define SMALL_CONTAINER (32 * KIB)
#define LONGEST_FRONT (256 * KIB)
#define LONGEST_WHOLE (16 * MIB)

static struct bytes peek(struct reader *input, uint64_t size)
{
	return bytes_slice(reader_peek(input, (size_t)size, READER_CHUNK), 0, size);
}

void glimpse_begin(struct glimpse *glimpse, struct reader *input, uint64_t end)
{
	rereading_expect(input->rereading, end);
	glimpse->front.size = 0;
	glimpse->has_kernel = false;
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

static struct bytes whole_of(struct reader *input, const struct entry *entry)
{
	return peek(input, MIN(entry->header_bytes + entry->stored_bytes, LONGEST_WHOLE));
}

// Only a kernel has a bank of parameters, and the names of sections come first.
static bool shows_kernel(struct decoder *decoder, const struct entry *entry, struct bytes whole)
{
	struct source payload = source_of_bytes(bytes_from(whole, entry->header_bytes));
	struct bytes front;
	decoder->store = NULL;
	return !entry->group_bytes &&
	       decoder_read(decoder, entry, &payload, 64 * KIB, &front, &(struct error){0}) &&
	       bytes_find(front, entry->target.kind == KIND_CUBIN ? LITERAL(".nv.constant0.")
								  : LITERAL(".entry")) != NOT_FOUND;
}

// The search for a kernel may go through the entries until it finds one. The smallest cubin of each
// class is asked for its toolkit. Says whether it copied this one.
static bool glimpse_further(struct glimpse *glimpse, struct reader *input,
			    const struct entry *entry)
{
	uint32_t *smallest = &glimpse->smallest[cubin_class(entry)];
	bool is_smallest = entry->target.kind == KIND_CUBIN &&
			   entry->decoded_bytes <= CHEAP_CUBIN &&
			   (!*smallest || entry->decoded_bytes < *smallest);
	*smallest = is_smallest ? (uint32_t)entry->decoded_bytes : *smallest;
	if (glimpse->has_kernel && !is_smallest)
		return false;
	rereading_copy(input->rereading, input->offset, whole_of(input, entry));
	glimpse->has_kernel = glimpse->has_kernel ||
			      shows_kernel(&glimpse->decoder, entry, whole_of(input, entry));
	return true;
}

void glimpse_entry(struct glimpse *glimpse, struct reader *input, const struct entry *entry)
{
	if (!glimpse->is_choosing || !entry_is_readable_code(entry))
		return;
	bool is_costly = input->rereading->is_costly;
	bool is_copied = is_costly && glimpse_further(glimpse, input, entry);
	if (glimpse->front.size && !entry_is_cheaper(entry, &glimpse->cheapest))
		return;
	glimpse->cheapest = *entry;
	glimpse->is_cheapest_copied = is_copied;
	glimpse->cheapest.offset = input->offset;
	glimpse->front.size = 0;
	buffer_append(&glimpse->front,
		      is_costly ? whole_of(input, entry)
				: peek(input, MIN(front_bytes(entry), LONGEST_FRONT)));
}

void glimpse_end(struct glimpse *glimpse, struct reader *input)
{
	if (!glimpse->is_cheapest_copied)
		rereading_copy(input->rereading, glimpse->cheapest.offset,
			       buffer_view(&glimpse->front));
}

void glimpse_release(struct glimpse *glimpse)
{
	buffer_release(&glimpse->front);
	decoder_release(&glimpse->decoder);
}
