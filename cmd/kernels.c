#include "view/kernels.h"

#include "cmd/shell/audience.h"

struct settings {
	word_list patterns, missing;
	struct audience_options audience;
	unsigned order;
	uint64_t top, block;
	bool names_only, mangled;
};

struct job {
	struct scan scan;
	struct kernel_request request;
	struct kernel_list list;
};

static void job_release(struct job *job)
{
	free(job->list.rows.items);
	free(job->request.missing.items);
	scan_release(&job->scan);
}

static void ask(void *context, struct wants *wants)
{
	struct job *job = context;
	free(job->list.rows.items);
	wants->toolkits = job->request.platform.driver.cuda;
	kernel_list_make(&job->scan.model, &job->request, wants, &job->list);
}

static enum status run(struct session *session, void *given)
{
	const struct settings *settings = given;
	AUTO_DEMANGLER demangler = {.job = &session->screen.demangling};
	AUTO(job_release)
	struct job job = {.request = {.selection = &session->selection,
				      .patterns = settings->patterns,
				      .order = settings->order,
				      .top = settings->top,
				      .block = (uint32_t)settings->block,
				      .names_only = settings->names_only,
				      .demangler = &demangler}};
	struct error error;
	if (!session_parse_targets(&settings->missing, 0, false, &job.request.missing, &error))
		return session_misuse(session, "%s", error.message);
	if (job.request.missing.count > 1)
		return session_misuse(session,
				      "--missing takes one target, such as sm_75 or compute_75");
	if (settings->names_only && settings->order > BY_NAME)
		return session_misuse(session, "--names reads no numbers to sort by");
	if (settings->block > LARGEST_BLOCK || (settings->block && !settings->audience.gpus.count))
		return session_misuse(session,
				      "--block takes up to %d threads, and goes with --gpu",
				      LARGEST_BLOCK);
	if (!audience_one_platform(session, &settings->audience, &job.request.platform))
		return STATUS_ERROR;

	session_scan(session, WITH_PAYLOADS, &job.scan);
	learn_and_ask(&job.scan, 1, ask, &job);
	kernels_show(&(struct kernels_view){&session->screen, &job.scan.model, &job.request,
					    &job.list, settings->mangled});
	if (job.request.platform.sm && !job.list.chosen)
		return session_conclude(session, &job.scan.model, STATUS_NO);
	return session_conclude(session, &job.scan.model,
				job.list.cannot_tell ? STATUS_CANNOT_TELL : STATUS_YES);
}

const struct command kernels_command = {
	.name = "kernels",
	.summary = "each kernel, with its registers, spills, memory and code size",
	.usage = "[OPTION]... PATH...",
	.description =
		"One row for each kernel of each cubin and PTX entry. Sizes are in bytes; for\n"
		"PTX, CODE is the length of the text. SPILLS counts the instructions that spill\n"
		"or refill a register, which CUDA 12.6 and later mark. With --gpu, THREADS fit\n"
		"on one SM in blocks of BLOCK, without any dynamic shared memory.",
	.examples = {{"fatscope kernels --arch sm_86 --top 10 libtorch_cuda.so", "the ten largest"},
		     {"fatscope kernels --gpu A100 --sort spills --top 10 libtorch_cuda.so",
		      "which spill most on that GPU?"},
		     {"fatscope kernels --missing sm_75 libtorch_cuda.so",
		      "what does sm_75 lack?"}},
	.options = {VALUE("kernel", 'k', LIST, AT(patterns), "PATTERN",
			  "a part of either form of the name, or a wildcard"),
		    GPU_OPTION(AT(audience), "only what this GPU would run, with its occupancy"),
		    DRIVER_OPTION(AT(audience)),
		    VALUE("block", 0, NUMBER, AT(block), "N",
			  "the occupancy for blocks of N threads"),
		    VALUE("missing", 0, LIST, AT(missing), "TARGET",
			  "kernels that other targets have and this one lacks"),
		    VALUE("sort", 0, CHOICE, AT(order),
			  "file|name|code|registers|shared|stack|constant|spills",
			  "numbers sort largest first"),
		    VALUE("top", 0, NUMBER, AT(top), "N",
			  "only the first N; by code unless --sort says"),
		    FLAG("names", 0, AT(names_only),
			 "each name once, without numbers; several times faster"),
		    FLAG("mangled", 0, AT(mangled), "show names as they are stored")},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_OUTPUT | TAKES_INPUT | TAKES_FILTER | TAKES_NAMES,
	.run = run,
};
