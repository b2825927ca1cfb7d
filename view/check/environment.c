// What check says of the environment, as text and as JSON.
#include "view/check/check.h"
#include "view/check/findings.h"
#include "view/out/table.h"
#include "view/out/units.h"
#include "view/words/reasons.h"

static uint32_t sm_of(const struct gpu_check *gpu)
{
	return gpu ? gpu->answer.platform.sm : 0;
}

typedef VECTOR(const struct finding *) finding_refs;

// The driver's trouble goes to standard error, with the request for --gpu.
static void select_findings(const struct check *check, const struct gpu_check *gpu,
			    bool with_effect, finding_refs *selected)
{
	const finding_list *lists[] = {&check->findings, gpu ? &gpu->findings : &(finding_list){0}};
	array_each (list, lists)
		vector_each (finding, *list)
			if (!finding->effect != with_effect &&
			    finding->kind != FINDING_DRIVER_FAILS)
				vector_add(selected, finding);
}

static void print_fault(const struct check_view *view, const struct finding *finding, uint32_t sm)
{
	struct output *out = &view->screen->out;
	AUTO_FINDING_WORDS words = {0};
	AUTO_BUFFER file = {0};
	finding_describe(finding, sm, &words);
	if (finding->file) {
		buffer_add(&file, short_path(view->check->requirements.model, finding->file));
		if (distribution_of(finding->file))
			buffer_printf(&file, " (%s)", distribution_of(finding->file));
		if (finding->alike)
			buffer_printf(&file, ", and %s more for the same cause",
				      as_count(finding->alike).text);
	} else if (finding->compiler) {
		buffer_add(&file, words.path);
	}
	if (file.size)
		print_labelled(out, "File:", buffer_text(&file));
	print_labelled(out, "Why:", buffer_text(&words.why));
	if (words.error.size)
		print_labelled(out, "Error:", buffer_text(&words.error));
	print_labelled(out, "Cure:", buffer_text(&words.cure));
}

void check_print_faults(const struct check_view *view, const struct gpu_check *gpu)
{
	AUTO_FREE finding_refs faults = {0};
	select_findings(view->check, gpu, true, &faults);
	vector_each (fault, &faults) {
		print_fault(view, *fault, sm_of(gpu));
		print_blank_line(&view->screen->out);
	}
}

static void print_outside_needs(struct output *out, const struct check *check)
{
	AUTO_FEW names = {0};
	vector_each (name, &check->outside_needs.all)
		few_add(&names, (*name)->text);
	if (names.count && (check->request->for_each || check->verdict < VERDICT_PARTIAL))
		print_labelled_format(out, "Needs:", "%s from outside, which was not checked.",
				      few_finish(&names));
}

// In a table, each row has named its own.
static void print_dependencies(struct output *out, const struct check *check)
{
	const struct dependency *dependency = NULL;
	AUTO_BUFFER required = {0};
	vector_each (row, &check->rows)
		if (row->dependency && (check->request->for_each || check->rows.count == 1))
			dependency = row->dependency;
	if (!dependency || (!check->request->for_each && !check->request->is_survey &&
			    check->verdict >= VERDICT_PARTIAL))
		return;
	dependencies_encode(dependency, &required);
	print_labelled_format(out, "Next:",
			      "The device code of %s must load too. To judge both, give check "
			      "the wheel and that requirement, in quotes.",
			      check->request->for_each ? "what a wheel requires"
						       : buffer_text(&required));
}

void check_print_outside(const struct check_view *view)
{
	print_outside_needs(&view->screen->out, view->check);
	print_dependencies(&view->screen->out, view->check);
}

void check_print_environment_notes(const struct check_view *view, const struct gpu_check *gpu)
{
	struct output *out = &view->screen->out;
	const struct machine *machine = view->check->request->machine;
	AUTO_FREE finding_refs notes = {0};
	select_findings(view->check, gpu, false, &notes);
	vector_each (note, &notes) {
		AUTO_FINDING_WORDS words = {0};
		finding_describe(*note, sm_of(gpu), &words);
		print_labelled(out, "Note:", buffer_text(&words.why));
	}
	if (gpu && machine && machine->driver_path)
		print_labelled(out, "Driver:", machine->driver_path);
}

typedef VECTOR(const struct link *) link_refs;

// One for each copy of a library.
static void list_loaded(const struct model *model, link_refs *loaded)
{
	AUTO(names_release) struct names seen = {0};
	vector_each (environment, &model->environments)
		vector_each (link, &environment->links)
			if (link->library && names_add_new(&seen, bytes_of(link->library->path)))
				vector_add(loaded, link);
}

void check_print_loading(const struct check_view *view)
{
	struct output *out = &view->screen->out;
	const struct model *model = view->check->requirements.model;
	AUTO_FREE link_refs loaded = {0};
	list_loaded(model, &loaded);
	if (loaded.count) {
		print_blank_line(out);
		print_line(out, BOLD, "The copies that would be loaded:");
		AUTO_TABLE table = table_start(out, 2);
		table_columns(&table, LEFT, "LIBRARY", "FOUND BY", "FILE");
		vector_each (link, &loaded) {
			table_text(&table, PLAIN, (*link)->name);
			table_text(&table, DIM, search_step_name(*link));
			table_text(&table, PLAIN, (*link)->library->path);
		}
	}
	vector_each (environment, &model->environments)
		vector_each (compiler, &environment->compilers)
			if (compiler->release)
				print_line(out, PLAIN, "  %s is from CUDA %s: %s",
					   compiler->kind->name,
					   version_name(compiler->release).text,
					   compiler->node->path);
}

static void write_finding(struct json *json, const struct check *check, const struct gpu_check *gpu,
			  const struct finding *finding)
{
	const struct machine *machine = check->request->machine;
	AUTO_FINDING_WORDS words = {0};
	finding_describe(finding, sm_of(gpu), &words);
	json_row(json, NULL);
	json_string(json, "kind", finding_kind_name(finding));
	json_string(json, "path", !words.path && machine ? machine->driver_path : words.path);
	json_string(json, "message", buffer_text(&words.why));
	json_string(json, "gpu", gpu ? capability_name(sm_of(gpu)).text : NULL);
	json_string(json, "effect", finding->effect ? verdict_name(finding->effect) : NULL);
	json_string(json, "file", finding->file ? finding->file->node->path : NULL);
	json_string(json, "error", words.error.size ? buffer_text(&words.error) : NULL);
	json_string(json, "cure", words.cure.size ? buffer_text(&words.cure) : NULL);
	json_close(json);
}

void check_write_environment(struct json *json, const struct check *check)
{
	const struct machine *machine = check->request->machine;
	AUTO_FREE link_refs loaded = {0};
	json_string(json, "driver_path", machine ? machine->driver_path : NULL);
	json_array(json, "environment");
	vector_each (finding, &check->findings)
		write_finding(json, check, NULL, finding);
	vector_each (gpu, &check->gpus)
		vector_each (finding, &gpu->findings)
			write_finding(json, check, gpu, finding);
	json_close(json);

	list_loaded(check->requirements.model, &loaded);
	json_each (json, "libraries", link, &loaded) {
		json_row(json, NULL);
		json_string(json, "name", (*link)->name);
		json_string(json, "path", (*link)->library->path);
		json_string(json, "found_by", search_step_name(*link));
		json_close(json);
	}
	json_short_array(json, "needs");
	vector_each (name, &check->outside_needs.all)
		json_string(json, NULL, (*name)->text);
	json_close(json);
}
