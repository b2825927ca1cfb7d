// Descends into a package: names its members, filters them, and shares them out among threads.
#include <inttypes.h>

#include "base/text.h"
#include "scan/walk/visit.h"

#define SHARE_FROM_BYTES (4 * MIB) // a smaller package is not worth a thread

struct member_files {
	size_t index;
	const char *name; // or NULL
	struct found_files found;
};

struct descent {
	const struct visit *archive;
	const struct archive_format *format;
	const struct reader *packed;   // what this walk's members are weighed against, or NULL
	atomic_size_t *next_unclaimed; // shared by the walks of one package
	VECTOR(struct member_files) found;
	struct found_files rest; // the tally of members that gave no file
	struct listing listing;
	MAP(size_t) replaced; // by name: the files before this index in `found` were overwritten
	bool has_met_file;    // the very one that was asked for; only a later copy matters then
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
	struct landmark landmark = {descent->archive->node, string_from(bytes_of(name)), NULL};
	if (landmark.name && !vector_add(&descent->rest.landmarks, landmark))
		free(landmark.name);
}

static void list_member(void *context, const char *name, enum member_type type, const char *target)
{
	struct descent *descent = context;
	const struct listed *earlier = listing_find(&descent->listing, plain_member_name(name));
	size_t *count = earlier && !earlier->has_other_name
				? map_at(&descent->replaced, plain_member_name(name), 0)
				: NULL;
	struct listed *linked = type == MEMBER_HARD_LINK
					? listing_find(&descent->listing, plain_member_name(target))
					: NULL;
	if (count)
		*count = descent->found.count;
	if (linked)
		linked->has_other_name = true;
	listing_add(&descent->listing, plain_member_name(name), type, target);
}

// As Docker, skopeo, kaniko and Bazel name them.
static bool is_named_as_layer(const char *name)
{
	return text_starts_with(name, "blobs/") || text_ends_with(name, ".tar") ||
	       text_ends_with(name, ".tar.gz") || text_ends_with(name, ".tar.zst") ||
	       text_ends_with(name, ".tgz");
}

static bool wants_member(void *context, size_t index, const char *name)
{
	struct descent *descent = context;
	const struct visit *archive = descent->archive;
	if (!claim(descent, index))
		return false;
	if (archive->options->will_decode)
		note_landmark(descent, name);
	if (descent->format->has_links)
		return !descent->has_met_file || text_ends_with(archive->only, name);
	if (is_wrapped_payload(descent, name) || archive->is_in_layer ||
	    (!archive->only && !archive->options->exclude.count))
		return true;
	AUTO_FREE struct node *node = node_create(archive->node, NODE_MEMBER, name);
	if (!node || (archive->only && !path_is_within(node->path, archive->only) &&
		      !path_is_within(archive->only, node->path)))
		return false;
	bool excluded = node_is_excluded(archive->options, node);
	descent->rest.tally.filtered_out += excluded;
	return !excluded;
}

static const char *path_of(const struct visit *visit)
{
	return visit->is_in_place ? store_path(&visit->store->again) : NULL;
}

// A thin archive names files beside it. Inside a package or a pipe, there is no "beside".
static void scan_thin_member(const struct visit *member, const char *name)
{
	struct error error;
	const char *archive = path_of(member);
	if (!archive || member->depth > 1) {
		error_set(&error, ERROR_UNSUPPORTED, NO_OFFSET,
			  "a thin archive's members can be found only when it is a file on disk");
		visit_report(member, &error);
		return;
	}
	if (path_is_remote(name)) {
		error_set(&error, ERROR_UNSUPPORTED, NO_OFFSET,
			  "it names another machine or a device, and is not opened");
		visit_report(member, &error);
		return;
	}
	AUTO_FREE char *path = path_beside(archive, name);
	// The store's path must live as long as the model.
	const struct node *file =
		path ? node_add(&member->found->nodes, member->node, NODE_FILE, path) : NULL;
	if (file)
		visit_store(*member, (struct store[]){store_on_disk(file->path)});
}

// A member may have a reader of its own for its compressed bytes.
static void start_weighing(const struct descent *descent, struct reader *contents)
{
	if (!contents->packed)
		contents->packed = descent->packed;
	if (contents->packed)
		packing_note(&contents->marks, 0, contents->packed->offset);
}

static void visit_member(void *context, const struct member *member)
{
	struct descent *descent = context;
	const struct visit *archive = descent->archive;
	struct member_files result = {.index = member->index};
	struct visit visit = *archive;
	visit.found = &result.found;
	visit.threads = 1;
	visit.is_in_archive = true;
	visit.is_image_folder = false;
	visit.listed = NULL;
	visit.bookmarking = member->bookmarking;
	visit.in_compressed_stream = !member->name;
	visit.depth += member->name || archive->in_compressed_stream;
	if (member->contents && !reader_is_seekable(member->contents)) {
		visit.is_in_place = false;
		start_weighing(descent, member->contents);
	}
	if (member->name && !is_wrapped_payload(descent, member->name)) {
		struct node *node =
			node_add(&result.found.nodes, archive->node, NODE_MEMBER, member->name);
		if (!node)
			return;
		node->in_static_library = text_equal(descent->format->name, "ar");
		visit.node = node;
		result.name = node->name;
		visit.named_by_user = false;
		visit.is_in_layer |= archive->may_be_layer;
		visit.may_be_layer = descent->format->has_links && is_named_as_layer(member->name);
		visit.is_chosen_later |= descent->format->has_links;
		visit.listed = listing_find(&descent->listing, plain_member_name(member->name));
		if (visit.only && path_is_within(node->path, visit.only)) {
			visit.named_by_user = text_equal(node->path, visit.only);
			descent->has_met_file = visit.named_by_user;
			visit.only = NULL;
			result.found.met_member = true;
		}
	} else if (member->name) {
		visit.is_quick_to_redo = is_conda_payload(descent, member->name) &&
					 archive->is_in_place && !archive->is_in_archive &&
					 path_of(archive);
		visit.depth--;
	}

	if (member->contents)
		visit_contents(&visit, member->contents);
	else if (member->name)
		scan_thin_member(&visit, member->name);
	bool has_files =
		result.found.files.count || result.found.hosts.count || result.found.listings.count;
	if (!has_files && !result.found.landmarks.count)
		node_list_release(&result.found.nodes);
	if (!has_files || !vector_add(&descent->found, result))
		found_files_merge(&descent->rest, &result.found);
}

