#include "view/summary.h"

#include "cmd/session.h"

static enum status run(struct session *session, void *settings)
{
	AUTO_SCAN scan = {0};
	(void)settings;
	session_scan(session, HEADERS_ONLY, &scan);
	summary_show(&session->screen, &scan.model, &session->selection);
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
	.examples =
		(const struct example[]){
			{"fatscope torch.whl", "every library in a wheel, without unpacking it"},
			{"fatscope torch.whl:torch/lib/libtorch_cuda.so", "one member"},
			{"cat torch.whl | fatscope -", "from a pipe, such as curl's"},
			{0},
		},
	.takes = TAKES_OUTPUT | TAKES_INPUT | TAKES_FILTER,
	.run = run,
};
