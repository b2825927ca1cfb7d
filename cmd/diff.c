#include "cmd/diff.h"

#include "base/text.h"
#include "view/units.h"

#define MOST_BUILDS 26
#define DEFAULT_TOP 5

struct settings {
	word_list fail_on;
	uint64_t top;
	bool with_kernels, verbose;
};

enum condition {
	LOST_GPU,
	DRIVER_FLOOR,
	GROWTH,
	NOW_JIT,
	REMOVED_TARGET,
	REMOVED_KERNEL,
	CONDITIONS
};

struct conditions {
	bool chosen[CONDITIONS];
	double growth_percent;
};

static bool parse_condition(struct bytes word, struct conditions *conditions, struct error *error)
{
	static const char *const names[CONDITIONS] = {"lost-gpu",	"driver-floor",
						      "growth",		"now-jit",
						      "removed-target", "removed-kernel"};
	AUTO_FREE char *text = string_from(text_trim(word));
	if (!text)
		return fail_memory(error);
	for (enum condition i = 0; i < CONDITIONS; i++)
		if (i != GROWTH && text_equal(text, names[i])) {
			conditions->chosen[i] = true;
			return true;
		}
	const char *amount =
		text_starts_with(text, names[GROWTH]) ? text + strlen(names[GROWTH]) : "";
	if ((*amount == '=' || *amount == ':') && is_digit(amount[1])) {
		char *end;
		conditions->growth_percent = strtod(amount + 1, &end);
		conditions->chosen[GROWTH] = true;
		if (!*end || text_equal(end, "%"))
			return true;
	}
	return fail_usage(error,
			  "--fail-on takes lost-gpu, driver-floor, growth=PERCENT, now-jit, "
			  "removed-target or removed-kernel, not '%.40s'",
			  text);
}

static bool parse_conditions(const struct settings *settings, struct conditions *conditions,
			     struct error *error)
{
	vector_each (list, &settings->fail_on) {
		struct bytes rest = bytes_of(*list);
		do
			if (!parse_condition(bytes_split(&rest, ','), conditions, error))
				return false;
		while (rest.size);
	}
	return !conditions->chosen[REMOVED_KERNEL] || settings->with_kernels ||
	       fail_usage(error, "--fail-on removed-kernel needs --kernels");
}

static void find_violations(const struct diff *diff, const struct conditions *conditions,
			    size_t index, string_list *violations)
{
	const struct build *first = &diff->builds[0];
	const struct build *build = &diff->builds[index];
	const bool *chosen = conditions->chosen;
	char letter = build_letter(index);
	double before = (double)first->coverage.stored_bytes;
	double after = (double)build->coverage.stored_bytes;

	if (chosen[LOST_GPU] && build->gpus.of[GPU_LOST].count)
		string_list_take(
			violations,
			string_printf("lost-gpu: %c no longer serves %s", letter,
				      as_many(build->gpus.of[GPU_LOST].count, "GPU type").text));
	if (chosen[DRIVER_FLOOR] && build->cuda_floor > first->cuda_floor)
		string_list_take(violations,
				 string_printf("driver-floor: %c needs driver %s", letter,
					       driver_name(build->cuda_floor).text));
	if (chosen[GROWTH] && after > before * (1 + conditions->growth_percent / 100))
		string_list_take(
			violations,
			string_printf("growth: %c's device code grew by more than %g%% (%s)",
				      letter, conditions->growth_percent,
				      as_size_change(first->coverage.stored_bytes,
						     build->coverage.stored_bytes)
					      .text));
	if (chosen[NOW_JIT] && build->gpus.of[GPU_NOW_JIT].count)
		string_list_take(
			violations,
			string_printf("now-jit: %c needs the JIT where A did not", letter));
	if (chosen[REMOVED_TARGET] && build->removed.count)
		string_list_take(violations,
				 string_printf("removed-target: %c lacks %s of A's", letter,
					       as_many(build->removed.count, "target").text));
	if (chosen[REMOVED_KERNEL] && build->kernels.removed.count)
		string_list_take(
			violations,
			string_printf("removed-kernel: %c lacks kernels that A has", letter));
}

bool diff_differs(const struct diff *diff)
{
	for (size_t i = 0; i < diff->count; i++)
		if (diff->builds[i].differs)
			return true;
	return false;
}

bool diff_is_whole(const struct diff *diff)
{
	for (size_t i = 0; i < diff->count; i++)
		if (!diff->builds[i].is_whole)
			return false;
	return true;
}

const char *library_status_name(enum library_status status)
{
	static const char *const names[] = {"same", "changed", "added", "removed", "unread"};
	return names[status];
}

uint64_t file_stored_bytes(const struct diff *diff, const struct host_file *file)
{
	AUTO_COVERAGE coverage = {0};
	coverage_add(&coverage, file, diff->request.selection);
	return coverage.stored_bytes;
}

