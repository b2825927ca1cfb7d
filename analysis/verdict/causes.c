#include "analysis/verdict/causes.h"

#include "analysis/verdict/hiding.h"

static enum cause_kind kind_of_result(const struct answer *answer,
				      const struct file_verdict *result)
{
	const struct cure *cure = &result->diagnosis->cure;
	if (result->needs->file->problems.count)
		return CAUSE_UNREAD;
	if (result->is_pruned_away)
		return CAUSE_PRUNED;
	if (result->has_working_copy)
		return CAUSE_WRONG_COPY;
	if (result->has_wrong_cpu)
		return CAUSE_WRONG_CPU;
	if (result->verdict == VERDICT_JIT)
		return CAUSE_JIT;
	if (result->verdict == VERDICT_UNCERTAIN)
		return CAUSE_DOUBT;
	bool needs_driver = answer->driver_fault || result->blocked.entry;
	return needs_driver && cure->driver && !cure->needs_both ? CAUSE_DRIVER : CAUSE_NO_CODE;
}

static void add_findings(const finding_list *findings, const struct gpu_check *gpu,
			 cause_list *faults)
{
	vector_each (finding, findings)
		if (finding->effect || finding->kind == FINDING_SHADOWED_LIBRARY)
			vector_add(faults, (struct cause){CAUSE_FINDING, finding->effect,
							  finding->file, gpu, .finding = finding});
}

static void add_faults_on(const struct check *check, const struct gpu_check *gpu,
			  cause_list *faults)
{
	size_t index = (size_t)(gpu - check->gpus.items);
	for (size_t i = 0; i < gpu->blame.culprits; i++) {
		const struct file_verdict *result = gpu->blame.ranked.items[i];
		vector_add(faults,
			   (struct cause){kind_of_result(&gpu->answer, result), result->effect,
					  result->needs->file, gpu, .result = result});
	}
	vector_each (shadowing, &check->shadowings)
		if (shadowing->file && index < shadowing->verdicts.count &&
		    shadowing->verdicts.items[index] < gpu->verdict)
			vector_add(faults,
				   (struct cause){CAUSE_SHADOWED_PACKAGE, VERDICT_NATIVE,
						  shadowing->file, gpu, .shadowing = shadowing});
	for (size_t row = 0; gpu->rows && row < check->rows.count; row++)
		if (gpu->rows[row].dependency_lacks && gpu->rows[row].verdict <= VERDICT_UNCERTAIN)
			vector_add(faults,
				   (struct cause){CAUSE_PINNED_FRAMEWORK, gpu->rows[row].verdict,
						  gpu->rows[row].worst.decisive->needs->file, gpu,
						  .pin = check->rows.items[row].dependency});
	add_findings(&gpu->findings, gpu, faults);
}

static uint64_t ptx_bytes_of(const struct file_verdict *result)
{
	const struct host_file *file = result->needs->file;
	uint64_t bytes = 0;
	vector_each (entry, &file->entries)
		if (result->jitted.entry &&
		    target_equal(entry->target, result->jitted.entry->target))
			bytes = saturating_add(bytes, entry->decoded_bytes);
	return bytes;
}

static void take_in(struct cause *cause, const struct cause *fault, bool is_same)
{
	const struct node *build = fault->file ? fault->file->build : NULL;
	const struct link *link = fault->finding ? fault->finding->link : NULL;
	cause->effect = MAX(cause->effect, fault->effect);
	if (build && cause->file && build != cause->file->build)
		map_at(&cause->other_builds, ADDRESS(build), build);
	if (fault->kind == CAUSE_DRIVER)
		cause->driver = MAX(cause->driver, fault->result->diagnosis->cure.driver);
	if (!is_same)
		return;
	if (fault->gpu && !cause_is_on(cause, fault->gpu))
		vector_add(&cause->gpus, fault->gpu);
	if (fault->kind == CAUSE_JIT && fault->gpu == cause->gpu)
		cause->ptx_bytes += ptx_bytes_of(fault->result);
	if (fault->file)
		map_at(&cause->files, ADDRESS(fault->file), fault->file);
	if (link)
		map_at(&cause->libraries, bytes_of(link->name), link->name);
}

