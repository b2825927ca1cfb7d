#include "view/verify.h"

#include "view/out/json.h"
#include "view/out/table.h"
#include "view/out/units.h"
#include "view/words/few.h"
#include "view/words/reasons.h"

static const char *presence_name(enum presence presence)
{
	return presence == PRESENT ? "present" : presence == MISSING ? "missing" : "partial";
}

static void print_targets(struct output *out, const char *label, const target_list *targets)
{
	AUTO_BUFFER names = {0};
	target_list_describe(targets, &names);
	if (targets->count)
		print_labelled(out, label, buffer_text(&names));
}

// sm_90a is not sm_90, but someone who misses the one should hear of the other.
static void describe_siblings(struct target missing, const target_list *held, struct buffer *into)
{
	AUTO_FREE target_list siblings = {0};
	vector_each (target, held)
		if (target->sm == missing.sm && target->kind == missing.kind)
			vector_add(&siblings, *target);
	target_list_describe(&siblings, into);
	if (siblings.count)
		buffer_printf(into, " %s there, but a suffix makes another target",
			      siblings.count == 1 ? "is" : "are");
}

// One that it has in part would seem to contradict the no.
static void print_other_targets(struct output *out, const struct file_verification *file)
{
	AUTO_FREE target_list others = {0};
	vector_each (held, &file->held) {
		bool is_partial = false;
		vector_each (result, &file->results)
			is_partial |= result->presence == PARTLY_PRESENT &&
				      target_equal(result->target, *held);
		if (!is_partial)
			vector_add(&others, *held);
	}
	print_targets(out, others.count < file->held.count ? "Others:" : "It has:", &others);
}

static void print_file(struct output *out, const struct model *model,
		       const struct file_verification *result)
{
	print_blank_line(out);
	print(out, BOLD, "%s", short_path(model, result->needs->file));
	if (distribution_of(result->needs->file))
		print(out, DIM, " (%s)", distribution_of(result->needs->file));
	print_line(out, DIM, "%s",
		   result->counts		? ""
		   : result->needs->has_kernels ? "  (excused, so it does not count)"
						: "  (no kernels, so it does not count)");
	struct table table = table_start(out, 2);
	for (int i = 0; i < 3; i++)
		table_columns(&table, LEFT, "");
	vector_each (target, &result->results) {
		AUTO_BUFFER siblings = {0};
		if (target->presence == MISSING)
			describe_siblings(target->target, &result->held, &siblings);
		table_text(&table, PLAIN, target_name(target->target).text);
		table_text(&table,
			   target->fails		 ? BAD
			   : target->presence == PRESENT ? GOOD
							 : DOUBTFUL,
			   presence_name(target->presence));
		if (target->presence == PARTLY_PRESENT)
			table_cell(&table, PLAIN, "in %s%s; %s with kernels lack%s it",
				   as_many(target->containers, "container").text,
				   target->is_only_nvidias ? " of static libraries" : "",
				   as_count(target->lacking).text, target->lacking == 1 ? "s" : "");
		else if (target->presence == PRESENT)
			table_cell(&table, PLAIN, "in %s",
				   as_many(target->containers, "container").text);
		else
			table_text(&table, PLAIN, buffer_text(&siblings));
	}
	table_finish(&table);
	print_targets(out, "Extra:", &result->unexpected);
	if (result->fails)
		print_other_targets(out, result);
}

// "sm_35 sm_37 are missing".
static void add_clause(struct buffer *into, const target_list *targets, const char *predicate)
{
	AUTO_BUFFER names = {0};
	if (!targets->count)
		return;
	target_list_describe(targets, &names);
	buffer_join(into, ", and ", "%s %s %s", buffer_text(&names),
		    targets->count == 1 ? "is" : "are", predicate);
}

static void print_only_nvidias(struct output *out, const struct verify_totals *totals)
{
	AUTO_BUFFER text = {0};
	add_clause(&text, &totals->only_nvidias, "only in static libraries, such as NVIDIA's");
	if (text.size)
		print_labelled_format(out,
				      "Note:", "In the main code, %s; -v shows the containers.",
				      buffer_text(&text));
}

static void print_acceptance(struct output *out, const struct verify_request *request,
			     const struct verify_totals *totals)
{
	AUTO_BUFFER names = {0};
	bool is_partial = request->any && totals->has_gap;
	target_list_describe(&request->targets, &names);
	print(out, GOOD, "Yes:");
	print_line(out, PLAIN, " the build has %s%s%s (%s checked).", buffer_text(&names),
		   request->exact ? " and nothing else" : "",
		   is_partial ? ", though not in all of its code" : "",
		   as_many(totals->counted, "file").text);
	if (is_partial)
		print_only_nvidias(out, totals);
}

static void print_refusal(struct output *out, const struct verify_totals *totals)
{
	AUTO_BUFFER text = {0};
	add_clause(&text, &totals->absent, "missing");
	add_clause(&text, &totals->partial, "in only some containers");
	add_clause(&text, &totals->mixed, "missing from whole files, and from parts of others");
	if (!text.size)
		buffer_add(&text, "there are targets that were not asked for");
	if (totals->counted > 1)
		buffer_printf(&text, " (%zu of %zu files fail%s)", totals->failing, totals->counted,
			      totals->failing == 1 ? "s" : "");
	print(out, BAD, "No:");
	print_line(out, PLAIN, " %s.", buffer_text(&text));
	print_only_nvidias(out, totals);
	if (totals->absent.count || totals->partial.count || totals->mixed.count)
		print_labelled(
			out, "Cure:",
			"Add the target to the build's list, and build again in a clean folder.");
	if (!totals->only_nvidias.count && (totals->partial.count || totals->mixed.count))
		print_labelled(
			out, "Next:",
			"--any accepts a target that only some containers have. Whether another "
			"target stands in for it is a question for 'fatscope check'.");
}

