// The answer for named GPUs: a sentence, then the reason, the error and the cure.
#include "view/check/check.h"
#include "view/check/diagnosis.h"
#include "view/out/table.h"
#include "view/out/units.h"
#include "view/words/reasons.h"
#include "view/words/words.h"

void check_describe_gpu(const struct gpu_check *gpu, struct buffer *into)
{
	const struct platform *platform = &gpu->answer.platform;
	const struct architecture *architecture = architecture_of(platform->sm);
	struct target_name number = capability_name(platform->sm);
	if (*gpu->gpu->name)
		buffer_printf(into, "%s (%s)", gpu->gpu->name, number.text);
	else
		buffer_printf(into, "%s (%s)", number.text,
			      architecture ? architecture->generation : "not in our tables");
	if (platform->driver.number)
		buffer_printf(into, " with driver %u", platform->driver.number);
	else if (platform->driver.cuda)
		buffer_printf(into, " with a driver for CUDA %s",
			      version_name(platform->driver.cuda).text);
}

// Among several builds, it says how many the verdict is about. Returns that number.
static size_t describe_subject(const struct gpu_check *gpu, struct buffer *into)
{
	const struct answer *answer = &gpu->answer;
	size_t builds = gpu->blame.builds;
	size_t affected = gpu->blame.affected;
	if (builds < 2)
		buffer_add(into, "this build");
	else if (verdict_is_yes(answer->verdict) ||
		 (affected == builds && answer->verdict != VERDICT_NONE))
		buffer_printf(into, "%s %s builds", builds == 2 ? "these" : "all",
			      as_count(builds).text);
	else
		buffer_printf(into, "%s of %s builds", as_count(affected).text,
			      as_count(builds).text);
	return builds < 2 || verdict_is_yes(answer->verdict) ? builds : affected;
}

// Where the images are not what decides.
static void print_environment_sentence(const struct check_view *view, const struct gpu_check *gpu)
{
	static const struct {
		const char *answer, *before, *after;
	} sentences[] = {
		[VERDICT_JIT] = {"Yes:", "this will load on", ", but only by the JIT."},
		[VERDICT_UNCERTAIN] = {"Cannot tell:", "something in this environment may fail on",
				       "."},
		[VERDICT_PARTIAL] = {"No:", "this environment stops some code from loading on",
				     "."},
		[VERDICT_NONE] = {"No:", "this will not load on", ", because of its environment."},
	};
	struct output *out = &view->screen->out;
	enum verdict verdict = gpu->verdict;
	bool fails = check_fails(view->check, verdict);
	AUTO_BUFFER where = {0};
	check_describe_gpu(gpu, &where);
	print(out, fails ? BAD : verdict_style(verdict), "%s",
	      fails ? "No:" : sentences[verdict].answer);
	print(out, PLAIN, " %s %s%s", sentences[verdict].before, buffer_text(&where),
	      sentences[verdict].after);
	print_line(out, DIM, " [%s]", verdict_name(verdict));
}

static void print_sentence(const struct check_view *view, const struct gpu_check *gpu)
{
	static const struct {
		const char *answer, *before, *after;
	} sentences[] = {
		[VERDICT_NATIVE] = {"Yes:", "will load on", ""},
		[VERDICT_JIT] = {"Yes:", "will load on", ", once the driver has compiled PTX"},
		[VERDICT_UNCERTAIN] = {"Cannot tell:", "may or may not load on", ""},
		[VERDICT_PARTIAL] = {"No:", "kernels that will not load on", ""},
		[VERDICT_NONE] = {"No:", "will not load on", ""},
	};
	struct output *out = &view->screen->out;
	enum verdict verdict = gpu->verdict;
	AUTO_BUFFER where = {0};
	AUTO_BUFFER subject = {0};
	check_describe_gpu(gpu, &where);
	bool is_one = describe_subject(gpu, &subject) <= 1;
	bool refused_jit = verdict == VERDICT_JIT && view->check->request->refuses_jit;
	size_t side_files = gpu->blame.side_files;
	print(out, refused_jit ? BAD : verdict_style(verdict), "%s",
	      refused_jit ? "No:" : sentences[verdict].answer);
	if (!gpu->answer.counted) {
		print_line(out, PLAIN,
			   " this build has no kernels, so none can fail to load on %s.",
			   buffer_text(&where));
		return;
	}
	if (refused_jit)
		print(out, PLAIN, " %s need%s the JIT on %s.", buffer_text(&subject),
		      is_one ? "s" : "", buffer_text(&where));
	else if (side_files)
		print(out, PLAIN, " the main code will load on %s, but %s will fail if used.",
		      buffer_text(&where), as_many(side_files, "other file").text);
	else
		print(out, PLAIN, " %s %s%s %s%s.", buffer_text(&subject),
		      verdict != VERDICT_PARTIAL ? ""
		      : is_one			 ? "has "
						 : "have ",
		      sentences[verdict].before, buffer_text(&where), sentences[verdict].after);
	print_line(out, DIM, " [%s]", verdict_name(verdict));
}

