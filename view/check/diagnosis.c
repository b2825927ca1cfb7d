#include "view/check/diagnosis.h"

#include "base/text.h"
#include "view/out/escape.h"
#include "view/out/units.h"
#include "view/words/few.h"
#include "view/words/reasons.h"
#include "view/words/words.h"

#define add_sentence(reasons, ...) string_list_take(reasons, string_printf(__VA_ARGS__))

static void add_why_none_fits(const struct diagnosis *diagnosis, uint32_t sm, string_list *reasons)
{
	static const char major[] = "A cubin serves only its own major version, from its minor up";
	struct target_name near = target_name(diagnosis->near);
	if (diagnosis->miss == MISS_EXACT_TARGET)
		add_sentence(reasons, "%s is for %s alone.", near.text,
			     capability_name(diagnosis->near.sm).text);
	else if (diagnosis->miss == MISS_JETSON)
		add_sentence(reasons, "%s does not carry over between Jetson and other GPUs.",
			     near.text);
	else if (diagnosis->miss == MISS_ALL_NEWER)
		add_sentence(reasons, "Even %s is newer than this GPU.", near.text);
	else if (diagnosis->miss == MISS_PTX_UNFIT)
		add_sentence(reasons, "%s, and %s does not serve %s.", major, near.text,
			     capability_name(sm).text);
	else if (diagnosis->miss == MISS_INPUT_UNFIT)
		add_sentence(reasons,
			     "%s. The driver can link device-linked code again from PTX, but not "
			     "all of this has PTX for %s in the link's inputs.",
			     major, capability_name(sm).text);
	else
		add_sentence(reasons, "%s, and there is no PTX to fall back on.", major);
}

static void add_missing(const struct answer *answer, const struct file_verdict *result,
			string_list *reasons)
{
	const struct diagnosis *diagnosis = result->diagnosis;
	struct target_name gpu = capability_name(answer->platform.sm);
	AUTO_BUFFER held = {0};
	AUTO_BUFFER linked = {0};
	bool is_whole_file = result->verdict == VERDICT_NONE && !result->native && !result->jit &&
			     diagnosis->miss != MISS_LEFT_OUT;
	target_list_describe(
		is_whole_file ? &diagnosis->unfit_targets : &diagnosis->lacking_targets, &held);
	if (diagnosis->miss == MISS_LEFT_OUT) {
		target_list_describe(&result->needs->linked_targets, &linked);
		add_sentence(reasons,
			     "For %s, the device link left out the kernels of %s built for %s. It "
			     "was done for %s.",
			     gpu.text, as_many(diagnosis->lacking, "object").text,
			     held.size ? buffer_text(&held) : "LTO", buffer_text(&linked));
		return;
	}
	if (result->verdict == VERDICT_PARTIAL)
		add_sentence(reasons, "%s with kernels ha%s no image for %s, only %s.",
			     as_many(diagnosis->lacking, "container").text,
			     diagnosis->lacking == 1 ? "s" : "ve", gpu.text, buffer_text(&held));
	else
		add_sentence(reasons, "%s has no image for %s, only %s.",
			     result->native || result->jit ? "Its own code" : "It", gpu.text,
			     buffer_text(&held));
	add_why_none_fits(diagnosis, answer->platform.sm, reasons);
}

static void describe_need(const struct file_verdict *result, const struct image_choice *choice,
			  struct buffer *into)
{
	const struct entry *entry = choice->entry;
	struct target_name name = target_name(entry->target);
	if (choice->need.cause == NEED_RUNTIME)
		buffer_printf(into, "It links the runtime of CUDA %s",
			      version_name(result->needs->runtime).text);
	else if (choice->need.cause == NEED_ISA)
		buffer_printf(into, "Its %s PTX has ISA %s", name.text,
			      version_name(entry_isa(entry)).text);
	else if (choice->need.cause == NEED_ZSTD)
		buffer_printf(into, "Its %s code is compressed with zstd", name.text);
	else
		buffer_printf(into, "Its %s code was built with CUDA %s", name.text,
			      version_name(entry->toolkit).text);
}

