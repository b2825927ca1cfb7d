// Usage: sweep allocation|read|write ARGUMENT...
//
// Runs `fatscope ARGUMENT...` once for each call of that kind, with that call failing; then again
// with the later ones failing too. Each run must give the usual answer, or exit with 2 and say why.
// None may leak memory or a descriptor, or leave a file that the usual run does not write.
//
// With SWEEP_SAMPLE=N, only N of the calls are made to fail, at even steps.
//
// The command may write into the folder "out", which is emptied between runs. Standard input is
// rewound if it is a file.
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/names.h"
#include "base/spool.h"
#include "base/text.h"
#include "cmd/shell/command.h"
#include "jit/worker/worker.h"
#include "tests/faults/failing_calls.h"

#define OUTPUT_FOLDER "out"

struct outcome {
	int status;
	struct buffer printed, complaints;
	struct names files; // each is a name, followed by a hash of the contents
	struct call_counts counts;
	size_t descriptors;
};

struct sweep {
	const char *const *arguments;
	size_t count;
	size_t sample; // 0 for every call
	struct file printed, complaints;
};

static void outcome_release(struct outcome *outcome)
{
	buffer_release(&outcome->printed);
	buffer_release(&outcome->complaints);
	names_release(&outcome->files);
}

static void require(bool done, const char *what)
{
	if (done)
		return;
	perror(what);
	exit(2);
}

static int redirect(int standard, const struct file *into)
{
	int saved = dup(standard);
	require(saved >= 0 && dup2(into->descriptor, standard) >= 0, "dup");
	return saved;
}

static void restore(int standard, int saved, struct file *from, struct buffer *text)
{
	struct error error;
	require(dup2(saved, standard) >= 0 && close(saved) == 0, "dup");
	from->status.size = (uint64_t)lseek(from->descriptor, 0, SEEK_CUR);
	struct source source = file_source(from);
	require(source_load(&source, 0, source.size, text, &error) &&
			ftruncate(from->descriptor, 0) == 0 &&
			lseek(from->descriptor, 0, SEEK_SET) == 0,
		"captured output");
}

static void take_written_files(struct names *files)
{
	AUTO(directory_listing_release) directory_listing listing = {0};
	AUTO_BUFFER contents = {0};
	struct error error;
	require(directory_list(OUTPUT_FOLDER, &listing, &error), OUTPUT_FOLDER);
	vector_each (entry, &listing) {
		AUTO_FREE char *path = path_join(OUTPUT_FOLDER, entry->name);
		require(path && file_read_whole(path, &contents, &error) && unlink(path) == 0,
			entry->name);
		AUTO_FREE char *record = string_printf(
			"%s %llx", path, (unsigned long long)bytes_hash(buffer_view(&contents)));
		require(record && names_add(files, bytes_of(record)), entry->name);
	}
}

static size_t count_descriptors(void)
{
	size_t count = 0;
	for (int descriptor = 0; descriptor < 32; descriptor++)
		count += fcntl(descriptor, F_GETFD) >= 0;
	return count;
}

static void run(struct sweep *sweep, struct fault fault, struct outcome *outcome)
{
	lseek(STDIN_FILENO, 0, SEEK_SET);
	int output = redirect(STDOUT_FILENO, &sweep->printed);
	// A sanitizer's report would be lost in there, so give it log_path in its options.
	int errors = redirect(STDERR_FILENO, &sweep->complaints);
	failing_calls_begin(fault);
	outcome->status = fatscope_main(sweep->arguments, sweep->count);
	outcome->counts = failing_calls_end();
	fflush(stdout);
	restore(STDERR_FILENO, errors, &sweep->complaints, &outcome->complaints);
	restore(STDOUT_FILENO, output, &sweep->printed, &outcome->printed);
	take_written_files(&outcome->files);
	outcome->descriptors = count_descriptors();
}

// The cuobjdump command keeps that program's status for a failure.
static bool is_refusal(const struct sweep *sweep, const struct outcome *outcome)
{
	return outcome->status == STATUS_ERROR ||
	       (outcome->status == 1 && text_equal(sweep->arguments[1], "cuobjdump"));
}

// NULL if there is nothing to object to.
static const char *objection(const struct sweep *sweep, const struct outcome *usual,
			     const struct outcome *got)
{
	if (got->counts.unfreed)
		return "memory leaked";
	if (got->descriptors != usual->descriptors)
		return "a descriptor leaked";
	vector_each (file, &got->files.all)
		if (!names_find(&usual->files, name_bytes(*file)))
			return "a partial or stray file was left";
	if (is_refusal(sweep, got))
		return got->complaints.size ? NULL : "it failed without a message";
	if (got->status != usual->status || got->files.all.count != usual->files.all.count ||
	    !bytes_equal(buffer_view(&got->printed), buffer_view(&usual->printed)))
		return "the answer changed";
	return NULL;
}

static bool report(const char *reason, struct fault fault, struct outcome *outcome)
{
	if (reason)
		fprintf(stderr, "%s, with call %zu failing%s; exit status %d\n%s%s", reason,
			fault.number, fault.lasting ? " and those after it" : "", outcome->status,
			buffer_text(&outcome->printed), buffer_text(&outcome->complaints));
	return !reason;
}

static bool sweep_calls(struct sweep *sweep, enum call_kind kind)
{
	AUTO(outcome_release) struct outcome usual = {0};
	struct fault fault = {.kind = kind};
	size_t refusals = 0;
	run(sweep, fault, &usual);
	if (!report(is_refusal(sweep, &usual) ? "it fails anyway"
					      : objection(sweep, &usual, &usual),
		    fault, &usual))
		return false;

	size_t calls = usual.counts.calls;
	size_t tried = sweep->sample ? MIN(sweep->sample, calls) : calls;
	for (size_t step = 0; step < 2 * tried; step++) {
		AUTO(outcome_release) struct outcome got = {0};
		fault = (struct fault){kind, step / 2 * calls / tried + 1, step % 2};
		run(sweep, fault, &got);
		if (!report(objection(sweep, &usual, &got), fault, &got))
			return false;
		refusals += is_refusal(sweep, &got);
	}
	printf("%zu runs, %zu refusals\n", 2 * tried, refusals);
	return report(refusals ? NULL : "no failure had any effect", fault, &usual);
}

int main(int argc, char *argv[])
{
	static const char *const kinds[] = {
		[CALL_ALLOCATION] = "allocation", [CALL_READ] = "read", [CALL_WRITE] = "write"};
	become_worker_if_asked((const char *const *)argv, (size_t)argc);
	const char *sample = getenv("SWEEP_SAMPLE");
	// The kind stands where the program's name would.
	struct sweep sweep = {.arguments = (const char *const *)argv + 1,
			      .count = (size_t)argc - 1,
			      .sample = sample ? strtoul(sample, NULL, 10) : 0};
	struct error error;
	require(directory_create(OUTPUT_FOLDER, &error) &&
			temporary_file_open(&sweep.printed, &error) &&
			temporary_file_open(&sweep.complaints, &error),
		"scratch files");
	for (size_t kind = 0; argc > 2 && kind < COUNT_OF(kinds); kind++)
		if (text_equal(argv[1], kinds[kind]))
			return sweep_calls(&sweep, (enum call_kind)kind) ? 0 : 1;
	fputs("usage: sweep allocation|read|write ARGUMENT...\n", stderr);
	return 2;
}
