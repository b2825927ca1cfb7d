// Prints each image that a program's wrappers reach in memory: container, kind, SM, suffix, hash.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct wrapper {
	uint32_t magic, version;
	const uint8_t *container;
};

extern const struct wrapper *const wrappers[];
int follow_wrappers(void);

static uint64_t field(const uint8_t *at, size_t width)
{
	uint64_t value = 0;
	memcpy(&value, at, width);
	return value;
}

int follow_wrappers(void)
{
	for (unsigned i = 0; wrappers[i]; i++) {
		const uint8_t *container = wrappers[i]->container;
		const uint8_t *end = container + 16 + field(container + 8, 8);
		if (field(container, 4) != 0xba55ed50)
			return 1;
		for (const uint8_t *entry = container + 16; entry < end;) {
			const uint8_t *next = entry + field(entry + 4, 4) + field(entry + 8, 8);
			unsigned hash = 0;
			printf("%u %u %u %u ", i, entry[0], entry[0x1c], entry[0x2a] >> 4U);
			while (entry < next)
				hash = hash * 31 + *entry++;
			printf("%x\n", hash);
		}
	}
	return 0;
}
