#include "view/gpu_changes.h"

// GPU_OTHERWISE is left out: neither build serves those.
static const struct {
	enum gpu_change change;
	const char *label, *key;
} shown[] = {
	{GPU_LOST, "GPUs lost:     ", "lost"},
	{GPU_GAINED, "GPUs gained:   ", "gained"},
	{GPU_NOW_JIT, "Native to JIT: ", "now_jit"},
	{GPU_NOW_NATIVE, "JIT to native: ", "now_native"},
};

bool print_gpu_changes(struct output *out, const struct gpu_changes *changes)
{
	bool any = false;
	array_each (row, shown) {
		AUTO_BUFFER text = {0};
		gpu_changes_describe(changes, row->change, &text);
		if (text.size)
			print_labelled(out, row->label, buffer_text(&text));
		any |= text.size > 0;
	}
	return any;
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
}
