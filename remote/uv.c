#include "remote/uv.h"

#include "base/document.h"
#include "base/environment.h"
#include "base/new_file.h"
#include "base/process.h"
#include "base/temporary.h"
#include "remote/toml.h"
#include "remote/url.h"

// As people and pip name them. Any other is passed on.
static const struct {
	const char *const *globs;
	const char *for_uv;
} platforms[] = {
	{WORDS("linux", "x86_64", "amd64", "linux_x86_64", "linux-64"), "x86_64-manylinux_2_35"},
	{WORDS("aarch64", "arm64", "linux_aarch64", "linux-aarch64"), "aarch64-manylinux_2_35"},
	{WORDS("windows", "win_amd64", "win-64"), "x86_64-pc-windows-msvc"},
};

static char *platform_for_uv(const char *name)
{
	array_each (row, platforms)
		if (stem_is_any(name, row->globs))
			return string_from(bytes_of(row->for_uv));
	words_each (cpu, WORDS("x86_64", "aarch64"))
		if (text_starts_with(name, "manylinux") && text_ends_with(name, *cpu))
			return string_printf("%s-%.*s", *cpu,
					     (int)(strlen(name) - strlen(*cpu) - 1), name);
	return string_from(bytes_of(name));
}

// The wheel's extra puts it beside this program.
static bool find_uv(struct uv *uv, struct error *error)
{
	AUTO_FREE char *own = own_program_path();
	AUTO_FREE char *folder = own ? path_parent(own) : NULL;
	uv->program = uv->program ?: program_in(folder, "uv") ?: program_on_path("uv");
	return uv->program || fail(error, ERROR_IO, NO_OFFSET,
				   "looking up packages needs uv; get it with 'pip install uv'");
}

struct call {
	string_list words;
	char *scratch;
};

static void call_release(struct call *call)
{
	string_list_release(&call->words);
	scratch_remove(&call->scratch);
}

#define add_word(call, ...) string_list_take(&(call)->words, string_printf(__VA_ARGS__))

static void start_call(const struct uv *uv, struct call *call, const char *const *command)
{
	add_word(call, "%s", uv->program);
	words_each (word, command)
		add_word(call, "%s", *word);
	words_each (word, WORDS("--quiet", "--color=never", "--no-header", "--format=pylock.toml",
				"--no-python-downloads", "--no-build"))
		add_word(call, "%s", *word);
	if (uv->options->no_cache)
		add_word(call, "--no-cache");
}

static bool add_file(struct call *call, const char *option, const char *name, struct bytes text,
		     struct error *error)
{
	AUTO_FREE char *path = path_join(call->scratch, name);
	return path && new_file_write(path, text, 0, error) && add_word(call, "%s%s", option, path);
}

// Through variables, since the arguments of a process are open to every user.
static void pass_indexes(const struct uv *uv, const struct question_for_uv *question,
			 struct call *call)
{
	const struct indexes *indexes = uv->indexes;
	AUTO_BUFFER extra = {0};
	AUTO_BUFFER links = {0};
	vector_each (url, &indexes->extra)
		buffer_join(&extra, " ", "%s", *url);
	vector_each (url, &indexes->find_links)
		buffer_join(&links, ",", "%s", *url);
	if (indexes->main)
		environment_set("UV_DEFAULT_INDEX", question->names_index && !uv->options->index_url
							    ? NULL
							    : indexes->main);
	if (extra.size)
		environment_set("UV_EXTRA_INDEX_URL", buffer_text(&extra));
	if (links.size)
		environment_set("UV_FIND_LINKS", question->page.size ? NULL : buffer_text(&links));
	if (indexes->certificates)
		environment_set("SSL_CERT_FILE", indexes->certificates);
	// pip takes the best release of all indexes, and it is pip that we speak for.
	if (extra.size || question->has_extra_index)
		add_word(call, "--index-strategy=unsafe-best-match");
	if (indexes->are_off || question->page.size)
		add_word(call, "--no-index");
}

static void pass_target(const struct uv *uv, struct call *call)
{
	const struct index_options *options = uv->options;
	const char *version = options->python_version;
	AUTO_FREE char *platform = options->platform ? platform_for_uv(options->platform) : NULL;
	if (uv->python)
		add_word(call, "--python=%s", uv->python);
	// uv takes 3.8 for 3.8.0, which some releases refuse.
	if (version)
		add_word(call, "--python-version=%s%s", version,
			 strchr(version, '.') == strrchr(version, '.') ? ".99" : "");
	if (platform)
		add_word(call, "--python-platform=%s", platform);
	if (options->torch_backend)
		add_word(call, "--torch-backend=%s", options->torch_backend);
}

