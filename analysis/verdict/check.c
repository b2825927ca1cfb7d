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
	bool is_packed = file->snapshot_version || (file->build && file->build->parent == on_disk);
	return on_disk && on_disk->parent->kind == NODE_FOLDER && is_packed ? on_disk : NULL;
}

static void add_to_row(struct check_row *row, const struct build *build, size_t index)
{
	row->dependency = build->node && !row->builds.count ? build->node->dependencies : NULL;
	vector_add(&row->builds, index);
}

static void make_rows(struct check *check)
{
	const struct requirements *requirements = &check->requirements;
	AUTO(names_release) struct names keys = {0};
	for (size_t i = 0; i < requirements->builds.count; i++) {
		const struct build *build = &requirements->builds.items[i];
		if (!build->files.count)
			continue;
		const struct node *node =
			row_node(check, requirements->files.items[build->files.items[0]].file);
		uintptr_t key = node ? (uintptr_t)node : (uintptr_t)build;
		size_t row = names_number(&keys, BYTES_IN(key));
		if (row == check->rows.count)
			vector_add(&check->rows,
				   (struct check_row){.name = node ? node->path : build->name});
		if (check->rows.items && row < check->rows.count)
			add_to_row(&check->rows.items[row], build, i);
	}
	vector_each (operand, &requirements->model->operands) {
		uintptr_t key = (uintptr_t)operand->node;
		if (check->request->for_each && requirements->model->operands.count > 1 &&
		    !operand->is_interpreter && names_add_new(&keys, BYTES_IN(key)))
			vector_add(&check->rows, (struct check_row){.name = operand->node->path});
	}
}

static struct build_verdict judge_row(const struct check_row *row, const struct answer *answer)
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

static void apply_findings(const struct check *check, const finding_list *findings,
			   struct gpu_check *result)
{
	vector_each (finding, findings) {
		result->answer.verdict = MAX(result->answer.verdict, finding->effect);
		for (size_t i = 0; finding->effect && i < result->answer.builds.count; i++)
			if (is_in_build(&check->requirements, &check->requirements.builds.items[i],
					finding->file))
				result->answer.builds.items[i].verdict = MAX(
					result->answer.builds.items[i].verdict, finding->effect);
		for (size_t i = 0; finding->effect && i < check->rows.count; i++)
			if (finding->effect > result->rows[i].verdict &&
			    is_in_row(check, &check->rows.items[i], finding)) {
				result->rows[i].verdict = finding->effect;
				result->row_findings[i] = *finding;
			}
	}
}

static void check_environment(struct check *check, struct wants *wants, struct gpu_check *result)
{
	const struct machine *machine = check->request->machine;
	result->of_images = result->answer.verdict;
	findings_of_compilers(check->requirements.model, result->answer.platform.sm,
			      &result->findings);
	findings_of_jit_settings(&check->requirements, &result->answer,
				 machine ? &machine->jit : NULL, wants, &result->findings);
	result->row_findings = memory_array(check->rows.count, sizeof(*result->row_findings));
	if (!result->rows || !result->row_findings)
		return;
	apply_findings(check, &check->findings, result);
	apply_findings(check, &result->findings, result);
	findings_group(&result->findings);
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

static void check_gpu(struct check *check, struct wants *wants, struct gpu_check *result)
{
	const struct check_request *request = check->request;
	struct platform platform = {.sm = result->gpu->sm,
				    .driver = request->driver,
				    .has_arm_host = gpu_has_arm_host(result->gpu)};
	answer_make(&check->requirements, platform, wants, &result->answer);
	diagnoses_add(&result->answer, !request->is_survey, wants);

	if (request->finds_stubs)
		stubs_find(&result->answer, wants, &result->stubs);
	result->rows = memory_array(check->rows.count, sizeof(*result->rows));
	for (size_t i = 0; result->rows && i < check->rows.count; i++)
		result->rows[i] = judge_row(&check->rows.items[i], &result->answer);
	result->dependency_lacks = memory_array(check->rows.count, sizeof(bool));
	for (size_t i = 0; result->rows && result->dependency_lacks && i < check->rows.count; i++)
		result->dependency_lacks[i] =
			check->rows.items[i].dependency && result->rows[i].has_kernels &&
			pinned_framework_lacks(result->rows[i].decisive->needs->file,
					       result->answer.platform.sm);
	check_environment(check, wants, result);
}

// Over the meanings of one question.
static void sum_up(struct check *check, struct gpu_check *meanings, size_t count)
{
	enum verdict best = VERDICT_NONE;
	enum verdict worst = VERDICT_NATIVE;
	size_t failures = 0;
	for (size_t i = 0; i < count; i++) {
		best = MIN(best, meanings[i].answer.verdict);
		worst = MAX(worst, meanings[i].answer.verdict);
		failures += check_fails(check, meanings[i].answer.verdict);
	}
	enum verdict verdict =
		best <= VERDICT_UNCERTAIN && worst > VERDICT_UNCERTAIN ? VERDICT_UNCERTAIN : worst;
	for (size_t i = 0; i < count; i++)
		meanings[i].of_question = verdict;
	check->verdict = MAX(check->verdict, verdict);
	if (failures == count)
		check->conclusion = CONCLUSION_NO;
	else if ((failures || verdict == VERDICT_UNCERTAIN) && check->conclusion != CONCLUSION_NO)
		check->conclusion = CONCLUSION_CANNOT_TELL;
}

void check_make(const struct model *model, const struct check_request *request, struct wants *wants,
		struct check *check)
{
	*check = (struct check){.request = request};
	requirements_make(model, &request->rules, wants, &check->requirements);
	make_rows(check);
	findings_of_links(&check->requirements, request->driver, &check->findings);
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
			sum_up(check, check->gpus.items + first, check->gpus.count - first);
	}
	// A survey asks no question, so it has no "no".
	if (request->is_survey)
		check->conclusion = model_is_complete(model) && !request->has_no_gpu
					    ? CONCLUSION_YES
					    : CONCLUSION_CANNOT_TELL;
	if (request->has_no_gpu || !model_has_device_code(model))
		check->verdict = VERDICT_UNCERTAIN;

	findings_group(&check->findings);
	check->on_any_gpu = check->findings.count ? check->findings.items->effect : VERDICT_NATIVE;
	check->verdict = MAX(check->verdict, check->on_any_gpu);
	// No GPU is needed to know that.
	if (request->has_no_gpu && check->on_any_gpu == VERDICT_NONE)
		check->conclusion = CONCLUSION_NO;
}

static bool has_file_from(const struct model *model, const char *import)
{
	vector_each (file, &model->files)
		for (const struct node *node = file->node; node->parent; node = node->parent)
			if (text_equal(node->path, import))
				return true;
	return false;
}

void check_add_shadowing(struct check *check, struct shadowing shadowing,
			 const struct model *shadowed, struct wants *wants)
{
	AUTO_REQUIREMENTS requirements = {0};
	bool has_code = model_has_device_code(shadowed);
	if (!has_code && !has_file_from(check->requirements.model, shadowing.imported))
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
		free(gpu->dependency_lacks);
		free(gpu->row_findings);
		free(gpu->findings.items);
	}
	vector_each (row, &check->rows)
		free(row->builds.items);
	vector_each (shadowing, &check->shadowings)
		free(shadowing->verdicts.items);
	free(check->gpus.items);
	free(check->rows.items);
	free(check->shadowings.items);
	free(check->findings.items);
	names_release(&check->outside_needs);
	requirements_release(&check->requirements);
	*check = (struct check){0};
}
