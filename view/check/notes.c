// What check says beside a verdict: the exceptions that it rests on, and stubs.
#include "view/check/check.h"
#include "view/out/table.h"
#include "view/out/units.h"
#include "view/words/reasons.h"

// Whole files are told apart from parts of files.
static size_t describe_exceptions(const struct check_view *view, const struct answer *answer,
				  enum reason reason, bool of_files, struct buffer *into)
{
	const struct exception *first = NULL;
	AUTO_FEW names = {.names_all = reason != REASON_BARE_CUBIN};
	size_t containers = 0;
	vector_each (exception, &answer->exceptions) {
		if (exception->reason != reason || !exception->containers != of_files)
			continue;
		first = first ? first : exception;
		containers += exception->containers;
		few_add(&names,
			short_path(view->check->requirements.model, exception->needs->file));
	}
	size_t files = names.count;
	if (!first)
		return 0;
	if (reason == REASON_BARE_CUBIN) {
		buffer_printf(into, "%s will not load: others of the set serve this GPU.",
			      as_many(files, "bare cubin").text);
		return files;
	}
	if (!of_files)
		buffer_printf(into, "%s of ", as_many(containers, "container").text);
	buffer_printf(into, "%s will not load: ", few_finish(&names));
	describe_reason(reason, files == 1 ? first->needs : NULL, into);
	buffer_add(into, reason == REASON_NAMED_FOR_GPU ? ", of which another serves." : ".");
	return files;
}

void check_print_exceptions(const struct check_view *view, const struct answer *answer)
{
	struct output *out = &view->screen->out;
	size_t lines = 0;
	size_t blocked = 0;
	for (int of_files = 1; of_files >= 0; of_files--)
		for (enum reason reason = 0; reason < REASON_COUNT; reason++) {
			AUTO_BUFFER text = {0};
			if (describe_exceptions(view, answer, reason, of_files, &text))
				print_labelled(out, lines++ ? " " : "Except:", buffer_text(&text));
		}
	vector_each (result, &answer->files)
		blocked += result->counts ? result->excused_blocked : 0;
	if (lines && blocked)
		print_labelled_format(out, " ", "A newer driver would load %s of those containers.",
				      as_count(blocked).text);
	if (lines)
		print_labelled(
			out, " ",
			"That is by design, so the verdict does not count it; --strict does.");
}

void check_print_optional_jit(const struct check_view *view, const struct answer *answer)
{
	AUTO_FEW names = {0};
	vector_each (result, &answer->files)
		if (result->has_kernels && result->verdict == VERDICT_JIT &&
		    file_is_excused(result->needs) &&
		    answer->builds.items[result->needs->build].counts)
			few_add(&names,
				short_path(view->check->requirements.model, result->needs->file));
	if (names.count)
		print_labelled_format(&view->screen->out, "JIT:",
				      "%s %s optional, and would be compiled from PTX on first "
				      "use. That can leave stubs, which --kernels finds.",
				      few_finish(&names), names.count == 1 ? "is" : "are");
}

const char *stub_sign_name(enum stub_sign sign)
{
	static const char *const names[] = {
		[STUB_RETURNS] = "returns", [STUB_TRAPS] = "traps", [STUB_SLIVER] = "sliver"};
	return names[sign];
}

static void print_file_stubs(const struct check_view *view, const struct file_stubs *found)
{
	static const char *const signs[] = {[STUB_RETURNS] = "only returns",
					    [STUB_TRAPS] = "only traps",
					    [STUB_SLIVER] = "a sliver"};
	struct output *out = &view->screen->out;
	AUTO_DEMANGLER demangler = {.job = &view->screen->demangling};
	AUTO_FREE target_list fuller = {0};
	AUTO_BUFFER text = {0};
	size_t count = found->stubs.count;
	size_t shown = few_shown(count, FEW_LINES, view->verbose);
	vector_each (stub, &found->stubs)
		if (stub->fuller.kind)
			target_list_add(&fuller, stub->fuller);
	buffer_printf(&text,
		      "%s of %s in %s %s on this GPU, and will fail or do nothing if launched.",
		      as_count(count).text, as_many(found->kernels, "kernel").text,
		      short_path(view->check->requirements.model, found->file),
		      count == 1 ? "is a stub" : "are stubs");
	if (fuller.count) {
		buffer_add(&text, " There is real code for ");
		target_list_describe(&fuller, &text);
		buffer_add(&text, ".");
	} else {
		buffer_add(&text,
			   " No target has real code; the source may need an a or f target.");
	}
	print_labelled_format(out, "Stubs:", "%s%s", buffer_text(&text),
			      shown < count ? " -v names them all." : "");
	AUTO_TABLE table = table_start(out, 11);
	table_columns(&table, LEFT, "", "");
	for (size_t i = 0; i < shown; i++) {
		table_text(&table, DOUBTFUL, signs[found->stubs.items[i].sign]);
		table_text(&table, PLAIN,
			   demangled_to_fit(&demangler, found->stubs.items[i].name,
					    table_room(&table)));
	}
}

void check_print_stubs(const struct check_view *view, const struct gpu_check *gpu)
{
	struct output *out = &view->screen->out;
	bool by_size_only = false;
	bool has_stubs = false;
	vector_each (found, &gpu->stubs) {
		by_size_only |= found->by_size_only;
		has_stubs |= found->stubs.count > 0;
		if (found->stubs.count)
			print_file_stubs(view, found);
	}
	if (by_size_only)
		print_labelled(out, "Note:",
			       "A snapshot has only the sizes of kernels, so it does not show "
			       "those that merely return or trap.");
	else if (!has_stubs && view->check->request->finds_stubs && gpu->verdict != VERDICT_NONE &&
		 model_is_complete(view->check->requirements.model))
		print_labelled(out,
			       "Kernels:", "none of those that would load is empty or only traps.");
}
