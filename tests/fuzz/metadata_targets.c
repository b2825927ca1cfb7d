// The target for a wheel's METADATA.
#include "scan/builds/dependencies.h"
#include "tests/fuzz/targets.h"

void fuzz_metadata(struct bytes input)
{
	AUTO_BUFFER required = {0};
	AUTO(dependencies_release) struct dependency *first = NULL;
	dependencies_read(input, &first);
	dependencies_encode(first, &required);
	if (first)
		dependency_may_hold_on_linux(first);
	PROMISE(required.size <= 4 * KIB);
	PROMISE(strlen(buffer_text(&required)) == required.size);
	PROMISE(!strpbrk(buffer_text(&required), "\r\n"));
}