static void add_blocked(const struct answer *answer, const struct file_verdict *result,
			string_list *reasons)
{
	const struct driver *driver = &answer->platform.driver;
	unsigned ceiling = result->diagnosis->ceiling;
	AUTO_BUFFER text = {0};
	describe_need(result, &result->blocked, &text);
	if (architecture_is_tegra(answer->platform.sm) && ceiling != driver->cuda)
		buffer_printf(&text, ", and this Jetson ends at CUDA %s.",
			      version_name(ceiling).text);
	else if (driver->number)
		buffer_printf(&text, ", which needs driver %s; this one is %u.",
			      driver_name(result->blocked.need.cuda).text, driver->number);
	else if (driver->cuda)
		buffer_printf(&text, ", which needs driver %s; this one supports CUDA %s.",
			      driver_name(result->blocked.need.cuda).text,
			      version_name(driver->cuda).text);
	else
		buffer_printf(&text, ", which needs driver %s; the last driver for this GPU is %s.",
			      driver_name(result->blocked.need.cuda).text,
			      driver_name(ceiling).text);
	string_list_take(reasons, string_from(buffer_view(&text)));
}

static void add_doubt(const struct answer *answer, const struct file_verdict *result,
		      string_list *reasons)
{
	const struct entry *entry = result->doubt.entry;
	struct target_name name = target_name(entry->target);
	uint32_t sm = answer->platform.sm;
	switch (result->diagnosis->doubt) {
	case DOUBT_DRIVER_UNKNOWN:
		add_sentence(reasons,
			     "Its %s needs CUDA %s, and this driver is newer than our tables.",
			     name.text, version_name(result->doubt.need.cuda).text);
		break;
	case DOUBT_CONCAT:
		add_sentence(reasons,
			     "Its %s was packed with nvcc --concat, which NVIDIA's linker reads "
			     "only from CUDA %s on (driver %s).",
			     name.text, version_name(CONCAT_NEEDS_CUDA).text,
			     driver_name(CONCAT_NEEDS_CUDA).text);
		break;
	case DOUBT_UNREADABLE:
		add_sentence(reasons, "Its %s is %s.", name.text,
			     entry->obfuscated ? "obfuscated" : "unreadable");
		break;
	case DOUBT_OTHER_KIND:
		add_sentence(reasons, "It rests on %s code (%s), for which we know no rules.",
			     kind_of(entry->target.kind)->label, name.text);
		break;
	case DOUBT_AWAITS_LINK:
		add_sentence(reasons,
			     "It rests on %s, which serves only if every other input of its device "
			     "link has PTX too.",
			     name.text);
		break;
	case DOUBT_WHICH_IS_LINKED:
		add_sentence(reasons,
			     "It rests on the driver linking again from %s, which serves only the "
			     "containers that a device link made.",
			     name.text);
		break;
	default:
		add_sentence(reasons,
			     "It rests on %s loading on %s, which NVIDIA does not promise%s.",
			     name.text, capability_name(sm).text,
			     architecture_is_tegra(sm) || architecture_is_tegra(entry->target.sm)
				     ? " for Jetson GPUs"
				     : "");
	}
}

static void add_unfit_driver(const struct answer *answer, string_list *reasons)
{
	AUTO_BUFFER drivers = {0};
	describe_drivers(answer->platform.sm, 0, &drivers);
	add_sentence(reasons, "This driver is too %s for the GPU itself, which takes driver %s.",
		     answer->driver_fault == DRIVER_PREDATES_GPU ? "old" : "new",
		     buffer_text(&drivers));
}

