#include "view/diff/diff.h"
#include "scan/host/embedded.h"

#include "base/process.h"
#include "base/text.h"
#include "cmd/shell/session.h"
#include "export/listing_diff.h"
#include "jit/nvidia/nvdisasm.h"
#include "paste/driver_text.h"

#define MOST_BUILDS 26
#define USUAL_LISTINGS 10

struct settings {
	word_list fail_on, patterns;
	const char *driver, *nvdisasm;
	uint64_t top;
	unsigned grouping;
	bool with_kernels, ptx, sass, verbose;
};

struct job {
	struct diff_request request;
	struct scan scans[MOST_BUILDS];
	model_list models;
	struct diff diff;
	char *nvdisasm, *differ;
	struct listing_diffs listings;
};

static void job_release(struct job *job)
{
	listing_diffs_release(&job->listings);
	free(job->nvdisasm);
	free(job->differ);
	diff_release(&job->diff);
	array_each (scan, job->scans)
		scan_release(scan);
	free(job->models.items);
}

// What follows "NAME=", or NULL.
static const char *amount_of(const char *text, enum condition condition)
{
	size_t length = strlen(condition_name(condition));
	bool has_amount = text_starts_with(text, condition_name(condition)) &&
			  (text[length] == '=' || text[length] == ':');
	return has_amount ? text + length + 1 : NULL;
}

// Of two limits, the lower holds.
static bool parse_condition(struct bytes word, struct diff_request *request, struct error *error)
{
	AUTO_FREE char *text = string_from(text_trim(word));
	if (!text)
		return fail_memory(error);
	for (enum condition i = 0; i < CONDITIONS; i++)
		if (i != GROWTH && i != OVER_SIZE && text_equal(text, condition_name(i))) {
			request->chosen[i] = true;
			request->with_kernels |= i >= MORE_REGISTERS;
			return true;
		}
	const char *amount = amount_of(text, OVER_SIZE);
	if (amount) {
		static const struct option limit = {.name = "fail-on size", .type = OPTION_SIZE};
		uint64_t bytes = 0;
		bool is_valid = option_parse_amount(&limit, amount, &bytes, error);
		if (!request->chosen[OVER_SIZE] || bytes < request->size_limit)
			request->size_limit = bytes;
		request->chosen[OVER_SIZE] = true;
		return is_valid;
	}
	if ((amount = amount_of(text, GROWTH)) && is_digit(*amount)) {
		char *end;
		double percent = strtod(amount, &end);
		if (!request->chosen[GROWTH] || percent < request->growth_percent)
			request->growth_percent = percent;
		request->chosen[GROWTH] = true;
		if (!*end || text_equal(end, "%"))
			return true;
	}
	return fail_usage(
		error,
		"--fail-on takes lost-gpu, driver-floor, growth=PERCENT, size=SIZE, now-jit, "
		"removed-target, removed-kernel, spills, registers or stack, not '%.40s'",
		text);
}

static bool parse_request(const struct settings *settings, struct diff_request *request,
			  struct error *error)
{
	if (settings->driver && !driver_parse(settings->driver, &request->driver, error))
		return false;
	vector_each (list, &settings->fail_on) {
		struct bytes rest = bytes_of(*list);
		do
			if (!parse_condition(bytes_split(&rest, ','), request, error))
				return false;
		while (rest.size);
	}
	return !request->chosen[REMOVED_KERNEL] || request->with_kernels ||
	       fail_usage(error, "--fail-on removed-kernel needs --kernels");
}

static void ask(void *context, struct wants *wants)
{
	struct job *job = context;
	diff_release(&job->diff);
	diff_make(&job->models, &job->request, wants, &job->diff);
}

static bool find_programs(const struct settings *settings, struct job *job, struct error *error)
{
	if (settings->sass && !(job->nvdisasm = nvdisasm_find(settings->nvdisasm, error)))
		return false;
	return (job->differ = program_on_path("diff")) ||
	       fail(error, ERROR_UNSUPPORTED, NO_OFFSET,
		    "listings are compared by the program diff, which is not on PATH; it comes "
		    "with "
		    "diffutils, and with Git for Windows");
}

static bool make_listings(const struct settings *settings, struct job *job, struct error *error)
{
	struct listing_request request = {settings->ptx, job->nvdisasm, job->differ,
					  settings->verbose ? SIZE_MAX : job->request.top ?: USUAL_LISTINGS};
	if (job->diff.lacks & LACKS_CODE)
		return fail_usage(error, "a snapshot holds no code to list; name the build itself");
	return listing_diffs_make(job->scans, &job->diff.builds[1].kernels, &request,
				  &job->listings, error);
}

static bool has_any_kernel(const struct diff *diff)
{
	for (size_t i = 1; i < diff->count; i++)
		vector_each (counts, &diff->builds[i].kernels.targets)
			if (counts->paired || counts->added || counts->removed)
				return true;
	return false;
}

static enum status conclude(struct session *session, const struct diff *diff)
{
	bool has_code = false;
	bool has_errors = false;
	vector_each (model, &diff->models) {
		has_errors |= session_conclude(session, *model, STATUS_YES) == STATUS_ERROR;
		has_code |= model_has_device_code(*model);
	}
	if (has_errors || !has_code)
		return has_errors ? STATUS_ERROR : STATUS_NO_CODE;
	if (!diff->targets.count)
		return session_fail(session, "no entry of any build matches --arch and --kind");
	const struct model *baseline = diff->models.items[0];
	if (diff->conclusion != CONCLUSION_YES || model_has_device_code(baseline) ||
	    baseline->operands.items->tally.host_binaries)
		return status_of(diff->conclusion);
	screen_note(&session->screen, "the baseline holds no binary, so nothing was compared");
	return STATUS_CANNOT_TELL;
}

