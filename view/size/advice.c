// Each saving in words: what to change, what that gives, and its price.
#include "view/out/units.h"
#include "view/size/size.h"

static const struct {
	const char *name, *flags, *price;
} words[ADVICE_KINDS] = {
	[ADVICE_COMPRESS] = {"compress", "-Xfatbin=-compress-all --compress-mode=balance",
			     "Code is decompressed as it loads."},
	[ADVICE_ZSTD] = {"zstd", "--compress-mode=balance", "Code decompresses more slowly."},
	[ADVICE_NO_DEBUG] = {"no-debug", NULL, "Profilers and debuggers lose the source lines."},
	[ADVICE_FEWER_TARGETS] = {"fewer-targets", NULL,
				  "No GPU is lost or moves to the JIT, but some run code that was "
				  "built for an older one: it may be slower, or lack kernels that "
				  "test __CUDA_ARCH__."},
};

static void describe_action(const struct advice *advice, const struct saving *saving,
			    struct buffer *into)
{
	if (saving->kind == ADVICE_COMPRESS) {
		buffer_printf(into, "Compress the %s of entries that are not",
			      as_size(saving->concerned.stored).text);
	} else if (saving->kind == ADVICE_ZSTD) {
		buffer_printf(into, "Use zstd for the %s that LZ4 compresses",
			      as_size(saving->concerned.stored).text);
	} else if (saving->kind == ADVICE_NO_DEBUG) {
		buffer_add(into, "Leave out debug information");
	} else {
		AUTO_BUFFER names = {0};
		// With commas, as --drop takes them.
		vector_each (target, &advice->trim.targets)
			buffer_join(&names, ",", "%s", target_name(*target).text);
		buffer_printf(into, "Drop %s, whose GPUs other targets serve", buffer_text(&names));
	}
}

static void describe_means(const struct saving *saving, struct buffer *into)
{
	if (words[saving->kind].flags)
		buffer_printf(into, "nvcc %s, from CUDA 12.8 on.", words[saving->kind].flags);
	else if (saving->kind == ADVICE_NO_DEBUG)
		buffer_add(into, "Build without -G and -lineinfo.");
	else
		buffer_add(into, "Take them out of the build's list of targets.");
	if (saving->kind == ADVICE_COMPRESS)
		buffer_add(into, " An older nvcc takes the first flag alone, and uses LZ4, which "
				 "saves less.");
}

static void describe_price(const struct saving *saving, struct buffer *into)
{
	if (words[saving->kind].flags)
		buffer_printf(into, "zstd needs driver %s. ", driver_name(ZSTD_NEEDS_CUDA).text);
	buffer_add(into, words[saving->kind].price);
}

static void describe_saving(const struct saving *saving, bool is_packed, struct buffer *into)
{
	const char *about = saving->kind == ADVICE_FEWER_TARGETS ? "" : "about ";
	struct phrase stored = as_size(saving->stored);
	if (!is_packed)
		buffer_printf(into, "%s%s", about, stored.text);
	else if (saving->packed >= 0)
		buffer_printf(into, "about %s in the package, and %s%s unpacked",
			      as_size((uint64_t)saving->packed).text, about, stored.text);
	else
		buffer_printf(into, "%s%s unpacked, but the package grows by about %s", about,
			      stored.text, as_size((uint64_t)-saving->packed).text);
	buffer_add(into, saving->is_sampled ? ", measured on a sample." : ".");
}

struct sentences {
	struct buffer action, saves, means, price;
};

static void sentences_release(struct sentences *sentences)
{
	buffer_release(&sentences->action);
	buffer_release(&sentences->saves);
	buffer_release(&sentences->means);
	buffer_release(&sentences->price);
}

static struct sentences describe(const struct advice *advice, const struct saving *saving,
				 bool is_packed)
{
	struct sentences sentences = {0};
	describe_action(advice, saving, &sentences.action);
	describe_saving(saving, is_packed, &sentences.saves);
	describe_means(saving, &sentences.means);
	describe_price(saving, &sentences.price);
	return sentences;
}

void print_advice(const struct size_view *view)
{
	struct output *out = &view->screen->out;
	const struct advice *advice = view->advice;
	bool is_packed = view->sizes->is_packed;
	vector_each (saving, &advice->savings) {
		AUTO(sentences_release) struct sentences text = describe(advice, saving, is_packed);
		print_blank_line(out);
		print_line(out, BOLD, "%s.", buffer_text(&text.action));
		print_labelled(out, "Saves:", buffer_text(&text.saves));
		print_labelled(out, "How:", buffer_text(&text.means));
		struct prune_request request = {.compresses = words[saving->kind].flags};
		if (saving->kind == ADVICE_FEWER_TARGETS)
			request.dropped = advice->trim.targets;
		if (view->can_prune && !view->limit)
			print_prune_command(out, "Or now:", view->model, &request);
		print_labelled(out, "Price:", buffer_text(&text.price));
	}
}

void write_advice(struct json *json, const struct advice *advice, bool is_packed)
{
	json_each (json, "advice", saving, &advice->savings) {
		AUTO(sentences_release) struct sentences text = describe(advice, saving, is_packed);
		json_object(json, NULL);
		json_string(json, "kind", words[saving->kind].name);
		json_string(json, "action", buffer_text(&text.action));
		json_string(json, "how", buffer_text(&text.means));
		json_string(json, "price", buffer_text(&text.price));
		if (saving->kind == ADVICE_FEWER_TARGETS)
			json_targets(json, "targets", &advice->trim.targets);
		json_number(json, "stored_bytes", saving->stored);
		if (is_packed)
			json_signed(json, "packed_bytes", saving->packed);
		else
			json_null(json, "packed_bytes");
		json_bool(json, "sampled", saving->is_sampled);
		json_close(json);
	}
}
