#include "view/words/gpu_changes.h"

#include "base/text.h"
#include "view/words/few.h"

static const struct {
	enum gpu_change change;
	const char *label, *key;
} shown[] = {
	{GPU_LOST, "GPUs lost:     ", "lost"},
	{GPU_GAINED, "GPUs gained:   ", "gained"},
	{GPU_NOW_JIT, "Native to JIT: ", "now_jit"},
	{GPU_NOW_NATIVE, "JIT to native: ", "now_native"},
};

// "Maxwell (5.0 5.2), Volta (7.0)".
static void describe_gpus(const struct gpu_changes *changes, enum gpu_change change,
			  struct buffer *into)
{
	const char *open = NULL;
	vector_each (sm, &changes->of[change]) {
		const char *generation = architecture_of(*sm)->generation;
		if (open && text_equal(open, generation))
			buffer_add(into, " ");
		else
			buffer_printf(into, "%s%s (", open ? "), " : "", generation);
		buffer_add(into, capability_name(*sm).text);
		open = generation;
	}
	buffer_add(into, open ? ")" : "");
}

static void describe_files(const char *lead, const file_refs *files, struct buffer *into)
{
	AUTO_FEW names = {0};
	vector_each (file, files)
		few_add(&names, (*file)->place);
	if (names.count)
		buffer_printf(into, "%s%s", lead, few_finish(&names));
}

// "525 to 580 on 7.5 8.0; 525 to 570 on 9.0".
static void describe_drivers(const struct gpu_changes *changes, struct buffer *into)
{
	vector_each (change, &changes->drivers) {
		if (change == changes->drivers.items || change->before != change[-1].before ||
		    change->after != change[-1].after) {
			buffer_join(into, "; ", "from %s to %s on",
				    driver_name(change->before).text,
				    driver_name(change->after).text);
		}
		buffer_printf(into, " %s", capability_name(change->sm).text);
	}
}

bool print_gpu_changes(struct output *out, const struct gpu_changes *changes)
{
	AUTO_BUFFER text = {0};
	bool any = changes->drivers.count > 0;
	array_each (row, shown) {
		describe_gpus(changes, row->change, &text);
		if (row->change == GPU_LOST)
			describe_files("; code no longer loads from ", &changes->losers, &text);
		if (row->change == GPU_GAINED)
			describe_files(changes->has_gain_by_target
					       ? ", some only by removing code that failed there: "
					       : ", only by removing code that failed there: ",
				       &changes->obstacles, &text);
		if (text.size)
			print_labelled(out, row->label, buffer_text(&text));
		any |= text.size > 0;
		text.size = 0;
	}
	describe_drivers(changes, &text);
	if (text.size)
		print_labelled(out, "Oldest driver: ", buffer_text(&text));
	return any;
}

static void write_files(struct json *json, const char *key, const file_refs *files)
{
	json_short_array(json, key);
	vector_each (file, files)
		json_string(json, NULL, (*file)->node->path);
	json_close(json);
}

void write_gpu_changes(struct json *json, const struct gpu_changes *changes)
{
	json_object(json, "gpus");
	array_each (row, shown) {
		json_short_array(json, row->key);
		vector_each (sm, &changes->of[row->change])
			json_string(json, NULL, capability_name(*sm).text);
		json_close(json);
	}
	json_close(json);
	write_files(json, "lost_in", &changes->losers);
	write_files(json, "gained_without", &changes->obstacles);
	json_each (json, "drivers", change, &changes->drivers) {
		json_row(json, NULL);
		json_string(json, "gpu", capability_name(change->sm).text);
		json_driver(json, "before", change->before);
		json_driver(json, "after", change->after);
		json_close(json);
	}
}
