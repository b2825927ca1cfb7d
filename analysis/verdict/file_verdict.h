// The verdict on one file by itself.
#pragma once

#include "analysis/verdict/verdict.h"

// What becomes of a row's containers. A device-linked one without an image may be linked again.
struct image_choice requirement_outcome(const struct file_requirements *needs,
					const struct requirement *row,
					const struct platform *platform, struct wants *wants);

// Whether a device link could make an image for one of `linked` from this input.
bool requirement_can_be_linked(const struct file_requirements *needs,
			       const struct requirement *input, const target_list *linked,
			       const target_list *without);

// Whether the row is what a device link made. It wants that fact, and says yes meanwhile.
enum fit requirement_is_linked(const struct file_requirements *needs, const struct requirement *row,
			       struct wants *wants);

// Adds the file's excused containers to the answer's exceptions.
void file_verdict_make(const struct file_requirements *needs, struct wants *wants,
		       struct answer *answer, struct file_verdict *result);
