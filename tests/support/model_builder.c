#include "tests/support/model_builder.h"

#include "base/text.h"
#include "tests/support/test.h"

static const struct node *package_of(struct model *model, const char *place)
{
	AUTO_FREE char *name = string_from(bytes_until(bytes_of(place), '/'));
	if (!strchr(place, '/'))
		return NULL;
	vector_each (node, &model->nodes)
		if ((*node)->kind == NODE_PYTHON_PACKAGE && text_equal((*node)->name, name))
			return *node;
	return node_add(&model->nodes, model->operands.items->node, NODE_PYTHON_PACKAGE, name);
}

static void add_container(struct host_file *file, struct bytes words)
{
	struct container container = {
		.has_kernel = FACT_YES, .is_nvidias = FACT_NO, .is_linked = FACT_NO};
	while (words.size) {
		struct bytes word = bytes_split(&words, ' ');
		struct entry entry = {.major = 7, .stored_bytes = 100, .decoded_bytes = 100};
		if (bytes_take(&word, "empty"))
			container.has_kernel = FACT_NO;
		else if (bytes_take(&word, "unknown"))
			container.has_kernel = container.is_nvidias = FACT_UNKNOWN;
		else if (bytes_take(&word, "nvidia"))
			container.is_nvidias = FACT_YES;
		else if (bytes_take(&word, "input"))
			container.placement = PLACED_RELOCATABLE;
		else if (bytes_take(&word, "linked"))
			container.is_linked = FACT_YES;
		else if (target_parse(word, &entry.target) && vector_add(&file->entries, entry))
			container.entry_count++;
		else
			fail_msg("'%.*s' is no target", (int)word.size, word.data);
	}
	assert_true(host_file_add_container(file, container, LITERAL("")));
}

struct host_file *build_file(struct model *model, const char *place, const char *containers)
{
	if (!model->operands.count)
		assert_true(vector_add(&model->operands,
				       (struct operand){.node = node_add(&model->nodes, NULL,
									 NODE_OPERAND, "built")}));
	model->knows_builds = model->knows_toolkits = true;
	struct host_file file = {
		.node = node_add(&model->nodes, model->operands.items->node, NODE_FILE, place),
		.format = BINARY_ELF,
		.cpu = CPU_X86_64,
		.build = package_of(model, place),
		.place = string_from(bytes_of(place))};
	for (struct bytes rest = bytes_of(containers); rest.size;) {
		struct bytes words = text_trim(bytes_split(&rest, ','));
		uint64_t count = 1;
		if (is_digit(bytes_u8(words, 0)))
			assert_true(bytes_take_number(&words, &count) && bytes_take(&words, "* "));
		while (count--)
			add_container(&file, words);
	}
	assert_true(vector_add(&model->files, file));
	return vector_last(&model->files);
}

void assert_wants_nothing(struct wants *wants)
{
	assert_int_equal(wants->all.count, 0);
	free(wants->all.items);
}
