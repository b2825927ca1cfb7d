// Sends each file or member to the scanner for its content, and keeps what that finds.
#include "scan/walk/visit.h"

#include "base/text.h"
#include "model/snapshot.h"

static void move_files(host_file_list *into, host_file_list *from)
{
	vector_each (file, from)
		if (!vector_add(into, *file))
			host_file_release(file);
	free(from->items);
}

void found_files_merge(struct found_files *into, struct found_files *from)
{
	// Room for the nodes comes first, since nothing that points to a lost one may be kept.
	node_list *nodes = &into->nodes;
	size_t count = nodes->count + from->nodes.count;
	nodes->items = memory_grow(nodes->items, &nodes->capacity, count, sizeof(struct node *));
	bool fits = count <= nodes->capacity;
	if (!fits) {
		host_file_list_release(&from->files);
		host_file_list_release(&from->hosts);
		node_list_release(&from->nodes);
	}
	vector_each (node, &from->nodes)
		vector_add(nodes, *node);
	move_files(&into->files, &from->files);
	move_files(&into->hosts, &from->hosts);
	vector_each (landmark, &from->landmarks)
		if (!fits || !vector_add(&into->landmarks, *landmark))
			landmark_release(landmark);
	vector_each (listing, &from->listings)
		if (!fits || !vector_add(&into->listings, *listing))
			listing_release(listing);
	free(from->listings.items);
	tally_add(&into->tally, &from->tally);
	into->met_member |= from->met_member;
	free(from->nodes.items);
	free(from->landmarks.items);
	*from = (struct found_files){0};
}

void found_files_release(struct found_files *found)
{
	host_file_list_release(&found->files);
	host_file_list_release(&found->hosts);
	node_list_release(&found->nodes);
	vector_each (landmark, &found->landmarks)
		landmark_release(landmark);
	free(found->landmarks.items);
	listing_list_release(&found->listings);
	*found = (struct found_files){0};
}

void origin_set(struct host_file *file, struct store store)
{
	if ((file->origin = memory_array(1, sizeof(*file->origin))))
		file->origin->store = store;
}

static void origin_set_input(struct host_file *file, const struct visit *visit)
{
	if (visit->is_in_place || visit->bookmarking)
		origin_set(file, visit->store->again);
	if (file->origin && visit->bookmarking)
		file->origin->member = bookmarking_finish(visit->bookmarking);
}

static void keep(const struct visit *visit, struct host_file *file)
{
	host_file_list *list = NULL;
	file->node = visit->node;
	host_file_warn_of_hidden_code(file);
	if (file->containers.count || file->problems.count)
		list = &visit->found->files;
	else if ((file->needed.count && visit->options->will_decode) ||
		 (file->cpu && visit->options->finds_environments))
		list = &visit->found->hosts;
	if (!list || !vector_add(list, *file))
		host_file_release(file);
}

// Part of a baseline is no baseline, so a damaged snapshot gives no files.
static void scan_snapshot(const struct visit *visit, struct reader *input, struct host_file *file)
{
	const struct scan_options *options = visit->options;
	struct snapshot saved = {.kernel_names = &visit->scan->model.kernel_names,
				 .lock = &visit->scan->lock};
	struct found_files wanted = {0};
	struct error error;
	bool is_whole = snapshot_read(input, visit->node, &saved, &error);
	if (is_whole && options->deep && !saved.is_deep)
		is_whole = fail_curable(&error, REMEDY_SAVE_DEEP, ERROR_UNSUPPORTED, NO_OFFSET,
					"the snapshot lists no bare cubins");
	if (!is_whole)
		host_file_add_problem(file, &error, NULL);

	vector_each (one, &saved.files) {
		bool is_wanted = is_whole && !node_is_excluded(options, one->node) &&
				 node_is_included(options, one->node);
		host_file_list *list =
			one->containers.count || one->unread ? &wanted.files : &wanted.hosts;
		wanted.tally.filtered_out += is_whole && !is_wanted && one->containers.count;
		if (is_wanted)
			host_file_warn_of_hidden_code(one);
		if (!is_wanted || !vector_add(list, *one))
			host_file_release(one);
	}
	free(saved.files.items);
	wanted.nodes = saved.nodes;
	wanted.tally.package_bytes = is_whole ? saved.package_bytes : 0;
	found_files_merge(visit->found, &wanted);
}

