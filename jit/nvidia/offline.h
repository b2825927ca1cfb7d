// Running NVIDIA's compiler and linker. On failure, the reply says why.
#pragma once

#include "jit/worker/task.h"

// Compiles PTX for the setup's GPU. `is_exact` is for a target that ends in `a`.
bool ptxas_compile(const struct worker_setup *setup, struct bytes text, bool is_exact,
		   bool is_relocatable, struct buffer *cubin, struct reply *reply);

// Compiles the task's PTX inputs, links them with its cubins, and looks for its kernels there.
void nvlink_link(const struct worker_setup *setup, const struct task *task, struct reply *reply);

struct arch_option {
	char text[32];
};

// "-arch=sm_90a".
struct arch_option arch_option_for(uint32_t sm, bool is_exact);

struct tool {
	const char *name;
	const struct complaint *complaints;
	enum cause when_silent; // it failed, and gave no reason that we know
};

// For a tool that wrote no cubin.
void tool_explain_failure(const struct tool *tool, const char *log, int status,
			  struct reply *reply);
