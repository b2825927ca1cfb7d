#include "jit/nvidia/nvdisasm.h"

#include "base/environment.h"
#include "base/process.h"
#include "jit/nvidia/toolkit.h"

#define PROGRAM "nvdisasm"

// The user named this one, so no other is tried in its place.
static char *take_named(const char *path, struct error *error)
{
	struct file_status status;
	bool is_folder = file_status(path, &status, NULL, error) && status.type == FILE_DIRECTORY;
	char *program =
		is_folder ? path_join(path, PROGRAM PROGRAM_SUFFIX) : string_from(bytes_of(path));
	if (program && program_is_executable(program))
		return program;
	error_set(error, ERROR_USAGE, NO_OFFSET, "cannot run %s as " PROGRAM ": no such program",
		  program ? program : path);
	free(program);
	return NULL;
}

char *nvdisasm_find(const char *chosen, struct error *error)
{
	AUTO_FREE char *from_environment = environment_path("NVDISASM_PATH");
	if (chosen || from_environment)
		return take_named(chosen ? chosen : from_environment, error);

	char *program = toolkit_find(PROGRAM);
	if (!program && !SYSTEM_IS_WINDOWS)
		program = program_in("/usr/local/cuda/bin", PROGRAM);
	if (!program)
		error_set(error, ERROR_UNSUPPORTED, NO_OFFSET,
			  "machine code needs NVIDIA's " PROGRAM
			  ", which was not found; get it with "
			  "'pip install nvidia-cuda-nvdisasm', or name it in NVDISASM_PATH");
	return program;
}

bool nvdisasm_run(const char *program, struct bytes cubin, const char *const options[],
		  struct buffer *text, struct error *error)
{
	AUTO_FREE word_list arguments = {0};
	bool listed = vector_add(&arguments, program);
	for (const char *const *option = options; *option; option++)
		listed = listed && vector_add(&arguments, *option);
	if (!listed || !vector_add(&arguments, TOOL_INPUT) || !vector_add(&arguments, NULL))
		return fail_memory(error);

	AUTO_BUFFER log = {0};
	int status = 0;
	if (!process_run_tool((struct tool_run){arguments.items, cubin, NULL}, text, &log, &status,
			      error))
		return false;
	if (!status)
		return true;
	struct bytes said = bytes_slice(text_trim(buffer_view(&log)), 0, sizeof(error->message));
	return fail(error, ERROR_UNSUPPORTED, NO_OFFSET, "%s failed with status %d%s%.*s", program,
		    status, said.size ? ": " : "", (int)said.size, said.data);
}
