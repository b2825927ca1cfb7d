#include "cmd/shell/session.h"

#include "base/environment.h"
#include "base/process.h"
#include "base/text.h"
#include "jit/worker/devices.h"
#include "view/words/problems.h"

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

bool session_parse_targets_in(struct arch_context context, const word_list *lists,
			      target_list *targets, struct error *error)
{
	context.local_gpus = add_local_gpus;
	vector_each (list, lists)
		if (!arch_list_parse(*list, &context, targets, error))
			return false;
	return true;
}

bool session_parse_targets(const word_list *lists, unsigned toolkit, bool sm_means_ptx,
			   target_list *targets, struct error *error)
{
	struct arch_context context = {.toolkit = toolkit, .sm_means_ptx = sm_means_ptx};
	return session_parse_targets_in(context, lists, targets, error);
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
	return session_parse_targets(&session->shared.arch, 0, only_ptx, &selection->targets,
				     error);
}

bool session_prepare(struct session *session, struct error *error)
{
	struct shared_settings *shared = &session->shared;
	struct reading_options *reading = &shared->scan.reading;
	output_open(&session->screen.out, stdout, shared->json ? FORMAT_JSON : shared->format,
		    shared->color, &session->screen.bar);
	output_open(&session->screen.err, stderr, FORMAT_TEXT, shared->color, &session->screen.bar);
	reading->threads = (unsigned)(shared->jobs ? MIN(shared->jobs, MAX_THREADS)
						   : MIN(cpu_count(), DEFAULT_THREADS));
	reading->progress = &session->screen.bar.progress;
	session->screen.demangling.limits = reading->limits;
	session->screen.demangling.threads = reading->threads;
	session->screen.demangling.keeps_whole = shared->full_names;
	if (reading->limits.depth > DEEPEST_NESTING)
		return fail_usage(error, "--max-depth goes up to %d", DEEPEST_NESTING);
	if (reading->limits.mangled_bytes > LONGEST_MANGLED)
		return fail_usage(error, "--max-mangled goes up to %d", LONGEST_MANGLED);
	return parse_selection(session, error);
}

void session_release(struct session *session)
{
	screen_release(&session->screen);
	selection_release(&session->selection);
	free(session->operands.items);
}

// `python -m fatscope` sets the variable.
char *active_python(void)
{
	char *python = environment_path("FATSCOPE_PYTHON");
	python = python ? python : program_on_path(PYTHON_COMMAND);
	return python ? python : program_on_path("python");
}

void session_expect_verdict(struct session *session)
{
	struct shared_settings *shared = &session->shared;
	shared->scan.decodes_little = true;
	shared->scan.judges_cubins =
		shared->rules.strict ? JUDGES_ALL_CUBINS : JUDGES_OTHERS_CUBINS;
}

void session_scan_paths(struct session *session, const char *const paths[], size_t count,
			enum payload_need need, struct scan *scan)
{
	struct scan_options options = session->shared.scan;
	options.will_decode = need == WITH_PAYLOADS;
	progress_bar_start(&session->screen.bar);
	scan_paths(paths, count, &options, scan);
}

void session_scan(struct session *session, enum payload_need need, struct scan *scan)
{
	session_scan_paths(session, session->operands.items, session->operands.count, need, scan);
}

PRINTF(3, 0)
static void complain(struct session *session, enum error_kind kind, const char *format,
		     va_list arguments)
{
	AUTO_BUFFER text = {0};
	buffer_vprintf(&text, format, arguments);
	if (!session->screen.out.failure.kind)
		error_set(&session->screen.out.failure, kind, NO_OFFSET, "%s", buffer_text(&text));
	screen_error(&session->screen, "%s", buffer_text(&text));
}

enum status session_fail(struct session *session, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	complain(session, ERROR_IO, format, arguments);
	va_end(arguments);
	return STATUS_ERROR;
}

enum status session_misuse(struct session *session, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	complain(session, ERROR_USAGE, format, arguments);
	va_end(arguments);
	print_line(&session->screen.err, DIM, "Try 'fatscope %s%s--help'.",
		   session->command ? session->command->name : "", session->command ? " " : "");
	output_flush(&session->screen.err);
	return STATUS_ERROR;
}

enum status status_of(enum conclusion conclusion)
{
	static const enum status statuses[] = {[CONCLUSION_YES] = STATUS_YES,
					       [CONCLUSION_NO] = STATUS_NO,
					       [CONCLUSION_CANNOT_TELL] = STATUS_CANNOT_TELL};
	return statuses[conclusion];
}

enum status session_conclude(struct session *session, const struct model *model, enum status answer)
{
	note_problems(&session->screen, model);
	if (!session->shared.scan.judges_cubins)
		note_unlisted_cubins(&session->screen, model);
	if (model_has_errors(model))
		return STATUS_ERROR;
	if (model_has_device_code(model))
		return answer;
	return model_is_complete(model) ? STATUS_NO_CODE : STATUS_CANNOT_TELL;
}
