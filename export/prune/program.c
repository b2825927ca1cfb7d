#include "export/prune/program.h"

#define LARGEST_WRAPPERS (16 * MIB)

bool program_add_wrappers(struct program *program, const struct source *source, struct span section,
			  struct error *error)
{
	enum { WRAPPER_BYTES = 24, POINTER_AT = 8 };
	AUTO_BUFFER copy = {0};
	if (section.size > LARGEST_WRAPPERS)
		return fail_layout(error, "it has too many wrappers");
	if (!source_load(source, section.offset, section.size, &copy, error))
		return false;
	struct bytes all = buffer_view(&copy);
	for (uint64_t at = 0; at + WRAPPER_BYTES <= all.size; at += 8)
		if (bytes_u32(all, at) == WRAPPER_MAGIC) {
			at += POINTER_AT;
			vector_add(&program->wrappers, (struct wrapper){section.address + at,
									bytes_u64(all, at),
									{section.offset + at}});
			at += 8;
		}
	return true;
}

// For a struct that starts with an address.
static int compare_addresses(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

bool program_add_pointer(struct program *program, uint64_t slot, uint64_t target, uint64_t place,
			 struct error *error)
{
	struct wrapper *wrapper =
		program->wrappers.count
			? bsearch(&slot, program->wrappers.items, program->wrappers.count,
				  sizeof(*wrapper), compare_addresses)
			: NULL;
	if (program_section_at(program, slot))
		return fail_layout(error, "the loader writes into its containers");
	if (wrapper)
		*wrapper = (struct wrapper){
			slot,
			target,
			{place, wrapper->target == target && wrapper->places[0] != place
					? wrapper->places[0]
					: 0}};
	else if (program_section_at(program, target))
		vector_add(&program->other_targets, target);
	return true;
}

bool program_add_stored_pointer(struct program *program, uint64_t slot, struct reader *words,
				struct error *error)
{
	uint64_t place = program_offset_of(program, slot);
	if (place == NO_OFFSET)
		return true;
	reader_seek(words, place);
	uint64_t target = bytes_u64(reader_peek(words, sizeof(target), 16 * KIB), 0);
	*error = words->error;
	return !reader_failed(words) && program_add_pointer(program, slot, target, place, error);
}

uint64_t program_offset_of(const struct program *program, uint64_t address)
{
	vector_each (span, &program->mapped)
		if (address - span->address < span->size)
			return span->offset + address - span->address;
	return NO_OFFSET;
}

struct code_section *program_section_at(const struct program *program, uint64_t address)
{
	vector_each (section, &program->sections)
		if (address - section->span.address < section->span.size)
			return section;
	return NULL;
}

const struct move *move_from(const move_list *moves, uint64_t address)
{
	return moves->count ? bsearch(&address, moves->items, moves->count, sizeof(struct move),
				      compare_addresses)
			    : NULL;
}

void splice_section(struct splice *splice, const struct code_section *section, uint64_t size)
{
	splice_cut(splice, section->span.offset, section->span.offset + section->span.size);
	uint64_t end = splice->size + size;
	vector_each (piece, &section->pieces)
		splice_add(splice, *piece);
	splice_add(splice, (struct piece){PIECE_ZEROS, 0, end - MIN(end, splice->size), 0});
}

void program_release(struct program *program)
{
	vector_each (section, &program->sections)
		free(section->pieces.items);
	free(program->sections.items);
	free(program->mapped.items);
	free(program->wrappers.items);
	free(program->other_targets.items);
}
