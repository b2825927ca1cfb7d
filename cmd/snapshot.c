#include "model/snapshot.h"

#include "base/new_file.h"
#include "base/text.h"
#include "cmd/shell/replacing.h"
#include "cmd/shell/session.h"
#include "view/written.h"

struct settings {
	const char *path;
	bool with_kernels, force;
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
	struct error error;
	if (!settings->path || !*settings->path)
		return session_misuse(session, "say where to write, as in -o baseline.snapshot");
	bool to_output =
		text_equal(settings->path, "-") || text_equal(settings->path, "/dev/stdout");
	if (to_output && screen_wants_json(&session->screen))
		return session_misuse(session, "a snapshot is not JSON; give -o a file");
	if (!to_output &&
	    !may_replace(settings->path, settings->force, snapshot_has_magic, "snapshot", &error))
		return session_fail(session, "%s: %s", settings->path, error.message);

	unsigned flags = (settings->with_kernels ? SNAPSHOT_KERNELS : 0U) |
			 (session->shared.scan.deep ? SNAPSHOT_DEEP : 0U);
	session->shared.scan.weighs_packages = true;
	session_scan(session, WITH_PAYLOADS, &scan);
	learn_and_ask(&scan, 1, ask, &(struct job){&scan.model, flags});
	if (!model_has_errors(&scan.model) && model_has_device_code(&scan.model))
		snapshot_write(&scan.model, flags, &text);
	if (memory_ran_out())
		return STATUS_ERROR;

	if (to_output)
		output_raw(&session->screen.out, buffer_view(&text));
	else if (text.size && !new_file_write(settings->path, buffer_view(&text),
					      NEW_FILE_REPLACE | NEW_FILE_DURABLE, &error))
		return session_fail(session, "%s: %s", settings->path, error.message);
	else
		snapshot_show(&session->screen, &scan.model, settings->path, text.size,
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
	.examples =
		(const struct example[]){
			{"fatscope snapshot -o baseline.snapshot torch.whl",
			 "keep this instead of the wheel"},
			{"fatscope snapshot --kernels -o - torch.whl | gzip > baseline.snapshot.gz",
			 "with every kernel, for diff --kernels"},
			{0},
		},
	.options =
		(const struct option[]){
			{"output", 'o', OPTION_TEXT, offsetof(struct settings, path), "FILE",
			 "where to write; - is standard output", NULL},
			{"kernels", 0, OPTION_FLAG, offsetof(struct settings, with_kernels), NULL,
			 "save each kernel's name, resources and code hash too", NULL},
			{"force", 'f', OPTION_FLAG, offsetof(struct settings, force), NULL,
			 "replace FILE even if it is not a snapshot", NULL},
			{0},
		},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_OUTPUT | TAKES_INPUT,
	.run = run,
};
