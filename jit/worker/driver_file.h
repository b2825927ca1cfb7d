#pragma once

#include <stdbool.h>

// The library that was loaded as the driver.
struct driver_file {
	char path[512]; // empty if none was
	bool fails;	// it does not start, for another reason than that there is no GPU
};
