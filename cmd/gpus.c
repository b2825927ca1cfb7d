#include "view/gpus.h"

#include "cmd/shell/session.h"
#include "known/gpus.h"

struct settings {
	bool all;
};

static enum status run(struct session *session, void *given)
{
	const struct settings *settings = given;
	AUTO_FREE gpu_list gpus = {0};
	AUTO(questions_release) question_list questions = {0};
	AUTO_BUFFER name = {0};
	struct error error;
	// A name needs no quotes.
	vector_each (word, &session->operands)
		buffer_join(&name, " ", "%s", *word);

	if (session->operands.count) {
		if (!questions_parse(buffer_text(&name), &questions, &error))
			return session_misuse(session, "%s", error.message);
		note_cuda_versions(&session->screen, &questions);
		questions_list_gpus(&questions, &gpus);
	} else if (settings->all) {
		gpu_list_models(&gpus);
	} else {
		vector_each (architecture, &all_architectures)
			vector_add(&gpus, (struct gpu){.sm = architecture->sm});
	}
	gpus_show(&session->screen, &gpus);
	return STATUS_YES;
}

const struct command gpus_command = {
	.name = "gpus",
	.summary = "look up a GPU's compute capability, toolkits and last driver",
	.usage = "[OPTION]... [NAME]",
	.description =
		"NAME is a product as people or nvidia-smi write it, a generation, or a number.\n"
		"A name with several meanings gives each. Without NAME, lists the capabilities.",
	.examples = {{"fatscope gpus RTX 3060", "which target does this card need?"},
		     {"fatscope gpus 'GT 730'", "three chips were sold under this name"}},
	.options = {FLAG("all", 0, AT(all), "list every product that fatscope knows")},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_OUTPUT,
	.operands_are_optional = true,
	.run = run,
};
