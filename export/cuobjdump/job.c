#include "export/cuobjdump/job.h"

#include "base/terminal.h"

void cuobjdump_say(struct screen *screen, const char *level, const char *format, ...)
{
	AUTO_BUFFER text = {0};
	va_list arguments;
	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	output_flush(&screen->out);
	print_line(&screen->err, PLAIN, "cuobjdump %-7s : %s", level, buffer_text(&text));
	output_flush(&screen->err);
}

// Splits each word at its commas, and leaves out what is empty.
static void split_lists(const word_list *words, item_list *items)
{
	vector_each (word, words)
		for (struct bytes rest = bytes_of(*word); rest.size;) {
			struct bytes item = bytes_split(&rest, ',');
			if (item.size)
				vector_add(items, item);
		}
}

void cuobjdump_job_prepare(struct cuobjdump_job *job)
{
	const struct cuobjdump_settings *settings = job->settings;
	bool extracts = settings->extract_elf.count || settings->extract_ptx.count ||
			settings->extract_text.count;
	bool lists = settings->list_elf || settings->list_ptx || settings->list_text;
	// What a script reads does not depend on its locale.
	job->unicode = job->screen->out.unicode || !terminal_is(job->screen->out.stream);
	job->mode = extracts ? MODE_EXTRACT : lists ? MODE_LIST : MODE_DUMP;
	job->series[SERIES_ELF] = (struct series){
		.label = "ELF",
		.is_wanted = extracts ? settings->extract_elf.count > 0 : settings->list_elf};
	job->series[SERIES_PTX] = (struct series){
		.label = "PTX",
		.is_wanted = extracts ? settings->extract_ptx.count > 0 : settings->list_ptx};
	job->text.is_wanted = !job->series[SERIES_ELF].is_wanted &&
			      (extracts ? settings->extract_text.count > 0 : settings->list_text);
	split_lists(&settings->extract_text, &job->text.patterns);
	split_lists(&settings->extract_elf, &job->series[SERIES_ELF].patterns);
	split_lists(&settings->extract_ptx, &job->series[SERIES_PTX].patterns);
	split_lists(&settings->functions, &job->functions);
}

void cuobjdump_job_release(struct cuobjdump_job *job)
{
	array_each (series, job->series)
		free(series->patterns.items);
	free(job->text.patterns.items);
	free(job->functions.items);
	free(job->nvdisasm);
}

struct series *cuobjdump_series_of(struct cuobjdump_job *job, const struct entry *entry)
{
	if (kind_is_ptx_text(entry->target.kind))
		return &job->series[SERIES_PTX];
	bool is_elf = entry->target.kind == KIND_CUBIN || entry->target.kind == KIND_MERCURY;
	return is_elf ? &job->series[SERIES_ELF] : NULL;
}
