// uv solves requirements. It is told to build nothing, so no package's code is run.
#pragma once

#include "known/frameworks.h"
#include "remote/indexes.h"

struct json_object;

// What cannot be judged without building it.
struct unbuilt {
	char *name, *reason;
};

typedef VECTOR(struct unbuilt) unbuilt_list;

struct question_for_uv {
	struct buffer requirements, constraints; // as in a requirements file
	const char *project;			 // a pyproject.toml, or NULL
	struct buffer page;   // of links to wheels, in place of any index; may be empty
	unbuilt_list unbuilt; // these are left out
	bool names_index, has_extra_index; // the requirements do
	bool with_dependencies, is_oldest, takes_no_previews;
};

struct uv {
	const struct index_options *options;
	struct indexes *indexes;
	const char *python; // whose version and platform hold unless the options say; or NULL
	char *program;
};

enum uv_outcome {
	UV_SOLVED,
	UV_NO_SOLUTION, // the error says why
	UV_FAILED,
};

// *lock is a pylock.toml, with only the wheels that suit the platform.
enum uv_outcome uv_solve(struct uv *uv, const struct question_for_uv *question,
			 struct json_object **lock, struct error *error);
// Gives a uv.lock as a pylock.toml.
bool uv_export(struct uv *uv, const char *path, struct buffer *text, struct error *error);
struct json_object *toml_parse(struct bytes text, struct error *error);

void unbuilt_add(unbuilt_list *list, struct bytes name, const char *reason);
void unbuilt_release(unbuilt_list *list);
void question_for_uv_release(struct question_for_uv *question);
