// Include base/system.h instead.
#pragma once

#define SYSTEM_IS_WINDOWS 0
#define PROGRAM_SUFFIX ""
#define PATH_LIST_SEPARATOR ':'
#define TEMPORARY_VARIABLE "TMPDIR"
#define CUDA_DRIVER_LIBRARY "libcuda.so.1"
#define PYTHON_COMMAND "python3"

// For process_run_tool(). A compiler may remove its output when it fails, so that is not
// /dev/stdout.
#define TOOL_INPUT "/dev/stdin"
#define TOOL_OUTPUT "/proc/self/fd/1"

#define PRINTF_DIALECT printf
#define ENTER_CONSTANTS ".pushsection .rodata"
#define LEAVE_CONSTANTS ".popsection"
#define FILE_SCOPE_SYMBOL __attribute__((visibility("hidden")))
