// A test double of known_library() that has forgotten the projects that are scored, which shows
// what the rule does by itself.
#include "base/memory.h"
#include "known/libraries.h"

const struct known_library *__real_known_library(const char *path);
const struct known_library *__wrap_known_library(const char *path);

const struct known_library *__wrap_known_library(const char *path)
{
	static const char *const forgotten[] = {"xformers/flash_attn_3/_C.so",
						"sgl_kernel/flash_ops.so", "_turbomind.so",
						"libnccl_ep.so", "paddle/libs/libflashattn.so"};
	const struct known_library *row = __real_known_library(path);
	array_each (example, forgotten)
		if (row == __real_known_library(*example))
			return __real_known_library("");
	return row;
}
