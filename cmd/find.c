#include "view/find.h"

#include "cmd/shell/audience.h"
#include "cmd/shell/release_search.h"
#include "remote/url.h"

struct settings {
	struct audience_options audience;
	const char *folder;
	bool oldest, quick, no_jit;
};

static void show(struct session *session, const struct settings *settings,
		 const struct search_result *result)
{
	const struct index_options *index = &session->shared.index;
	AUTO(string_list_release) string_list extra = {0};
	AUTO_FREE char *main =
		index->index_url ? url_to_show((struct url[]){url_parse(index->index_url)}) : NULL;
	vector_each (url, &index->extra_index_urls)
		string_list_take(&extra, url_to_show((struct url[]){url_parse(*url)}));
	struct install_choices choices = {settings->oldest,	index->no_deps, settings->folder,
					  index->torch_backend, main,		{0}};
	vector_each (url, &extra)
		vector_add(&choices.extra_indexes, *url);
	find_show(&session->screen, result, &choices);
	free(choices.extra_indexes.items);
}

static enum status status_of_search(const struct search_result *result)
{
	if (result->has_winner)
		return result->view ? STATUS_YES : STATUS_CANNOT_TELL;
	if (result->has_no_code)
		return STATUS_NO_CODE;
	vector_each (attempt, &result->tried)
		if (attempt->verdict == VERDICT_UNCERTAIN)
			return STATUS_CANNOT_TELL;
	return result->tried.count ? STATUS_NO : STATUS_CANNOT_TELL;
}

static enum status run(struct session *session, void *given)
{
	const struct settings *settings = given;
	AUTO(audience_release) struct audience audience = {.request.refuses_jit = settings->no_jit};
	AUTO(release_search_release)
	struct release_search search = {.session = session,
					.request = &audience.request,
					.is_oldest_first = settings->oldest,
					.is_quick = settings->quick,
					.folder = settings->folder};
	if (!session->operands.count)
		return session_misuse(session, "name a package, as in 'fatscope find torch'");
	vector_each (operand, &session->operands)
		if (!*requirement_project(*operand).text)
			return session_misuse(session,
					      "find takes names of packages, such as torch or "
					      "'torch<2.8'; check takes files and URLs");
	if (settings->quick && settings->folder)
		return session_misuse(session, "--save fetches all, so leave out --quick");
	if (!audience_settle(session, &settings->audience, &audience))
		return STATUS_ERROR;
	audience_choose_platform(&audience, &session->shared.index);
	session_expect_verdict(session);
	if (!release_search_run(&search))
		return STATUS_ERROR;
	show(session, settings, &search.result);
	return status_of_search(&search.result);
}

const struct command find_command = {
	.name = "find",
	.summary = "which release do I install for this GPU?",
	.usage = "[--gpu GPU]... [--driver VERSION] [OPTION]... REQUIREMENT...",
	.description =
		"Walks the releases of the first package, newest first, until one loads with\n"
		"all that pip would install beside it, and prints the command for that. A no\n"
		"takes a small part of a wheel; a yes is given only after reading them all.\n"
		"It needs uv, and asks only the indexes that pip or uv is set to use.",
	.examples = {{"fatscope find torch torchvision --gpu 'GTX 1080'",
		      "the newest that serve an old card"},
		     {"fatscope find torch --oldest --gpu 'RTX 3060' --python-version 3.8",
		      "since when is it served?"},
		     {"fatscope find xformers --save wheels",
		      "for this machine, and keep the wheels for pip"}},
	.options = {GPU_OPTION(AT(audience), "8.6, sm_86 or a name in quotes; may be repeated"),
		    DRIVER_OPTION(AT(audience)),
		    FLAG("oldest", 0, AT(oldest), "start from the oldest release"),
		    FLAG("quick", 0, AT(quick), "stop at 'probably', with exit status 4"),
		    FLAG("no-jit", 0, AT(no_jit),
			 "pass over releases that have only PTX for the GPU"),
		    VALUE("save", 0, TEXT, AT(folder), "DIR", "keep the winner's wheels there")},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_OUTPUT | TAKES_RULES | TAKES_INDEX,
	.operands_are_optional = true,
	.resolves_own_operands = true,
	.run = run,
};
