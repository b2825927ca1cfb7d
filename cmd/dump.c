#include "export/dump.h"

#include "cmd/shell/session.h"
#include "jit/nvidia/nvdisasm.h"
#include "view/words/problems.h"

static enum status run(struct session *session, void *given)
{
	struct dump_request *request = given;
	AUTO_SCAN scan = {0};
	AUTO_FREE char *nvdisasm = NULL;
	struct error error;
	if (!request->headers && !request->ptx && !request->elf && !request->sass)
		return session_misuse(session,
				      "say what to dump: --ptx, --headers, --elf or --sass");
	if (request->sass && !(nvdisasm = nvdisasm_find(request->nvdisasm, &error))) {
		screen_note(&session->screen, "%s", error.message);
		return STATUS_CANNOT_TELL;
	}
	request->nvdisasm = nvdisasm;
	request->selection = &session->selection;

	// With only PTX to show, sm_75 can only mean its PTX.
	if (!request->headers && !request->elf && !request->sass) {
		session->selection.targets.count = 0;
		session_parse_targets(&session->shared.arch, 0, true, &session->selection.targets,
				      &error);
	}
	session_scan(session, WITH_PAYLOADS, &scan);
	size_t shown = dump_entries(&session->screen, &scan, request);
	if (!shown && model_has_device_code(&scan.model) && !model_has_errors(&scan.model) &&
	    !note_empty_selection(&session->screen, &session->selection, &scan.model))
		screen_note(&session->screen, "there is no such %s to dump",
			    request->patterns.count ? "kernel" : "entry");
	return session_conclude(session, &scan.model, shown ? STATUS_YES : STATUS_NO);
}

#undef AT
#define AT(field) offsetof(struct dump_request, field)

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
		     {"fatscope dump --sass --arch sm_86 --kernel scale libtorch_cuda.so",
		      "machine code"}},
	.options = {FLAG("ptx", 0, AT(ptx), "PTX text"),
		    FLAG("headers", 0, AT(headers), "container and entry headers"),
		    FLAG("elf", 0, AT(elf), "each cubin's sections, symbols and attributes"),
		    FLAG("sass", 0, AT(sass), "each cubin's disassembly"),
		    VALUE("kernel", 'k', LIST, AT(patterns), "PATTERN",
			  "a part of either form of the name, or a wildcard"),
		    VALUE("container", 0, NUMBER, AT(container), "N",
			  "only the Nth container of each file"),
		    VALUE("nvdisasm", 0, TEXT, AT(nvdisasm), "FILE", "the disassembler to run")},
	.settings_size = sizeof(struct dump_request),
	.takes = TAKES_OUTPUT | TAKES_INPUT | TAKES_FILTER | TAKES_NAMES,
	.run = run,
};
