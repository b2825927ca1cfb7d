// jit's findings in words: what happened, and the likely cure.
#include <inttypes.h>

#include "view/jit/jit.h"

// A sentence that needs particulars is NULL here, and made below.
static const struct {
	const char *name, *reason, *cure;
} causes[CAUSE_COUNT] = {
	[CAUSE_OTHER_GPU] = {"other_gpu", NULL, NULL},
	[CAUSE_RELOCATABLE] = {"needs_linking",
			       "the code needs device linking: it was built with -rdc", NULL},
	[CAUSE_OBFUSCATED] = {"obfuscated",
			      "the PTX is obfuscated, so its text cannot be taken out",
			      "--containers hands it to the driver as it is."},
	[CAUSE_INPUT_WITHOUT_IMAGE] =
		{"input_without_image",
		 "an input of its device link has neither a cubin nor PTX for this GPU", NULL},
	[CAUSE_UNREADABLE] = {"unreadable", "the code could not be read", NULL},
	[CAUSE_INVALID_PTX] = {"invalid_ptx", "the compiler rejected the PTX",
			       "Correct what the log names, often inline assembly that this GPU "
			       "lacks, or ship a cubin for this GPU."},
	[CAUSE_NEW_ISA] = {"isa_too_new", NULL, NULL},
	[CAUSE_NO_IMAGE] = {"no_image", NULL, NULL},
	[CAUSE_BAD_IMAGE] = {"invalid_image", "the driver cannot read the image",
			     "It is damaged, or in a form that is newer than the driver; "
			     "'fatscope check' names the driver that it needs."},
	[CAUSE_UNRESOLVED] =
		{"needs_linking",
		 "the code needs device linking: it calls a function of another module",
		 "Link it with the module that defines the function (nvcc -dlink)."},
	[CAUSE_DEVICE_SYNC] =
		{"device_side_sync",
		 "a kernel calls cudaDeviceSynchronize, which this GPU does not support",
		 "Take that call out of the device code: launch the work that waits into "
		 "cudaStreamTailLaunch instead."},
	[CAUSE_MIXED_CDP] = {"cdp_mismatch", "it mixes the old and the new dynamic parallelism",
			     "Build all of its device code with one toolkit, and without "
			     "CUDA_FORCE_CDP1_IF_SUPPORTED."},
	[CAUSE_LINK_FAILED] = {"link_failed",
			       "the inputs of its device link do not link for this GPU",
			       "Correct what the log names, or ship a cubin for this GPU."},
	[CAUSE_LOST_IN_LINK] = {"lost_in_link",
				"the device link left its kernels out of the image for this GPU",
				"Compile every input for all the targets of the link."},
	[CAUSE_UNCLEAR_LINK] = {"unclear_link", "the file's device links cannot be told apart",
				NULL},
	[CAUSE_NO_KERNEL] = {"kernel_not_found", "one of its kernels is missing from the result",
			     "Rebuild it: its text and the compiled module do not agree."},
	[CAUSE_WRONG_OUTPUT] = {"wrong_output", "the kernel was launched, and wrote wrong values",
				"Suspect the driver or the GPU; look for Xid errors in dmesg."},
	[CAUSE_PROBE_TRAPPED] = {"driver_error", "the kernel was launched, and trapped",
				 "Suspect the driver or the GPU; look for Xid errors in dmesg."},
	[CAUSE_UNEXPECTED] = {"driver_error",
			      "the driver gave an error that does not blame the code",
			      "Try again with -j 1, and look for Xid errors in dmesg."},
	[CAUSE_TIMEOUT] = {"timeout", "the compiler did not finish in time",
			   "Raise --timeout, above all on a busy machine. A cubin for this GPU "
			   "would spare users the wait."},
	[CAUSE_CRASH] = {"crash", "the compiler crashed, or was killed",
			 "If memory ran out, try -j 1. Otherwise try a newer compiler, or ship a "
			 "cubin for this GPU."},
	[CAUSE_UNFIT_PTXAS] = {"unfit_ptxas", NULL, NULL},
	[CAUSE_UNFIT_NVLINK] =
		{"unfit_nvlink", "its device link needs an nvlink that can read the inputs",
		 "Name the ptxas of a whole toolkit with --ptxas; nvlink is taken from beside it."},
	[CAUSE_NO_MEMORY] = {"out_of_memory", "there was too little free memory",
			     "Try again with -j 1."},
};