static void add_what_loads(const struct answer *answer, const struct file_verdict *result,
			   string_list *reasons)
{
	const struct entry *jitted = result->jitted.entry;
	if (result->verdict == VERDICT_PARTIAL && jitted)
		add_sentence(reasons,
			     "Of its other containers, %zu would load as cubins, and %zu by "
			     "compiling %s PTX.",
			     result->native, result->jit, target_name(jitted->target).text);
	else if (result->verdict == VERDICT_PARTIAL)
		add_sentence(reasons, "%s would load.",
			     as_many(result->native + result->doubtful, "other container").text);
	if (result->verdict == VERDICT_JIT && result->is_relinked)
		add_sentence(reasons,
			     "It is device-linked, so the driver must first link it again from the "
			     "inputs' %s%s.",
			     target_name(jitted->target).text,
			     jitted->target.kind == KIND_PTX ? " PTX" : "");
	else if (result->verdict == VERDICT_JIT)
		add_sentence(reasons, "For %s, the driver must first compile %s PTX.",
			     as_many(result->jit, "container").text,
			     target_name(jitted->target).text);
	if (result->verdict == VERDICT_NATIVE && result->loaded.entry)
		add_sentence(reasons,
			     "Every required container with a kernel has a cubin that loads on %s, "
			     "such as %s.",
			     capability_name(answer->platform.sm).text,
			     target_name(result->loaded.entry->target).text);
}

// One file of each variant that serves.
static void add_working_copies(const struct answer *answer, const struct file_verdict *result,
			       string_list *reasons)
{
	const struct set_place *own = &result->needs->sets[SET_BY_CUDA];
	AUTO_FEW names = {0};
	size_t last = own->variant;
	vector_each (other, &answer->files) {
		const struct set_place *place = &other->needs->sets[SET_BY_CUDA];
		if (place->set != own->set || place->variant == last || !other->is_working_copy)
			continue;
		last = place->variant;
		few_add(&names, other->needs->file->place);
	}
	add_sentence(reasons,
		     "It is one of several copies for different CUDA versions, of which the "
		     "program loads one. %s would serve: %s.",
		     names.count == 1 ? "This copy" : "These", few_finish(&names));
}

static void add_standing(const struct answer *answer, const struct file_verdict *result,
			 string_list *reasons)
{
	const struct file_requirements *needs = result->needs;
	AUTO_BUFFER why = {0};
	if (needs->is_relocatable)
		add_sentence(reasons, "It must be device-linked before it can load.");
	if (result->has_working_copy)
		add_working_copies(answer, result, reasons);
	else if (fails_only_if_used(result))
		add_sentence(reasons, "The main code of its build loads, and nothing shows that it "
				      "links this file, so this fails only if it is used.");
	else if (result->counts && result->verdict == VERDICT_NONE &&
		 result->effect == VERDICT_PARTIAL && needs->linked_by &&
		 needs->linked_by->file->needed.count)
		add_sentence(reasons,
			     "The main code of its build (%s) loads, but needs this file too.",
			     host_file_name(needs->linked_by->file));
	if (!result->counts) {
		describe_reason(file_is_excused(needs) ? needs->reason
						       : needs->sets[SET_BY_GPU].reason,
				needs, &why);
		add_sentence(reasons, "It does not count: it is %s.", buffer_text(&why));
	}
	if ((needs->file->lacks & LACKS_LINKS) && !verdict_is_yes(result->verdict))
		add_sentence(reasons,
			     "Its snapshot is of version 1, which does not say what package it is "
			     "installed with, what links it, or which containers are NVIDIA's or "
			     "device-linked; a new one may get a better answer.");
}

static void add_pruning(const struct pruning *pruning, string_list *reasons)
{
	AUTO_BUFFER gpus = {0};
	for (size_t i = 0; pruning->scope == PRUNED_FOR && i < pruning->count; i++)
		if (!pruning->gpus[i].was_unserved)
			buffer_join(&gpus, ", ", "%s", capability_name(pruning->gpus[i].sm).text);
	if (gpus.size)
		add_sentence(reasons, "'fatscope prune' kept only its code for %s.",
			     buffer_text(&gpus));
	else
		add_sentence(reasons, "'fatscope prune' removed code that this GPU may need.");
}

