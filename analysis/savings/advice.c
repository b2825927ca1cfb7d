#include "analysis/savings/advice.h"

#include "analysis/savings/spare_targets.h"

// For each codec.
#define MOST_SAMPLES 32
#define FEWEST_SAMPLES 10
#define SAMPLE_BYTES (64 * MIB)

#define LEAST_SAVING (256 * KIB)
#define LEAST_PERCENT 3

struct amounts {
	double stored, packed;
};

// The entries of one codec. A sample of them stands for all.
struct population {
	size_t count, tried;
	struct cost all;
	double size_products; // the sum of stored times decoded bytes
	// Weighted sums over the sample.
	struct amounts sample, saved_by_zstd, saved_without_debug;
};

static bool can_be_tried(const struct host_file *file, const struct entry *entry)
{
	return !file->is_out_of_reach && entry_is_readable_code(entry) && !entry->group_bytes &&
	       entry->codec <= CODEC_ZSTD && !file->snapshot_version;
}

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
			if (entry->codec != codec || !can_be_tried(file, entry))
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
	saving->concerned += population->all.stored;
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
	if (left->packed != right->packed)
		return COMPARE(right->packed, left->packed);
	return left->stored != right->stored ? COMPARE(right->stored, left->stored)
					     : COMPARE(left->kind, right->kind);
}

void advice_make(const struct model *model, struct wants *wants, struct advice *advice)
{
	struct population populations[CODEC_ZSTD + 1] = {0};
	struct saving savings[ADVICE_KINDS] = {0};
	bool is_weighed = model_is_weighed(model);
	uint64_t size = 0;
	// Nor may each damaged sample bring on another.
	if (model_has_errors(model))
		return;
	spare_targets_find(model, &advice->spare_targets);
	vector_each (file, &model->files) {
		size += file->size;
		advice->is_unmeasured |= file->snapshot_version > 0;
		advice->lacks_room |= file->is_out_of_reach;
		vector_each (entry, &file->entries) {
			struct cost cost = entry_cost(file, entry, is_weighed);
			if (target_list_has(&advice->spare_targets, entry->target)) {
				savings[ADVICE_FEWER_TARGETS].concerned += cost.stored;
				savings[ADVICE_FEWER_TARGETS].stored += cost.stored;
				savings[ADVICE_FEWER_TARGETS].packed += (int64_t)cost.packed;
			}
			if (can_be_tried(file, entry)) {
				populations[entry->codec].count++;
				populations[entry->codec].size_products +=
					(double)cost.stored * (double)cost.decoded;
				cost_add(&populations[entry->codec].all, cost);
			}
		}
	}

	for (enum codec codec = 0; codec < COUNT_OF(populations); codec++) {
		struct population *population = &populations[codec];
		if (population->all.stored < LEAST_SAVING)
			continue;
		take_sample(model, codec, population, wants);
		extrapolate(population, population->saved_without_debug, &savings[ADVICE_NO_DEBUG]);
		if (codec != CODEC_ZSTD)
			extrapolate(population, population->saved_by_zstd,
				    &savings[codec == CODEC_LZ4 ? ADVICE_ZSTD : ADVICE_COMPRESS]);
	}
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

void advice_release(struct advice *advice)
{
	free(advice->savings.items);
	free(advice->spare_targets.items);
	*advice = (struct advice){0};
}
