// Answers for many GPUs at once: by generation, and as a matrix of builds.
#include "base/text.h"
#include "view/check/check.h"
#include "view/check/diagnosis.h"
#include "view/check/findings.h"
#include "view/out/table.h"
#include "view/out/units.h"
#include "view/words/reasons.h"
#include "view/words/words.h"

// Whether two neighbouring GPUs may share a row or a column.
typedef bool likeness(const struct check *check, const struct gpu_check *a,
		      const struct gpu_check *b);

static bool same_in_generation(const struct check *check UNUSED, const struct gpu_check *a,
			       const struct gpu_check *b)
{
	return a->verdict == b->verdict &&
	       text_equal(architecture_of(a->answer.platform.sm)->generation,
			  architecture_of(b->answer.platform.sm)->generation);
}

static bool same_for_every_file(const struct check *check, const struct gpu_check *a,
				const struct gpu_check *b)
{
	for (size_t i = 0; i < check->requirements.files.count; i++)
		if (a->answer.files.items[i].verdict != b->answer.files.items[i].verdict)
			return false;
	return true;
}

// GPUs that the user named keep their own columns.
static bool same_for_every_row(const struct check *check, const struct gpu_check *a,
			       const struct gpu_check *b)
{
	for (size_t i = 0; i < check->rows.count; i++)
		if (a->rows[i].verdict != b->rows[i].verdict)
			return false;
	return check->request->is_survey;
}

struct gpu_run {
	const struct gpu_check *first, *last;
};

typedef VECTOR(struct gpu_run) run_list;

static void find_runs(const struct check *check, likeness *are_alike, run_list *runs)
{
	vector_each (gpu, &check->gpus)
		if (runs->count && are_alike(check, vector_last(runs)->first, gpu))
			vector_last(runs)->last = gpu;
		else
			vector_add(runs, (struct gpu_run){gpu, gpu});
}

static const char *name_run(struct gpu_run run, struct buffer *text)
{
	text->size = 0;
	buffer_add(text, capability_name(run.first->answer.platform.sm).text);
	if (run.last != run.first)
		buffer_printf(text, "-%s", capability_name(run.last->answer.platform.sm).text);
	return buffer_text(text);
}

static void add_verdict(struct table *table, enum verdict verdict)
{
	table_text(table, verdict == VERDICT_NONE ? DIM : verdict_style(verdict),
		   verdict_name(verdict));
}

static void add_run_columns(struct table *table, const run_list *runs)
{
	AUTO_BUFFER text = {0};
	vector_each (run, runs)
		table_columns(table, LEFT, name_run(*run, &text));
}

static void print_generations(const struct check_view *view)
{
	AUTO_TABLE table = table_start(&view->screen->out, 2);
	AUTO_FREE run_list runs = {0};
	AUTO_BUFFER text = {0};
	find_runs(view->check, same_in_generation, &runs);
	table_columns(&table, LEFT, "GENERATION", "GPUS", "VERDICT", "FOR EXAMPLE");
	vector_each (run, &runs) {
		const struct architecture *last = architecture_of(run->last->answer.platform.sm);
		table_text(&table, PLAIN, last->generation);
		table_text(&table, PLAIN, name_run(*run, &text));
		add_verdict(&table, run->first->verdict);
		// An x86 build does not run on a GPU that comes only with Arm.
		bool is_arm_only = last->machines != ANY_MACHINE && run->first != run->last;
		table_text(&table, DIM,
			   (is_arm_only ? architecture_of(run->last[-1].answer.platform.sm) : last)
				   ->example);
	}
}

static bool has_row_in_matrix(const struct file_requirements *needs)
{
	return needs->has_kernels && needs->sets[SET_BY_GPU].reason != REASON_BARE_CUBIN;
}

static void print_files(const struct check_view *view)
{
	const struct requirements *requirements = &view->check->requirements;
	AUTO_FREE run_list runs = {0};
	size_t count = 0;
	vector_each (needs, &requirements->files)
		count += has_row_in_matrix(needs);
	if (count < 2)
		return;
	find_runs(view->check, same_for_every_file, &runs);
	print_blank_line(&view->screen->out);
	AUTO_TABLE table = table_start(&view->screen->out, 2);
	add_run_columns(&table, &runs);
	table_columns(&table, LEFT, "FILE");
	vector_each (needs, &requirements->files) {
		if (!has_row_in_matrix(needs))
			continue;
		vector_each (run, &runs)
			add_verdict(&table, run->first->answer.files
						    .items[needs - requirements->files.items]
						    .verdict);
		table_cell(&table, PLAIN, "%s%s", short_path(requirements->model, needs->file),
			   file_is_excused(needs) ? " (excused)" : "");
	}
}

