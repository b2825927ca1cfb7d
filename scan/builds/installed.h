// What lies around some files, on disk or in an archive: which distribution's RECORD lists each,
// and which folders are Python packages or unpacked conda packages.
#pragma once

#include "base/file.h"
#include "scan/scan.h"

// A file in the archive or on the disk where it lies.
struct location {
	const struct node *archive; // NULL on disk
	const char *path;	    // a member's name, or an absolute path
};

struct owner {
	enum node_kind kind;
	const char *title; // NULL for none
	size_t root_bytes; // of the folder that it is installed in, with the slash after it
	const char *info;  // the name of its .dist-info folder, or NULL
	const char *hash;  // that its RECORD gives the file
	uint64_t size;
};

struct ownership {
	struct owner owner;
	struct owner rival; // lists the file with other contents, and is the one that lost
	bool is_unclear;
	const struct host_file *file;
};

struct installed {
	struct names folders, texts;
	// These go by archive and path.
	struct names python_packages;
	MAP(struct ownership) owners;
	MAP(const char *) documents;
	struct buffer key;
	struct error failure; // in reading what this user is allowed to read
};

// Name all files first, and then survey.
void installed_add(struct installed *installed, struct location at, const struct host_file *file);
void installed_survey(struct installed *installed, const landmark_list *landmarks);
void installed_release(struct installed *installed);

// NULL if it has no owner.
const struct ownership *installed_ownership(struct installed *installed, struct location at);
bool installed_is_python_package(struct installed *installed, const struct node *archive,
				 struct bytes folder);
// What scan/walk/metadata.h keeps of that file; NULL if it is not there.
const char *installed_metadata(struct installed *installed, struct location at);
