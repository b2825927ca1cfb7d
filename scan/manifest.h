// The images in what `docker save` writes, or in an OCI layout: their names and their layers.
#pragma once

#include "scan/listing.h"

struct image {
	char *name;
	string_list layers; // members of the archive, from the lowest up
};

typedef VECTOR(struct image) image_list;

// Whether a member of this name may be one of the documents that are needed.
bool manifest_may_be_named(struct bytes name);
// Gives none for an archive that is no image.
void manifest_read(const struct listing *archive, image_list *images);
void image_list_release(image_list *images);
