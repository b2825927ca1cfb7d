// What was found in one input and learned of it, as bytes. Only this very release reads them again,
// so they are the structs as they lie in memory.
#pragma once

#include "scan/walk/visit.h"

// Takes what lies within `top` from the scan.
void record_write(struct scan *scan, const struct node *top, struct tally tally,
		  struct buffer *into);
// False if it is damaged; `found` is then left as it was. The files have no origin.
bool record_read(struct scan *scan, const struct node *top, struct bytes record,
		 struct found_files *found);
// Differs where the layout does.
uint64_t record_layout(void);
