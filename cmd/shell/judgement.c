#include "cmd/shell/judgement.h"

#include "view/words/problems.h"

static void ask(void *context, struct wants *wants)
{
	struct judgement *judgement = context;
	check_release(&judgement->check);
	check_make(&judgement->scan.model, judgement->request, wants, &judgement->check);
}

bool judgement_make(struct session *session, const struct supply *supply, enum extent extent,
		    struct judgement *judgement)
{
	struct scan_options options = session->shared.scan;
	struct supply own = *supply;
	judgement_release(judgement);
	options.supplies = (supply_list){&own, 1, 1};
	options.will_decode = options.finds_environments = true;
	options.reads_only_fronts = extent == ONLY_FRONTS;
	progress_bar_start(&session->screen.bar);
	scan_paths(&own.operand, 1, &options, &judgement->scan);
	learn_and_ask(&judgement->scan, 1, ask, judgement);
	if (model_has_errors(&judgement->scan.model))
		note_problems(&session->screen, &judgement->scan.model);
	if (memory_ran_out() || model_has_errors(&judgement->scan.model))
		return false;
	causes_find(&judgement->check, &judgement->causes);
	judgement->view = (struct check_view){.check = &judgement->check,
					      .causes = &judgement->causes,
					      .leading = check_leading_file(&judgement->check),
					      .screen = &session->screen};
	return true;
}

void judgement_release(struct judgement *judgement)
{
	causes_release(&judgement->causes);
	check_release(&judgement->check);
	scan_release(&judgement->scan);
	*judgement = (struct judgement){.request = judgement->request};
}
