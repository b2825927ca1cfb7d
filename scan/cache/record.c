// Each pass_ function writes its value or reads it, so that the two cannot differ.
#include "scan/cache/record.h"

struct passage {
	struct scan *scan;
	const struct node *top;
	struct buffer *out; // or NULL
	struct bytes in;
	struct found_files *found; // that is read
	MAP(const struct node *) nodes;
	bool has_failed;
};

static void pass_bytes(struct passage *passage, void *bytes, size_t size)
{
	if (passage->out) {
		buffer_append(passage->out, (struct bytes){bytes, size});
		return;
	}
	passage->has_failed |= size > passage->in.size;
	if (size && !passage->has_failed)
		memcpy(bytes, passage->in.data, size);
	passage->in = bytes_from(passage->in, size);
}

#define pass(passage, variable) pass_bytes(passage, &(variable), sizeof(variable))

static bool pass_whether(struct passage *passage, bool holds)
{
	pass(passage, holds);
	return holds && !passage->has_failed;
}

// Gives zeroed items when it reads.
static void *pass_count(struct passage *passage, void *items, size_t *count, size_t size)
{
	pass_bytes(passage, count, sizeof(*count));
	if (passage->out)
		return items;
	passage->has_failed |= *count > passage->in.size;
	items = *count && !passage->has_failed ? memory_array(*count, size) : NULL;
	passage->has_failed |= *count && !items;
	*count = items ? *count : 0;
	return items;
}

#define pass_length(passage, vector)                                                               \
	((vector)->items =                                                                         \
		 pass_count(passage, (vector)->items, &(vector)->count, sizeof(*(vector)->items)), \
	 (vector)->capacity = MAX((vector)->capacity, (vector)->count))
#define pass_plain(passage, vector)                                                                \
	(pass_length(passage, vector),                                                             \
	 pass_bytes(passage, (vector)->items, (vector)->count * sizeof(*(vector)->items)))

// What is read is borrowed from the record. NULL stays NULL.
static const char *pass_word(struct passage *passage, const char *text)
{
	if (!pass_whether(passage, text))
		return NULL;
	if (passage->out && text) {
		buffer_append(passage->out,
			      (struct bytes){(const uint8_t *)text, strlen(text) + 1});
		return text;
	}
	passage->has_failed |= bytes_until(passage->in, '\0').size == passage->in.size;
	return passage->has_failed ? NULL : (const char *)bytes_split(&passage->in, '\0').data;
}

static void pass_text(struct passage *passage, char **text)
{
	const char *word = pass_word(passage, passage->out ? *text : NULL);
	if (!passage->out)
		*text = word ? string_from(bytes_of(word)) : NULL;
}

static void pass_texts(struct passage *passage, string_list *texts)
{
	pass_length(passage, texts);
	vector_each (text, texts)
		pass_text(passage, text);
}

static void pass_name(struct passage *passage, const struct name **name)
{
	const char *word = pass_word(passage, passage->out && *name ? (*name)->text : NULL);
	if (passage->out)
		return;
	lock_acquire(&passage->scan->lock);
	*name = word ? names_add(&passage->scan->model.kernel_names, bytes_of(word)) : NULL;
	lock_release(&passage->scan->lock);
}

static const struct node *pass_node(struct passage *passage, const struct node *node)
{
	if (!pass_whether(passage, passage->out && node != passage->top))
		return passage->top;
	const struct node *parent = pass_node(passage, node ? node->parent : NULL);
	bool in_static_library = pass_whether(passage, node && node->in_static_library);
	const char *name = pass_word(passage, node ? node->name : NULL);
	if (passage->out || !name)
		return node ?: passage->top;
	struct node *made = node_add(&passage->found->nodes, parent, NODE_MEMBER, name);
	const struct node **first =
		made ? map_at(&passage->nodes, bytes_of(made->path), made) : NULL;
	if (made)
		made->in_static_library = in_static_library;
	return first ? *first : passage->top;
}

// For an array that may be absent, with an item for each entry.
static void *pass_by_entry(struct passage *passage, const struct host_file *file, void *items,
			   size_t size)
{
	size_t count = items ? file->entries.count : 0;
	return pass_count(passage, items, &count, size);
}

static void pass_kernels(struct passage *passage, struct kernel_set *set)
{
	set->items = pass_count(passage, set->items, &set->count, sizeof(*set->items));
	vector_each (kernel, set) {
		pass_bytes(passage, &kernel->code_hash,
			   sizeof(*kernel) - offsetof(struct kernel, code_hash));
		pass_name(passage, &kernel->name);
	}
	size_t bodies = set->bodies ? set->count : 0;
	set->bodies = pass_count(passage, set->bodies, &bodies, 1);
	pass_bytes(passage, set->bodies, bodies);
	pass(passage, set->other_hash);
	pass(passage, set->detail);
	pass(passage, set->knows_sections);
	pass(passage, set->sections);
	pass_name(passage, &set->source);
}

static void pass_learned(struct passage *passage, struct host_file *file)
{
	size_t count = file->entries.count;
	file->kernels = pass_by_entry(passage, file, file->kernels, sizeof(*file->kernels));
	for (size_t i = 0; file->kernels && i < count; i++)
		pass_kernels(passage, &file->kernels[i]);
	file->variables = pass_by_entry(passage, file, file->variables, sizeof(*file->variables));
	for (size_t i = 0; file->variables && i < count; i++) {
		name_list *lists[] = {&file->variables[i].defined, &file->variables[i].undefined};
		pass(passage, file->variables[i].are_known);
		array_each (list, lists) {
			pass_length(passage, *list);
			vector_each (name, *list)
				pass_name(passage, name);
		}
	}
	file->repackings =
		pass_by_entry(passage, file, file->repackings, sizeof(*file->repackings));
	pass_bytes(passage, file->repackings,
		   file->repackings ? count * sizeof(*file->repackings) : 0);
	file->entries_in_package =
		pass_by_entry(passage, file, file->entries_in_package, sizeof(uint64_t));
	pass_bytes(passage, file->entries_in_package,
		   file->entries_in_package ? count * sizeof(uint64_t) : 0);
}

