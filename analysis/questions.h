// The GPUs that check is asked about.
#pragma once

#include "analysis/gpu_names.h"

// One name or number, with each capability that it may mean.
struct question {
	char *typed; // NULL unless the user gave it
	gpu_list meanings;
};

typedef VECTOR(struct question) question_list;

// Commas and semicolons part GPUs, except within the brackets of "(8, 6)".
bool questions_parse(const char *list, question_list *questions, struct error *error);
// Does nothing if the same GPU is there already.
void questions_add(question_list *questions, struct gpu gpu);
// Every capability but those of Jetsons.
void questions_add_generations(question_list *questions);
void questions_release(question_list *questions);
