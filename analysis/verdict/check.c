#include "analysis/verdict/check.h"

#include "base/text.h"

// The node that a build is shown as part of; NULL if it is a row by itself.
static const struct node *row_node(const struct check *check, const struct host_file *file)
{
	const struct model *model = check->requirements.model;
	const struct operand *operand = &model->operands.items[file->operand];
	if (!check->request->for_each)
		return NULL;
	if (model->operands.count > 1 && !operand->is_interpreter)
		return operand->node;
	// In a folder, a snapshot or a packed build goes by its file's name.
	const struct node *on_disk = node_above(file->node, NODE_FILE);
	bool is_packed =
		host_file_is_saved(file) || (file->build && file->build->parent == on_disk);
	return on_disk && on_disk->parent->kind == NODE_FOLDER && is_packed ? on_disk : NULL;
}

static void make_rows(struct check *check)
{
	const struct requirements *requirements = &check->requirements;
	const struct model *model = requirements->model;
	vector_each (build, &requirements->builds) {
		if (!build->files.count)
			continue;
		const struct node *node =
			row_node(check, requirements->files.items[build->files.items[0]].file);
		struct check_row *row =
			map_at(&check->rows, node ? ADDRESS(node) : ADDRESS(build),
			       (struct check_row){.name = node ? node->path : build->name});
		if (!row)
			return;
		// A framework that is there is judged itself.
		bool depends = build->node && !row->builds.count &&
			       !(build->node->package && build->node->package->base);
		row->dependency = depends ? build->node->dependencies : NULL;
		vector_add(&row->builds, (size_t)(build - requirements->builds.items));
	}
	vector_each (operand, &model->operands)
		if (check->request->for_each && model->operands.count > 1 &&
		    !operand->is_interpreter)
			map_at(&check->rows, ADDRESS(operand->node),
			       (struct check_row){.name = operand->node->path});
}

static struct build_verdict worst_build(const struct check_row *row, const struct answer *answer)
{
	struct build_verdict worst = {0};
	unsigned oldest_driver = 0;
	vector_each (index, &row->builds) {
		if (*index >= answer->builds.count)
			break;
		const struct build_verdict *build = &answer->builds.items[*index];
		if (build->has_kernels &&
		    (!worst.has_kernels ||
		     (build->counts != worst.counts ? build->counts
						    : build->verdict > worst.verdict)))
			worst = *build;
		oldest_driver = MAX(oldest_driver, build->counts ? build->oldest_driver : 0);
	}
	worst.oldest_driver = worst.oldest_driver ? MAX(worst.oldest_driver, oldest_driver) : 0;
	return worst;
}

static bool is_in_build(const struct requirements *requirements, const struct build *build,
			const struct host_file *file)
{
	if (!file || !build->files.count)
		return false;
	return build->node ? build->node == file->build
			   : requirements->files.items[build->files.items[0]].file == file;
}

static bool is_in_row(const struct check *check, const struct check_row *row,
		      const struct finding *finding)
{
	const struct requirements *requirements = &check->requirements;
	const struct node *node = finding->compiler ? finding->compiler->node : NULL;
	vector_each (index, &row->builds) {
		const struct build *build = &requirements->builds.items[*index];
		const struct host_file *file =
			requirements->files.items[build->files.items[0]].file;
		// A row for a whole operand takes all that is found in there.
		const struct node *whole = row_node(check, file);
		if (whole && (node || finding->file) &&
		    whole == node_above(node ? node : finding->file->node, NODE_OPERAND))
			return true;
		if (is_in_build(requirements, build, finding->file))
			return true;
	}
	return false;
}

// The first of the worst that concern the row, or any row for NULL.
static struct finding worst_finding(const struct check *check, const struct gpu_check *gpu,
				    const struct check_row *row, enum verdict above)
{
	const finding_list *lists[] = {&check->findings, &gpu->findings};
	struct finding worst = {0};
	array_each (list, lists)
		vector_each (finding, *list)
			if (finding->effect > MAX(above, worst.effect) &&
			    (!row || is_in_row(check, row, finding)))
				worst = *finding;
	return worst;
}

static struct row_verdict judge_row(const struct check *check, const struct gpu_check *gpu,
				    const struct check_row *row)
{
	struct row_verdict result = {.worst = worst_build(row, &gpu->answer)};
	result.finding = worst_finding(check, gpu, row, result.worst.verdict);
	result.verdict = MAX(result.worst.verdict, result.finding.effect);
	result.dependency_lacks =
		row->dependency && result.worst.has_kernels &&
		pinned_framework_lacks(result.worst.decisive->needs->file, gpu->answer.platform.sm);
	vector_each (found, &gpu->stubs)
		vector_each (index, &row->builds)
			if (is_in_build(&check->requirements,
					&check->requirements.builds.items[*index], found->file))
				result.stubs += found->stubs.count;
	return result;
}

