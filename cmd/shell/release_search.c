// Support has a first and a last release, and gaps, so each release is tried in turn.
#include "cmd/shell/release_search.h"

#include "base/new_file.h"
#include "view/check/causes.h"

#define SMALL_WHEEL (32 * MIB)
#define MOST_REPLACEMENTS 100 // of one release's dependencies
#define MOST_DOUBTS 3	      // each costs a whole stack, and older releases seldom differ
#define MOST_OLDER_TRIED 10   // in search of one that needs no JIT

enum step { GO_ON, REJECTED, FAILED };

static const char *first_requirement(const struct release_search *search)
{
	return search->session->operands.items[0];
}

static enum step fail_with(struct release_search *search, const struct error *error)
{
	session_fail(search->session, "%s: %s", search->result.project.text, error->message);
	return FAILED;
}

static enum step reject(struct attempt *attempt, enum verdict verdict, char *reason)
{
	free(attempt->reason);
	attempt->verdict = verdict;
	attempt->reason = reason;
	return REJECTED;
}

static enum step reject_for_cause(const struct judgement *judgement, struct attempt *attempt)
{
	AUTO_CAUSE_WORDS words = {0};
	if (judgement->causes.count)
		cause_describe(&judgement->view, judgement->causes.items, &words);
	return reject(attempt, judgement->check.verdict,
		      string_printf("%s.%s%s", buffer_text(&words.headline),
				    words.why.size ? " " : "", buffer_text(&words.why)));
}

static bool judge_wheel(struct release_search *search, const struct wheel *wheel,
			enum extent extent, struct judgement *judgement)
{
	struct supplied file = supplied_wheel(wheel);
	return judgement_make(search->session, &(struct supply){file.name, {&file, 1, 1}}, extent,
			      judgement);
}

// Whether it is the package's own code that fails, so that no company could help it.
static bool fails_by_itself(const struct judgement *judgement)
{
	return judgement->check.conclusion == CONCLUSION_NO && judgement->causes.count &&
	       judgement->causes.items->result;
}

static enum step try_front(struct release_search *search, const struct wheel *wheel,
			   struct attempt *attempt)
{
	AUTO(judgement_release) struct judgement front = {.request = search->request};
	if (!judge_wheel(search, wheel, ONLY_FRONTS, &front))
		return FAILED;
	const struct model *model = &front.scan.model;
	if (model->operands.items->tally.host_binaries && !model->files.count &&
	    framework_of_project(wheel->project.text))
		return reject(attempt, VERDICT_NONE,
			      string_printf("%s %s is built for the CPU.", wheel->project.text,
					    wheel->version));
	attempt->has_front |= model_has_device_code(model);
	return fails_by_itself(&front) && front.check.verdict == VERDICT_NONE
		       ? reject_for_cause(&front, attempt)
		       : GO_ON;
}

// Before its dependencies are fetched. It is not read twice: the cache has it then.
static enum step try_alone(struct release_search *search, const struct wheel *wheel,
			   struct attempt *attempt)
{
	AUTO(judgement_release) struct judgement alone = {.request = search->request};
	enum step step = try_front(search, wheel, attempt);
	bool is_small = wheel->file && wheel->file->size && wheel->file->size < SMALL_WHEEL;
	bool would_be_read_again = search->folder || !search->session->shared.scan.cache_folder;
	if (step != GO_ON || attempt->has_front ||
	    (would_be_read_again && !search->is_quick && !is_small))
		return step;
	if (!judge_wheel(search, wheel, WHOLE, &alone))
		return FAILED;
	attempt->has_front = model_has_device_code(&alone.scan.model);
	return fails_by_itself(&alone) ? reject_for_cause(&alone, attempt) : GO_ON;
}

// Fills `own` with the release after `previous`, or leaves it empty.
static enum step next_release(struct release_search *search, const char *previous, bool is_upwards,
			      struct stack *own)
{
	AUTO(question_for_uv_release)
	struct question_for_uv question = {.is_oldest = is_upwards, .takes_no_previews = true};
	int length = previous ? (int)strcspn(previous, "+") : 0;
	struct error error;
	buffer_add(&question.requirements, first_requirement(search));
	// "Above 1.0" would leave out 1.0.post1.
	if (previous)
		buffer_printf(&question.constraints, "%s%s%.*s,!=%.*s", search->result.project.text,
			      is_upwards ? ">=" : "<=", length, previous, length, previous);
	enum uv_outcome outcome = stack_solve(session_uv(search->session), &question, own, &error);
	return outcome == UV_SOLVED || (outcome == UV_NO_SOLUTION && previous)
		       ? GO_ON
		       : fail_with(search, &error);
}

