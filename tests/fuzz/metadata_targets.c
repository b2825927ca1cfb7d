// The targets for a wheel's METADATA, and for the files that say what to install, and from where.
#include "base/text.h"
#include "remote/requirements.h"
#include "remote/url.h"
#include "scan/walk/metadata.h"
#include "tests/fuzz/targets.h"

void fuzz_metadata(struct bytes input)
{
	AUTO_BUFFER required = {0};
	AUTO(dependencies_release) struct dependency *first = NULL;
	dependencies_read(input, &first);
	dependencies_encode(first, &required);
	if (first) {
		dependency_may_hold(first, BINARY_ELF, CPU_X86_64);
		dependency_accepts(first, "2.5.1+cu124");
	}
	PROMISE(required.size <= 4 * KIB);
	PROMISE(strlen(buffer_text(&required)) == required.size);
	PROMISE(!strpbrk(buffer_text(&required), "\r\n"));
}

static void read_requirements(const char *name, struct bytes input, struct uv *uv)
{
	AUTO(question_for_uv_release) struct question_for_uv question = {0};
	AUTO_FREE char *path = save_as(name, input);
	requirements_add_file(uv, path, &question, &(struct error){0});
}

void fuzz_requirements(struct bytes input)
{
	AUTO(indexes_release) struct indexes indexes = {0};
	AUTO_BUFFER shown = {0};
	AUTO_FREE char *text = string_from(input);
	AUTO_FREE char *settings = save_as("pip.conf", input);
	struct uv uv = {&(struct index_options){0}, &indexes, NULL, NULL};
	PROMISE(text && setenv("PIP_CONFIG_FILE", settings, 1) == 0);
	indexes_read(uv.options, &indexes);
	// With -r, it could name a device.
	if (!strstr(text, "dev") && !strstr(text, "proc"))
		read_requirements("requirements.txt", input, &uv);
	read_requirements("pylock.toml", input, &uv);
	is_versioned_requirement(text);
	append_without_secrets(input, &shown);
	url_decode(input, &shown);
	if (!is_url(text))
		return;
	struct url url = url_parse(text);
	AUTO_FREE char *printed = url_to_show(&url);
	AUTO_FREE char *completed = indexes_add_secret(&indexes, text);
	PROMISE(printed && completed && !url_parse(printed).secret.size);
}
