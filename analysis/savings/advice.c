#include "analysis/savings/advice.h"

// For each codec.
#define MOST_SAMPLES 32
#define FEWEST_SAMPLES 4
#define SAMPLE_BYTES (64 * MIB)

#define LEAST_SAVING (256 * KIB)
#define LEAST_PERCENT 3

struct amounts {
	double stored, packed;
};

// The entries of one codec. A sample of them stands for all.
struct population {
	struct entry_filter filter;
	size_t count, tried;
	struct cost all;
	double size_products; // the sum of stored times decoded bytes
	// Weighted sums over the sample.
	struct amounts sample, saved_by_zstd, saved_without_debug;
};

static void add_sample(struct population *population, const struct entry *entry, struct cost cost,
		       const struct repacking *tried, double weight)
{
	double zstd = (double)tried->zstd_bytes;
	double debug_share = MAX(1 - (double)tried->zstd_bytes_without_debug / zstd, 0);
	population->tried++;
	population->sample.stored += weight * (double)cost.stored;
	population->sample.packed += weight * (double)cost.packed;
	// Only a container can hold compressed code. A package cannot shrink it any further.
	if (entry->header_bytes) {
		population->saved_by_zstd.stored += weight * ((double)entry->stored_bytes - zstd);
		population->saved_by_zstd.packed += weight * ((double)cost.packed - zstd);
	}
	population->saved_without_debug.stored +=
		weight * (entry->codec == CODEC_NONE ? (double)tried->debug_bytes
						     : debug_share * (double)entry->stored_bytes);
	population->saved_without_debug.packed += weight * debug_share * (double)cost.packed;
}

static bool is_member(const struct model *model, const struct host_file *file,
		      const struct entry *entry, struct entry_filter filter)
{
	return entry_can_be_repacked(file, entry) &&
	       (!filter.takes || filter.takes(filter.context, (size_t)(file - model->files.items),
					      entry_index(file, entry)));
}

// Fewer where the entries are large, so that advice adds little to the wait.
static size_t count_samples(const struct population *population)
{
	double typical = population->size_products / (double)population->all.stored;
	return (size_t)MAX(MIN(SAMPLE_BYTES / (typical + 1), MOST_SAMPLES), FEWEST_SAMPLES);
}

// Picks the entries that lie at even steps through the stored bytes, so large ones more often.
static void take_sample(const struct model *model, enum codec codec, struct population *population,
			struct wants *wants)
{
	bool is_weighed = model_is_weighed(model);
	size_t samples = count_samples(population);
	bool takes_all = population->count <= samples;
	uint64_t step = population->all.stored / samples + 1;
	uint64_t at = step / 2;
	vector_each (file, &model->files)
		vector_each (entry, &file->entries) {
			if (entry->codec != codec ||
			    !is_member(model, file, entry, population->filter))
				continue;
			size_t index = entry_index(file, entry);
			struct cost cost = entry_cost(file, entry, is_weighed);
			uint64_t hits = (at + cost.stored) / step - at / step;
			at += cost.stored;
			if (!hits && !takes_all)
				continue;
			if (!file->repackings || !file->repackings[index].zstd_bytes)
				want(wants, file, WANT_REPACKING, index);
			else
				add_sample(population, entry, cost, &file->repackings[index],
					   takes_all ? 1 : (double)hits / (double)cost.stored);
		}
}

static void extrapolate(const struct population *population, struct amounts saved,
			struct saving *saving)
{
	const struct amounts *sample = &population->sample;
	cost_add(&saving->concerned, population->all);
	saving->is_sampled |= population->tried < population->count;
	if (saved.stored > 0)
		saving->stored +=
			(uint64_t)(saved.stored / sample->stored * (double)population->all.stored);
	if (sample->packed > 0)
		saving->packed += (int64_t)(MAX(saved.packed / sample->packed, -1000) *
					    (double)population->all.packed);
}

static bool is_worthwhile(uint64_t saved, uint64_t whole)
{
	return saved >= LEAST_SAVING && saved >= whole / 100 * LEAST_PERCENT;
}

static int compare_savings(const void *a, const void *b)
{
	const struct saving *left = a;
	const struct saving *right = b;
	return IN_TURN(COMPARE(right->packed, left->packed), COMPARE(right->stored, left->stored),
		       COMPARE(left->kind, right->kind));
}

// zstd needs a driver that the oldest GPUs never got.
static bool keeps_gpus_with_zstd(const struct support *support)
{
	vector_each (gpu, &support->gpus) {
		unsigned last = architecture_of(gpu->sm)->last_driver;
		if (last && last < ZSTD_NEEDS_CUDA && gpu->verdict != VERDICT_NONE &&
		    has_machine_for(support->requirements->model, gpu->sm))
			return false;
	}
	return true;
}

