// What went wrong in reading, and why there is nothing to show.
#pragma once

#include "model/selection.h"
#include "view/out/screen.h"

// Replaces the buffer's contents with its place, cause and remedy, without the file's path.
const char *problem_text(const struct problem *problem, struct buffer *text);
const char *problem_kind_name(enum error_kind kind);

// Each problem on standard error, and a word on each operand that has no device code.
void note_problems(struct screen *screen, const struct model *model);
// Says that --arch and --kind left nothing, and what there is, if that is so.
bool note_empty_selection(struct screen *screen, const struct selection *selection,
			  const struct model *model);
// The same for a command that takes --gpu. `unserved` is that GPU if it would run nothing; else 0.
bool note_no_image(struct screen *screen, const struct selection *selection,
		   const struct model *model, uint32_t unserved);

#define SPILLS_ARE_UNKNOWN                                                                         \
	"they are marked from CUDA 12.6 on, without -G, and saved by 'snapshot --kernels' from "   \
	"0.3.0 on"
// Says that an old snapshot lacks each of these.
void note_lacks(struct screen *screen, unsigned lacks);
void note_unlisted_cubins(struct screen *screen, const struct model *model);
