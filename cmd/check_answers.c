// The answer for named GPUs: a sentence, then the reason, the error and the cure.
#include "base/text.h"
#include "cmd/check.h"
#include "view/names.h"
#include "view/table.h"
#include "view/units.h"

#define FEW_KERNELS 5
#define FEW_LIBRARIES 14

static void describe_gpu(const struct check *check, const struct gpu *gpu,
			 const struct ruling *ruling, struct buffer *into)
{
	const struct architecture *architecture = architecture_of(ruling->platform.sm);
	struct target_name number = capability_name(ruling->platform.sm);
	if (*gpu->name)
		buffer_printf(into, "%s (%s)", gpu->name, number.text);
	else
		buffer_printf(into, "%s (%s)", number.text,
			      architecture ? architecture->generation : "not in our tables");
	if (check->driver.number)
		buffer_printf(into, " with driver %u", check->driver.number);
	else if (check->driver.cuda)
		buffer_printf(into, " with a driver for CUDA %s",
			      version_name(check->driver.cuda).text);
}

static void print_sentence(struct check *check, const struct gpu *gpu, const struct ruling *ruling)
{
	static const struct {
		const char *answer, *before, *after;
	} sentences[] = {
		[VERDICT_NATIVE] = {"Yes:", "will load on", ""},
		[VERDICT_JIT] = {"Yes:", "will load on", ", once the driver has compiled PTX"},
		[VERDICT_UNCERTAIN] = {"Cannot tell:", "may or may not load on", ""},
		[VERDICT_PARTIAL] = {"No:", "has kernels that will not load on", ""},
		[VERDICT_NONE] = {"No:", "will not load on", ""},
	};
	struct output *out = &check->session->out;
	enum verdict verdict = ruling->verdict;
	AUTO_BUFFER where = {0};
	describe_gpu(check, gpu, ruling, &where);
	bool refused_jit = verdict == VERDICT_JIT && check->no_jit;
	print(out, refused_jit ? BAD : verdict_style(verdict), "%s",
	      refused_jit ? "No:" : sentences[verdict].answer);
	if (!ruling->speaking) {
		print_line(out, PLAIN,
			   " this build has no kernels, so none can fail to load on %s.",
			   buffer_text(&where));
		return;
	}
	print(out, PLAIN, " this build %s %s%s.",
	      refused_jit ? "needs the JIT on" : sentences[verdict].before, buffer_text(&where),
	      refused_jit ? "" : sentences[verdict].after);
	print_line(out, DIM, " [%s]", verdict_name(verdict));
}

// Worst first; among equals, the one that the user can rebuild, and then the largest.
static int compare_blame(const void *a, const void *b)
{
	const struct file_verdict *left = *(const struct file_verdict *const *)a;
	const struct file_verdict *right = *(const struct file_verdict *const *)b;
	bool left_is_vendor = left->roles->library.rule == RULE_DISPATCHING;
	bool right_is_vendor = right->roles->library.rule == RULE_DISPATCHING;
	if (left->has_say != right->has_say)
		return COMPARE(right->has_say, left->has_say);
	if (left->verdict != right->verdict)
		return COMPARE(right->verdict, left->verdict);
	if (left_is_vendor != right_is_vendor)
		return COMPARE(left_is_vendor, right_is_vendor);
	return left->file->size != right->file->size ? COMPARE(right->file->size, left->file->size)
						     : COMPARE(left, right);
}

typedef VECTOR(const struct file_verdict *) result_list;

static void print_libraries(struct check *check, const result_list *results)
{
	struct output *out = &check->session->out;
	size_t shown = check->verbose || results->count <= FEW_LIBRARIES ? results->count
									 : FEW_LIBRARIES - 1;
	struct table table = table_start(out, 2);
	table_column(&table, "VERDICT", LEFT);
	table_column(&table, "LIBRARY", LEFT);
	bool has_owner = false;
	for (size_t i = 0; i < shown; i++)
		has_owner |= check_owner(check, results->items[i]->file) != NULL;
	table_column(&table, has_owner ? "FROM" : "", LEFT);
	for (size_t i = 0; i < shown; i++) {
		const struct file_verdict *result = results->items[i];
		const char *owner = check_owner(check, result->file);
		table_text(&table, result->has_say ? verdict_style(result->verdict) : DIM,
			   verdict_name(result->verdict));
		table_text(&table, PLAIN, check_short_path(check, result->file));
		table_cell(&table, DIM, "%s%s%s", owner ? owner : "",
			   owner && !result->has_say ? ", " : "",
			   result->has_say ? "" : "optional");
	}
	table_finish(&table);
	if (shown < results->count)
		print_line(out, DIM, "  and %zu more; -v names them all", results->count - shown);
}