void diagnosis_list_reasons(const struct answer *answer, const struct file_verdict *result,
			    string_list *reasons)
{
	const struct host_file *file = result->needs->file;
	if (file->problems.count)
		add_sentence(reasons, "%s",
			     file->containers.count ? "Part of it was not read or understood."
						    : "It could not be read.");
	else if (result->needs->has_only_lto)
		add_sentence(reasons, "It has only LTO IR, which must be linked for a GPU first.");
	if (result->needs->has_unseen_cubins)
		add_sentence(reasons, "It has bare cubins that its snapshot does not list; save it "
				      "again with --deep.");
	if (result->is_pruned_away) {
		add_pruning(&file->pruning, reasons);
		return;
	}
	if (result->has_wrong_cpu)
		add_sentence(reasons,
			     "It is for %s CPUs, and this GPU exists only in Arm machines.",
			     cpu_names[file->cpu]);
	if (answer->driver_fault)
		add_unfit_driver(answer, reasons);
	if (result->has_missing)
		add_missing(answer, result, reasons);
	if (result->blocked.entry)
		add_blocked(answer, result, reasons);
	if (result->diagnosis->doubt)
		add_doubt(answer, result, reasons);
	add_what_loads(answer, result, reasons);
	add_standing(answer, result, reasons);
}

static void summarise_cause(const struct answer *answer, const struct file_verdict *result,
			    struct buffer *into)
{
	const struct diagnosis *diagnosis = result->diagnosis;
	struct target_name near = target_name(diagnosis->near);
	if (result->needs->file->problems.count)
		buffer_add(into, "not wholly read");
	else if (result->is_pruned_away)
		buffer_add(into, "pruned for other GPUs");
	else if (result->has_wrong_cpu)
		buffer_printf(into, "built for %s, not Arm", cpu_names[result->needs->file->cpu]);
	else if (answer->driver_fault)
		buffer_add(into, "the driver does not run this GPU");
	else if (diagnosis->miss == MISS_ALL_NEWER)
		buffer_printf(into, "starts at %s", near.text);
	else if (diagnosis->miss == MISS_EXACT_TARGET || diagnosis->miss == MISS_JETSON ||
		 diagnosis->miss == MISS_PTX_UNFIT)
		buffer_printf(into, "no cubin fits, nor does %s", near.text);
	else if (diagnosis->miss == MISS_LEFT_OUT)
		buffer_add(into, "left out of the device link");
	else if (result->has_missing)
		buffer_add(into, "no cubin fits, and no PTX");
	else if (result->blocked.entry)
		buffer_printf(into, "needs a driver for CUDA %s (%s)",
			      version_name(result->blocked.need.cuda).text,
			      driver_name(result->blocked.need.cuda).text);
	else if (result->doubt.entry)
		buffer_printf(into, "rests on %s", target_name(result->doubt.entry->target).text);
	else
		buffer_add(into, result->needs->has_only_lto ? "only LTO IR" : "needs the JIT");
}

void diagnosis_summarise(const struct answer *answer, const struct file_verdict *result,
			 struct buffer *into)
{
	if (result->effect != result->verdict)
		buffer_printf(into, "%s: ", host_file_name(result->needs->file));
	else if (result->verdict == VERDICT_PARTIAL)
		buffer_printf(into, "%s: ", as_many(result->diagnosis->lacking, "container").text);
	summarise_cause(answer, result, into);
}

const char *diagnosis_error(const struct file_verdict *result)
{
	static const char *const errors[] = {
		[SYMPTOM_NO_DEVICE] = "\"no CUDA-capable device is detected\" (error 100)",
		[SYMPTOM_NO_IMAGE] =
			"\"no kernel image is available for execution on the device\" (error 209)",
		[SYMPTOM_NO_SYMBOL] = "\"named symbol not found\" (error 500)",
		[SYMPTOM_OLD_DRIVER] = "\"CUDA driver version is insufficient for CUDA runtime "
				       "version\" (error 35)",
		[SYMPTOM_NEW_PTX] = "\"the provided PTX was compiled with an unsupported "
				    "toolchain\" (error 222)",
		[SYMPTOM_BAD_IMAGE] = "\"device kernel image is invalid\" (error 200)",
	};
	return errors[result->diagnosis->symptom];
}

