#include "export/prune/splice.h"

bool splice_store(struct splice *splice, struct bytes bytes, struct piece *piece,
		  struct error *error)
{
	*piece = (struct piece){PIECE_NEW, splice->spool.size, bytes.size, 0};
	return spool_append(&splice->spool, bytes, error);
}

void splice_add(struct splice *splice, struct piece piece)
{
	piece.at = splice->size;
	if (piece.size && vector_add(&splice->pieces, piece))
		splice->size += piece.size;
}

void splice_cut(struct splice *splice, uint64_t from, uint64_t to)
{
	splice_add(splice,
		   (struct piece){PIECE_OLD, splice->taken, from - MIN(from, splice->taken), 0});
	splice->taken = to;
}

void splice_patch(struct splice *splice, uint64_t offset, size_t width, uint64_t value)
{
	vector_add(&splice->patches, (struct patch){offset, value, (uint8_t)width});
}

static void apply_patches(const struct splice *splice, uint64_t from, uint8_t *bytes, size_t size)
{
	size_t low = 0;
	for (size_t high = splice->patches.count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (splice->patches.items[middle].offset + sizeof(uint64_t) <= from)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < splice->patches.count && splice->patches.items[low].offset < from + size;
	     low++) {
		const struct patch *patch = &splice->patches.items[low];
		for (uint64_t i = 0; i < patch->width; i++)
			if (patch->offset + i - from < size)
				bytes[patch->offset + i - from] = (uint8_t)(patch->value >> 8 * i);
	}
}

static int compare_with_piece(const void *offset, const void *item)
{
	const struct piece *piece = item;
	uint64_t at = *(const uint64_t *)offset;
	return at < piece->at ? -1 : at - piece->at >= piece->size;
}

static bool read_spliced(const void *store, uint64_t offset, void *into, size_t size,
			 struct error *error)
{
	const struct splice *splice = store;
	struct source spool = spool_source(&splice->spool);
	const struct piece *piece = bsearch(&offset, splice->pieces.items, splice->pieces.count,
					    sizeof(*piece), compare_with_piece);
	for (uint8_t *next = into; piece && size; piece++) {
		uint64_t from = piece->from + offset - piece->at;
		size_t length = (size_t)MIN(size, piece->at + piece->size - offset);
		if (piece->kind == PIECE_ZEROS)
			memset(next, 0, length);
		else if (!source_read(piece->kind == PIECE_OLD ? &splice->old : &spool, from, next,
				      length, error))
			return false;
		if (piece->kind == PIECE_OLD)
			apply_patches(splice, from, next, length);
		next += length;
		offset += length;
		size -= length;
	}
	return true;
}

static int compare_patches(const void *a, const void *b)
{
	return COMPARE(((const struct patch *)a)->offset, ((const struct patch *)b)->offset);
}

struct source splice_finish(struct splice *splice)
{
	splice_cut(splice, splice->old.size, splice->old.size);
	vector_sort(&splice->patches, compare_patches);
	return (struct source){read_spliced, splice, 0, splice->size};
}

void splice_release(struct splice *splice)
{
	spool_release(&splice->spool);
	free(splice->pieces.items);
	free(splice->patches.items);
}
