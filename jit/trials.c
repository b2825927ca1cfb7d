#include "jit/trials.h"

#include "base/text.h"
#include "jit/nvidia/probe_kernel.h"
#include "jit/parcel.h"

struct run {
	struct trials *trials;
	struct pool *pool;
	MAP(size_t) originals; // by fingerprint
	struct trial_progress progress;
	trial_watcher *watch;
	void *context;
};

static enum trial_status status_of(enum cause cause, enum trial_status success, enum cause excuse)
{
	if (!cause)
		return success;
	if (cause == excuse || cause_says_nothing_of_code(cause))
		return TRIAL_SKIPPED;
	if (cause == CAUSE_TIMEOUT)
		return TRIAL_TIMEOUT;
	return cause == CAUSE_CRASH ? TRIAL_CRASHED : TRIAL_FAILED;
}

static struct trial_result trial_result_from(const struct reply *reply)
{
	struct bytes log = text_trim(bytes_of(reply->log));
	return (struct trial_result){.cause = reply->cause,
				     .was_tried = true,
				     .kernels = reply->kernels,
				     .linked_inputs = reply->linked_inputs,
				     .seconds = reply->seconds,
				     .error = reply->error[0] ? string_printf("%s", reply->error)
							      : NULL,
				     .log = log.size ? string_from(log) : NULL};
}

static void settle(struct run *run, struct trial *trial, struct trial_result result)
{
	const struct jit_options *options = run->pool->options;
	result.status =
		status_of(result.cause, jit_is_offline(options) ? TRIAL_COMPILED : TRIAL_LOADED,
			  trial->excuse);
	trial->result = result;
	run->progress.done++;
	run->progress.failed += trial_result_is_failure(&result);
	run->progress.bytes_done += trial->is_duplicate ? 0 : trial->bytes;
	if (trial_result_is_failure(&result) && options->fail_fast && !run->pool->stop)
		run->pool->stop = POOL_STOPPED;
}

// A probe's ticket comes after those of all trials.
static void on_reply(void *context, size_t ticket, const struct reply *reply)
{
	struct run *run = context;
	struct trials *trials = run->trials;
	struct trial_result result = trial_result_from(reply);
	if (ticket >= trials->all.count) {
		result.status = status_of(result.cause, TRIAL_RAN, CAUSE_NONE);
		trials->probes.items[ticket - trials->all.count].result = result;
		return;
	}
	// No duplicate is the first of all, so 0 ends the chain.
	do
		settle(run, &trials->all.items[ticket], result);
	while ((ticket = trials->all.items[ticket].next_duplicate));
}

static void on_waiting(void *context)
{
	struct run *run = context;
	run->watch(run->context, &run->progress);
}

// The first trial with this task: `index` itself, if the task is new.
static size_t find_original(struct run *run, const struct task *task, size_t index)
{
	struct fingerprint prints[] = {fingerprint_of(task->image), fingerprint_of(task->kernels),
				       fingerprint_of(task->inputs)};
	const size_t *original = map_at(&run->originals, BYTES_IN(prints), index);
	return original ? *original : index;
}

static void follow(struct run *run, size_t index, struct trial *original)
{
	struct trial *trial = &run->trials->all.items[index];
	trial->is_duplicate = true;
	trial->next_duplicate = original->next_duplicate;
	original->next_duplicate = index;
	run->progress.bytes_total -= trial->bytes;
	if (trial_result_is_result(&original->result))
		settle(run, trial, original->result);
}

static void probe_header(struct run *run, unsigned isa, struct target target)
{
	struct trials *trials = run->trials;
	AUTO_BUFFER text = {0};
	vector_each (probe, &trials->probes)
		if (probe->isa == isa && target_equal(probe->target, target))
			return;
	probe_kernel_write(isa, target, &text);
	if (vector_add(&trials->probes,
		       (struct header_probe){isa, target, {.status = TRIAL_PENDING}}))
		pool_submit(run->pool,
			    &(struct task){.kind = TASK_PROBE, .image = buffer_view(&text)},
			    trials->all.count + trials->probes.count - 1);
}

static bool submit(void *context, struct payloads *payloads, size_t index, struct error *error)
{
	struct run *run = context;
	const struct jit_options *options = run->pool->options;
	struct trial *trial = &run->trials->all.items[index];
	AUTO_PARCEL parcel = {0};
	if (run->pool->stop || memory_ran_out())
		return true;
	if (!parcel_pack(payloads, run->trials, trial, &parcel, error)) {
		settle(run, trial, (struct trial_result){.cause = CAUSE_UNREADABLE});
		return false;
	}
	if (memory_ran_out())
		return true;
	size_t original = find_original(run, &parcel.task, index);
	if (original != index)
		follow(run, index, &run->trials->all.items[original]);
	else
		pool_submit(run->pool, &parcel.task, index);
	if (parcel.isa && !jit_is_offline(options) && trial->kind != TASK_LOOKUP)
		probe_header(run, parcel.isa, parcel.target);
	return true;
}

void trials_run(struct trials *trials, struct scan *scan, struct pool *pool, trial_watcher *watch,
		void *context)
{
	struct run run = {.trials = trials, .pool = pool, .watch = watch, .context = context};
	AUTO_FREE index_list pending = {0};
	vector_each (trial, &trials->all)
		if (trial->result.status == TRIAL_PENDING) {
			run.progress.total++;
			run.progress.bytes_total += trial->bytes;
		}
	pool->listener = (struct pool_listener){on_reply, on_waiting, &run};
	for (size_t i = 0; i < trials->all.count && !pool->stop; i++) {
		struct trial *trial = &trials->all.items[i];
		if (trial->result.status == TRIAL_PENDING)
			vector_add(&pending, i);
		if (trial == vector_last(&trials->all) || trial[1].file != trial->file) {
			payloads_run(scan, trial->file, &pending, ONE_BY_ONE, submit, &run);
			pending.count = 0;
		}
	}
	pool_drain(pool);
	pool->listener = (struct pool_listener){0};
	map_release(&run.originals);
}

static void trial_result_release(struct trial_result *result)
{
	free(result->error);
	free(result->log);
}

void trials_release(struct trials *trials)
{
	vector_each (trial, &trials->all)
		if (!trial->is_duplicate)
			trial_result_release(&trial->result);
	vector_each (probe, &trials->probes)
		trial_result_release(&probe->result);
	free(trials->all.items);
	free(trials->inputs.items);
	free(trials->probes.items);
	*trials = (struct trials){0};
}
