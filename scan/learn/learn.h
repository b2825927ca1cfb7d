// The one step in which a model gets more than its headers, for the sake of a question.
#pragma once

#include "model/wants.h"
#include "scan/scan.h"

// Makes a result, in place of any earlier one, and notes what it lacked for that.
typedef void model_question(void *context, struct wants *wants);

// Asks, fetches what was wanted, and asks again, until nothing is. So only what could change the
// answer is decoded, and the last result was made from the finished models. The question may be
// about any of the scans.
void learn_and_ask(struct scan *scans, size_t count, model_question *ask, void *context);
