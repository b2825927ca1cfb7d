// Descends into a package: names its members, filters them, and shares them out among threads.
#include <inttypes.h>

#include "base/text.h"
#include "scan/visit.h"

#define SHARE_FROM_BYTES (4 * MIB) // a smaller package is not worth a thread

struct member_files {
	size_t index;
	struct found_files found;
};

struct descent {
	const struct visit *archive;
	const struct archive_format *format;
	atomic_size_t *next_unclaimed; // shared by the walks of one package
	VECTOR(struct member_files) found;
	struct found_files rest; // the tally of members that gave no file
	bool walked;
	struct error error;
};

static bool is_conda_payload(const struct descent *descent, const char *name)
{
	return text_equal(descent->format->name, "zip") && text_starts_with(name, "pkg-") &&
	       text_ends_with(name, ".tar.zst") && !strchr(name, '/');
}

// The one archive that holds a .conda's or a .deb's files adds nothing to their names.
static bool is_wrapped_payload(const struct descent *descent, const char *name)
{
	return is_conda_payload(descent, name) ||
	       (text_equal(descent->format->name, "ar") && text_starts_with(name, "data.tar"));
}

// Whether `path` is `outer` or lies within it.
static bool is_within(const char *path, const char *outer)
{
	size_t length = strlen(outer);
	return strncmp(path, outer, length) == 0 &&
	       (!path[length] || path[length] == ':' || path[length] == '/' ||
		outer[length - 1] == '/');
}

static bool claim(struct descent *descent, size_t index)
{
	for (size_t next = *descent->next_unclaimed; next <= index;)
		if (atomic_compare_exchange_weak(descent->next_unclaimed, &next, index + 1))
			return true;
	return false;
}

static void note_landmark(struct descent *descent, const char *name)
{
	if (!text_ends_with(name, "/__init__.py") && !text_ends_with(name, ".dist-info/RECORD") &&
	    !text_equal(name, "info/index.json") && !is_conda_payload(descent, name))
		return;
	struct landmark landmark = {descent->archive->node, string_from(bytes_of(name))};
	if (landmark.name && !vector_add(&descent->rest.landmarks, landmark))
		free(landmark.name);
}

static bool wants_member(void *context, size_t index, const char *name)
{
	struct descent *descent = context;
	const struct visit *archive = descent->archive;
	if (!claim(descent, index))
		return false;
	if (archive->options->will_decode)
		note_landmark(descent, name);
	if (is_wrapped_payload(descent, name) ||
	    (!archive->only && !archive->options->exclude.count))
		return true;
	AUTO_FREE struct node *node = node_create(archive->node, NODE_MEMBER, name);
	if (!node || (archive->only && !is_within(node->path, archive->only) &&
		      !is_within(archive->only, node->path)))
		return false;
	bool excluded = node_is_excluded(archive->options, node);
	descent->rest.tally.filtered_out += excluded;
	return !excluded;
}

// A thin archive names files beside it. Inside a package or a pipe, there is no "beside".
static void scan_thin_member(const struct visit *member, const char *name)
{
	struct error error;
	if (!member->disk_path || member->depth > 1) {
		error_set(&error, ERROR_UNSUPPORTED, NO_OFFSET,
			  "a thin archive's members can be found only when it is a file on disk");
		visit_report(member, &error);
		return;
	}
	AUTO_FREE char *directory = path_parent(member->disk_path);
	AUTO_FREE char *path = directory ? path_join(name[0] == '/' ? "" : directory, name) : NULL;
	if (path)
		visit_disk_file(member, path, true);
}

