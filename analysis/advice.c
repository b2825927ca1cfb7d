#include "analysis/advice.h"

#include "base/text.h"
#include "scan/kernels.h"

static void list_lacking_targets(const struct file_verdict *result, target_list *targets)
{
	vector_each (index, &result->lacking) {
		struct entry_span entries =
			container_entries(result->file, &result->file->containers.items[*index]);
		vector_each (entry, &entries)
			if (entry->target.kind != KIND_LTO_IR)
				target_list_add(targets, entry->target);
	}
}

// The newest target of the GPU's own major version that is no newer than the GPU, or NULL.
static const struct target *near_miss(const target_list *targets, uint32_t sm)
{
	const struct target *nearest = NULL;
	vector_each (target, targets)
		if (target->sm / 10 == sm / 10 && target->sm <= sm &&
		    target_fit(*target, sm) == FIT_NO && (!nearest || target->sm > nearest->sm))
			nearest = target;
	return nearest;
}

static char *why_no_target_fits(const target_list *targets, uint32_t sm)
{
	const struct target *near = near_miss(targets, sm);
	const struct target *oldest = NULL;
	const struct target *ptx = NULL;
	vector_each (target, targets) {
		oldest = !oldest || target->sm < oldest->sm ? target : oldest;
		ptx = !ptx && target->kind == KIND_PTX ? target : ptx;
	}
	if (near && near->suffix == 'a')
		return string_printf("%s is for %s alone.", target_name(*near).text,
				     capability_name(near->sm).text);
	if (near)
		return string_printf("%s does not carry over between Jetson and other GPUs.",
				     target_name(*near).text);
	if (oldest && oldest->sm > sm)
		return string_printf("Even %s is newer than this GPU.", target_name(*oldest).text);
	if (ptx)
		return string_printf(
			"A cubin serves only its own major version, from its minor up, "
			"and %s does not serve %s.",
			target_name(*ptx).text, capability_name(sm).text);
	return string_printf("A cubin serves only its own major version, from its minor up, and "
			     "there is no PTX to fall back on.");
}

static void add_missing(const struct ruling *ruling, const struct file_verdict *result,
			string_list *reasons)
{
	AUTO_FREE target_list targets = {0};
	AUTO_BUFFER names = {0};
	uint32_t sm = ruling->platform.sm;
	size_t count = result->lacking.count;
	list_lacking_targets(result, &targets);
	target_list_describe(&targets, &names);
	if (result->verdict == VERDICT_PARTIAL)
		string_list_take(
			reasons,
			string_printf("%zu container%s with kernels ha%s no image for %s, only %s.",
				      count, plural(count), count == 1 ? "s" : "ve",
				      capability_name(sm).text, buffer_text(&names)));
	else
		string_list_take(reasons,
				 string_printf("It has no image for %s, only %s.",
					       capability_name(sm).text, buffer_text(&names)));
	string_list_take(reasons, why_no_target_fits(&targets, sm));
}

static char *why_lost_in_link(const struct ruling *ruling, const struct file_verdict *result)
{
	AUTO_FREE target_list targets = {0};
	AUTO_BUFFER text = {0};
	size_t count = result->lacking.count;
	list_lacking_targets(result, &targets);
	buffer_printf(&text,
		      "For %s, the device link left out the kernels of %zu object%s built for ",
		      capability_name(ruling->platform.sm).text, count, plural(count));
	target_list_describe(&targets, &text);
	buffer_add(&text, targets.count ? ". It was done for " : "LTO. It was done for ");
	target_list_describe(&result->roles->linked_targets, &text);
	buffer_add(&text, ".");
	return string_from(buffer_view(&text));
}

