// Sends each file or member to the scanner for its content, and keeps what that finds.
#include "scan/visit.h"

#include "base/text.h"

void found_files_merge(struct found_files *into, struct found_files *from)
{
	vector_each (file, &from->files)
		if (!vector_add(&into->files, *file))
			host_file_release(file);
	tally_add(&into->tally, &from->tally);
	into->met_member |= from->met_member;
	free(from->files.items);
	*from = (struct found_files){0};
}

// A glob may match the whole path, or its end from any folder or member on.
static bool any_matches(const word_list *globs, const char *path, size_t name_at)
{
	vector_each (glob, globs)
		for (size_t at = 0; path[at]; at++)
			if ((!at || at == name_at || path[at - 1] == '/') &&
			    text_matches(*glob, path + at))
				return true;
	return false;
}

bool path_is_excluded(const struct scan_options *options, const char *path, size_t name_at)
{
	return any_matches(&options->exclude, path, name_at);
}

bool path_is_included(const struct scan_options *options, const char *path, size_t name_at)
{
	return !options->include.count || any_matches(&options->include, path, name_at);
}

static void keep(const struct visit *visit, struct host_file *file)
{
	host_file_warn_of_unknown_kinds(file);
	if (file->containers.count || file->problems.count) {
		file->path = string_from(bytes_of(visit->path));
		file->name_at = visit->name_at;
		file->in_static_library = visit->in_static_library;
		if (file->path && vector_add(&visit->found->files, *file))
			return;
	}
	host_file_release(file);
}

void visit_report(const struct visit *visit, const struct error *error)
{
	struct host_file file = {0};
	host_file_add_problem(&file, error, NULL);
	keep(visit, &file);
}

static void scan_content(const struct visit *visit, struct reader *input, struct content content,
			 struct host_file *file)
{
	switch (content.type) {
	case CONTENT_HOST:
	case CONTENT_FATBIN:
		scan_host(visit, input, content.read_layout, file);
		break;
	case CONTENT_CUBIN:
	case CONTENT_PTX:
		scan_bare(visit, input, content.type, file);
		break;
	case CONTENT_ARCHIVE:
		scan_archive(visit, input, content.archive, file);
		break;
	case CONTENT_SNAPSHOT:
		// One that lies beside a build would count that build twice.
		if (visit->named_by_user)
			scan_snapshot(visit, input, file);
		break;
	case CONTENT_ROCM:
		visit->found->tally.rocm_binaries++;
		break;
	case CONTENT_OTHER:
		break;
	}
}

// The cause of the other problems, so it goes first.
static void put_problem_first(struct host_file *file, const struct error *error)
{
	host_file_add_problem(file, error, NULL);
	if (!file->problems.count)
		return;
	struct problem cause = *vector_last(&file->problems);
	memmove(file->problems.items + 1, file->problems.items,
		(file->problems.count - 1) * sizeof(cause));
	file->problems.items[0] = cause;
}

void visit_contents(const struct visit *visit, struct reader *input)
{
	struct host_file file = {0};
	struct content content = content_recognise(input);
	bool holds_files = content.type == CONTENT_ARCHIVE || content.type == CONTENT_SNAPSHOT;
	// What could not be read may have been a package with files that are wanted.
	if (!holds_files && !reader_failed(input) &&
	    !path_is_included(visit->options, visit->path, visit->name_at)) {
		visit->found->tally.filtered_out++;
		return;
	}
	visit->found->tally.files += !holds_files;
	scan_content(visit, input, content, &file);

	// Damage can make a library look like nothing we know; only its checksum tells.
	bool is_part_read = content.type == CONTENT_ARCHIVE && (visit->only || file.problems.count);
	if (visit->depth + visit->in_compressed_stream && !reader_is_seekable(input) &&
	    !is_part_read)
		reader_skip(input, UINT64_MAX);
	if (reader_failed(input))
		put_problem_first(&file, &input->error);
	if (file.containers.count && visit->disk_path && !file.origin.spool) {
		file.origin.disk_path = string_from(bytes_of(visit->disk_path));
		file.origin.status = visit->disk_file->status;
	}
	keep(visit, &file);
}

// Counts the bytes that are taken from a file, for the progress bar and the limit on expansion.
struct counted_file {
	struct file *file;
	struct progress *progress;
	_Atomic uint64_t *taken;
};

static uint64_t count_taken(const struct counted_file *counted, uint64_t size)
{
	uint64_t before = atomic_fetch_add(counted->taken, size);
	uint64_t whole = counted->file->status.size;
	return MIN(before + size, whole) - MIN(before, whole);
}

static bool read_counted(const void *store, uint64_t offset, void *into, size_t size,
			 struct error *error)
{
	const struct counted_file *counted = store;
	struct source source = file_source(counted->file);
	progress_add(counted->progress, count_taken(counted, size));
	return source_read(&source, offset, into, size, error);
}

static bool pull_counted(void *context, void *into, size_t capacity, size_t *got,
			 struct error *error)
{
	const struct counted_file *counted = context;
	if (!file_pull(counted->file, into, capacity, got, error))
		return false;
	*counted->taken += *got;
	progress_add(counted->progress, *got);
	return true;
}

static void scan_open_file(struct visit visit, const char *disk_path, struct file *file)
{
	struct expansion expansion = {.limits = &visit.options->reading.limits};
	_Atomic uint64_t taken = 0;
	struct counted_file counted = {file, visit.options->reading.progress, &taken};
	visit.expansion = &expansion;
	visit.disk_path = NULL;
	if (file->status.type != FILE_REGULAR) {
		counted.taken = &expansion.input_bytes;
		AUTO_READER input = reader_of_stream(pull_counted, &counted);
		visit_contents(&visit, &input);
		// Or the writer of a pipe would be told that it is broken.
		if (!file->is_open)
			reader_skip(&input, 64 * MIB);
		return;
	}

	struct source source = {.read = read_counted, .store = &counted, .size = file->status.size};
	AUTO_READER input = reader_of_source(&source);
	struct error error;
	expansion.input_bytes = source.size;
	visit.disk_path = disk_path;
	visit.disk_file = file;
	visit_contents(&visit, &input);
	progress_add(counted.progress, count_taken(&counted, source.size));
	if (!reader_failed(&input) && !file_check_unchanged(file, &file->status, &error))
		visit_report(&visit, &error);
}

void visit_disk_file(const struct visit *visit, const char *disk_path, bool regular_only)
{
	AUTO_FILE file = file_standard_input();
	struct error error;
	if (!disk_path || (regular_only ? file_open_regular : file_open)(disk_path, &file, &error))
		scan_open_file(*visit, disk_path, &file);
	else
		visit_report(visit, &error);
}
