// An object without kernels needs no image, unless it holds data that another's kernels use.
// Pruning a static library can take that away, and the device link then fails.
#include "analysis/verdict/findings.h"

struct library_link {
	bool lacks_an_object;
	struct names defined;
};

static const struct entry *chosen_cubin(const struct answer *answer, const struct host_file *file,
					const struct container *container)
{
	const struct entry *entry =
		container_is_loadable(container)
			? NULL
			: image_choose(file, container, &answer->platform).entry;
	return entry && entry->target.kind == KIND_CUBIN && entry_is_readable_code(entry) ? entry
											  : NULL;
}

static bool is_left_out(const struct answer *answer, const struct file_verdict *result)
{
	const struct host_file *file = result->needs->file;
	vector_each (container, &file->containers)
		if (!container_is_loadable(container) && !result->has_kernels &&
		    !image_choose(file, container, &answer->platform).entry)
			return true;
	return false;
}

// NULL until they are known.
static const struct variables *variables_of(const struct host_file *file, const struct entry *entry,
					    struct wants *wants)
{
	const struct variables *variables =
		file->variables ? &file->variables[entry_index(file, entry)] : NULL;
	if (variables && variables->are_known)
		return variables;
	want(wants, file, WANT_VARIABLES, entry_index(file, entry));
	return NULL;
}

// What an object with only PTX for the GPU defines is not known, so nothing is said of its library.
static void add_definitions(const struct answer *answer, const struct host_file *file,
			    struct wants *wants, struct library_link *link)
{
	vector_each (container, &file->containers) {
		const struct entry *entry = chosen_cubin(answer, file, container);
		const struct variables *variables = entry ? variables_of(file, entry, wants) : NULL;
		for (size_t i = 0; variables && i < variables->defined.count; i++)
			names_add(&link->defined, ADDRESS(variables->defined.items[i]));
		if (!entry && !container_is_loadable(container) &&
		    image_choose(file, container, &answer->platform).entry)
			link->lacks_an_object = false;
	}
}

static const struct name *find_undefined(const struct answer *answer, const struct host_file *file,
					 struct wants *wants, const struct library_link *link)
{
	vector_each (container, &file->containers) {
		const struct entry *entry = chosen_cubin(answer, file, container);
		const struct variables *variables = entry ? variables_of(file, entry, wants) : NULL;
		for (size_t i = 0; variables && i < variables->undefined.count; i++)
			if (!names_find(&link->defined, ADDRESS(variables->undefined.items[i])))
				return variables->undefined.items[i];
	}
	return NULL;
}

void findings_of_variables(const struct answer *answer, struct wants *wants, finding_list *findings)
{
	AUTO_MAP MAP(struct library_link) links = {0}; // by static library
	vector_each (result, &answer->files) {
		const struct host_file *file = result->needs->file;
		if (file->node->in_static_library && !host_file_is_saved(file) &&
		    answer->verdict <= VERDICT_UNCERTAIN && is_left_out(answer, result))
			map_at(&links, ADDRESS(file->node->parent),
			       (struct library_link){.lacks_an_object = true});
	}
	vector_each (result, &answer->files) {
		struct library_link *link =
			map_find(&links, ADDRESS(result->needs->file->node->parent));
		if (link && link->lacks_an_object)
			add_definitions(answer, result->needs->file, wants, link);
	}
	vector_each (result, &answer->files) {
		const struct host_file *file = result->needs->file;
		struct library_link *link = map_find(&links, ADDRESS(file->node->parent));
		const struct name *name = link && link->lacks_an_object && result->counts
						  ? find_undefined(answer, file, wants, link)
						  : NULL;
		if (name) {
			vector_add(findings, (struct finding){.kind = FINDING_UNDEFINED_VARIABLE,
							      .effect = VERDICT_UNCERTAIN,
							      .file = file,
							      .text = name->text});
			link->lacks_an_object = false;
		}
	}
	vector_each (link, &links)
		names_release(&link->defined);
}
