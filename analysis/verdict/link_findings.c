// Weighs each faulty link by how surely a program would meet it.
#include "analysis/rules/file_sets.h"
#include "analysis/verdict/findings.h"
#include "base/text.h"

struct burden {
	enum standing standing; // none too for one of several copies, of which another loads
	const struct host_file *file;
};

struct scales {
	MAP(struct burden) files; // by node; weighed when first asked for
	const struct requirements *requirements;
};

static bool is_missing(const struct link *link)
{
	return !link->library && cuda_part_of(link->name) != CUDA_PART_DRIVER;
}

static bool load_fails(const struct environment *environment, const struct load *load)
{
	vector_each (index, &load->links)
		if (is_missing(&environment->links.items[*index]) ||
		    environment->links.items[*index].is_no_library ||
		    environment->links.items[*index].lacking_symbols)
			return true;
	return false;
}

// The same for a file's copies for different CUDA versions.
static struct bytes copy_key(const struct host_file *file, struct buffer *key)
{
	const void *group = file->loading.is_program ? (const void *)file
			    : file->build	     ? file->build
						     : file->node->parent;
	key->size = 0;
	buffer_append(key, ADDRESS(group));
	describe_without_cuda_version(file->build && file->place ? file->place : file->node->name,
				      key);
	return buffer_view(key);
}

// Its file is NULL if it was filtered out.
static struct burden burden_at(struct scales *scales, const struct node *node)
{
	struct burden *burden = map_find(&scales->files, ADDRESS(node));
	if (burden && !burden->standing)
		burden->standing = file_standing(scales->requirements, burden->file);
	return burden ? *burden : (struct burden){0};
}

// A link weighs as much as the weightiest file whose loading reaches it, and is laid to that file.
static void weigh_links(struct scales *scales, const struct environment *environment,
			struct burden *burdens)
{
	AUTO(names_release) struct names sound = {0};
	AUTO_BUFFER key = {0};
	bool has_cuda_user = false;
	vector_each (load, &environment->loads) {
		struct burden burden = burden_at(scales, load->root);
		const struct host_file *root = burden.standing ? burden.file : NULL;
		has_cuda_user |= root && !cuda_part_of(host_file_name(root));
		if (root && !load_fails(environment, load))
			names_add(&sound, copy_key(root, &key));
	}
	vector_each (load, &environment->loads) {
		struct burden root = burden_at(scales, load->root);
		if (!root.file || (load_fails(environment, load) &&
				   names_find(&sound, copy_key(root.file, &key))))
			continue;
		// NVIDIA's packages bring libraries that nothing links.
		bool is_spare = has_cuda_user && cuda_part_of(host_file_name(root.file));
		root.standing = MIN(root.standing, is_spare ? STANDING_SIDE : STANDING_MAIN);
		vector_each (index, &load->links) {
			struct burden caller =
				burden_at(scales, environment->links.items[*index].caller);
			if (!caller.file ||
			    node_is_left_over(scales->requirements->model, caller.file->node))
				continue;
			bool outweighs = !is_spare && caller.file->build &&
					 caller.file->build == root.file->build &&
					 caller.standing > root.standing;
			struct burden burden = outweighs ? caller : root;
			if (burden.standing > burdens[*index].standing)
				burdens[*index] = burden;
		}
	}
}

static enum verdict effect_of_failure(enum standing standing, const struct link *link)
{
	return MIN(effect_of_standing(standing),
		   link->is_delayed || (link->lacking_symbols && link->is_bound_lazily)
			   ? VERDICT_UNCERTAIN
			   : VERDICT_NONE);
}

