#include "view/verify.h"

#include "cmd/shell/session.h"
#include "paste/arch_list.h"

struct settings {
	word_list arch;
	const char *kind;
	bool any, exact, verbose;
};

struct job {
	struct scan scan;
	struct verify_request request;
	struct verification verification;
	two_meanings_list two_meanings;
};

static void job_release(struct job *job)
{
	verification_release(&job->verification);
	free(job->request.targets.items);
	free(job->two_meanings.items);
	scan_release(&job->scan);
}

// --kind ptx reads sm_NN as cuobjdump prints it; --kind cubin drops the PTX that a list implies.
static bool parse_targets(const struct settings *settings, unsigned toolkit, struct job *job,
			  struct error *error)
{
	target_list *targets = &job->request.targets;
	const struct kind *kind = settings->kind ? kind_named(settings->kind) : NULL;
	if (settings->kind && !kind)
		return fail_usage(error, "--kind takes cubin or ptx, not '%s'", settings->kind);
	struct arch_context context = {.toolkit = toolkit,
				       .sm_means_ptx = kind && kind->code == KIND_PTX,
				       .two_meanings = &job->two_meanings};
	if (!session_parse_targets_in(context, &settings->arch, targets, error))
		return false;
	size_t kept = 0;
	vector_each (target, targets)
		if (!kind || target->kind == kind->code)
			targets->items[kept++] = *target;
	targets->count = kept;
	return kept || fail_usage(error, "say which targets to look for, as in --arch sm_86");
}

static void ask_for_toolkits(void *context UNUSED, struct wants *wants)
{
	wants->toolkits = true;
}

static void ask(void *context, struct wants *wants)
{
	struct job *job = context;
	verification_release(&job->verification);
	verification_make(&job->scan.model, &job->request, wants, &job->verification);
}

static enum status run(struct session *session, void *given)
{
	const struct settings *settings = given;
	AUTO(job_release)
	struct job job = {.request = {.rules = session->shared.rules,
				      .any = settings->any,
				      .exact = settings->exact}};
	struct verify_view view = {&session->screen,  &job.request,	 &job.verification,
				   &job.two_meanings, settings->verbose, true};
	const struct model *model = &job.scan.model;
	struct error error;

	// A slip in the list should not have to wait for the scan, unless the list needs it.
	bool needs_scan = false;
	vector_each (list, &settings->arch) {
		needs_scan |= arch_list_needs_toolkit(*list);
		view.has_only_bare_numbers &= !strpbrk(*list, "._+-");
	}
	if (!needs_scan && !parse_targets(settings, 0, &job, &error))
		return session_misuse(session, "%s", error.message);
	session_expect_verdict(session);
	session_scan(session, WITH_PAYLOADS, &job.scan);
	if (needs_scan && model_has_device_code(model)) {
		learn_and_ask(&job.scan, 1, ask_for_toolkits, NULL);
		if (!parse_targets(settings, newest_toolkit_in(model), &job, &error))
			return session_misuse(session, "%s", error.message);
	}
	learn_and_ask(&job.scan, 1, ask, &job);
	if (memory_ran_out())
		return STATUS_ERROR;
	verify_show(&view);
	return session_conclude(session, model, status_of(job.verification.conclusion));
}

const struct command verify_command = {
	.name = "verify",
	.summary = "does the build hold these targets?",
	.usage = "--arch LIST [OPTION]... PATH...",
	.description =
		"Passes if each target is in every required container that holds a kernel.\n"
		"Paste LIST from wherever you have it; each spelling keeps its own meaning:\n"
		"  sm_86, 8.6, 86-real, (8, 6)      the cubin\n"
		"  compute_86, 86-virtual           the PTX\n"
		"  8.6+PTX, 86, -arch=sm_86         both\n"
		"  Ampere, -gencode ..., all-major  as PyTorch, nvcc and CMake read them",
	.examples = {{"fatscope verify --arch sm_35 libtorch_cuda.so", "did my build get sm_35?"},
		     {"fatscope verify --exact --arch '3.5;7.5;8.6+PTX' torch.whl",
		      "is the wheel what TORCH_CUDA_ARCH_LIST asked for, and no more?"}},
	.options = {VALUE("arch", 'a', LIST, AT(arch), "LIST", "the targets that must be there"),
		    VALUE("kind", 0, TEXT, AT(kind), "KIND",
			  "look only for LIST's cubins, or only for its PTX"),
		    FLAG("any", 0, AT(any), "one container with the target is enough"),
		    FLAG("exact", 0, AT(exact), "also fail on targets that are not in LIST"),
		    FLAG("verbose", 'v', AT(verbose),
			 "show the files that pass too, and what is required")},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_OUTPUT | TAKES_INPUT | TAKES_RULES,
	.run = run,
};
