// The images in what `docker save` writes, or in an OCI layout: their names, layers and variables.
#pragma once

#include "base/binary.h"
#include "scan/walk/listing.h"

struct image {
	char *name;
	string_list layers;	// members of the archive, from the lowest up
	VECTOR(uint64_t) sizes; // of those, if it states them
	string_list variables;	// "NAME=VALUE"
	char *working_folder;	// or NULL
	enum cpu cpu;		// CPU_NONE if it names none
};

typedef VECTOR(struct image) image_list;

// Gives none for an archive that is no image.
void manifest_read(const struct listing *archive, image_list *images);
void image_list_release(image_list *images);
