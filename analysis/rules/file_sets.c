#include "analysis/rules/file_sets.h"

#include "base/text.h"
#include "known/cuda_releases.h"

// A part of a place that names a GPU or a CUDA version.
struct mark {
	size_t from, to;
	uint32_t number;
	bool has_minor;
};

struct tallied_set {
	size_t first_variant;
	bool has_several;
	size_t number; // in the table, once it has one
};

struct finder {
	struct requirements *requirements;
	MAP(struct tallied_set) sets;
	struct names variant_keys;
	struct buffer key;
};

static bool take_joint(struct bytes *rest)
{
	return bytes_take(rest, "_") || bytes_take(rest, "-");
}

// sm90, sm_100a, compute_80, cc86.
static bool take_gpu(struct bytes *rest, struct mark *mark)
{
	struct target target;
	if (!text_take_any_case(rest, "sm") && !text_take_any_case(rest, "compute") &&
	    !text_take_any_case(rest, "cc"))
		return false;
	take_joint(rest);
	if (!target_take_number(rest, &target) || target.sm < 20 || target.sm > 999)
		return false;
	mark->number = target.sm;
	return true;
}

// cuda118, cuda_v12, cuda-12.4, cu12, cuda12x.
static bool take_cuda(struct bytes *rest, struct mark *mark)
{
	uint64_t digits = 0;
	if (!text_take_any_case(rest, "cuda") && !text_take_any_case(rest, "cu"))
		return false;
	take_joint(rest);
	text_take_any_case(rest, "v");
	if (!bytes_take_number(rest, &digits) || digits < 8 || digits > 999)
		return false;
	mark->has_minor = digits > 31;
	mark->number = (uint32_t)(mark->has_minor ? VERSION(digits / 10, digits % 10)
						  : VERSION(digits, 0));
	while (is_digit(bytes_u8(*rest, 1)) && (bytes_take(rest, ".") || take_joint(rest))) {
		bytes_take_number(rest, &digits);
		mark->number += mark->has_minor ? 0 : (uint32_t)MIN(digits, 99);
		mark->has_minor = true;
	}
	text_take_any_case(rest, "x");
	return true;
}

// _75_C: a bare number names a GPU only if the file has code for that one.
static bool take_own_target(const struct host_file *file, struct bytes *rest, struct mark *mark)
{
	uint64_t number;
	if (!file || !bytes_take_number(rest, &number) || number < 30)
		return false;
	mark->number = (uint32_t)number;
	vector_each (entry, &file->entries)
		if (entry->target.sm == number)
			return true;
	return false;
}

static bool take_mark(const struct host_file *file, enum set_kind kind, uint8_t before,
		      struct bytes *rest, struct mark *mark)
{
	if (kind == SET_BY_CUDA)
		return take_cuda(rest, mark);
	return is_digit(bytes_u8(*rest, 0))
		       ? (before == '_' || before == '/') && take_own_target(file, rest, mark)
		       : take_gpu(rest, mark);
}

// The next mark from `mark->to` on.
static bool next_mark(const struct host_file *file, const char *place, enum set_kind kind,
		      struct mark *mark)
{
	struct bytes all = bytes_of(place);
	for (size_t at = mark->to; at < all.size; at++) {
		struct bytes rest = bytes_from(all, at);
		if ((at && is_letter(place[at - 1])) ||
		    !take_mark(file, kind, bytes_u8(all, at - 1), &rest, mark) ||
		    is_letter(bytes_u8(rest, 0)))
			continue;
		mark->from = at;
		mark->to = all.size - rest.size;
		return true;
	}
	return false;
}

void describe_without_cuda_version(const char *place, struct buffer *into)
{
	size_t from = 0;
	for (struct mark mark = {0}; next_mark(NULL, place, SET_BY_CUDA, &mark); from = mark.to)
		buffer_printf(into, "%.*s*", (int)(mark.from - from), place + from);
	buffer_add(into, place + from);
}

// A set lies within one build, or else within one archive or operand.
static void start_key(struct finder *finder, const struct host_file *file, enum reason reason)
{
	const struct node *around =
		file->node->kind == NODE_MEMBER ? file->node->parent : host_file_operand(file);
	uintptr_t scope[] = {(uintptr_t)(file->build ? file->build : around), reason};
	finder->key.size = 0;
	buffer_append(&finder->key, BYTES_IN(scope));
}

