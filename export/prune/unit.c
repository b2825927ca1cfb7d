#include "export/prune/unit.h"

#include "archive/zip_writer.h"
#include "base/text.h"
#include "export/prune/record.h"
#include "export/prune/rewrite.h"

#define LARGEST_RECORD (256 * MIB)

static void spare(const struct unit *unit, size_t index, enum sparing sparing, const char *detail)
{
	unit->plans[index].sparing = sparing;
	unit->outcomes[index].detail = detail ? string_from(bytes_of(detail)) : NULL;
}

static bool make(const struct unit *unit, size_t index, struct source old, struct rewrite *rewrite,
		 struct error *error)
{
	*rewrite = (struct rewrite){
		.plan = &unit->plans[index], .threads = unit->reading->threads, .splice.old = old};
	if (rewrite_make(rewrite, error)) {
		unit->outcomes[index].size = rewrite->has_changed ? rewrite->result.size : 0;
		return true;
	}
	rewrite->has_changed = false;
	if (error->kind == ERROR_UNSUPPORTED)
		spare(unit, index, SPARED_LAYOUT, error->message);
	return error->kind == ERROR_UNSUPPORTED;
}

static bool read_back(struct draft *draft, struct source *written, struct error *error)
{
	if (!file_examine(&draft->file, &draft->file.status, error))
		return false;
	*written = file_source(&draft->file);
	return true;
}

// As any other command would read it. For a wheel, that tests each member's checksum.
static bool scans_cleanly(const struct unit *unit, const struct source *written,
			  struct error *error)
{
	AUTO_SCAN scan = {0};
	struct scan_options options = {.reading = *unit->reading, .only_containers = true};
	struct store store = store_of_source(written);
	scan_one(&store, NULL, "result", &options, &scan);
	vector_each (file, &scan.model.files)
		vector_each (problem, &file->problems)
			if (!problem->is_warning)
				return fail_damaged(
					error, NO_OFFSET,
					"the result failed its check, and was not kept: %.200s",
					problem->message);
	return !memory_ran_out() || fail_memory(error);
}

bool unit_write_file(const struct unit *unit, struct draft *draft, bool *has_changed,
		     struct error *error)
{
	AUTO_REWRITE rewrite = {0};
	struct source written;
	if (!make(unit, 0, *unit->source, &rewrite, error))
		return false;
	*has_changed = rewrite.has_changed;
	return !*has_changed ||
	       (draft_copy(draft, &rewrite.result, error) && read_back(draft, &written, error) &&
		rewrite_verify(&rewrite, &written, error) && scans_cleanly(unit, &written, error));
}

struct wheel_job {
	const struct unit *unit;
	struct zip_writer writer;
	MAP(size_t) plans; // by member
	struct buffer record, record_row;
	struct zip_row kept_row; // RECORD's, which is written last
	bool is_signed, has_changed;
	struct error failure;
};

static void wheel_job_release(struct wheel_job *job)
{
	zip_writer_release(&job->writer);
	map_release(&job->plans);
	buffer_release(&job->record);
	buffer_release(&job->record_row);
}

// What follows "NAME.dist-info/" at the top of the wheel; else nothing.
static struct bytes metadata_name(struct bytes name)
{
	struct bytes folder = bytes_split(&name, '/');
	return bytes_equal(bytes_from(folder, folder.size - strlen(".dist-info")),
			   LITERAL(".dist-info"))
		       ? name
		       : LITERAL("");
}

static void find_record(void *context, const struct zip_row *row)
{
	struct wheel_job *job = context;
	AUTO(spool_release) struct spool spool = {0};
	job->is_signed |= bytes_starts_with(metadata_name(row->name), LITERAL("RECORD."));
	if (!bytes_equal(metadata_name(row->name), LITERAL("RECORD")) || job->record_row.size ||
	    job->failure.kind)
		return;
	if (!buffer_append(&job->record_row, row->whole) || row->member.size > LARGEST_RECORD ||
	    !zip_member_extract(job->unit->source, row, &spool, &job->failure) ||
	    !source_load((struct source[]){spool_source(&spool)}, 0, spool.size, &job->record,
			 &job->failure))
		job->failure.kind = job->failure.kind ?: ERROR_MEMORY;
	job->kept_row = *row;
	job->kept_row.whole = buffer_view(&job->record_row);
	job->kept_row.name = bytes_slice(
		job->kept_row.whole, (uint64_t)(row->name.data - row->whole.data), row->name.size);
}

static bool write_member(struct wheel_job *job, const struct zip_row *row, size_t index,
			 struct error *error)
{
	const struct unit *unit = job->unit;
	AUTO(spool_release) struct spool spool = {0};
	AUTO_REWRITE rewrite = {0};
	struct digest digest;
	progress_begin(unit->reading->progress, "pruning", 0);
	if (!zip_member_extract(unit->source, row, &spool, error) ||
	    !make(unit, index, spool_source(&spool), &rewrite, error))
		return false;
	if (!rewrite.has_changed)
		return zip_copy_member(&job->writer, row, error);
	job->has_changed = true;
	if (!rewrite_verify(&rewrite, &rewrite.result, error) ||
	    !zip_replace_member(&job->writer, row, &rewrite.result, &digest, error))
		return false;
	record_update(&job->record, unit->plans[index].file->node->name, &digest,
		      rewrite.result.size);
	return true;
}

static void write_row(void *context, const struct zip_row *row)
{
	struct wheel_job *job = context;
	const size_t *index = map_find(&job->plans, row->name);
	struct error error;
	if (!job->failure.kind && !bytes_equal(row->whole, job->kept_row.whole) &&
	    !(index ? write_member(job, row, *index, &error)
		    : zip_copy_member(&job->writer, row, &error)))
		job->failure = error;
}

static bool each_row(struct wheel_job *job, zip_row_visitor *visit, struct error *error)
{
	if (!zip_each_row(job->unit->source, visit, job, error))
		return false;
	*error = job->failure;
	return !error->kind;
}

bool unit_write_wheel(const struct unit *unit, struct draft *draft, bool *has_changed,
		      struct error *error)
{
	AUTO(wheel_job_release)
	struct wheel_job job = {.unit = unit,
				.writer = {draft, unit->source, .threads = unit->reading->threads}};
	struct source written;
	if (!each_row(&job, find_record, error))
		return false;
	for (size_t i = 0; i < unit->count; i++) {
		struct bytes name = bytes_of(unit->plans[i].file->node->name);
		if (map_find(&job.plans, name))
			return fail_damaged(error, NO_OFFSET, "it has two members named %.200s",
					    name.data);
		if (file_plan_changes(&unit->plans[i]) && (job.is_signed || !job.record_row.size))
			spare(unit, i, job.is_signed ? SPARED_SIGNED : SPARED_PACKAGED, NULL);
		else if (file_plan_changes(&unit->plans[i]))
			map_at(&job.plans, name, i);
	}
	if (job.plans.count && !each_row(&job, write_row, error))
		return false;
	*has_changed = job.has_changed;
	return !*has_changed ||
	       (zip_replace_member(&job.writer, &job.kept_row,
				   (struct source[]){source_of_bytes(buffer_view(&job.record))},
				   &(struct digest){0}, error) &&
		zip_finish(&job.writer, error) && read_back(draft, &written, error) &&
		scans_cleanly(unit, &written, error));
}
