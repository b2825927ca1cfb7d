#include "analysis/advice.h"
#include "analysis/gpu_names.h"
#include "cmd/session.h"
#include "view/json.h"
#include "view/table.h"

struct settings {
	bool all;
};

static void print_gpus(struct output *out, const gpu_list *gpus, bool named)
{
	AUTO_TABLE table = table_start(out, 0);
	AUTO_BUFFER text = {0};
	table_column(&table, "CC", RIGHT);
	table_column(&table, "TARGET", LEFT);
	table_column(&table, "GENERATION", LEFT);
	table_column(&table, "BUILD WITH", LEFT);
	table_column(&table, "LAST DRIVER", LEFT);
	table_column(&table, named ? "GPU" : "FOR EXAMPLE", LEFT);
	vector_each (gpu, gpus) {
		const struct architecture *architecture = architecture_of(gpu->sm);
		text.size = 0;
		advice_toolkits(gpu->sm, &text);
		table_text(&table, BOLD, capability_name(gpu->sm).text);
		table_text(&table, PLAIN,
			   target_name((struct target){gpu->sm, KIND_CUBIN, 0}).text);
		table_text(&table, PLAIN,
			   architecture ? architecture->generation : "not in our tables");
		table_text(&table, PLAIN, buffer_text(&text));
		table_text(&table, PLAIN,
			   architecture && architecture->last_driver && !architecture->is_tegra
				   ? driver_name(architecture->last_driver).text
				   : "-");
		table_text(&table, PLAIN,
			   *gpu->name || !architecture ? gpu->name : architecture->example);
	}
}

static void write_gpus(struct output *out, const gpu_list *gpus)
{
	struct json json = json_start(out);
	json_array(&json, "gpus");
	vector_each (gpu, gpus) {
		const struct architecture *known = architecture_of(gpu->sm);
		struct architecture facts = known ? *known : (struct architecture){0};
		json_row(&json, NULL);
		json_string(&json, "name", *gpu->name ? gpu->name : NULL);
		json_string(&json, "gpu", capability_name(gpu->sm).text);
		json_string(&json, "target",
			    target_name((struct target){gpu->sm, KIND_CUBIN, 0}).text);
		json_string(&json, "generation", facts.generation);
		json_bool(&json, "tegra", facts.is_tegra);
		json_version(&json, "first_toolkit", facts.first_toolkit);
		json_version(&json, "last_toolkit", facts.last_toolkit);
		json_optional(&json, "last_driver", facts.last_driver && !facts.is_tegra,
			      branch_of_cuda(facts.last_driver));
		json_close(&json);
	}
	json_close(&json);
	json_finish(&json, NULL, 0);
}

static enum status run(struct session *session, void *given)
{
	const struct settings *settings = given;
	AUTO_FREE gpu_list gpus = {0};
	AUTO_BUFFER name = {0};
	struct architectures all = all_architectures();
	struct error error;
	// A name needs no quotes.
	vector_each (word, &session->operands) {
		buffer_separate(&name, " ");
		buffer_add(&name, *word);
	}

	if (session->operands.count) {
		if (!gpu_look_up(buffer_text(&name), &gpus, &error))
			return session_fail(session, "%s", error.message);
	} else if (settings->all) {
		gpu_list_models(&gpus);
	} else {
		vector_each (architecture, &all)
			vector_add(&gpus, (struct gpu){.sm = architecture->sm});
	}
	if (session_wants_json(session))
		write_gpus(&session->out, &gpus);
	else
		print_gpus(&session->out, &gpus, gpus.count && *gpus.items[0].name);
	return STATUS_YES;
}

const struct command gpus_command = {
	.name = "gpus",
	.summary = "look up a GPU's compute capability, toolkits and last driver",
	.usage = "[OPTION]... [NAME]",
	.description =
		"NAME is a product as people or nvidia-smi write it, a generation, or a number.\n"
		"A name with several meanings gives each. Without NAME, lists the capabilities.",
	.examples =
		(const struct example[]){
			{"fatscope gpus RTX 3060", "which target does this card need?"},
			{"fatscope gpus 'GT 730'", "two different chips were sold under this name"},
			{0},
		},
	.options =
		(const struct option[]){
			{"all", 0, OPTION_FLAG, offsetof(struct settings, all), NULL,
			 "list every product that fatscope knows", NULL},
			{0},
		},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_OUTPUT,
	.operands_are_optional = true,
	.run = run,
};