// "a build for CUDA 12.9 or older that has sm_61 or sm_60".
static void describe_wanted_build(const struct cure *cure, uint32_t sm, struct buffer *into)
{
	buffer_add(into, cure->needs_arm ? "an aarch64 " : "a ");
	buffer_add(into, cure->is_nvidias ? "release of this library" : "build");
	if (cure->toolkits.newest)
		buffer_printf(into, " for CUDA %s or older",
			      version_name(cure->toolkits.newest).text);
	else if (cure->toolkits.oldest)
		buffer_printf(into, " for CUDA %s or newer",
			      version_name(cure->toolkits.oldest).text);
	if (cure->is_nvidias)
		buffer_printf(into, " that supports %s", capability_name(sm).text);
	else if (cure->older_sm)
		buffer_printf(into, " that has sm_%u or sm_%u", (unsigned)sm,
			      (unsigned)cure->older_sm);
	else
		buffer_printf(into, " that has sm_%u", (unsigned)sm);
}

static void describe_rebuild(const struct cure *cure, uint32_t sm, struct buffer *into)
{
	buffer_add(into, ", or build it with ");
	if (cure->framework && cure->framework->targets_variable)
		buffer_printf(into, "%s=\"%s\"", cure->framework->targets_variable,
			      capability_name(sm).text);
	else if (!cure->is_packaged)
		buffer_printf(into, "-DCMAKE_CUDA_ARCHITECTURES=%u (nvcc: -arch=sm_%u)",
			      (unsigned)sm, (unsigned)sm);
	if (!cure->is_packaged || (cure->framework && cure->framework->targets_variable))
		buffer_add(into, " and ");
	if (cure->toolkits.oldest)
		describe_toolkits(cure->toolkits, into);
	else
		buffer_add(into, "a CUDA toolkit that knows that target");
}

void diagnosis_describe_cure(const struct answer *answer, const struct file_verdict *result,
			     struct buffer *into)
{
	const struct cure *cure = &result->diagnosis->cure;
	uint32_t sm = answer->platform.sm;
	if (result->is_pruned_away)
		buffer_add(into, "Install the original again, and prune that for this GPU too.");
	if (result->has_working_copy)
		buffer_add(into,
			   "Have the program load a copy that serves. No other build is needed.");
	if (fails_only_if_used(result)) {
		buffer_add(into, "If you do not use it, say so with --optional ");
		escape_for_shell(bytes_of(host_file_name(result->needs->file)), into);
		buffer_add(into, ". ");
	}
	if (cure->driver) {
		buffer_add(into,
			   architecture_is_tegra(sm) ? "Install a JetPack " : "Install driver ");
		describe_drivers(sm, cure->driver, into);
		buffer_add(into, !cure->has_build   ? "."
				 : cure->needs_both ? ". Then install "
						    : ". Or keep this one, and install ");
	} else if (cure->has_build) {
		buffer_add(into, fails_only_if_used(result) ? "Otherwise install " : "Install ");
	}
	if (!cure->has_build)
		return;
	describe_wanted_build(cure, sm, into);
	if (result->verdict == VERDICT_PARTIAL && result->has_missing && !cure->is_nvidias)
		buffer_add(into, " for all its kernels");
	if (!cure->is_nvidias && (!cure->driver || cure->needs_both))
		describe_rebuild(cure, sm, into);
	buffer_add(into, ".");
	if (result->lost_in_link)
		buffer_add(into, " Give every object and the device link the same targets.");
	if (cure->may_dispatch)
		buffer_printf(
			into,
			" If it picks among its kernels by GPU, say so with --dispatching %s.",
			host_file_name(result->needs->file));
	if (cure->family.kind)
		buffer_printf(into, " For the features of %s, use %sf or %sa instead.",
			      target_name(result->diagnosis->near).text,
			      capability_name(cure->family.sm).text, capability_name(sm).text);
}