// The GPUs on which a yes has exceptions or stubs, which only the full answer has room for.
static void print_footnotes(const struct check_view *view)
{
	AUTO_BUFFER excepted = {0};
	AUTO_BUFFER stubbed = {0};
	AUTO_BUFFER hindered = {0};
	vector_each (gpu, &view->check->gpus) {
		bool has_exception = false;
		bool has_stubs = false;
		vector_each (exception, &gpu->answer.exceptions)
			has_exception |=
				gpu->answer.builds.items[exception->needs->build].verdict !=
				VERDICT_NONE;
		vector_each (found, &gpu->stubs)
			has_stubs |= found->stubs.count > 0;
		if (gpu->findings.count && gpu->findings.items->effect > gpu->answer.verdict)
			buffer_printf(&hindered, " %s",
				      capability_name(gpu->answer.platform.sm).text);
		if (has_exception)
			buffer_printf(&excepted, " %s",
				      capability_name(gpu->answer.platform.sm).text);
		if (has_stubs)
			buffer_printf(&stubbed, " %s",
				      capability_name(gpu->answer.platform.sm).text);
	}
	if (hindered.size)
		print_labelled_format(
			&view->screen->out, "Also:",
			"the code is there, but its environment stands in the way on%s. "
			"Check one of those with --gpu to see why.",
			buffer_text(&hindered));
	if (excepted.size)
		print_labelled_format(&view->screen->out, "Except:",
				      "on%s, code that is optional or meant for other GPUs was not "
				      "counted. Check one build on one GPU to see which.",
				      buffer_text(&excepted));
	if (stubbed.size)
		print_labelled_format(
			&view->screen->out, "Stubs:",
			"some kernels are stubs on%s. The answer for one build and GPU names them.",
			buffer_text(&stubbed));
}

void check_summarise_row(const struct gpu_check *gpu, size_t row, struct buffer *into)
{
	AUTO_FINDING_WORDS words = {0};
	if (!gpu->rows[row].finding.effect) {
		diagnosis_summarise(&gpu->answer, gpu->rows[row].worst.decisive, into);
		return;
	}
	finding_describe(&gpu->rows[row].finding, gpu->answer.platform.sm, &words);
	buffer_append(into, buffer_view(&words.brief));
}

static void summarise_refusal(const struct check *check, const struct gpu_check *gpu, size_t row,
			      struct buffer *into)
{
	const struct row_verdict *build = &gpu->rows[row];
	into->size = 0;
	if (check_fails(check, build->verdict) || build->verdict == VERDICT_UNCERTAIN)
		check_summarise_row(gpu, row, into);
}

// A survey's GPUs are in order, so they make a range.
static void describe_gpus(const struct check *check, struct gpu_run run, struct buffer *into)
{
	AUTO_BUFFER name = {0};
	if (check->request->is_survey)
		buffer_printf(into, "%s: ", name_run(run, &name));
	else if (check->gpus.count > 1)
		for (const struct gpu_check *gpu = run.first; gpu <= run.last; gpu++)
			buffer_printf(into, "%s%s ", name_run((struct gpu_run){gpu, gpu}, &name),
				      gpu == run.last ? ":" : ",");
}

// Neighbours with the same reason share it.
static void describe_refusals(const struct check *check, size_t row, struct buffer *into)
{
	AUTO_BUFFER reason = {0};
	AUTO_BUFFER next = {0};
	vector_each (gpu, &check->gpus) {
		struct gpu_run run = {gpu, gpu};
		summarise_refusal(check, gpu, row, &reason);
		for (; gpu < vector_last(&check->gpus); run.last = ++gpu) {
			summarise_refusal(check, gpu + 1, row, &next);
			if (!bytes_equal(buffer_view(&next), buffer_view(&reason)))
				break;
		}
		if (!reason.size)
			continue;
		buffer_separate(into, "; ");
		describe_gpus(check, run, into);
		buffer_add(into, buffer_text(&reason));
	}
}

static void describe_stubs(const struct check *check, size_t row, struct buffer *into)
{
	size_t stubs = 0;
	vector_each (gpu, &check->gpus)
		stubs = MAX(stubs, gpu->rows[row].stubs);
	if (stubs) {
		buffer_join(into, "; ", "%s%s", check->gpus.count > 1 ? "up to " : "",
			    as_many(stubs, "stub").text);
	}
}

static void describe_dependency(const struct check *check, size_t row, struct buffer *into)
{
	if (check->rows.items[row].dependency) {
		buffer_separate(into, "; ");
		buffer_add(into, "requires ");
		dependencies_encode(check->rows.items[row].dependency, into);
	}
	const char *lead = ", which on PyPI lacks";
	vector_each (gpu, &check->gpus)
		if (!check->request->is_survey && gpu->rows[row].dependency_lacks) {
			buffer_printf(into, "%s %s", lead,
				      capability_name(gpu->answer.platform.sm).text);
			lead = "";
		}
}

