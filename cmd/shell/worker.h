// This program as one of its own workers: see jit/worker/worker.h.
#pragma once

#include <stddef.h>

// Does not return if the arguments, with argv[0] first, are a worker's. fatscope_main() calls it;
// so must the main() of any other program that calls fatscope_main() with arguments of its own.
void become_worker_if_asked(const char *const arguments[], size_t count);
