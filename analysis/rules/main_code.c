#include "analysis/rules/main_code.h"

#include "analysis/rules/container_rules.h"
#include "base/text.h"

// A file with fewer source files than the first is a helper, beside one with at least the second.
#define HELPER_BELOW 3
#define SUBSTANTIAL_FROM 10

// How surely a file is main code; the surest first.
enum rank {
	RANK_NAMED,
	RANK_TOP_LEVEL,
	RANK_MODULE,
	RANK_ELSEWHERE,
	RANK_HELPER,
	RANK_NOT_LOADED,
	RANK_NVIDIA,
	RANK_NONE
};

// A host file of the build, with or without device code.
struct member {
	const struct host_file *file;
	struct file_requirements *needs; // NULL unless it has kernels that count
	struct member *head;		 // the device code that it stands for
	enum rank rank;
	bool is_reached; // during list_reached()
};

typedef VECTOR(struct member) member_list;
typedef VECTOR(struct member *) member_pointers;

struct linkage {
	size_t build;
	member_list members;
	MAP(size_t) by_name; // in the members, by soname and by file name
};

static void add_letters(const char *name, struct buffer *into)
{
	struct library_name parsed = library_name_parse(name);
	for (const char *c = parsed.stem; *c; c++)
		if (is_letter(*c))
			buffer_add_char(into, *c);
}

static bool has_letters_of(struct buffer *letters, struct bytes name)
{
	AUTO_FREE char *text = string_from(name);
	AUTO_BUFFER other = {0};
	add_letters(text ? text : "", &other);
	return other.size && bytes_equal(buffer_view(letters), buffer_view(&other));
}

size_t place_depth(const char *place)
{
	size_t depth = 0;
	for (; *place; place++)
		depth += *place == '/';
	return depth;
}

bool file_is_named_for_build(const struct host_file *file)
{
	AUTO_BUFFER letters = {0};
	const char *name = host_file_name(file);
	if (!file->build || !file->place || !file->cpu || file->node->in_static_library)
		return false;
	if (place_depth(file->place) == 1 &&
	    (text_starts_with(name, "_C.") || text_starts_with(name, "_core.")))
		return true;
	add_letters(name, &letters);
	return has_letters_of(&letters, bytes_until(bytes_of(file->build->name), ' ')) ||
	       (place_depth(file->place) &&
		has_letters_of(&letters, bytes_until(bytes_of(file->place), '/')));
}

static void add_member(struct linkage *linkage, const struct host_file *file,
		       struct file_requirements *needs)
{
	const char *names[] = {file->soname, host_file_name(file)};
	AUTO_BUFFER room = {0};
	if (!vector_add(&linkage->members,
			(struct member){.file = file, .needs = needs, .rank = RANK_NONE}))
		return;
	array_each (name, names)
		if (*name && file->cpu)
			map_at(&linkage->by_name, loader_key(*name, &room),
			       linkage->members.count - 1);
}

// The member itself, and all of the build that it links, directly or not.
static void list_reached(struct linkage *linkage, struct member *from, member_pointers *reached)
{
	AUTO_BUFFER room = {0};
	vector_add(reached, from);
	from->is_reached = true;
	for (size_t i = 0; i < reached->count; i++)
		vector_each (needed, &reached->items[i]->file->needed) {
			const size_t *index =
				map_find(&linkage->by_name, loader_key(*needed, &room));
			if (!index)
				continue;
			struct member *member = &linkage->members.items[*index];
			if (!member->is_reached)
				vector_add(reached, member);
			member->is_reached = true;
		}
	vector_each (member, reached)
		(*member)->is_reached = false;
}

// A module without kernels stands for the largest of the build's own files that it links.
static struct member *head_of(struct linkage *linkage, struct member *member)
{
	AUTO_FREE member_pointers reached = {0};
	struct member *head = NULL;
	if (member->needs)
		return member;
	list_reached(linkage, member, &reached);
	vector_each (other, &reached)
		if ((*other)->needs && !(*other)->needs->library.is_nvidias &&
		    (!head || (*other)->file->size > head->file->size))
			head = *other;
	return head;
}

static enum rank rank_by_place(const struct member *member)
{
	const struct host_file *file = member->file;
	if (member->needs && member->needs->library.is_nvidias)
		return RANK_NVIDIA;
	if (file->node->in_static_library || !file->cpu)
		return RANK_NOT_LOADED;
	if (file_is_named_for_build(file))
		return RANK_NAMED;
	// A folder that is named for a GPU or a CUDA version only sorts copies of a module.
	size_t depth = file->place ? place_depth(file->place) : 0;
	bool is_sorted = member->needs && (member->needs->sets[SET_BY_GPU].set ||
					   member->needs->sets[SET_BY_CUDA].set);
	if (depth <= 1U + is_sorted)
		return RANK_TOP_LEVEL;
	// Python imports these, while a library beside them waits for someone to load it.
	const char *name = host_file_name(file);
	return strstr(name, ".cpython-") || strstr(name, ".abi3.") || text_ends_with(name, ".pyd")
		       ? RANK_MODULE
		       : RANK_ELSEWHERE;
}