void visit_report(const struct visit *visit, const struct error *error)
{
	struct host_file file = {0};
	host_file_add_problem(&file, error, NULL);
	keep(visit, &file);
}

void visit_warn(const struct visit *visit, const struct error *warning)
{
	struct host_file file = {0};
	host_file_add_warning(&file, warning);
	keep(visit, &file);
}

// The program and its zip are two things of one name, and each has its own problems.
static void scan_appended_zip(const struct visit *visit, struct reader *input)
{
	struct host_file zip = {0};
	scan_archive(visit, input, &zip_format, &zip);
	keep(visit, &zip);
}

// Keeps what may describe an image, and reports what should have been a package.
static void look_at_other(const struct visit *visit, struct reader *input, struct host_file *file)
{
	struct bytes head = bytes_slice(reader_peek(input, 2 * KIB, 0), 0, 2 * KIB);
	struct error error;
	if (!reader_failed(input) &&
	    !download_check(visit->node, visit->named_by_user, head, &error))
		host_file_add_problem(file, &error, NULL);
	document_keep(visit, input);
}

// A tar with no members is only its end mark, which has no signature.
static bool is_empty_tar(const struct visit *visit, struct reader *input)
{
	enum { END_MARK_BYTES = 1024 };
	const char *name = visit->node->name;
	bool is_tar =
		visit->may_be_layer || text_ends_with(name, ".tar") ||
		(visit->in_compressed_stream && (strstr(name, ".tar.") || strstr(name, ".tgz")));
	struct bytes head = is_tar ? reader_peek(input, END_MARK_BYTES, 0) : LITERAL("-");
	return bytes_leading_zeros(head) >= END_MARK_BYTES ||
	       (!head.size && visit->may_be_layer && text_starts_with(name, "blobs/"));
}

static struct content recognise(const struct visit *visit, struct reader *input)
{
	if (visit->is_image_folder)
		return (struct content){.type = CONTENT_ARCHIVE, .archive = &folder_format};
	struct content content = content_recognise(input);
	if (content.type == CONTENT_OTHER && is_empty_tar(visit, input))
		return (struct content){.type = CONTENT_ARCHIVE, .archive = &tar_format};
	return content;
}

