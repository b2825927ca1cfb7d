#include "scan/builds/leftovers.h"

struct usage {
	uint32_t majors; // a bit for each
	bool has_framework;
};

struct survey {
	MAP(struct usage) stacks;
	MAP(const struct package *) owners; // by node
};

static uint32_t bit_of(unsigned cuda)
{
	return cuda ? 1U << MIN(cuda / 100, 31U) : 0;
}

static struct usage *usage_of(struct survey *survey, const struct package *package)
{
	return map_at(&survey->stacks, BYTES_IN(package->stack), (struct usage){0});
}

static const struct package *owner_of(const struct survey *survey, const struct node *node)
{
	const struct package *const *owner = map_find(&survey->owners, ADDRESS(node));
	return owner ? *owner : NULL;
}

static void find_usage(const struct model *model, struct survey *survey)
{
	vector_each (each, &model->packages) {
		const struct package *package = *each;
		struct usage *usage =
			package_is_nvidias(package) ? NULL : usage_of(survey, package);
		if (!usage)
			continue;
		usage->majors |= package->linked_cuda | bit_of(package->stated_cuda);
		usage->has_framework |= package->framework && package_cuda(package);
	}
	vector_each (environment, &model->environments)
		vector_each (link, &environment->links) {
			const struct package *loaded = owner_of(survey, link->shadowed ?: link->library ?: link->off_path);
			struct usage *usage =
				loaded && package_is_nvidias(loaded) &&
						!package_is_nvidias(owner_of(survey, link->caller))
					? usage_of(survey, loaded)
					: NULL;
			if (usage)
				usage->majors |= bit_of(loaded->stated_cuda);
		}
}

void leftovers_find(struct model *model)
{
	struct survey survey = {0};
	binaries_each (file, model)
		map_at(&survey.owners, ADDRESS(file->node), host_file_package(file));
	find_usage(model, &survey);
	vector_each (each, &model->packages) {
		struct package *package = *each;
		const struct usage *usage = usage_of(&survey, package);
		package->is_left_over = package_is_nvidias(package) && package->stack && usage &&
					package->stated_cuda && usage->has_framework &&
					!(usage->majors & bit_of(package->stated_cuda));
	}
	binaries_each (file, model)
		if (host_file_package(file) && host_file_package(file)->is_left_over)
			names_add(&model->left_over, ADDRESS(file->node));
	map_release(&survey.stacks);
	map_release(&survey.owners);
}
