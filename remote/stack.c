#include "remote/stack.h"

#include <stdio.h>

#include "base/document.h"
#include "model/dependency.h"
#include "remote/url.h"

#define MOST_UNBUILT 64

static const char *place_of(json_object *wheel)
{
	return text_in(wheel, "url") ?: text_in(wheel, "path") ?: "";
}

// All of them suit the platform. pip takes one for this very Python first, and the newest glibc.
static uint64_t rank_of(json_object *wheel)
{
	const char *name = path_base_name(place_of(wheel));
	uint64_t glibc = strstr(name, "linux") != NULL;
	for (const char *at = name; (at = strstr(at, "linux_2_")); at++)
		glibc = MAX(glibc, strtoull(at + strlen("linux_2_"), NULL, 10));
	const char *python = strstr(name, "-cp3");
	return (python && !strstr(name, "-abi3-") ? 1000
		: python			  ? strtoull(python + strlen("-cp3"), NULL, 10)
						  : 0) *
		       1000 +
	       glibc;
}

static json_object *best_wheel(json_object *package)
{
	json_object *wheels = field(package, "wheels");
	json_object *best = item(wheels, 0) ?: field(package, "archive");
	for (size_t i = 1; i < length_of(wheels); i++)
		if (rank_of(item(wheels, i)) >= rank_of(best))
			best = item(wheels, i);
	return best;
}

// The last part of its URL, which may become a file's name.
static char *name_of(const char *url)
{
	AUTO_BUFFER name = {0};
	url_decode(url_parse(url).path, &name);
	AUTO_BUFFER plain = {0};
	for (const char *at = path_base_name(buffer_text(&name)); *at; at++)
		buffer_add_char(&plain, is_letter(*at) || is_digit(*at) ||
							(plain.size && strchr("+-.!", *at))
						? *at
						: '_');
	return string_from(buffer_view(&plain));
}

static char *path_of(const char *place)
{
	AUTO_BUFFER path = {0};
	struct bytes rest = bytes_of(place);
	if (!bytes_take(&rest, SYSTEM_IS_WINDOWS ? "file:///" : "file://"))
		return string_from(rest);
	url_decode(rest, &path);
	return string_from(buffer_view(&path));
}

static struct remote_file *file_of(const struct uv *uv, json_object *wheel)
{
	AUTO_FREE char *url = indexes_add_secret(uv->indexes, place_of(wheel));
	struct remote_file *file = url ? remote_file_create(url, &uv->indexes->http) : NULL;
	char *name = file ? name_of(url) : NULL;
	if (!name)
		return file;
	free(file->name);
	file->name = name;
	file->size = json_object_get_uint64(field(wheel, "size"));
	file->has_digest |= digest_from_hex(
		bytes_of(text_in(field(wheel, "hashes"), "sha256") ?: ""), &file->digest);
	return file;
}

static void wheel_release(struct wheel *wheel)
{
	free(wheel->version);
	free(wheel->path);
	remote_file_release(wheel->file);
}

static void add_package(const struct uv *uv, json_object *package, struct stack *stack)
{
	const char *name = text_in(package, "name") ?: "";
	json_object *best = best_wheel(package);
	if (!strstr(place_of(best), ".whl")) {
		unbuilt_add(&stack->unbuilt, bytes_of(name), "it has no wheel");
		return;
	}
	bool is_remote = is_url(place_of(best));
	struct wheel wheel = {project_name(bytes_of(name)),
			      string_from(bytes_of(text_in(package, "version") ?: "")),
			      is_remote ? file_of(uv, best) : NULL,
			      is_remote ? NULL : path_of(place_of(best))};
	if (!wheel.version || (!wheel.file && !wheel.path) || !vector_add(&stack->wheels, wheel))
		wheel_release(&wheel);
}

// uv's hint names the package, between backticks. Says whether it was news.
static bool note_lack_of_wheels(const char *complaint, unbuilt_list *unbuilt)
{
	words_each (sign,
		    WORDS("heels are required for `", "heels for `", "heels are available for `")) {
		const char *hint = strstr(complaint, *sign);
		struct bytes name = bytes_until(bytes_of(hint ? hint + strlen(*sign) : ""), '`');
		vector_each (known, unbuilt)
			if (bytes_equal(name, bytes_of(known->name)))
				return false;
		if (!name.size)
			continue;
		bool has_none = strstr(*sign, "required");
		unbuilt_add(unbuilt, name,
			    has_none ? "it has no wheel"
				     : "it has no wheel for this Python and platform, which "
				       "--python-version and --platform choose");
		return true;
	}
	return false;
}

enum uv_outcome stack_solve(struct uv *uv, struct question_for_uv *question, struct stack *stack,
			    struct error *error)
{
	AUTO_DOCUMENT lock = NULL;
	enum uv_outcome outcome;
	do
		outcome = uv_solve(uv, question, &lock, error);
	while (outcome == UV_NO_SOLUTION && question->unbuilt.count < MOST_UNBUILT &&
	       note_lack_of_wheels(error->message, &question->unbuilt));
	if (outcome != UV_SOLVED)
		return outcome;
	stack->unbuilt = question->unbuilt;
	question->unbuilt = (unbuilt_list){0};
	json_object *packages = field(lock, "packages");
	for (size_t i = 0; i < length_of(packages); i++)
		add_package(uv, item(packages, i), stack);
	unsigned python = release_number((text_in(lock, "requires-python") ?: ">=") + strlen(">="));
	snprintf(stack->python, sizeof(stack->python), "%u.%u", python / 100, python % 100);
	return UV_SOLVED;
}

struct wheel *stack_find(const struct stack *stack, const char *project)
{
	vector_each (wheel, &stack->wheels)
		if (text_equal(wheel->project.text, project))
			return wheel;
	return NULL;
}

void stack_release(struct stack *stack)
{
	vector_each (wheel, &stack->wheels)
		wheel_release(wheel);
	free(stack->wheels.items);
	unbuilt_release(&stack->unbuilt);
	*stack = (struct stack){0};
}
