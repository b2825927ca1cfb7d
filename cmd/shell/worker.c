#include "cmd/shell/worker.h"

#include "jit/worker/worker.h"

void become_worker_if_asked(const char *const arguments[], size_t count)
{
	child_serve_if_asked(WORKER_ROLE, arguments, count, worker_serve);
}
