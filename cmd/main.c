#include "base/environment.h"
#include "base/new_file.h"
#include "cmd/shell/command.h"

int main(int argc, char *argv[])
{
	const char *const *arguments = program_begin(&argc, argv);
	new_file_guard_signals("\nfatscope: interrupted\n");
	return arguments ? fatscope_main(arguments, (size_t)argc) : STATUS_ERROR;
}
