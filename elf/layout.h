// The sections of an ELF file of any class, byte order and CPU, and what it links.
#pragma once

#include "base/layout.h"

bool elf_has_magic(struct bytes head);
// e_machine, or 0.
unsigned elf_machine(struct bytes head);

// Reads only the tables. It goes on after a failed read, so that a caller who holds part of a
// stream learns of every range that is needed.
layout_reader elf_read_layout;
// Leaves them unread if any part is missing or wrong.
void elf_read_symbols(const struct source *source, struct load_info *loading);
