// Says what a file is that is named as a package, and is none: a failed download, mostly.
#include "base/text.h"
#include "scan/walk/visit.h"

#define SHORTEST_HEADER 512 // a tar's; every other format is known from fewer bytes

static bool has_suffix(const char *name, const char *const *suffixes)
{
	words_each (suffix, suffixes)
		if (text_ends_with(name, *suffix))
			return true;
	return false;
}

static bool is_named_as_package(const char *path)
{
	static const char *const suffixes[] = {
		".whl",	    ".conda",	".zip",	     ".tar",	".tar.gz", ".tar.bz2", ".tar.xz",
		".tar.zst", ".tar.lz4", ".tar.lzma", ".tar.lz", ".tar.Z",  ".tgz",     ".tbz2",
		".txz",	    ".deb",	".rpm",	     ".7z",	".nupkg",  ".sif",     NULL};
	// macOS leaves the attributes of each file in another of nearly the same name.
	return has_suffix(path, suffixes) && !text_starts_with(path_base_name(path), "._");
}

static bool is_named_as_binary(const char *path)
{
	return library_name_parse(path).form ||
	       has_suffix(path, WORDS(".o", ".exe", ".cubin", ".fatbin", ".ptx"));
}

bool is_named_as_module(const char *path)
{
	return library_name_parse(path).form == NAME_MODULE;
}

static bool is_named_as_requirements(const char *name)
{
	words_each (glob, WORDS("*requirements*.txt", "*requirements*.in", "pylock*.toml",
				"uv.lock", "pyproject.toml"))
		if (text_matches(*glob, name))
			return true;
	return false;
}

static bool is_web_page(struct bytes head)
{
	static const char *const starts[] = {"<!doctype html", "<html", "<head", "<body"};
	bytes_take(&head, "\xef\xbb\xbf");
	head = text_trim(head);
	array_each (start, starts)
		if (text_take_any_case(&head, *start))
			return true;
	return false;
}

static const char *describe(struct bytes head)
{
	struct bytes text = text_trim(head);
	if (!head.size)
		return "it is empty";
	if (bytes_leading_zeros(head) == head.size)
		return "it starts with nothing but zeros";
	if (bytes_starts_with(text, LITERAL("<?xml")) || bytes_starts_with(text, LITERAL("{\"")))
		return "it is XML or JSON, as a server's refusal is";
	return head.size < SHORTEST_HEADER ? "it is cut short, or is something else"
					   : "its first bytes are those of no archive";
}

bool download_check(const struct node *node, bool named_by_user, struct bytes head,
		    struct error *error)
{
	bool is_package = is_named_as_package(node->name);
	bool is_piped = node->kind == NODE_STREAM;
	if (bytes_starts_with(head, LITERAL("version https://git-lfs.github.com/spec/")) &&
	    (is_package || named_by_user || is_named_as_binary(node->name)))
		return fail_curable(error, REMEDY_FETCH_LFS, ERROR_DAMAGED, NO_OFFSET,
				    "it is a Git LFS pointer, not the file itself");
	if (named_by_user && is_named_as_requirements(path_base_name(node->name)))
		return fail_curable(error, REMEDY_GIVE_WITH_R, ERROR_UNSUPPORTED, NO_OFFSET,
				    "it lists packages");
	if (named_by_user && (bytes_u16(head, 0) == 0xfeff || bytes_u16(head, 0) == 0xfffe))
		return fail_curable(error, REMEDY_SAVE_DIRECTLY, ERROR_UNSUPPORTED, NO_OFFSET,
				    "it is UTF-16 text, as PowerShell's > writes");
	// One for macOS is no fault.
	if (is_named_as_module(node->name) &&
	    (bytes_leading_zeros(head) == head.size || is_web_page(head)))
		return fail_curable(error, REMEDY_DOWNLOAD, ERROR_DAMAGED, NO_OFFSET,
				    "it is named as a Python module, but %s", describe(head));
	bool is_baseline = named_by_user && text_ends_with(node->name, ".snapshot");
	if ((is_package || is_piped || is_baseline ||
	     (named_by_user && is_named_as_binary(node->name))) &&
	    is_web_page(head))
		return fail_curable(error, REMEDY_DOWNLOAD, ERROR_DAMAGED, NO_OFFSET,
				    "it is a web page (HTML), not a package");
	// Packages hold stand-ins for packages, as data for their own tests.
	bool may_be_data = node->kind == NODE_MEMBER && !named_by_user &&
			   !text_ends_with(node->name, ".whl") &&
			   !text_ends_with(node->name, ".conda");
	if ((!is_package && !is_baseline) || may_be_data)
		return true;
	return fail_curable(error, REMEDY_DOWNLOAD, ERROR_DAMAGED, NO_OFFSET,
			    "it is named as a %s, but %s", is_package ? "package" : "snapshot",
			    describe(head));
}
