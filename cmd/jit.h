// What the files of the jit command share.
#pragma once

#include "analysis/images.h"
#include "cmd/session.h"
#include "jit/trials.h"

// Why a file had nothing to try.
enum gap { GAP_NONE, GAP_NO_PTX, GAP_OTHER_GPU, GAP_ALL_SKIPPED, GAP_NO_KERNELS };

// A file that has a say, with its trials.
struct jit_file {
	struct host_file *file;
	struct trial *items;
	size_t count;
	enum gap gap;
};

struct jit_totals {
	size_t by_status[TRIAL_STATUS_COUNT];
	size_t successes, failures, probe_failures;
	size_t unjudged; // skipped through no fault of the file
	size_t gaps, compared, disagreements;
	uint64_t kernels, bytes, unsampled_bytes;
	double seconds;		// identical modules count once
	double startup_seconds; // of those that the driver would choose over a cubin
	// For --offline: the oldest driver that reads all PTX which would be used, as a VERSION.
	unsigned cuda_needed;
};

struct jit {
	struct session *session;
	struct jit_options options;
	uint64_t sample, seed;
	bool verbose;
	struct inventory inventory;
	struct pool pool;
	struct platform platform;
	struct trials trials;
	VECTOR(struct jit_file) files;
	size_t population; // what the sample was drawn from
	struct jit_totals totals;
	enum status answer;
};

// Lists the trials, skips those that need no trying, and draws the sample.
void jit_plan(struct jit *jit);
// Fills in the gaps, the totals and the answer.
void jit_judge(struct jit *jit);

enum agreement { NOT_COMPARED, AGREES, DISAGREES };

struct image_choice jit_prediction(const struct jit *jit, const struct trial *trial);
const char *jit_prediction_name(enum outcome outcome);
// Between our prediction for a container and the driver's answer.
enum agreement jit_agreement(const struct jit *jit, const struct trial *trial);
// Whether the PTX compiled, but is too new for the last driver that supports the GPU.
bool jit_outruns_drivers(const struct jit *jit);

// What was tried, for the sentences about it.
struct subject {
	const struct trial_result *result;
	struct target target; // its kind is 0 if there is none
	unsigned isa;
};

struct subject jit_subject(const struct trial *trial);
struct subject jit_probe_subject(const struct header_probe *probe);
// NULL for none.
const char *jit_cause_name(enum cause cause);
// These append nothing when there is nothing to say.
void jit_explain(const struct jit *jit, struct subject subject, struct buffer *into);
void jit_advise(const struct jit *jit, struct subject subject, struct buffer *into);
void jit_explain_gap(const struct jit *jit, const struct jit_file *file, struct buffer *into);
void jit_explain_disagreement(const struct jit *jit, const struct trial *trial,
			      struct buffer *into);

void jit_print_files(struct jit *jit);
// `what` starts the sentence: "Container 3".
void jit_print_failure(struct jit *jit, const char *what, struct subject subject);
void jit_print_answer(struct jit *jit);
void jit_write_json(struct jit *jit);

static inline const char *jit_noun(const struct jit *jit)
{
	return jit->options.containers ? "container" : "module";
}

static inline size_t trial_container_number(const struct trial *trial)
{
	return (size_t)(trial->container - trial->file->containers.items) + 1;
}