static enum step solve_stack(struct release_search *search, struct attempt *attempt)
{
	struct uv *uv = session_uv(search->session);
	AUTO(question_for_uv_release)
	struct question_for_uv question = {.with_dependencies = !uv->options->no_deps};
	struct error error;
	vector_each (requirement, &search->session->operands)
		buffer_printf(&question.requirements, "%s\n", *requirement);
	buffer_printf(&question.constraints, "%s==%s\n%s", search->result.project.text,
		      attempt->version, buffer_text(&search->exclusions));
	stack_release(&search->stack);
	enum uv_outcome outcome = stack_solve(uv, &question, &search->stack, &error);
	if (outcome != UV_NO_SOLUTION)
		return outcome == UV_SOLVED ? GO_ON : fail_with(search, &error);
	if (attempt->reason)
		return REJECTED;
	return reject(
		attempt, VERDICT_NONE,
		search->exclusions.size
			? string_printf(
				  "%s %s needs a release of another package that will not load.",
				  search->result.project.text, attempt->version)
			: string_printf("%s %s cannot be installed: %s",
					search->result.project.text, attempt->version,
					error.message));
}

static void drop_saved(struct release_search *search, bool keeps_stack)
{
	size_t kept = 0;
	vector_each (path, &search->saved) {
		bool is_used = false;
		vector_each (wheel, &search->stack.wheels)
			is_used |= keeps_stack && wheel->path && text_equal(wheel->path, *path);
		if (is_used) {
			search->saved.items[kept++] = *path;
			continue;
		}
		file_remove(*path);
		free(*path);
	}
	search->saved.count = kept;
}

static bool has_digest(const char *path, const struct remote_file *file)
{
	AUTO_FILE there = {0};
	struct digest digest;
	struct error ignored;
	return file->has_digest && file_open_regular(path, &there, &ignored) &&
	       digest_source((struct source[]){file_source(&there)}, &digest, &ignored) &&
	       digests_equal(&digest, &file->digest);
}

static enum step save_stack(struct release_search *search)
{
	struct progress *progress = search->session->shared.scan.reading.progress;
	struct error error;
	vector_each (wheel, &search->stack.wheels) {
		if (!wheel->file || !(wheel->path = path_join(search->folder, wheel->file->name)) ||
		    has_digest(wheel->path, wheel->file))
			continue;
		progress_begin(progress, "reading", wheel->file->size);
		if (file_exists(wheel->path))
			error_set(&error, ERROR_IO, NO_OFFSET,
				  "another file has that name, and was left as it is");
		else if (directory_create(search->folder, &error) &&
			 remote_file_save(wheel->file, wheel->path, progress, &error) &&
			 string_list_take(&search->saved, string_from(bytes_of(wheel->path))))
			continue;
		session_fail(search->session, "%s: %s", wheel->path, error.message);
		return FAILED;
	}
	return GO_ON;
}

// *culprit gets a dependency that fails by itself, if there is one.
static enum step try_stack(struct release_search *search, struct attempt *attempt,
			   const struct wheel **culprit)
{
	struct supply supply = {.operand = first_requirement(search)};
	vector_each (wheel, &search->stack.wheels) {
		bool may_be_large =
			!wheel->file || !wheel->file->size || wheel->file->size >= SMALL_WHEEL;
		enum step step = may_be_large && !text_equal(wheel->project.text,
							     search->result.project.text)
					 ? try_front(search, wheel, attempt)
					 : GO_ON;
		*culprit = wheel;
		if (step != GO_ON)
			return step;
	}
	*culprit = NULL;
	if (search->is_quick || (search->folder && save_stack(search) == FAILED))
		return search->is_quick ? GO_ON : FAILED;
	supply_add_stack(&supply, &search->stack);
	bool is_read = judgement_make(search->session, &supply, WHOLE, &search->judgement);
	free(supply.files.items);
	if (!is_read || search->judgement.check.conclusion == CONCLUSION_YES ||
	    (!model_has_device_code(&search->judgement.scan.model) && !search->stack.unbuilt.count))
		return is_read ? GO_ON : FAILED;
	const struct package *package =
		fails_by_itself(&search->judgement)
			? host_file_package(search->judgement.causes.items->file)
			: NULL;
	if (package && !text_equal(package->project.text, search->result.project.text))
		*culprit = stack_find(&search->stack, package->project.text);
	return reject_for_cause(&search->judgement, attempt);
}

// A dependency that fails may have an older release that this one accepts too.
static enum step try_release(struct release_search *search, const struct wheel *own,
			     struct attempt *attempt)
{
	enum step step = try_alone(search, own, attempt);
	const struct wheel *culprit = own;
	for (int round = 0; step == GO_ON && culprit && round < MOST_REPLACEMENTS; round++) {
		judgement_release(&search->judgement);
		if ((step = solve_stack(search, attempt)) != GO_ON)
			return step;
		if (round)
			find_note_attempt(&search->session->screen, &search->result, attempt);
		if ((step = try_stack(search, attempt, &culprit)) != REJECTED || !culprit)
			return step;
		buffer_printf(&search->exclusions, "%s!=%s\n", culprit->project.text,
			      culprit->version);
		names_add(&search->result.held_back, bytes_of(culprit->project.text));
		step = GO_ON;
	}
	return step == GO_ON ? REJECTED : step;
}

