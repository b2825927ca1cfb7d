#include "view/size.h"

#include "cmd/session.h"

#define DEFAULT_TOP 20

struct settings {
	unsigned grouping;
	uint64_t top;
	bool all;
	word_list drop;
};

struct job {
	struct scan scan;
	struct size_request request;
	const struct rules *rules;
	target_list dropped;
	struct sizes sizes;
	struct drop drop;
};

static void job_release(struct job *job)
{
	drop_release(&job->drop);
	sizes_release(&job->sizes);
	free(job->dropped.items);
	scan_release(&job->scan);
}

static void ask(void *context, struct wants *wants)
{
	struct job *job = context;
	drop_release(&job->drop);
	sizes_release(&job->sizes);
	if (job->dropped.count)
		drop_make(&job->scan.model, job->rules, &job->dropped, wants, &job->drop);
	sizes_measure(&job->scan.model, &job->request, wants, &job->sizes);
}

static enum status run(struct session *session, void *given)
{
	const struct settings *settings = given;
	bool by_name = settings->grouping >= SIZE_BY_KERNEL;
	AUTO_DEMANGLER demangler = {.job = &session->screen.demangling};
	AUTO(job_release)
	struct job job = {.request = {settings->grouping, &session->selection,
				      (size_t)MIN(settings->top, SIZE_MAX), &demangler},
			  .rules = &session->shared.rules};
	struct error error;
	if (!session_parse_targets(&settings->drop, 0, false, &job.dropped, &error))
		return session_misuse(session, "%s", error.message);
	if (by_name && !settings->top && !settings->all && !screen_wants_json(&session->screen))
		job.request.top = DEFAULT_TOP;

	session_scan(session, by_name || job.dropped.count ? WITH_PAYLOADS : HEADERS_ONLY,
		     &job.scan);
	learn_and_ask(&job.scan, 1, ask, &job);
	size_show(&session->screen, &job.scan.model, &job.request, &job.sizes, &job.drop);
	return session_conclude(session, &job.scan.model, STATUS_YES);
}

#define AT(field) offsetof(struct settings, field)

const struct command size_command = {
	.name = "size",
	.summary = "where the bytes go, and what dropping a target would save",
	.usage = "[OPTION]... PATH...",
	.description =
		"The rows add up to the size of the files that hold device code, unpacked. An\n"
		"entry is compressed as a whole, so a kernel's stored bytes are its share.",
	.examples =
		(const struct example[]){
			{"fatscope size --by template libtorch_cuda.so",
			 "which templates cost the most?"},
			{"fatscope size --drop sm_50,sm_60 torch.whl",
			 "what would that save, and which GPUs would it lose?"},
			{0},
		},
	.options =
		(const struct option[]){
			{"by", 0, OPTION_CHOICE, AT(grouping), "target|file|kind|kernel|template",
			 "a template is all its instantiations together", NULL},
			{"top", 0, OPTION_NUMBER, AT(top), "N",
			 "sum up all but N rows (20 kernels or templates)", NULL},
			{"all", 0, OPTION_FLAG, AT(all), NULL, "show every kernel or template",
			 NULL},
			{"drop", 0, OPTION_LIST, AT(drop), "LIST",
			 "show the effect of leaving these targets out", NULL},
			{0},
		},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_OUTPUT | TAKES_INPUT | TAKES_FILTER | TAKES_RULES | TAKES_NAMES,
	.run = run,
};
