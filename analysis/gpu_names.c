#include "analysis/gpu_names.h"

#include <stdio.h>

#include "analysis/arch_list.h"
#include "analysis/gpu_models.h"
#include "analysis/tables.h"
#include "base/text.h"

#define SUGGESTIONS 3

// Words that nvidia-smi and shops add, and that never change the capability.
static const char *const filler[] = {
	"nvidia",    "gpu",	    "laptop",	   "mobile",
	"notebook",  "with",	    "max",	   "q",
	"design",    "edition",	    "generation",  "founders",
	"server",    "workstation", "sff",	   "pcie",
	"sxm",	     "sxm[0-9]",    "nvl",	   "hbm[0-9]*",
	"fhhl",	     "dgxs",	    "mig",	   "nvgpu",
	"developer", "kit",	    "[0-9]*gb",	   "gb",
	"[0-9]*g",   "[0-9]e",	    "[0-9][abcq]", "[0-9][0-9][abcq]",
	"lhr",	     "oc",
};

static bool is_filler(const char *word)
{
	array_each (glob, filler)
		if (text_matches(*glob, word))
			return true;
	return false;
}

// A name without its spaces and filler, with the places where its words began.
struct key {
	char text[96];
	size_t starts[8];
	size_t words;
};

static struct key key_of(struct bytes name)
{
	struct key key = {.words = 0};
	size_t length = 0;
	for (size_t at = 0; at < name.size; at++) {
		size_t start = length;
		for (; is_letter(bytes_u8(name, at)) || is_digit(bytes_u8(name, at)); at++)
			if (length + 1 < sizeof(key.text))
				key.text[length++] = to_lower(name.data[at]);
		key.text[length] = '\0';
		if (is_filler(key.text + start))
			key.text[length = start] = '\0';
		if (length > start && key.words < COUNT_OF(key.starts))
			key.starts[key.words++] = start;
	}
	return key;
}

// Only the words of a brand may be left out: "3060" is an RTX 3060, but "Ti" is nothing.
static bool ends_key(const struct key *model, const char *wanted)
{
	static const char *const brands[] = {"geforce", "gtx",	  "gt",	   "rtx", "quadro",
					     "tesla",	"jetson", "tegra", "agx", "dgx"};
	for (size_t word = 0; word < model->words; word++) {
		const char *rest = model->text + model->starts[word];
		if (text_equal(rest, wanted))
			return true;
		bool is_brand = false;
		array_each (brand, brands)
			is_brand |= word + 1 < model->words && text_starts_with(rest, *brand) &&
				    model->starts[word + 1] - model->starts[word] == strlen(*brand);
		if (!is_brand)
			break;
	}
	return false;
}

static bool model_matches(const char *name, const char *wanted)
{
	struct key whole = key_of(bytes_of(name));
	struct key plain = key_of(bytes_until(bytes_of(name), '('));
	if (ends_key(&whole, wanted) || ends_key(&plain, wanted))
		return true;
	// "RTX 6000" may be short for "RTX 6000 Ada".
	char *last = plain.text + plain.starts[plain.words ? plain.words - 1 : 0];
	if (!text_equal(last, "ada") && !text_equal(last, "blackwell"))
		return false;
	*last = '\0';
	plain.words--;
	return ends_key(&plain, wanted);
}

void gpu_list_models(gpu_list *gpus)
{
	for (const struct gpu_line *line = gpu_lines; line < gpu_lines + gpu_line_count; line++)
		for (struct bytes rest = bytes_of(line->models); rest.size;) {
			struct bytes model = bytes_split(&rest, ',');
			struct gpu gpu = {.sm = line->sm};
			snprintf(gpu.name, sizeof(gpu.name), "%s%.*s", line->prefix,
				 (int)model.size, model.data);
			vector_add(gpus, gpu);
		}
}

static void add_meaning(gpu_list *found, const struct gpu *gpu)
{
	vector_each (known, found)
		if (known->sm == gpu->sm)
			return;
	vector_add(found, *gpu);
}

static void find_models(const gpu_list *models, const char *wanted, gpu_list *found)
{
	vector_each (model, models)
		if (model_matches(model->name, wanted))
			add_meaning(found, model);
}

