#include "archive/bookmarks.h"

#include "archive/inflater.h"

#define CLOSE_SPACING MIB
#define WIDE_SPACING (16 * MIB)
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

void bookmarking_start(struct bookmarking *bookmarking, struct spool *spool,
		       const struct reader *input)
{
	*bookmarking = (struct bookmarking){.spool = spool,
					    .data_at = input->source.base + input->offset,
					    .packed_bytes = input->source.size - input->offset,
					    .first_bookmark_at = spool ? spool->size : 0};
}

void bookmark_if_due(struct bookmarking *bookmarking, const struct inflater *inflater)
{
	uint64_t wanted_until = bookmarking->wanted_until;
	bool is_wanted =
		wanted_until && inflater->given < saturating_add(wanted_until, LARGEST_LEAD);
	if (!bookmarking->spool || bookmarking->has_failed ||
	    inflater->given - bookmarking->last_offset <
		    (is_wanted ? CLOSE_SPACING : WIDE_SPACING) ||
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
	bookmarking->bookmarks += !bookmarking->has_failed;
	bookmarking->last_offset = inflater->given;
}

struct bookmarked_member bookmarking_result(const struct bookmarking *bookmarking)
{
	return (struct bookmarked_member){bookmarking->data_at, bookmarking->packed_bytes,
					  bookmarking->spool, bookmarking->first_bookmark_at,
					  bookmarking->bookmarks};
}

// The last bookmark at or before `offset`. *state is empty for the member's start.
static bool find_bookmark(const struct bookmarked_member *member, uint64_t offset,
			  struct place *place, struct source *state, struct error *error)
{
	struct source spool = spool_source(member->spool);
	*place = (struct place){0};
	*state = (struct source){0};
	for (uint64_t low = 0, high = member->bookmarks; low < high;) {
		uint64_t middle = low + (high - low) / 2;
		uint64_t at = member->first_bookmark_at + middle * BOOKMARK_BYTES;
		struct place tried;
		if (!source_read(&spool, at, &tried, sizeof(tried), error))
			return false;
		if (tried.unpacked > offset) {
			high = middle;
			continue;
		}
		low = middle + 1;
		*place = tried;
		*state = source_slice(&spool, at + sizeof(tried), STATE_BYTES);
	}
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
	struct place place;
	struct source state;
	if (!find_bookmark(member, offset, &place, &state, error))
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
	if (source_read(&state, 0, &inflater->state, (size_t)state.size, &inflater->fault))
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
