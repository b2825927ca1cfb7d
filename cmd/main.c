#include "base/environment.h"
#include "base/new_file.h"
#include "cmd/shell/command.h"

struct call {
	const char *const *arguments;
	int count, status;
};

static void *run(void *context)
{
	struct call *call = context;
	call->status = fatscope_main(call->arguments, (size_t)call->count);
	return NULL;
}

int main(int argc, char *argv[])
{
	struct call call = {.count = argc, .status = STATUS_ERROR};
	call.arguments = program_begin(&call.count, argv);
	new_file_guard_signals("\nfatscope: interrupted\n");
	if (call.arguments)
		with_large_stack(run, &call);
	return call.status;
}
