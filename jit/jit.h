// One run of the JIT tester: what it tries, and what comes of that.
#pragma once

#include "analysis/conclusion.h"
#include "analysis/rules/requirements.h"
#include "jit/trials.h"
#include "model/selection.h"

// Why a file had nothing to try.
enum untried { TRIED, UNTRIED_NO_PTX, UNTRIED_OTHER_GPU, UNTRIED_ALL_SKIPPED, UNTRIED_NO_KERNELS };

struct jit_file {
	const struct host_file *file;
	struct trial *items;
	size_t count;
	bool is_excused; // on this GPU, so it need not have anything to try
	enum untried untried;
};

struct jit_totals {
	size_t by_status[TRIAL_STATUS_COUNT];
	size_t successes, failures, probe_failures;
	size_t unjudged; // skipped through no fault of the file
	size_t untried_files, compared, disagreements;
	uint64_t kernels, bytes, unsampled_bytes;
	double seconds;		// identical modules count once
	double startup_seconds; // of those that the driver would choose over a cubin
	// Offline: the oldest driver that reads all PTX which would be used, as a VERSION.
	unsigned cuda_needed;
};

struct jit {
	// Given.
	struct jit_options options;
	uint64_t sample, seed;
	const struct selection *selection;
	const struct rules *rules;
	const struct model *model;

	struct pool pool;
	struct platform platform;
	struct trials trials;
	VECTOR(struct jit_file) files;
	size_t population; // what the sample was drawn from
	struct jit_totals totals;
	unsigned last_driver; // of the GPU, or 0
	bool outruns_drivers; // the PTX compiled, but is too new for that driver
	enum conclusion conclusion;
};

// Plans, tries and judges. Offline and with no ptxas, it only says so.
void jit_run(struct jit *jit, struct scan *scan, trial_watcher *watch, void *context);
void jit_release(struct jit *jit);

// Its steps, each a question for scan/learn/learn.h about a struct jit.
// Lists the trials, skips those that need no trying, and draws the sample.
void jit_plan(void *context, struct wants *wants);
// Fills in the totals and the conclusion.
void jit_judge(void *context, struct wants *wants);

static inline size_t trial_container_number(const struct trial *trial)
{
	return container_number(trial->file, trial->container);
}
