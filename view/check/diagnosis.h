// A file's verdict in words: why, what a program would be told, and what to do about it.
#pragma once

#include "analysis/verdict/diagnosis.h"

// One sentence each.
void diagnosis_list_reasons(const struct answer *answer, const struct file_verdict *result,
			    string_list *reasons);
// A few words, for a cell of a table.
void diagnosis_summarise(const struct answer *answer, const struct file_verdict *result,
			 struct buffer *into);
// NULL if there would be no CUDA error, or we do not know which.
const char *diagnosis_error(const struct file_verdict *result);
// Appends nothing when there is nothing to cure.
void diagnosis_describe_cure(const struct answer *answer, const struct file_verdict *result,
			     struct buffer *into);
