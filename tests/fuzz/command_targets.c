// The target that runs whole commands, to reach the analysis and the writers with odd inventories.
#include "archive/archive.h"
#include "base/spool.h"
#include "cmd/shell/command.h"
#include "model/snapshot.h"
#include "tests/fuzz/targets.h"

#define MOST_WORDS 8

// The input's path is appended to each. None writes a file, or starts any program but a worker.
static const char *const commands[][MOST_WORDS] = {
	{"summary", "--color", "always"},
	{"list", "--format", "markdown"},
	{"verify", "--exact", "--arch", "all-major"},
	{"check"},
	{"check", "--gpu", "8.6", "--gpu", "5.0", "--driver", "470"},
	{"check", "--json", "--dispatching", "*", "--gpu", "10.3"},
	{"kernels", "--sort", "name"},
	{"kernels", "--names"},
	{"kernels", "--json", "--missing", "sm_75"},
	{"size", "--drop", "7.5"},
	{"size", "--under", "1K"},
	{"size", "--by", "template"},
	{"size", "--by", "section"},
	{"size", "--duplicates"},
	{"report", "-o", "-"},
	{"dump", "--headers"},
	{"dump", "--elf"},
	{"dump", "--ptx", "--kernel", "a"},
	{"snapshot", "--kernels", "-o", "-"},
};

static int run(const char *const words[], const char *path)
{
	const char *arguments[MOST_WORDS + 4] = {"fatscope", words[0], "-j1",
						 "--max-entry-size=1M"};
	size_t count = 4;
	while (*++words)
		arguments[count++] = *words;
	arguments[count++] = path;
	int status = fatscope_main(arguments, count);
	PROMISE(status >= STATUS_YES && status <= STATUS_CANNOT_TELL);
	return status;
}

static char *save(struct bytes input, struct file *file)
{
	struct error error;
	PROMISE(temporary_file_open(file, &error) && descriptor_write(file->descriptor, input));
	char *path = string_printf("/proc/self/fd/%d", file->descriptor);
	PROMISE(path);
	return path;
}

void run_command_on(const char *const words[], struct bytes input)
{
	AUTO_FILE file = {0};
	AUTO_FREE char *path = save(input, &file);
	run(words, path);
}

void fuzz_commands(struct bytes input)
{
	AUTO_BUFFER mended = {0};
	AUTO_FILE file = {0};
	// Packages have a target of their own. From here, a thin archive could name any file.
	struct source source = source_of_bytes(input);
	AUTO_READER reader = reader_of_source(&source);
	uint64_t start;
	if (archive_recognise(&reader, &start))
		return;
	size_t choice = (size_t)(bytes_hash(input) % COUNT_OF(commands));
	if (snapshot_has_magic(input)) {
		snapshot_mend(input, &mended);
		input = buffer_view(&mended);
	}
	AUTO_FREE char *path = save(input, &file);
	run(commands[choice], path);
	PROMISE(run((const char *[]){"diff", input.size % 2 ? "--kernels" : "--by=template", path,
				     NULL},
		    path) != STATUS_NO);
}

// What prune writes must be readable when it is to be pruned again.
void fuzz_prune(struct bytes input)
{
	static const char *const choices[] = {"--gpu=7.5", "--drop=sm_86", "--compress"};
	const char *choice = choices[bytes_hash(input) % COUNT_OF(choices)];
	if (bytes_starts_with(input, LITERAL("!<")))
		return;
	AUTO_FREE char *path =
		save_as(bytes_starts_with(input, LITERAL("PK")) ? "a.whl" : "a", input);
	const char *const words[] = {"prune", choice, "--in-place", NULL};
	if (run(words, path) == STATUS_YES)
		PROMISE(run(words, path) != STATUS_ERROR);
}
