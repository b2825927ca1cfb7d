#include "model/dependency.h"

#include "fatbin/entry.h"

// "==2.5.1" and no more: "==2.7.0+cu128" is not on PyPI.
static unsigned pinned_release(struct bytes rest)
{
	uint64_t major = 0;
	uint64_t minor = 0;
	uint64_t patch = 0;
	if (!(bytes_take(&rest, "===") || bytes_take(&rest, "==")) ||
	    !bytes_take_number(&rest, &major) || !bytes_take(&rest, ".") ||
	    !bytes_take_number(&rest, &minor))
		return 0;
	if (bytes_take(&rest, ".") && !bytes_take(&rest, "*"))
		bytes_take_number(&rest, &patch);
	return rest.size || major > 99 || minor > 99 ? 0 : (unsigned)VERSION(major, minor);
}

void dependency_add(struct dependency **first, struct bytes requirement, struct bytes marker)
{
	struct dependency *added =
		memory_array(1, sizeof(*added) + requirement.size + marker.size + 2);
	if (!added)
		return;
	// Tools write "torch ==2.3.1" and "torch (==2.3.1)" for the same thing.
	char *end = added->requirement;
	for (size_t i = 0; i < requirement.size; i++)
		if (!strchr(" \t()", requirement.data[i]))
			*end++ = (char)requirement.data[i];
	added->marker = memcpy(end + 1, marker.data, marker.size);
	const char *text = added->requirement;
	added->framework =
		framework_of_project(bytes_slice(bytes_of(text), 0, strcspn(text, "[<>=!~@")));
	added->release = pinned_release(bytes_of(text + strcspn(text, "<>=!~@")));
	while (*first)
		first = &(*first)->next;
	if (added->framework)
		*first = added;
	else
		free(added);
}

void dependencies_release(struct dependency **first)
{
	for (struct dependency *next; *first; *first = next) {
		next = (*first)->next;
		free(*first);
	}
}

static struct bytes take_before(struct bytes *rest, const char *separator)
{
	struct bytes part = bytes_slice(*rest, 0, bytes_find(*rest, bytes_of(separator)));
	*rest = bytes_from(*rest, part.size + strlen(separator));
	return part;
}

static bool has(struct bytes text, const char *part)
{
	return bytes_find(text, bytes_of(part)) != NOT_FOUND;
}

static bool leaves_out_linux(struct bytes comparison)
{
	static const char *const facts[][2] = {{"platform_system", "Linux"},
					       {"sys_platform", "linux"},
					       {"os_name", "posix"},
					       {"platform_machine", "x86_64"}};
	array_each (fact, facts)
		if (has(comparison, (*fact)[0]))
			return has(comparison, (*fact)[1]) ==
			       (has(comparison, "!=") || has(comparison, "not in"));
	return false;
}

// Brackets are ignored, which errs towards yes.
bool dependency_may_hold_on_linux(const struct dependency *dependency)
{
	struct bytes alternatives = bytes_of(dependency->marker);
	bool may_hold;
	do {
		may_hold = true;
		for (struct bytes all = take_before(&alternatives, " or "); all.size;)
			may_hold &= !leaves_out_linux(take_before(&all, " and "));
	} while (!may_hold && alternatives.size);
	return may_hold;
}

void dependencies_encode(const struct dependency *first, struct buffer *into)
{
	for (const struct dependency *one = first; one; one = one->next)
		buffer_printf(into, "%s%s%s%s", one == first ? "" : "; ", one->requirement,
			      *one->marker ? " if " : "", one->marker);
}

void dependencies_decode(struct bytes text, struct dependency **first)
{
	for (size_t i = 0; text.size && i < MOST_DEPENDENCIES; i++) {
		struct bytes marker = take_before(&text, "; ");
		struct bytes requirement = take_before(&marker, " if ");
		dependency_add(first, requirement, marker);
	}
}
