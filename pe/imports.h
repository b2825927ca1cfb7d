// What a PE image links. It is a help, not a need: whatever cannot be read is left out.
#pragma once

#include "base/layout.h"

// The DLLs that it imports, at once or with a delay.
void pe_read_imports(const struct source *source, struct layout *layout);
// Leaves them unread if any part is missing or wrong. Delayed imports are not among them.
void pe_read_symbols(const struct source *source, struct load_info *loading);
