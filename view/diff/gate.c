// The conditions of --fail-on in words.
#include "view/diff/diff.h"
#include "view/out/units.h"
#include "view/words/few.h"
#include "view/words/problems.h"

const char *condition_name(enum condition condition)
{
	static const char *const names[CONDITIONS] = {
		"lost-gpu",	  "driver-floor", "growth",    "now-jit", "removed-target",
		"removed-kernel", "size",	  "registers", "stack",	  "spills"};
	return names[condition];
}

static void describe_raised_driver(const struct diff *diff, const struct compared_build *build,
				   struct buffer *into)
{
	if (build->driver_floor > diff->builds->driver_floor) {
		buffer_printf(into, " needs driver %s", driver_name(build->driver_floor).text);
		return;
	}
	buffer_add(into, " needs a newer driver on");
	vector_each (change, &build->gpus.drivers)
		if (change->after > change->before)
			buffer_printf(into, " %s", capability_name(change->sm).text);
}

static void describe_rises(const struct diff *diff, const struct compared_build *build,
			   enum kernel_measure measure, struct buffer *into)
{
	enum { NAME_WIDTH = 80 };
	AUTO_DEMANGLER demangler = {.job = diff->request->demangling};
	AUTO_FEW kernels = {.names_all = diff->request->keeps_all_rows};
	AUTO_BUFFER item = {0};
	vector_each (change, &build->kernels.worse[measure]) {
		uint32_t after = kernel_measure_of(change->after, measure);
		item.size = 0;
		buffer_printf(&item, "%s (%s: %s to %s)",
			      demangled_to_fit(&demangler, change->after->name, NAME_WIDTH),
			      target_name(change->target).text,
			      change->before
				      ? as_count(kernel_measure_of(change->before, measure)).text
				      : "new, 0",
			      after == MEASURE_UNKNOWN ? "no bound" : as_count(after).text);
		few_add(&kernels, buffer_text(&item));
	}
	buffer_printf(into, " has more in %s", few_finish(&kernels));
}

static void describe_violation(const struct diff *diff, const struct compared_build *build,
			       enum condition condition, struct buffer *into)
{
	if (condition >= MORE_REGISTERS)
		describe_rises(diff, build, measure_for(condition), into);
	else if (condition == LOST_GPU)
		buffer_printf(into, " no longer serves %s",
			      as_many(build->gpus.of[GPU_LOST].count, "GPU type").text);
	else if (condition == DRIVER_FLOOR)
		describe_raised_driver(diff, build, into);
	else if (condition == GROWTH)
		buffer_printf(into, "'s device code grew by more than %g%% (%s)",
			      diff->request->growth_percent,
			      as_size_change(diff->builds->coverage.stored_bytes,
					     build->coverage.stored_bytes)
				      .text);
	else if (condition == NOW_JIT)
		buffer_add(into, " needs the JIT where A did not");
	else if (condition == REMOVED_TARGET)
		buffer_printf(into, " lacks %s of A's",
			      as_many(build->removed.count, "target").text);
	else if (condition == OVER_SIZE)
		buffer_printf(into, " takes %s, which is %s over the limit of %s",
			      as_size(build->shipped_bytes).text,
			      as_size(build->shipped_bytes - diff->request->size_limit).text,
			      as_size(diff->request->size_limit).text);
	else
		buffer_add(into, " lacks kernels that A has");
}

void diff_list_violations(const struct diff *diff, string_list *violations)
{
	for (size_t i = 1; i < diff->count; i++)
		for (enum condition condition = 0; condition < CONDITIONS; condition++) {
			AUTO_BUFFER text = {0};
			if (!diff->builds[i].violates[condition])
				continue;
			buffer_printf(&text, "%s: %c", condition_name(condition), build_letter(i));
			describe_violation(diff, &diff->builds[i], condition, &text);
			string_list_take(violations, string_from(buffer_view(&text)));
		}
}

#define BOTH_HAVE "the kernels of a cubin in both builds; a snapshot needs --kernels"

void diff_note_doubts(const struct diff_view *view)
{
	static const char *const doubts[CONDITIONS] = {
		[OVER_SIZE] = "the size of a build that is neither a package nor one file",
		[REMOVED_KERNEL] = "whether kernels were removed from a library that has no target "
				   "in both builds",
		[MORE_REGISTERS] = "about registers without " BOTH_HAVE,
		[MORE_STACK] = "about a stack without a bound, or without " BOTH_HAVE,
		[MORE_SPILLS] = "about spills unless both builds have cubins that state "
				"them: " SPILLS_ARE_UNKNOWN};
	for (enum condition condition = 0; condition < CONDITIONS; condition++)
		if (view->diff->cannot_tell[condition])
			screen_note(view->screen, "cannot tell %s", doubts[condition]);
}