static void add_machine_findings(const struct machine *machine, finding_list *findings)
{
	if (machine->trouble)
		vector_add(findings, (struct finding){.kind = FINDING_DRIVER_FAILS,
						      .text = machine->trouble});
	if (machine->prohibited)
		vector_add(findings,
			   (struct finding){.kind = FINDING_PROHIBITED_GPU,
					    .effect = machine->has_usable_gpu ? VERDICT_NATIVE
									      : VERDICT_NONE,
					    .text = machine->prohibited});
}

// If only the environment's cuda-compat lets the code load, the answer is for that driver.
static void answer_with_driver(const struct check *check, struct platform platform,
			       struct wants *wants, struct gpu_check *result)
{
	const struct model *model = check->requirements.model;
	struct driver host = platform.driver;
	AUTO_ANSWER lifted = {0};
	answer_make(&check->requirements, platform, wants, &result->answer);
	platform.driver = driver_with_compat(model, result->gpu, host);
	bool may_help =
		platform.driver.cuda != host.cuda && !verdict_is_yes(result->answer.verdict);
	if (may_help)
		answer_make(&check->requirements, platform, wants, &lifted);
	bool helps = may_help && lifted.verdict < result->answer.verdict;
	if (helps) {
		answer_release(&result->answer);
		answer_make(&check->requirements, platform, wants, &result->answer);
	}
	// This process has loaded the one on its own path.
	if (!check->request->machine || helps)
		findings_of_compat(model, result->gpu, host, helps, &result->findings);
	findings_of_image_requirements(model, result->gpu, host, &result->findings);
}

static void check_gpu(struct check *check, struct wants *wants, struct gpu_check *result)
{
	const struct check_request *request = check->request;
	struct platform platform = {.sm = result->gpu->sm,
				    .driver = request->driver,
				    .has_arm_host = gpu_has_arm_host(result->gpu)};
	answer_with_driver(check, platform, wants, result);
	diagnoses_add(&result->answer, request->is_survey, wants);

	if (request->finds_stubs)
		stubs_find(&result->answer, wants, &result->stubs);
	result->compilers_need =
		oldest_driver_for_compilers(check->requirements.model, result->answer.platform.sm);
	findings_of_compilers(check->requirements.model, result->answer.platform,
			      &result->findings);
	if (!request->is_survey)
		findings_of_variables(&result->answer, wants, &result->findings);
	findings_of_jit_settings(&check->requirements, &result->answer,
				 request->machine ? &request->machine->jit : NULL, wants,
				 &result->findings);
	enum verdict by_findings = worst_finding(check, result, NULL, VERDICT_NATIVE).effect;
	bool has_code = model_has_device_code(check->requirements.model);
	result->verdict = MAX(has_code ? result->answer.verdict : VERDICT_UNCERTAIN, by_findings);
	result->rows = memory_array(check->rows.count, sizeof(*result->rows));
	for (size_t i = 0; result->rows && i < check->rows.count; i++)
		result->rows[i] = judge_row(check, result, &check->rows.items[i]);
	findings_group(&result->findings);
	// A library that merely needs the JIT is no news beside one that fails.
	if (!request->is_survey)
		blame_make(&result->answer,
			   result->verdict > VERDICT_JIT && !request->refuses_jit
				   ? VERDICT_UNCERTAIN
				   : VERDICT_JIT,
			   &result->blame);
}

// A name with several meanings is uncertain if only some of them load.
static void settle_question(struct gpu_check *meanings, size_t count)
{
	enum verdict best = VERDICT_NONE;
	enum verdict worst = VERDICT_NATIVE;
	for (size_t i = 0; i < count; i++) {
		best = MIN(best, meanings[i].verdict);
		worst = MAX(worst, meanings[i].verdict);
	}
	for (size_t i = 0; i < count; i++)
		meanings[i].of_question =
			best <= VERDICT_UNCERTAIN ? MIN(worst, VERDICT_UNCERTAIN) : worst;
}

static enum verdict overall_verdict(const struct check *check)
{
	enum verdict worst = check->on_any_gpu;
	if (check->request->has_no_gpu || !model_has_device_code(check->requirements.model))
		return MAX(worst, VERDICT_UNCERTAIN);
	vector_each (gpu, &check->gpus)
		worst = MAX(worst, gpu->of_question);
	return worst;
}

static bool fails_in_every_meaning(const struct check *check, const struct gpu_check *first)
{
	for (const struct gpu_check *gpu = first;
	     gpu <= vector_last(&check->gpus) && gpu->question == first->question; gpu++)
		if (!check_fails(check, gpu->verdict))
			return false;
	return true;
}

