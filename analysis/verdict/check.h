// All that check has to say: an answer for each GPU, with its diagnoses, stubs and builds.
#pragma once

#include "analysis/conclusion.h"
#include "analysis/verdict/blame.h"
#include "analysis/verdict/diagnosis.h"
#include "analysis/verdict/findings.h"
#include "analysis/verdict/stubs.h"
#include "paste/questions.h"

// What asking this machine's driver showed.
struct machine {
	const char *driver_path; // of the libcuda that was loaded, or NULL
	const char *trouble;	 // why that one does not start; NULL if it does, or finds no GPU
	const char *prohibited;	 // a GPU whose compute mode admits no process, or NULL
	bool has_usable_gpu;
	struct jit_settings jit;
};

struct check_request {
	question_list questions;
	const struct machine *machine; // NULL if the user named the GPUs
	struct driver driver;
	struct rules rules;
	bool is_survey;	 // every generation, rather than named GPUs
	bool has_no_gpu; // the survey stands in for this machine's, so it answers nothing
	bool refuses_jit, finds_stubs;
	bool for_each; // among several operands, each is one row, whatever builds it holds
};

// A build, or the builds of one operand or snapshot.
struct check_row {
	const char *name;
	index_list builds;		     // empty for an operand without device code
	const struct dependency *dependency; // the first, if it is one wheel; or NULL
};

// A row on one GPU.
struct row_verdict {
	enum verdict verdict;	    // of `worst`, or of the finding
	struct build_verdict worst; // of its builds, by their images alone
	struct finding finding;	    // that outweighs the images, if its effect is not 0
	bool dependency_lacks;	    // its framework is known to have no code for this GPU
	size_t stubs;
};

// For one meaning of one question.
struct gpu_check {
	const struct question *question;
	const struct gpu *gpu;
	enum verdict verdict;	  // the worst of the answer and the findings
	enum verdict of_question; // uncertain if some of its meanings load and some do not
	struct answer answer;	  // by the images alone
	unsigned compilers_need;  // a driver, for what they make at run time; or 0
	struct blame blame;	  // empty in a survey
	finding_list findings;	  // those for this GPU alone
	struct row_verdict *rows;
	stub_list stubs;
};

// Of the rows, on all the GPUs together.
struct row_tally {
	size_t counted, excused;
	size_t loading;
	size_t depending, let_down; // of those: they require a framework; and it lacks a GPU
};

// A package that Python finds twice, where at least one copy has device code.
struct shadowing {
	const char *name, *imported, *path;
	const struct host_file *file;  // of the copy that is imported, or NULL
	VECTOR(enum verdict) verdicts; // of the copy that loses, by GPU; empty if it has no code
};

struct check {
	const struct check_request *request;
	struct requirements requirements;
	MAP(struct check_row) rows;
	struct row_tally tally;
	VECTOR(struct gpu_check) gpus;
	VECTOR(struct shadowing) shadowings;
	finding_list findings;	 // those for any GPU
	enum verdict on_any_gpu; // the worst of their effects
	struct names outside_needs;
	enum verdict verdict; // the worst
	enum conclusion conclusion;
};

void check_make(const struct model *model, const struct check_request *request, struct wants *wants,
		struct check *check);
// Adds it if either copy has device code. `shadowed` is the model of the one that loses.
void check_add_shadowing(struct check *check, struct shadowing shadowing,
			 const struct model *shadowed, struct wants *wants);
void check_release(struct check *check);

static inline bool check_fails(const struct check *check, enum verdict verdict)
{
	return verdict > VERDICT_UNCERTAIN ||
	       (check->request->refuses_jit && verdict == VERDICT_JIT);
}
