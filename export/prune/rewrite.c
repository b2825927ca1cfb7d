#include "export/prune/rewrite.h"

#include "base/new_file.h"
#include "base/parallel.h"
#include "fatbin/codec.h"

#define ALIGNMENT 8

static bool read_bare(const struct source *source, struct program *program,
		      struct error *error UNUSED)
{
	struct span all = {0, 0, source->size};
	vector_add(&program->mapped, all);
	vector_add(&program->sections, (struct code_section){.span = all});
	return true;
}

static bool write_bare(struct program *program, const move_list *moves UNUSED,
		       struct splice *splice, struct error *error UNUSED)
{
	vector_each (section, &program->sections)
		splice_section(splice, section, section->used);
	return true;
}

static const struct program_format *format_of(const struct rewrite *rewrite)
{
	static const struct program_format bare = {read_bare, write_bare};
	enum binary_format format = rewrite->plan->file->format;
	return format == BINARY_ELF ? &elf_program : format == BINARY_PE ? &pe_program : &bare;
}

bool rewrite_read_program(const struct rewrite *rewrite, const struct source *source,
			  struct program *program, struct error *error)
{
	if (!format_of(rewrite)->read(source, program, error))
		return false;
	vector_each (section, &program->sections) {
		struct span span = section->span;
		if (program_offset_of(program, span.address) != span.offset ||
		    program_offset_of(program, span.address + span.size - 1) !=
			    span.offset + span.size - 1 ||
		    !range_fits(span.offset, span.size, source->size) ||
		    (section != program->sections.items &&
		     span.address < section[-1].span.address + section[-1].span.size))
			return fail_layout(error,
					   "its containers are not loaded where its sections say");
	}
	return !memory_ran_out() || fail_memory(error);
}

uint64_t container_address(const struct program *program, const struct container *container)
{
	vector_each (section, &program->sections)
		if (container->offset - section->span.offset < section->span.size &&
		    !container_is_made_up(container))
			return section->span.address + container->offset - section->span.offset;
	return NO_OFFSET;
}

bool next_stored_entry(const struct rewrite *rewrite, const struct container *container,
		       struct stored_entry *stored)
{
	const struct host_file *file = rewrite->plan->file;
	const struct entry *entries = file->entries.items;
	size_t end = (size_t)container->first_entry + container->entry_count;
	size_t index = stored->size ? stored->index : container->first_entry;
	while (stored->size && index < end &&
	       entries[index].payload_offset < stored->offset + stored->size + 1)
		index++;
	if (index == end)
		return false;
	uint64_t offset = stored->size ? stored->offset + stored->size
				       : container->offset + CONTAINER_HEADER_BYTES;
	uint64_t stop = entries[index].payload_offset;
	for (size_t i = index;
	     i < end && entries[i].payload_offset == entries[index].payload_offset; i++)
		stop += entries[i].stored_bytes;
	enum entry_fate fate = rewrite->is_pinned[container - file->containers.items]
				       ? ENTRY_KEPT
				       : rewrite->plan->fates[index];
	*stored = (struct stored_entry){index, offset, stop - offset,
					fate == ENTRY_COMPRESSED && rewrite->compressed &&
							!rewrite->compressed[index].size
						? ENTRY_KEPT
						: fate};
	return true;
}

static bool find_pinned(struct rewrite *rewrite, struct error *error)
{
	const struct host_file *file = rewrite->plan->file;
	const struct program *program = &rewrite->program;
	AUTO_MAP MAP(size_t) by_address = {0};
	if (!(rewrite->is_pinned = memory_array(file->containers.count, sizeof(bool))))
		return fail_memory(error);
	for (size_t i = 0; i < file->containers.count; i++) {
		uint64_t address = container_address(program, &file->containers.items[i]);
		rewrite->is_pinned[i] = file->format != BINARY_FATBIN;
		if (address != NO_OFFSET)
			map_at(&by_address, BYTES_IN(address), i);
	}
	vector_each (wrapper, &program->wrappers) {
		const size_t *index = map_find(&by_address, BYTES_IN(wrapper->target));
		if (!index && program_section_at(program, wrapper->target))
			return fail_layout(error, "a wrapper points to no container's start");
		if (index)
			rewrite->is_pinned[*index] = false;
	}
	vector_each (target, &program->other_targets) {
		const size_t *index = map_find(&by_address, BYTES_IN(*target));
		if (!index)
			return fail_layout(error, "its code points into a container");
		rewrite->is_pinned[*index] = true;
	}
	return true;
}