static void print_kernels(struct check *check, const struct file_verdict *result)
{
	struct output *out = &check->session->out;
	AUTO_FREE name_list names = {0};
	AUTO_DEMANGLER demangler = {.session = check->session};
	if (!advice_lacking_kernels(&check->inventory, result, &names)) {
		print_labelled(out, "Kernels:", "their names cannot be read from this input.");
		return;
	}
	size_t shown = check->verbose ? names.count : MIN(names.count, FEW_KERNELS);
	AUTO_FREE char *text = string_printf("%s without an image%s", as_count(names.count).text,
					     shown < names.count ? " (-v names them all):" : ":");
	print_labelled(out, "Kernels:", text ? text : "");
	AUTO_TABLE table = table_start(out, 11);
	table_column(&table, out->format == FORMAT_MARKDOWN ? "KERNEL" : "", LEFT);
	for (size_t i = 0; i < shown; i++)
		table_text(&table, PLAIN,
			   demangled_to_fit(&demangler, names.items[i], table_room(&table)));
}

static void print_explanation(struct check *check, const struct ruling *ruling,
			      const struct file_verdict *result)
{
	struct output *out = &check->session->out;
	AUTO(string_list_release) string_list reasons = {0};
	AUTO_BUFFER text = {0};
	const char *owner = check_owner(check, result->file);
	buffer_printf(&text, "%s%s%s%s", check_short_path(check, result->file), owner ? " (" : "",
		      owner ? owner : "", owner ? ")" : "");
	print_labelled(out, "File:", buffer_text(&text));

	text.size = 0;
	advice_reasons(ruling, result, &reasons);
	vector_each (reason, &reasons) {
		buffer_separate(&text, " ");
		buffer_add(&text, *reason);
	}
	print_labelled(out, "Why:", buffer_text(&text));
	if (result->verdict == VERDICT_PARTIAL)
		print_kernels(check, result);
	if (advice_error(ruling, result))
		print_labelled(out, "Error:", advice_error(ruling, result));
	text.size = 0;
	advice_cure(ruling, result, &text);
	if (text.size)
		print_labelled(out, check_fails(check, result->verdict) ? "Cure:" : "Better:",
			       buffer_text(&text));
}

struct remarks {
	size_t fine, specialised, blocked, optional, relocatable;
	target_list loaded;
};

static void gather_remarks(const struct ruling *ruling, struct remarks *remarks)
{
	vector_each (result, &ruling->files) {
		bool is_fine = result->has_say && result->verdict == VERDICT_NATIVE;
		remarks->fine += is_fine;
		remarks->relocatable += is_fine && result->roles->is_relocatable;
		remarks->specialised += result->specialised;
		remarks->blocked += result->specialised_blocked;
		remarks->optional +=
			result->has_kernels && !result->has_say && !verdict_is_yes(result->verdict);
		if (is_fine && result->loaded.entry)
			target_list_add(&remarks->loaded, result->loaded.entry->target);
	}
}

static void describe_set_aside(const struct remarks *remarks, struct buffer *into)
{
	buffer_add(into, remarks->specialised
				 ? as_many(remarks->specialised, "specialised container").text
				 : "");
	if (remarks->optional)
		buffer_printf(into, "%s%s", remarks->specialised ? " and " : "",
			      as_many(remarks->optional, "optional library").text);
	buffer_add(into,
		   " with no usable image, taken to be for other GPUs; --strict counts them.");
	if (remarks->blocked)
		buffer_printf(into, " A newer driver would load %s of the containers.",
			      as_count(remarks->blocked).text);
}