static enum verdict effect_of_absence(const struct environment *environment, enum standing standing,
				      const struct host_file *file, const struct link *link)
{
	// An extra that was not installed is no fault; one of the wrong version is.
	bool is_extra = cuda_part_of(link->name) == CUDA_PART_ADD_ON && !link->is_named &&
			!*link->other_versions.names && !link->off_path;
	// What is none of CUDA's may be brought by the program that loads the caller. A package
	// that loads libraries by hand may have one for each release of it, as for FFmpeg.
	bool is_by_hand =
		file->build && library_name_parse(host_file_name(file)).form != NAME_MODULE;
	if (!cuda_part_of(link->name) && !link->off_path && !link->stops_program)
		return standing == STANDING_MAIN && !is_by_hand ? VERDICT_UNCERTAIN
								: VERDICT_NATIVE;
	if (is_extra && (standing < STANDING_MAIN || link->is_delayed))
		return VERDICT_NATIVE;
	// A container's entry point may still set LD_LIBRARY_PATH, and a package add a DLL's
	// folder.
	bool may_be_added = !environment->is_live || library_name_is_dll(link->name);
	enum verdict worst = link->off_path && may_be_added ? VERDICT_UNCERTAIN : VERDICT_NONE;
	return MIN(effect_of_failure(standing, link), worst);
}

// A newer cuda-compat depends on the GPU, and has its own rule.
static bool judge_driver(struct driver driver, bool was_loaded, struct finding *finding)
{
	const struct link *link = finding->link;
	unsigned compat = compat_branch(link->real_path);
	if (strstr(link->real_path, "/stubs/")) {
		finding->kind = FINDING_DRIVER_STUB;
		return true;
	}
	if (compat) {
		finding->kind = FINDING_OLD_COMPAT_DRIVER;
		return driver.cuda && compat < branch_of_cuda(driver.cuda);
	}
	finding->kind = FINDING_SECOND_DRIVER;
	finding->effect = MIN(finding->effect, VERDICT_UNCERTAIN);
	return link->is_second_driver &&
	       !(was_loaded && link->step == STEP_LIBRARY_PATH && !link->is_delayed);
}

static bool may_be_older(const struct link *link)
{
	if (link->release && link->own_release)
		return link->release < link->own_release;
	return known_library(link->name)->must_not_be_older;
}

static bool judge_link(const struct environment *environment, struct driver driver, bool was_loaded,
		       enum standing standing, struct finding *finding)
{
	const struct link *link = finding->link;
	finding->effect = effect_of_failure(standing, link);
	if (link->real_path)
		return judge_driver(driver, was_loaded, finding);
	if (is_missing(link)) {
		finding->kind = FINDING_MISSING_LIBRARY;
		finding->effect = effect_of_absence(environment, standing, finding->file, link);
	} else if (link->is_no_library) {
		finding->kind = FINDING_BROKEN_LIBRARY;
	} else if (link->lacking_symbols) {
		finding->kind = FINDING_MISSING_SYMBOL;
		// Many packages load their wheels' copies by hand, ahead of the system's.
		const struct package *package = host_file_package(finding->file);
		if (link->step == STEP_SYSTEM && link->shadowed)
			finding->effect = MIN(finding->effect, package && package->finds_wheels
								       ? VERDICT_NATIVE
								       : VERDICT_UNCERTAIN);
	} else {
		finding->kind = FINDING_SHADOWED_LIBRARY;
		finding->effect =
			MIN(finding->effect, link->step != STEP_SYSTEM && may_be_older(link)
						     ? VERDICT_UNCERTAIN
						     : VERDICT_NATIVE);
		return link->shadowed;
	}
	return true;
}

void findings_of_links(const struct requirements *requirements, struct driver driver,
		       bool was_loaded, finding_list *findings)
{
	const struct model *model = requirements->model;
	struct scales scales = {.requirements = requirements};
	if (!model->environments.count || !model->knows_builds)
		return;
	binaries_each (file, model)
		map_at(&scales.files, ADDRESS(file->node), (struct burden){.file = file});
	vector_each (environment, &model->environments) {
		AUTO_FREE struct burden *burdens =
			memory_array(environment->links.count, sizeof(*burdens));
		if (!burdens)
			break;
		weigh_links(&scales, environment, burdens);
		for (size_t i = 0; i < environment->links.count; i++) {
			struct finding finding = {.link = &environment->links.items[i],
						  .file = burdens[i].file};
			if (burdens[i].standing && judge_link(environment, driver, was_loaded,
							      burdens[i].standing, &finding))
				vector_add(findings, finding);
		}
	}
	map_release(&scales.files);
}
