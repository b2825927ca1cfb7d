// The framework that a wheel requires. Its device code is not in the wheel, and must load too.
#pragma once

#include "base/buffer.h"

// From a METADATA file: "torch==2.5.1", or several with "; " between. It adds nothing if there is
// none.
void frameworks_required(struct bytes metadata, struct buffer *into);
