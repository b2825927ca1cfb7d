// The target for a wheel's METADATA.
#include "scan/builds/dependencies.h"
#include "tests/fuzz/targets.h"

void fuzz_metadata(struct bytes input)
{
	AUTO_BUFFER required = {0};
	frameworks_required(input, &required);
	PROMISE(required.size <= KIB);
	PROMISE(strlen(buffer_text(&required)) == required.size);
	PROMISE(!strpbrk(buffer_text(&required), "\r\n"));
}