static void describe_need(const struct image_choice *choice, struct buffer *into)
{
	const struct entry *entry = choice->entry;
	buffer_printf(into, "Its %s ", target_name(entry->target).text);
	if (choice->need.cause == NEED_ISA)
		buffer_printf(into, "PTX has ISA %s", version_name(entry_isa(entry)).text);
	else if (choice->need.cause == NEED_ZSTD)
		buffer_add(into, "code is compressed with zstd");
	else
		buffer_printf(into, "code was built with CUDA %s",
			      version_name(entry->toolkit).text);
	buffer_printf(into, ", which needs driver %s", driver_name(choice->need.cuda).text);
}

static char *why_blocked(const struct ruling *ruling, const struct image_choice *choice)
{
	AUTO_BUFFER text = {0};
	const struct driver *driver = &ruling->platform.driver;
	describe_need(choice, &text);
	if (driver->number)
		buffer_printf(&text, "; this one is %u.", driver->number);
	else if (driver->cuda)
		buffer_printf(&text, "; this one supports CUDA %s.",
			      version_name(driver->cuda).text);
	else
		buffer_printf(&text, "; the last driver for this GPU is %s.",
			      driver_name(platform_ceiling(&ruling->platform)).text);
	return string_from(buffer_view(&text));
}

static char *why_doubtful(const struct ruling *ruling, const struct file_verdict *result)
{
	const struct entry *entry = result->doubt.entry;
	struct target_name name = target_name(entry->target);
	struct target_name gpu = capability_name(ruling->platform.sm);
	unsigned ceiling = platform_ceiling(&ruling->platform);
	if (ceiling && result->doubt.need.cuda > ceiling)
		return string_printf(
			"Its %s needs CUDA %s, and this driver is newer than our tables.",
			name.text, version_name(result->doubt.need.cuda).text);
	if (entry->obfuscated || entry->broken)
		return string_printf("Its %s is %s.", name.text,
				     entry->obfuscated ? "obfuscated" : "unreadable");
	if (entry->target.kind != KIND_CUBIN && entry->target.kind != KIND_PTX)
		return string_printf("It rests on %s code (%s), for which we know no rules.",
				     kind_of(entry->target.kind)->label, name.text);
	if (result->roles->is_relocatable && entry->target.kind == KIND_PTX)
		return string_printf("It rests on %s, which the device link may not keep.",
				     name.text);
	return string_printf("It rests on %s loading on %s, which NVIDIA does not promise%s.",
			     name.text, gpu.text,
			     architecture_is_tegra(ruling->platform.sm) ? " for Jetson GPUs" : "");
}

static char *why_driver_is_unfit(const struct ruling *ruling)
{
	AUTO_BUFFER drivers = {0};
	advice_drivers(ruling->platform.sm, 0, &drivers);
	return string_printf("This driver is too %s for the GPU itself, which takes driver %s.",
			     ruling->driver_fault == DRIVER_PREDATES_GPU ? "old" : "new",
			     buffer_text(&drivers));
}

static void add_remarks(const struct file_verdict *result, string_list *reasons)
{
	if (result->roles->is_relocatable)
		string_list_take(reasons,
				 string_printf("It must be device-linked before it can load."));
	if (result->specialised && result->verdict != VERDICT_NONE)
		string_list_take(
			reasons,
			string_printf("%zu specialised container%s, meant for other GPUs, ha%s "
				      "no usable image.",
				      result->specialised, plural(result->specialised),
				      result->specialised == 1 ? "s" : "ve"));
	if (result->specialised_blocked && result->verdict != VERDICT_NONE)
		string_list_take(reasons,
				 string_printf("Of those, %zu would load with a newer driver.",
					       result->specialised_blocked));
	if (result->has_working_variant)
		string_list_take(reasons,
				 string_printf("The package loads only one build of this library, "
					       "chosen by CUDA version, and another would work."));
	if (!result->has_say)
		string_list_take(reasons,
				 string_printf("It is an optional library, so it has no say."));
}

