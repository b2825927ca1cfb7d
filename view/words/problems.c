#include "view/words/problems.h"

#include <inttypes.h>

#include "base/text.h"
#include "view/words/few.h"
#include "view/words/words.h"

#define UNPACK_WITH(command) "; unpack it with '" command "', or pass over it with --exclude"

const char *problem_text(const struct problem *problem, struct buffer *text)
{
	static const char *const remedies[] = {
		[REMEDY_NONE] = "",
		[REMEDY_RAISE_ENTRY_SIZE] = "; --max-entry-size raises it",
		[REMEDY_RAISE_EXPANSION] = "; --max-expansion raises the limit",
		[REMEDY_RAISE_DEPTH] = "; --max-depth raises the limit",
		[REMEDY_FIND_MEMBER] =
			"; give its whole path in the package, or find it with --include NAME",
		[REMEDY_SAVE_DEEP] = ": it was saved without --deep",
		[REMEDY_SAVE_KERNELS] = ": it was saved without --kernels",
		[REMEDY_DOWNLOAD] = "; download it again, or pass over it with --exclude",
		[REMEDY_FETCH_LFS] = "; 'git lfs pull' fetches it",
		[REMEDY_RUN_ZSTD] = UNPACK_WITH("zstd -d --long=31 FILE"),
		[REMEDY_SEPARATE] = "; name each file by itself, or the archive that holds them",
		[REMEDY_SAVE_DIRECTLY] = "; write it with -o FILE, or convert it to UTF-8",
		[REMEDY_GIVE_WITH_R] = "; to fetch and read those, put -r before it",
		[REMEDY_UNPACK] = "; unpack it, or pass over it with --exclude",
		[REMEDY_RUN_7Z] = UNPACK_WITH("7z x FILE"),
		[REMEDY_RUN_UNRAR] = UNPACK_WITH("unrar x FILE"),
		[REMEDY_RUN_UNSQUASHFS] = UNPACK_WITH("unsquashfs FILE"),
		[REMEDY_RUN_APPTAINER] = UNPACK_WITH("apptainer build --sandbox FOLDER FILE"),
		[REMEDY_RUN_APPIMAGE] = UNPACK_WITH("./FILE --appimage-extract"),
		[REMEDY_RUN_MAKESELF] = UNPACK_WITH("sh FILE --noexec --target FOLDER"),
		[REMEDY_RUN_INSTALLER] = UNPACK_WITH("bash FILE -b -p FOLDER"),
	};
	text->size = 0;
	if (problem->offset != NO_OFFSET)
		buffer_printf(text, "offset 0x%" PRIx64, problem->offset);
	if (problem->section)
		buffer_printf(text, " in %s", problem->section);
	buffer_join(text, ": ", "%s%s", problem->message, remedies[problem->remedy]);
	return buffer_text(text);
}

const char *problem_kind_name(enum error_kind kind)
{
	static const char *const names[] = {[ERROR_NONE] = "none",
					    [ERROR_DAMAGED] = "damaged",
					    [ERROR_UNSUPPORTED] = "unsupported",
					    [ERROR_LIMIT] = "limit",
					    [ERROR_IO] = "io",
					    [ERROR_MEMORY] = "memory",
					    [ERROR_USAGE] = "usage"};
	return names[kind];
}

static void explain_absence(struct screen *screen, const struct operand *operand)
{
	const struct tally *tally = &operand->tally;
	const char *path =
		text_equal(operand->node->path, "-") ? STANDARD_INPUT_NAME : operand->node->path;
	AUTO_FREE char *linking =
		tally->compiler
			? string_printf("it links %s, and so compiles its kernels at run time",
					tally->compiler->name)
			: NULL;
	const char *reason = "nothing in it is a binary, fatbin, cubin or PTX";
	if (tally->has_rocm && !tally->calls_cuda)
		reason = "this is a ROCm build, for AMD GPUs";
	else if (tally->filtered_out)
		reason = "--include or --exclude left files out";
	else if (linking)
		reason = linking;
	else if (tally->calls_cuda)
		reason = "it calls CUDA libraries, but has no kernels of its own";
	else if (operand->is_interpreter)
		reason = "what it can import is CPU-only; is this the right interpreter?";
	else if (tally->host_binaries)
		reason = "this looks like a CPU-only build";
	screen_note(screen, "%s: no CUDA device code: %s", path, reason);
}

