// The short answer, for someone who has just met the error: the verdict, its causes, and what to
// run.
#include "view/check/causes.h"
#include "view/out/units.h"
#include "view/words/words.h"

static void print_headline(struct output *out, const char *lead, enum style style,
			   const char *sentence, enum verdict verdict)
{
	print(out, style, "%s", lead);
	print(out, PLAIN, " %s.", sentence);
	print_line(out, DIM, " [%s]", verdict_name(verdict));
}

static const char *lead_of(const struct check *check, const struct cause *cause)
{
	if (check_fails(check, cause->effect))
		return "No:";
	if (cause->kind == CAUSE_PINNED_FRAMEWORK)
		return "Not as pip installs it:";
	if (cause->result && fails_only_if_used(cause->result))
		return "Only in part:";
	return cause->finding && cause->finding->package ? "Probably not:" : "Cannot tell:";
}

static void print_cause(const struct check_view *view, const struct cause *cause, bool is_first)
{
	struct output *out = &view->screen->out;
	AUTO_CAUSE_WORDS words = {0};
	cause_describe(view, cause, &words);
	if (!is_first)
		print_blank_line(out);
	print_headline(out, is_first ? lead_of(view->check, cause) : "Also:",
		       check_fails(view->check, cause->effect) ? BAD : DOUBTFUL,
		       buffer_text(&words.headline), cause->effect);
	if (words.why.size)
		print_labelled(out, "Why:", buffer_text(&words.why));
	if (words.error.size)
		print_labelled(out, "Error:", buffer_text(&words.error));
	if (words.cure.size)
		print_labelled(out, "Cure:", buffer_text(&words.cure));
	if (words.command.size)
		print_command(out, "Run:", buffer_text(&words.command));
}

// The JIT is a part of a yes, unless it was refused.
static bool is_fault(const struct check *check, const struct cause *cause)
{
	return cause->effect != VERDICT_JIT || cause->kind == CAUSE_PINNED_FRAMEWORK ||
	       check->request->refuses_jit;
}

void check_print_causes(const struct check_view *view, bool only_for_any_gpu)
{
	size_t printed = 0;
	vector_each (cause, view->causes)
		if (is_fault(view->check, cause) && !(only_for_any_gpu && cause->gpu))
			print_cause(view, cause, !printed++);
}

static bool passes(const struct check_view *view, const struct gpu_check *gpu)
{
	vector_each (cause, view->causes)
		for (size_t i = 0; is_fault(view->check, cause) && i < MAX(cause->gpus.count, 1);
		     i++)
			if (!cause->gpu || cause->gpus.items[i] == gpu)
				return false;
	return verdict_is_yes(gpu->verdict);
}

static void describe_all_that_loads(const struct check_view *view, const struct answer *answer,
				    struct buffer *into)
{
	size_t counts[2] = {0};
	vector_each (build, &answer->builds) {
		const struct host_file *file = build->counts ? build->decisive->needs->file : NULL;
		if (file && view->leading &&
		    (file->build ? file->build != view->leading->build : file != view->leading))
			counts[!file->build || file->build->kind == NODE_STATIC_LIBRARY]++;
	}
	describe_subject(view, view->leading, into);
	if (counts[0])
		buffer_printf(into, "%s %s", counts[1] ? "," : " and",
			      as_many(counts[0], "other package").text);
	if (counts[1])
		buffer_printf(into, " and %s", as_many(counts[1], "other file").text);
}

static void print_jit(const struct check_view *view, const struct gpu_check *gpu)
{
	vector_each (cause, view->causes)
		vector_each (other, &cause->gpus) {
			AUTO_CAUSE_WORDS words = {0};
			if (*other != gpu || cause->effect != VERDICT_JIT)
				continue;
			cause_describe(view, cause, &words);
			print_labelled(&view->screen->out, "JIT:", buffer_text(&words.why));
		}
}