static void pass_loading(struct passage *passage, struct load_info *loading)
{
	pass_text(passage, &loading->rpath);
	pass_text(passage, &loading->runpath);
	pass_texts(passage, &loading->delayed);
	pass_texts(passage, &loading->named);
	pass(passage, loading->is_program);
	pass(passage, loading->binds_now);
	pass(passage, loading->is_object);
	pass(passage, loading->is_signed);
	pass(passage, loading->lacks_wrappers);
	size_t count = loading->symbols != NULL;
	struct symbols *symbols = loading->symbols =
		pass_count(passage, loading->symbols, &count, sizeof(*symbols));
	if (!symbols)
		return;
	pass_length(passage, &symbols->imports);
	vector_each (symbol, &symbols->imports) {
		pass_text(passage, &symbol->name);
		pass_text(passage, &symbol->library);
		pass(passage, symbol->may_be_lazy);
	}
	pass_plain(passage, &symbols->exports);
	pass(passage, symbols->has_versions);
	pass(passage, symbols->has_cxx11);
}

static void pass_container(struct passage *passage, struct host_file *file,
			   struct container *container)
{
	struct container plain = *container;
	plain.section = NULL;
	pass(passage, plain);
	const char *section = pass_word(passage, container->section);
	if (passage->out)
		return;
	const struct name *kept = names_add(&file->sections, bytes_of(section ?: ""));
	*container = plain;
	container->section = kept ? kept->text : "";
}

static void pass_file(struct passage *passage, struct host_file *file)
{
	file->node = pass_node(passage, file->node);
	pass(passage, file->format);
	pass(passage, file->cpu);
	pass(passage, file->size);
	pass(passage, file->unread);
	pass(passage, file->pruning);
	pass(passage, file->has_unlisted_cubins);
	pass(passage, file->in_package);
	pass_text(passage, &file->soname);
	pass_texts(passage, &file->needed);
	pass_loading(passage, &file->loading);
	pass_plain(passage, &file->entries);
	pass_length(passage, &file->containers);
	vector_each (container, &file->containers)
		pass_container(passage, file, container);
	pass_length(passage, &file->problems);
	vector_each (problem, &file->problems) {
		pass_bytes(passage, problem, offsetof(struct problem, section));
		pass(passage, problem->is_warning);
		pass_text(passage, &problem->section);
		pass_text(passage, &problem->message);
	}
	pass_learned(passage, file);
}

static void pass_landmark(struct passage *passage, struct landmark *landmark)
{
	landmark->archive = pass_node(passage, landmark->archive);
	pass_text(passage, &landmark->name);
	pass_text(passage, &landmark->text);
}

static void pass_tally(struct passage *passage, struct tally *tally)
{
	size_t compiler =
		tally->compiler ? (size_t)(tally->compiler - all_compilers.items) : SIZE_MAX;
	tally->compiler = NULL;
	pass(passage, *tally);
	pass(passage, compiler);
	tally->compiler = compiler < all_compilers.count ? &all_compilers.items[compiler] : NULL;
}

void record_write(struct scan *scan, const struct node *top, struct tally tally,
		  struct buffer *into)
{
	struct passage passage = {.scan = scan, .top = top, .out = into};
	host_file_list *lists[] = {&scan->model.files, &scan->model.hosts};
	pass_tally(&passage, &tally);
	array_each (list, lists) {
		vector_each (file, *list)
			if (node_above(file->node, NODE_FILE) == top &&
			    pass_whether(&passage, true))
				pass_file(&passage, file);
		pass_whether(&passage, false);
	}
	vector_each (landmark, &scan->landmarks)
		if (node_above(landmark->archive, NODE_FILE) == top && pass_whether(&passage, true))
			pass_landmark(&passage, landmark);
	pass_whether(&passage, false);
	uint64_t hash = bytes_hash(buffer_view(into));
	pass(&passage, hash);
}

bool record_read(struct scan *scan, const struct node *top, struct bytes record,
		 struct found_files *found)
{
	struct bytes body = bytes_slice(record, 0, record.size - sizeof(uint64_t));
	if (record.size < sizeof(uint64_t) || bytes_hash(body) != bytes_u64(record, body.size))
		return false;
	struct passage passage = {.scan = scan, .top = top, .in = body, .found = found};
	host_file_list *lists[] = {&found->files, &found->hosts};
	pass_tally(&passage, &found->tally);
	array_each (list, lists)
		while (pass_whether(&passage, false) && vector_add(*list, (struct host_file){0}))
			pass_file(&passage, vector_last(*list));
	while (pass_whether(&passage, false) && vector_add(&found->landmarks, (struct landmark){0}))
		pass_landmark(&passage, vector_last(&found->landmarks));
	map_release(&passage.nodes);
	if (passage.has_failed)
		found_files_release(found);
	return !passage.has_failed;
}

uint64_t record_layout(void)
{
	size_t sizes[] = {bytes_hash(LITERAL(FATSCOPE_VERSION)),
			  sizeof(struct host_file),
			  sizeof(struct entry),
			  sizeof(struct container),
			  sizeof(struct kernel),
			  sizeof(struct kernel_set),
			  sizeof(struct tally),
			  sizeof(struct symbols),
			  sizeof(struct repacking)};
	return bytes_hash(BYTES_IN(sizes));
}
