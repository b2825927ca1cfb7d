#include "export/listing.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/map.h"
#include "base/text.h"
#include "fatbin/cubin.h"
#include "fatbin/ptx.h"
#include "jit/nvidia/nvdisasm.h"

#define LARGEST_SOURCE (16 * MIB)

bool listing_of_ptx(struct bytes text, struct kernel_filter filter, bool with_header,
		    struct buffer *into, struct error *error)
{
	AUTO_PTX_MODULE module = {0};
	if (!ptx_read(text, &module, error))
		return false;
	if (with_header)
		buffer_append(into, bytes_from(module.header,
					       bytes_find(module.header, LITERAL(".version"))));
	vector_each (kernel, &module.kernels)
		if (filter.takes(filter.context, kernel->name)) {
			buffer_add(into, with_header ? "\n\n" : "");
			buffer_append(into, kernel->text);
		}
	buffer_add(into, "\n");
	return true;
}

struct source_file {
	struct buffer text;
	VECTOR(struct bytes) lines;
};

struct sources {
	MAP(struct source_file) by_path;
};

static void sources_release(struct sources *sources)
{
	vector_each (file, &sources->by_path) {
		buffer_release(&file->text);
		free(file->lines.items);
	}
	map_release(&sources->by_path);
}

// The path comes from the cubin, which must not be able to have a key or a password printed.
static bool may_be_shown(const char *path)
{
	static const char *const endings[] = {".cu", ".cuh", ".h",   ".hh",  ".hpp", ".hxx",
					      ".c",  ".cc",  ".cpp", ".cxx", ".inl", ".inc"};
	struct file_status status;
	array_each (ending, endings)
		if (text_ends_with(path, *ending) && !text_starts_with(path, "//") && *path != '\\')
			return file_status(path, &status, NULL, &(struct error){0}) &&
			       status.type == FILE_REGULAR && status.size <= LARGEST_SOURCE;
	return false;
}

// Empty if the file is not here.
static struct bytes source_line(struct sources *sources, struct bytes name, uint64_t number)
{
	bool is_new = !map_find(&sources->by_path, name);
	struct source_file *file = map_at(&sources->by_path, name, (struct source_file){0});
	AUTO_FREE char *path = file && is_new ? string_from(name) : NULL;
	if (path && may_be_shown(path) && file_read_whole(path, &file->text, &(struct error){0}))
		for (struct bytes rest = buffer_view(&file->text); rest.size;)
			vector_add(&file->lines, bytes_split(&rest, '\n'));
	return file && number - 1 < file->lines.count ? text_trim(file->lines.items[number - 1])
						      : LITERAL("");
}

// nvdisasm writes `//## File "/src/k.cu", line 12`.
static void add_source_lines(struct bytes listing, struct buffer *into)
{
	AUTO(sources_release) struct sources sources = {0};
	while (listing.size) {
		struct bytes line = bytes_split(&listing, '\n');
		struct bytes rest = text_trim(line);
		uint64_t number;
		buffer_append(into, line);
		struct bytes name =
			bytes_take(&rest, "//## File \"") ? bytes_split(&rest, '"') : LITERAL("");
		if (name.size && bytes_take(&rest, ", line ") &&
		    bytes_take_number(&rest, &number)) {
			struct bytes text = source_line(&sources, name, number);
			buffer_add(into, text.size ? ":  " : "");
			buffer_append(into, text);
		}
		buffer_add(into, "\n");
	}
	if (!sources.by_path.count)
		buffer_add(into, "// It has no source lines: build it with -lineinfo.\n");
}

bool listing_of_cubin(struct bytes bytes, struct kernel_filter filter, const char *nvdisasm,
		      bool with_source, struct buffer *into, struct error *error)
{
	AUTO_ELF_IMAGE cubin = {0};
	AUTO(cubin_resources_release) struct cubin_resources resources = {0};
	AUTO_BUFFER symbols = {0};
	AUTO_BUFFER text = {0};
	if (!cubin_open(bytes, &cubin, error) || !cubin_read_resources(&cubin, &resources, error))
		return false;
	vector_each (function, &resources.functions)
		if (filter.takes && filter.takes(filter.context, function->name))
			buffer_join(&symbols, ",", "%" PRIu32, function->symbol);
	const char *const options[] = {"--print-line-info", "--print-code",
				       symbols.size ? "--cuda-function-index" : NULL,
				       buffer_text(&symbols), NULL};
	if (!nvdisasm_run(nvdisasm, bytes, options + !with_source, &text, error))
		return false;
	if (with_source)
		add_source_lines(buffer_view(&text), into);
	else
		buffer_append(into, buffer_view(&text));
	return !memory_ran_out() || fail_memory(error);
}
