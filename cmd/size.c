#include "view/size/size.h"

#include "cmd/shell/audience.h"

#define DEFAULT_TOP 20

struct settings {
	unsigned grouping;
	uint64_t top, under;
	bool all, duplicates, no_advice;
	word_list drop;
	struct audience_options audience;
};

struct job {
	struct scan scan;
	struct size_request request;
	const struct rules *rules;
	target_list dropped;
	uint64_t under; // 0 for no limit
	bool finds_duplicates, advises;
	struct sizes sizes;
	struct drop drop;
	struct duplicates duplicates;
	struct advice advice;
	struct audience audience;
	struct prune_request pruning; // with GPUs only after --gpu
	struct prune_plan plan;
};

static void job_release(struct job *job)
{
	prune_plan_release(&job->plan);
	audience_release(&job->audience);
	advice_release(&job->advice);
	duplicates_release(&job->duplicates);
	drop_release(&job->drop);
	sizes_release(&job->sizes);
	free(job->dropped.items);
	scan_release(&job->scan);
}

static void ask(void *context, struct wants *wants)
{
	struct job *job = context;
	const struct model *model = &job->scan.model;
	const target_list *dropped = job->under ? &job->advice.trim.targets : &job->dropped;
	AUTO_BASELINE baseline = {0};
	drop_release(&job->drop);
	advice_release(&job->advice);
	prune_plan_release(&job->plan);
	if (job->under || job->advises || dropped->count || job->pruning.gpus)
		baseline_make(model, job->rules, wants, &baseline);
	if (job->pruning.gpus)
		prune_plan_make(&baseline, &job->pruning, &job->plan);
	if (job->under)
		advice_make_for_limit(&baseline, job->under, &job->advice);
	if (job->advises)
		advice_make(&baseline, &job->advice);
	if (dropped->count)
		drop_make(&baseline, dropped, &job->drop);
	if (job->finds_duplicates)
		selection_want(job->request.selection, model, WANT_CODE, wants);
	else
		sizes_want(model, &job->request, wants);
}

// Advice goes with the plain question only.
static bool is_plain(const struct session *session, const struct settings *settings)
{
	return settings->grouping == SIZE_BY_TARGET && !settings->duplicates &&
	       !settings->drop.count && !settings->under && !settings->audience.gpus.count &&
	       selection_is_everything(&session->selection);
}

static enum status status_of_job(const struct job *job)
{
	if (job->plan.refused)
		return job->plan.refused_verdict == VERDICT_UNCERTAIN ? STATUS_CANNOT_TELL
								      : STATUS_NO;
	if (job->under && !trim_is_enough(&job->advice.trim))
		return model_is_complete(&job->scan.model) ? STATUS_NO : STATUS_CANNOT_TELL;
	return STATUS_YES;
}

static enum status run(struct session *session, void *given)
{
	const struct settings *settings = given;
	AUTO_DEMANGLER demangler = {.job = &session->screen.demangling, .stabilizes = true};
	size_t top = (size_t)MIN(settings->top, SIZE_MAX);
	size_t top_names =
		top || settings->all || screen_wants_json(&session->screen) ? top : DEFAULT_TOP;
	AUTO(job_release)
	struct job job = {.request = {settings->grouping, &session->selection,
				      groups_by_name(settings->grouping) ? top_names : top,
				      &demangler},
			  .rules = &session->shared.rules,
			  .under = settings->under,
			  .finds_duplicates = settings->duplicates,
			  .advises = !settings->no_advice && is_plain(session, settings)};
	const struct model *model = &job.scan.model;
	struct error error;
	if (!session_parse_targets(&settings->drop, 0, false, &job.dropped, &error))
		return session_misuse(session, "%s", error.message);
	if (job.under && (job.dropped.count || !selection_is_everything(&session->selection)))
		return session_misuse(session, "--under chooses among all the targets, so it goes "
					       "with neither --drop nor a filter");

