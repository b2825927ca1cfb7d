#include <errno.h>

#include "base/system_file.h"
#include "base/windows/win32.h"

#define LARGEST_TRANSFER (16 * MIB)

struct file open_path(const char *path, DWORD access, DWORD disposition, DWORD flags)
{
	DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
	wchar_t *wide = long_path_from(path);
	HANDLE handle =
		wide ? CreateFileW(wide, access, sharing, NULL, disposition, flags, NULL) : NULL;
	DWORD code = GetLastError();
	free(wide);
	SetLastError(code);
	return file_of_handle(handle);
}

// A file that passed for another would not be read. ReFS has longer numbers than the old call
// gives, and some network drives give none.
static void identify(const struct file *file, const BY_HANDLE_FILE_INFORMATION *info,
		     struct file_status *status)
{
	FILE_ID_INFO id;
	status->device = info->dwVolumeSerialNumber;
	status->inode = (uint64_t)info->nFileIndexHigh << 32 | info->nFileIndexLow;
	if (!status->inode || status->inode == UINT64_MAX) {
		AUTO_FREE char *path = path_of_open_file(file);
		status->inode = bytes_hash(bytes_of(path ? path : ""));
	}
	if (GetFileInformationByHandleEx(handle_of(file->descriptor), FileIdInfo, &id, sizeof(id)))
		status->device ^= bytes_hash((struct bytes){(const uint8_t *)&id, sizeof(id)});
}

bool file_examine(const struct file *file, struct file_status *status, struct error *error)
{
	BY_HANDLE_FILE_INFORMATION info;
	*status = (struct file_status){.type = FILE_OTHER};
	if (GetFileType(handle_of(file->descriptor)) != FILE_TYPE_DISK)
		return true;
	if (!GetFileInformationByHandle(handle_of(file->descriptor), &info))
		return fail_windows(error, "cannot examine");
	FILETIME written = info.ftLastWriteTime;
	uint64_t ticks = (uint64_t)written.dwHighDateTime << 32 | written.dwLowDateTime;
	status->type =
		info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FILE_DIRECTORY : FILE_REGULAR;
	status->size = (uint64_t)info.nFileSizeHigh << 32 | info.nFileSizeLow;
	status->modified_ns = (int64_t)(ticks * 100);
	identify(file, &info, status);
	return true;
}

// Merely opening a pipe would use it up, and opening a port may wait.
static bool is_device(const char *path)
{
	AUTO_FREE wchar_t *wide = long_path_from(path);
	return wide && is_device_path(wide);
}

