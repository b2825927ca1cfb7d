// bzip2 decodes at some 30 MB/s on one core, and no library does it in parallel. Where the program
// lbzip2 is installed, a large file on disk is piped through it instead.
#include "archive/walkers.h"
#include "base/process.h"

#define WORTHWHILE_BYTES (4 * MIB)

struct piping {
	const struct archive_visitor *visitor;
	struct reader *input; // not read, but moved along, for the meter
	struct file file;
	struct process process;
	struct expansion_meter meter;
};

static void piping_release(struct piping *piping)
{
	process_release(&piping->process);
	file_close(&piping->file);
}

static bool pull_piped(void *context, void *into, size_t capacity, size_t *got, struct error *error)
{
	struct piping *piping = context;
	if (!file_pull(&piping->process.output, into, capacity, got, error))
		return false;
	// lbzip2 shares our position in the file.
	uint64_t before = piping->input->offset;
	reader_seek(piping->input, MAX(before, file_position(&piping->file)));
	progress_add(piping->visitor->progress, piping->input->offset - before);
	if (*got)
		return expansion_meter_add(&piping->meter, *got, error);
	int status = process_finish(&piping->process);
	return !status || fail_damaged(error, NO_OFFSET,
				       "the bzip2 data is cut short or damaged (lbzip2 ended with "
				       "status %d; -j 1 reads it without lbzip2)",
				       status);
}

bool walk_through_lbzip2(struct reader *input, const struct archive_visitor *visitor)
{
	if (!visitor->disk_path || visitor->threads < 2 || input->source.size < WORTHWHILE_BYTES)
		return false;
	AUTO(piping_release) struct piping piping = {.visitor = visitor, .input = input};
	AUTO_FREE char *program = program_on_path("lbzip2");
	AUTO_FREE char *threads = string_printf("-n%u", visitor->threads);
	struct error ignored;
	if (!program || !threads ||
	    !file_open_regular(visitor->disk_path, &piping.file, &ignored) ||
	    !process_start((const char *const[]){program, "-dc", threads, NULL}, &piping.file, NULL,
			   &piping.process, &ignored))
		return false;

	piping.meter = expansion_meter_start(visitor->expansion, input);
	AUTO_READER contents = reader_of_stream(pull_piped, &piping);
	visitor->visit(visitor->context, &(struct member){.contents = &contents});
	return true;
}
