// Tries the modules of a model on a pool of workers. Each is decoded when its turn comes, so
// memory is bounded by the workers times the largest module.
#pragma once

#include "analysis/verdict/images.h"
#include "jit/worker/pool.h"
#include "scan/scan.h"

enum trial_status {
	TRIAL_LOADED,
	TRIAL_COMPILED,
	TRIAL_RAN,
	TRIAL_FAILED,
	TRIAL_SKIPPED,
	TRIAL_TIMEOUT,
	TRIAL_CRASHED,
	// These two are no results.
	TRIAL_PENDING,
	TRIAL_UNSAMPLED,
	TRIAL_STATUS_COUNT,
};

struct trial_result {
	enum trial_status status;
	enum cause cause;
	bool was_tried;
	uint32_t kernels, linked_inputs;
	double seconds;
	char *error, *log; // or NULL
};

// Between our prediction for a container and the driver's answer.
enum agreement { NOT_COMPARED, AGREES, DISAGREES };

// An input of a device link, and the image of it that is to be linked, or NULL.
struct planned_input {
	const struct container *container;
	const struct entry *entry;
};

// A PTX entry, a whole container, or the device link that made a container.
struct trial {
	enum task_kind kind;
	const struct host_file *file;
	const struct container *container;
	struct image_choice prediction;
	enum agreement agreement;
	const struct entry *entry;	 // of a container, the image that should be chosen; or NULL
	enum cause excuse;		 // a failure with this cause is a skip
	size_t first_input, input_count; // among the planned inputs
	const struct container *linked_into; // for TASK_LOOKUP
	uint64_t bytes;
	bool is_duplicate; // so it borrows the result of the first that is identical
	size_t next_duplicate;
	struct trial_result result;
};

// Our probe kernel, under one .version and .target.
struct header_probe {
	unsigned isa;
	struct target target;
	struct trial_result result;
};

struct trials {
	VECTOR(struct trial) all; // file by file
	VECTOR(struct planned_input) inputs;
	VECTOR(struct header_probe) probes;
};

// For vector_each.
struct planned_inputs {
	const struct planned_input *items;
	size_t count;
};

static inline struct planned_inputs trial_inputs(const struct trials *trials,
						 const struct trial *trial)
{
	if (!trial->input_count)
		return (struct planned_inputs){0};
	return (struct planned_inputs){trials->inputs.items + trial->first_input,
				       trial->input_count};
}

// It gives the names of the kernels where no image suits the GPU. NULL if there is none.
static inline const struct entry *first_readable_entry(const struct host_file *file,
						       const struct container *container)
{
	entries_each (entry, file, container)
		if (entry_is_readable_code(entry))
			return entry;
	return NULL;
}

// Whether we expect the driver to find no image in the container, and to link its inputs again.
static inline bool trial_is_predicted_to_link(const struct trial *trial)
{
	const struct entry *chosen = trial->prediction.entry;
	return trial->input_count && chosen &&
	       container_of(trial->file, chosen) != trial->container;
}

static inline size_t container_number(const struct host_file *file,
				      const struct container *container)
{
	return (size_t)(container - file->containers.items) + 1;
}

struct trial_progress {
	size_t done, total, failed;
	uint64_t bytes_done, bytes_total;
};

typedef void trial_watcher(void *context, const struct trial_progress *progress);

// Tries those that are pending; if the pool stops, some stay so. Calls `watch` while it waits.
void trials_run(struct trials *trials, struct scan *scan, struct pool *pool, trial_watcher *watch,
		void *context);
void trials_release(struct trials *trials);

static inline bool trial_result_is_success(const struct trial_result *result)
{
	return result->status <= TRIAL_RAN;
}

static inline bool trial_result_is_result(const struct trial_result *result)
{
	return result->status < TRIAL_PENDING;
}

static inline bool trial_result_is_failure(const struct trial_result *result)
{
	return trial_result_is_result(result) && !trial_result_is_success(result) &&
	       result->status != TRIAL_SKIPPED;
}
