#include "model/snapshot.h"

#include "cmd/shell/destination.h"
#include "view/written.h"

struct settings {
	struct destination to;
	bool with_kernels;
};

struct job {
	const struct model *model;
	unsigned flags;
};

static void ask(void *context, struct wants *wants)
{
	const struct job *job = context;
	snapshot_wants(job->model, job->flags, wants);
}

static enum status run(struct session *session, void *given)
{
	const struct settings *settings = given;
	AUTO_SCAN scan = {0};
	AUTO_BUFFER text = {0};
	if (!destination_check(session, &settings->to, snapshot_has_magic, "snapshot"))
		return STATUS_ERROR;
	bool to_output = destination_is_output(&settings->to);
	if (to_output && screen_wants_json(&session->screen))
		return session_misuse(session, "a snapshot is not JSON; give -o a file");

	unsigned flags = (settings->with_kernels ? SNAPSHOT_KERNELS : 0U) |
			 (session->shared.scan.deep ? SNAPSHOT_DEEP : 0U);
	session->shared.scan.weighs_packages = true;
	session_scan(session, WITH_PAYLOADS, &scan);
	learn_and_ask(&scan, 1, ask, &(struct job){&scan.model, flags});
	if (!model_has_errors(&scan.model) && model_has_device_code(&scan.model))
		snapshot_write(&scan.model, flags, &text);
	if (memory_ran_out() ||
	    (text.size &&
	     !destination_write(session, &settings->to,
				&(model_list){&(const struct model *){&scan.model}, 1, 1},
				buffer_view(&text))))
		return STATUS_ERROR;
	if (!to_output)
		snapshot_show(&session->screen, &scan.model, settings->to.path, text.size,
			      settings->with_kernels);
	enum status status = session_conclude(session, &scan.model, STATUS_YES);
	if (status == STATUS_ERROR)
		session_fail(session, "no snapshot was written: it would pass for the whole build");
	return status;
}

const struct command snapshot_command = {
	.name = "snapshot",
	.summary = "save a small description to compare with later",
	.usage = "-o FILE [OPTION]... PATH...",
	.description =
		"summary, list, verify, check, size and diff take a snapshot in place of the\n"
		"build, compressed or not. The same input always gives the same bytes, and\n"
		"every later fatscope will read them.",
	.examples = {{"fatscope snapshot -o baseline.snapshot torch.whl",
		      "keep this instead of the wheel"},
		     {"fatscope snapshot --kernels -o - torch.whl | gzip > baseline.snapshot.gz",
		      "with every kernel, for diff --kernels"}},
	.options = {VALUE("output", 'o', TEXT, AT(to.path), "FILE",
			  "where to write; - is standard output"),
		    FLAG("kernels", 0, AT(with_kernels),
			 "save each kernel's name, resources and code hash too"),
		    FLAG("force", 'f', AT(to.force), "replace FILE even if it is not a snapshot")},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_OUTPUT | TAKES_INPUT,
	.run = run,
};
