// The GPUs that check is asked about.
#pragma once

#include "paste/gpu_names.h"

// One name or number, with each capability that it may mean.
struct question {
	char *typed; // NULL unless the user gave it
	gpu_list meanings;
	bool looks_like_cuda_version; // as 12.4 does, which no GPU has
};

typedef VECTOR(struct question) question_list;

// Adds a question for each GPU in typed or pasted text, or fails: none is ever left out.
bool questions_parse(const char *text, question_list *questions, struct error *error);
// Whether the text is the word "all".
bool questions_want_all(const char *text);
// Appends every meaning of every question, each once.
void questions_list_gpus(const question_list *questions, gpu_list *gpus);
// questions_parse, then questions_list_gpus.
bool gpu_look_up(const char *text, gpu_list *gpus, struct error *error);
// Does nothing if the same GPU is there already.
void questions_add(question_list *questions, struct gpu gpu);
// Every capability but those of Jetsons.
void questions_add_generations(question_list *questions);
void questions_release(question_list *questions);