static void measure_repacking(const struct baseline *baseline, struct advice *advice,
			      struct entry_filter filter, struct saving savings[ADVICE_KINDS])
{
	const struct model *model = baseline->requirements.model;
	struct population populations[CODEC_ZSTD + 1] = {0};
	bool is_weighed = model_is_weighed(model);
	vector_each (file, &model->files) {
		advice->is_unmeasured |= host_file_is_saved(file);
		advice->lacks_room |= file->is_out_of_reach;
		vector_each (entry, &file->entries) {
			struct cost cost = entry_cost(file, entry, is_weighed);
			if (!is_member(model, file, entry, filter))
				continue;
			populations[entry->codec].count++;
			populations[entry->codec].size_products +=
				(double)cost.stored * (double)cost.decoded;
			cost_add(&populations[entry->codec].all, cost);
		}
	}
	for (enum codec codec = 0; codec < COUNT_OF(populations); codec++) {
		struct population *population = &populations[codec];
		if (population->all.stored < LEAST_SAVING)
			continue;
		population->filter = filter;
		take_sample(model, codec, population, baseline->wants);
		extrapolate(population, population->saved_without_debug, &savings[ADVICE_NO_DEBUG]);
		if (codec != CODEC_ZSTD)
			extrapolate(population, population->saved_by_zstd,
				    &savings[codec == CODEC_LZ4 ? ADVICE_ZSTD : ADVICE_COMPRESS]);
	}
}

void advice_make(const struct baseline *baseline, struct advice *advice)
{
	const struct model *model = baseline->requirements.model;
	struct saving savings[ADVICE_KINDS] = {0};
	uint64_t size = 0;
	// Nor may each damaged sample bring on another.
	if (model_has_errors(model))
		return;
	trim_make(baseline, 0, NULL, &advice->trim);
	struct cost dropped = targets_cost(model, &advice->trim.targets);
	savings[ADVICE_FEWER_TARGETS] =
		(struct saving){dropped, dropped.stored, .packed = (int64_t)dropped.packed};
	measure_repacking(baseline, advice, (struct entry_filter){0}, savings);
	vector_each (file, &model->files)
		size += file->size;
	for (enum advice_kind kind = 0; kind < ADVICE_KINDS; kind++) {
		struct saving saving = savings[kind];
		saving.kind = kind;
		if (is_worthwhile(saving.stored, size) ||
		    (saving.packed > 0 &&
		     is_worthwhile((uint64_t)saving.packed, model_package_bytes(model))))
			vector_add(&advice->savings, saving);
	}
	vector_sort(&advice->savings, compare_savings);
}

void advice_make_for_limit(const struct baseline *baseline, uint64_t limit, struct advice *advice)
{
	const struct model *model = baseline->requirements.model;
	struct saving savings[ADVICE_KINDS] = {0};
	struct shrinkage shrinkage = {0};
	bool is_weighed = model_is_weighed(model);
	trim_make(baseline, limit, NULL, &advice->trim);
	if (trim_is_enough(&advice->trim) || !model_is_complete(model) ||
	    wants_any(baseline->wants, model) || !keeps_gpus_with_zstd(&baseline->support))
		return;
	measure_repacking(baseline, advice, (struct entry_filter){0}, savings);
	for (enum advice_kind kind = ADVICE_COMPRESS; kind <= ADVICE_ZSTD; kind++) {
		struct saving saving = savings[kind];
		double saved = is_weighed ? (double)saving.packed : (double)saving.stored;
		saving.kind = kind;
		if (saved >= LEAST_SAVING && vector_add(&advice->savings, saving))
			shrinkage.saved_share[kind == ADVICE_ZSTD ? CODEC_LZ4 : CODEC_NONE] =
				MIN(saved / (double)cost_shipped(saving.concerned, is_weighed), 1);
	}
	free(advice->trim.targets.items);
	trim_make(baseline, limit, &shrinkage, &advice->trim);
}

struct saving saving_by_zstd(const struct baseline *baseline, struct entry_filter filter)
{
	struct saving savings[ADVICE_KINDS] = {0};
	measure_repacking(baseline, &(struct advice){0}, filter, savings);
	savings[ADVICE_ZSTD].stored += savings[ADVICE_COMPRESS].stored;
	savings[ADVICE_ZSTD].packed += savings[ADVICE_COMPRESS].packed;
	return savings[ADVICE_ZSTD];
}

void advice_release(struct advice *advice)
{
	free(advice->savings.items);
	free(advice->trim.targets.items);
	*advice = (struct advice){0};
}
