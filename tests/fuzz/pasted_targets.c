// The target for text that is pasted as --gpu.
#include "paste/questions.h"
#include "tests/fuzz/targets.h"

static bool has_capability(const gpu_list *gpus, uint32_t sm)
{
	vector_each (gpu, gpus)
		if (gpu->sm == sm)
			return true;
	return false;
}

// Whatever comes before it, a line of nvidia-smi -L is never passed over.
static void add_a_line(const char *text)
{
	AUTO_FREE char *longer = string_printf("%s\n\nGPU 9: Tesla K80 (UUID: GPU-1)", text);
	AUTO_FREE gpu_list gpus = {0};
	struct error error = {0};
	PROMISE(longer);
	PROMISE(!gpu_look_up(longer, &gpus, &error) || has_capability(&gpus, 37));
}

void fuzz_pasted(struct bytes input)
{
	AUTO_FREE char *text = string_from(input);
	AUTO(questions_release) question_list questions = {0};
	struct error error = {0};
	PROMISE(text);
	if (!questions_parse(text, &questions, &error)) {
		PROMISE(error.kind && error.message[0]);
		return;
	}
	PROMISE(questions.count);
	vector_each (question, &questions)
		PROMISE(question->typed && question->meanings.count);
	add_a_line(text);
}
