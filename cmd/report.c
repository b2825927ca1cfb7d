#include "view/report/report.h"

#include "cmd/shell/destination.h"
#include "scan/host/embedded.h"
#include "view/written.h"

// With the rest, a page stays under 2 MB.
#define TREE_BYTES 1500000

struct settings {
	struct destination to;
	const char *baseline;
};

enum { BASELINE, BUILD, SIDES };

struct job {
	struct scan scans[SIDES];
	size_t first; // BASELINE, or BUILD if there is none
	model_list models;
	struct check_request survey;
	struct diff_request comparison;
	struct check checks[SIDES];
	struct diff diff;
	struct advice advice;
	struct size_tree tree;
};

static void release_answers(struct job *job)
{
	array_each (check, job->checks)
		check_release(check);
	diff_release(&job->diff);
	advice_release(&job->advice);
}

static void job_release(struct job *job)
{
	release_answers(job);
	size_tree_release(&job->tree);
	questions_release(&job->survey.questions);
	array_each (scan, job->scans)
		scan_release(scan);
	free(job->models.items);
}

static void ask(void *context, struct wants *wants)
{
	struct job *job = context;
	const struct model *model = &job->scans[BUILD].model;
	release_answers(job);
	if (model_can_give_kernels(model))
		selection_want(job->comparison.selection, model, WANT_RESOURCES, wants);
	AUTO_BASELINE as_it_is = {0};
	baseline_make(model, &job->survey.rules, wants, &as_it_is);
	advice_make(&as_it_is, &job->advice);
	for (size_t side = job->first; side < SIDES; side++)
		check_make(&job->scans[side].model, &job->survey, wants, &job->checks[side]);
	if (job->first == BASELINE)
		diff_make(&job->models, &job->comparison, wants, &job->diff);
}

static void scan_sides(struct session *session, const struct settings *settings, struct job *job)
{
	session->shared.scan.weighs_packages = true;
	if (settings->baseline)
		session_scan_paths(session, &settings->baseline, 1, WITH_PAYLOADS,
				   &job->scans[BASELINE]);
	session_scan(session, WITH_PAYLOADS, &job->scans[BUILD]);
	if (settings->baseline)
		scans_match_old_snapshots(job->scans, SIDES, session->shared.scan.deep);
	for (size_t side = job->first; side < SIDES; side++) {
		vector_add(&job->models, &job->scans[side].model);
		if (!model_can_give_kernels(&job->scans[side].model))
			job->comparison.grouping = SIZE_BY_TARGET;
	}
}

static enum status conclude(struct session *session, const struct job *job)
{
	enum status status = STATUS_YES;
	bool has_errors = false;
	bool is_whole = true;
	vector_each (model, &job->models) {
		status = session_conclude(session, *model, STATUS_YES);
		has_errors |= status == STATUS_ERROR;
		is_whole &= model_is_complete(*model);
	}
	return has_errors ? STATUS_ERROR : is_whole ? status : STATUS_CANNOT_TELL;
}

static enum status run(struct session *session, void *given)
{
	const struct settings *settings = given;
	AUTO_DEMANGLER demangler = {.job = &session->screen.demangling, .stabilizes = true};
	AUTO(job_release)
	struct job job = {.first = settings->baseline ? BASELINE : BUILD,
			  .survey = {.rules = session->shared.rules, .is_survey = true},
			  .comparison = {.selection = &session->selection,
					 .rules = session->shared.rules,
					 .grouping = SIZE_BY_TEMPLATE,
					 .demangling = &session->screen.demangling}};
	const struct model *model = &job.scans[BUILD].model;
	if (!destination_check(session, &settings->to, report_has_mark, "report"))
		return STATUS_ERROR;
	bool to_output = destination_is_output(&settings->to);

	questions_add_generations(&job.survey.questions);
	scan_sides(session, settings, &job);
	learn_and_ask(job.scans + job.first, SIDES - job.first, ask, &job);
	size_tree_make(model, &demangler, TREE_BYTES, &job.tree);
	if (memory_ran_out())
		return STATUS_ERROR;
	if (!model_has_device_code(model)) {
		if (!to_output && file_exists(settings->to.path))
			screen_note(&session->screen,
				    "%s was not renewed, and shows an earlier build",
				    settings->to.path);
		return conclude(session, &job);
	}

	AUTO_BUFFER page = {0};
	report_write(&(struct report){.models = &job.models,
				      .check = &job.checks[BUILD],
				      .tree = &job.tree,
				      .advice = &job.advice,
				      .baseline = settings->baseline ? &job.checks[BASELINE] : NULL,
				      .diff = settings->baseline ? &job.diff : NULL,
				      .demangler = &demangler},
		     &page);
	if (memory_ran_out() ||
	    !destination_write(session, &settings->to, &job.models, buffer_view(&page)))
		return STATUS_ERROR;
	if (!to_output)
		report_show(&session->screen, settings->to.path, page.size);
	return conclude(session, &job);
}

const struct command report_command = {
	.name = "report",
	.summary = "one web page to share: GPUs, targets, sizes, and what changed",
	.usage = "-o FILE [OPTION]... PATH...",
	.description =
		"The page holds all that it needs and fetches nothing, so it suits a CI artifact.\n"
		"It has the verdict for each build and GPU, each library's targets, and a map of\n"
		"the bytes down to single kernels. It asks no question, so a build that lacks a\n"
		"GPU still exits 0; check, verify and diff are the gates.",
	.examples = {{"fatscope report -o report.html torch.whl", "what is in this wheel?"},
		     {"fatscope report -o report.html --baseline old.whl new.whl",
		      "and what changed?"}},
	.options = {VALUE("output", 'o', TEXT, AT(to.path), "FILE",
			  "where to write; - is standard output"),
		    VALUE("baseline", 0, TEXT, AT(baseline), "FILE",
			  "an earlier build or snapshot to compare with"),
		    FLAG("force", 'f', AT(to.force), "replace a file that is not a report")},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_INPUT | TAKES_RULES | TAKES_NAMES,
	.run = run,
};
