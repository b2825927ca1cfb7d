// jit's results as JSON.
#include "view/out/json.h"
#include "view/jit/jit.h"

// Null when it is empty, as the buffer is afterwards.
static void write_sentence(struct json *json, const char *key, struct buffer *text)
{
	json_string(json, key, text->size ? buffer_text(text) : NULL);
	text->size = 0;
}

static void write_subject(struct json *json, const struct jit *jit, struct subject subject)
{
	const struct trial_result *result = subject.result;
	AUTO_BUFFER text = {0};
	json_string(json, "target", subject.target.kind ? target_name(subject.target).text : NULL);
	json_version(json, "isa", subject.isa);
	json_string(json, "status", trial_status_name(result->status));
	json_string(json, "cause", jit_cause_name(result->cause));
	jit_explain(jit, subject, &text);
	write_sentence(json, "reason", &text);
	json_string(json, "error", result->error);
	json_string(json, "log", result->log ? result->log : "");
	jit_advise(jit, subject, &text);
	write_sentence(json, "cure", &text);
	json_real(json, "seconds", result->seconds);
}

static void write_result(struct json *json, const struct jit *jit, const struct trial *trial)
{
	enum agreement agreement = trial->agreement;
	json_row(json, NULL);
	json_string(json, "path", trial->file->node->path);
	json_number(json, "container", trial_container_number(trial));
	write_subject(json, jit, jit_subject(trial));
	json_optional(json, "kernels", trial_result_is_success(&trial->result),
		      trial->result.kernels);
	json_optional(json, "linked_inputs", trial->result.linked_inputs,
		      trial->result.linked_inputs);
	json_number(json, "decoded_bytes", trial->bytes);
	json_bool(json, "duplicate", trial->is_duplicate);
	json_string(json, "predicted",
		    jit->options.containers ? jit_prediction_name(trial->prediction.outcome)
					    : NULL);
	if (agreement == NOT_COMPARED)
		json_null(json, "agrees");
	else
		json_bool(json, "agrees", agreement == AGREES);
	json_close(json);
}

static void write_tester(struct json *json, const struct jit *jit)
{
	const struct tester *tester = &jit->pool.tester;
	if (!jit->pool.has_tester) {
		json_null(json, "tester");
		return;
	}
	json_row(json, "tester");
	json_string(json, "gpu", capability_name(tester->device.sm).text);
	json_string(json, "name", jit->options.setup.ptxas ? NULL : tester->device.name);
	json_optional(json, "device", !jit->options.setup.ptxas,
		      (uint64_t)jit->options.setup.device);
	json_string(json, "ptxas", jit->options.setup.ptxas);
	json_string(json, "nvlink", jit->options.setup.nvlink);
	json_version(json, "cuda", tester->cuda);
	json_close(json);
}

static void write_totals(struct json *json, const struct jit *jit)
{
	const struct jit_totals *totals = &jit->totals;
	json_row(json, "counts");
	for (enum trial_status status = 0; status < TRIAL_STATUS_COUNT; status++)
		if (status != TRIAL_RAN)
			json_number(json, trial_status_name(status), totals->by_status[status]);
	json_close(json);
	json_number(json, "disagreements", totals->disagreements);
	json_real(json, "seconds", totals->seconds);
	json_real(json, "startup_seconds", totals->startup_seconds);
	json_version(json, "cuda_needed", totals->cuda_needed);
	if (!totals->by_status[TRIAL_UNSAMPLED]) {
		json_null(json, "sample");
		return;
	}
	json_row(json, "sample");
	json_number(json, "size", jit->sample);
	json_number(json, "of", jit->population);
	json_number(json, "seed", jit->seed);
	json_close(json);
}

static void write_untried(struct json *json, const struct jit *jit)
{
	AUTO_BUFFER text = {0};
	json_each (json, "untried", file, &jit->files) {
		if (!file->untried)
			continue;
		json_row(json, NULL);
		json_string(json, "path", file->file->node->path);
		jit_explain_untried(jit, file, &text);
		write_sentence(json, "reason", &text);
		json_close(json);
	}
}

void jit_write_json(const struct jit_view *view)
{
	const struct jit *jit = view->jit;
	static const char *const stops[] = {[POOL_STOPPED] = "fail_fast",
					    [POOL_INTERRUPTED] = "interrupted",
					    [POOL_BROKEN] = "trouble"};
	struct json json = json_start(&view->screen->out);
	json_bool(&json, "ok", jit->conclusion == CONCLUSION_YES);
	json_string(&json, "mode",
		    jit->options.containers ? "containers"
		    : jit->options.setup.sm ? "offline"
					    : "ptx");
	write_tester(&json, jit);
	json_string(&json, "stopped", stops[jit->pool.stop]);
	json_string(&json, "trouble",
		    jit->pool.stop == POOL_BROKEN ? jit->pool.trouble.message : NULL);
	write_totals(&json, jit);
	json_each (&json, "results", trial, &jit->trials.all)
		if (trial_result_is_result(&trial->result))
			write_result(&json, jit, trial);
	json_each (&json, "probes", probe, &jit->trials.probes)
		if (trial_result_is_result(&probe->result)) {
			json_row(&json, NULL);
			write_subject(&json, jit, jit_probe_subject(probe));
			json_close(&json);
		}
	write_untried(&json, jit);
	json_finish(&json, jit->model);
}
