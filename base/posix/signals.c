#include "base/signals.h"

#include <signal.h>
#include <unistd.h>

#include "base/file.h"

stop_handler *stop_requests_handle(stop_handler *handler)
{
	static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
	static stop_handler *current;
	stop_handler *before = current;
	current = handler;
	array_each (number, signals) {
		struct sigaction action = {.sa_handler = handler ? handler : SIG_DFL,
					   .sa_flags = SA_RESTART};
		struct sigaction inherited;
		if (sigaction(*number, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
			sigaction(*number, &action, NULL);
	}
	return before;
}

void stop_request_obey(int request, const char *notice)
{
	descriptor_write(STDERR_FILENO, bytes_of(notice));
	signal(request, SIG_DFL);
	raise(request);
}
