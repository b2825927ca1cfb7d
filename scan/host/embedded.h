// Makes containers of the device code that a host file holds outside any.
#pragma once

#include "fatbin/embedded.h"
#include "scan/host/placement.h"
#include "scan/scan.h"

// Adds the finds that lie in data sections, after the file's real containers. `kept_base` is as
// for place_found_code().
void place_embedded_code(const struct embedded_search *search, const region_list *regions,
			 uint64_t kept_base, struct host_file *file);

// If any has a snapshot of version 1, drops from all of them the code that it could not record.
// That version has bare cubins only where a deep scan was asked for.
void scans_match_old_snapshots(struct scan *scans, size_t count, bool is_deep);
