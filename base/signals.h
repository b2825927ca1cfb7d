// Requests to stop: SIGINT, SIGTERM and SIGHUP, or on Windows Ctrl-C, Ctrl-Break and the closing
// of the console. There the handler runs on a thread of its own.
#pragma once

// `request` is never 0.
typedef void stop_handler(int request);

// Returns the handler before; NULL stands for the system's own. A request that our parent chose
// to ignore stays ignored.
stop_handler *stop_requests_handle(stop_handler *handler);
// Writes the notice to standard error, and ends the process as the request would have.
void stop_request_obey(int request, const char *notice);