// In one line, which has the conclusion and the hint if they do not fit whole.
static void take_complaint(struct bytes text, struct error *error)
{
	AUTO_BUFFER safe = {0};
	AUTO_BUFFER line = {0};
	append_without_secrets(text, &safe);
	for (struct bytes rest = buffer_view(&safe); rest.size;) {
		struct bytes part = text_trim(bytes_split(&rest, '\n'));
		while (part.size && part.data[0] > '~')
			part = text_trim(bytes_from(part, 1));
		bytes_take(&part, "error: ");
		bytes_take(&part, "cause: ");
		if (part.size && !bytes_starts_with(part, LITERAL("No solution found")))
			buffer_join(&line, " ", "%.*s", (int)part.size, part.data);
	}
	size_t cut = line.size - MIN(line.size, sizeof(error->message) - 20);
	error_set(error, ERROR_IO, NO_OFFSET, "uv: %s%s", cut ? "..." : "",
		  buffer_text(&line) + cut);
}

static enum uv_outcome run(struct call *call, struct buffer *output, struct error *error)
{
	AUTO_BUFFER complaints = {0};
	int status;
	if (!vector_add(&call->words, NULL) || memory_ran_out())
		return error_set(error, ERROR_MEMORY, NO_OFFSET, "out of memory"), UV_FAILED;
	if (!process_run((const char *const *)call->words.items, NULL, output, &complaints, &status,
			 error))
		return UV_FAILED;
	if (!status)
		return UV_SOLVED;
	take_complaint(buffer_view(&complaints), error);
	// It takes an index that refuses us for one without the package, and says so only in a
	// hint.
	const char *text = buffer_text(&complaints);
	return strstr(text, "No solution found") && !strstr(text, "could not be queried") &&
			       !strstr(text, "403 Forbidden")
		       ? UV_NO_SOLUTION
		       : UV_FAILED;
}

json_object *toml_parse(struct bytes text, struct error *error)
{
	char complaint[200];
	json_object *document =
		toml_to_json((const char *)text.data, text.size, complaint, sizeof(complaint));
	if (!document)
		error_set(error, ERROR_DAMAGED, NO_OFFSET, "it is not TOML: %s", complaint);
	return document;
}

enum uv_outcome uv_solve(struct uv *uv, const struct question_for_uv *question, json_object **lock,
			 struct error *error)
{
	AUTO(call_release) struct call call = {0};
	AUTO_BUFFER left_out = {0};
	AUTO_BUFFER output = {0};
	if (!find_uv(uv, error) || !scratch_create(&call.scratch, error))
		return UV_FAILED;
	start_call(uv, &call, WORDS("pip", "compile"));
	pass_indexes(uv, question, &call);
	pass_target(uv, &call);
	vector_each (package, &question->unbuilt)
		if (*project_name(bytes_of(package->name)).text)
			buffer_printf(&left_out, "%s\n", package->name);
	if (!add_file(&call, "", "requirements.txt", buffer_view(&question->requirements), error) ||
	    !add_file(&call, "--constraints=", "constraints.txt",
		      buffer_view(&question->constraints), error) ||
	    (left_out.size &&
	     !add_file(&call, "--excludes=", "excludes.txt", buffer_view(&left_out), error)) ||
	    (question->page.size &&
	     !add_file(&call, "--find-links=", "page.html", buffer_view(&question->page), error)))
		return UV_FAILED;
	if (!question->with_dependencies)
		add_word(&call, "--no-deps");
	if (question->is_oldest)
		add_word(&call, "--resolution=lowest-direct");
	if (question->takes_no_previews)
		add_word(&call, "--prerelease=explicit");
	if (question->project)
		string_list_take(&call.words, path_absolute(question->project));
	enum uv_outcome outcome = run(&call, &output, error);
	if (outcome != UV_SOLVED)
		return outcome;
	*lock = toml_parse(buffer_view(&output), error);
	return *lock ? UV_SOLVED : UV_FAILED;
}

bool uv_export(struct uv *uv, const char *path, struct buffer *text, struct error *error)
{
	AUTO(call_release) struct call call = {0};
	AUTO_FREE char *whole = path_absolute(path);
	AUTO_FREE char *folder = whole ? path_parent(whole) : NULL;
	if (!folder || !find_uv(uv, error))
		return folder ? false : fail_memory(error);
	start_call(uv, &call, WORDS("export", "--frozen", "--no-emit-workspace"));
	add_word(&call, "--project=%s", folder);
	return run(&call, text, error) == UV_SOLVED;
}

void unbuilt_add(unbuilt_list *list, struct bytes name, const char *reason)
{
	AUTO_BUFFER safe = {0};
	append_without_secrets(name, &safe);
	struct unbuilt package = {string_from(buffer_view(&safe)), string_from(bytes_of(reason))};
	if (package.name && package.reason && vector_add(list, package))
		return;
	free(package.name);
	free(package.reason);
}

void unbuilt_release(unbuilt_list *list)
{
	vector_each (package, list) {
		free(package->name);
		free(package->reason);
	}
	free(list->items);
	*list = (unbuilt_list){0};
}

void question_for_uv_release(struct question_for_uv *question)
{
	buffer_release(&question->requirements);
	buffer_release(&question->constraints);
	buffer_release(&question->page);
	unbuilt_release(&question->unbuilt);
}
