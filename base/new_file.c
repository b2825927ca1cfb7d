#include "base/new_file.h"

#include <stdio.h>

#include "base/signals.h"
#include "base/system_file.h"

static atomic_int writers;	   // threads that have an unfinished file
static atomic_int pending_request; // held back until they have removed theirs
static const char *interrupt_notice = "";

static void on_stop_request(int request)
{
	pending_request = request;
	if (!writers)
		stop_request_obey(request, interrupt_notice);
}

void new_file_guard_signals(const char *notice)
{
	interrupt_notice = notice;
	stop_requests_handle(on_stop_request);
	file_size_limit_as_error();
}

bool unfinished_file_begin(struct error *error)
{
	writers++;
	return !pending_request || fail(error, ERROR_IO, NO_OFFSET, "interrupted");
}

void unfinished_file_end(void)
{
	if (--writers == 0 && pending_request)
		stop_request_obey(pending_request, interrupt_notice);
}

bool draft_begin(struct draft *draft, const char *path, unsigned flags, struct error *error)
{
	static atomic_uint serial;
	char name[64];
	snprintf(name, sizeof(name), ".fatscope-%lu-%u", own_process_number(), serial++);
	*draft = (struct draft){.path = path, .flags = flags, .name = path_beside(path, name)};
	if (!draft->name)
		return fail_memory(error);
	return unfinished_file_begin(error) && draft_create(draft, error);
}

bool draft_write(struct draft *draft, struct bytes bytes, struct error *error)
{
	if (pending_request)
		return fail(error, ERROR_IO, NO_OFFSET, "interrupted");
	return descriptor_write(draft->file.descriptor, bytes) ||
	       fail_system(error, NO_OFFSET, "cannot write");
}

bool draft_copy(struct draft *draft, const struct source *source, struct error *error)
{
	AUTO_BUFFER chunk = {0};
	for (uint64_t at = 0; at < source->size; at += chunk.size)
		if (!source_load(source, at, MIN(source->size - at, 256 * KIB), &chunk, error) ||
		    !draft_write(draft, buffer_view(&chunk), error))
			return false;
	return true;
}

bool stop_is_requested(void)
{
	return pending_request;
}

void draft_discard(struct draft *draft)
{
	if (!draft->name)
		return;
	file_close(&draft->file);
	if (draft->has_name)
		file_remove(draft->name);
	free(draft->name);
	*draft = (struct draft){0};
	unfinished_file_end();
}

bool new_file_write(const char *path, struct bytes contents, unsigned flags, struct error *error)
{
	AUTO_DRAFT draft = {0};
	return draft_begin(&draft, path, flags, error) && draft_write(&draft, contents, error) &&
	       draft_publish(&draft, error);
}
