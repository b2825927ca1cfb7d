#include "cmd/check.h"
#include "view/json.h"
#include "view/names.h"

static void write_kernels(struct json *json, struct check *check, const struct file_verdict *result)
{
	AUTO_FREE name_list names = {0};
	AUTO_DEMANGLER demangler = {.session = check->session};
	if (result->verdict == VERDICT_PARTIAL && !check->is_survey)
		advice_lacking_kernels(&check->inventory, result, &names);
	json_array(json, "missing_kernels");
	vector_each (name, &names)
		json_string(json, NULL, demangled(&demangler, *name));
	json_close(json);
}

static void write_result(struct json *json, struct check *check, const struct ruling *ruling,
			 const struct file_verdict *result)
{
	AUTO(string_list_release) string_list reasons = {0};
	AUTO_BUFFER cure = {0};
	advice_reasons(ruling, result, &reasons);
	advice_cure(ruling, result, &cure);
	json_object(json, NULL);
	json_string(json, "path", result->file->path);
	json_string(json, "distribution", check_owner(check, result->file));
	json_string(json, "gpu", capability_name(ruling->platform.sm).text);
	json_string(json, "verdict", verdict_name(result->verdict));
	json_bool(json, "has_say", result->has_say);
	json_number(json, "native", result->native);
	json_number(json, "jit", result->jit);
	json_number(json, "doubtful", result->doubtful);
	json_number(json, "missing", result->lacking.count);
	json_number(json, "specialised", result->specialised);
	json_array(json, "reasons");
	vector_each (reason, &reasons)
		json_string(json, NULL, *reason);
	json_close(json);
	json_string(json, "error", advice_error(ruling, result));
	json_string(json, "cure", cure.size ? buffer_text(&cure) : NULL);
	write_kernels(json, check, result);
	json_close(json);
}

static void write_gpu(struct json *json, const struct question *question, size_t meaning)
{
	const struct ruling *ruling = &question->rulings[meaning];
	const char *name = question->meanings.items[meaning].name;
	unsigned needed = ruling->verdict <= VERDICT_PARTIAL ? ruling->cuda_needed : 0;
	unsigned branch = needed ? branch_of_cuda(needed) : 0;
	json_row(json, NULL);
	json_string(json, "asked", question->typed);
	json_string(json, "name", *name ? name : NULL);
	json_string(json, "gpu", capability_name(ruling->platform.sm).text);
	json_string(json, "verdict", verdict_name(ruling->verdict));
	json_optional(json, "oldest_driver", branch, branch);
	json_version(json, "oldest_driver_cuda", needed);
	json_close(json);
}

void check_write_json(struct check *check)
{
	struct json json = json_start(&check->session->out);
	json_string(&json, "verdict", verdict_name(check->verdict));
	json_version(&json, "driver_cuda", check->driver.cuda);
	json_array(&json, "gpus");
	vector_each (question, &check->questions)
		for (size_t i = 0; i < question->meanings.count; i++)
			write_gpu(&json, question, i);
	json_close(&json);

	json_array(&json, "results");
	vector_each (question, &check->questions)
		for (size_t i = 0; i < question->meanings.count; i++)
			vector_each (result, &question->rulings[i].files)
				if (result->has_kernels)
					write_result(&json, check, &question->rulings[i], result);
	json_close(&json);

	json_array(&json, "shadowed");
	vector_each (shadowing, &check->shadowings) {
		json_row(&json, NULL);
		json_string(&json, "name", (*shadowing)->import->name);
		json_string(&json, "imported", (*shadowing)->import->winner);
		json_string(&json, "path", (*shadowing)->import->path);
		json_close(&json);
	}
	json_close(&json);
	json_finish(&json, &check->inventory, 1);
}
