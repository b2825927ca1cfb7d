#include "paste/gpu_items.h"

#include "base/text.h"
#include "paste/gpu_names.h"
#include "paste/pasted.h"

static bool is_number(struct bytes text)
{
	uint32_t sm;
	return gpu_parse_number(text, &sm);
}

// "2x T4", "T4 x2", "2 T4" as uniq -c prints it, and the "2. T4" of a numbered list.
static struct bytes without_count(struct bytes name)
{
	enum { FIRST_CAPABILITY = 20 };
	struct bytes rest = name;
	uint64_t count;
	if (bytes_take_number(&rest, &count) &&
	    (shape_take(&rest, " x") || shape_take(&rest, " *") ||
	     (count < FIRST_CAPABILITY && (bytes_take(&rest, " ") || bytes_take(&rest, ". ")))))
		return text_trim(rest);
	for (size_t at = 1; at < name.size; at++)
		if (name.data[at] == ' ' && shape_is_any(bytes_from(name, at), " x #, * #, (x#)"))
			return bytes_slice(name, 0, at);
	return name;
}

// "7.5 8.6", or nothing.
static bool add_numbers(struct bytes text, gpu_mention_list *mentions)
{
	for (struct bytes rest = text; rest.size;)
		if (!is_number(pasted_take_word(&rest, " ")))
			return false;
	while (text.size) {
		struct gpu_mention mention = {.name = pasted_take_word(&text, " ")};
		vector_add(mentions, mention);
	}
	return true;
}

static void add_name(struct bytes name, gpu_mention_list *mentions)
{
	struct bytes remark = name;
	struct gpu_mention mention = {.name = text_trim(bytes_split(&remark, '('))};
	struct bytes stated = bytes_split(&remark, ')');
	if (remark.size || !gpu_parse_number(stated, &mention.sm) || !gpu_is_known(mention.name))
		mention = (struct gpu_mention){.name = name};
	if (!gpu_is_known(mention.name) && gpu_is_known(without_count(mention.name)))
		mention.name = without_count(mention.name);
	if (mention.sm || !add_numbers(name, mentions))
		vector_add(mentions, mention);
}

// Slurm adds the sockets or indices: "gpu:a100:4(S:0-1)".
static struct bytes without_placement(struct bytes item)
{
	size_t at = MIN(shape_find(item, "(s:"), shape_find(item, "(idx:"));
	bool is_last = bytes_until(bytes_from(item, at), ')').size + 1 == bytes_from(item, at).size;
	return is_last ? bytes_slice(item, 0, at) : item;
}

// Python prints a list in square brackets, but lspci's product is in them too.
static struct bytes without_list_marks(struct bytes item)
{
	pasted_skip(&item, " \t[{");
	item = text_trim(item);
	if (bytes_find(item, LITERAL("[")) == NOT_FOUND)
		while (item.size && strchr(" ]}", item.data[item.size - 1]))
			item.size--;
	return item;
}

static bool is_count(struct bytes part)
{
	return part.size <= 3 && shape_is(part, "#");
}

// After any other label a number is something else: "CUDA Version: 12.0".
static bool announces_capability(struct bytes label)
{
	return shape_find(label, "cap") != NOT_FOUND || shape_is_any(label, "cc,sm,arch,gpu,gpu #");
}

// Where lines were joined, the next one's label follows a name: "GPU 0: Tesla K80 GPU 1: T4".
static struct bytes without_index(struct bytes part)
{
	for (size_t at = 0; at < part.size; at++)
		if ((!at || part.data[at - 1] == ' ') &&
		    shape_is_any(bytes_from(part, at), "gpu #,device #"))
			return text_trim(bytes_slice(part, 0, at));
	return part;
}

// A label is one word, such as a host's name, or words that cannot be a GPU's name.
static bool may_name_gpu(struct bytes part)
{
	bool is_one_word = bytes_until(part, ' ').size == part.size;
	if (is_count(part))
		return false;
	return gpu_is_known(part) || (!is_one_word && (shape_find(part, "#") != NOT_FOUND ||
						       shape_find(part, "titan") != NOT_FOUND ||
						       shape_find(part, "jetson") != NOT_FOUND));
}

static struct bytes take_part(struct bytes *rest)
{
	pasted_skip(rest, ":= ");
	struct bytes part = text_trim(pasted_take_word(rest, ":="));
	pasted_skip(rest, ":= ");
	return part;
}

// Colons and equals signs part an item into labels, a name and a count.
bool gpu_item_read(struct bytes item, gpu_mention_list *mentions, struct error *error)
{
	struct bytes whole = without_placement(without_list_marks(item));
	struct bytes rest = whole;
	struct bytes label = {0};
	struct bytes name = take_part(&rest);
	while (rest.size) {
		struct bytes next = take_part(&rest);
		bool ends_in_count = !rest.size && is_count(next) &&
				     !shape_is_any(name, "compute_cap,cc,sm,arch");
		if (ends_in_count && shape_is_any(name, "gpu,gres/gpu,--gpus"))
			return fail_usage(error,
					  "'%.*s' counts GPUs, but does not say of which kind",
					  (int)MIN(whole.size, 60), whole.data);
		if (ends_in_count)
			break;
		if (may_name_gpu(without_index(name)))
			add_name(without_index(name), mentions);
		label = name;
		name = next;
	}
	if (label.size && shape_is(name, "#.#") && !announces_capability(label) &&
	    !gpu_is_known(label))
		return gpu_fail_unknown(whole, error);
	if (name.size)
		add_name(name, mentions);
	return true;
}
