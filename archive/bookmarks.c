#include "archive/bookmarks.h"

#include "archive/inflater.h"

#define CLOSE_SPACING (2 * MIB)
#define WIDE_SPACING (32 * MIB)
#define LARGEST_LEAD (2 * MIB) // of the inflater over the member's reader
#define MOST_RECENT MIB
#define SMALLEST_STEP (64 * KIB)

// The state ends with a buffer, of which only the window is in use between two long runs.
#define KEPT_OUTPUT (ISAL_DEF_HIST_SIZE + ISAL_LOOK_AHEAD)
#define STATE_BYTES (offsetof(struct inflate_state, tmp_out_buffer) + KEPT_OUTPUT)
#define BOOKMARK_BYTES (sizeof(struct place) + STATE_BYTES)

// Comes before each state.
struct place {
	uint64_t unpacked, packed;
};

void bookmarking_start(struct bookmarking *bookmarking, struct bookmark_spools spools,
		       const struct reader *input)
{
	if (spools.bookmarks && spools.copies)
		*bookmarking =
			(struct bookmarking){.rereading.spool = spools.copies,
					     .spool = spools.bookmarks,
					     .data_at = input->source.base + input->offset,
					     .packed_bytes = input->source.size - input->offset,
					     .first_at = spools.bookmarks->size};
}

void bookmark_if_due(struct bookmarking *bookmarking, const struct inflater *inflater)
{
	uint64_t until = bookmarking->rereading.likely_until;
	bool is_likely = until && inflater->given < saturating_add(until, LARGEST_LEAD);
	if (!bookmarking->spool || bookmarking->has_failed ||
	    inflater->given - bookmarking->last_offset <
		    (is_likely ? CLOSE_SPACING : WIDE_SPACING) ||
	    inflater->state.tmp_out_valid > KEPT_OUTPUT)
		return;
	const struct reader *input = inflater->input;
	struct place place = {inflater->given,
			      input->source.base + input->offset - bookmarking->data_at};
	// A full disk costs only time: later reads start further back.
	struct error ignored;
	bookmarking->has_failed =
		!spool_append(bookmarking->spool, BYTES_IN(place), &ignored) ||
		!spool_append(bookmarking->spool,
			      bytes_slice(BYTES_IN(inflater->state), 0, STATE_BYTES), &ignored);
	bookmarking->count += !bookmarking->has_failed;
	bookmarking->last_offset = inflater->given;
}

static int compare_copies(const void *a, const void *b)
{
	const struct copied_part *left = a;
	const struct copied_part *right = b;
	return IN_TURN(COMPARE(left->offset, right->offset), COMPARE(left->size, right->size));
}

struct bookmarked_member bookmarking_finish(const struct bookmarking *bookmarking)
{
	const struct rereading *rereading = &bookmarking->rereading;
	memory_sort(rereading->copies.items, rereading->copies.count, sizeof(struct copied_part),
		    compare_copies);
	struct spooled_table copies = {rereading->spool, rereading->spool->size,
				       rereading->copies.count};
	struct bytes rows = {(const uint8_t *)rereading->copies.items,
			     rereading->copies.count * sizeof(struct copied_part)};
	struct error ignored;
	if (rows.size && !spool_append(rereading->spool, rows, &ignored))
		copies.rows = 0;
	return (struct bookmarked_member){
		bookmarking->data_at,
		bookmarking->packed_bytes,
		{bookmarking->spool, bookmarking->first_at, bookmarking->count},
		copies};
}

void bookmarking_release(struct bookmarking *bookmarking)
{
	free(bookmarking->rereading.copies.items);
}

// The last row that starts at or before `offset`; empty if there is none.
static bool find_row(const struct spooled_table *table, size_t row_bytes, uint64_t offset,
		     struct source *row, struct error *error)
{
	struct source spool = spool_source(table->spool);
	*row = (struct source){0};
	for (uint64_t low = 0, high = table->rows; low < high;) {
		uint64_t middle = low + (high - low) / 2;
		struct source tried =
			source_slice(&spool, table->at + middle * row_bytes, row_bytes);
		uint64_t start;
		if (!source_read(&tried, 0, &start, sizeof(start), error))
			return false;
		if (start > offset) {
			high = middle;
		} else {
			low = middle + 1;
			*row = tried;
		}
	}
	return true;
}

