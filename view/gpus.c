#include "view/gpus.h"

#include "view/out/json.h"
#include "view/out/table.h"
#include "view/words/words.h"

static void print_gpus(struct output *out, const gpu_list *gpus, bool named)
{
	AUTO_TABLE table = table_start(out, 0);
	AUTO_BUFFER text = {0};
	table_columns(&table, RIGHT, "CC");
	table_columns(&table, LEFT, "TARGET", "GENERATION", "BUILD WITH", "LAST DRIVER",
		      named ? "GPU" : "FOR EXAMPLE");
	vector_each (gpu, gpus) {
		const struct architecture *architecture = architecture_of(gpu->sm);
		text.size = 0;
		if (architecture)
			describe_toolkits_of(architecture, &text);
		else
			buffer_printf(&text, "a CUDA toolkit that knows sm_%u", (unsigned)gpu->sm);
		table_text(&table, BOLD, capability_name(gpu->sm).text);
		table_text(&table, PLAIN,
			   target_name((struct target){gpu->sm, KIND_CUBIN, 0}).text);
		table_text(&table, PLAIN,
			   architecture ? architecture->generation : "not in our tables");
		table_text(&table, PLAIN, buffer_text(&text));
		table_text(&table, PLAIN,
			   architecture && architecture->last_driver &&
					   !architecture_is_tegra(architecture->sm)
				   ? driver_name(architecture->last_driver).text
				   : "-");
		table_text(&table, PLAIN,
			   *gpu->name || !architecture ? gpu->name : architecture->example);
	}
}

static void write_gpus(struct output *out, const gpu_list *gpus)
{
	struct json json = json_start(out);
	json_each (&json, "gpus", gpu, gpus) {
		const struct architecture *known = architecture_of(gpu->sm);
		struct architecture facts = known ? *known : (struct architecture){0};
		json_row(&json, NULL);
		json_string(&json, "name", *gpu->name ? gpu->name : NULL);
		json_string(&json, "gpu", capability_name(gpu->sm).text);
		json_string(&json, "target",
			    target_name((struct target){gpu->sm, KIND_CUBIN, 0}).text);
		json_string(&json, "generation", facts.generation);
		json_bool(&json, "tegra", facts.machines == JETSON);
		json_version(&json, "first_toolkit", facts.first_toolkit);
		json_version(&json, "last_toolkit", facts.last_toolkit);
		json_optional(&json, "last_driver", facts.last_driver && facts.machines != JETSON,
			      branch_of_cuda(facts.last_driver));
		json_close(&json);
	}
	json_finish(&json, NULL);
}

void gpus_show(struct screen *screen, const gpu_list *gpus)
{
	if (screen_wants_json(screen))
		write_gpus(&screen->out, gpus);
	else
		print_gpus(&screen->out, gpus, gpus->count && *gpus->items[0].name);
}

void note_cuda_versions(struct screen *screen, const question_list *questions)
{
	vector_each (question, questions)
		if (question->looks_like_cuda_version)
			screen_note(screen,
				    "%s looks like a CUDA version: no known GPU has that compute "
				    "capability. To see yours: nvidia-smi --query-gpu=compute_cap "
				    "--format=csv",
				    question->typed);
}
