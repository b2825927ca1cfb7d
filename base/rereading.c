#include "base/rereading.h"

void rereading_expect(struct rereading *rereading, uint64_t end)
{
	if (rereading)
		rereading->likely_until = end;
}

void rereading_copy(struct rereading *rereading, uint64_t offset, struct bytes part)
{
	if (!rereading || !part.size)
		return;
	struct copied_part copy = {offset, part.size, rereading->spool->size};
	struct error ignored;
	if (spool_append(rereading->spool, part, &ignored))
		vector_add(&rereading->copies, copy);
}
