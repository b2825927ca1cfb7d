// Usage: replay TARGET FILE...
// Runs a fuzz target on saved inputs, with any compiler.
#include <stdio.h>

#include "base/file.h"
#include "jit/worker/worker.h"
#include "tests/fuzz/targets.h"

int main(int argc, char *argv[])
{
	become_worker_if_asked((const char *const *)argv, (size_t)argc);
	fuzz_target *target = fuzz_target_named(argc > 2 ? argv[1] : NULL);
	for (int i = 2; i < argc; i++) {
		AUTO_BUFFER file = {0};
		struct error error;
		fprintf(stderr, "%s\n", argv[i]);
		if (!file_read_whole(argv[i], &file, &error)) {
			fprintf(stderr, "%s\n", error.message);
			return 2;
		}
		// With no spare room after it, so that a sanitizer sees a read past the end.
		AUTO_FREE uint8_t *exact = memory_array(file.size, 1);
		PROMISE(exact);
		memcpy(exact, buffer_view(&file).data, file.size);
		target((struct bytes){exact, file.size});
	}
	return 0;
}