const char *trial_status_name(enum trial_status status)
{
	static const char *const names[TRIAL_STATUS_COUNT] = {
		"loaded",  "compiled", "ran",	      "failed",	     "skipped",
		"timeout", "crashed",  "not_reached", "not_sampled",
	};
	return names[status];
}

const char *jit_prediction_name(enum outcome outcome)
{
	static const char *const names[] = {[OUTCOME_NATIVE] = "native",
					    [OUTCOME_JIT] = "jit",
					    [OUTCOME_DOUBTFUL] = "uncertain",
					    [OUTCOME_BLOCKED] = "driver_too_old",
					    [OUTCOME_MISSING] = "no_image"};
	return names[outcome];
}

const char *jit_cause_name(enum cause cause)
{
	return causes[cause].name;
}

struct subject jit_subject(const struct trial *trial)
{
	struct subject subject = {.result = &trial->result};
	if (trial->entry)
		subject.target = trial->entry->target;
	if (trial->entry && kind_is_ptx_text(subject.target.kind))
		subject.isa = entry_isa(trial->entry);
	return subject;
}

struct subject jit_probe_subject(const struct header_probe *probe)
{
	return (struct subject){&probe->result, probe->target, probe->isa};
}

static void explain_other_gpu(const struct jit *jit, struct target target, struct buffer *into)
{
	struct target_name own = capability_name(target.sm);
	buffer_printf(into, "%s PTX cannot serve compute capability %s: ", target_name(target).text,
		      capability_name(jit->platform.sm).text);
	if (target.suffix == 'a')
		buffer_printf(into, "it is for %s alone", own.text);
	else if (target.sm > jit->platform.sm)
		buffer_add(into, "its target is newer than this GPU");
	else
		buffer_printf(into, "it is for the family of %s alone", own.text);
}

static bool is_ptxas_too_old(const struct jit *jit, struct subject subject)
{
	unsigned ptxas = jit->pool.tester.cuda;
	return ptxas && subject.isa && cuda_for_isa(subject.isa) > ptxas;
}

void jit_explain(const struct jit *jit, struct subject subject, struct buffer *into)
{
	enum cause cause = subject.result->cause;
	struct version_name isa = version_name(subject.isa);
	struct version_name tester = version_name(jit->pool.tester.cuda);
	if (causes[cause].reason)
		buffer_add(into, causes[cause].reason);
	else if (cause == CAUSE_OTHER_GPU)
		explain_other_gpu(jit, subject.target, into);
	else if (cause == CAUSE_NEW_ISA)
		buffer_printf(into, "its PTX ISA%s%s is newer than this driver (CUDA %s) reads",
			      subject.isa ? " " : "", subject.isa ? isa.text : "", tester.text);
	else if (cause == CAUSE_NO_IMAGE)
		buffer_printf(into, "there is no image for compute capability %s%s",
			      capability_name(jit->platform.sm).text,
			      subject.result->status == TRIAL_SKIPPED
				      ? ", and none is needed: the code is for other GPUs, or has "
					"no kernel"
				      : "");
	else if (cause == CAUSE_UNFIT_PTXAS && is_ptxas_too_old(jit, subject))
		buffer_printf(into, "ptxas %s is too old for PTX ISA %s", tester.text, isa.text);
	else if (cause == CAUSE_UNFIT_PTXAS)
		buffer_add(into, "this ptxas cannot compile PTX of its kind");
}

