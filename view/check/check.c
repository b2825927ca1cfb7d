#include "view/check/check.h"

#include "view/words/reasons.h"

void check_describe_gpu(const struct gpu_check *gpu, struct buffer *into)
{
	const struct architecture *architecture = architecture_of(gpu->answer.platform.sm);
	struct target_name number = capability_name(gpu->answer.platform.sm);
	if (*gpu->gpu->name)
		buffer_printf(into, "%s (%s)", gpu->gpu->name, number.text);
	else
		buffer_printf(into, "%s (%s)", number.text,
			      architecture ? architecture->generation : "not in our tables");
}

void check_describe_driver(const struct driver *driver, struct buffer *into)
{
	if (driver->number)
		buffer_printf(into, "driver %u", driver->number);
	else
		buffer_printf(into, "the driver for CUDA %s", version_name(driver->cuda).text);
}

static void print_overview(const struct check_view *view, bool has_code)
{
	const struct check *check = view->check;
	if (has_code) {
		(check->request->for_each ? check_print_each : check_print_survey)(view);
		check_print_outside(view);
	}
	if (has_code && check->on_any_gpu)
		print_blank_line(&view->screen->out);
	check_print_causes(view, has_code);
	if (view->chose_python && (has_code || view->causes->count))
		print_labelled(&view->screen->out, "Python:", view->python);
	if (view->verbose) {
		check_print_faults(view, NULL);
		check_print_environment_notes(view, NULL);
	}
}

void check_show(const struct check_view *view)
{
	const struct check *check = view->check;
	bool has_code = model_has_device_code(check->requirements.model);
	bool is_overview = check->request->for_each || check->request->is_survey || !has_code;
	if (screen_wants_json(view->screen)) {
		check_write_json(view);
		return;
	}
	if (is_overview)
		print_overview(view, has_code);
	else
		check_print_answer(view);
	if (view->plain_folder)
		print_labelled_format(&view->screen->out, "Note:",
				      "%s was read as plain files. To follow its imports too, give "
				      "it to --python.",
				      view->plain_folder);
	for (size_t i = 0; view->verbose && !is_overview && i < check->gpus.count; i++)
		check_print_detail(view, &check->gpus.items[i]);
	vector_each (shadowing, &check->shadowings)
		if (view->verbose || (is_overview && (has_code || !view->causes->count)))
			check_print_shadowing(view, shadowing);
	if (view->verbose)
		check_print_loading(view);
	if (has_code && view->verbose)
		print_requirements(&view->screen->out, &check->requirements);
}
