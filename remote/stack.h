// The wheels that some requirements come to.
#pragma once

#include "remote/remote_file.h"
#include "remote/requirements.h"

struct wheel {
	struct project_name project;
	char *version;
	struct remote_file *file; // NULL for one on disk
	char *path;		  // where it is on disk, or NULL
};

struct stack {
	VECTOR(struct wheel) wheels;
	unbuilt_list unbuilt;
	char python[16]; // "3.12"
};

// A package that has no wheel is left out, and listed as unbuilt.
enum uv_outcome stack_solve(struct uv *uv, struct question_for_uv *question, struct stack *stack,
			    struct error *error);
// NULL if there is none.
struct wheel *stack_find(const struct stack *stack, const char *project);
void stack_release(struct stack *stack);
