// Finds NVIDIA's programs. Each gives a new string, or NULL.
#pragma once

// On PATH, under CUDA_HOME or CUDA_PATH, or where pip put it for python3.
char *toolkit_find(const char *name);
// The one that was named, if any.
char *toolkit_find_ptxas(const char *named);

// Beside that ptxas, since a linker refuses the output of a newer compiler; else on PATH.
char *toolkit_find_nvlink(const char *ptxas);
