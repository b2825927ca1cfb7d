#include "analysis/verdict/findings.h"

#include "base/text.h"

void findings_of_remarks(const struct model *model, finding_list *findings)
{
	vector_each (environment, &model->environments)
		vector_each (remark, &environment->remarks)
			vector_add(findings,
				   (struct finding){
					   .kind = FINDING_REMARK,
					   .effect = remark->kind == REMARK_UNREADABLE_FOLDER ||
								     remark->kind ==
									     REMARK_OTHER_PYTHON
							     ? VERDICT_NATIVE
							     : VERDICT_UNCERTAIN,
					   .remark = remark});
}

// A release that is newer than our tables may know a GPU that they lack.
static bool knows_gpu(unsigned release, uint32_t sm)
{
	const struct architecture *architecture = architecture_of(sm);
	return architecture ? toolkit_can_build(release, architecture)
			    : release > newest_known_toolkit();
}

static bool suits(unsigned release, struct platform platform)
{
	return knows_gpu(release, platform.sm) &&
	       (!platform.driver.cuda || cuda_floor_of_toolkit(release) <= platform.driver.cuda);
}

static bool has_fit_alternative(const struct model *model, const struct environment *environment,
				const struct known_compiler *kind, struct platform platform)
{
	vector_each (other, &environment->compilers)
		if (other->kind == kind && !node_is_left_over(model, other->node) &&
		    (other->is_linked || suits(other->release, platform)))
			return true;
	return false;
}

static bool is_used_for(const struct model *model, const struct compiler *compiler, uint32_t sm)
{
	return sm >= compiler->from_sm && sm < compiler->below_sm &&
	       !node_is_left_over(model, compiler->node);
}

void findings_of_compilers(const struct model *model, struct platform platform,
			   finding_list *findings)
{
	vector_each (environment, &model->environments)
		vector_each (compiler, &environment->compilers) {
			unsigned release = compiler->release;
			if (!is_used_for(model, compiler, platform.sm) ||
			    suits(release, platform) ||
			    (!compiler->is_linked &&
			     has_fit_alternative(model, environment, compiler->kind, platform)))
				continue;
			enum finding_kind kind = !release ? FINDING_UNKNOWN_COMPILER
						 : knows_gpu(release, platform.sm)
							 ? FINDING_NEW_COMPILER
							 : FINDING_UNFIT_COMPILER;
			vector_add(findings, (struct finding){.kind = kind,
							      .effect = release ? VERDICT_UNCERTAIN
										: VERDICT_NATIVE,
							      .compiler = compiler});
		}
}

unsigned oldest_driver_for_compilers(const struct model *model, uint32_t sm)
{
	unsigned oldest = 0;
	vector_each (environment, &model->environments)
		vector_each (compiler, &environment->compilers)
			if (compiler->is_linked && is_used_for(model, compiler, sm))
				oldest = MAX(oldest, cuda_floor_of_toolkit(compiler->release));
	return oldest;
}

static void find_stopped_files(const struct requirements *requirements, const struct answer *answer,
			       struct jit_settings settings, size_t operand, struct wants *wants,
			       finding_list *findings)
{
	AUTO_ANSWER under = {0};
	struct platform platform = answer->platform;
	if (!settings.disabled_by && !settings.forced_by)
		return;
	platform.takes_no_ptx = settings.disabled_by;
	platform.takes_no_cubin = settings.forced_by;
	answer_make(requirements, platform, wants, &under);
	for (size_t i = 0; i < MIN(under.files.count, answer->files.count); i++) {
		const struct file_verdict *now = &under.files.items[i];
		const struct file_verdict *before = &answer->files.items[i];
		bool was_jit = before->jit && settings.disabled_by;
		if (now->counts && now->effect > before->effect &&
		    now->needs->file->operand == operand)
			vector_add(findings,
				   (struct finding){.kind = was_jit || !settings.forced_by
								    ? FINDING_JIT_DISABLED
								    : FINDING_JIT_FORCED,
						    .effect = now->effect,
						    .file = now->needs->file,
						    .text = was_jit || !settings.forced_by
								    ? settings.disabled_by
								    : settings.forced_by});
	}
}

static const struct environment *environment_of(const struct model *model, size_t operand)
{
	vector_each (environment, &model->environments)
		if (environment->operand == operand)
			return environment;
	return NULL;
}

void findings_of_jit_settings(const struct requirements *requirements, const struct answer *answer,
			      const struct jit_settings *machine, struct wants *wants,
			      finding_list *findings)
{
	const struct model *model = requirements->model;
	for (size_t operand = 0; operand < model->operands.count; operand++) {
		const struct environment *environment = environment_of(model, operand);
		const struct jit_settings *settings = environment ? &environment->jit : machine;
		if (settings)
			find_stopped_files(requirements, answer, *settings, operand, wants,
					   findings);
	}
}

static int compare_findings(const void *a, const void *b)
{
	const struct finding *left = a;
	const struct finding *right = b;
	return IN_TURN(
		COMPARE(right->effect, left->effect), COMPARE(left->kind, right->kind),
		COMPARE(right->file ? right->file->size : 0, left->file ? left->file->size : 0),
		COMPARE(left->link, right->link), COMPARE(left->compiler, right->compiler),
		COMPARE(left->remark, right->remark), COMPARE(left->file, right->file));
}

static bool have_same_cause(const struct finding *a, const struct finding *b)
{
	if (a->kind != b->kind)
		return false;
	if (a->package)
		return a->package == b->package &&
		       a->file->overwriting.loser == b->file->overwriting.loser;
	if (a->link)
		return b->link && a->link->library == b->link->library &&
		       (a->link->real_path || text_equal(a->link->name, b->link->name));
	if (a->remark)
		return a->remark->kind == REMARK_OTHER_PYTHON &&
		       b->remark->kind == REMARK_OTHER_PYTHON;
	return a->file && a->text == b->text;
}

void findings_group(finding_list *findings)
{
	size_t kept = 0;
	vector_sort(findings, compare_findings);
	vector_each (finding, findings) {
		size_t first = 0;
		while (first < kept && !have_same_cause(&findings->items[first], finding))
			first++;
		if (first < kept)
			findings->items[first].alike++;
		else
			findings->items[kept++] = *finding;
	}
	findings->count = kept;
}

static bool is_in_environment(const struct model *model, const struct host_file *file)
{
	// A package that lies on disk is not installed there.
	vector_each (environment, &model->environments)
		if (environment->operand == file->operand &&
		    (environment->is_image || file->node->kind == NODE_FILE))
			return true;
	return false;
}

void list_outside_needs(const struct model *model, struct names *needs)
{
	AUTO(names_release) struct names held = {0};
	binaries_each (file, model) {
		// A wheel's tools may rename a file and leave its soname.
		names_add(&held, bytes_of(host_file_name(file)));
		names_add(&held, bytes_of(file->soname ? file->soname : ""));
	}
	binaries_each (file, model) {
		if (is_in_environment(model, file))
			continue;
		vector_each (name, &file->needed)
			if (cuda_part_of(*name) > CUDA_PART_DRIVER &&
			    !names_find(&held, bytes_of(*name)))
				names_add(needs, bytes_of(*name));
	}
}
