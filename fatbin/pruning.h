// The mark that `prune` leaves: a container that nothing registers, with one entry of text.
// An emptied container looks like one without kernels, so only this tells what has gone.
#pragma once

#include "base/buffer.h"

#define KIND_PRUNING_MARK 0x4000 // NVIDIA's tools step over it
#define LONGEST_PRUNING_MARK 512

enum pruning_scope { NOT_PRUNED, PRUNED_FOR, PRUNED_OF, PRUNING_SCOPES };

struct pruning {
	enum pruning_scope scope; // whether the GPUs are the only ones kept, or those that are lost
	uint32_t count;
	struct pruned_gpu {
		uint16_t sm;
		bool was_unserved; // its build was kept for it, but this file never had code for it
	} gpus[48];
};

// NULL unless it is listed.
const struct pruned_gpu *pruning_find(const struct pruning *pruning, uint32_t sm);
void pruning_add(struct pruning *pruning, uint32_t sm, bool was_unserved);

static inline bool pruning_excludes(const struct pruning *pruning, uint32_t sm)
{
	return pruning->scope && (pruning->scope == PRUNED_FOR) == !pruning_find(pruning, sm);
}

// "fatscope pruned this for 75! 86"; or "of" in place of "for".
void pruning_encode(const struct pruning *pruning, struct buffer *into);
bool pruning_decode(struct bytes text, struct pruning *pruning);
// Appends the whole container.
void pruning_write_mark(const struct pruning *pruning, struct buffer *into);
