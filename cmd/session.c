#include "cmd/session.h"

#include "analysis/arch_list.h"
#include "analysis/coverage.h"
#include "base/text.h"
#include "jit/devices.h"
#include "view/units.h"

#define DEFAULT_THREADS 8
// The stack bounds these two, whatever the user allows.
#define DEEPEST_NESTING 200
#define LONGEST_MANGLED 20000

static bool add_local_gpus(target_list *targets, struct error *error)
{
	struct devices devices = {0};
	bool found = devices_query(&devices, error);
	vector_each (device, &devices.all)
		target_list_add(targets, (struct target){device->sm, KIND_CUBIN, 0});
	free(devices.all.items);
	return found || fail_usage(error, "'native' means this machine's GPUs: %s", error->message);
}

bool session_parse_targets(const word_list *lists, struct inventory *inventory, bool sm_means_ptx,
			   target_list *targets, struct error *error)
{
	struct arch_context context = {.sm_means_ptx = sm_means_ptx, .local_gpus = add_local_gpus};
	vector_each (list, lists) {
		if (inventory && !context.toolkit && arch_list_needs_toolkit(*list))
			context.toolkit = inventory_toolkit(inventory);
		if (!arch_list_parse(*list, &context, targets, error))
			return false;
	}
	return true;
}

static bool add_kind(struct selection *selection, struct bytes typed, struct error *error)
{
	AUTO_BUFFER name = {0};
	buffer_append(&name, typed);
	const struct kind *kind = kind_named(buffer_text(&name));
	if (kind)
		return vector_add(&selection->kinds, kind) || fail_memory(error);
	name.size = 0;
	kind_list_names(&name);
	return fail_usage(error, "'%.*s' is not a kind; the kinds are %s", (int)MIN(typed.size, 40),
			  typed.data, buffer_text(&name));
}

static bool parse_selection(struct session *session, struct error *error)
{
	struct selection *selection = &session->selection;
	vector_each (list, &session->shared.kind) {
		struct bytes rest = bytes_of(*list);
		do
			if (!add_kind(selection, text_trim(bytes_split(&rest, ',')), error))
				return false;
		while (rest.size);
	}
	bool only_ptx = selection->kinds.count == 1 && selection->kinds.items[0]->code == KIND_PTX;
	return session_parse_targets(&session->shared.arch, NULL, only_ptx, &selection->targets,
				     error);
}

bool session_prepare(struct session *session, struct error *error)
{
	struct shared_settings *shared = &session->shared;
	struct reading_options *reading = &shared->scan.reading;
	output_open(&session->out, stdout, shared->json ? FORMAT_JSON : shared->format,
		    shared->color, &session->bar);
	output_open(&session->err, stderr, FORMAT_TEXT, shared->color, &session->bar);
	reading->threads = (unsigned)(shared->jobs ? MIN(shared->jobs, MAX_THREADS)
						   : MIN(cpu_count(), DEFAULT_THREADS));
	reading->progress = &session->bar.progress;
	if (reading->limits.depth > DEEPEST_NESTING)
		return fail_usage(error, "--max-depth goes up to %d", DEEPEST_NESTING);
	if (reading->limits.mangled_bytes > LONGEST_MANGLED)
		return fail_usage(error, "--max-mangled goes up to %d", LONGEST_MANGLED);
	return parse_selection(session, error);
}

void session_release(struct session *session)
{
	progress_bar_stop(&session->bar);
	output_release(&session->out);
	output_release(&session->err);
	selection_release(&session->selection);
	free(session->operands.items);
}

void session_scan_paths(struct session *session, const char *const paths[], size_t count,
			enum payload_need need, struct inventory *inventory)
{
	struct scan_options options = session->shared.scan;
	options.keep_payloads = need == WITH_PAYLOADS;
	progress_bar_start(&session->bar);
	scan_paths(paths, count, &options, inventory);
}

