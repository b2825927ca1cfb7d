// jit's answer as text. It comes last, where a long table cannot push it off the screen.
#include "view/jit/jit.h"
#include "view/out/units.h"
#include "view/words/few.h"
#include "view/words/problems.h"
#include "view/words/words.h"

static void describe_counts(const struct jit *jit, struct buffer *into)
{
	static const char *const words[] = {
		[TRIAL_LOADED] = "loaded",	[TRIAL_COMPILED] = "compiled",
		[TRIAL_FAILED] = "failed",	[TRIAL_SKIPPED] = "skipped",
		[TRIAL_TIMEOUT] = "timed out",	[TRIAL_CRASHED] = "crashed",
		[TRIAL_PENDING] = "not reached"};
	bool is_first = true;
	for (size_t status = 0; status < COUNT_OF(words); status++) {
		size_t count = jit->totals.by_status[status];
		if (!count)
			continue;
		buffer_printf(into, "%s%s %s", is_first ? "" : ", ",
			      (is_first ? as_many(count, jit_noun(jit)) : as_count(count)).text,
			      words[status]);
		is_first = false;
	}
	if (is_first)
		buffer_printf(into, "there is no %s to try",
			      jit->options.containers ? "container" : "PTX");
}

// What the counts alone would not explain.
static void describe_caveat(const struct jit *jit, struct buffer *into)
{
	const struct jit_totals *totals = &jit->totals;
	if (jit->pool.stop == POOL_INTERRUPTED)
		buffer_add(into, "; the run was interrupted");
	else if (jit->pool.stop == POOL_BROKEN)
		buffer_add(into, "; the run could not go on");
	else if (jit->pool.stop == POOL_STOPPED)
		buffer_add(into, "; --fail-fast ended the run");
	else if (totals->probe_failures)
		buffer_add(into, "; the probe kernel did not run");
	else if (jit->outruns_drivers)
		buffer_add(into, "; but no driver for this GPU reads that PTX");
	else if (totals->successes && totals->untried_files)
		buffer_printf(into, "; no kernel could be tried in %s",
			      as_many(totals->untried_files, "file").text);
	else if (totals->successes && jit->conclusion == CONCLUSION_CANNOT_TELL)
		buffer_add(into, "; part of the input was not tested");
}

static void print_headline(const struct jit_view *view)
{
	const struct jit *jit = view->jit;
	struct output *out = &view->screen->out;
	AUTO_BUFFER text = {0};
	if (jit->conclusion == CONCLUSION_CANNOT_TELL)
		print(out, DOUBTFUL, "Cannot tell:");
	else if (jit->conclusion == CONCLUSION_NO)
		print(out, BAD, "No:");
	else
		print(out, GOOD, "%s",
		      jit->totals.by_status[TRIAL_UNSAMPLED] ? "Yes, for a sample:" : "Yes:");
	describe_counts(jit, &text);
	describe_caveat(jit, &text);
	print_line(out, PLAIN, " %s.", buffer_text(&text));
}

static void print_untried(const struct jit_view *view)
{
	const struct jit *jit = view->jit;
	AUTO_BUFFER text = {0};
	size_t count = 0;
	bool may_have_cubins = false;
	vector_each (file, &jit->files) {
		may_have_cubins |=
			file->untried == UNTRIED_NO_PTX || file->untried == UNTRIED_OTHER_GPU;
		if (!file->untried || (++count > FEW_LINES && !view->verbose))
			continue;
		text.size = 0;
		jit_explain_untried(jit, file, &text);
		print_labelled_format(&view->screen->out, count == 1 ? "Untried:" : " ", "%s: %s.",
				      file->file->node->path, buffer_text(&text));
	}
	print_rest(&view->screen->out, count, view->verbose ? count : FEW_LINES, "file", "-v");
	if (may_have_cubins && !jit->options.containers)
		print_labelled_format(&view->screen->out, " ",
				      "A cubin may still serve: ask 'fatscope check --gpu %s'%s.",
				      capability_name(jit->platform.sm).text,
				      jit->options.setup.ptxas ? "" : ", or add --containers");
}

static void print_tester(const struct jit_view *view)
{
	const struct jit *jit = view->jit;
	const struct tester *tester = &jit->pool.tester;
	struct target_name capability = capability_name(tester->device.sm);
	struct version_name version = version_name(tester->cuda);
	unsigned needed = jit->totals.cuda_needed;
	if (!jit->options.setup.ptxas) {
		print_labelled_format(&view->screen->out, "GPU:",
				      "%s (device %d, compute capability %s), driver for CUDA %s",
				      tester->device.name, jit->options.setup.device,
				      capability.text, version.text);
		return;
	}
	print_labelled_format(
		&view->screen->out,
		"Offline:", "for compute capability %s, with %s (CUDA %s). No GPU was used.",
		capability.text, jit->options.setup.ptxas, tester->cuda ? version.text : "unknown");
	if (jit->outruns_drivers)
		print_labelled_format(&view->screen->out, "Driver:",
				      "the PTX needs driver %s, and this GPU's last is %s.",
				      driver_name(needed).text, driver_name(jit->last_driver).text);
	else if (needed)
		print_labelled_format(&view->screen->out,
				      "Driver:", "loading this PTX takes driver %s or newer.",
				      driver_name(needed).text);
}

