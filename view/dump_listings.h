// The listings of the dump command. Each appends lines in which a file's names are already escaped.
#pragma once

#include "model/model.h"

void dump_container_header(const struct container *container, struct buffer *into);
// `header` is empty for a bare cubin or PTX.
void dump_entry_header(const struct entry *entry, struct bytes header, struct buffer *into);
bool dump_cubin(struct bytes bytes, struct buffer *into, struct error *error);
