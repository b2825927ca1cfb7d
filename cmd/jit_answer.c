// jit's answer as text. It comes last, where a long table cannot push it off the screen.
#include "cmd/jit.h"
#include "view/units.h"

#define GAPS_SHOWN 5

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
	else if (jit_outruns_drivers(jit))
		buffer_add(into, "; but no driver for this GPU reads that PTX");
	else if (totals->successes && totals->gaps)
		buffer_printf(into, "; no kernel could be tried in %s",
			      as_many(totals->gaps, "file").text);
	else if (totals->successes && jit->answer == STATUS_CANNOT_TELL)
		buffer_add(into, "; part of the input was not tested");
}

static void print_headline(struct jit *jit)
{
	struct output *out = &jit->session->out;
	AUTO_BUFFER text = {0};
	if (jit->answer == STATUS_CANNOT_TELL)
		print(out, DOUBTFUL, "Cannot tell:");
	else if (jit->answer == STATUS_NO)
		print(out, BAD, "No:");
	else
		print(out, GOOD, "%s",
		      jit->totals.by_status[TRIAL_UNSAMPLED] ? "Yes, for a sample:" : "Yes:");
	describe_counts(jit, &text);
	describe_caveat(jit, &text);
	print_line(out, PLAIN, " %s.", buffer_text(&text));
}

PRINTF(3, 4) static void say(struct jit *jit, const char *label, const char *format, ...)
{
	AUTO_BUFFER text = {0};
	va_list arguments;
	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	print_labelled(&jit->session->out, label, buffer_text(&text));
}

static void print_gaps(struct jit *jit)
{
	AUTO_BUFFER text = {0};
	size_t count = 0;
	bool may_have_cubins = false;
	vector_each (file, &jit->files) {
		may_have_cubins |= file->gap == GAP_NO_PTX || file->gap == GAP_OTHER_GPU;
		if (!file->gap || (++count > GAPS_SHOWN && !jit->verbose))
			continue;
		text.size = 0;
		jit_explain_gap(jit, file, &text);
		say(jit, count == 1 ? "Untried:" : " ", "%s: %s.", file->file->path,
		    buffer_text(&text));
	}
	if (count > GAPS_SHOWN && !jit->verbose)
		say(jit, " ", "-v names the other %s.", as_many(count - GAPS_SHOWN, "file").text);
	if (may_have_cubins && !jit->options.containers)
		say(jit, " ", "A cubin may still serve: ask 'fatscope check --gpu %s'%s.",
		    capability_name(jit->platform.sm).text,
		    jit->options.ptxas ? "" : ", or add --containers");
}

static void print_tester(struct jit *jit)
{
	const struct tester *tester = &jit->pool.tester;
	struct target_name capability = capability_name(tester->device.sm);
	struct version_name version = version_name(tester->cuda);
	unsigned needed = jit->totals.cuda_needed;
	if (!jit->options.ptxas) {
		say(jit, "GPU:", "%s (device %d, compute capability %s), driver for CUDA %s",
		    tester->device.name, jit->options.device, capability.text, version.text);
		return;
	}
	say(jit, "Offline:", "for compute capability %s, with %s (CUDA %s). No GPU was used.",
	    capability.text, jit->options.ptxas, tester->cuda ? version.text : "unknown");
	if (jit_outruns_drivers(jit))
		say(jit, "Driver:", "the PTX needs driver %s, and this GPU's last is %s.",
		    driver_name(needed).text, driver_name(platform_ceiling(&jit->platform)).text);
	else if (needed)
		say(jit, "Driver:", "loading this PTX takes driver %s or newer.",
		    driver_name(needed).text);
}

static void print_time(struct jit *jit)
{
	const struct jit_totals *totals = &jit->totals;
	AUTO_BUFFER text = {0};
	if (!totals->successes)
		return;
	buffer_printf(&text, "%s in all, for %s", as_duration(totals->seconds).text,
		      as_many(totals->kernels, "kernel").text);
	if (jit->options.cache)
		buffer_add(&text, ", with the JIT cache on");
	if (totals->startup_seconds <= 0)
		buffer_add(&text, ". None of it went on PTX that this GPU would use.");
	else
		buffer_printf(&text, ". PTX that this GPU would use took %s: the start-up delay.",
			      as_duration(totals->startup_seconds).text);
	say(jit, "Time:", "%s", buffer_text(&text));
}

static void print_sample(struct jit *jit)
{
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
	say(jit, "Sample:", "%s", buffer_text(&text));
}

static void describe_header(const struct header_probe *probe, struct buffer *into)
{
	buffer_printf(into, "%s, ISA %s", target_name(probe->target).text,
		      version_name(probe->isa).text);
}

static void print_probe_troubles(struct jit *jit)
{
	AUTO_BUFFER what = {0};
	vector_each (probe, &jit->trials.probes) {
		if (!trial_result_is_result(&probe->result) ||
		    trial_result_is_success(&probe->result))
			continue;
		if (!what.size)
			print_line(&jit->session->out, BOLD, "fatscope's probe kernel");
		what.size = 0;
		buffer_add(&what, "The probe (");
		describe_header(probe, &what);
		buffer_add(&what, ")");
		jit_print_failure(jit, buffer_text(&what), jit_probe_subject(probe));
	}
	if (what.size)
		print_blank_line(&jit->session->out);
}

static void print_probes(struct jit *jit)
{
	AUTO_BUFFER headers = {0};
	vector_each (probe, &jit->trials.probes)
		if (trial_result_is_success(&probe->result)) {
			buffer_separate(&headers, "; ");
			describe_header(probe, &headers);
		}
	if (headers.size)
		say(jit, "Probe:", "fatscope's own kernel ran as %s. No other was launched.",
		    buffer_text(&headers));
}

void jit_print_answer(struct jit *jit)
{
	const struct jit_totals *totals = &jit->totals;
	print_probe_troubles(jit);
	print_headline(jit);
	print_gaps(jit);
	print_tester(jit);
	print_sample(jit);
	print_time(jit);
	print_probes(jit);
	if (totals->compared)
		say(jit, "Check:", "the driver agreed with fatscope's prediction for %s of %s.",
		    as_count(totals->compared - totals->disagreements).text,
		    as_many(totals->compared, "container").text);
}
