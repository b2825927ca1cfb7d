// The report's libraries with their targets, and its tree of bytes.
#include "fatbin/kernel_name.h"
#include "view/report/report.h"
#include "view/words/short_names.h"
#include "view/words/words.h"

#define MOST_LIBRARIES 200

static void write_library(struct json *json, const char *key, const char *name,
			  const struct coverage *coverage)
{
	AUTO_BUFFER codecs = {0};
	coverage_describe_codecs(coverage, &codecs);
	json_row(json, key);
	json_string(json, "name", name);
	json_string(json, "codecs", buffer_text(&codecs));
	json_version(json, "toolkit", coverage->toolkit.newest);
	json_coverage(json, coverage);
	json_close(json);
}

// `names` has one for each of the model's files.
static void write_libraries(struct json *json, const struct model *model,
			    const struct size_tree *tree, const word_list *names)
{
	write_library(json, "all", "All libraries", &tree->all);
	json_number(json, "library_count", tree->libraries.count + (tree->cubins.containers > 0));
	json_array(json, "libraries");
	if (tree->cubins.containers)
		write_library(json, NULL, BARE_CUBINS_LABEL, &tree->cubins);
	for (size_t i = 0; i < MIN(tree->libraries.count, MOST_LIBRARIES); i++) {
		const struct host_file *file = tree->libraries.items[i];
		AUTO_COVERAGE coverage = {0};
		coverage_add(&coverage, file, NULL);
		write_library(json, NULL, names->items[file - model->files.items], &coverage);
	}
	json_close(json);
}

static void write_tree(const struct report *report, struct json *json, const word_list *names)
{
	const struct size_tree *tree = report->tree;
	const struct host_file *files = (*vector_last(report->models))->files.items;
	AUTO_FREE size_t *numbers =
		memory_array(tree->labels.all.count, sizeof(size_t)); // plus one
	size_t width = report->demangler->job->keeps_whole ? SIZE_MAX : tree->label_width;
	AUTO_BUFFER label = {0};
	size_t count = 0;
	if (!numbers)
		return;
	json_object(json, "tree");
	json_bool(json, "is_packed", tree->is_packed);
	json_bool(json, "has_kernels", tree->has_kernels);
	json_number(json, "omitted", tree->omitted);
	json_short_array(json, "labels");
	vector_each (node, &tree->nodes)
		if (!numbers[node->label->number]) {
			numbers[node->label->number] = ++count;
			kernel_name_shorten(name_bytes(node->label), width, &label);
			json_string(json, NULL,
				    node->file ? names->items[node->file - files]
					       : buffer_text(&label));
		}
	json_close(json);
	json_short_array(json, "nodes");
	vector_each (node, &tree->nodes) {
		uint64_t fields[] = {node->parent,	numbers[node->label->number] - 1,
				     node->cost.stored, node->cost.decoded,
				     node->cost.packed, node->omitted,
				     node->is_overhead};
		array_each (field, fields)
			json_number(json, NULL, *field);
	}
	json_close(json);
	json_close(json);
}

void report_write_sizes(const struct report *report, struct json *json)
{
	const struct model *model = *vector_last(report->models);
	AUTO_FREE word_list names = {0};
	vector_each (file, &model->files)
		vector_add(&names, file->node->path);
	if (!names.items || names.count < model->files.count)
		return;
	paths_shorten(&names);
	write_libraries(json, model, report->tree, &names);
	write_tree(report, json, &names);
}