// By its own wheel alone, and where possible by its front.
static bool find_older_native(struct release_search *search, const char *winner)
{
	AUTO_FREE char *previous = string_from(bytes_of(winner));
	for (int tried = 0; previous && tried < MOST_OLDER_TRIED && !search->result.native;
	     tried++) {
		AUTO(stack_release) struct stack own = {0};
		AUTO(judgement_release) struct judgement older = {.request = search->request};
		if (next_release(search, previous, search->is_oldest_first, &own) == FAILED)
			return false;
		if (!own.wheels.count)
			break;
		if (!judge_wheel(search, own.wheels.items, ONLY_FRONTS, &older) ||
		    (!model_has_device_code(&older.scan.model) &&
		     !judge_wheel(search, own.wheels.items, WHOLE, &older)))
			return false;
		free(previous);
		previous = string_from(bytes_of(own.wheels.items->version));
		if (previous && older.check.verdict == VERDICT_NATIVE)
			search->result.native = string_from(bytes_of(previous));
	}
	return true;
}

static bool accept(struct release_search *search, struct attempt *attempt)
{
	struct search_result *result = &search->result;
	const struct judgement *judgement = &search->judgement;
	reject(attempt, search->is_quick ? VERDICT_UNCERTAIN : judgement->check.verdict, NULL);
	result->has_no_code = search->is_quick
				      ? !attempt->has_front && search->stack.wheels.count == 1
				      : !model_has_device_code(&judgement->scan.model);
	result->has_winner = !result->has_no_code;
	result->view = search->is_quick ? NULL : &judgement->view;
	vector_each (requirement, &search->session->operands) {
		const struct wheel *wheel =
			stack_find(&search->stack, requirement_project(*requirement).text);
		if (wheel)
			string_list_take(&result->pins,
					 string_printf("%.*s==%s",
						       (int)strcspn(*requirement, "=<>!~; ("),
						       *requirement, wheel->version));
		names_add(&result->named, bytes_of(requirement_project(*requirement).text));
	}
	vector_each (wheel, &search->stack.wheels)
		if (names_find(&result->held_back, bytes_of(wheel->project.text)) &&
		    !names_find(&result->named, bytes_of(wheel->project.text)))
			string_list_take(&result->pins, string_printf("%s==%s", wheel->project.text,
								      wheel->version));
	return attempt->verdict != VERDICT_JIT || find_older_native(search, attempt->version);
}

static bool walk(struct release_search *search)
{
	struct search_result *result = &search->result;
	for (size_t doubts = 0; doubts < MOST_DOUBTS && !memory_ran_out();) {
		AUTO(stack_release) struct stack own = {0};
		const char *previous =
			result->tried.count ? vector_last(&result->tried)->version : NULL;
		if (next_release(search, previous, search->is_oldest_first, &own) == FAILED)
			return false;
		if (!previous && own.unbuilt.count)
			result->absence = string_from(bytes_of(own.unbuilt.items->reason));
		if (!own.wheels.count || !vector_add(&result->tried, (struct attempt){0}))
			return true;
		struct attempt *attempt = vector_last(&result->tried);
		memcpy(result->python, own.python, sizeof(result->python));
		if (!(attempt->version = string_from(bytes_of(own.wheels.items->version))))
			return false;
		enum step step = try_release(search, own.wheels.items, attempt);
		if (step != REJECTED)
			return step == GO_ON && accept(search, attempt);
		find_note_attempt(&search->session->screen, result, attempt);
		doubts += attempt->verdict == VERDICT_UNCERTAIN;
	}
	result->gave_up = true;
	return true;
}

bool release_search_run(struct release_search *search)
{
	search->result.project = requirement_project(first_requirement(search));
	search->judgement.request = search->request;
	bool has_ended = walk(search);
	drop_saved(search, search->result.has_winner);
	return has_ended && !memory_ran_out();
}

void release_search_release(struct release_search *search)
{
	struct search_result *result = &search->result;
	judgement_release(&search->judgement);
	stack_release(&search->stack);
	buffer_release(&search->exclusions);
	string_list_release(&search->saved);
	vector_each (attempt, &result->tried) {
		free(attempt->version);
		free(attempt->reason);
	}
	free(result->tried.items);
	free(result->native);
	free(result->absence);
	string_list_release(&result->pins);
	names_release(&result->held_back);
	names_release(&result->named);
}
