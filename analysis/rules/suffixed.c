#include "analysis/rules/suffixed.h"

#include "analysis/rules/container_rules.h"

// Plain kernels are a sliver of a build below one container in so many. xformers 0.0.29, which is
// sound, has one in five.
#define SLIVER_RATIO 8

static bool is_own(const struct file_requirements *needs, const struct requirement *row)
{
	enum role role = role_of(container_reason(needs, row));
	return !row->shape.is_nvidias && (role == ROLE_REQUIRED || role == ROLE_LINK_INPUT);
}

static bool is_own_plain(const struct file_requirements *needs, const struct requirement *row)
{
	return !container_has_only_suffixed(needs, row) && is_own(needs, row);
}

static bool is_own_suffixed(const struct file_requirements *needs, const struct requirement *row)
{
	return container_has_only_suffixed(needs, row) && is_own(needs, row);
}

static size_t count_suffixed(const struct file_requirements *needs)
{
	size_t count = 0;
	vector_each (row, &needs->rows)
		count += is_own_suffixed(needs, row) ? row->containers.count : 0;
	return count;
}

typedef VECTOR(struct file_requirements *) needs_list;

// One stray source file excuses no more than one other.
static bool plain_outweighs(struct wants *wants, const needs_list *own, size_t suffixed)
{
	size_t enough = MAX(MIN(suffixed, 2), (suffixed + SLIVER_RATIO - 2) / (SLIVER_RATIO - 1));
	size_t plain = 0;
	vector_each (needs, own)
		if (plain < enough && !host_file_is_bare_cubin((*needs)->file))
			plain += file_count_with_kernels(wants, *needs, is_own_plain,
							 enough - plain);
	return plain >= enough;
}

static bool has_enough_plain_code(struct wants *wants, const needs_list *own)
{
	size_t at_most = 0;
	size_t with_kernels = 0;
	vector_each (needs, own)
		at_most += count_suffixed(*needs);
	if (plain_outweighs(wants, own, at_most))
		return true;
	vector_each (needs, own)
		with_kernels += file_count_with_kernels(wants, *needs, is_own_suffixed, SIZE_MAX);
	return plain_outweighs(wants, own, with_kernels);
}

void suffixed_weigh(struct requirements *requirements, struct wants *wants)
{
	vector_each (build, &requirements->builds) {
		AUTO_FREE needs_list own = {0};
		vector_each (index, &build->files) {
			struct file_requirements *needs = &requirements->files.items[*index];
			if (needs->reason == REASON_ALONE && !needs->library.is_nvidias)
				vector_add(&own, needs);
		}
		build->has_enough_plain_code = has_enough_plain_code(wants, &own);
		vector_each (needs, &own)
			(*needs)->traits.has_enough_plain_code =
				build->has_enough_plain_code && count_suffixed(*needs) &&
				file_count_with_kernels(wants, *needs, is_own_plain, 1);
	}
}

bool file_has_suffixed_kernels(const struct file_requirements *needs, struct wants *wants)
{
	return file_count_with_kernels(wants, needs, is_own_suffixed, 1);
}