static void demote_helpers(struct linkage *linkage, struct wants *wants)
{
	bool has_substantial = false;
	vector_each (member, &linkage->members)
		if (member->rank == RANK_NAMED)
			return;
	vector_each (member, &linkage->members)
		if (!has_substantial && member->needs && member->rank < RANK_HELPER)
			has_substantial =
				file_count_with_kernels(wants, member->needs, container_must_load,
							SUBSTANTIAL_FROM) == SUBSTANTIAL_FROM;
	vector_each (member, &linkage->members)
		if (has_substantial && member->rank < RANK_HELPER &&
		    file_count_with_kernels(wants, member->head->needs, container_must_load,
					    HELPER_BELOW) < HELPER_BELOW)
			member->rank = RANK_HELPER;
}

static void make_main(struct linkage *linkage, struct member *entry)
{
	AUTO_FREE member_pointers reached = {0};
	struct file_requirements *head = entry->head->needs;
	head->is_main = true;
	list_reached(linkage, entry, &reached);
	vector_each (member, &reached)
		if ((*member)->needs && (*member)->needs != head && !(*member)->needs->linked_by)
			(*member)->needs->linked_by = head;
}

// "nixl_ep" beside "nixl" or "nixl_cu12". Folders such as "nixl_libs" hold the core's own
// libraries.
static bool is_add_on_of(const struct host_file *file, const struct host_file *core)
{
	struct bytes own = bytes_until(bytes_of(file->place), '/');
	struct bytes other = bytes_until(bytes_of(core->place), '/');
	return place_depth(file->place) && !bytes_equal(own, other) &&
	       bytes_equal(bytes_until(own, '_'), bytes_until(other, '_')) &&
	       bytes_find(own, LITERAL("lib")) == NOT_FOUND &&
	       bytes_until(own, '.').size == own.size;
}

// A module of the package that the build is named for, if it reaches no kernels; or NULL.
static const struct host_file *find_plain_core(struct linkage *linkage)
{
	vector_each (member, &linkage->members) {
		const struct host_file *file = member->file;
		if (!member->needs && file->place && place_depth(file->place) == 1 &&
		    library_name_parse(file->place).form == NAME_MODULE &&
		    text_equal(project_name(bytes_until(bytes_of(file->place), '/')).text,
			       project_name(bytes_until(bytes_of(file->build->name), ' ')).text) &&
		    !head_of(linkage, member))
			return file;
	}
	return NULL;
}

static enum main_code choose(struct linkage *linkage, struct wants *wants)
{
	enum rank best = RANK_NONE;
	const struct host_file *core = find_plain_core(linkage);
	size_t with_code = 0;
	size_t add_ons = 0;
	vector_each (member, &linkage->members) {
		with_code += member->needs != NULL;
		add_ons += member->needs && core && is_add_on_of(member->file, core);
	}
	if (add_ons && add_ons == with_code)
		return MAIN_WITHOUT_KERNELS;
	if (with_code < 2)
		return MAIN_UNSOUGHT;
	vector_each (member, &linkage->members) {
		enum rank rank = rank_by_place(member);
		member->head =
			member->needs || rank <= RANK_TOP_LEVEL ? head_of(linkage, member) : NULL;
		if (member->head && core && is_add_on_of(member->head->file, core))
			member->head = NULL;
		member->rank = member->head ? rank : RANK_NONE;
	}
	demote_helpers(linkage, wants);
	vector_each (member, &linkage->members)
		best = MIN(best, member->rank);
	vector_each (member, &linkage->members)
		if (member->head && member->rank == best)
			make_main(linkage, member);
	return best == RANK_NAMED	? MAIN_NAMED
	       : best == RANK_TOP_LEVEL ? MAIN_TOP_LEVEL
					: MAIN_FOR_WANT_OF_BETTER;
}

void main_code_find(struct requirements *requirements, struct wants *wants)
{
	AUTO_MAP MAP(struct linkage) linkages = {0}; // by build
	vector_each (needs, &requirements->files) {
		const struct node *build = needs->file->build;
		// Any member of a static library may be linked, so each is judged alone.
		struct linkage *linkage =
			build && build->kind != NODE_STATIC_LIBRARY && !requirements->rules.strict
				? map_at(&linkages, ADDRESS(build),
					 (struct linkage){.build = needs->build})
				: NULL;
		if (linkage)
			add_member(linkage, needs->file,
				   needs->reason == REASON_ALONE ? needs : NULL);
	}
	vector_each (host, &requirements->model->hosts) {
		struct linkage *linkage = map_find(&linkages, ADDRESS(host->build));
		if (linkage)
			add_member(linkage, host, NULL);
	}
	vector_each (linkage, &linkages) {
		if (!memory_ran_out())
			requirements->builds.items[linkage->build].main_code =
				choose(linkage, wants);
		free(linkage->members.items);
		map_release(&linkage->by_name);
	}
}