static bool open_with(const char *path, DWORD access, struct file *file, struct error *error)
{
	struct file opened = open_path(path, access, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
	if (!opened.is_open)
		return fail_windows(error, "cannot open");
	if (!file_examine(&opened, &opened.status, error)) {
		file_close(&opened);
		return false;
	}
	*file = opened;
	return true;
}

bool file_status(const char *path, struct file_status *status, bool *missing, struct error *error)
{
	AUTO_FILE file = {.status = {.type = FILE_OTHER, .inode = bytes_hash(bytes_of(path))}};
	errno = 0;
	bool found = is_device(path) || open_with(path, 0, &file, error);
	if (missing)
		*missing = !found && (errno == ENOENT || errno == ENOTDIR || errno == ELOOP);
	if (found)
		*status = file.status;
	return found;
}

bool file_is_readable(const char *path, enum file_type type)
{
	AUTO_FILE file = {0};
	struct error ignored;
	return !is_device(path) && open_with(path, GENERIC_READ, &file, &ignored) &&
	       file.status.type == type;
}

bool file_exists(const char *path)
{
	AUTO_FREE wchar_t *wide = long_path_from(path);
	return wide &&
	       (is_device_path(wide) || GetFileAttributesW(wide) != INVALID_FILE_ATTRIBUTES);
}

bool file_open(const char *path, struct file *file, struct error *error)
{
	return open_with(path, GENERIC_READ, file, error);
}

bool file_open_regular(const char *path, struct file *file, struct error *error)
{
	if (!is_device(path)) {
		if (!file_open(path, file, error))
			return false;
		if (file->status.type == FILE_REGULAR)
			return true;
		file_close(file);
	}
	return fail(error, ERROR_IO, NO_OFFSET, "not a regular file");
}

struct file file_standard_input(void)
{
	struct file input = file_of_handle(GetStdHandle(STD_INPUT_HANDLE));
	input.is_open = false; // not ours to close
	return input;
}

void file_close(struct file *file)
{
	if (file->is_open)
		CloseHandle(handle_of(file->descriptor));
	file->is_open = false;
}

static bool read_some(const struct file *file, OVERLAPPED *where, void *into, size_t capacity,
		      size_t *got)
{
	DWORD count = 0;
	bool has_read = ReadFile(handle_of(file->descriptor), into,
				 (DWORD)MIN(capacity, LARGEST_TRANSFER), &count, where);
	*got = count;
	return has_read || GetLastError() == ERROR_HANDLE_EOF ||
	       GetLastError() == ERROR_BROKEN_PIPE || failed_in_windows();
}

bool file_read_at(const struct file *file, uint64_t offset, void *into, size_t capacity,
		  size_t *got)
{
	OVERLAPPED where = {.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
	return read_some(file, &where, into, capacity, got);
}

bool file_pull(void *file, void *into, size_t capacity, size_t *got, struct error *error)
{
	HANDLE handle = handle_of(((struct file *)file)->descriptor);
	// An empty write to a pipe is an empty read, and not its end.
	do
		if (!read_some(file, NULL, into, capacity, got))
			return fail_system(error, NO_OFFSET, "cannot read");
	while (capacity && !*got && PeekNamedPipe(handle, NULL, 0, NULL, NULL, NULL));
	return true;
}

// Its maker sets a pipe's size.
void file_widen_pipe(const struct file *file UNUSED)
{
}

// Windows takes such advice only when a file is opened.
void file_expect_hops(const struct file *file UNUSED, bool hopping UNUSED)
{
}

bool file_seek(const struct file *file, uint64_t offset)
{
	LARGE_INTEGER position = {.QuadPart = (LONGLONG)offset};
	return SetFilePointerEx(handle_of(file->descriptor), position, NULL, FILE_BEGIN) ||
	       failed_in_windows();
}

bool descriptor_write(int descriptor, struct bytes bytes)
{
	for (DWORD written = 0; bytes.size; bytes = bytes_from(bytes, written))
		if (!WriteFile(handle_of(descriptor), bytes.data,
			       (DWORD)MIN(bytes.size, LARGEST_TRANSFER), &written, NULL))
			return failed_in_windows();
	return true;
}

// Other reparse points are plain files: OneDrive's, and those that are compressed or deduplicated.
static enum file_type type_of_entry(const WIN32_FIND_DATAW *entry)
{
	if (entry->dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) {
		if (entry->dwReserved0 == IO_REPARSE_TAG_SYMLINK ||
		    entry->dwReserved0 == IO_REPARSE_TAG_MOUNT_POINT)
			return FILE_LINK;
		if (entry->dwReserved0 == IO_REPARSE_TAG_APPEXECLINK ||
		    entry->dwReserved0 == IO_REPARSE_TAG_AF_UNIX)
			return FILE_OTHER;
	}
	return entry->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FILE_DIRECTORY : FILE_REGULAR;
}

static bool read_entries(HANDLE search, WIN32_FIND_DATAW *entry, directory_listing *listing,
			 struct error *error)
{
	do {
		if (wcscmp(entry->cFileName, L".") == 0 || wcscmp(entry->cFileName, L"..") == 0)
			continue;
		struct directory_entry listed = {narrow_from(entry->cFileName),
						 type_of_entry(entry)};
		if (!listed.name || !vector_add(listing, listed)) {
			free(listed.name);
			return fail_memory(error);
		}
	} while (FindNextFileW(search, entry));
	return GetLastError() == ERROR_NO_MORE_FILES || fail_windows(error, "cannot list");
}

bool directory_read(const char *path, directory_listing *listing, struct error *error)
{
	AUTO_FREE char *everything = path_join(path, "*");
	if (!everything)
		return fail_memory(error);
	AUTO_FREE wchar_t *pattern = long_path_from(everything);
	WIN32_FIND_DATAW entry;
	HANDLE search = pattern ? FindFirstFileW(pattern, &entry) : INVALID_HANDLE_VALUE;
	// The root of an empty drive has not even a ".".
	if (search == INVALID_HANDLE_VALUE)
		return GetLastError() == ERROR_FILE_NOT_FOUND || fail_windows(error, "cannot list");
	bool listed = read_entries(search, &entry, listing, error);
	FindClose(search);
	return listed;
}

bool directory_make(const char *path)
{
	AUTO_FREE wchar_t *wide = long_path_from(path);
	if (wide && !is_device_path(wide) && CreateDirectoryW(wide, NULL))
		return true;
	if (wide && is_device_path(wide))
		SetLastError(ERROR_DIRECTORY);
	failed_in_windows();
	int code = errno;
	bool is_there = file_is_readable(path, FILE_DIRECTORY);
	errno = code;
	return is_there;
}