static void print_remarks(struct check *check, const struct ruling *ruling, size_t explained)
{
	struct output *out = &check->session->out;
	struct remarks remarks = {0};
	AUTO_BUFFER text = {0};
	gather_remarks(ruling, &remarks);
	if (remarks.fine) {
		buffer_printf(&text, "%s ha%s a cubin for this GPU wherever one is needed: ",
			      as_many(remarks.fine, ruling->verdict ? "other file" : "file").text,
			      remarks.fine == 1 ? "s" : "ve");
		target_list_describe(&remarks.loaded, &text);
		buffer_add(&text, ".");
		print_labelled(out, ruling->verdict ? "Also:" : "Why:", buffer_text(&text));
	}
	free(remarks.loaded.items);
	if (remarks.relocatable)
		print_labelled(
			out, "Note:", "Relocatable code must be device-linked before it can load.");
	if (ruling->verdict < VERDICT_NONE &&
	    (remarks.specialised > explained || remarks.optional)) {
		text.size = 0;
		describe_set_aside(&remarks, &text);
		print_labelled(out, "Ignored:", buffer_text(&text));
	}
	if (!check->driver.cuda && ruling->verdict <= VERDICT_PARTIAL && ruling->cuda_needed) {
		text.size = 0;
		advice_drivers(ruling->platform.sm, ruling->cuda_needed, &text);
		print_labelled(out, "Driver:", buffer_text(&text));
	}
}

static void print_ruling(struct check *check, const struct gpu *gpu, const struct ruling *ruling)
{
	struct output *out = &check->session->out;
	AUTO_FREE result_list blamed = {0};
	// A library that merely needs the JIT is no news beside one that fails.
	enum verdict least =
		ruling->verdict > VERDICT_JIT && !check->no_jit ? VERDICT_UNCERTAIN : VERDICT_JIT;
	vector_each (result, &ruling->files)
		if (check->verbose ? result->has_kernels
				   : result->has_say && result->verdict >= least)
			vector_add(&blamed, result);
	vector_sort(&blamed, compare_blame);

	print_sentence(check, gpu, ruling);
	if (blamed.count > 1) {
		print_libraries(check, &blamed);
		print_blank_line(out);
	}
	size_t explained = 0;
	vector_each (result, &blamed) {
		bool is_first = result == blamed.items;
		if (!(*result)->has_say || (*result)->verdict < least ||
		    (!is_first && !check->verbose))
			break;
		if (!is_first)
			print_blank_line(out);
		print_explanation(check, ruling, *result);
		explained += (*result)->specialised;
	}
	print_remarks(check, ruling, explained);
}

void check_print_answers(struct check *check)
{
	struct output *out = &check->session->out;
	vector_each (question, &check->questions) {
		size_t count = question->meanings.count;
		if (question != check->questions.items)
			print_blank_line(out);
		if (count > 1) {
			print(out, BOLD, "'%s' can mean %zu kinds of GPU%s.", question->typed,
			      count,
			      question->verdict == VERDICT_UNCERTAIN
				      ? ", and the answer depends on which"
				      : "");
			print_line(out, DIM, " [%s]", verdict_name(question->verdict));
			print_line(out, PLAIN,
				   "To see yours: nvidia-smi --query-gpu=compute_cap --format=csv");
		}
		for (size_t i = 0; i < count; i++) {
			if (count > 1)
				print_blank_line(out);
			print_ruling(check, &question->meanings.items[i], &question->rulings[i]);
		}
	}
}

void check_print_shadowings(struct check *check)
{
	struct output *out = &check->session->out;
	vector_each (item, &check->shadowings) {
		const struct shadowing *shadowing = *item;
		AUTO_BUFFER text = {0};
		print_blank_line(out);
		print_line(out, DOUBTFUL, "%s is installed twice, and Python imports the first:",
			   shadowing->import->name);
		print_labelled(out, "Imported:", shadowing->import->winner);
		print_labelled(out, "Shadowed:", shadowing->import->path);
		bool has_code = inventory_has_device_code(&shadowing->inventory);
		vector_each (question, &check->questions)
			for (size_t i = 0;
			     has_code && !check->is_survey && i < question->meanings.count; i++) {
				AUTO_RULING ruling = {0};
				judge_rule(&shadowing->judge, question->rulings[i].platform,
					   VERDICT_ONLY, &ruling);
				buffer_printf(&text, "%s%s on %s",
					      text.size ? ", " : "The shadowed copy would be ",
					      verdict_name(ruling.verdict),
					      capability_name(ruling.platform.sm).text);
			}
		if (text.size)
			print_line(out, PLAIN, "  %s. To use it, uninstall the first.",
				   buffer_text(&text));
	}
}
