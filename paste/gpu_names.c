#include "paste/gpu_names.h"

#include <stdio.h>

#include "base/text.h"
#include "known/gpu_models.h"
#include "known/gpus.h"
#include "paste/arch_list.h"
#include "paste/pasted.h"

#define SUGGESTIONS 3

// Words that nvidia-smi and shops add, and that never change the capability. They are shapes.
static const char *const filler[] = {
	"nvidia,corporation,gpu,tensor,core,lovelace,generation,edition,founders,oem,lhr,oc",
	"laptop,mobile,notebook,embedded,with,max,maxq,q,design,server,workstation,dc,sff",
	"pcie,sxm,sxm#,nvl,nvl#,fhhl,dgxs,cnx,mega,active,ac,lc,sse2,hbm,hbm#,hbm#e,#gb,#gib,gb,#g",
	"mig,me,shared,nvgpu,integrated,developer,kit,engineering,reference",
	"mac,refresh,lite,hash,rate,gddr6,gddr6x,gddr7",
};

static bool is_filler(struct bytes word)
{
	// "3e" of H20-3e, "1c" of a MIG slice and "16q" of a vGPU; but 710A and 2000E are models.
	if (word.size <= 3 && shape_is_any(word, "#a,#b,#c,#e,#q"))
		return true;
	array_each (shapes, filler)
		if (shape_is_any(word, *shapes))
			return true;
	return false;
}

static bool is_alphanumeric(int c)
{
	return is_letter(c) || is_digit(c);
}

// Takes the next run of letters and digits off the front of *rest.
static struct bytes take_word(struct bytes *rest)
{
	size_t length = 0;
	while (rest->size && !is_alphanumeric(rest->data[0]))
		*rest = bytes_from(*rest, 1);
	while (is_alphanumeric(bytes_u8(*rest, length)))
		length++;
	struct bytes word = bytes_slice(*rest, 0, length);
	*rest = bytes_from(*rest, length);
	return word;
}

