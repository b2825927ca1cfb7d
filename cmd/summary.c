#include "view/summary.h"

#include "cmd/shell/session.h"

struct settings {
	bool verbose;
};

static enum status run(struct session *session, void *given)
{
	const struct settings *settings = given;
	AUTO_SCAN scan = {0};
	session_scan(session, HEADERS_ONLY, &scan);
	AUTO(file_groups_release) struct file_groups groups = {0};
	file_groups_make(&scan.model, &session->selection, &groups);
	if (memory_ran_out())
		return STATUS_ERROR;
	summary_show(&(struct summary_view){&session->screen, &scan.model, &session->selection,
					    &groups, settings->verbose});
	return session_conclude(session, &scan.model, STATUS_YES);
}

const struct command summary_command = {
	.name = "summary",
	.summary = "each file's targets, with coverage and bytes (the default)",
	.usage = "[OPTION]... PATH...",
	.description =
		"A container holds one source file's code, once for each target. The driver\n"
		"chooses container by container, so a target that is not in all of them\n"
		"serves only some of the kernels.",
	.examples = {{"fatscope torch.whl", "every library in a wheel, without unpacking it"},
		     {"fatscope torch.whl:torch/lib/libtorch_cuda.so", "one member"},
		     {"cat torch.whl | fatscope -", "from a pipe, such as curl's"}},
	.options = {FLAG("verbose", 'v', AT(verbose),
			 "a table for each file, however many are alike")},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_OUTPUT | TAKES_INPUT | TAKES_FILTER,
	.run = run,
};