// *copy is what was copied from `offset` on, and may be empty.
static bool find_copy(const struct spooled_table *copies, uint64_t offset, struct source *copy,
		      struct error *error)
{
	struct copied_part part = {0};
	struct source row;
	if (!find_row(copies, sizeof(part), offset, &row, error) ||
	    !source_read(&row, 0, &part, (size_t)row.size, error))
		return false;
	struct source spool = spool_source(copies->spool);
	struct source whole = source_slice(&spool, part.kept_at, part.size);
	*copy = source_slice(&whole, offset - part.offset, UINT64_MAX);
	return true;
}

// Leaves the inflater where it is, if that is the shortest way.
static bool approach(struct rereader *rereader, uint64_t offset, struct error *error)
{
	const struct bookmarked_member *member = rereader->member;
	struct inflater *inflater = rereader->inflater;
	bool can_go_on = inflater && !inflater->fault.kind &&
			 inflater->given - rereader->recent.size <= offset;
	if (can_go_on && offset < inflater->given + SMALLEST_STEP)
		return true;
	struct place place = {0};
	struct source row;
	if (!find_row(&member->bookmarks, BOOKMARK_BYTES, offset, &row, error) ||
	    (row.size && !source_read(&row, 0, &place, sizeof(place), error)))
		return false;
	if (can_go_on && place.unpacked <= inflater->given)
		return true;

	struct source packed =
		source_slice(&rereader->store, member->data_at, member->packed_bytes);
	reader_release(&rereader->input);
	rereader->input = reader_of_source(&packed);
	reader_seek(&rereader->input, place.packed);
	rereader->recent.size = 0;
	free(inflater);
	if (!(rereader->inflater = inflater = inflater_create(&rereader->input)))
		return fail_memory(error);
	inflater->given = place.unpacked;
	if (!row.size ||
	    source_read(&row, sizeof(place), &inflater->state, STATE_BYTES, &inflater->fault))
		return true;
	*error = inflater->fault;
	return false;
}

static bool inflate_towards(struct rereader *rereader, uint64_t end, struct error *error)
{
	struct inflater *inflater = rereader->inflater;
	struct buffer *recent = &rereader->recent;
	size_t kept = recent->size < MOST_RECENT ? recent->size : 0;
	size_t step = (size_t)MIN(MAX(end - inflater->given, SMALLEST_STEP), READER_CHUNK);
	if (!buffer_resize(recent, kept + step))
		return fail_memory(error);
	recent->size = kept + inflater_run(inflater, recent->data + kept, step);
	if (recent->size > kept)
		return true;
	*error = inflater->fault;
	return error->kind ? false : fail_damaged(error, NO_OFFSET, "cut short: the member ends");
}

static bool reread(const void *store, uint64_t offset, void *into, size_t size, struct error *error)
{
	struct rereader *rereader = *(struct rereader *const *)store;
	struct source copy;
	if (!find_copy(&rereader->member->copies, offset, &copy, error))
		return false;
	if (copy.size >= size)
		return source_read(&copy, 0, into, size, error);
	if (!rereader->member->packed_bytes) {
		rereader->has_missed = true;
		return fail(error, ERROR_IO, NO_OFFSET, "its code was not kept");
	}
	if (!approach(rereader, offset, error))
		return false;
	for (size_t done = 0; done < size;) {
		uint64_t recent_at = rereader->inflater->given - rereader->recent.size;
		struct bytes part = bytes_slice(buffer_view(&rereader->recent),
						offset + done - recent_at, size - done);
		memcpy((uint8_t *)into + done, part.data, part.size);
		done += part.size;
		if (done < size && !inflate_towards(rereader, offset + size, error))
			return false;
	}
	return true;
}

struct source rereader_source(struct rereader *rereader)
{
	rereader->self = rereader;
	return (struct source){.read = reread, .store = &rereader->self, .size = UINT64_MAX};
}

void rereader_release(struct rereader *rereader)
{
	reader_release(&rereader->input);
	buffer_release(&rereader->recent);
	free(rereader->inflater);
}
