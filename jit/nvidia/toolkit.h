// Finds NVIDIA's compiler and linker. Each gives a new string, or NULL.
#pragma once

// The one that was named; else on PATH, under CUDA_HOME, or where pip put it for python3.
char *toolkit_find_ptxas(const char *named);

// Beside that ptxas, since a linker refuses the output of a newer compiler; else on PATH.
char *toolkit_find_nvlink(const char *ptxas);
// "bin/ptxas", under CUDA_HOME or CUDA_PATH.
char *toolkit_program(const char *name);
