#include "base/new_file.h"

#include <errno.h>
#include <stdio.h>

#include "base/environment.h"
#include "base/system_file.h"
#include "base/temporary.h"
#include "base/windows/win32.h"

void file_remove(const char *path)
{
	AUTO_FREE wchar_t *wide = long_path_from(path);
	if (wide)
		DeleteFileW(wide);
}

static bool publish(const char *draft, const char *path, unsigned flags)
{
	AUTO_FREE wchar_t *from = long_path_from(draft);
	AUTO_FREE wchar_t *to = from ? long_path_from(path) : NULL;
	DWORD how = (flags & NEW_FILE_REPLACE ? MOVEFILE_REPLACE_EXISTING : 0U) |
		    (flags & NEW_FILE_DURABLE ? MOVEFILE_WRITE_THROUGH : 0U);
	if (to && is_device_path(to))
		SetLastError(ERROR_INVALID_NAME);
	else if (to && MoveFileExW(from, to, how))
		return true;
	return failed_in_windows();
}

bool draft_create(struct draft *draft, struct error *error)
{
	draft->file = open_path(draft->name, GENERIC_READ | GENERIC_WRITE, CREATE_NEW, 0);
	draft->has_name = draft->file.is_open;
	return draft->has_name || fail_windows(error, "cannot create");
}

bool draft_publish(struct draft *draft, struct error *error)
{
	if ((draft->flags & NEW_FILE_DURABLE) &&
	    !FlushFileBuffers(handle_of(draft->file.descriptor)))
		return fail_windows(error, "cannot write");
	file_close(&draft->file);
	draft->has_name = !publish(draft->name, draft->path, draft->flags);
	return !draft->has_name || fail_system(error, NO_OFFSET, "cannot create");
}

void file_take_mode(const struct file *file UNUSED, const struct file *model UNUSED)
{
}

bool link_copy(const char *from UNUSED, const char *to UNUSED, struct error *error)
{
	return fail(error, ERROR_UNSUPPORTED, NO_OFFSET,
		    "it is a link, which is not copied on Windows; use --in-place");
}

// A quota is an ordinary error already.
void file_size_limit_as_error(void)
{
}

unsigned long own_process_number(void)
{
	return GetCurrentProcessId();
}

static BOOL CALLBACK find_temporary_directory(INIT_ONCE *once UNUSED, void *found,
					      void **unused UNUSED)
{
	wchar_t usual[MAX_PATH + 2];
	char *path = environment_path(TEMPORARY_VARIABLE);
	if (!path && GetTempPathW(COUNT_OF(usual), usual))
		path = path_from_wide(usual);
	*(char **)found = path;
	return TRUE;
}

const char *temporary_directory(void)
{
	static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
	static char *path;
	InitOnceExecuteOnce(&once, find_temporary_directory, &path, NULL);
	return path ? path : ".";
}

// Whether there is another name to try. The folder is the user's own, so names need not be secret.
static bool try_next_name(char *path, unsigned attempt)
{
	enum { ATTEMPTS = 100, LETTERS = 6 };
	static atomic_uint serial;
	if (attempt && (errno != EEXIST || attempt == ATTEMPTS))
		return false;
	uint64_t seed[] = {GetCurrentProcessId(), GetTickCount64(), serial++};
	snprintf(path + strlen(path) - LETTERS, LETTERS + 1, "%06x",
		 (unsigned)bytes_hash(BYTES_IN(seed)) & 0xffffff);
	return true;
}

bool file_make_temporary(char *path, struct file *file)
{
	for (unsigned attempt = 0; try_next_name(path, attempt); attempt++) {
		*file = open_path(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW,
				  FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE);
		file->status.type = FILE_REGULAR;
		if (file->is_open)
			return true;
		failed_in_windows();
	}
	return false;
}

bool directory_make_temporary(char *path)
{
	for (unsigned attempt = 0; try_next_name(path, attempt); attempt++) {
		AUTO_FREE wchar_t *wide = long_path_from(path);
		if (wide && CreateDirectoryW(wide, NULL))
			return true;
		failed_in_windows();
	}
	return false;
}

void directory_remove(const char *path)
{
	AUTO(directory_listing_release) directory_listing listing = {0};
	struct error ignored;
	directory_read(path, &listing, &ignored);
	vector_each (entry, &listing) {
		AUTO_FREE char *inside = path_join(path, entry->name);
		if (inside)
			(entry->type == FILE_DIRECTORY ? directory_remove : file_remove)(inside);
	}
	AUTO_FREE wchar_t *wide = long_path_from(path);
	if (wide)
		RemoveDirectoryW(wide);
}