static void print_libraries(const struct check_view *view,
			    const struct file_verdict *const *results, size_t count)
{
	struct output *out = &view->screen->out;
	size_t shown = few_shown(count, FEW_ROWS, view->verbose);
	struct table table = table_start(out, 2);
	table_columns(&table, LEFT, "VERDICT", "LIBRARY");
	bool has_owner = false;
	for (size_t i = 0; i < shown; i++)
		has_owner |= distribution_of(results[i]->needs->file) != NULL;
	table_columns(&table, LEFT, has_owner ? "FROM" : "");
	for (size_t i = 0; i < shown; i++) {
		const struct file_verdict *result = results[i];
		const char *owner = distribution_of(result->needs->file);
		const char *remark = !result->counts		  ? "excused"
				     : fails_only_if_used(result) ? "only if used"
				     : result->has_working_copy	  ? "another copy serves"
								  : "";
		table_text(&table, result->counts ? verdict_style(result->effect) : DIM,
			   verdict_name(result->verdict));
		table_text(&table, PLAIN,
			   short_path(view->check->requirements.model, result->needs->file));
		table_cell(&table, DIM, "%s%s%s", owner ? owner : "", owner && *remark ? ", " : "",
			   remark);
	}
	table_finish(&table);
	print_rest(out, count, shown, "library", "-v");
}

static void print_kernels(const struct check_view *view, const struct diagnosis *diagnosis)
{
	struct output *out = &view->screen->out;
	const name_list *names = &diagnosis->kernels;
	AUTO_DEMANGLER demangler = {.job = &view->screen->demangling};
	if (!diagnosis->knows_kernels) {
		print_labelled(out, "Kernels:", "their names cannot be read from this input.");
		return;
	}
	size_t shown = few_shown(names->count, FEW_LINES, view->verbose);
	print_labelled_format(out, "Kernels:", "%s without an image%s", as_count(names->count).text,
			      shown < names->count ? " (-v names them all):" : ":");
	AUTO_TABLE table = table_start(out, 11);
	table_columns(&table, LEFT, "");
	for (size_t i = 0; i < shown; i++)
		table_text(&table, PLAIN,
			   demangled_to_fit(&demangler, names->items[i], table_room(&table)));
}

static void print_explanation(const struct check_view *view, const struct answer *answer,
			      const struct file_verdict *result, size_t alike)
{
	struct output *out = &view->screen->out;
	const struct host_file *file = result->needs->file;
	AUTO(string_list_release) string_list reasons = {0};
	AUTO_BUFFER text = {0};
	buffer_add(&text, short_path(view->check->requirements.model, file));
	if (distribution_of(file))
		buffer_printf(&text, " (%s)", distribution_of(file));
	if (alike)
		buffer_printf(&text, ", and %s more for the same cause", as_count(alike).text);
	print_labelled(out, "File:", buffer_text(&text));

	text.size = 0;
	diagnosis_list_reasons(answer, result, &reasons);
	vector_each (reason, &reasons)
		buffer_join(&text, " ", "%s", *reason);
	print_labelled(out, "Why:", buffer_text(&text));
	if (result->verdict == VERDICT_PARTIAL)
		print_kernels(view, result->diagnosis);
	if (diagnosis_error(result))
		print_labelled(out, "Error:", diagnosis_error(result));
	text.size = 0;
	diagnosis_describe_cure(answer, result, &text);
	if (text.size)
		print_labelled(out, check_fails(view->check, result->verdict) ? "Cure:" : "Better:",
			       buffer_text(&text));
}

static void print_causes(const struct check_view *view, const struct gpu_check *gpu)
{
	const struct blame *blame = &gpu->blame;
	size_t count = view->verbose ? blame->culprits : blame->causes.count;
	size_t shown = few_shown(count, FEW_LINES, view->verbose);
	for (size_t i = 0; i < shown; i++) {
		struct cause cause = view->verbose ? (struct cause){blame->ranked.items[i], 0}
						   : blame->causes.items[i];
		if (i)
			print_blank_line(&view->screen->out);
		print_explanation(view, &gpu->answer, cause.first, cause.alike);
	}
	print_rest(&view->screen->out, count, shown, "cause", "-v");
}

static void print_what_loads(struct output *out, const struct gpu_check *gpu)
{
	const struct answer *answer = &gpu->answer;
	AUTO_FREE target_list loaded = {0};
	AUTO_BUFFER names = {0};
	size_t count = 0;
	bool has_relocatable = false;
	vector_each (result, &answer->files) {
		if (!result->counts || result->verdict != VERDICT_NATIVE)
			continue;
		count++;
		has_relocatable |= result->needs->is_relocatable;
		if (result->loaded.entry)
			target_list_add(&loaded, result->loaded.entry->target);
	}
	target_list_describe(&loaded, &names);
	if (count)
		print_labelled_format(out, gpu->verdict ? "Also:" : "Why:",
				      "%s ha%s a cubin for this GPU wherever one is needed: %s.",
				      as_many(count, gpu->verdict ? "other file" : "file").text,
				      count == 1 ? "s" : "ve", buffer_text(&names));
	if (has_relocatable)
		print_labelled(
			out, "Note:", "Relocatable code must be device-linked before it can load.");
}