	if (settings->audience.gpus.count) {
		if (!audience_settle(session, &settings->audience, &job.audience))
			return STATUS_ERROR;
		job.pruning =
			(struct prune_request){&job.audience.request.questions,
					       job.audience.request.driver, .dropped = job.dropped};
		session_expect_verdict(session);
	} else if (settings->audience.driver) {
		return session_misuse(session, "--driver goes with --gpu");
	}

	bool decodes_all = settings->grouping >= SIZE_BY_KERNEL || job.finds_duplicates;
	bool decodes =
		decodes_all || job.dropped.count || job.under || job.advises || job.pruning.gpus;
	session->shared.scan.decodes_little = !decodes_all;
	session->shared.scan.may_go_undecoded = job.advises || job.under;
	session->shared.scan.weighs_packages = true;
	session_scan(session, decodes ? WITH_PAYLOADS : HEADERS_ONLY, &job.scan);
	learn_and_ask(&job.scan, 1, ask, &job);
	sizes_measure(model, &job.request, &job.sizes);
	if (job.finds_duplicates)
		duplicates_find(model, &session->selection, &demangler, &job.duplicates);
	if (memory_ran_out())
		return STATUS_ERROR;
	size_show(&(struct size_view){
		.screen = &session->screen,
		.model = model,
		.request = &job.request,
		.sizes = &job.sizes,
		.drop = job.drop.targets ? &job.drop : NULL,
		.limit = job.under ? &job.advice.trim : NULL,
		.duplicates = job.finds_duplicates ? &job.duplicates : NULL,
		.advice = job.advises || job.under ? &job.advice : NULL,
		.pruning = job.pruning.gpus
				   ? &(struct prune_view){&session->screen, model, &job.pruning,
							  &job.plan, NULL, false}
				   : NULL,
		.can_prune = model_can_be_pruned(model),
		.top = top_names});
	return session_conclude(session, model, status_of_job(&job));
}

const struct command size_command = {
	.name = "size",
	.summary = "where the bytes go, and what could be cut",
	.usage = "[OPTION]... PATH...",
	.description =
		"STORED adds up to the files that hold device code, unpacked. For a package,\n"
		"PACKED adds up to its own size; how that is shared among rows is an estimate.\n"
		"An entry is compressed as a whole, so a kernel's or section's bytes are its\n"
		"share. Without options, it also says which flags would save the most.",
	.examples = {{"fatscope size torch.whl", "why is it so large, and what would help?"},
		     {"fatscope size --duplicates libfaiss.so", "what is in there twice?"},
		     {"fatscope size --by template libtorch_cuda.so",
		      "which templates cost the most?"},
		     {"fatscope size --drop sm_50,sm_60 torch.whl",
		      "what would that save, and which GPUs would it lose?"},
		     {"fatscope size --under 100M torch.whl",
		      "what should go, to get under that?"}},
	.options = {VALUE("by", 0, CHOICE, AT(grouping), "target|file|kind|kernel|template|section",
			  "a template is all its instantiations together"),
		    VALUE("top", 0, NUMBER, AT(top), "N",
			  "sum up all but N rows (20 kernels or templates)"),
		    FLAG("all", 0, AT(all), "show every kernel or template"),
		    VALUE("drop", 0, LIST, AT(drop), "LIST",
			  "show the effect of leaving these targets out"),
		    GPU_OPTION(AT(audience), "show what prune would leave for these GPUs"),
		    DRIVER_OPTION(AT(audience)),
		    VALUE("under", 0, SIZE, AT(under), "SIZE",
			  "find targets to drop, or code to compress; exit 1 if too little"),
		    FLAG("duplicates", 0, AT(duplicates),
			 "list the kernels and files that are there more than once"),
		    FLAG("no-advice", 0, AT(no_advice),
			 "do not decode a sample to measure savings")},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_OUTPUT | TAKES_INPUT | TAKES_FILTER | TAKES_RULES | TAKES_NAMES,
	.run = run,
};