static void print_answer(struct output *out, const struct verify_request *request,
			 const struct verification *verification)
{

	if (verification->conclusion == CONCLUSION_NO) {
		print_refusal(out, &verification->totals);
	} else if (verification->conclusion == CONCLUSION_CANNOT_TELL) {
		print(out, DOUBTFUL, "Cannot tell:");
		print_line(out, PLAIN, " part of the input was not read or understood.");
	} else {
		print_acceptance(out, request, &verification->totals);
	}
}

static void write_verification(struct output *out, const struct verification *verification)
{
	struct json json = json_start(out);
	json_bool(&json, "ok", verification->conclusion == CONCLUSION_YES);
	json_each (&json, "results", result, &verification->files)
		vector_each (target, &result->results) {
			json_row(&json, NULL);
			json_string(&json, "path", result->needs->file->node->path);
			json_string(&json, "target", target_name(target->target).text);
			json_string(&json, "status", presence_name(target->presence));
			json_number(&json, "containers", target->containers);
			json_bool(&json, "fails", target->fails);
			json_close(&json);
		}
	json_each (&json, "files", result, &verification->files) {
		json_file(&json, result->needs->file);
		json_bool(&json, "has_say", result->counts);
		json_targets(&json, "targets", &result->held);
		json_targets(&json, "unexpected", &result->unexpected);
		json_close(&json);
	}
	json_finish(&json, verification->requirements.model);
}

// 35 asks for more than 3.5 does, which surprises those who do not use CMake.
static void explain_bare_number(struct screen *screen, const struct verification *verification)
{
	vector_each (file, &verification->files)
		vector_each (result, &file->results) {
			struct target cubin = {result->target.sm, KIND_CUBIN,
					       result->target.suffix};
			if (result->fails && result->target.kind == KIND_PTX &&
			    target_list_has(&file->held, cubin)) {
				screen_note(screen,
					    "a bare number, as in CMake, asks for the PTX too; %s "
					    "asks for the cubin alone",
					    target_name(cubin).text);
				return;
			}
		}
}

static void explain_two_meanings(struct screen *screen, const struct two_meanings *used)
{
	const struct torch_name *name = used->name;
	if (used->read_as_in_build)
		screen_note(screen,
			    "%s was read as %s, as in PyTorch's own build: an extension's build "
			    "would refuse this list",
			    name->name, name->in_build);
	else
		screen_note(screen,
			    "%s was read as %s, as in the build of a PyTorch extension; for "
			    "PyTorch's own build, write '%s'",
			    name->name, name->in_extension, name->in_build);
}

// A yes is never silent about the files that it did not hold to the list.
static void print_excused(struct output *out, const struct verification *verification)
{
	AUTO_FEW names = {0};
	vector_each (result, &verification->files) {
		bool lacks = false;
		vector_each (target, &result->results)
			lacks |= target->presence != PRESENT && !target->fails;
		if (lacks && result->needs->has_kernels)
			few_add(&names,
				short_path(verification->requirements.model, result->needs->file));
	}
	if (names.count)
		print_labelled_format(out, "Except:", "%s need not have every target; -v says why.",
				      few_finish(&names));
}

static void print_operands(struct output *out, const struct verification *verification)
{
	AUTO_TABLE table = table_start(out, 2);
	table_columns(&table, LEFT, "", "");
	static const struct {
		enum conclusion conclusion;
		enum style style;
		const char *word;
	} order[] = {{CONCLUSION_NO, BAD, "no"},
		     {CONCLUSION_CANNOT_TELL, DOUBTFUL, "cannot tell"},
		     {CONCLUSION_YES, GOOD, "yes"}};
	array_each (kind, order)
		vector_each (operand, &verification->operands)
			if (operand->conclusion == kind->conclusion) {
				table_text(&table, kind->style, kind->word);
				table_text(&table, PLAIN, operand->node->path);
			}
}

static void print_verification(const struct verify_view *view)
{
	const struct verification *verification = view->verification;
	struct output *out = &view->screen->out;
	print_answer(out, view->request, verification);
	if (verification->conclusion == CONCLUSION_YES && !view->request->any)
		print_excused(out, verification);
	if (verification->conclusion != CONCLUSION_YES && verification->operands.count > 1) {
		print_blank_line(out);
		print_operands(out, verification);
	}
	size_t failing = 0;
	vector_each (result, &verification->files)
		failing += result->fails;
	size_t shown = few_shown(failing, FEW_LINES, view->verbose);
	size_t left = shown;
	vector_each (result, &verification->files)
		if (result->fails && left && left--)
			print_file(out, verification->requirements.model, result);
	print_rest(out, failing, shown, "file", "-v");
	vector_each (result, &verification->files)
		if (!result->fails && (view->verbose || verification->files.count == 1))
			print_file(out, verification->requirements.model, result);
	if (view->verbose)
		print_requirements(out, &verification->requirements);
}

void verify_show(const struct verify_view *view)
{
	if (screen_wants_json(view->screen))
		write_verification(&view->screen->out, view->verification);
	else if (view->verification->files.count)
		print_verification(view);
	vector_each (used, view->two_meanings)
		explain_two_meanings(view->screen, used);
	if (view->has_only_bare_numbers)
		explain_bare_number(view->screen, view->verification);
}
