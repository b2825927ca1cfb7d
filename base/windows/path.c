#include "base/windows/win32.h"

#define LONG_MARK "//?/"
#define LONG_NETWORK_MARK "//?/UNC/"

static bool has_drive(const char *path)
{
	return is_letter(path[0]) && path[1] == ':';
}

size_t path_root_length(const char *path)
{
	if (has_drive(path))
		return 2U + (path[2] == '/');
	if (!text_starts_with(path, "//"))
		return path[0] == '/';
	// "//?/C:/" has the shape of "//host/share/".
	struct bytes rest = bytes_of(path);
	if (!bytes_take(&rest, LONG_NETWORK_MARK))
		bytes_take(&rest, "//");
	bytes_split(&rest, '/');
	bytes_split(&rest, '/');
	return strlen(path) - rest.size;
}

bool path_is_remote(const char *path)
{
	// "\??\" is the kernel's own way to any device.
	return strspn(path, "/\\") >= 2 || (strspn(path, "/\\") == 1 && path[1] == '?');
}

void path_normalise(char *path)
{
	for (char *at = path; (at = strchr(at, '\\'));)
		*at = '/';
}

static bool is_device_name(struct bytes name)
{
	static const char *const devices[] = {
		"con",	   "prn",      "aux",	   "nul",      "conin$",
		"conout$", "com[0-9]", "lpt[0-9]", "com[¹²³]", "lpt[¹²³]",
	};
	char stem[sizeof("conout$")] = "";
	name = text_trim(bytes_until(name, '.'));
	for (size_t i = 0; name.size < sizeof(stem) && i < name.size; i++)
		stem[i] = to_lower(name.data[i]);
	array_each (device, devices)
		if (text_matches(*device, stem))
			return true;
	return false;
}

void file_name_make_ordinary(struct buffer *name)
{
	for (size_t at = 0; at < name->size; at++)
		if (strchr(at + 1 < name->size ? "\\:*?\"<>|" : "\\:*?\"<>|. ", name->data[at]))
			name->data[at] = '_';
	if (is_device_name(buffer_view(name)) && buffer_add_char(name, '_')) {
		memmove(name->data + 1, name->data, name->size - 1);
		name->data[0] = '_';
	}
}

wchar_t *full_path_from(const char *path)
{
	AUTO_FREE wchar_t *wide = wide_from(bytes_of(path));
	DWORD size = wide ? GetFullPathNameW(wide, 0, NULL, NULL) : 0;
	wchar_t *full = size ? memory_array(size, sizeof(*full)) : NULL;
	if (full)
		GetFullPathNameW(wide, size, full, NULL);
	return full;
}

bool is_device_path(const wchar_t *path)
{
	return wcsncmp(path, L"\\\\.\\", 4) == 0;
}

wchar_t *long_path_from(const char *path)
{
	AUTO_FREE wchar_t *full = full_path_from(path);
	if (!full)
		return NULL;
	bool is_marked = is_device_path(full) || wcsncmp(full, L"\\\\?\\", 4) == 0;
	bool is_network = !is_marked && full[0] == '\\';
	const wchar_t *mark = is_marked ? L"" : is_network ? L"\\\\?\\UNC" : L"\\\\?\\";
	wchar_t *marked = memory_array(wcslen(mark) + wcslen(full) + 1, sizeof(*marked));
	if (!marked)
		return NULL;
	wcscat(wcscpy(marked, mark), full + is_network);
	// Past the drive, a colon names a stream. To us it names a member of a package.
	const wchar_t *colon = wcsrchr(marked, ':');
	if (!colon || (size_t)(colon - marked) < strlen(LONG_MARK "C:"))
		return marked;
	free(marked);
	SetLastError(ERROR_INVALID_NAME);
	return NULL;
}

char *path_from_wide(const wchar_t *path)
{
	AUTO_FREE char *narrow = path ? narrow_from(path) : NULL;
	if (!narrow)
		return NULL;
	path_normalise(narrow);
	if (text_starts_with(narrow, LONG_NETWORK_MARK))
		return string_printf("//%s", narrow + strlen(LONG_NETWORK_MARK));
	bool is_marked =
		text_starts_with(narrow, LONG_MARK) && has_drive(narrow + strlen(LONG_MARK));
	return string_from(bytes_of(narrow + (is_marked ? strlen(LONG_MARK) : 0)));
}

char *path_absolute(const char *path)
{
	AUTO_FREE wchar_t *full = full_path_from(path);
	return full ? path_from_wide(full) : string_from(bytes_of(path));
}

char *path_of_open_file(const struct file *file)
{
	HANDLE handle = handle_of(file->descriptor);
	DWORD size = file->is_open ? GetFinalPathNameByHandleW(handle, NULL, 0, 0) : 0;
	AUTO_FREE wchar_t *wide = size ? memory_array(size + 1, sizeof(*wide)) : NULL;
	DWORD length = wide ? GetFinalPathNameByHandleW(handle, wide, size + 1, 0) : 0;
	return length && length <= size ? path_from_wide(wide) : NULL;
}

char *path_resolved(const char *path)
{
	AUTO_FILE file = open_path(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
	char *resolved = path_of_open_file(&file);
	return resolved ? resolved : path_absolute(path);
}

// Windows follows links itself, and nothing asks about those of another system's tree.
char *path_link_target(const char *path UNUSED)
{
	return NULL;
}
