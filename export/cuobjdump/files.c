#include "export/cuobjdump/files.h"

#include "base/text.h"
#include "export/cuobjdump/entry.h"
#include "export/cuobjdump/names.h"
#include "jit/nvidia/nvdisasm.h"

struct pass {
	struct cuobjdump_job *job;
	VECTOR(struct cuobjdump_choice) choices;
	bool is_bare; // a cubin or PTX file, named by the user
};

static bool show_entry(void *context, struct payloads *payloads, size_t index, struct error *error)
{
	const struct pass *pass = context;
	return cuobjdump_show_entry(pass->job, payloads, &pass->choices.items[index], error);
}

// sm_90 and sm_90a each select both. A bare cubin passes too if both or neither have the a.
static bool has_wanted_arch(const struct pass *pass, struct target target)
{
	const struct cuobjdump_settings *settings = pass->job->settings;
	return !settings->arch || target.sm == settings->target.sm ||
	       (pass->is_bare && (target.suffix == 'a') == (settings->target.suffix == 'a'));
}

static void choose_entry(struct pass *pass, const struct entry *entry)
{
	if (!has_wanted_arch(pass, entry->target))
		return;
	struct series *series = cuobjdump_series_of(pass->job, entry);
	const struct entry *last = pass->choices.count ? vector_last(&pass->choices)->entry : NULL;
	struct cuobjdump_choice choice = {
		.is_bare = pass->is_bare,
		.entry = entry,
		.number = series ? ++series->count : 0,
		.opens_group = entry->group_bytes &&
			       (!last || last->payload_offset != entry->payload_offset),
	};
	if (!entry->broken)
		vector_add(&pass->choices, choice);
}

// Says whether the file has such containers.
static bool choose_placed(struct pass *pass, const struct host_file *file, enum placement placement)
{
	bool any = false;
	vector_each (container, &file->containers) {
		if (container->placement != placement)
			continue;
		entries_each (entry, file, container)
			choose_entry(pass, entry);
		any = true;
	}
	return any;
}

// cuobjdump never looks in other sections. We do, where it would deny that there is any code.
static void choose_entries(struct pass *pass, const struct host_file *file)
{
	bool any = choose_placed(pass, file, PLACED_REGISTERED);
	if (!any || pass->job->settings->all)
		any |= choose_placed(pass, file, PLACED_RELOCATABLE);
	if (!any)
		choose_placed(pass, file, PLACED_IN_DATA);
}

static bool find_disassembler(struct cuobjdump_job *job)
{
	struct error error;
	if (job->nvdisasm || job->mode != MODE_DUMP || !job->settings->sass ||
	    !job->series[SERIES_ELF].count || (job->nvdisasm = nvdisasm_find(NULL, &error)))
		return true;
	cuobjdump_say(job->screen, "fatal", "%s", error.message);
	job->stopped = true;
	return false;
}

static void show_file(struct cuobjdump_job *job, const struct host_file *file)
{
	struct pass pass = {
		.job = job,
		.is_bare = file->entries.count && !file->entries.items[0].header_bytes &&
			   text_equal(file->node->path, job->settings->path),
	};
	AUTO_FREE index_list indexes = {0};
	choose_entries(&pass, file);
	for (size_t i = 0; i < pass.choices.count; i++)
		vector_add(&indexes, i);
	if (!job->stopped && find_disassembler(job))
		payloads_run(job->scan, file, &indexes,
			     job->mode == MODE_LIST && !job->text.is_wanted ? ONE_BY_ONE
									    : TAKING_TURNS,
			     show_entry, &pass);
	free(pass.choices.items);
}

static void announce(struct screen *screen, const char *path)
{
	AUTO_FREE char *shown = path_absolute(path);
	print_end(&screen->out);
	print_line(&screen->out, PLAIN, "member %s:", shown ? shown : path);
}

// cuobjdump announces every member of a static library, and the model has only those with
// device code. Other packages, which it cannot read, are spared the rest.
void cuobjdump_show_files(struct cuobjdump_job *job)
{
	const char *path = job->settings->path;
	AUTO(member_list_release) member_list members = {0};
	size_t announced = 0;
	bool is_standard_input = text_equal(path, "-");
	if (!is_standard_input)
		cuobjdump_list_members(path, &members);

	vector_each (file, &job->scan->model.files) {
		size_t at = announced;
		while (at < members.count && !member_holds(&members.items[at], file))
			at++;
		if (at < members.count)
			while (announced <= at)
				announce(job->screen, members.items[announced++].path);
		else if (!text_equal(file->node->path,
				     is_standard_input ? STANDARD_INPUT_NAME : path))
			announce(job->screen, file->node->path);
		show_file(job, file);
		if (job->stopped)
			return;
	}
	while (announced < members.count)
		announce(job->screen, members.items[announced++].path);
}
