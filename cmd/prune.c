#include "export/prune/prune.h"

#include "cmd/shell/audience.h"

struct settings {
	struct audience_options audience;
	word_list drop;
	struct prune_target target;
	bool compress, in_place, dry_run, verbose;
};

struct job {
	struct scan scan;
	struct audience audience;
	struct prune_request request;
	struct prune_plan plan;
	struct prune_result result;
};

static void job_release(struct job *job)
{
	prune_result_release(&job->result);
	prune_plan_release(&job->plan);
	free(job->request.dropped.items);
	audience_release(&job->audience);
	scan_release(&job->scan);
}

static void ask(void *context, struct wants *wants)
{
	struct job *job = context;
	AUTO_BASELINE baseline = {0};
	prune_plan_release(&job->plan);
	baseline_make(&job->scan.model, &job->audience.request.rules, wants, &baseline);
	prune_plan_make(&baseline, &job->request, &job->plan);
}

static const char *find_misuse(const struct settings *settings)
{
	if (!settings->audience.gpus.count && !settings->drop.count && !settings->compress)
		return "say what to keep with --gpu, or what to change with --drop or --compress";
	if (settings->in_place && settings->target.path)
		return "give either -o or --in-place";
	if (!settings->dry_run && !settings->in_place &&
	    !(settings->target.path && *settings->target.path))
		return "say where to write, with -o PATH or --in-place; --dry-run only shows the "
		       "saving";
	return NULL;
}

static enum status conclude(struct session *session, const struct job *job)
{
	const struct prune_plan *plan = &job->plan;
	enum status status = session_conclude(session, &job->scan.model, STATUS_YES);
	if (status == STATUS_ERROR)
		return session_fail(session, "nothing was pruned, since not all could be read");
	if (status || !prune_plan_is_refused(plan))
		return job->result.failed_path ? STATUS_ERROR : status;
	return plan->refused && plan->refused_verdict == VERDICT_UNCERTAIN ? STATUS_CANNOT_TELL
									   : STATUS_NO;
}

static void show(struct session *session, const struct settings *settings, const struct job *job)
{
	const struct model *model = &job->scan.model;
	struct prune_view view = {&session->screen,
				  model,
				  &job->request,
				  &job->plan,
				  settings->dry_run ? NULL : &job->result,
				  settings->verbose};
	if (job->result.failed_path)
		session_fail(session, "%s: %s", job->result.failed_path,
			     job->result.failure.message);
	if (screen_wants_json(&session->screen)) {
		struct json json = json_start(&session->screen.out);
		prune_write(&view, &json);
		json_finish(&json, model);
	} else if (model_has_device_code(model) && !model_has_errors(model)) {
		prune_print(&view);
	}
	vector_each (target, &job->request.dropped) {
		AUTO_FREE target_list held = {0};
		if (selection_misses(&(struct selection){.targets = {target, 1, 0}}, model, &held))
			screen_note(&session->screen, "there is no %s to drop",
				    target_name(*target).text);
	}
}

static enum status run(struct session *session, void *given)
{
	const struct settings *settings = given;
	AUTO(job_release)
	struct job job = {.request = {.compresses = settings->compress,
				      .estimates_compression = settings->dry_run},
			  .result.compresses = settings->compress};
	const struct model *model = &job.scan.model;
	struct error error;
	if (find_misuse(settings))
		return session_misuse(session, "%s", find_misuse(settings));
	if (!session_parse_targets(&settings->drop, 0, false, &job.request.dropped, &error))
		return session_misuse(session, "%s", error.message);
	if (!(settings->audience.gpus.count ? audience_settle : audience_parse)(
		    session, &settings->audience, &job.audience))
		return STATUS_ERROR;
	job.request.gpus = &job.audience.request.questions;
	job.request.driver = job.audience.request.driver;

	session_expect_verdict(session);
	session->shared.scan.weighs_packages = settings->dry_run;
	session_scan(session, WITH_PAYLOADS, &job.scan);
	if (!settings->dry_run && (model_lacks(model) & LACKS_CODE))
		return session_fail(session, "a snapshot holds no code; name the build itself");
	learn_and_ask(&job.scan, 1, ask, &job);
	if (!settings->dry_run && !memory_ran_out() && model_has_device_code(model) &&
	    !model_has_errors(model) && !prune_plan_is_refused(&job.plan))
		prune_run(&job.scan, &session->shared.scan.supplies, &job.plan, &settings->target,
			  &job.result);
	if (memory_ran_out())
		return STATUS_ERROR;
	show(session, settings, &job);
	return conclude(session, &job);
}

const struct command prune_command = {
	.name = "prune",
	.summary = "make a linked library or a wheel smaller, for your GPUs",
	.usage = "(--gpu GPU | --drop LIST | --compress) (-o PATH | --in-place) PATH...",
	.description =
		"Removes device code from ELF files, unsigned DLLs and fatbins, by themselves\n"
		"or in wheels and folders. Each result is read back and compared before it gets\n"
		"its name. NVIDIA's libraries are left alone. A pruned file says so, and check\n"
		"then answers no for other GPUs. Exits 1 if the original does not serve yours.",
	.examples = {{"fatscope prune --gpu A10G -o lean/ vllm.whl", "a wheel for one GPU"},
		     {"fatscope prune --gpu T4,A100 --in-place /opt/venv",
		      "an environment, as in a Dockerfile"},
		     {"fatscope prune --drop sm_86,sm_89 --compress -o dist/ built.whl",
		      "get under an index's limit"}},
	.options = {GPU_OPTION(AT(audience), "keep all that could serve these GPUs"),
		    DRIVER_OPTION(AT(audience)),
		    VALUE("drop", 0, LIST, AT(drop), "LIST", "remove these targets"),
		    FLAG("compress", 0, AT(compress),
			 "pack the entries with zstd, which needs driver 550"),
		    VALUE("output", 'o', TEXT, AT(target.path), "PATH",
			  "where the copy goes; with a slash at its end, a folder"),
		    FLAG("in-place", 0, AT(in_place), "replace the input, by renaming"),
		    FLAG("dry-run", 0, AT(dry_run), "show the saving, and write nothing"),
		    FLAG("force", 'f', AT(target.force), "replace other files that -o would meet"),
		    FLAG("verbose", 'v', AT(verbose), "name every file")},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_OUTPUT | TAKES_INPUT | TAKES_RULES,
	.run = run,
};