static void print_time(const struct jit_view *view)
{
	const struct jit_totals *totals = &view->jit->totals;
	AUTO_BUFFER text = {0};
	if (!totals->successes)
		return;
	buffer_printf(&text, "%s in all, for %s", as_duration(totals->seconds).text,
		      as_many(totals->kernels, "kernel").text);
	if (view->jit->options.setup.cache)
		buffer_add(&text, ", with the JIT cache on");
	if (totals->startup_seconds <= 0)
		buffer_add(&text, ". None of it went on PTX that this GPU would use.");
	else
		buffer_printf(&text, ". PTX that this GPU would use took %s: the start-up delay.",
			      as_duration(totals->startup_seconds).text);
	print_labelled_format(&view->screen->out, "Time:", "%s", buffer_text(&text));
}

static void print_sample(const struct jit_view *view)
{
	const struct jit *jit = view->jit;
	const struct jit_totals *totals = &jit->totals;
	AUTO_BUFFER text = {0};
	if (!totals->by_status[TRIAL_UNSAMPLED])
		return;
	buffer_printf(&text, "%s of %s; the rest were not tried.", as_count(jit->sample).text,
		      as_many(jit->population, jit_noun(jit)).text);
	if (totals->bytes && !totals->failures && !totals->unjudged) {
		double scale = 1 + (double)totals->unsampled_bytes / (double)totals->bytes;
		buffer_printf(&text, " By size, all would take about %s.",
			      as_duration(totals->seconds * scale).text);
	}
	print_labelled_format(&view->screen->out, "Sample:", "%s", buffer_text(&text));
}

static void describe_header(const struct header_probe *probe, struct buffer *into)
{
	buffer_printf(into, "%s, ISA %s", target_name(probe->target).text,
		      version_name(probe->isa).text);
}

static void print_probe_troubles(const struct jit_view *view)
{
	AUTO_BUFFER what = {0};
	vector_each (probe, &view->jit->trials.probes) {
		if (!trial_result_is_result(&probe->result) ||
		    trial_result_is_success(&probe->result))
			continue;
		if (!what.size)
			print_line(&view->screen->out, BOLD, "fatscope's probe kernel");
		what.size = 0;
		buffer_add(&what, "The probe (");
		describe_header(probe, &what);
		buffer_add(&what, ")");
		jit_print_failure(view, buffer_text(&what), jit_probe_subject(probe));
	}
	if (what.size)
		print_blank_line(&view->screen->out);
}

static void print_probes(const struct jit_view *view)
{
	AUTO_BUFFER headers = {0};
	vector_each (probe, &view->jit->trials.probes)
		if (trial_result_is_success(&probe->result)) {
			buffer_separate(&headers, "; ");
			describe_header(probe, &headers);
		}
	if (headers.size)
		print_labelled_format(&view->screen->out, "Probe:",
				      "fatscope's own kernel ran as %s. No other was launched.",
				      buffer_text(&headers));
}

static void print_answer(const struct jit_view *view)
{
	const struct jit_totals *totals = &view->jit->totals;
	print_probe_troubles(view);
	print_headline(view);
	print_untried(view);
	print_tester(view);
	print_sample(view);
	print_time(view);
	print_probes(view);
	if (totals->compared)
		print_labelled_format(&view->screen->out, "Check:",
				      "the driver agreed with fatscope's prediction for %s of %s.",
				      as_count(totals->compared - totals->disagreements).text,
				      as_many(totals->compared, "container").text);
}

static void note_trouble(const struct jit_view *view)
{
	const struct jit *jit = view->jit;
	const struct architecture *architecture = architecture_of(jit->options.setup.sm);
	AUTO_BUFFER toolkits = {0};
	screen_note(view->screen, "cannot tell: %s%s", jit->pool.trouble.message,
		    jit->options.setup.sm && !jit->options.setup.ptxas
			    ? ", and name it with --ptxas"
			    : "");
	if (jit->pool.has_tester)
		return;
	if (!jit->options.setup.sm) {
		screen_note(view->screen, "this says nothing about the input; without a GPU, "
					  "--offline --gpu GPU compiles its PTX with ptxas");
	} else if (architecture) {
		describe_toolkits_of(architecture, &toolkits);
		screen_note(view->screen, "compute capability %s takes the ptxas of %s",
			    capability_name(jit->options.setup.sm).text, buffer_text(&toolkits));
	}
}

void jit_show(const struct jit_view *view)
{
	const struct jit *jit = view->jit;
	if (screen_wants_json(view->screen)) {
		jit_write_json(view);
	} else if (jit->pool.has_tester) {
		jit_print_files(view);
		print_answer(view);
	}
	if (jit->pool.stop != POOL_BROKEN && !jit->trials.all.count)
		note_empty_selection(view->screen, jit->selection, jit->model);
	else if (jit->pool.stop == POOL_BROKEN && jit->pool.trouble.kind != ERROR_USAGE)
		note_trouble(view);
}
