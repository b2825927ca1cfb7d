#include "tests/fuzz/targets.h"

#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/terminal.h"
#include "base/text.h"

static const struct {
	const char *name;
	fuzz_target *run;
} targets[] = {
	{"container", fuzz_container},
	{"cubin", fuzz_cubin},
	{"ptx", fuzz_ptx},
	{"code-hash", fuzz_code_hash},
	{"elf", fuzz_elf},
	{"pe", fuzz_pe},
	{"linking", fuzz_linking},
	{"offload", fuzz_offload},
	{"embedded", fuzz_embedded},
	{"ar", fuzz_ar},
	{"package", fuzz_package},
	{"image", fuzz_image},
	{"environment", fuzz_environment},
	{"snapshot", fuzz_snapshot},
	{"target-list", fuzz_target_list},
	{"pasted", fuzz_pasted},
	{"metadata", fuzz_metadata},
	{"kernel-name", fuzz_kernel_name},
	{"commands", fuzz_commands},
	{"prune", fuzz_prune},
	{"requirements", fuzz_requirements},
};

fuzz_target *fuzz_target_named(const char *name)
{
	terminal_set_locale();
	array_each (target, targets)
		if (name && text_equal(target->name, name))
			return target->run;
	fputs("name a fuzz target:", stderr);
	array_each (target, targets)
		fprintf(stderr, " %s", target->name);
	fputs("\n", stderr);
	exit(2);
}

struct piecemeal piecemeal_of(struct bytes input)
{
	return (struct piecemeal){input, input.size / 7 + 1};
}

bool piecemeal_pull(void *context, void *into, size_t capacity, size_t *got, struct error *error)
{
	struct piecemeal *pieces = context;
	struct bytes piece = bytes_slice(pieces->rest, 0, MIN(capacity, pieces->size));
	(void)error;
	memcpy(into, piece.data, piece.size);
	pieces->rest = bytes_from(pieces->rest, piece.size);
	*got = piece.size;
	return true;
}

static char folder[] = "/tmp/fatscope-fuzz-XXXXXX";

static void remove_folder(void)
{
	AUTO(directory_listing_release) directory_listing listing = {0};
	directory_list(folder, &listing, &(struct error){0});
	vector_each (entry, &listing) {
		AUTO_FREE char *path = path_join(folder, entry->name);
		unlink(path);
	}
	rmdir(folder);
}

char *save_as(const char *name, struct bytes contents)
{
	if (text_ends_with(folder, "XXXXXX"))
		PROMISE(mkdtemp(folder) && atexit(remove_folder) == 0);
	char *path = path_join(folder, name);
	FILE *file = path ? fopen(path, "wb") : NULL;
	PROMISE(file && (!contents.size || fwrite(contents.data, contents.size, 1, file) == 1));
	PROMISE(fclose(file) == 0);
	return path;
}

void promise_broken(const char *file, int line, const char *condition)
{
	fprintf(stderr, "%s:%d: broken promise: %s\n", file, line, condition);
	abort();
}
