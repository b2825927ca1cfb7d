// Starts a program with exactly these arguments and streams.
#include "base/process.h"
#include "base/windows/win32.h"

// The inverse of how the C library splits a command line: backslashes count only before a quote.
static void add_quoted(struct buffer *line, const char *argument)
{
	buffer_separate(line, " ");
	buffer_add_char(line, '"');
	for (const char *at = argument; *at; at++) {
		char next = at[strspn(at, "\\")];
		if (next == '"' || !next)
			buffer_add_char(line, '\\');
		buffer_add_char(line, *at);
	}
	buffer_add_char(line, '"');
}

// Its name is whole and has backslashes, since programs look for their own files by it.
static wchar_t *command_line_for(const wchar_t *program, const char *const arguments[])
{
	AUTO_BUFFER line = {0};
	AUTO_FREE char *name = narrow_from(program);
	add_quoted(&line, name ? name : "");
	while (*++arguments)
		add_quoted(&line, *arguments);
	return memory_ran_out() ? NULL : wide_from(buffer_view(&line));
}

// Ours, but with the current folder as the temporary one.
static bool make_variables(struct buffer *block)
{
	static const wchar_t here[] = L"TEMP=.\0TMP=.\0";
	wchar_t *all = GetEnvironmentStringsW();
	if (!all)
		return false;
	for (const wchar_t *variable = all; *variable; variable += wcslen(variable) + 1)
		if (_wcsnicmp(variable, L"TEMP=", 5) != 0 && _wcsnicmp(variable, L"TMP=", 4) != 0)
			buffer_append(block, (struct bytes){(const uint8_t *)variable,
							    (wcslen(variable) + 1) * sizeof(*all)});
	FreeEnvironmentStringsW(all);
	return buffer_append(block, (struct bytes){(const uint8_t *)here, sizeof(here)});
}

struct inheritance {
	HANDLE streams[3];
	LPPROC_THREAD_ATTRIBUTE_LIST list;
};

static void inheritance_release(struct inheritance *inheritance)
{
	array_each (stream, inheritance->streams)
		if (*stream)
			CloseHandle(*stream);
	free(inheritance->list);
}

// Without the list, it would also inherit the pipes that other threads are handing on.
static bool prepare_streams(const struct launch *launch, struct inheritance *inheritance)
{
	AUTO_FILE nothing = open_path("//./NUL", GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING, 0);
	for (size_t i = 0; i < COUNT_OF(launch->streams); i++) {
		const struct file *file = launch->streams[i] ? launch->streams[i] : &nothing;
		if (!DuplicateHandle(GetCurrentProcess(), handle_of(file->descriptor),
				     GetCurrentProcess(), &inheritance->streams[i], 0, TRUE,
				     DUPLICATE_SAME_ACCESS))
			return false;
	}
	SIZE_T size = 0;
	InitializeProcThreadAttributeList(NULL, 1, 0, &size);
	inheritance->list = memory_array(size, 1);
	return inheritance->list &&
	       InitializeProcThreadAttributeList(inheritance->list, 1, 0, &size) &&
	       UpdateProcThreadAttribute(inheritance->list, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
					 inheritance->streams, sizeof(inheritance->streams), NULL,
					 NULL);
}

// Windows would hand a batch file to cmd.exe, and our arguments with it.
static bool is_named_as_program(const char *path)
{
	const char *suffix = strrchr(path, '.');
	return suffix && _stricmp(suffix, PROGRAM_SUFFIX) == 0;
}

// By its attributes, since the python.exe of Microsoft's store cannot be opened.
bool program_is_executable(const char *path)
{
	AUTO_FREE wchar_t *wide = is_named_as_program(path) ? long_path_from(path) : NULL;
	DWORD attributes = wide ? GetFileAttributesW(wide) : INVALID_FILE_ATTRIBUTES;
	return attributes != INVALID_FILE_ATTRIBUTES && !(attributes & FILE_ATTRIBUTE_DIRECTORY);
}

bool launch_program(const struct launch *launch, PROCESS_INFORMATION *started, struct error *error)
{
	const char *path = launch->arguments[0];
	if (!is_named_as_program(path))
		return fail(error, ERROR_IO, NO_OFFSET, "cannot run %s: it is not an .exe file",
			    path);
	AUTO(inheritance_release) struct inheritance inheritance = {0};
	AUTO_FREE wchar_t *program = full_path_from(path);
	AUTO_FREE wchar_t *line = program ? command_line_for(program, launch->arguments) : NULL;
	AUTO_FREE wchar_t *folder = launch->folder ? full_path_from(launch->folder) : NULL;
	AUTO_BUFFER variables = {0};
	if (!line || (launch->folder && (!folder || !make_variables(&variables))) ||
	    !prepare_streams(launch, &inheritance))
		return fail_windows(error, "cannot run %s", path);
	STARTUPINFOEXW startup = {{.cb = sizeof(startup),
				   .dwFlags = STARTF_USESTDHANDLES,
				   .hStdInput = inheritance.streams[0],
				   .hStdOutput = inheritance.streams[1],
				   .hStdError = inheritance.streams[2]},
				  inheritance.list};
	DWORD flags = launch->flags | EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT;
	bool has_started = CreateProcessW(program, line, NULL, NULL, TRUE, flags, variables.data,
					  folder, &startup.StartupInfo, started) ||
			   fail_windows(error, "cannot run %s", path);
	DeleteProcThreadAttributeList(inheritance.list);
	return has_started;
}

bool is_crash_code(DWORD code)
{
	return code >> 28 == 0xc;
}