// A table shows only the causes that hold on any GPU, so no other may hide one of those.
static bool reaches(const struct check *check, const struct cause *cause, const struct cause *fault)
{
	if (!cause->gpu)
		return true;
	return fault->gpu ? cause_is_on(cause, fault->gpu)
			  : cause->gpus.count == check->gpus.count && !check->request->for_each;
}

static void place(const struct check *check, cause_list *causes, const struct cause *fault)
{
	vector_each (cause, causes)
		if (causes_are_same(cause, fault)) {
			take_in(cause, fault, true);
			return;
		}
	vector_each (cause, causes)
		if (reaches(check, cause, fault) && cause_hides(cause, fault)) {
			take_in(cause, fault, false);
			return;
		}
	if (vector_add(causes, *fault))
		take_in(vector_last(causes), fault, true);
}

static bool serves(const struct framework *framework, const struct framework_release *release,
		   const struct gpu_check *gpu, bool keeps_driver)
{
	const struct platform *platform = &gpu->answer.platform;
	const struct gpu_span *span = framework_span(framework, platform->sm);
	unsigned driver = keeps_driver ? platform->driver.cuda : 0;
	return span && span_has(span, release->number) && !platform->has_arm_host &&
	       (!driver || driver >= release->oldest_driver);
}

// The newest that serves every GPU that was asked about; failing that, those of the cause.
static const struct framework_release *find_release(const struct check *check,
						    const struct cause *cause,
						    const struct framework *framework)
{
	for (int serves_all = 1; serves_all >= !cause->gpu; serves_all--)
		for (const struct framework_release *release = framework->releases; release->number;
		     release++) {
			bool fits = true;
			vector_each (gpu, &check->gpus)
				if (serves_all || cause_is_on(cause, gpu))
					fits &= serves(framework, release, gpu,
						       !gpu->answer.driver_fault);
			if (fits)
				return release;
		}
	return NULL;
}

static void find_cure(const struct check *check, struct cause *cause)
{
	const struct package *package = host_file_package(cause->file);
	const struct framework *framework = package ? package->framework : NULL;
	if (!package && cause->file &&
	    known_library(host_file_name(cause->file))->rule == RULE_FRAMEWORK)
		framework = framework_of_file(cause->file);
	cause->framework = framework;
	if (!framework || !cpu_is_x86(cause->file->cpu))
		return;
	cause->release = check->request->is_survey ? framework->releases
						   : find_release(check, cause, framework);
	vector_each (gpu, &cause->gpus) {
		const struct gpu_span *span = framework_span(framework, (*gpu)->answer.platform.sm);
		if (span && package && release_number(package->version) < span->added_in)
			cause->least_release = MAX(cause->least_release, span->added_in);
	}
}

static void cause_release(struct cause *cause)
{
	free(cause->gpus.items);
	map_release(&cause->files);
	map_release(&cause->other_builds);
	map_release(&cause->libraries);
}

static int compare_effects(const void *a, const void *b)
{
	return IN_TURN(
		COMPARE(((const struct cause *)b)->effect, ((const struct cause *)a)->effect),
		faults_compare(a, b));
}

void causes_find(const struct check *check, cause_list *causes)
{
	AUTO_FREE cause_list faults = {0};
	add_findings(&check->findings, NULL, &faults);
	for (size_t i = 0; !check->request->is_survey && i < check->gpus.count; i++)
		add_faults_on(check, &check->gpus.items[i], &faults);
	vector_sort(&faults, faults_compare);
	vector_each (fault, &faults)
		place(check, causes, fault);

	// Another copy is a cause only if it explains a fault.
	size_t kept = 0;
	vector_each (cause, causes)
		if (cause->effect || cause->kind == CAUSE_PINNED_FRAMEWORK) {
			find_cure(check, cause);
			causes->items[kept++] = *cause;
		} else {
			cause_release(cause);
		}
	causes->count = kept;
	vector_sort(causes, compare_effects);
}

void causes_release(cause_list *causes)
{
	vector_each (cause, causes)
		cause_release(cause);
	free(causes->items);
}

const struct host_file *check_leading_file(const struct check *check)
{
	const struct host_file *leading = NULL;
	vector_each (needs, &check->requirements.files)
		if (needs->has_kernels && !file_is_excused(needs) &&
		    (!leading || files_compare_prominence(needs->file, leading) < 0))
			leading = needs->file;
	return leading;
}