static void note_set_aside(struct screen *screen, const struct model *model)
{
	struct tally all = {0};
	vector_each (operand, &model->operands)
		tally_add(&all, &operand->tally);
	if (all.filtered_out && model_has_device_code(model))
		screen_note(screen, "--include or --exclude left out %zu path%s", all.filtered_out,
			    plural(all.filtered_out));
	if (all.snapshots_set_aside)
		screen_note(screen, "left out %zu snapshot%s; one is read only when it is named",
			    all.snapshots_set_aside, plural(all.snapshots_set_aside));
	if (all.archives_set_aside && !screen->is_brief)
		screen_note(
			screen,
			"left out %zu archive%s in the environment, as data; name one to read it",
			all.archives_set_aside, plural(all.archives_set_aside));
	if (all.platforms_set_aside)
		screen_note(screen,
			    "left out %zu platform%s for another CPU; name one as IMAGE:arm64 or "
			    "IMAGE:amd64",
			    all.platforms_set_aside, plural(all.platforms_set_aside));
	if (model->has_uncompared_code)
		screen_note(screen,
			    "%s: its code outside containers is not compared: a snapshot of "
			    "version 1 does not record any; save the baseline again",
			    model->operands.items[0].node->path);
}

void note_problems(struct screen *screen, const struct model *model)
{
	AUTO_BUFFER text = {0};
	size_t next = 0;
	bool has_code = model_has_device_code(model);
	for (size_t index = 0; index < model->operands.count; index++) {
		const struct operand *operand = &model->operands.items[index];
		bool is_explained = false;
		for (; next < model->files.count && model->files.items[next].operand == index;
		     next++) {
			const struct host_file *file = &model->files.items[next];
			is_explained |= file->entries.count || file->problems.count;
			vector_each (problem, &file->problems)
				if (!problem->is_warning)
					screen_error(screen, "%s: %s", file->node->path,
						     problem_text(problem, &text));
				else if (!screen->is_brief)
					screen_note(screen, "%s: warning: %s", file->node->path,
						    problem_text(problem, &text));
		}
		// A second name of a file that was already read has an empty tally.
		if (!is_explained && !screen->has_explained && (!has_code || operand->tally.files))
			explain_absence(screen, operand);
	}
	note_set_aside(screen, model);
}

void note_unlisted_cubins(struct screen *screen, const struct model *model)
{
	AUTO_FEW names = {0};
	vector_each (file, &model->files)
		if (file->has_unlisted_cubins)
			few_add(&names, host_file_name(file));
	if (names.count)
		screen_note(screen,
			    "left out the bare cubins beside the containers of %s; --deep includes "
			    "them",
			    few_finish(&names));
}

bool note_empty_selection(struct screen *screen, const struct selection *selection,
			  const struct model *model)
{
	AUTO_FREE target_list held = {0};
	AUTO_BUFFER names = {0};
	if (!selection_misses(selection, model, &held))
		return false;
	target_list_describe(&held, &names);
	screen_note(screen, "no entry matches --arch and --kind; the input has %s",
		    buffer_text(&names));
	return true;
}

bool note_no_image(struct screen *screen, const struct selection *selection,
		   const struct model *model, uint32_t unserved)
{
	bool misses = note_empty_selection(screen, selection, model);
	if (misses && selection->targets.count)
		screen_note(screen, "--gpu %s takes whichever of them that GPU would run",
			    capability_name(selection->targets.items->sm).text);
	else if (unserved)
		screen_note(screen, "a GPU of %s would run none of this; 'fatscope check' says why",
			    capability_name(unserved).text);
	return misses || unserved;
}

void note_lacks(struct screen *screen, unsigned lacks)
{
	static const struct {
		enum lack lack;
		const char *words;
	} notes[] = {{LACKS_PACKAGE_SIZE, "record a package's size; save it again to get that"},
		     {LACKS_SECTIONS, "record the sections of cubins"},
		     {LACKS_LINKS, "say what links what, so neither is that compared"}};
	array_each (note, notes)
		if (lacks & note->lack)
			screen_note(screen, "a snapshot of version 1 does not %s", note->words);
}
