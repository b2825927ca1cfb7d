// A new file, described as parts of an old one with some changes. It is never held whole.
#pragma once

#include "base/spool.h"

enum piece_kind { PIECE_OLD, PIECE_NEW, PIECE_ZEROS };

struct piece {
	enum piece_kind kind;
	uint64_t from, size; // in the old file, or in the spool
	uint64_t at;	     // in the new file, once it is part of one
};

typedef VECTOR(struct piece) piece_list;

// It holds wherever those bytes of the old file are copied to.
struct patch {
	uint64_t offset, value;
	uint8_t width;
};

struct splice {
	struct source old; // given
	struct spool spool;
	piece_list pieces;
	VECTOR(struct patch) patches;
	uint64_t size;
	uint64_t taken; // how far the old file has been copied or passed over
};

#define AUTO_SPLICE AUTO(splice_release) struct splice

// Keeps the bytes, for a piece to be added later.
bool splice_store(struct splice *splice, struct bytes bytes, struct piece *piece,
		  struct error *error);
void splice_add(struct splice *splice, struct piece piece);
// Copies the old file up to `from`, and passes over it up to `to`.
void splice_cut(struct splice *splice, uint64_t from, uint64_t to);
void splice_patch(struct splice *splice, uint64_t offset, size_t width, uint64_t value);
// Copies the rest. The source must not outlive the splice.
struct source splice_finish(struct splice *splice);
void splice_release(struct splice *splice);
