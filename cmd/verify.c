#include "analysis/verify.h"

#include "analysis/arch_list.h"
#include "cmd/session.h"
#include "view/json.h"
#include "view/table.h"
#include "view/units.h"

struct settings {
	word_list arch;
	const char *kind;
	bool any, exact, verbose;
};

static bool has_failure(const struct file_verification *result)
{
	vector_each (target, &result->results)
		if (target->fails)
			return true;
	return result->has_say && result->unexpected.count;
}

static void print_targets(struct output *out, const char *label, const target_list *targets)
{
	AUTO_BUFFER names = {0};
	target_list_describe(targets, &names);
	if (targets->count)
		print_labelled(out, label, buffer_text(&names));
}

static void print_file(struct output *out, const struct file_verification *result)
{
	print_blank_line(out);
	print(out, BOLD, "%s", result->file->path);
	print_line(out, DIM, "%s",
		   result->has_say	 ? ""
		   : result->is_optional ? "  (optional, so it has no say)"
					 : "  (no kernels, so it has no say)");
	struct table table = table_start(out, 2);
	for (int i = 0; i < 3; i++)
		table_column(&table, "", LEFT);
	vector_each (target, &result->results) {
		table_text(&table, PLAIN, target_name(target->target).text);
		table_text(&table,
			   target->fails		 ? BAD
			   : target->presence == PRESENT ? GOOD
							 : DOUBTFUL,
			   presence_name(target->presence));
		if (target->presence == PARTLY_PRESENT)
			table_cell(&table, PLAIN, "in %s; %s with kernels lack%s it",
				   as_many(target->containers, "container").text,
				   as_count(target->lacking).text, target->lacking == 1 ? "s" : "");
		else if (target->presence == PRESENT)
			table_cell(&table, PLAIN, "in %s",
				   as_many(target->containers, "container").text);
		else
			table_text(&table, PLAIN, "");
	}
	table_finish(&table);
	print_targets(out, "Extra:", &result->unexpected);
	if (has_failure(result))
		print_targets(out, "It has:", &result->held);
}

static void print_refusal(struct output *out, const struct verification *verification,
			  size_t speaking)
{
	AUTO_FREE target_list absent = {0};
	AUTO_FREE target_list partial = {0};
	AUTO_BUFFER text = {0};
	size_t failing = 0;
	vector_each (result, &verification->files) {
		failing += has_failure(result);
		vector_each (target, &result->results)
			if (target->fails)
				target_list_add(target->presence == MISSING ? &absent : &partial,
						target->target);
	}
	target_list_describe(&absent, &text);
	if (absent.count)
		buffer_printf(&text, " %s missing%s", absent.count == 1 ? "is" : "are",
			      partial.count ? ", and " : "");
	target_list_describe(&partial, &text);
	if (partial.count)
		buffer_printf(&text, " %s in only some containers",
			      partial.count == 1 ? "is" : "are");
	if (!text.size)
		buffer_add(&text, "there are targets that were not asked for");
	if (speaking > 1)
		buffer_printf(&text, " (%zu of %zu files)", failing, speaking);
	print(out, BAD, "No:");
	print_line(out, PLAIN, " %s.", buffer_text(&text));
}

static void print_answer(struct output *out, const struct verify_request *request,
			 const struct verification *verification)
{
	AUTO_BUFFER names = {0};
	size_t speaking = 0;
	vector_each (result, &verification->files)
		speaking += result->has_say;
	target_list_describe(&request->targets, &names);

	if (verification->answer == VERIFY_NO) {
		print_refusal(out, verification, speaking);
	} else if (verification->answer == VERIFY_CANNOT_TELL) {
		print(out, DOUBTFUL, "Cannot tell:");
		print_line(out, PLAIN, " part of the input was not read or understood.");
	} else {
		print(out, GOOD, "Yes:");
		print_line(out, PLAIN, " the build has %s%s (%s checked).", buffer_text(&names),
			   request->exact ? " and nothing else" : "",
			   as_many(speaking, "file").text);
	}
}

static void write_verification(struct output *out, const struct inventory *inventory,
			       const struct verification *verification)
{
	struct json json = json_start(out);
	json_bool(&json, "ok", verification->answer == VERIFY_YES);
	json_array(&json, "results");
	vector_each (result, &verification->files)
		vector_each (target, &result->results) {
			json_row(&json, NULL);
			json_string(&json, "path", result->file->path);
			json_string(&json, "target", target_name(target->target).text);
			json_string(&json, "status", presence_name(target->presence));
			json_number(&json, "containers", target->containers);
			json_bool(&json, "fails", target->fails);
			json_close(&json);
		}
	json_close(&json);
	json_array(&json, "files");
	vector_each (result, &verification->files) {
		json_file(&json, result->file);
		json_bool(&json, "has_say", result->has_say);
		json_targets(&json, "targets", &result->held);
		json_targets(&json, "unexpected", &result->unexpected);
		json_close(&json);
	}
	json_close(&json);
	json_finish(&json, inventory, 1);
}

