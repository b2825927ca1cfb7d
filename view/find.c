#include "view/find.h"

#include "view/out/escape.h"
#include "view/out/units.h"
#include "view/words/words.h"

void find_note_attempt(struct screen *screen, const struct search_result *result,
		       const struct attempt *attempt)
{
	struct bytes reason = bytes_of(attempt->reason ?: "");
	reason = bytes_slice(reason, 0, bytes_find(reason, LITERAL(". ")));
	AUTO_FREE char *release = string_printf("%s %s", result->project.text, attempt->version);
	if (release && !bytes_starts_with(reason, bytes_of(release)))
		print(&screen->err, DIM, "%s: ", release);
	print_line(&screen->err, DIM, "%.*s", (int)reason.size, reason.data);
	output_flush(&screen->err);
}

static void add_option(struct buffer *command, const char *option, const char *value)
{
	if (!value)
		return;
	buffer_printf(command, " %s%s", option, *option ? " " : "");
	escape_for_shell(bytes_of(value), command);
}

static void describe_installing(const struct search_result *result,
				const struct install_choices *choices, struct buffer *command)
{
	buffer_add(command,
		   choices->torch_backend && !choices->folder ? "uv pip install" : "pip install");
	vector_each (pin, &result->pins)
		add_option(command, "", *pin);
	if (choices->without_dependencies)
		buffer_add(command, " --no-deps");
	if (choices->folder) {
		add_option(command, "--no-index --find-links", choices->folder);
		return;
	}
	add_option(command, "--torch-backend", choices->torch_backend);
	add_option(command, "--index-url", choices->index);
	vector_each (url, &choices->extra_indexes)
		add_option(command, "--extra-index-url", *url);
}

// The first of those that come nearest to loading.
static const struct attempt *nearest(const struct search_result *result)
{
	const struct attempt *best = NULL;
	vector_each (attempt, &result->tried)
		if (attempt->reason && (!best || attempt->verdict < best->verdict))
			best = attempt;
	return best;
}

static void write_json(struct output *out, const struct search_result *result, const char *command)
{
	struct json json = json_start(out);
	const struct attempt *winner = result->has_winner ? vector_last(&result->tried) : NULL;
	if (winner) {
		json_object(&json, "found");
		json_string(&json, "name", result->project.text);
		json_string(&json, "version", winner->version);
		json_string(&json, "verdict", verdict_name(winner->verdict));
		json_string(&json, "command", command);
		json_string(&json, "native_version", result->native);
		json_close(&json);
	} else {
		json_null(&json, "found");
	}
	json_string(&json, "python", *result->python ? result->python : NULL);
	json_each (&json, "tried", attempt, &result->tried) {
		json_row(&json, NULL);
		json_string(&json, "version", attempt->version);
		json_string(&json, "verdict", verdict_name(attempt->verdict));
		json_string(&json, "message", attempt->reason);
		json_close(&json);
	}
	json_finish(&json, NULL);
}

static void print_winner(struct output *out, const struct search_result *result,
			 const struct install_choices *choices, const char *command)
{
	const struct attempt *winner = vector_last(&result->tried);
	if (result->view) {
		check_print_answer(result->view);
	} else {
		print(out, DOUBTFUL, "Probably:");
		print_line(out, PLAIN,
			   " %s %s. Only a part of what it installs was read; without --quick, all "
			   "is.",
			   result->project.text, winner->version);
	}
	print_labelled_format(out, "Release:", "%s %s is the %s that %s, of those for Python %s.",
			      result->project.text, winner->version,
			      choices->is_oldest_first ? "oldest" : "newest",
			      result->view ? "fits" : "may fit", result->python);
	if (winner != result->tried.items)
		print_labelled(out, choices->is_oldest_first ? "Older:" : "Newer:",
			       winner[-1].reason ?: "");
	if (result->native)
		print_labelled_format(
			out, "Native:", "%s %s has code for this GPU, and so should need no JIT.",
			result->project.text, result->native);
	print_command(out, "Run:", command);
}

static void print_failure(struct output *out, const struct search_result *result,
			  const struct install_choices *choices)
{
	const struct attempt *best = nearest(result);
	const char *project = result->project.text;
	if (!best) {
		print(out, DOUBTFUL, "Cannot tell:");
		print_line(out, PLAIN, " %s cannot be judged, since %s.", project,
			   result->absence ?: "it has no release");
		return;
	}
	bool is_sure = best->verdict != VERDICT_UNCERTAIN;
	print(out, is_sure ? BAD : DOUBTFUL, is_sure ? "No:" : "Cannot tell:");
	print_line(out, PLAIN, " no release of %s for Python %s %s; %s tried%s.", project,
		   result->python, is_sure ? "fits" : "is sure to fit",
		   as_many(result->tried.count, "release").text,
		   result->gave_up ? ", and the rest left" : "");
	print_labelled(out, "Nearest:", best->reason);
	print_labelled_format(
		out, "Next:", "%sAnother Python has other releases: try --python-version 3.9.",
		choices->torch_backend
			? ""
			: "PyTorch's own index has builds for other GPUs and drivers: try "
			  "--torch-backend cu126, or cu118, cu128 or cu130. ");
}

void find_show(struct screen *screen, const struct search_result *result,
	       const struct install_choices *choices)
{
	AUTO_BUFFER command = {0};
	describe_installing(result, choices, &command);
	if (screen_wants_json(screen))
		write_json(&screen->out, result, buffer_text(&command));
	else if (result->has_winner)
		print_winner(&screen->out, result, choices, buffer_text(&command));
	else if (!result->has_no_code)
		print_failure(&screen->out, result, choices);
	if (result->has_no_code)
		screen_note(screen,
			    "%s %s has no CUDA device code, and installs none; an extra may, as in "
			    "'jax[cuda12]'",
			    result->project.text, vector_last(&result->tried)->version);
}