static void print_answer(const struct check_view *view, const struct gpu_check *gpu)
{
	const struct answer *answer = &gpu->answer;
	struct output *out = &view->screen->out;
	AUTO_BUFFER drivers = {0};
	size_t blamed = view->verbose ? gpu->blame.ranked.count : gpu->blame.culprits;

	// What decides comes first: no library that is installed helps a build without an image.
	bool environment_decides = gpu->verdict > answer->verdict;
	(environment_decides ? print_environment_sentence : print_sentence)(view, gpu);
	if (environment_decides && check_print_faults(view, gpu) && blamed)
		print_blank_line(out);
	if (blamed > 1) {
		print_libraries(view, gpu->blame.ranked.items, blamed);
		print_blank_line(out);
	}
	print_causes(view, gpu);
	if (!environment_decides) {
		if (view->check->on_any_gpu || (gpu->findings.count && gpu->findings.items->effect))
			print_blank_line(out);
		check_print_faults(view, gpu);
	}
	print_what_loads(out, gpu);
	if (gpu->verdict < VERDICT_NONE)
		check_print_exceptions(view, answer);
	if (verdict_is_yes(gpu->verdict))
		check_print_optional_jit(view, answer);
	check_print_stubs(view, gpu);
	check_print_environment_notes(view, gpu);
	if (!answer->platform.driver.cuda && answer->oldest_driver) {
		describe_drivers(answer->platform.sm, answer->oldest_driver, &drivers);
		print_labelled(out, "Driver:", buffer_text(&drivers));
	}
}

static void print_answers(const struct check_view *view)
{
	struct output *out = &view->screen->out;
	vector_each (gpu, &view->check->gpus) {
		const struct question *question = gpu->question;
		if (gpu != view->check->gpus.items)
			print_blank_line(out);
		if (question->meanings.count > 1 && gpu->gpu == question->meanings.items) {
			print(out, BOLD, "'%s' can mean %zu kinds of GPU%s.", question->typed,
			      question->meanings.count,
			      gpu->of_question == VERDICT_UNCERTAIN
				      ? ", and the answer depends on which"
				      : "");
			print_line(out, DIM, " [%s]", verdict_name(gpu->of_question));
			print_line(out, PLAIN,
				   "To see yours: nvidia-smi --query-gpu=compute_cap --format=csv");
			print_blank_line(out);
		}
		print_answer(view, gpu);
	}
}

static void print_shadowing(const struct check_view *view, const struct shadowing *shadowing)
{
	struct output *out = &view->screen->out;
	AUTO_BUFFER text = {0};
	print_blank_line(out);
	print_line(out, DOUBTFUL,
		   "%s is installed twice, and Python imports the first:", shadowing->name);
	print_labelled(out, "Imported:", shadowing->imported);
	print_labelled(out, "Shadowed:", shadowing->path);
	for (size_t i = 0; i < shadowing->verdicts.count; i++)
		buffer_printf(&text, "%s%s on %s", i ? ", " : "The shadowed copy would be ",
			      verdict_name(shadowing->verdicts.items[i]),
			      capability_name(view->check->gpus.items[i].answer.platform.sm).text);
	if (text.size)
		print_line(out, PLAIN, "  %s. To use it, uninstall the first.", buffer_text(&text));
}

static void print_overview(const struct check_view *view, bool has_code)
{
	const struct check *check = view->check;
	struct output *out = &view->screen->out;
	if (has_code)
		(check->request->for_each ? check_print_each : check_print_survey)(view);
	if (check->on_any_gpu) {
		if (has_code)
			print_blank_line(out);
		print_line(out, verdict_style(check->on_any_gpu), "On any GPU, the environment %s:",
			   check->on_any_gpu == VERDICT_NONE ? "is at fault" : "may be at fault");
		check_print_faults(view, NULL);
	}
	check_print_environment_notes(view, NULL);
}

void check_show(const struct check_view *view)
{
	const struct check *check = view->check;
	bool has_code = model_has_device_code(check->requirements.model);
	if (screen_wants_json(view->screen)) {
		check_write_json(view);
		return;
	}
	if (check->request->for_each || check->request->is_survey ||
	    (!has_code && !check->on_any_gpu))
		print_overview(view, has_code);
	else
		print_answers(view);
	vector_each (shadowing, &check->shadowings)
		print_shadowing(view, shadowing);
	if (view->verbose)
		check_print_loading(view);
	if (has_code && view->verbose)
		print_requirements(&view->screen->out, &check->requirements);
}
