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
	added->project = project_name(bytes_slice(bytes_of(text), 0, strcspn(text, "[<>=!~@")));
	added->framework = framework_of_project(added->project.text);
	added->release = pinned_release(bytes_of(text + strcspn(text, "<>=!~@")));
	while (*first)
		first = &(*first)->next;
	if (added->framework && stem_is_any(added->project.text, added->framework->projects))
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

static bool leaves_out(struct bytes comparison, bool is_windows, bool is_arm)
{
	const char *facts[][2] = {{"platform_system", is_windows ? "Windows" : "Linux"},
				  {"sys_platform", is_windows ? "win32" : "linux"},
				  {"os_name", is_windows ? "nt" : "posix"},
				  {"platform_machine", is_arm	    ? "aarch64"
						       : is_windows ? "AMD64"
								    : "x86_64"}};
	array_each (fact, facts)
		if (has(comparison, (*fact)[0]))
			return has(comparison, (*fact)[1]) ==
			       (has(comparison, "!=") || has(comparison, "not in"));
	return false;
}

// Brackets are ignored, which errs towards yes.
bool dependency_may_hold(const struct dependency *dependency, enum binary_format format,
			 enum cpu cpu)
{
	struct bytes alternatives = bytes_of(dependency->marker);
	bool may_hold;
	do {
		may_hold = true;
		for (struct bytes all = take_before(&alternatives, " or "); all.size;)
			may_hold &= !leaves_out(take_before(&all, " and "), format == BINARY_PE,
						!cpu_is_x86(cpu));
	} while (!may_hold && alternatives.size);
	return may_hold;
}

// The numbers of a release: "2.8.0a0+git1" is 2.8.0.
struct release {
	uint64_t numbers[4];
	size_t count;
	bool is_pattern; // ".*" follows
};

static struct release release_of(struct bytes text)
{
	struct release release = {0};
	while (release.count < COUNT_OF(release.numbers) &&
	       (!release.count || bytes_take(&text, ".")) &&
	       bytes_take_number(&text, &release.numbers[release.count]))
		release.count++;
	release.is_pattern = bytes_take(&text, "*");
	return release;
}

static int compare_releases(const struct release *a, const struct release *b, size_t count)
{
	int order = 0;
	for (size_t i = 0; i < count && !order; i++)
		order = COMPARE(a->numbers[i], b->numbers[i]);
	return order;
}

// What is not understood is taken as met.
static bool meets(const struct release *have, struct bytes clause)
{
	size_t length = 0;
	while (length < clause.size && strchr("<>=!~", clause.data[length]))
		length++;
	struct bytes sign = bytes_slice(clause, 0, length);
	struct release wanted = release_of(bytes_from(clause, length));
	int order = compare_releases(have, &wanted,
				     wanted.is_pattern ? wanted.count : COUNT_OF(wanted.numbers));
	if (!wanted.count || !have->count)
		return true;
	if (has(sign, "~"))
		return order >= 0 && !compare_releases(have, &wanted, wanted.count - 1);
	if (has(sign, "!"))
		return order != 0;
	return order ? has(sign, order < 0 ? "<" : ">") : has(sign, "=");
}

bool dependency_accepts(const struct dependency *dependency, const char *version)
{
	struct release have = release_of(bytes_of(version));
	const char *text = dependency->requirement;
	for (struct bytes rest = bytes_of(strchr(text, '@') ? "" : text + strcspn(text, "<>=!~"));
	     rest.size;)
		if (!meets(&have, bytes_split(&rest, ',')))
			return false;
	return true;
}

unsigned release_number(const char *version)
{
	struct release release = release_of(bytes_of(version));
	return (unsigned)VERSION(MIN(release.numbers[0], 9999), MIN(release.numbers[1], 99));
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
