// A child is in a job that ends with our handle to it. Its arguments are the role and its
// temporary folder, and its channel is its standard input.
#include "base/child.h"

#include <stdio.h>

#include "base/environment.h"
#include "base/parallel.h"
#include "base/temporary.h"
#include "base/windows/win32.h"

#define PIPE_BYTES (64 * KIB)

// An unnamed pipe goes one way, and cannot time out. This one admits a single client: us.
static bool make_channel(struct file *near_end, struct file *far_end)
{
	static atomic_uint serial;
	char name[80];
	snprintf(name, sizeof(name), "\\\\.\\pipe\\fatscope-%lu-%llu-%u", GetCurrentProcessId(),
		 GetTickCount64(), serial++);
	*near_end = file_of_handle(CreateNamedPipeA(
		name, PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
		PIPE_REJECT_REMOTE_CLIENTS, 1, PIPE_BYTES, PIPE_BYTES, 0, NULL));
	if (near_end->is_open)
		*far_end = open_path(name, GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING, 0);
	return far_end->is_open;
}

static bool make_job(struct child *child)
{
	JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
							       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
	HANDLE job = CreateJobObjectW(NULL, NULL);
	child->group = HandleToLong(job);
	return job && SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits,
					      sizeof(limits));
}

static bool start(const char *role, const struct file *errors, struct child *child,
		  struct error *error)
{
	AUTO_FILE far_end = {0};
	AUTO_FREE char *program = own_program_path();
	if (errors && !scratch_create(&child->folder, error))
		return false;
	if (!program || !make_channel(&child->channel, &far_end) || !make_job(child))
		return fail_windows(error, "cannot start a worker process");
	const char *const arguments[] = {program, role, child->folder ? child->folder : "", NULL};
	// A hidden console of its own keeps Ctrl-C and Ctrl-Break from it.
	struct launch launch = {.arguments = arguments,
				.streams = {&far_end, NULL, errors},
				.flags = CREATE_SUSPENDED | CREATE_NO_WINDOW};
	PROCESS_INFORMATION started;
	if (!launch_program(&launch, &started, error))
		return false;
	child->id = HandleToLong(started.hProcess);
	bool runs = (AssignProcessToJobObject(handle_of(child->group), started.hProcess) &&
		     ResumeThread(started.hThread) != (DWORD)-1) ||
		    fail_windows(error, "cannot start a worker process");
	CloseHandle(started.hThread);
	return runs;
}

bool child_start(const char *role, const struct file *errors, struct child *child,
		 struct error *error)
{
	*child = (struct child){0};
	if (start(role, errors, child, error))
		return true;
	child_stop(child, 0);
	return false;
}

// Nothing that the driver starts may inherit the channel.
void child_serve_if_asked(const char *role, const char *const arguments[], size_t count,
			  void (*serve)(int channel))
{
	HANDLE channel = GetStdHandle(STD_INPUT_HANDLE);
	BOOL is_in_job = FALSE;
	if (count != 3 || !text_equal(arguments[1], role) ||
	    GetFileType(channel) != FILE_TYPE_PIPE ||
	    !IsProcessInJob(GetCurrentProcess(), NULL, &is_in_job) || !is_in_job)
		return;
	AUTO_FREE wchar_t *folder = *arguments[2] ? full_path_from(arguments[2]) : NULL;
	if (folder) {
		SetEnvironmentVariableW(L"TEMP", folder);
		SetEnvironmentVariableW(L"TMP", folder);
	}
	SetHandleInformation(channel, HANDLE_FLAG_INHERIT, 0);
	SetStdHandle(STD_INPUT_HANDLE, NULL);
	serve(HandleToLong(channel));
	// The driver's exit handlers could hang, and have nothing to save.
	TerminateProcess(GetCurrentProcess(), 0);
}

// The child's end never leaves a transfer pending, so only the parent's times out.
static bool finish_transfer(HANDLE channel, BOOL is_done, OVERLAPPED *transfer, DWORD *moved)
{
	if (!is_done && GetLastError() != ERROR_IO_PENDING)
		return false;
	if (!is_done && WaitForSingleObject(channel, SECONDS_TO_TRANSFER * 1000) != WAIT_OBJECT_0)
		CancelIo(channel);
	return GetOverlappedResult(channel, transfer, moved, TRUE);
}

bool child_send(int channel, const void *data, size_t size)
{
	DWORD moved = 0;
	for (size_t done = 0; done < size; done += moved) {
		OVERLAPPED transfer = {0};
		BOOL is_done = WriteFile(handle_of(channel), (const char *)data + done,
					 (DWORD)MIN(size - done, MIB), NULL, &transfer);
		if (!finish_transfer(handle_of(channel), is_done, &transfer, &moved))
			return false;
	}
	return true;
}

bool child_receive(int channel, void *into, size_t size)
{
	DWORD moved = 0;
	for (size_t done = 0; done < size; done += moved) {
		OVERLAPPED transfer = {0};
		BOOL is_done = ReadFile(handle_of(channel), (char *)into + done,
					(DWORD)MIN(size - done, MIB), NULL, &transfer);
		if (!finish_transfer(handle_of(channel), is_done, &transfer, &moved))
			return false;
	}
	return true;
}

static bool has_written_or_died(const struct child *child)
{
	DWORD waiting = 0;
	return !PeekNamedPipe(handle_of(child->channel.descriptor), NULL, 0, NULL, &waiting,
			      NULL) ||
	       waiting;
}

// Windows cannot wait for a pipe without reading it, nor for more than 64 things at once.
bool children_wait(const struct child *const children[], size_t count, unsigned milliseconds,
		   bool has_spoken[])
{
	for (double deadline = clock_seconds() + milliseconds / 1e3;; Sleep(1)) {
		bool has_news = false;
		for (size_t i = 0; i < count; i++)
			has_news |= has_spoken[i] = children[i] && has_written_or_died(children[i]);
		if (has_news || clock_seconds() >= deadline)
			return true;
	}
}

void child_dismiss(struct child *child)
{
	file_close(&child->channel);
}

// A file cannot be removed while a process that is dying still has it open.
static void end_job(HANDLE job)
{
	JOBOBJECT_BASIC_ACCOUNTING_INFORMATION members;
	TerminateJobObject(job, 1);
	for (double deadline = clock_seconds() + SECONDS_TO_DIE;
	     QueryInformationJobObject(job, JobObjectBasicAccountingInformation, &members,
				       sizeof(members), NULL) &&
	     members.ActiveProcesses && clock_seconds() < deadline;)
		Sleep(1);
	CloseHandle(job);
}

struct child_end child_stop(struct child *child, double patience)
{
	struct child_end end = {"ended"};
	HANDLE process = handle_of(child->id);
	DWORD code = STILL_ACTIVE;
	if (process) {
		WaitForSingleObject(process, (DWORD)(patience * 1000));
		GetExitCodeProcess(process, &code);
		TerminateProcess(process, 1);
		WaitForSingleObject(process, SECONDS_TO_DIE * 1000);
		CloseHandle(process);
	}
	if (child->group)
		end_job(handle_of(child->group));
	if (is_crash_code(code))
		snprintf(end.text, sizeof(end.text), "ended: exception 0x%08lX", code);
	else if (code != STILL_ACTIVE)
		snprintf(end.text, sizeof(end.text), "exited with %lu", code);
	file_close(&child->channel);
	scratch_remove(&child->folder);
	*child = (struct child){0};
	return end;
}