// The "80" of "A100 80 GB".
static bool is_memory_size(struct bytes word, struct bytes rest)
{
	return word.size <= 3 && shape_is(word, "#") && shape_is_any(take_word(&rest), "gb,gib");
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
	while (name.size) {
		struct bytes word = take_word(&name);
		if (!word.size || is_filler(word) || is_memory_size(word, name))
			continue;
		if (key.words < COUNT_OF(key.starts))
			key.starts[key.words++] = length;
		for (size_t i = 0; i < word.size && length + 1 < sizeof(key.text); i++)
			key.text[length++] = to_lower(word.data[i]);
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

// Rules out nearly every model, at a fraction of the cost of its key.
static bool shares_number(const char *name, const char *wanted)
{
	const char *number = name + strcspn(name, "0123456789(");
	struct bytes digits = bytes_slice(bytes_of(number), 0, strspn(number, "0123456789"));
	return !digits.size || bytes_find(bytes_of(wanted), digits) != NOT_FOUND;
}

static bool model_matches(const char *name, const char *wanted)
{
	if (!shares_number(name, wanted))
		return false;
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
	// GRID's "RTX6000" is the Quadro: later vGPUs are not called GRID.
	if (!found->count && text_starts_with(wanted, "gridrtx")) {
		AUTO_FREE char *quadro = string_printf("quadro%s", wanted + strlen("grid"));
		find_models(models, quadro ? quadro : "", found);
	}
	// And they add a brand that the box does not have: "Tesla A100", "Quadro RTX A4000".
	static const char *const brands[] = {"tesla", "quadro", "grid", "geforce", "hgx", "dgx"};
	array_each (brand, brands)
		if (!found->count && text_starts_with(wanted, *brand))
			find_models(models, wanted + strlen(*brand), found);

	vector_each (architecture, &all_architectures)
		if (architecture->machines != JETSON &&
		    text_equal(key_of(bytes_of(architecture->generation)).text, wanted))
			add_meaning(found, &(struct gpu){.sm = architecture->sm});
}

// A vGPU is "A100D-80C", or on MIG "A100-2-10C": a board, perhaps with letters for its form, and
// a profile.
static void find_virtual(const gpu_list *models, struct bytes name, gpu_list *found)
{
	size_t end = 0;
	while (end < name.size &&
	       !shape_is_any(bytes_from(name, end), "-#a,-#b,-#b4,-#c,-#q,-#-#c,-#-#q,-#-#cme"))
		end++;
	if (end == name.size)
		return;
	struct key board = key_of(bytes_slice(name, 0, end));
	find_by_name(models, board.text, found);
	for (size_t length = strlen(board.text);
	     !found->count && length && strchr("cdlmpx", board.text[length - 1]);) {
		board.text[--length] = '\0';
		find_by_name(models, board.text, found);
	}
}

// Every model whose name goes on from these words.
static void find_longer(const gpu_list *models, const char *wanted, gpu_list *found)
{
	vector_each (model, models)
		for (struct key key = key_of(bytes_of(model->name)); key.words > 1;) {
			key.text[key.starts[--key.words]] = '\0';
			if (ends_key(&key, wanted))
				add_meaning(found, model);
		}
}

// nvidia-smi's table cuts a long name: "Tesla V100-SXM2...". Its last word may be half of one.
static void find_cut_short(const gpu_list *models, struct bytes front, gpu_list *found)
{
	while (front.size && is_alphanumeric(front.data[front.size - 1]))
		front.size--;
	struct key key = key_of(front);
	find_by_name(models, key.text, found);
	if (found->count)
		find_longer(models, key.text, found);
}

// "GA106" alone, or with lspci's product: "GA106M [GeForce RTX 3060 Mobile / Max-Q]". The chip
// decides, for one product's name was used for several.
static void find_by_chip(const gpu_list *models, struct bytes name, gpu_list *found)
{
	enum { CODE_LENGTH = 5 };
	struct bytes chip = pasted_take_word(&name, " [");
	struct gpu gpu = {0};
	for (size_t i = 0; i < gpu_chips_count; i++)
		if (shape_is_any(bytes_slice(chip, 0, CODE_LENGTH), gpu_chips[i].codes))
			gpu.sm = gpu_chips[i].sm;
	bool has_product = shape_take(&name, " [");
	struct bytes product = has_product ? bytes_split(&name, ']') : chip;
	if (!gpu.sm || text_trim(name).size ||
	    !shape_is_any(bytes_from(chip, CODE_LENGTH), " ,m,b,bm,gl,glm,bgl,bglm"))
		return;

	AUTO_FREE gpu_list named = {0};
	snprintf(gpu.name, sizeof(gpu.name), "%.*s", (int)product.size, product.data);
	find_by_name(models, key_of(product).text, &named);
	vector_each (model, &named)
		if (model->sm == gpu.sm)
			gpu = *model;
	vector_add(found, gpu);
}

// Without a board number, as in "A100-PG509-200", or a cluster's gigabytes, as in "a100-80".
static struct bytes without_suffix(struct bytes name)
{
	for (size_t at = 0; at < name.size; at++)
		if (strchr("-_", name.data[at]) &&
		    shape_is_any(bytes_from(name, at + 1), "pg#,pg#-#,16,24,32,40,48,80,94,96"))
			return bytes_slice(name, 0, at);
	return name;
}

static void find_any_way(const gpu_list *models, struct bytes name, gpu_list *found)
{
	size_t cut =
		MIN(bytes_find(name, LITERAL("...")), bytes_find(name, LITERAL("\xe2\x80\xa6")));
	if (cut != NOT_FOUND) {
		if (cut + strlen("...") == name.size)
			find_cut_short(models, bytes_slice(name, 0, cut), found);
		return;
	}
	find_by_name(models, key_of(name).text, found);
	if (!found->count)
		find_by_name(models, key_of(without_suffix(name)).text, found);
	if (!found->count)
		find_virtual(models, name, found);
	if (!found->count)
		find_by_chip(models, name, found);
}

bool gpu_parse_number(struct bytes text, uint32_t *sm)
{
	struct target target;
	char lower[32];
	if (text.size > sizeof(lower))
		return false;
	for (size_t i = 0; i < text.size; i++)
		lower[i] = to_lower(text.data[i]);
	text.data = (const uint8_t *)lower;
	if (!shape_take(&text, "compute capability "))
		shape_take(&text, "cc ");
	struct bytes rest = text;
	if (arch_take_capability(&rest, &target) && !rest.size) {
		*sm = target.sm;
		return true;
	}
	rest = text;
	bool is_marked = bytes_take(&rest, "sm_") || shape_take(&rest, "sm ") ||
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

bool gpu_fail_unknown(struct bytes name, struct error *error)
{
	enum { MOST_QUOTED = 60 };
	AUTO_FREE gpu_list models = {0};
	AUTO_BUFFER nearest = {0};
	struct key key = key_of(name);
	const char *wanted = key.text;
	int quoted = (int)MIN(name.size, MOST_QUOTED);
	if (bytes_find(name, LITERAL("...")) != NOT_FOUND)
		return fail_usage(error,
				  "the name '%.*s' is cut short; 'nvidia-smi -L' prints it whole",
				  quoted, name.data);
	if (shape_is_any(name, "cuda #.#,cuda #,cuda version: #.#,cu#"))
		return fail_usage(
			error, "'%.*s' is a CUDA version, not a GPU; 'nvidia-smi -L' names yours",
			quoted, name.data);
	gpu_list_models(&models);
	AUTO_FREE index_list distances = {0};
	vector_each (model, &models)
		vector_add(&distances, distance_to(wanted, model));
	size_t offered = 0;
	for (size_t distance = 0; distance <= 1 + strlen(wanted) / 3; distance++)
		// Newest first, as that is the likelier.
		for (size_t i = distances.count; i-- && offered < SUGGESTIONS;)
			if (distances.items[i] == distance)
				buffer_printf(&nearest, "%s%s",
					      offered++ ? ", " : "; the nearest names are ",
					      models.items[i].name);
	return fail_usage(error,
			  "unknown GPU '%.*s'%s. To look up its compute capability, run "
			  "'nvidia-smi --query-gpu=compute_cap --format=csv', and give that number",
			  quoted, name.data, buffer_text(&nearest));
}

static int compare_gpus(const void *a, const void *b)
{
	return COMPARE(((const struct gpu *)a)->sm, ((const struct gpu *)b)->sm);
}

bool gpu_find(struct bytes name, gpu_list *meanings)
{
	AUTO_FREE gpu_list models = {0};
	struct gpu numbered = {0};
	name = text_trim(name);
	if (gpu_parse_number(name, &numbered.sm))
		return vector_add(meanings, numbered);
	gpu_list_models(&models);
	find_any_way(&models, name, meanings);
	vector_sort(meanings, compare_gpus);
	return meanings->count;
}

bool gpu_is_known(struct bytes name)
{
	AUTO_FREE gpu_list meanings = {0};
	return gpu_find(name, &meanings);
}

static bool has_any_word(const struct gpu *gpu, const char *words)
{
	// Whole words: the chip GB100 is no GB10.
	for (struct bytes rest = bytes_of(gpu->name); rest.size;)
		if (shape_is_any(take_word(&rest), words))
			return true;
	return false;
}

bool gpu_has_arm_host(const struct gpu *gpu)
{
	return has_any_word(gpu, arm_only_words);
}

bool gpu_is_consumers(const struct gpu *gpu)
{
	return has_any_word(gpu, consumer_words);
}