void session_scan(struct session *session, enum payload_need need, struct inventory *inventory)
{
	session_scan_paths(session, session->operands.items, session->operands.count, need,
			   inventory);
}

PRINTF(3, 0)
static void complain(struct session *session, enum style style, const char *format,
		     va_list arguments)
{
	AUTO_BUFFER text = {0};
	buffer_vprintf(&text, format, arguments);
	output_flush(&session->out);
	print(&session->err, style, "fatscope:");
	print_line(&session->err, PLAIN, " %s", buffer_text(&text));
	output_flush(&session->err);
}

void session_note(struct session *session, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	complain(session, DOUBTFUL, format, arguments);
	va_end(arguments);
}

enum status session_fail(struct session *session, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	complain(session, BAD, format, arguments);
	va_end(arguments);
	return STATUS_ERROR;
}

enum status session_misuse(struct session *session, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	complain(session, BAD, format, arguments);
	va_end(arguments);
	print_line(&session->err, DIM, "Try 'fatscope %s%s--help'.",
		   session->command ? session->command->name : "", session->command ? " " : "");
	output_flush(&session->err);
	return STATUS_ERROR;
}

bool session_selects_nothing(struct session *session, const struct inventory *inventory)
{
	AUTO_FREE target_list held = {0};
	AUTO_BUFFER names = {0};
	vector_each (file, &inventory->files)
		vector_each (entry, &file->entries) {
			if (selection_has(&session->selection, entry->target))
				return false;
			target_list_add(&held, entry->target);
		}
	target_list_describe(&held, &names);
	if (held.count)
		session_note(session, "no entry matches --arch and --kind; the input has %s",
			     buffer_text(&names));
	return held.count;
}

static void explain_absence(struct session *session, const struct operand *operand)
{
	const struct tally *tally = &operand->tally;
	const char *path = text_equal(operand->path, "-") ? STANDARD_INPUT_NAME : operand->path;
	const char *reason = "nothing in it is a binary, fatbin, cubin or PTX";
	if (tally->rocm_binaries)
		reason = "this is a ROCm build, for AMD GPUs";
	else if (tally->filtered_out)
		reason = "--include or --exclude left files out";
	else if (tally->cuda_callers)
		reason = "it calls CUDA libraries, but has no kernels of its own";
	else if (operand->is_interpreter)
		reason = "what it can import is CPU-only; is this the right interpreter?";
	else if (tally->host_binaries)
		reason = "this looks like a CPU-only build";
	session_note(session, "%s: no CUDA device code: %s", path, reason);
}

enum status session_conclude(struct session *session, const struct inventory *inventory,
			     enum status answer)
{
	const struct host_file *file = inventory->files.items;
	const struct host_file *end = file ? file + inventory->files.count : NULL;
	bool has_code = inventory_has_device_code(inventory);
	for (size_t index = 0; index < inventory->operands.count; index++) {
		const struct operand *operand = &inventory->operands.items[index];
		bool is_explained = false;
		for (; file != end && file->operand == index; file++) {
			is_explained |= file->entries.count || file->problems.count;
			vector_each (problem, &file->problems)
				if (problem->is_warning)
					session_note(session, "%s: warning: %s", file->path,
						     problem->text);
				else
					session_fail(session, "%s: %s", file->path, problem->text);
		}
		// A second name of a file that was already read has an empty tally.
		if (!is_explained && (!has_code || operand->tally.files))
			explain_absence(session, operand);
	}
	if (inventory_has_errors(inventory))
		return STATUS_ERROR;
	return has_code ? answer : STATUS_NO_CODE;
}

enum status status_worse(enum status a, enum status b)
{
	static const int rank[] = {[STATUS_YES] = 0,
				   [STATUS_NO_CODE] = 1,
				   [STATUS_CANNOT_TELL] = 2,
				   [STATUS_NO] = 3,
				   [STATUS_ERROR] = 4};
	return rank[a] >= rank[b] ? a : b;
}
