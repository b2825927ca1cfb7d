// Pairs up the files of several builds, in spite of versions, hashes and ABI tags in their names.
#pragma once

#include "model/model.h"

// One row for each library, one column for each build; NULL where a build lacks it.
struct pairing {

	size_t builds;
	VECTOR(const struct host_file *) cells;
};

void pairing_make(const model_list *models, struct pairing *pairing);

static inline size_t pairing_rows(const struct pairing *pairing)
{
	return pairing->builds ? pairing->cells.count / pairing->builds : 0;
}

static inline const struct host_file **pairing_row(const struct pairing *pairing, size_t row)
{
	return pairing->cells.items + row * pairing->builds;
}