// For all the GPUs that have this verdict. Says whether there are any.
static bool print_yes(const struct check_view *view, enum verdict verdict, bool follows)
{
	struct output *out = &view->screen->out;
	const struct driver *driver = &view->check->request->driver;
	AUTO_FREE gpu_refs gpus = {0};
	AUTO_BUFFER text = {0};
	const struct gpu_check *neediest = NULL;
	vector_each (gpu, &view->check->gpus)
		if (gpu->verdict == verdict && passes(view, gpu) && vector_add(&gpus, gpu) &&
		    (!neediest || gpu->answer.oldest_driver > neediest->answer.oldest_driver))
			neediest = gpu;
	if (!neediest)
		return false;
	if (neediest->answer.counted)
		describe_all_that_loads(view, &neediest->answer, &text);
	buffer_add(&text, neediest->answer.counted
				  ? " will load on "
				  : "this build has no kernels, so none can fail to load on ");
	describe_gpus_of(view->check, &gpus, &text);
	if (driver->cuda) {
		buffer_add(&text, " with ");
		check_describe_driver(driver, &text);
	}
	if (follows)
		print_blank_line(out);
	print_headline(out, "Yes:", verdict_style(verdict), buffer_text(&text), verdict);
	print_jit(view, gpus.items[0]);
	if (!driver->cuda && neediest->answer.counted && neediest->answer.oldest_driver) {
		text.size = 0;
		uint32_t sm = neediest->answer.platform.sm;
		describe_drivers(sm, MAX(neediest->answer.oldest_driver, neediest->compilers_need),
				 &text);
		print_labelled(out, "Driver:", buffer_text(&text));
	}
	return true;
}

// Says whether it printed anything.
static bool print_ambiguous_names(const struct check_view *view)
{
	struct output *out = &view->screen->out;
	bool has_any = false;
	vector_each (gpu, &view->check->gpus) {
		const struct question *question = gpu->question;
		if (question->meanings.count < 2 || gpu->gpu != question->meanings.items)
			continue;
		print(out, BOLD, "'%s' can mean %zu kinds of GPU%s.", question->typed,
		      question->meanings.count,
		      gpu->of_question == VERDICT_UNCERTAIN ? ", and the answer depends on which"
							    : "");
		print_line(out, DIM, " [%s]", verdict_name(gpu->of_question));
		print_command(out, "Which:", "nvidia-smi --query-gpu=compute_cap --format=csv");
		has_any = true;
	}
	return has_any;
}

static size_t count_notes(const finding_list *findings, struct buffer *cpu_builds)
{
	size_t count = 0;
	vector_each (finding, findings)
		if (!finding->effect && finding->kind == FINDING_CPU_FRAMEWORK)
			buffer_join(cpu_builds, " and ", "%s", finding->package->project.text);
		else
			count += !finding->effect && finding->kind != FINDING_DRIVER_FAILS;
	return count;
}

// All that did not change the verdict, in one line.
static void print_the_rest(const struct check_view *view, bool has_fault)
{
	const struct check *check = view->check;
	AUTO_BUFFER text = {0};
	AUTO_BUFFER cpu_builds = {0};
	size_t notes = count_notes(&check->findings, &cpu_builds);
	bool has_exceptions = false;
	vector_each (gpu, &check->gpus) {
		notes += count_notes(&gpu->findings, &cpu_builds);
		has_exceptions |= gpu->answer.exceptions.count > 0;
	}
	if (!has_fault && cpu_builds.size)
		buffer_printf(&text, "Only the CPU is used by %s.", buffer_text(&cpu_builds));
	if (!has_fault && check->shadowings.count)
		buffer_join(&text, " ", "%s is installed twice.", check->shadowings.items->name);
	if (!has_fault && has_exceptions)
		buffer_join(&text, " ", "Some kernels are for other GPUs, by design.");
	if (has_fault)
		buffer_join(&text, " ", "-v names each file.");
	else if (notes)
		buffer_join(&text, " ", "-v has %s, and %s.", "the detail",
			    as_many(notes, "note").text);
	else if (text.size)
		buffer_add(&text, " -v has the detail.");
	if (text.size)
		print_line(&view->screen->out, DIM, "  %s", buffer_text(&text));
}

void check_print_answer(const struct check_view *view)
{
	const struct check *check = view->check;
	struct output *out = &view->screen->out;
	bool has_fault = false;
	vector_each (cause, view->causes)
		has_fault |= is_fault(check, cause);
	if (print_ambiguous_names(view))
		print_blank_line(out);
	check_print_causes(view, false);
	bool has_native = print_yes(view, VERDICT_NATIVE, has_fault);
	print_yes(view, VERDICT_JIT, has_fault || has_native);
	for (size_t i = 0; !view->verbose && i < check->gpus.count; i++)
		check_print_stubs(view, &check->gpus.items[i]);
	if (!has_fault)
		check_print_outside(view);
	if (view->chose_python)
		print_labelled(out, "Python:", view->python);
	if (!view->verbose)
		print_the_rest(view, has_fault);
}
