// Phrases that several views share. Each appends to `into`.
#pragma once

#include "known/gpus.h"
#include "model/coverage.h"

// "zstd", "LZ4, uncompressed", or nothing.
void coverage_describe_codecs(const struct coverage *coverage, struct buffer *into);
// "8.7", "6.5 to 8.7", or nothing.
void version_range_describe(struct version_range range, struct buffer *into);
// "CUDA 8.0 to 12.9"; "CUDA 11.1 or newer" if the range has no end.
void describe_toolkits(struct version_range range, struct buffer *into);
void describe_toolkits_of(const struct architecture *architecture, struct buffer *into);
// "580 or newer", "440 to 470": from that CUDA version on, as far as the GPU has drivers.
void describe_drivers(uint32_t sm, unsigned cuda_needed, struct buffer *into);
