// A driver's version, typed or pasted; docs/pasting.md has the forms.
#pragma once

#include "known/gpus.h"

// Takes "535", "535.183.01", "r535", "cuda12.2" or "12.2", or what a tool printed about the
// driver. Refuses text that names two drivers.
bool driver_parse(const char *text, struct driver *driver, struct error *error);