static void walk(struct descent *descent, struct reader *input)
{
	const struct visit *archive = descent->archive;
	// Another thread would read ahead of the marks.
	bool weighs = archive->options->weighs_packages;
	input->is_stepwise = weighs && !input->packed;
	if (!descent->format->hops)
		descent->packed = input->is_stepwise ? input : input->packed;
	struct bookmark_spools spools = {0};
	if (archive->options->decodes_little && archive->is_in_place && descent->format->has_index)
		spools = (struct bookmark_spools){scan_borrow_spool(archive->scan),
						  scan_borrow_spool(archive->scan)};
	struct archive_visitor visitor = {
		.list = descent->format->has_links ? list_member : NULL,
		.wants = wants_member,
		.visit = visit_member,
		.context = descent,
		.expansion = archive->expansion,
		.spools = spools,
		.may_lack_end =
			archive->may_be_layer && text_starts_with(archive->node->name, "blobs/"),
		.may_unpack_ahead = !weighs && archive->options->reading.threads > 1,
		.disk_path = path_of(archive),
		.progress = archive->options->reading.progress};
	descent->walked = descent->format->walk(input, &visitor, &descent->error);
	scan_return_spool(archive->scan, spools.bookmarks);
	scan_return_spool(archive->scan, spools.copies);
}

struct shared_walks {
	struct descent *descents;
	struct reader *input;
	uint64_t start;
};

static void run_walk(void *context, size_t index, unsigned worker UNUSED)
{
	const struct shared_walks *walks = context;
	if (!index) {
		walk(&walks->descents[0], walks->input);
		return;
	}
	AUTO_READER own = reader_of_source(&walks->input->source);
	reader_seek(&own, walks->start);
	walk(&walks->descents[index], &own);
}

static int compare_members(const void *a, const void *b)
{
	return COMPARE(((const struct member_files *)a)->index,
		       ((const struct member_files *)b)->index);
}

// As in unpacking, a later member takes the place of an earlier one of its name.
static void drop_replaced(struct descent *descent)
{
	vector_each (member, &descent->found) {
		const size_t *count =
			member->name ? map_find(&descent->replaced, plain_member_name(member->name))
				     : NULL;
		if (count && (size_t)(member - descent->found.items) < *count) {
			host_file_list_release(&member->found.files);
			host_file_list_release(&member->found.hosts);
			listing_list_release(&member->found.listings);
		}
	}
	map_release(&descent->replaced);
}

// In the order of the members, whichever thread read them.
static void gather(struct descent *descents, size_t count, struct found_files *into)
{
	drop_replaced(descents);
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
		return fail_curable(error, format->remedy, ERROR_UNSUPPORTED, NO_OFFSET,
				    "%s files are not supported", format->name);
	if (visit->depth >= limit)
		return fail_curable(error, REMEDY_RAISE_DEPTH, ERROR_LIMIT, NO_OFFSET,
				    "packages are nested more than %" PRIu64 " deep", limit);
	return true;
}

// A static library is linked, not shipped; an image's folder is no one file; and a compressed
// snapshot tells of another package.
static bool is_package(const struct visit *visit, const struct found_files *found)
{
	const struct node *first = found->files.count ? found->files.items->node : NULL;
	if (first && host_file_is_saved(found->files.items))
		return false;
	return !visit->is_in_archive && !visit->is_image_folder &&
	       !(first && first->parent == visit->node && first->in_static_library);
}

void scan_archive(const struct visit *visit, struct reader *input,
		  const struct archive_format *format, struct host_file *file)
{
	struct error error;
	if (format == &zip_format && reader_is_seekable(input) &&
	    (visit->only || visit->options->include.count) && zip_has_link(&input->source))
		format = &linked_zip_format;
	// A link may select a file, but nothing enters a package that is not itself wanted.
	if (visit->is_chosen_later && !visit->may_be_layer && !visit->is_in_layer &&
	    !node_leads_to_choice(visit, visit->node)) {
		visit->found->tally.filtered_out += node_is_excluded(visit->options, visit->node);
		return;
	}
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

	parallel_for(count, (unsigned)count, run_walk,
		     &(struct shared_walks){descents, input, input->offset});
	struct found_files found = {0};
	gather(descents, count, &found);
	// When the input itself failed, its owner reports that cause.
	for (size_t i = 0; i < count && !reader_failed(input) && !file->problems.count; i++)
		if (!descents[i].walked)
			host_file_add_problem(file, &descents[i].error, NULL);

	if (is_package(visit, &found) && !format->hops)
		found.tally.package_bytes +=
			reader_is_seekable(input) ? input->source.size : input->offset;

	struct listing *listing = &descents[0].listing;
	listing->archive = visit->node;
	if (!format->has_links || layers_apply(visit, listing, &found, file) ||
	    !vector_add(&found.listings, *listing))
		listing_release(listing);
	found_files_merge(visit->found, &found);
}
