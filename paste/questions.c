#include "paste/questions.h"

#include <stdio.h>

#include "base/names.h"
#include "base/text.h"
#include "known/gpus.h"
#include "paste/gpu_text.h"
#include "paste/pasted.h"

static bool same_gpu(const struct gpu *a, const struct gpu *b)
{
	return a->sm == b->sm && text_equal(a->name, b->name);
}

// A stated capability picks among a name's meanings, and outranks a name that disagrees with it.
// An unknown name is kept, since it may still tell of an Arm host.
static void narrow_to(const struct gpu_mention *mention, gpu_list *meanings)
{
	uint32_t sm = mention->sm;
	struct gpu chosen = {.sm = sm};
	if (!meanings->count)
		snprintf(chosen.name, sizeof(chosen.name), "%.*s", (int)mention->name.size,
			 mention->name.data);
	vector_each (gpu, meanings)
		if (gpu->sm == sm)
			chosen = *gpu;
	meanings->count = 0;
	vector_add(meanings, chosen);
}

// 12.0 is both, but 12.4 is only a CUDA version.
static bool looks_like_cuda_version(struct bytes typed)
{
	uint32_t sm;
	return shape_is(typed, "#.#") && gpu_parse_number(typed, &sm) && !architecture_of(sm) &&
	       cuda_was_released(VERSION(sm / 10, sm % 10));
}

static bool add_mentioned(question_list *questions, const struct gpu_mention *mention,
			  struct error *error)
{
	if (!vector_add(questions, (struct question){0}))
		return fail_memory(error);
	struct question *question = vector_last(questions);
	question->typed = string_from(mention->name);
	question->looks_like_cuda_version = looks_like_cuda_version(mention->name);
	gpu_find(mention->name, &question->meanings);
	if (mention->sm)
		narrow_to(mention, &question->meanings);
	if (!question->typed || memory_ran_out())
		return fail_memory(error);
	return question->meanings.count || gpu_fail_unknown(mention->name, error);
}

bool questions_parse(const char *text, question_list *questions, struct error *error)
{
	AUTO_BUFFER plain = {0};
	AUTO_BUFFER key = {0};
	AUTO_FREE gpu_mention_list mentions = {0};
	AUTO(names_release) struct names seen = {0};
	pasted_clean(text, &plain);
	if (!gpu_text_read(buffer_view(&plain), &mentions, error))
		return false;
	vector_each (mention, &mentions) {
		// A machine's eight like GPUs are one question.
		key.size = 0;
		buffer_append(&key, BYTES_IN(mention->sm));
		buffer_append(&key, mention->name);
		if (names_add_new(&seen, buffer_view(&key)) &&
		    !add_mentioned(questions, mention, error))
			return false;
	}
	return !memory_ran_out() || fail_memory(error);
}

bool questions_want_all(const char *text)
{
	AUTO_BUFFER plain = {0};
	pasted_clean(text, &plain);
	return shape_is(buffer_view(&plain), " all ");
}

void questions_list_gpus(const question_list *questions, gpu_list *gpus)
{
	vector_each (question, questions)
		vector_each (gpu, &question->meanings) {
			bool is_listed = false;
			vector_each (listed, gpus)
				is_listed |= same_gpu(listed, gpu);
			if (!is_listed)
				vector_add(gpus, *gpu);
		}
}

bool gpu_look_up(const char *text, gpu_list *gpus, struct error *error)
{
	AUTO(questions_release) question_list questions = {0};
	if (!questions_parse(text, &questions, error))
		return false;
	questions_list_gpus(&questions, gpus);
	return true;
}

void questions_add(question_list *questions, struct gpu gpu)
{
	vector_each (question, questions)
		vector_each (known, &question->meanings)
			if (same_gpu(known, &gpu))
				return;
	if (vector_add(questions, (struct question){0}))
		vector_add(&vector_last(questions)->meanings, gpu);
}

void questions_add_generations(question_list *questions)
{
	vector_each (architecture, &all_architectures)
		if (architecture->machines != JETSON)
			questions_add(questions, (struct gpu){.sm = architecture->sm});
}

void questions_release(question_list *questions)
{
	vector_each (question, questions) {
		free(question->typed);
		free(question->meanings.items);
	}
	free(questions->items);
}
