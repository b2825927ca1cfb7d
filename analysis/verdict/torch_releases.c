#include "analysis/verdict/torch_releases.h"

#include "base/text.h"
#include "known/tables.h"

static const struct span {
	uint32_t sms[4];
	unsigned added_in, dropped_in; // 0 for none
	const char *last;
	unsigned oldest_driver; // of `last`
} spans[] = {
	{{37}, 0, VERSION(2, 1), "2.0.1", VERSION(11, 0)},
	{{50, 52, 60, 61}, 0, VERSION(2, 8), "2.7.1", VERSION(12, 0)},
	{{70}, 0, VERSION(2, 11), "2.10.0", VERSION(12, 0)},
	{{90}, VERSION(2, 1), 0, NULL, 0},
	{{100, 103, 120}, VERSION(2, 8), 0, NULL, 0},
};

static const struct span *span_for(const struct host_file *file, uint32_t sm)
{
	if (file->cpu != CPU_X86_64 || file->format != BINARY_ELF)
		return NULL;
	array_each (span, spans)
		array_each (served, span->sms)
			if (*served == sm)
				return span;
	return NULL;
}

const char *older_torch_for(const struct host_file *file, uint32_t sm, unsigned driver_cuda)
{
	const struct span *span = span_for(file, sm);
	if (!span || !text_matches("libtorch_cuda*.so", host_file_name(file)))
		return NULL;
	return !driver_cuda || driver_cuda >= span->oldest_driver ? span->last : NULL;
}

// 0 unless it is "torch==2.5.1" and no more: "2.7.0+cu128" is not on PyPI.
static unsigned pinned_release(const char *requirement)
{
	struct bytes rest = bytes_of(requirement);
	uint64_t major = 0;
	uint64_t minor = 0;
	uint64_t patch = 0;
	if (!bytes_take(&rest, "torch==") || !bytes_take_number(&rest, &major) ||
	    !bytes_take(&rest, ".") || !bytes_take_number(&rest, &minor))
		return 0;
	if (bytes_take(&rest, ".") && !bytes_take(&rest, "*"))
		bytes_take_number(&rest, &patch);
	return rest.size || major > 99 || minor > 99 ? 0 : (unsigned)VERSION(major, minor);
}

bool pinned_torch_lacks(const struct host_file *file, uint32_t sm)
{
	const struct span *span = span_for(file, sm);
	const struct node *dependency = file->build ? file->build->dependency : NULL;
	unsigned release = dependency ? pinned_release(dependency->name) : 0;
	return span && release &&
	       (release < span->added_in || (span->dropped_in && release >= span->dropped_in));
}
