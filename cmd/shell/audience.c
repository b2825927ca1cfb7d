#include "cmd/shell/audience.h"

#include <stdio.h>

#include "base/file.h"
#include "paste/driver_text.h"
#include "scan/environment/environments.h"
#include "view/gpus.h"

// Without quotes, the shell makes operands of all but the first word of a name.
static bool explain_if_unquoted(const char *typed, const word_list *operands, struct error *error)
{
	enum { MOST_OPERANDS = 8 };
	size_t count = MIN(operands->count, MOST_OPERANDS);
	for (size_t first = 0; first < count; first++) {
		AUTO_BUFFER name = {0};
		bool is_explained = false;
		buffer_add(&name, typed);
		for (size_t i = first; i < count; i++) {
			AUTO(questions_release) question_list found = {0};
			struct error ignored;
			buffer_printf(&name, " %s", operands->items[i]);
			if (file_exists(operands->items[i]))
				break;
			if (!questions_parse(buffer_text(&name), &found, &ignored))
				continue;
			is_explained = true;
			fail_usage(error, "a name with spaces needs quotes: --gpu \"%s\"",
				   buffer_text(&name));
		}
		if (is_explained)
			break;
	}
	return false;
}

static bool parse(const struct audience_options *options, const word_list *operands,
		  struct check_request *request, struct error *error)
{
	if (options->driver && !driver_parse(options->driver, &request->driver, error))
		return false;
	vector_each (typed, &options->gpus) {
		request->is_survey = questions_want_all(*typed);
		if (request->is_survey && options->gpus.count > 1)
			return fail_usage(error, "--gpu all cannot be mixed with other GPUs");
		if (!request->is_survey && !questions_parse(*typed, &request->questions, error))
			return explain_if_unquoted(*typed, operands, error);
	}
	return true;
}

bool audience_parse(struct session *session, const struct audience_options *options,
		    struct audience *audience)
{
	struct error error;
	audience->request.rules = session->shared.rules;
	if (!parse(options, &session->operands, &audience->request, &error)) {
		session_misuse(session, "%s", error.message);
		return false;
	}
	note_cuda_versions(&session->screen, &audience->request.questions);
	return true;
}

static void ask_about_this_machine(struct audience *audience)
{
	struct check_request *request = &audience->request;
	struct devices *devices = &audience->devices;
	bool found = devices_query(devices, &audience->no_gpu);
	audience->machine =
		(struct machine){.driver_path = *devices->file.path ? devices->file.path : NULL,
				 .trouble = devices->file.fails ? audience->no_gpu.message : NULL,
				 .jit = jit_settings_here()};
	vector_each (device, &devices->all) {
		struct gpu gpu = {.sm = device->sm};
		snprintf(gpu.name, sizeof(gpu.name), "%s", device->name);
		questions_add(&request->questions, gpu);
		audience->machine.has_usable_gpu |= !device->is_prohibited;
		if (device->is_prohibited)
			audience->machine.prohibited = device->name;
	}
	request->machine = &audience->machine;
	request->is_survey = request->has_no_gpu = !found;
	if (!request->driver.cuda)
		request->driver.cuda = devices->cuda;
}

void audience_complete(const struct audience_options *options, struct audience *audience)
{
	if (!options->gpus.count)
		ask_about_this_machine(audience);
	if (audience->request.is_survey)
		questions_add_generations(&audience->request.questions);
}

bool audience_settle(struct session *session, const struct audience_options *options,
		     struct audience *audience)
{
	if (!audience_parse(session, options, audience))
		return false;
	audience_complete(options, audience);
	if (audience->request.has_no_gpu)
		session_misuse(session, "no GPU to ask: %s; name one with --gpu",
			       audience->no_gpu.message);
	else if (audience->request.is_survey)
		session_misuse(session, "name the GPUs; 'all' is only for check");
	return !audience->request.is_survey;
}

// Most GPUs may be in either kind of machine, and nearly all are in the first.
enum cpu audience_host_cpu(const struct audience *audience)
{
	const struct check_request *request = &audience->request;
	bool has[2] = {false, false};
	if (request->is_survey)
		return CPU_NONE;
	if (request->machine)
		return OWN_CPU;
	vector_each (question, &request->questions)
		vector_each (gpu, &question->meanings)
			has[gpu_has_arm_host(gpu) || architecture_is_tegra(gpu->sm)] = true;
	return has[0] == has[1] ? CPU_NONE : has[0] ? CPU_X86_64 : CPU_AARCH64;
}

void audience_choose_platform(const struct audience *audience, struct index_options *options)
{
	if (!options->platform && OWN_CPU != CPU_AARCH64 &&
	    audience_host_cpu(audience) == CPU_AARCH64)
		options->platform = "aarch64";
}

void audience_release(struct audience *audience)
{
	free(audience->devices.all.items);
	questions_release(&audience->request.questions);
}

bool audience_one_platform(struct session *session, const struct audience_options *options,
			   struct platform *platform)
{
	AUTO(audience_release) struct audience audience = {0};
	bool is_one = options->gpus.count || !options->driver;
	if (!audience_parse(session, options, &audience))
		return false;
	vector_each (question, &audience.request.questions)
		vector_each (gpu, &question->meanings) {
			is_one &= !platform->sm || platform->sm == gpu->sm;
			*platform =
				(struct platform){.sm = gpu->sm, .driver = audience.request.driver};
		}
	if (is_one && (platform->sm || !options->gpus.count))
		return true;
	session_misuse(session, "name one kind of GPU with --gpu, such as 8.6");
	return false;
}