void advice_reasons(const struct ruling *ruling, const struct file_verdict *result,
		    string_list *reasons)
{
	if (result->file->problems.count)
		string_list_take(
			reasons,
			string_printf("%s", result->file->containers.count
						    ? "Part of it was not read or understood."
						    : "It could not be read."));
	else if (result->roles->is_link_input)
		string_list_take(
			reasons,
			string_printf("It has only LTO IR, which must be linked for a GPU first."));
	if (ruling->driver_fault)
		string_list_take(reasons, why_driver_is_unfit(ruling));
	if (result->lost_in_link)
		string_list_take(reasons, why_lost_in_link(ruling, result));
	else if (result->has_missing)
		add_missing(ruling, result, reasons);
	if (result->blocked.entry)
		string_list_take(reasons, why_blocked(ruling, &result->blocked));
	if (result->verdict == VERDICT_UNCERTAIN && result->doubt.entry)
		string_list_take(reasons, why_doubtful(ruling, result));
	if (result->verdict == VERDICT_PARTIAL && result->jit)
		string_list_take(reasons,
				 string_printf("Of its other containers, %zu would load as cubins, "
					       "and %zu by compiling %s PTX.",
					       result->native, result->jit,
					       target_name(result->jitted.entry->target).text));
	if (result->verdict == VERDICT_JIT)
		string_list_take(
			reasons,
			string_printf("For %zu container%s, the driver must first compile %s PTX.",
				      result->jit, plural(result->jit),
				      target_name(result->jitted.entry->target).text));
	if (result->verdict == VERDICT_NATIVE && result->loaded.entry)
		string_list_take(reasons,
				 string_printf("Every general container with a kernel has a cubin "
					       "that loads on %s, such as %s.",
					       capability_name(ruling->platform.sm).text,
					       target_name(result->loaded.entry->target).text));
	add_remarks(result, reasons);
}

const char *advice_error(const struct ruling *ruling, const struct file_verdict *result)
{
	static const char *const by_cause[] = {
		[NEED_TOOLKIT] = "\"CUDA driver version is insufficient for CUDA runtime version\" "
				 "(error 35)",
		[NEED_ISA] = "\"the provided PTX was compiled with an unsupported toolchain\" "
			     "(error 222)",
		[NEED_ZSTD] = "\"device kernel image is invalid\" (error 200)",
	};
	if (result->verdict < VERDICT_PARTIAL)
		return NULL;
	if (ruling->driver_fault)
		return "\"no CUDA-capable device is detected\" (error 100)";
	// The image loads without those kernels, and no GPU has shown us what a launch then says.
	if (result->lost_in_link)
		return NULL;
	return result->has_missing
		       ? "\"no kernel image is available for execution on the device\" (error 209)"
		       : by_cause[result->blocked.need.cause];
}

void advice_toolkits(uint32_t sm, struct buffer *into)
{
	const struct architecture *architecture = architecture_of(sm);
	if (!architecture)
		buffer_printf(into, "a CUDA toolkit that knows sm_%u", (unsigned)sm);
	else if (architecture->last_toolkit)
		buffer_printf(into, "CUDA %s to %s", version_name(architecture->first_toolkit).text,
			      version_name(architecture->last_toolkit).text);
	else
		buffer_printf(into, "CUDA %s or newer",
			      version_name(architecture->first_toolkit).text);
}

void advice_drivers(uint32_t sm, unsigned cuda_needed, struct buffer *into)
{
	const struct architecture *architecture = architecture_of(sm);
	unsigned last = architecture ? architecture->last_driver : 0;
	unsigned first = MAX(cuda_needed, architecture ? architecture->first_toolkit : 0);
	buffer_add(into, driver_name(first).text);
	// Toolkits 11.1 to 11.8 run on that branch only from these releases on.
	if (first == VERSION(11, 0))
		buffer_add(into, ".80.02 (Windows: 452.39)");
	if (!last)
		buffer_add(into, " or newer");
	else if (last > first)
		buffer_printf(into, " to %s", driver_name(last).text);
}

