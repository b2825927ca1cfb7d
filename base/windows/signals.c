#include "base/signals.h"

#include "base/terminal.h"
#include "base/windows/win32.h"

static stop_handler *_Atomic current;

static BOOL WINAPI on_control(DWORD event)
{
	stop_handler *handler = current;
	if (!handler)
		return FALSE;
	handler((int)event + 1);
	// When the console closes, returning would end the process before it has tidied up.
	if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT)
		Sleep(INFINITE);
	return TRUE;
}

stop_handler *stop_requests_handle(stop_handler *handler)
{
	stop_handler *before = atomic_exchange(&current, handler);
	if (!before != !handler)
		SetConsoleCtrlHandler(on_control, handler != NULL);
	return before;
}

void stop_request_obey(int request UNUSED, const char *notice)
{
	stream_write(stderr, bytes_of(notice));
	console_restore();
	TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
}
