#include "scan/host/release_text.h"

#include "base/text.h"
#include "elf/layout.h"
#include "fatbin/entry.h"

#define LEAD_IN LITERAL("Cuda compilation tools, release ")

unsigned release_at(struct bytes text)
{
	uint64_t major;
	uint64_t minor;
	return bytes_take_number(&text, &major) && bytes_take(&text, ".") &&
			       bytes_take_number(&text, &minor) && major < 100 && minor < 100
		       ? (unsigned)VERSION(major, minor)
		       : 0;
}

static unsigned release_in(struct bytes text)
{
	for (size_t hit; (hit = bytes_find(text, LEAD_IN)) != NOT_FOUND;) {
		text = bytes_from(text, hit + LEAD_IN.size);
		// A number at the very end may go on in the next chunk.
		if (text.size > strlen("12.8") && release_at(text))
			return release_at(text);
	}
	return 0;
}

void release_search_feed(struct release_search *search, struct bytes chunk)
{
	uint8_t seam[2 * sizeof(search->tail)];
	size_t kept = sizeof(search->tail);
	size_t taken = MIN(chunk.size, kept);
	if (search->release || !taken)
		return;
	memcpy(seam, search->tail, kept);
	memcpy(seam + kept, chunk.data, taken);
	search->release = release_in((struct bytes){seam, kept + taken});
	search->release = search->release ? search->release : release_in(chunk);
	memcpy(search->tail, taken < kept ? seam + taken : chunk.data + chunk.size - kept, kept);
}

static unsigned release_in_source(struct source source)
{
	struct release_search search = {0};
	AUTO_READER input = reader_of_source(&source);
	for (struct bytes chunk; !search.release && (chunk = reader_next(&input, UINT64_MAX)).size;)
		release_search_feed(&search, chunk);
	return search.release;
}

// In an ELF file the text is among the constants, which follow tens of megabytes of code.
static unsigned release_in_constants(const struct source *source)
{
	AUTO(layout_release) struct layout layout = {0};
	struct error ignored;
	if (!elf_read_layout(source, &layout, &ignored))
		return 0;
	vector_each (section, &layout.sections)
		if (section->name && text_equal(section->name, ".rodata"))
			return release_in_source(
				source_slice(source, section->offset, section->size));
	return 0;
}

unsigned release_in_program(const struct source *source)
{
	unsigned release = release_in_constants(source);
	return release ? release : release_in_source(*source);
}
