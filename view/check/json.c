#include "view/out/json.h"
#include "view/check/causes.h"
#include "view/check/diagnosis.h"
#include "view/words/reasons.h"

static void write_gpu_key(struct json *json, const struct gpu_check *gpu)
{
	json_string(json, "gpu", capability_name(gpu->answer.platform.sm).text);
}

static void write_result(struct json *json, struct demangler *demangler,
			 const struct gpu_check *gpu, const struct file_verdict *result)
{
	AUTO(string_list_release) string_list reasons = {0};
	AUTO_BUFFER cure = {0};
	diagnosis_list_reasons(&gpu->answer, result, &reasons);
	diagnosis_describe_cure(&gpu->answer, result, &cure);
	json_object(json, NULL);
	json_string(json, "path", result->needs->file->node->path);
	json_string(json, "distribution", distribution_of(result->needs->file));
	write_gpu_key(json, gpu);
	json_string(json, "verdict", verdict_name(result->verdict));
	json_bool(json, "has_say", result->counts);
	json_string(json, "effect", result->counts ? verdict_name(result->effect) : NULL);
	json_number(json, "native", result->native);
	json_number(json, "jit", result->jit);
	json_number(json, "doubtful", result->doubtful);
	json_number(json, "missing", result->diagnosis->lacking);
	json_number(json, "specialised", result->excused);
	json_each (json, "reasons", reason, &reasons)
		json_string(json, NULL, *reason);
	json_string(json, "error", diagnosis_error(result));
	json_string(json, "cure", cure.size ? buffer_text(&cure) : NULL);
	json_each (json, "missing_kernels", name, &result->diagnosis->kernels)
		json_string(json, NULL, demangled(demangler, *name));
	json_close(json);
}

static void write_gpu(struct json *json, const struct gpu_check *gpu)
{
	json_row(json, NULL);
	json_string(json, "asked", gpu->question->typed);
	json_string(json, "name", *gpu->gpu->name ? gpu->gpu->name : NULL);
	write_gpu_key(json, gpu);
	json_string(json, "verdict", verdict_name(gpu->verdict));
	json_driver(json, "oldest_driver", gpu->answer.oldest_driver);
	json_close(json);
}

static void write_build(struct json *json, const struct check *check, const struct gpu_check *gpu,
			size_t row)
{
	const struct build_verdict *build = &gpu->rows[row].worst;
	enum verdict verdict = gpu->rows[row].verdict;
	AUTO_BUFFER reason = {0};
	AUTO_BUFFER required = {0};
	if (!build->has_kernels)
		return;
	if (verdict != VERDICT_NATIVE)
		check_summarise_row(gpu, row, &reason);
	json_row(json, NULL);
	json_string(json, "name", check->rows.items[row].name);
	write_gpu_key(json, gpu);
	json_string(json, "verdict", verdict_name(verdict));
	json_bool(json, "counts", build->counts);
	json_string(json, "path", build->decisive->needs->file->node->path);
	json_string(json, "reason", reason.size ? buffer_text(&reason) : NULL);
	json_driver(json, "oldest_driver", build->oldest_driver);
	dependencies_encode(check->rows.items[row].dependency, &required);
	json_string(json, "requires", required.size ? buffer_text(&required) : NULL);
	json_bool(json, "requires_lacks_gpu", gpu->rows[row].dependency_lacks);
	json_close(json);
}

static void write_exception(struct json *json, const struct gpu_check *gpu,
			    const struct exception *exception)
{
	AUTO_BUFFER reason = {0};
	describe_reason(exception->reason, exception->needs, &reason);
	json_row(json, NULL);
	json_string(json, "path", exception->needs->file->node->path);
	write_gpu_key(json, gpu);
	json_string(json, "kind", reason_name(exception->reason));
	json_string(json, "reason", buffer_text(&reason));
	json_optional(json, "containers", exception->containers, exception->containers);
	json_close(json);
}

