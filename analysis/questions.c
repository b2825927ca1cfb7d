#include "analysis/questions.h"

#include "analysis/tables.h"
#include "base/text.h"

static bool add_named(question_list *questions, struct bytes typed, struct error *error)
{
	if (!vector_add(questions, (struct question){0}))
		return fail_memory(error);
	struct question *question = vector_last(questions);
	question->typed = string_from(text_trim(typed));
	return question->typed ? gpu_look_up(question->typed, &question->meanings, error)
			       : fail_memory(error);
}

bool questions_parse(const char *list, question_list *questions, struct error *error)
{
	size_t start = 0;
	bool in_brackets = false;
	for (size_t at = 0;; at++) {
		in_brackets = list[at] == '(' || (in_brackets && list[at] != ')');
		if (list[at] && (in_brackets || !strchr(",;", list[at])))
			continue;
		if (!add_named(questions, bytes_slice(bytes_of(list), start, at - start), error))
			return false;
		if (!list[at])
			return true;
		start = at + 1;
	}
}

void questions_add(question_list *questions, struct gpu gpu)
{
	vector_each (question, questions)
		vector_each (known, &question->meanings)
			if (known->sm == gpu.sm && text_equal(known->name, gpu.name))
				return;
	if (vector_add(questions, (struct question){0}))
		vector_add(&vector_last(questions)->meanings, gpu);
}

void questions_add_generations(question_list *questions)
{
	struct architectures all = all_architectures();
	vector_each (architecture, &all)
		if (!architecture->is_tegra)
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