static enum status compare(struct session *session, const struct settings *settings,
			   const struct conditions *conditions, struct inventory *inventories)
{
	size_t count = session->operands.count;
	AUTO(diff_release) struct diff diff = {0};
	struct diff_request request = {&session->selection, &session->shared.roles,
				       settings->with_kernels};
	diff_make(inventories, count, &request, &diff);
	if (memory_ran_out())
		return STATUS_ERROR;
	struct diff_view view = {.session = session,
				 .diff = &diff,
				 .top = settings->top ? (size_t)settings->top : DEFAULT_TOP,
				 .verbose = settings->verbose,
				 .has_conditions = settings->fail_on.count > 0};
	for (size_t i = 1; i < count; i++) {
		find_violations(&diff, conditions, i, &view.violations);
		view.cannot_tell_removals |=
			conditions->chosen[REMOVED_KERNEL] && diff.builds[i].kernels.uncompared;
	}
	if (session_wants_json(session))
		diff_write_json(&view);
	else if (diff.targets.count)
		diff_print(&view);

	bool fails = view.has_conditions ? view.violations.count : diff_differs(&diff);
	string_list_release(&view.violations);
	bool has_code = false;
	bool has_errors = false;
	for (size_t i = 0; i < count; i++) {
		has_errors |=
			session_conclude(session, &inventories[i], STATUS_YES) == STATUS_ERROR;
		has_code |= inventory_has_device_code(&inventories[i]);
	}
	if (has_errors || !has_code)
		return has_errors ? STATUS_ERROR : STATUS_NO_CODE;
	if (!diff.targets.count)
		return session_fail(session, "no entry of any build matches --arch and --kind");
	if (view.cannot_tell_removals)
		session_note(session,
			     "cannot tell whether kernels were removed from a library that "
			     "has no target in both builds");
	if (fails)
		return STATUS_NO;
	return diff_is_whole(&diff) && !view.cannot_tell_removals ? STATUS_YES : STATUS_CANNOT_TELL;
}

static enum status run(struct session *session, void *given)
{
	const struct settings *settings = given;
	struct conditions conditions = {0};
	struct error error;
	size_t count = session->operands.count;
	if (count < 2 || count > MOST_BUILDS)
		return session_misuse(session, "name from 2 to %d builds to compare", MOST_BUILDS);
	if (!parse_conditions(settings, &conditions, &error))
		return session_misuse(session, "%s", error.message);

	AUTO_FREE struct inventory *inventories = memory_array(count, sizeof(*inventories));
	if (!inventories)
		return STATUS_ERROR;
	for (size_t i = 0; i < count; i++)
		session_scan_paths(session, &session->operands.items[i], 1, WITH_PAYLOADS,
				   &inventories[i]);
	enum status status = compare(session, settings, &conditions, inventories);
	for (size_t i = 0; i < count; i++)
		inventory_release(&inventories[i]);
	return status;
}

#define AT(field) offsetof(struct settings, field)

const struct command diff_command = {
	.name = "diff",
	.summary = "builds side by side: targets, GPUs, drivers, libraries, kernels",
	.usage = "[OPTION]... A B [C]...",
	.description =
		"Each build is any one input, or a snapshot, and is compared with the first.\n"
		"By default it compares headers and sizes, so it can miss a change that keeps\n"
		"every size. --kernels decodes everything and compares the code itself.\n"
		"Exits 0 for the same device code, and 1 for different.",
	.examples =
		(const struct example[]){
			{"fatscope diff old.whl new.whl", "what changed?"},
			{"fatscope diff --kernels --arch sm_86 old.whl new.whl",
			 "which kernels, for one target?"},
			{"fatscope diff --fail-on lost-gpu,growth=10 --format markdown old.whl "
			 "new.whl",
			 "a gate and a comment for a pull request"},
			{0},
		},
	.options =
		(const struct option[]){
			{"kernels", 0, OPTION_FLAG, AT(with_kernels), NULL,
			 "compare each kernel's code and resources", NULL},
			{"top", 0, OPTION_NUMBER, AT(top), "N", "show N kernels in each list (5)",
			 NULL},
			{"fail-on", 0, OPTION_LIST, AT(fail_on), "WHAT",
			 "exit 1 only for: lost-gpu, driver-floor, growth=PERCENT, now-jit, "
			 "removed-target, "
			 "removed-kernel",
			 NULL},
			{"verbose", 'v', OPTION_FLAG, AT(verbose), NULL,
			 "show every target and library", NULL},
			{0},
		},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_OUTPUT | TAKES_INPUT | TAKES_FILTER | TAKES_ROLES | TAKES_NAMES,
	.run = run,
};