static void write_stubs(struct json *json, struct demangler *demangler, const struct gpu_check *gpu,
			const struct file_stubs *found)
{
	vector_each (stub, &found->stubs) {
		json_row(json, NULL);
		json_string(json, "path", found->file->node->path);
		write_gpu_key(json, gpu);
		json_string(json, "kernel", demangled(demangler, stub->name));
		json_string(json, "sign", stub_sign_name(stub->sign));
		json_string(json, "target", target_name(stub->loaded).text);
		json_string(json, "real_target",
			    stub->fuller.kind ? target_name(stub->fuller).text : NULL);
		json_close(json);
	}
}

static void write_all_stubs(struct json *json, struct demangler *demangler,
			    const struct check *check)
{
	bool by_size_only = false;
	json_each (json, "stubs", gpu, &check->gpus)
		vector_each (found, &gpu->stubs) {
			write_stubs(json, demangler, gpu, found);
			by_size_only |= found->by_size_only;
		}
	json_bool(json, "stubs_by_size_only", by_size_only);
}

static void write_shadowings(struct json *json, const struct check *check)
{
	json_each (json, "shadowed", shadowing, &check->shadowings) {
		json_row(json, NULL);
		json_string(json, "name", shadowing->name);
		json_string(json, "imported", shadowing->imported);
		json_string(json, "path", shadowing->path);
		json_close(json);
	}
}

static void write_text(struct json *json, const char *key, struct buffer *text)
{
	json_string(json, key, text->size ? buffer_text(text) : NULL);
}

static void write_cause(struct json *json, const struct check_view *view, const struct cause *cause)
{
	const struct package *package = host_file_package(cause->file);
	AUTO_CAUSE_WORDS words = {0};
	cause_describe(view, cause, &words);
	buffer_printf(&words.headline, ".%s%s", words.why.size ? " " : "", buffer_text(&words.why));
	json_object(json, NULL);
	json_string(json, "kind", cause_kind_name(cause));
	json_string(json, "package",
		    package				? package->project.text
		    : cause->file && cause->file->build ? cause->file->build->name
							: NULL);
	json_short_array(json, "gpus");
	vector_each (gpu, &view->check->gpus) {
		bool is_on = !cause->gpu;
		vector_each (other, &cause->gpus)
			is_on |= *other == gpu;
		if (is_on)
			json_string(json, NULL, capability_name(gpu->answer.platform.sm).text);
	}
	json_close(json);
	json_string(json, "effect", verdict_name(cause->effect));
	json_string(json, "path", cause->file ? cause->file->node->path : NULL);
	write_text(json, "message", &words.headline);
	write_text(json, "error", &words.error);
	write_text(json, "cure", &words.cure);
	write_text(json, "command", &words.command);
	json_close(json);
}

void check_write_json(const struct check_view *view)
{
	const struct check *check = view->check;
	AUTO_DEMANGLER demangler = {.job = &view->screen->demangling};
	struct json json = json_start(&view->screen->out);
	json_string(&json, "verdict", verdict_name(check->verdict));
	json_version(&json, "driver_cuda", check->request->driver.cuda);
	json_each (&json, "gpus", gpu, &check->gpus)
		write_gpu(&json, gpu);

	json_each (&json, "causes", cause, view->causes)
		write_cause(&json, view, cause);

	json_array(&json, "builds");
	for (size_t row = 0; row < check->rows.count; row++)
		vector_each (gpu, &check->gpus)
			write_build(&json, check, gpu, row);
	json_close(&json);

	json_each (&json, "results", gpu, &check->gpus)
		vector_each (result, &gpu->answer.files)
			if (result->diagnosis)
				write_result(&json, &demangler, gpu, result);

	json_each (&json, "exceptions", gpu, &check->gpus)
		vector_each (exception, &gpu->answer.exceptions)
			write_exception(&json, gpu, exception);

	if (check->request->finds_stubs)
		write_all_stubs(&json, &demangler, check);
	write_shadowings(&json, check);
	check_write_environment(&json, check);
	json_finish(&json, check->requirements.model);
}