// An entry that is moved or dropped must not be where another's header leads.
static bool check_headers(const struct rewrite *rewrite, struct error *error)
{
	const struct host_file *file = rewrite->plan->file;
	vector_each (entry, &file->entries) {
		uint8_t bytes[ENTRY_HEADER_BYTES];
		if (entry->group_bytes || rewrite->is_pinned[entry->container] ||
		    rewrite->plan->fates[entry_index(file, entry)] == ENTRY_DROPPED)
			continue;
		if (!source_read(&rewrite->splice.old, entry->offset, bytes, sizeof(bytes), error))
			return false;
		struct entry_header header = entry_header_read(BYTES_IN(bytes));
		if (header.options_at > header.header_bytes ||
		    (header.identifier_bytes &&
		     !range_fits(header.identifier_at, header.identifier_bytes,
				 header.header_bytes)))
			return fail_layout(error, "an entry's header leads outside it");
	}
	return true;
}

struct compression {
	struct rewrite *rewrite;
	struct decoder decoders[MAX_THREADS];
	struct lock lock; // over the spool and what follows
	struct error failure;
};

// Gives nothing if that would not be smaller.
static bool compress_entry(const struct source *old, const struct entry *entry,
			   struct decoder *decoder, struct buffer *into, struct error *error)
{
	struct source payload = source_slice(old, entry->payload_offset, entry->stored_bytes);
	struct bytes decoded;
	if (!source_load(old, entry->offset, entry->header_bytes, into, error) ||
	    !decoder_read(decoder, entry, &payload, UINT64_MAX, &decoded, error) ||
	    !zstd_append(decoded, into, error))
		return false;
	struct entry_header header = entry_header_read(buffer_view(into));
	header.packed_bytes = (uint32_t)(into->size - entry->header_bytes);
	header.decoded_bytes = decoded.size;
	header.stored_bytes =
		((uint64_t)header.packed_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
	header.flags = (header.flags & ~(uint64_t)FLAG_LZ4) | FLAG_ZSTD;
	entry_header_write(&header, into->data);
	if (!buffer_append(into, (struct bytes){(uint8_t[ALIGNMENT]){0},
						(size_t)header.stored_bytes - header.packed_bytes}))
		return fail_memory(error);
	into->size = header.stored_bytes < entry->stored_bytes ? into->size : 0;
	return true;
}

static void compress_step(void *context, size_t index, unsigned worker)
{
	struct compression *job = context;
	struct rewrite *rewrite = job->rewrite;
	const struct entry *entry = &rewrite->plan->file->entries.items[index];
	AUTO_BUFFER packed = {0};
	struct error error;
	if (rewrite->plan->fates[index] != ENTRY_COMPRESSED ||
	    rewrite->is_pinned[entry->container] || stop_is_requested())
		return;
	bool is_packed = compress_entry(&rewrite->splice.old, entry, &job->decoders[worker],
					&packed, &error);
	lock_acquire(&job->lock);
	if (!is_packed || !splice_store(&rewrite->splice, buffer_view(&packed),
					&rewrite->compressed[index], &error))
		job->failure = error;
	lock_release(&job->lock);
}

static bool compress_all(struct rewrite *rewrite, struct error *error)
{
	size_t count = rewrite->plan->file->entries.count;
	AUTO_FREE struct compression *job = memory_array(1, sizeof(*job));
	if (!job || !(rewrite->compressed = memory_array(count, sizeof(*rewrite->compressed))))
		return fail_memory(error);
	job->rewrite = rewrite;
	job->lock = LOCK_INIT;
	parallel_for(count, rewrite->plan->compressed ? rewrite->threads : 1, compress_step, job);
	array_each (decoder, job->decoders)
		decoder_release(decoder);
	*error = job->failure;
	return !error->kind;
}

static void add_piece(struct code_section *section, struct piece piece)
{
	if (vector_add(&section->pieces, piece))
		section->used += piece.size;
}

static void pad_to(struct code_section *section, uint64_t used)
{
	add_piece(section, (struct piece){PIECE_ZEROS, 0, used - section->used, 0});
}

static void align(struct code_section *section)
{
	pad_to(section, section->used + -section->used % ALIGNMENT);
}

static bool pack_container(struct rewrite *rewrite, const struct container *container,
			   uint64_t address, struct error *error)
{
	struct code_section *section = program_section_at(&rewrite->program, address);
	uint64_t old_place = address - section->span.address;
	bool is_pinned = rewrite->is_pinned[container - rewrite->plan->file->containers.items];
	if (section->used > old_place ||
	    !range_fits(old_place, container->size, section->span.size))
		return fail_layout(error, "its containers overlap");
	pad_to(section,
	       is_pinned ? old_place : MIN(old_place, section->used + -section->used % ALIGNMENT));
	uint64_t start = section->used;
	add_piece(section, (struct piece){PIECE_OLD, container->offset, CONTAINER_HEADER_BYTES, 0});
	for (struct stored_entry entry = {0}; next_stored_entry(rewrite, container, &entry);) {
		rewrite->has_changed |= entry.fate != ENTRY_KEPT;
		if (entry.fate == ENTRY_KEPT)
			add_piece(section, (struct piece){PIECE_OLD, entry.offset, entry.size, 0});
		else if (entry.fate == ENTRY_COMPRESSED)
			add_piece(section, rewrite->compressed[entry.index]);
	}
	uint64_t size = section->used - start;
	splice_patch(&rewrite->splice, container->offset + CONTAINER_MAGIC.size, sizeof(uint64_t),
		     size - CONTAINER_HEADER_BYTES);
	return vector_add(&rewrite->moves,
			  (struct move){address, section->span.address + start, size}) ||
	       fail_memory(error);
}

static bool add_mark(struct rewrite *rewrite, struct error *error)
{
	AUTO_BUFFER mark = {0};
	struct piece piece;
	if (!rewrite->plan->mark.scope)
		return true;
	pruning_write_mark(&rewrite->plan->mark, &mark);
	vector_each (section, &rewrite->program.sections)
		if (range_fits(section->used, ALIGNMENT + mark.size, section->span.size)) {
			if (!splice_store(&rewrite->splice, buffer_view(&mark), &piece, error))
				return false;
			align(section);
			add_piece(section, piece);
			return true;
		}
	return fail_layout(error, "its last containers cannot move, and so nothing would be freed");
}

bool rewrite_make(struct rewrite *rewrite, struct error *error)
{
	const struct host_file *file = rewrite->plan->file;
	struct program *program = &rewrite->program;
	if (!rewrite_read_program(rewrite, &rewrite->splice.old, program, error) ||
	    !find_pinned(rewrite, error) || !check_headers(rewrite, error) ||
	    !compress_all(rewrite, error))
		return false;
	vector_each (container, &file->containers) {
		uint64_t address = container_address(program, container);
		if (address != NO_OFFSET && !pack_container(rewrite, container, address, error))
			return false;
	}
	if (!rewrite->has_changed)
		return !rewrite->plan->dropped ||
		       fail_layout(error,
				   "no wrapper points to its containers, so they cannot move");
	vector_each (wrapper, &program->wrappers) {
		const struct move *move = move_from(&rewrite->moves, wrapper->target);
		array_each (place, wrapper->places)
			if (move && *place)
				splice_patch(&rewrite->splice, *place, sizeof(uint64_t), move->to);
	}
	if (!add_mark(rewrite, error) ||
	    !format_of(rewrite)->write(program, &rewrite->moves, &rewrite->splice, error))
		return false;
	rewrite->result = splice_finish(&rewrite->splice);
	return !memory_ran_out() || fail_memory(error);
}

void rewrite_release(struct rewrite *rewrite)
{
	splice_release(&rewrite->splice);
	program_release(&rewrite->program);
	free(rewrite->moves.items);
	free(rewrite->compressed);
	free(rewrite->is_pinned);
}
