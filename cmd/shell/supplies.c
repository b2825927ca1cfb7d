#include "cmd/shell/supplies.h"

#include "base/environment.h"
#include "remote/url.h"

static char *cache_folder(void)
{
	AUTO_FREE char *own =
		environment_path(SYSTEM_IS_WINDOWS ? "LOCALAPPDATA" : "XDG_CACHE_HOME");
	AUTO_FREE char *home = environment_path("HOME");
	return own ? path_join(own, "fatscope") : home ? path_join(home, ".cache/fatscope") : NULL;
}

struct uv *session_uv(struct session *session)
{
	struct remote_state *remote = &session->remote;
	struct shared_settings *shared = &session->shared;
	if (remote->uv.options)
		return &remote->uv;
	indexes_read(&shared->index, &remote->indexes);
	remote->python = active_python();
	remote->uv = (struct uv){&shared->index, &remote->indexes, remote->python, NULL};
	remote->cache_folder = shared->index.no_cache ? NULL : cache_folder();
	shared->scan.cache_folder = remote->cache_folder;
	return &remote->uv;
}

struct supplied supplied_wheel(const struct wheel *wheel)
{
	const struct remote_file *file = wheel->file;
	if (wheel->path)
		return (struct supplied){.name = wheel->path, .store = store_on_disk(wheel->path)};
	return (struct supplied){file->name, remote_store(file), file->size,
				 file->has_digest ? &file->digest : NULL, NULL};
}

void supply_add_stack(struct supply *supply, const struct stack *stack)
{
	vector_each (wheel, &stack->wheels)
		vector_add(&supply->files, supplied_wheel(wheel));
	vector_each (package, &stack->unbuilt)
		vector_add(&supply->files,
			   (struct supplied){.name = package->name, .absence = package->reason});
}

// Takes the stack, and returns the operand that stands for it.
static const char *add_supply(struct session *session, const char *name, struct stack stack)
{
	struct remote_state *remote = &session->remote;
	if (!string_list_take(&remote->names, string_from(bytes_of(name))) ||
	    !vector_add(&remote->stacks, stack)) {
		stack_release(&stack);
		return "";
	}
	if (vector_add(&session->shared.scan.supplies,
		       (struct supply){.operand = *vector_last(&remote->names)}))
		supply_add_stack(vector_last(&session->shared.scan.supplies), &stack);
	return *vector_last(&remote->names);
}

static const char *supply_url(struct session *session, const char *operand)
{
	const struct indexes *indexes = session_uv(session)->indexes;
	AUTO_FREE char *url =
		url_parse(operand).secret.size ? NULL : indexes_add_secret(indexes, operand);
	struct wheel wheel = {.file = remote_file_create(url ?: operand, &indexes->http)};
	struct stack stack = {0};
	if (wheel.file && vector_add(&stack.wheels, wheel))
		return add_supply(session, wheel.file->name, stack);
	remote_file_release(wheel.file);
	return "";
}

static bool is_requirements_file(const struct session *session, const char *operand)
{
	vector_each (file, &session->shared.requirement_files)
		if (text_equal(*file, operand))
			return true;
	return false;
}

static bool is_for_uv(const struct session *session, const char *operand)
{
	return is_requirements_file(session, operand) ||
	       (is_versioned_requirement(operand) && !file_exists(operand));
}

// NULL on failure.
static const char *supply_stack(struct session *session, const word_list *operands,
				bool with_dependencies)
{
	AUTO(question_for_uv_release) struct question_for_uv question = {0};
	AUTO_BUFFER name = {0};
	struct uv *uv = session_uv(session);
	struct stack stack = {0};
	struct error error;
	vector_each (operand, operands) {
		buffer_join(&name, " ", "%s", *operand);
		if (!is_requirements_file(session, *operand))
			buffer_printf(&question.requirements, "%s\n", *operand);
		else if (!requirements_add_file(uv, *operand, &question, &error))
			return session_fail(session, "%s: %s", *operand, error.message), NULL;
	}
	// A lock has its dependencies already.
	question.with_dependencies =
		with_dependencies && !uv->options->no_deps && !question.page.size;
	progress_begin(session->shared.scan.reading.progress, "looking up packages", 0);
	progress_bar_start(&session->screen.bar);
	if (stack_solve(uv, &question, &stack, &error) != UV_SOLVED)
		return session_fail(session, "%s: %s", buffer_text(&name), error.message), NULL;
	if (!stack.wheels.count && !stack.unbuilt.count) {
		stack_release(&stack);
		return session_fail(session, "%s: it requires nothing on this platform",
				    buffer_text(&name)),
		       NULL;
	}
	return add_supply(session, buffer_text(&name), stack);
}

bool supplies_resolve(struct session *session, bool with_dependencies, bool as_one_stack)
{
	word_list *operands = &session->operands;
	AUTO_FREE word_list together = {0};
	size_t kept = 0;
	vector_each (operand, operands) {
		const char *name = *operand;
		if (is_for_uv(session, name) && as_one_stack) {
			vector_add(&together, name);
			continue;
		}
		if (is_for_uv(session, name))
			name = supply_stack(session, &(word_list){&name, 1, 0}, with_dependencies);
		else if (is_url(name))
			name = supply_url(session, name);
		if (!(operands->items[kept++] = name))
			return false;
	}
	operands->count = kept;
	const char *stack =
		together.count ? supply_stack(session, &together, with_dependencies) : NULL;
	return !memory_ran_out() && (!together.count || (stack && vector_add(operands, stack)));
}

void supplies_release(struct session *session)
{
	struct remote_state *remote = &session->remote;
	vector_each (supply, &session->shared.scan.supplies)
		free(supply->files.items);
	free(session->shared.scan.supplies.items);
	vector_each (stack, &remote->stacks)
		stack_release(stack);
	free(remote->stacks.items);
	string_list_release(&remote->names);
	indexes_release(&remote->indexes);
	free(remote->uv.program);
	free(remote->python);
	free(remote->cache_folder);
}
