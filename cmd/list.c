#include "view/list.h"

#include "cmd/shell/session.h"

struct settings {
	uint64_t container;
	bool loadable;
};

static enum status run(struct session *session, void *given)
{
	const struct settings *settings = given;
	AUTO_SCAN scan = {0};
	session_scan(session, HEADERS_ONLY, &scan);
	list_show(&(struct list_view){&session->screen, &session->selection, settings->container,
				      settings->loadable},
		  &scan.model);
	return session_conclude(session, &scan.model, STATUS_YES);
}

const struct command list_command = {
	.name = "list",
	.summary = "every cubin, PTX and other entry",
	.usage = "[OPTION]... PATH...",
	.description = "One row for each entry, in file order. Only headers are read; nothing is\n"
		       "decompressed. Sizes are in bytes.",
	.examples = {{"fatscope list --arch sm_86 libtorch_cuda.so", "the cubins for one target"},
		     {"fatscope list --kind ptx --json torch.whl", "all PTX, for a script"}},
	.options = {VALUE("container", 0, NUMBER, AT(container), "N",
			  "only the Nth container of each file"),
		    FLAG("loadable", 0, AT(loadable), "leave out relocatable containers")},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_OUTPUT | TAKES_INPUT | TAKES_FILTER,
	.run = run,
};
