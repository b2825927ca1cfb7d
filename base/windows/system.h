// Include base/system.h instead.
#pragma once

#include "base/windows/libc.h"

#define SYSTEM_IS_WINDOWS 1
#define PROGRAM_SUFFIX ".exe"
#define PATH_LIST_SEPARATOR ';'
#define TEMPORARY_VARIABLE "TEMP"
#define CUDA_DRIVER_LIBRARY "nvcuda.dll"
#define PYTHON_COMMAND "python"

// For process_run_tool(), which runs the tool in a folder of its own.
#define TOOL_INPUT "input"
#define TOOL_OUTPUT "output"

// To gcc, plain `printf` is Microsoft's. clang knows only that name.
#ifdef __clang__
#define PRINTF_DIALECT printf
#else
#define PRINTF_DIALECT gnu_printf
#endif

#define ENTER_CONSTANTS ".section .rdata, \"dr\""
#define LEAVE_CONSTANTS ".text"
#define FILE_SCOPE_SYMBOL