// 35 asks for more than 3.5 does, which surprises those who do not use CMake.
static void explain_bare_number(struct session *session, const struct settings *settings,
				const struct verification *verification)
{
	vector_each (list, &settings->arch)
		if (strpbrk(*list, "._+-"))
			return;
	vector_each (file, &verification->files)
		vector_each (result, &file->results) {
			struct target cubin = {result->target.sm, KIND_CUBIN,
					       result->target.suffix};
			if (result->fails && result->target.kind == KIND_PTX &&
			    target_list_has(&file->held, cubin)) {
				session_note(session,
					     "a bare number, as in CMake, asks for the PTX too; %s "
					     "asks for the cubin alone",
					     target_name(cubin).text);
				return;
			}
		}
}

static enum status report(struct session *session, const struct settings *settings,
			  struct inventory *inventory, const struct verify_request *request)
{
	static const enum status statuses[] = {[VERIFY_YES] = STATUS_YES,
					       [VERIFY_NO] = STATUS_NO,
					       [VERIFY_CANNOT_TELL] = STATUS_CANNOT_TELL};
	AUTO(verification_release) struct verification verification = {0};
	verify_inventory(inventory, request, &verification);
	if (session_wants_json(session)) {
		write_verification(&session->out, inventory, &verification);
	} else if (verification.files.count) {
		print_answer(&session->out, request, &verification);
		vector_each (result, &verification.files)
			if (settings->verbose || verification.files.count == 1 ||
			    has_failure(result))
				print_file(&session->out, result);
	}
	explain_bare_number(session, settings, &verification);
	return session_conclude(session, inventory, statuses[verification.answer]);
}

// --kind ptx reads sm_NN as cuobjdump prints it; --kind cubin drops the PTX that a list implies.
static bool parse_targets(const struct settings *settings, struct inventory *inventory,
			  target_list *targets, struct error *error)
{
	const struct kind *kind = settings->kind ? kind_named(settings->kind) : NULL;
	if (settings->kind && !kind)
		return fail_usage(error, "--kind takes cubin or ptx, not '%s'", settings->kind);
	if (!session_parse_targets(&settings->arch, inventory, kind && kind->code == KIND_PTX,
				   targets, error))
		return false;
	size_t kept = 0;
	vector_each (target, targets)
		if (!kind || target->kind == kind->code)
			targets->items[kept++] = *target;
	targets->count = kept;
	return kept || fail_usage(error, "say which targets to look for, as in --arch sm_86");
}

static enum status run(struct session *session, void *given)
{
	const struct settings *settings = given;
	AUTO_INVENTORY inventory = {0};
	AUTO_FREE target_list targets = {0};
	struct error error;

	// A slip in the list should not have to wait for the scan, unless the list needs it.
	bool needs_scan = false;
	vector_each (list, &settings->arch)
		needs_scan |= arch_list_needs_toolkit(*list);
	if (!needs_scan && !parse_targets(settings, NULL, &targets, &error))
		return session_misuse(session, "%s", error.message);
	session_scan(session, WITH_PAYLOADS, &inventory);
	if (needs_scan && inventory_has_device_code(&inventory) &&
	    !parse_targets(settings, &inventory, &targets, &error))
		return session_misuse(session, "%s", error.message);

	struct verify_request request = {targets, session->shared.roles, settings->any,
					 settings->exact};
	return report(session, settings, &inventory, &request);
}

const struct command verify_command = {
	.name = "verify",
	.summary = "does the build hold these targets?",
	.usage = "--arch LIST [OPTION]... PATH...",
	.description =
		"Passes if each target is in every general container that holds a kernel.\n"
		"Paste LIST from wherever you have it; each spelling keeps its own meaning:\n"
		"  sm_86, 8.6, 86-real, (8, 6)      the cubin\n"
		"  compute_86, 86-virtual           the PTX\n"
		"  8.6+PTX, 86, -arch=sm_86         both\n"
		"  Ampere, -gencode ..., all-major  as PyTorch, nvcc and CMake read them",
	.examples =
		(const struct example[]){
			{"fatscope verify --arch sm_35 libtorch_cuda.so",
			 "did my build get sm_35?"},
			{"fatscope verify --exact --arch '3.5;7.5;8.6+PTX' torch.whl",
			 "is the wheel what TORCH_CUDA_ARCH_LIST asked for, and no more?"},
			{0},
		},
	.options =
		(const struct option[]){
			{"arch", 'a', OPTION_LIST, offsetof(struct settings, arch), "LIST",
			 "the targets that must be there", NULL},
			{"kind", 0, OPTION_TEXT, offsetof(struct settings, kind), "KIND",
			 "look only for LIST's cubins, or only for its PTX", NULL},
			{"any", 0, OPTION_FLAG, offsetof(struct settings, any), NULL,
			 "one container with the target is enough", NULL},
			{"exact", 0, OPTION_FLAG, offsetof(struct settings, exact), NULL,
			 "also fail on targets that are not in LIST", NULL},
			{"verbose", 'v', OPTION_FLAG, offsetof(struct settings, verbose), NULL,
			 "show the files that pass too", NULL},
			{0},
		},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_OUTPUT | TAKES_INPUT | TAKES_ROLES,
	.run = run,
};