static void advise_rebuild(const struct ruling *ruling, const struct file_verdict *result,
			   struct buffer *into)
{
	AUTO_FREE target_list targets = {0};
	uint32_t sm = ruling->platform.sm;
	struct target_name gpu = capability_name(sm);
	list_lacking_targets(result, &targets);
	const struct target *near = near_miss(&targets, sm);

	if (result->roles->library.rule == RULE_DISPATCHING) {
		buffer_printf(into, "Install a release of this library that supports %s: one for ",
			      gpu.text);
		advice_toolkits(sm, into);
		buffer_add(into, ".");
		return;
	}
	buffer_printf(into,
		      "Install a build for this GPU, or build with TORCH_CUDA_ARCH_LIST=\"%s\" "
		      "(CMake: -DCMAKE_CUDA_ARCHITECTURES=%u) and ",
		      gpu.text, (unsigned)sm);
	advice_toolkits(sm, into);
	buffer_add(into, ".");
	if (result->lost_in_link)
		buffer_add(into, " Give every object and the device link the same targets.");
	if (near && near->suffix == 'a' &&
	    target_fit((struct target){near->sm, KIND_CUBIN, 'f'}, sm))
		buffer_printf(into, " For the features of %s, use %sf or %sa instead.",
			      target_name(*near).text, capability_name(near->sm).text, gpu.text);
}

void advice_cure(const struct ruling *ruling, const struct file_verdict *result,
		 struct buffer *into)
{
	const struct architecture *architecture = architecture_of(ruling->platform.sm);
	unsigned last = architecture ? architecture->last_driver : 0;
	unsigned needed =
		MAX(result->blocked.need.cuda, ruling->driver_fault ? result->need.cuda : 0);
	if (result->verdict == VERDICT_NATIVE || result->file->problems.count ||
	    result->roles->is_link_input)
		return;
	if (result->has_missing || (!needed && !ruling->driver_fault) || (last && needed > last)) {
		advise_rebuild(ruling, result, into);
		if (needed && result->blocked.need.cause == NEED_ZSTD)
			buffer_add(into, " Leave out --compress-mode.");
		return;
	}
	buffer_add(into, "Install driver ");
	advice_drivers(ruling->platform.sm, needed, into);
	buffer_add(into, ".");
}

// The newest cubin has the kernels that this GPU would most likely be asked to run.
static const struct entry *entry_to_name(const struct host_file *file, size_t container)
{
	struct entry_span entries = container_entries(file, &file->containers.items[container]);
	const struct entry *best = NULL;
	vector_each (entry, &entries) {
		bool is_cubin = entry->target.kind == KIND_CUBIN;
		if (entry_is_readable_code(entry) &&
		    (!best || (is_cubin && (best->target.kind != KIND_CUBIN ||
					    entry->target.sm > best->target.sm))))
			best = entry;
	}
	return best;
}

bool advice_lacking_kernels(struct inventory *inventory, const struct file_verdict *result,
			    name_list *names)
{
	AUTO_FREE index_list entries = {0};
	struct host_file *file = result->file;
	vector_each (container, &result->lacking) {
		const struct entry *entry = entry_to_name(file, *container);
		if (entry)
			vector_add(&entries, (size_t)(entry - file->entries.items));
	}
	if (!file->from_snapshot)
		kernels_load(inventory, file, &entries, DETAIL_NAMES);

	AUTO_FREE bool *seen = memory_array(inventory->kernel_names.all.count, sizeof(bool));
	vector_each (index, &entries) {
		const struct kernel_set *set = kernels_of(file, &file->entries.items[*index]);
		if (!set || !seen)
			return false;
		vector_each (kernel, set)
			if (!seen[kernel->name->number] && vector_add(names, kernel->name))
				seen[kernel->name->number] = true;
	}
	return entries.count > 0;
}
