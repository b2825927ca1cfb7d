// The target for a wheel's METADATA.
#include "scan/walk/metadata.h"
#include "tests/fuzz/targets.h"

void fuzz_metadata(struct bytes input)
{
	AUTO_BUFFER required = {0};
	AUTO(dependencies_release) struct dependency *first = NULL;
	dependencies_read(input, &first);
	dependencies_encode(first, &required);
	if (first) {
		dependency_may_hold(first, BINARY_ELF, CPU_X86_64);
		dependency_accepts(first, "2.5.1+cu124");
	}
	PROMISE(required.size <= 4 * KIB);
	PROMISE(strlen(buffer_text(&required)) == required.size);
	PROMISE(!strpbrk(buffer_text(&required), "\r\n"));
}
