#include "export/extract.h"

#include "cmd/shell/session.h"
#include "view/words/problems.h"

struct settings {
	const char *directory;
	bool force, verbose;
};

static enum status run(struct session *session, void *given)
{
	const struct settings *settings = given;
	struct screen *screen = &session->screen;
	AUTO_SCAN scan = {0};
	AUTO(extraction_release)
	struct extraction extraction = {.directory = settings->directory,
					.replaces = settings->force};
	if (!settings->directory || !*settings->directory)
		return session_misuse(session, "say where to write, as in -o cubins");
	session_scan(session, WITH_PAYLOADS, &scan);
	extraction_run(&extraction, &scan, &session->selection);

	enum status status = extraction.items.count ? STATUS_YES : STATUS_NO;
	if (extraction.existing)
		status = session_fail(session,
				      "%s exists; nothing was written (--force replaces it)",
				      extraction.existing);
	if (extraction.failed_path)
		status = session_fail(session, "%s: %s", extraction.failed_path,
				      extraction.failure.message);
	extraction_show(screen, &scan.model, &extraction, settings->verbose);
	note_empty_selection(screen, &session->selection, &scan.model);
	return session_conclude(session, &scan.model, status);
}

const struct command extract_command = {
	.name = "extract",
	.summary = "write out cubins and PTX",
	.usage = "-o DIR [OPTION]... PATH...",
	.description =
		"Writes each entry, decompressed, as DIR/FILE.CONTAINER.TARGET.KIND: for example\n"
		"libtorch_cuda.so.12.sm_86.cubin. A file appears whole or not at all.",
	.examples = {{"fatscope extract -o cubins --arch sm_86 torch.whl", "one target's cubins"},
		     {"fatscope extract -o ptx --kind ptx libtorch_cuda.so", "all the PTX"}},
	.options = {VALUE("output", 'o', TEXT, AT(directory), "DIR",
			  "the folder to write to; it is created if need be"),
		    FLAG("force", 'f', AT(force), "replace files that exist"),
		    FLAG("verbose", 'v', AT(verbose), "print the name of each file")},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_OUTPUT | TAKES_INPUT | TAKES_FILTER,
	.run = run,
};