static void find_by_name(const gpu_list *models, const char *wanted, gpu_list *found)
{
	find_models(models, wanted, found);
	// People drop the "A" and the "PRO" of the workstation cards.
	if (found->count && text_starts_with(wanted, "rtx") && text_ends_with(wanted, "00")) {
		static const char *const lines[] = {"rtxa", "rtxpro"};
		array_each (line, lines) {
			AUTO_FREE char *fuller = string_printf("%s%s", *line, wanted + 3);
			find_models(models, fuller ? fuller : "", found);
		}
	}
	// And they add a brand that the box does not have: "Tesla A100", "Quadro RTX A4000".
	static const char *const brands[] = {"tesla", "quadro", "grid", "geforce"};
	array_each (brand, brands)
		if (!found->count && text_starts_with(wanted, *brand))
			find_models(models, wanted + strlen(*brand), found);

	struct architectures all = all_architectures();
	vector_each (architecture, &all)
		if (!architecture->is_tegra &&
		    text_equal(key_of(bytes_of(architecture->generation)).text, wanted))
			add_meaning(found, &(struct gpu){.sm = architecture->sm});
}

static bool parse_number(struct bytes text, uint32_t *sm)
{
	struct target target;
	struct bytes rest = text;
	if (arch_take_capability(&rest, &target) && !rest.size) {
		*sm = target.sm;
		return true;
	}
	rest = text;
	bool is_marked = bytes_take(&rest, "sm_") || bytes_take(&rest, "sm") ||
			 bytes_take(&rest, "compute_");
	if (!target_take_number(&rest, &target) || rest.size || target.sm < 10 || target.sm > 9999)
		return false;
	*sm = target.sm;
	return is_marked || architecture_of(target.sm);
}

static size_t distance_to(const char *wanted, const struct gpu *model)
{
	struct key key = key_of(bytes_until(bytes_of(model->name), '('));
	size_t least = SIZE_MAX;
	for (size_t word = 0; word < key.words; word++)
		least = MIN(least, edit_distance(wanted, key.text + key.starts[word]));
	return least;
}

static bool fail_unknown(const char *typed, const char *wanted, const gpu_list *models,
			 struct error *error)
{
	AUTO_BUFFER nearest = {0};
	size_t offered = 0;
	for (size_t distance = 0; distance <= 1 + strlen(wanted) / 3; distance++)
		// Newest first, as that is the likelier.
		for (size_t i = models->count; i-- && offered < SUGGESTIONS;)
			if (distance_to(wanted, &models->items[i]) == distance)
				buffer_printf(&nearest, "%s%s",
					      offered++ ? ", " : "; the nearest names are ",
					      models->items[i].name);
	return fail_usage(error,
			  "unknown GPU '%.60s'%s. To look up its compute capability, run "
			  "'nvidia-smi --query-gpu=compute_cap --format=csv', and give that number",
			  typed, buffer_text(&nearest));
}

static int compare_gpus(const void *a, const void *b)
{
	return COMPARE(((const struct gpu *)a)->sm, ((const struct gpu *)b)->sm);
}

bool gpu_look_up(const char *typed, gpu_list *gpus, struct error *error)
{
	AUTO_BUFFER plain = {0};
	AUTO_FREE gpu_list models = {0};
	AUTO_FREE gpu_list found = {0};
	struct gpu numbered = {0};
	arch_text_normalise(typed, &plain);
	struct bytes text = text_trim(buffer_view(&plain));
	if (parse_number(text, &numbered.sm))
		return vector_add(gpus, numbered) || fail_memory(error);

	// A line of nvidia-smi -L: "GPU 0: NAME (UUID: ...)".
	text = bytes_slice(text, 0, bytes_find(text, LITERAL("(uuid")));
	// A board number, as in "A100-PG509-200".
	text = bytes_slice(text, 0, bytes_find(text, LITERAL("-pg")));
	if (bytes_until(text, ':').size < text.size)
		bytes_split(&text, ':');
	struct key key = key_of(text);
	gpu_list_models(&models);
	find_by_name(&models, key.text, &found);
	if (!found.count)
		return fail_unknown(typed, key.text, &models, error);
	vector_sort(&found, compare_gpus);
	vector_each (gpu, &found)
		vector_add(gpus, *gpu);
	return true;
}

bool gpu_has_arm_host(const struct gpu *gpu)
{
	static const char *const words[] = {"Jetson", "Tegra", "Orin",	"Thor",	 "Xavier",
					    "GH200",  "GB10",  "GB200", "GB300", "DGX Spark"};
	array_each (word, words)
		if (strstr(gpu->name, *word))
			return true;
	return false;
}