static void visit_member(void *context, const struct member *member)
{
	struct descent *descent = context;
	const struct visit *archive = descent->archive;
	struct member_files result = {.index = member->index};
	struct visit visit = *archive;
	visit.found = &result.found;
	visit.threads = 1;
	visit.in_compressed_stream = !member->name;
	visit.depth += member->name || archive->in_compressed_stream;
	if (member->contents && !reader_is_seekable(member->contents))
		visit.disk_path = NULL;
	if (member->name && !is_wrapped_payload(descent, member->name)) {
		struct node *node =
			node_add(&result.found.nodes, archive->node, NODE_MEMBER, member->name);
		if (!node)
			return;
		node->in_static_library = text_equal(descent->format->name, "ar");
		visit.node = node;
		visit.named_by_user = false;
		if (visit.only && is_within(node->path, visit.only)) {
			visit.named_by_user = text_equal(node->path, visit.only);
			visit.only = NULL;
			result.found.met_member = true;
		}
	} else if (member->name) {
		visit.depth--;
	}

	if (member->contents)
		visit_contents(&visit, member->contents);
	else if (member->name)
		scan_thin_member(&visit, member->name);
	bool has_files = result.found.files.count || result.found.hosts.count;
	if (!has_files && !result.found.landmarks.count)
		node_list_release(&result.found.nodes);
	if (!has_files || !vector_add(&descent->found, result))
		found_files_merge(&descent->rest, &result.found);
}

static void walk(struct descent *descent, struct reader *input)
{
	const struct visit *archive = descent->archive;
	bool is_whole_file = archive->disk_path && !input->source.base;
	struct archive_visitor visitor = {.wants = wants_member,
					  .visit = visit_member,
					  .context = descent,
					  .expansion = archive->expansion,
					  .disk_path = is_whole_file ? archive->disk_path : NULL,
					  .threads = archive->threads,
					  .progress = archive->options->reading.progress};
	descent->walked = descent->format->walk(input, &visitor, &descent->error);
}

struct shared_walks {
	struct descent *descents;
	struct reader *input;
};

static void run_walk(void *context, size_t index, unsigned worker)
{
	const struct shared_walks *walks = context;
	(void)worker;
	if (!index) {
		walk(&walks->descents[0], walks->input);
		return;
	}
	AUTO_READER own = reader_of_source(&walks->input->source);
	walk(&walks->descents[index], &own);
}

static int compare_members(const void *a, const void *b)
{
	return COMPARE(((const struct member_files *)a)->index,
		       ((const struct member_files *)b)->index);
}

// In the order of the members, whichever thread read them.
static void gather(struct descent *descents, size_t count, struct found_files *into)
{
	for (size_t i = 1; i < count; i++) {
		vector_each (member, &descents[i].found)
			if (!vector_add(&descents[0].found, *member))
				found_files_merge(into, &member->found);
		free(descents[i].found.items);
	}
	vector_sort(&descents[0].found, compare_members);
	vector_each (member, &descents[0].found)
		found_files_merge(into, &member->found);
	free(descents[0].found.items);
	for (size_t i = 0; i < count; i++)
		found_files_merge(into, &descents[i].rest);
}

static bool may_enter(const struct visit *visit, const struct archive_format *format,
		      struct error *error)
{
	uint64_t limit = visit->options->reading.limits.depth;
	if (!format->walk)
		return fail_curable(error, REMEDY_EXCLUDE, ERROR_UNSUPPORTED, NO_OFFSET,
				    "%s files are not supported", format->name);
	if (visit->depth >= limit)
		return fail_curable(error, REMEDY_RAISE_DEPTH, ERROR_LIMIT, NO_OFFSET,
				    "packages are nested more than %" PRIu64 " deep", limit);
	return true;
}

void scan_archive(const struct visit *visit, struct reader *input,
		  const struct archive_format *format, struct host_file *file)
{
	struct error error;
	if (!may_enter(visit, format, &error)) {
		host_file_add_problem(file, &error, NULL);
		return;
	}
	bool shared = format->has_index && reader_is_seekable(input) &&
		      input->source.size >= SHARE_FROM_BYTES;
	size_t count = shared ? visit->threads : 1;
	AUTO_FREE struct descent *descents = memory_array(count, sizeof(*descents));
	atomic_size_t next_unclaimed = 0;
	if (!descents)
		return;
	for (size_t i = 0; i < count; i++)
		descents[i] = (struct descent){
			.archive = visit, .format = format, .next_unclaimed = &next_unclaimed};

	parallel_for(count, (unsigned)count, run_walk, &(struct shared_walks){descents, input});
	gather(descents, count, visit->found);
	// When the input itself failed, its owner reports that cause.
	for (size_t i = 0; i < count && !reader_failed(input) && !file->problems.count; i++)
		if (!descents[i].walked)
			host_file_add_problem(file, &descents[i].error, NULL);
}
