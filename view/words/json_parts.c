// The pieces that the JSON of several commands has in common.
#include "fatbin/codec.h"
#include "fatbin/cubin.h"
#include "known/cuda_releases.h"
#include "view/out/json.h"
#include "view/words/problems.h"

void json_file(struct json *json, const struct host_file *file)
{
	json_object(json, NULL);
	json_file_keys(json, file);
}

void json_file_keys(struct json *json, const struct host_file *file)
{
	AUTO_BUFFER text = {0};
	json_string(json, "path", file->node->path);
	json_bool(json, "complete", !file->problems.count);
	json_each (json, "problems", problem, &file->problems)
		json_string(json, NULL, problem_text(problem, &text));
}

static void write_problem_details(struct json *json, const struct host_file *file)
{
	vector_each (problem, &file->problems) {
		json_row(json, NULL);
		json_string(json, "path", file->node->path);
		json_string(json, "kind", problem_kind_name(problem->kind));
		json_optional(json, "offset", problem->offset != NO_OFFSET, problem->offset);
		json_string(json, "section", problem->section);
		json_string(json, "message", problem->message);
		json_bool(json, "warning", problem->is_warning);
		json_close(json);
	}
}

static void write_error(struct json *json, enum error_kind kind, const char *message)
{
	json_row(json, "error");
	json_string(json, "kind", problem_kind_name(kind));
	json_string(json, "message", message);
	json_close(json);
}

static void write_first_error(struct json *json, const model_list *models)
{
	AUTO_BUFFER cause = {0};
	const struct error *failure = &json->out->failure;
	if (failure->kind) {
		write_error(json, failure->kind, failure->message);
		return;
	}
	vector_each (model, models)
		vector_each (file, &(*model)->files)
			vector_each (problem, &file->problems) {
				if (problem->is_warning)
					continue;
				AUTO_FREE char *text = string_printf("%s: %s", file->node->path,
								     problem_text(problem, &cause));
				write_error(json, problem->kind, text);
				return;
			}
}

void json_failure(struct output *out)
{
	struct json json = json_start(out);
	write_first_error(&json, &(model_list){0});
	json_bool(&json, "complete", false);
	json_close(&json);
	output_raw(out, LITERAL("\n"));
}

void json_finish_all(struct json *json, const model_list *models)
{
	AUTO_BUFFER cause = {0};
	AUTO_BUFFER text = {0};
	bool is_complete = true;
	json_each (json, "problems", model, models)
		vector_each (file, &(*model)->files)
			vector_each (problem, &file->problems) {
				text.size = 0;
				buffer_printf(&text, "%s: %s", file->node->path,
					      problem_text(problem, &cause));
				json_bytes(json, NULL, buffer_view(&text));
				is_complete = false;
			}
	json_each (json, "problem_details", model, models)
		vector_each (file, &(*model)->files)
			write_problem_details(json, file);
	write_first_error(json, models);
	json_bool(json, "complete", is_complete);
	json_close(json);
	output_raw(json->out, LITERAL("\n"));
}

void json_finish(struct json *json, const struct model *model)
{
	json_finish_all(json, &(model_list){&model, model != NULL, 0});
}

void json_driver(struct json *json, const char *key, unsigned cuda)
{
	char cuda_key[64];
	unsigned branch = cuda ? branch_of_cuda(cuda) : 0;
	snprintf(cuda_key, sizeof(cuda_key), "%s_cuda", key);
	json_optional(json, key, branch, branch);
	json_version(json, cuda_key, cuda);
}

void json_coverage(struct json *json, const struct coverage *coverage)
{
	json_number(json, "containers", coverage->containers);
	json_number(json, "stray_containers", coverage->by_placement[PLACED_IN_DATA]);
	json_number(json, "loose_cubins", coverage->by_placement[PLACED_BARE]);
	json_number(json, "relocatable_containers", coverage->by_placement[PLACED_RELOCATABLE]);
	json_number(json, "opaque_entries", coverage->obfuscated_entries);
	json_number(json, "stored_bytes", coverage->stored_bytes);
	json_number(json, "decoded_bytes", coverage->decoded_bytes);
	json_version(json, "ptx_isa", coverage->isa.newest);
	json_short_array(json, "compression");
	for (enum codec codec = 0; codec < CODEC_COUNT; codec++)
		if (coverage->codecs[codec])
			json_string(json, NULL, codec_name(codec));
	json_close(json);

	json_each (json, "targets", row, &coverage->targets) {
		json_row(json, NULL);
		json_string(json, "target", target_name(row->target).text);
		json_string(json, "kind", kind_of(row->target.kind)->name);
		json_number(json, "containers", row->containers);
		json_number(json, "entries", row->entries);
		if (row->relinked)
			json_number(json, "relinked_containers", row->relinked);
		json_number(json, "stored_bytes", row->stored_bytes);
		json_number(json, "decoded_bytes", row->decoded_bytes);
		json_close(json);
	}
}

void json_resources(struct json *json, const struct kernel *kernel, struct target target)
{
	struct kernel none = {0};
	bool in_cubin = kernel && target.kind == KIND_CUBIN;
	const struct kernel *shown = kernel ? kernel : &none;
	json_optional(json, "registers", in_cubin, shown->registers);
	json_optional(json, "shared_bytes", in_cubin, shown->shared_bytes);
	json_optional(json, "stack_bytes", in_cubin && shown->stack_bytes != STACK_UNKNOWN,
		      shown->stack_bytes);
	json_optional(json, "spill_instructions", in_cubin && shown->marks.spills != SPILLS_UNKNOWN,
		      shown->marks.spills);
	json_optional(json, "constant_bytes", in_cubin, shown->constant_bytes);
	json_optional(json, "code_bytes", kernel, shown->code_bytes);
}
