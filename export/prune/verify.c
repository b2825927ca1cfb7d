// Reads a result as a loader would, and trusts nothing of how it was laid out.
#include "export/prune/rewrite.h"
#include "fatbin/codec.h"

struct comparison {
	const struct rewrite *rewrite;
	const struct source *written;
	struct decoder old_decoder, new_decoder;
};

static void comparison_release(struct comparison *comparison)
{
	decoder_release(&comparison->old_decoder);
	decoder_release(&comparison->new_decoder);
}

static bool fail_check(struct error *error, const char *what)
{
	return fail_damaged(error, NO_OFFSET, "the result failed its check, and was not kept: %s",
			    what);
}

static bool compare_decoded(struct comparison *comparison, const struct entry *old,
			    const struct entry *new, struct error *error)
{
	struct source old_payload = source_slice(&comparison->rewrite->splice.old,
						 old->payload_offset, old->stored_bytes);
	struct source new_payload =
		source_slice(comparison->written, new->payload_offset, new->stored_bytes);
	struct bytes before;
	struct bytes after;
	return decoder_read(&comparison->old_decoder, old, &old_payload, UINT64_MAX, &before,
			    error) &&
	       decoder_read(&comparison->new_decoder, new, &new_payload, UINT64_MAX, &after,
			    error) &&
	       ((target_equal(old->target, new->target) && bytes_equal(before, after)) ||
		fail_check(error, "an image decodes to other bytes"));
}

// Moves *at past the entry.
static bool compare_entry(struct comparison *comparison, struct stored_entry stored, uint64_t *at,
			  struct error *error)
{
	const struct rewrite *rewrite = comparison->rewrite;
	uint8_t bytes[ENTRY_HEADER_BYTES];
	struct entry new;
	bool is_same;
	if (stored.fate == ENTRY_KEPT) {
		*at += stored.size;
		return sources_compare(
			       source_slice(&rewrite->splice.old, stored.offset, stored.size),
			       source_slice(comparison->written, *at - stored.size, stored.size),
			       &is_same, error) &&
		       (is_same || fail_check(error, "an image has other bytes"));
	}
	if (!source_read(comparison->written, *at, bytes, sizeof(bytes), error) ||
	    !entry_from_header((struct entry_header[]){entry_header_read(BYTES_IN(bytes))}, *at,
			       &new, error))
		return false;
	*at = new.payload_offset + new.stored_bytes;
	return compare_decoded(comparison, &rewrite->plan->file->entries.items[stored.index], &new,
			       error);
}

static bool compare_container(struct comparison *comparison, const struct container *container,
			      uint64_t at, struct error *error)
{
	uint8_t header[CONTAINER_HEADER_BYTES];
	if (at == NO_OFFSET)
		return fail_check(error, "a container is not loaded");
	if (!source_read(comparison->written, at, header, sizeof(header), error))
		return false;
	at += sizeof(header);
	uint64_t end = at + bytes_u64(BYTES_IN(header), CONTAINER_MAGIC.size);
	for (struct stored_entry stored = {0};
	     next_stored_entry(comparison->rewrite, container, &stored);)
		if (stored.fate != ENTRY_DROPPED && !compare_entry(comparison, stored, &at, error))
			return false;
	return (at == end && bytes_starts_with(BYTES_IN(header), CONTAINER_MAGIC)) ||
	       fail_check(error, "a container has other entries");
}

bool rewrite_verify(const struct rewrite *rewrite, const struct source *written,
		    struct error *error)
{
	const struct program *old = &rewrite->program;
	const struct host_file *file = rewrite->plan->file;
	AUTO(comparison_release)
	struct comparison comparison = {.rewrite = rewrite, .written = written};
	AUTO_PROGRAM new = {0};
	if (!rewrite_read_program(rewrite, written, &new, error))
		return error->kind == ERROR_UNSUPPORTED
			       ? fail_check(error, "its tables cannot be read")
			       : false;
	if (new.wrappers.count != old->wrappers.count || written->size != rewrite->result.size)
		return fail_check(error, "it has other wrappers");
	for (size_t i = 0; i < new.wrappers.count; i++) {
		const struct move *move = move_from(&rewrite->moves, old->wrappers.items[i].target);
		if (new.wrappers.items[i].target !=
		    (move ? move->to : old->wrappers.items[i].target))
			return fail_check(error, "a wrapper points elsewhere");
	}
	vector_each (container, &file->containers) {
		const struct move *move =
			move_from(&rewrite->moves, container_address(old, container));
		if (move && rewrite->is_pinned[container - file->containers.items] &&
		    move->to != move->from)
			return fail_check(error, "a container without a wrapper has moved");
		if (move && !compare_container(&comparison, container,
					       program_offset_of(&new, move->to), error))
			return false;
	}
	return true;
}