static enum conclusion conclude(const struct check *check)
{
	const struct check_request *request = check->request;
	bool is_in_doubt = false;
	// No GPU is needed to know that the environment is at fault.
	if (request->has_no_gpu)
		return check->on_any_gpu == VERDICT_NONE ? CONCLUSION_NO : CONCLUSION_CANNOT_TELL;
	// A survey asks no question, so it has no "no".
	if (request->is_survey)
		return model_is_complete(check->requirements.model) ? CONCLUSION_YES
								    : CONCLUSION_CANNOT_TELL;
	vector_each (gpu, &check->gpus) {
		if (gpu->gpu == gpu->question->meanings.items && fails_in_every_meaning(check, gpu))
			return CONCLUSION_NO;
		is_in_doubt |=
			check_fails(check, gpu->verdict) || gpu->verdict == VERDICT_UNCERTAIN;
	}
	return is_in_doubt ? CONCLUSION_CANNOT_TELL : CONCLUSION_YES;
}

static void add_to_tally(const struct check *check, size_t row, struct row_tally *tally)
{
	bool has_kernels = false;
	bool counts = false;
	bool loads = true;
	bool is_let_down = false;
	vector_each (gpu, &check->gpus) {
		const struct row_verdict *result = &gpu->rows[row];
		has_kernels |= result->worst.has_kernels;
		counts |= result->worst.counts;
		loads &= verdict_is_yes(result->verdict) && !check_fails(check, result->verdict);
		is_let_down |= result->dependency_lacks;
	}
	tally->counted += counts;
	tally->excused += has_kernels && !counts;
	tally->loading += counts && loads;
	tally->depending += counts && loads && check->rows.items[row].dependency;
	tally->let_down += counts && loads && is_let_down;
}

void check_make(const struct model *model, const struct check_request *request, struct wants *wants,
		struct check *check)
{
	*check = (struct check){.request = request};
	requirements_make(model, &request->rules, wants, &check->requirements);
	make_rows(check);
	findings_of_links(&check->requirements, request->driver, request->machine,
			  &check->findings);
	findings_of_bundled_drivers(&check->requirements, &check->findings);
	findings_of_stacks(&check->requirements, &check->findings);
	findings_of_remarks(model, &check->findings);
	if (request->machine)
		add_machine_findings(request->machine, &check->findings);
	list_outside_needs(model, &check->outside_needs);
	vector_each (question, &request->questions) {
		size_t first = check->gpus.count;
		vector_each (gpu, &question->meanings)
			if (vector_add(&check->gpus,
				       (struct gpu_check){.question = question, .gpu = gpu}))
				check_gpu(check, wants, vector_last(&check->gpus));
		if (check->gpus.count > first)
			settle_question(check->gpus.items + first, check->gpus.count - first);
	}
	findings_group(&check->findings);
	check->on_any_gpu = check->findings.count ? check->findings.items->effect : VERDICT_NATIVE;
	check->verdict = overall_verdict(check);
	check->conclusion = conclude(check);
	for (size_t row = 0; row < check->rows.count && !memory_ran_out(); row++)
		add_to_tally(check, row, &check->tally);
}

static const struct host_file *largest_from(const struct model *model, const char *import)
{
	const struct host_file *largest = NULL;
	binaries_each (file, model)
		if (node_is_within(file->node, import) &&
		    (!largest ||
		     IN_TURN(COMPARE(!largest->containers.count, !file->containers.count),
			     COMPARE(file->size, largest->size)) > 0))
			largest = file;
	return largest;
}

void check_add_shadowing(struct check *check, struct shadowing shadowing,
			 const struct model *shadowed, struct wants *wants)
{
	AUTO_REQUIREMENTS requirements = {0};
	bool has_code = model_has_device_code(shadowed);
	shadowing.file = largest_from(check->requirements.model, shadowing.imported);
	if (!has_code && !(shadowing.file && shadowing.file->containers.count))
		return;
	requirements_make(shadowed, &check->request->rules, wants, &requirements);
	for (size_t i = 0; has_code && !check->request->is_survey && i < check->gpus.count; i++) {
		AUTO_ANSWER answer = {0};
		answer_make(&requirements, check->gpus.items[i].answer.platform, wants, &answer);
		vector_add(&shadowing.verdicts, answer.verdict);
	}
	if (!vector_add(&check->shadowings, shadowing))
		free(shadowing.verdicts.items);
}

void check_release(struct check *check)
{
	vector_each (gpu, &check->gpus) {
		diagnoses_release(&gpu->answer);
		answer_release(&gpu->answer);
		stubs_release(&gpu->stubs);
		free(gpu->rows);
		free(gpu->blame.ranked.items);
		free(gpu->findings.items);
	}
	vector_each (row, &check->rows)
		free(row->builds.items);
	vector_each (shadowing, &check->shadowings)
		free(shadowing->verdicts.items);
	free(check->gpus.items);
	map_release(&check->rows);
	free(check->shadowings.items);
	free(check->findings.items);
	names_release(&check->outside_needs);
	requirements_release(&check->requirements);
	*check = (struct check){0};
}