// The key so far names the set; with `variant` after it, the file's part of the set. The first
// pass only counts variants, and the second places the file if there are several.
static void join(struct finder *finder, struct bytes variant, struct set_place place,
		 struct set_place *into)
{
	size_t set_bytes = finder->key.size;
	buffer_append(&finder->key, variant);
	place.variant = names_number(&finder->variant_keys, buffer_view(&finder->key));
	struct tallied_set *set =
		map_at(&finder->sets, bytes_slice(buffer_view(&finder->key), 0, set_bytes),
		       (struct tallied_set){.first_variant = place.variant});
	if (!set || place.variant == SIZE_MAX)
		return;
	set->has_several |= place.variant != set->first_variant;
	if (!into || into->set || !set->has_several)
		return;
	set->number = set->number ? set->number : ++finder->requirements->sets;
	place.set = set->number;
	*into = place;
}

static void join_by_name(struct finder *finder, struct file_requirements *needs, enum set_kind kind,
			 bool places)
{
	struct bytes place = bytes_of(needs->file->place);
	enum reason reason = kind == SET_BY_GPU ? REASON_NAMED_FOR_GPU : REASON_CUDA_COPY;
	for (struct mark mark = {0}; next_mark(needs->file, needs->file->place, kind, &mark);) {
		start_key(finder, needs->file, reason);
		buffer_append(&finder->key, bytes_slice(place, 0, mark.from));
		buffer_add_char(&finder->key, '\0');
		// A folder counts as a whole, whatever files it holds.
		buffer_append(&finder->key, bytes_until(bytes_from(place, mark.to), '/'));
		buffer_add_char(&finder->key, '\0');
		join(finder, bytes_slice(place, mark.from, mark.to - mark.from),
		     (struct set_place){
			     .reason = reason, .number = mark.number, .has_minor = mark.has_minor},
		     places ? &needs->sets[kind] : NULL);
	}
}

// Those of one build are one set; outside a build, those of one folder.
static void join_bare_cubins(struct finder *finder, struct file_requirements *needs, bool places)
{
	const struct host_file *file = needs->file;
	start_key(finder, file, REASON_BARE_CUBIN);
	buffer_append(&finder->key, file->build ? LITERAL("") : path_folder(file->place));
	join(finder, ADDRESS(file), (struct set_place){.reason = REASON_BARE_CUBIN},
	     places ? &needs->sets[SET_BY_GPU] : NULL);
}

void file_sets_find(struct requirements *requirements)
{
	struct finder finder = {.requirements = requirements};
	for (int pass = 0; pass < 2; pass++)
		vector_each (needs, &requirements->files) {
			if (needs->reason != REASON_ALONE || !needs->file->place)
				continue;
			if (host_file_is_bare_cubin(needs->file))
				join_bare_cubins(&finder, needs, pass);
			join_by_name(&finder, needs, SET_BY_GPU, pass);
			join_by_name(&finder, needs, SET_BY_CUDA, pass);
		}
	requirements->variants = finder.variant_keys.all.count;
	names_release(&finder.variant_keys);
	map_release(&finder.sets);
	buffer_release(&finder.key);
}

// The lower, the better; UINT32_MAX if the package would not take it.
static uint32_t distance_from_wanted(const struct package *package, const struct set_place *copy)
{
	const struct copy_picker *picker = copy_picker_of(package->project.text);
	unsigned wanted = package->chosen_cuda ?: package_cuda(package->base);
	bool takes_nearest = picker && !package->chosen_cuda &&
			     release_number(package->version) >= picker->takes_nearest_from;
	if (copy->number / 100 != wanted / 100)
		return UINT32_MAX;
	if (!copy->has_minor || !package->base->states_minor || copy->number == wanted)
		return 0;
	if (!takes_nearest)
		return UINT32_MAX;
	return copy->number < wanted ? wanted - copy->number : copy->number;
}

enum copy_fate copy_fate_of(const struct requirements *requirements,
			    const struct file_requirements *needs)
{
	const struct package *package = host_file_package(needs->file);
	const struct set_place *own = &needs->sets[SET_BY_CUDA];
	uint32_t best = UINT32_MAX;
	if (!own->set || !package || !package->base || !package_cuda(package->base))
		return COPY_MAY_BE_TAKEN;
	vector_each (index, &requirements->builds.items[needs->build].files) {
		const struct set_place *other =
			&requirements->files.items[*index].sets[SET_BY_CUDA];
		if (other->set == own->set)
			best = MIN(best, distance_from_wanted(package, other));
	}
	if (best == UINT32_MAX)
		return COPY_NONE_FITS;
	return distance_from_wanted(package, own) == best ? COPY_MAY_BE_TAKEN : COPY_PASSED_OVER;
}