static void describe_row(const struct check *check, size_t row, struct buffer *into)
{
	const struct gpu_check *gpu = check->gpus.items;
	const struct build_verdict *verdict = &gpu->rows[row].worst;
	if (!verdict->has_kernels) {
		buffer_add(into,
			   check->rows.items[row].builds.count ? "no kernels" : "no device code");
		return;
	}
	describe_refusals(check, row, into);
	if (!into->size && check->gpus.count == 1 && verdict->oldest_driver) {
		buffer_add(into, "driver ");
		describe_drivers(gpu->answer.platform.sm, verdict->oldest_driver, into);
	}
	if (!verdict->counts)
		buffer_add(into, into->size ? " (excused)" : "excused");
	describe_stubs(check, row, into);
	describe_dependency(check, row, into);
}

static bool row_fails(const struct check *check, size_t row)
{
	vector_each (gpu, &check->gpus)
		if (gpu->rows[row].worst.counts && (check_fails(check, gpu->rows[row].verdict) ||
						    gpu->rows[row].verdict == VERDICT_UNCERTAIN))
			return true;
	return false;
}

static void add_build(struct table *table, const struct check *check, const run_list *runs,
		      size_t row)
{
	vector_each (run, runs)
		if (run->first->rows[row].worst.has_kernels)
			add_verdict(table, run->first->rows[row].verdict);
		else
			table_text(table, DIM, "-");
	table_text(table, PLAIN, check->rows.items[row].name);
}

// Markdown is read in a pull request, where what fails must come first. In text, the order is often
// that of the releases.
static void print_builds(const struct check_view *view, bool with_reasons)
{
	const struct check *check = view->check;
	bool sorts = view->screen->out.format == FORMAT_MARKDOWN;
	AUTO_FREE run_list runs = {0};
	find_runs(check, same_for_every_row, &runs);
	AUTO_TABLE table = table_start(&view->screen->out, 2);
	add_run_columns(&table, &runs);
	table_columns(&table, LEFT, "BUILD", with_reasons ? "NOTE" : NULL);
	for (int is_first = 1; is_first >= 0; is_first--)
		for (size_t row = 0; row < check->rows.count; row++) {
			AUTO_BUFFER text = {0};
			if ((sorts && row_fails(check, row)) != is_first ||
			    (!with_reasons && !check->gpus.items->rows[row].worst.has_kernels))
				continue;
			add_build(&table, check, &runs, row);
			if (with_reasons) {
				describe_row(check, row, &text);
				table_text(&table, DIM, buffer_text(&text));
			}
		}
}

void check_print_survey(const struct check_view *view)
{
	const struct check *check = view->check;
	struct output *out = &view->screen->out;
	size_t builds = check->tally.counted + check->tally.excused;
	if (!builds) {
		print_line(out, PLAIN, "This build has no kernels, so none can fail to load.");
		return;
	}
	print_line(out, BOLD, "The GPUs that %s:",
		   builds > 1 ? "all these builds serve" : "this build serves");
	print_generations(view);
	if (builds > 1) {
		print_blank_line(out);
		print_builds(view, false);
	} else {
		print_files(view);
	}
	print_footnotes(view);
}

static void print_tally(const struct check_view *view)
{
	const struct check *check = view->check;
	AUTO_BUFFER where = {0};
	const struct row_tally *tally = &check->tally;
	if (check->gpus.count == 1)
		check_describe_gpu(check->gpus.items, &where);
	else
		buffer_add(&where, "all these GPUs");
	if (check->request->driver.cuda) {
		buffer_add(&where, " with ");
		check_describe_driver(&check->request->driver, &where);
	}
	if (tally->let_down)
		buffer_printf(&where,
			      ", but %zu require%s a framework whose build on PyPI will not",
			      tally->let_down, tally->let_down == 1 ? "s" : "");
	else if (tally->depending)
		buffer_add(&where, ", if what they require does too");
	if (tally->excused)
		buffer_printf(&where, ", not counting %zu excused", tally->excused);
	if (check->rows.count > tally->counted + tally->excused)
		buffer_printf(&where, "%s %zu without kernels",
			      tally->excused ? " and" : ", not counting",
			      check->rows.count - tally->counted - tally->excused);
	if (tally->counted && !check->on_any_gpu)
		print_line(&view->screen->out, BOLD, "%zu of %s will load on %s:", tally->loading,
			   as_many(tally->counted, "build").text, buffer_text(&where));
}

void check_print_each(const struct check_view *view)
{
	if (!view->check->request->is_survey)
		print_tally(view);
	print_builds(view, true);
	print_footnotes(view);
}
