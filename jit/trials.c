#include "jit/trials.h"

#include "base/text.h"
#include "fatbin/cubin.h"
#include "fatbin/ptx.h"
#include "jit/probe_kernel.h"
#include "scan/payload.h"

struct run {
	struct trials *trials;
	struct pool *pool;
	struct names fingerprints;
	index_list originals; // by fingerprint
	struct trial_progress progress;
	trial_watcher *watch;
	void *context;
};

// What is sent for one trial, and the header of its PTX, if it has any.
struct parcel {
	struct task task;
	struct buffer container, kernels;
	unsigned isa;
	struct target target;
};

static enum trial_status status_of(enum cause cause, enum trial_status success, enum cause excuse)
{
	if (!cause)
		return success;
	if (cause == excuse || cause == CAUSE_UNFIT_PTXAS || cause == CAUSE_NO_MEMORY)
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
				     .seconds = reply->seconds,
				     .error = reply->error[0] ? string_printf("%s", reply->error)
							      : NULL,
				     .log = log.size ? string_from(log) : NULL};
}

static void settle(struct run *run, struct trial *trial, struct trial_result result)
{
	const struct jit_options *options = run->pool->options;
	result.status = status_of(result.cause, options->ptxas ? TRIAL_COMPILED : TRIAL_LOADED,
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

static void add_kernel(struct parcel *parcel, struct bytes name)
{
	buffer_append(&parcel->kernels, name);
	buffer_add_char(&parcel->kernels, '\0');
}

// If we cannot follow the text, the compiler will say what is wrong with it.
static void outline_ptx(struct bytes text, struct parcel *parcel)
{
	AUTO_PTX_MODULE module = {0};
	struct error ignored;
	ptx_read(text, &module, &ignored);
	vector_each (kernel, &module.kernels)
		add_kernel(parcel, kernel->name);
	parcel->isa = module.header.size ? VERSION((unsigned)module.major, module.minor) : 0;
	parcel->target = module.target;
	parcel->task.is_exact = module.target.suffix == 'a';
}

static bool outline_cubin(struct bytes bytes, struct parcel *parcel, struct error *error)
{
	AUTO(elf_image_release) struct elf_image cubin = {0};
	AUTO(cubin_resources_release) struct cubin_resources resources = {0};
	if (!cubin_open(bytes, &cubin, error) || !cubin_read_resources(&cubin, &resources, error))
		return false;
	vector_each (function, &resources.functions)
		if (function->is_kernel)
			add_kernel(parcel, function->name);
	return true;
}

static bool pack(struct payloads *payloads, const struct trial *trial, struct parcel *parcel,
		 struct error *error)
{
	const struct entry *entry = trial->entry;
	struct bytes *image = &parcel->task.image;
	if (entry && entry_is_readable_code(entry)) {
		if (!payloads_contents(payloads, entry, image, error))
			return false;
		if (kind_is_ptx_text(entry->target.kind))
			outline_ptx(*image, parcel);
		else if (!outline_cubin(*image, parcel, error))
			return false;
	}
	parcel->task.kernels = buffer_view(&parcel->kernels);
	// A bare cubin or PTX file is a container already.
	if (parcel->task.kind == TASK_PTX || (image->size && entry && !entry->header_bytes))
		return true;
	if (!payloads_container(payloads, trial->container, &parcel->container, error))
		return false;
	*image = buffer_view(&parcel->container);
	return true;
}

static void parcel_release(struct parcel *parcel)
{
	buffer_release(&parcel->container);
	buffer_release(&parcel->kernels);
}

// The first trial with this image: `index` itself, if the image is new.
static size_t find_original(struct run *run, struct bytes image, size_t index)
{
	uint64_t print[] = {image.size, bytes_hash(image), bytes_hash(bytes_from(image, 1))};
	const struct name *name = names_add(&run->fingerprints,
					    (struct bytes){(const uint8_t *)print, sizeof(print)});
	if (name && name->number < run->originals.count)
		return run->originals.items[name->number];
	vector_add(&run->originals, index);
	return index;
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
	AUTO(parcel_release)
	struct parcel parcel = {.task.kind = options->containers ? TASK_CONTAINER : TASK_PTX};
	if (run->pool->stop || memory_ran_out())
		return true;
	if (!pack(payloads, trial, &parcel, error)) {
		trial->excuse = CAUSE_UNREADABLE;
		settle(run, trial, (struct trial_result){.cause = CAUSE_UNREADABLE});
		return false;
	}
	size_t original = find_original(run, parcel.task.image, index);
	if (original != index)
		follow(run, index, &run->trials->all.items[original]);
	else
		pool_submit(run->pool, &parcel.task, index);
	if (parcel.isa && !options->ptxas)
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
	names_release(&run.fingerprints);
	free(run.originals.items);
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
	free(trials->probes.items);
	*trials = (struct trials){0};
}