static void advise_on_isa(const struct jit *jit, unsigned isa, struct buffer *into)
{
	const struct architecture *architecture = architecture_of(jit->platform.sm);
	unsigned needed = cuda_for_isa(isa);
	if (needed <= jit->pool.tester.cuda)
		buffer_add(into, "Install a newer driver, or rebuild");
	else if (architecture && architecture->last_driver && needed > architecture->last_driver)
		buffer_add(into, "No driver for this GPU reads it. Rebuild");
	else
		buffer_printf(into, "Install driver %s or newer, or rebuild",
			      driver_name(needed).text);
	buffer_printf(into, " with CUDA %s or older, or with a cubin for sm_%" PRIu32 ".",
		      version_name(jit->pool.tester.cuda).text, jit->platform.sm);
}

void jit_advise(const struct jit *jit, struct subject subject, struct buffer *into)
{
	enum cause cause = subject.result->cause;
	if (causes[cause].cure)
		buffer_add(into, causes[cause].cure);
	else if (cause == CAUSE_NEW_ISA)
		advise_on_isa(jit, subject.isa, into);
	else if ((cause == CAUSE_NO_IMAGE || cause == CAUSE_INPUT_WITHOUT_IMAGE) &&
		 trial_result_is_failure(subject.result))
		buffer_printf(into, "Rebuild with sm_%" PRIu32 "; 'fatscope check' says how.",
			      jit->platform.sm);
	else if (cause == CAUSE_UNFIT_PTXAS && is_ptxas_too_old(jit, subject))
		buffer_printf(into, "Name the ptxas of CUDA %s or newer with --ptxas.",
			      version_name(cuda_for_isa(subject.isa)).text);
	else if (cause == CAUSE_UNFIT_PTXAS)
		buffer_add(into, "Name the ptxas of the toolkit that built it with --ptxas.");
}

void jit_explain_untried(const struct jit *jit, const struct jit_file *file, struct buffer *into)
{
	AUTO_FREE target_list targets = {0};
	struct target_name gpu = capability_name(jit->platform.sm);
	if (file->untried == UNTRIED_NO_PTX) {
		buffer_add(into, "it has no PTX");
	} else if (file->untried == UNTRIED_NO_KERNELS) {
		buffer_add(into, "none of its kernels is in what could be tried");
	} else if (file->untried == UNTRIED_ALL_SKIPPED) {
		buffer_printf(into, "every %s was skipped", jit_noun(jit));
	} else if (file->untried == UNTRIED_OTHER_GPU && jit->options.containers) {
		buffer_printf(into, "it has no image for compute capability %s", gpu.text);
	} else if (file->untried == UNTRIED_OTHER_GPU) {
		vector_each (trial, file)
			target_list_add(&targets, jit_subject(trial).target);
		buffer_add(into, "its ");
		target_list_describe(&targets, into);
		buffer_printf(into, " PTX cannot serve compute capability %s", gpu.text);
	}
}

void jit_explain_disagreement(const struct trial *trial, struct buffer *into)
{
	struct image_choice choice = trial->prediction;
	buffer_add(into, "fatscope predicted that ");
	if (!choice.entry)
		buffer_add(into, "it has no image for this GPU");
	else if (trial_is_predicted_to_link(trial))
		buffer_printf(into, "its inputs %s",
			      choice.outcome == OUTCOME_BLOCKED ? "need a newer driver"
								: "would link");
	else
		buffer_printf(into, "%s %s", target_name(choice.entry->target).text,
			      choice.outcome == OUTCOME_BLOCKED ? "needs a newer driver"
								: "would load");
	if (trial->result.error)
		buffer_printf(into, ", but the driver gave %s", trial->result.error);
	else
		buffer_add(into, trial->result.linked_inputs ? ", but the driver linked its inputs"
							     : ", but the driver loaded it");
}
