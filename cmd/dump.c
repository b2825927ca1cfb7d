#include "export/dump.h"

#include "cmd/shell/audience.h"
#include "jit/nvidia/nvdisasm.h"
#include "view/words/problems.h"

struct settings {
	struct dump_request request;
	struct audience_options audience;
};

static void ask_for_toolkits(void *context UNUSED, struct wants *wants)
{
	wants->toolkits = true;
}

static void explain_nothing(struct session *session, const struct dump_request *request,
			    const struct model *model)
{
	const struct entry *chosen = NULL;
	vector_each (file, &model->files)
		vector_each (entry, &file->entries)
			if (image_is_chosen(file, entry, &request->platform) &&
			    (!chosen || entry->target.kind == KIND_CUBIN))
				chosen = entry;
	if (note_no_image(&session->screen, &session->selection, model,
			  chosen || request->platform.takes_no_cubin ? 0 : request->platform.sm))
		return;
	if (request->platform.sm && chosen && chosen->target.kind != KIND_CUBIN && !request->ptx)
		screen_note(&session->screen, "that GPU has no cubin here; --ptx shows what its "
					      "driver would compile");
	else
		screen_note(&session->screen, "there is no such %s to dump",
			    request->patterns.count ? "kernel" : "entry");
}

static enum status run(struct session *session, void *given)
{
	struct settings *settings = given;
	struct dump_request *request = &settings->request;
	AUTO_SCAN scan = {0};
	AUTO_FREE char *nvdisasm = NULL;
	struct error error;
	request->sass |= request->source;
	if (!audience_one_platform(session, &settings->audience, &request->platform))
		return STATUS_ERROR;
	if (!request->headers && !request->ptx && !request->elf && !request->sass)
		return session_misuse(session,
				      "say what to dump: --ptx, --headers, --elf or --sass");
	if (request->sass && !(nvdisasm = nvdisasm_find(request->nvdisasm, &error))) {
		screen_note(&session->screen, "%s", error.message);
		return STATUS_CANNOT_TELL;
	}
	request->nvdisasm = nvdisasm;
	request->selection = &session->selection;

	// With only PTX to show, sm_75 can only mean its PTX, and a GPU the PTX that suits it.
	if (!request->headers && !request->elf && !request->sass) {
		request->platform.takes_no_cubin = true;
		session->selection.targets.count = 0;
		session_parse_targets(&session->shared.arch, 0, true, &session->selection.targets,
				      &error);
	}
	session_scan(session, WITH_PAYLOADS, &scan);
	if (request->platform.driver.cuda)
		learn_and_ask(&scan, 1, ask_for_toolkits, NULL);
	size_t shown = dump_entries(&session->screen, &scan, request);
	if (!shown && model_has_device_code(&scan.model) && !model_has_errors(&scan.model))
		explain_nothing(session, request, &scan.model);
	return session_conclude(session, &scan.model, shown ? STATUS_YES : STATUS_NO);
}

const struct command dump_command = {
	.name = "dump",
	.summary = "print PTX, headers, a cubin's tables, or its SASS",
	.usage = "--ptx|--headers|--elf|--sass [OPTION]... PATH...",
	.description = "Prints each chosen entry after a comment line that names it. --sass runs\n"
		       "NVIDIA's nvdisasm, which must know the target: CUDA 13's starts at sm_75.",
	.examples = {{"fatscope dump --ptx --kernel scale libtorch_cuda.so",
		      "the PTX of some kernels"},
		     {"fatscope dump --headers --container 1 libtorch_cuda.so",
		      "one container, field by field"},
		     {"fatscope dump --sass --gpu A100 --kernel scale libtorch_cuda.so",
		      "machine code"}},
	.options = {FLAG("ptx", 0, AT(request.ptx), "PTX text"),
		    FLAG("headers", 0, AT(request.headers), "container and entry headers"),
		    FLAG("elf", 0, AT(request.elf),
			 "each cubin's sections, symbols and attributes"),
		    FLAG("sass", 0, AT(request.sass), "each cubin's disassembly"),
		    FLAG("source", 0, AT(request.source),
			 "that, with the source lines of a -lineinfo build"),
		    GPU_OPTION(AT(audience), "only what this GPU would run"),
		    DRIVER_OPTION(AT(audience)),
		    VALUE("kernel", 'k', LIST, AT(request.patterns), "PATTERN",
			  "a part of either form of the name, or a wildcard"),
		    VALUE("container", 0, NUMBER, AT(request.container), "N",
			  "only the Nth container of each file"),
		    VALUE("nvdisasm", 0, TEXT, AT(request.nvdisasm), "FILE",
			  "the disassembler to run")},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_OUTPUT | TAKES_INPUT | TAKES_FILTER | TAKES_NAMES,
	.run = run,
};