static void scan_content(const struct visit *visit, struct reader *input, struct content content,
			 struct host_file *file)
{
	switch (content.type) {
	case CONTENT_HOST:
	case CONTENT_FATBIN:
		if (scan_host(visit, input, content.read_layout, file))
			scan_appended_zip(visit, input);
		break;
	case CONTENT_CUBIN:
	case CONTENT_PTX:
		scan_bare(visit, input, content.type, file);
		break;
	case CONTENT_BITCODE:
	case CONTENT_NVVM_IR:
		scan_compiler_input(visit, input, content.type, file);
		break;
	case CONTENT_ARCHIVE:
		reader_skip(input, content.start);
		scan_archive(visit, input, content.archive, file);
		break;
	case CONTENT_SNAPSHOT:
		// One that lies beside a build would count that build twice.
		if (visit->named_by_user || (visit->options->snapshots_anywhere && !visit->depth))
			scan_snapshot(visit, input, file);
		else
			visit->found->tally.snapshots_set_aside++;
		break;
	case CONTENT_ROCM:
		visit->found->tally.has_rocm = true;
		break;
	case CONTENT_OTHER:
		look_at_other(visit, input, file);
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
	struct content content = recognise(visit, input);
	bool holds_files = content.type == CONTENT_ARCHIVE || content.type == CONTENT_SNAPSHOT;
	if (visit->listed && !visit->in_compressed_stream) {
		visit->listed->is_no_binary = content.type != CONTENT_HOST;
		visit->listed->size = reader_is_seekable(input) ? input->source.size + 1 : 0;
	}
	// What could not be read may have been a package with files that are wanted.
	if (!holds_files && !reader_failed(input) && !visit->is_chosen_later &&
	    !node_is_included(visit->options, visit->node)) {
		if (content.type == CONTENT_OTHER)
			look_at_other(visit, input, &file);
		keep(visit, &file);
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
	if (file.containers.count && input->packed)
		weigh_in_package(&input->marks, &file);
	if (file.containers.count && !file.origin)
		origin_set_input(&file, visit);
	keep(visit, &file);
}

// Counts the bytes that are taken from a store, for the progress bar.
struct counted_store {
	const struct source *source;
	struct progress *progress;
	_Atomic uint64_t taken;
	atomic_bool has_failed;
	struct error failure; // the first, whichever thread met it
};

static void count_taken(struct counted_store *counted, uint64_t size)
{
	uint64_t before = atomic_fetch_add(&counted->taken, size);
	uint64_t whole = counted->source->size;
	progress_add(counted->progress, MIN(before + size, whole) - MIN(before, whole));
}

static bool read_counted(const void *store, uint64_t offset, void *into, size_t size,
			 struct error *error)
{
	struct counted_store *counted = *(struct counted_store *const *)store;
	count_taken(counted, size);
	if (source_read(counted->source, offset, into, size, error))
		return true;
	if (!atomic_exchange(&counted->has_failed, true))
		counted->failure = *error;
	return false;
}

static bool has_errors_from(const host_file_list *files, size_t first)
{
	for (size_t i = first; i < files->count; i++)
		if (host_file_has_errors(&files->items[i]))
			return true;
	return false;
}

struct counted_stream {
	reader_pull *pull;
	void *context;
	const struct visit *visit;
};

// The limit on expansion grows with the input.
static bool pull_counted(void *context, void *into, size_t capacity, size_t *got,
			 struct error *error)
{
	const struct counted_stream *counted = context;
	if (!counted->pull(counted->context, into, capacity, got, error))
		return false;
	counted->visit->expansion->input_bytes += *got;
	progress_add(counted->visit->options->reading.progress, *got);
	return true;
}

// A checksum is of all the bytes, so it is tested only if all were wanted.
static bool is_as_expected(const struct visit *visit, struct error *error)
{
	const struct scan_options *options = visit->options;
	bool is_whole =
		!options->reads_only_fronts && !options->include.count && !options->exclude.count;
	return store_check_unchanged(visit->store, error) &&
	       (!is_whole || !visit->store->verify || visit->store->verify(visit->store, error));
}

void visit_store(struct visit visit, const struct store *store)
{
	AUTO_OPEN_STORE opened = {0};
	struct error error;
	if (!store_open(store, &opened, &error)) {
		visit_report(&visit, &error);
		return;
	}
	struct counted_store *counted = &(struct counted_store){
		.source = &opened.source, .progress = visit.options->reading.progress};
	struct source source = {
		.read = read_counted, .store = &counted, .size = opened.source.size};
	struct counted_stream stream = {opened.pull, opened.state, &visit};
	AUTO_READER input =
		opened.pull ? reader_of_stream(pull_counted, &stream) : reader_of_source(&source);
	size_t files_before = visit.found->files.count;
	visit.expansion = &(struct expansion){.limits = &visit.options->reading.limits,
					      .input_bytes = source.size};
	visit.store = &opened;
	visit.is_in_place = !opened.pull;
	(visit.options->reads_only_fronts ? visit_front : visit_contents)(&visit, &input);
	count_taken(counted, source.size);
	// Readers of optional tables go on without them, but the file was not wholly read.
	if (counted->has_failed && !has_errors_from(&visit.found->files, files_before))
		visit_report(&visit, &counted->failure);
	else if (!reader_failed(&input) && !(opened.verify && counted->has_failed) &&
		 !is_as_expected(&visit, &error))
		visit_report(&visit, &error);
}

void visit_stream(struct visit visit, const char *path)
{
	AUTO_FILE file = file_standard_input();
	struct counted_stream counted = {file_pull, &file, &visit};
	AUTO_READER input = reader_of_stream(pull_counted, &counted);
	struct error error;
	visit.expansion = &(struct expansion){.limits = &visit.options->reading.limits};
	if (path && !file_open(path, &file, &error)) {
		visit_report(&visit, &error);
		return;
	}
	file_widen_pipe(&file);
	visit_contents(&visit, &input);
	// Or the writer of a pipe would be told that it is broken.
	if (!path)
		reader_skip(&input, 64 * MIB);
}