static enum status run(struct session *session, void *given)
{
	static const enum size_grouping groupings[] = {SIZE_BY_TARGET, SIZE_BY_KERNEL,
						       SIZE_BY_TEMPLATE, SIZE_BY_SECTION};
	const struct settings *settings = given;
	bool lists = settings->ptx || settings->sass;
	AUTO(job_release)
	struct job job = {.request = {.selection = &session->selection,
				      .rules = session->shared.rules,
				      .with_kernels = settings->with_kernels ||
						      settings->patterns.count || lists,
				      .patterns = settings->patterns,
				      .grouping = groupings[settings->grouping],
				      .demangling = &session->screen.demangling,
				      .is_gate = settings->fail_on.count > 0}};
	struct error error;
	size_t count = session->operands.count;
	if (count < 2 || count > MOST_BUILDS)
		return session_misuse(session, "name from 2 to %d builds to compare", MOST_BUILDS);
	if (!parse_request(settings, &job.request, &error))
		return session_misuse(session, "%s", error.message);
	if (lists && count > 2)
		return session_misuse(session, "--ptx and --sass compare two builds");
	if (lists && !find_programs(settings, &job, &error)) {
		screen_note(&session->screen, "%s", error.message);
		return STATUS_CANNOT_TELL;
	}

	job.request.top = (size_t)MIN(settings->top, SIZE_MAX);
	job.request.keeps_all_rows = settings->verbose;
	session->shared.scan.weighs_packages = job.request.grouping != SIZE_BY_TARGET;
	session->shared.scan.decodes_little =
		!job.request.with_kernels && job.request.grouping == SIZE_BY_TARGET;
	for (size_t i = 0; i < count; i++) {
		session_scan_paths(session, &session->operands.items[i], 1, WITH_PAYLOADS,
				   &job.scans[i]);
		vector_add(&job.models, &job.scans[i].model);
	}
	scans_match_old_snapshots(job.scans, count, session->shared.scan.deep);
	learn_and_ask(job.scans, count, ask, &job);
	if (memory_ran_out())
		return STATUS_ERROR;
	if (settings->patterns.count && job.diff.is_whole && !has_any_kernel(&job.diff))
		return session_fail(session,
				    "no kernel matches, in a target that both builds have");
	if (lists && !make_listings(settings, &job, &error))
		return session_fail(session, "%s", error.message);
	diff_show(&(struct diff_view){&job.diff, &session->screen, settings->verbose,
				      lists ? &job.listings : NULL});
	if (lists && job.diff.differs && !job.listings.count)
		screen_note(&session->screen, "no kernel that both have changed in its %s",
			    settings->sass ? "cubin" : "PTX");
	return conclude(session, &job.diff);
}

const struct command diff_command = {
	.name = "diff",
	.summary = "builds side by side: targets, GPUs, drivers, libraries, kernels",
	.usage = "[OPTION]... A B [C]...",
	.description =
		"Each build is any one input, or a snapshot, and is compared with the first.\n"
		"By default it compares headers and sizes, so it can miss a change that keeps\n"
		"every size. --kernels decodes everything and compares the code itself.\n"
		"Exits 0 for the same device code, and 1 for different.",
	.examples = {{"fatscope diff old.whl new.whl", "what changed?"},
		     {"fatscope diff --by template old.whl new.whl", "what grew?"},
		     {"fatscope diff --kernel gemm --sass --arch sm_86 old.so new.so",
		      "what changed in this kernel?"},
		     {"fatscope diff --fail-on lost-gpu,growth=10 --format markdown old.whl "
		      "new.whl",
		      "a gate and a comment for a pull request"}},
	.options =
		{FLAG("kernels", 0, AT(with_kernels), "compare each kernel's code and resources"),
		 VALUE("kernel", 'k', LIST, AT(patterns), "PATTERN", "compare only these kernels"),
		 FLAG("ptx", 0, AT(ptx), "show how their PTX changed, line by line"),
		 FLAG("sass", 0, AT(sass), "the same for machine code, through nvdisasm"),
		 VALUE("nvdisasm", 0, TEXT, AT(nvdisasm), "FILE", "the disassembler to run"),
		 VALUE("by", 0, CHOICE, AT(grouping), "target|kernel|template|section",
		       "also show which of these grew and shrank"),
		 VALUE("driver", 'd', TEXT, AT(driver), "VERSION",
		       "count GPUs as served with this driver: 535 or cuda12.2"),
		 VALUE("top", 0, NUMBER, AT(top), "N",
		       "show N kernels in each list (5), or N rows of --by (20)"),
		 VALUE("fail-on", 0, LIST, AT(fail_on), "WHAT",
		       "exit 1 only for: lost-gpu, driver-floor, growth=PERCENT, size=SIZE, "
		       "now-jit, removed-target, removed-kernel, spills, registers, stack"),
		 FLAG("verbose", 'v', AT(verbose), "show every target, library, kernel and row")},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_OUTPUT | TAKES_INPUT | TAKES_FILTER | TAKES_RULES | TAKES_NAMES,
	.run = run,
};
