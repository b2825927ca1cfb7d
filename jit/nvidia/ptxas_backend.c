// Compiles modules with NVIDIA's ptxas, which needs no GPU.
#include <inttypes.h>
#include <stdio.h>

#include "base/parallel.h"
#include "base/process.h"
#include "base/text.h"
#include "fatbin/cubin.h"
#include "jit/nvidia/offline.h"
#include "jit/nvidia/probe_kernel.h"

static const struct tool ptxas = {
	"ptxas",
	(const struct complaint[]){
		{NEW_ISA_IN_LOG, CAUSE_UNFIT_PTXAS},
		{"Unsupported .target", CAUSE_UNFIT_PTXAS},
		{"is not defined for option", CAUSE_UNFIT_PTXAS},
		{"is no longer supported", CAUSE_UNFIT_PTXAS},
		{"Memory allocation failure", CAUSE_NO_MEMORY},
		{UNRESOLVED_IN_LOG, CAUSE_UNRESOLVED},
		{"error  ", CAUSE_INVALID_PTX},
		{"fatal  ", CAUSE_INVALID_PTX},
		{0},
	},
	CAUSE_UNFIT_PTXAS,
};

struct arch_option arch_option_for(uint32_t sm, bool is_exact)
{
	struct arch_option option;
	snprintf(option.text, sizeof(option.text), "-arch=sm_%" PRIu32 "%s", sm,
		 is_exact ? "a" : "");
	return option;
}

void tool_explain_failure(const struct tool *tool, const char *log, int status, struct reply *reply)
{
	enum cause cause = cause_in_log(log, tool->complaints, CAUSE_NONE);
	reply_fail(reply, cause, "%s", log);
	// NVIDIA's tools themselves exit with 255.
	if (status > KILLED_BY && status != 255)
		reply_fail(reply, CAUSE_CRASH, "%s ended: %s", tool->name,
			   process_crash_text(status));
	else if (!cause || !status)
		reply_fail(reply, tool->when_silent, "%s wrote no cubin, and exited with %d",
			   tool->name, status);
}

bool ptxas_compile(const struct worker_setup *setup, struct bytes text, bool is_exact,
		   bool is_relocatable, struct buffer *cubin, struct reply *reply)
{
	struct arch_option arch = arch_option_for(setup->sm, is_exact);
	const char *const arguments[] = {setup->ptxas, arch.text,  "-o",
					 TOOL_OUTPUT,  TOOL_INPUT, is_relocatable ? "-c" : NULL,
					 NULL};
	AUTO_BUFFER log = {0};
	struct error error;
	int status = 0;
	if (!process_run_tool((struct tool_run){arguments, text, NULL}, cubin, &log, &status,
			      &error))
		reply_fail(reply, CAUSE_MACHINE, "%s", error.message);
	else if (status || !cubin_has_magic(buffer_view(cubin)))
		tool_explain_failure(&ptxas, buffer_text(&log), status, reply);
	return !reply->cause;
}

static void compile(void *state, const struct task *task, struct reply *reply)
{
	const struct worker_setup *setup = state;
	AUTO_BUFFER cubin = {0};
	double start = clock_seconds();
	if (task->kind == TASK_LINK)
		nvlink_link(setup, task, reply);
	else if (ptxas_compile(setup, task->image, task->is_exact, false, &cubin, reply))
		for (struct bytes names = task->kernels; names.size; reply->kernels++)
			bytes_split(&names, '\0');
	reply->seconds = clock_seconds() - start;
}

// From "Cuda compilation tools, release 13.0, V13.0.88"; or 0.
static unsigned ask_version(const char *program)
{
	const char *const arguments[] = {program, "--version", NULL};
	AUTO_BUFFER said = {0};
	struct error error;
	int status = 0;
	uint64_t major = 0;
	uint64_t minor = 0;
	if (!process_run(arguments, NULL, &said, NULL, &status, &error))
		return 0;
	struct bytes rest = buffer_view(&said);
	rest = bytes_from(rest, bytes_find(rest, LITERAL("release ")));
	bool is_version = bytes_take(&rest, "release ") && bytes_take_number(&rest, &major) &&
			  bytes_take(&rest, ".") && bytes_take_number(&rest, &minor);
	return is_version && major < 100 && minor < 100 ? (unsigned)VERSION(major, minor) : 0;
}

// A ptxas that cannot compile our own kernel for this GPU cannot judge anyone else's.
static bool open_ptxas(void *state, const struct worker_setup *setup, struct tester *tester,
		       struct error *error)
{
	enum { FERMI = 20, TURING = 75 };
	AUTO_BUFFER probe = {0};
	struct reply reply = {0};
	bool is_recent = setup->sm >= TURING;
	*(struct worker_setup *)state = *setup;
	*tester = (struct tester){.device.sm = setup->sm, .cuda = ask_version(setup->ptxas)};
	probe_kernel_write(is_recent ? VERSION(6, 3) : VERSION(2, 3),
			   (struct target){.sm = is_recent ? TURING : FERMI}, &probe);
	compile(state, &(struct task){.image = buffer_view(&probe)}, &reply);
	struct bytes said = bytes_until(bytes_of(reply.log), '\n');
	return !reply.cause || fail(error, ERROR_UNSUPPORTED, NO_OFFSET,
				    "%s cannot compile for sm_%" PRIu32 " (%.*s)", setup->ptxas,
				    setup->sm, (int)said.size, said.data);
}

const struct backend ptxas_backend = {sizeof(struct worker_setup), open_ptxas, compile, NULL};
