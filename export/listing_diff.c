#include "export/listing_diff.h"

#include "base/new_file.h"
#include "base/process.h"
#include "base/temporary.h"
#include "base/text.h"
#include "export/listing.h"
#include "fatbin/kernel_name.h"
#include "scan/learn/payload.h"

struct side {
	const struct listing_request *request;
	const struct name *name;
	struct buffer listing;
	VECTOR(struct bytes) lines; // of that, without those that say nothing
	struct buffer masked;	    // the same lines
	char *path;
};

static void side_release(struct side *side)
{
	buffer_release(&side->listing);
	free(side->lines.items);
	buffer_release(&side->masked);
	free(side->path);
}

static bool has_name(const void *side, struct bytes name)
{
	return bytes_equal(name, name_bytes(((const struct side *)side)->name));
}

static bool make_listing(void *context, struct payloads *payloads, size_t index,
			 struct error *error)
{
	struct side *side = context;
	const struct entry *entry = &payloads->file->entries.items[index];
	struct kernel_filter filter = {has_name, side};
	struct bytes contents;
	return payloads_contents(payloads, entry, &contents, error) &&
	       (entry->target.kind == KIND_CUBIN
			? listing_of_cubin(contents, filter, side->request->nvdisasm, false,
					   &side->listing, error)
			: listing_of_ptx(contents, filter, false, &side->listing, error));
}

static bool is_in_word(uint8_t c)
{
	return is_digit((char)c) || is_letter((char)c) || c == '_' || c == '$' || c == '%';
}

// R12, UP0, %rd7, $L__BB0_3 or L_x_14; but not %clock64, or R2UR.
static bool is_numbered(struct bytes word)
{
	static const char *const stems[] = {"R",    "UR",     "P",	 "UP",	"B",
					    "L_x_", "L_",     "%r",	 "%p",	"%f",
					    "%h",   "%rd",    "%rs",	 "%fd", "%hh",
					    "%rq",  "$L__BB", "$L__tmp", "BB",	"__local_depot"};
	array_each (stem, stems) {
		struct bytes rest = word;
		uint64_t number;
		if (bytes_take(&rest, *stem) && bytes_take_number(&rest, &number) &&
		    (!rest.size || (bytes_take(&rest, "_") && bytes_take_number(&rest, &number))))
			return true;
	}
	return false;
}

static void mask_numbers(struct bytes line, struct buffer *into)
{
	while (line.size) {
		size_t length = 0;
		while (is_in_word(bytes_u8(line, length)))
			length++;
		struct bytes word = bytes_slice(line, 0, MAX(length, 1));
		if (!length && bytes_take(&line, ".reuse"))
			continue;
		bool is_masked = is_numbered(word);
		for (size_t i = 0; i < word.size; i++)
			if (word.data[i] > ' ' && !(is_masked && is_digit((char)word.data[i])))
				buffer_add_char(into, (char)word.data[i]);
		line = bytes_from(line, word.size);
	}
	buffer_add_char(into, '\n');
}

// What is compared of a line; nothing of padding, declarations, comments and positions.
static struct bytes essence_of(struct bytes line, bool is_machine_code)
{
	static const char *const idle[] = {"//", ".loc\t", ".loc ", ".reg ", "NOP"};
	if (is_machine_code && bytes_take(&line, "/*"))
		line = text_trim(bytes_from(line, bytes_find(line, LITERAL("*/")) + 2));
	else if (is_machine_code && !bytes_starts_with(line, LITERAL(".L_")))
		return LITERAL("");
	array_each (start, idle)
		if (bytes_starts_with(line, bytes_of(*start)))
			return LITERAL("");
	return line;
}

static bool write_side(struct side *side, bool is_machine_code, const char *folder,
		       const char *name, struct error *error)
{
	AUTO_BUFFER stable = {0};
	for (struct bytes rest = buffer_view(&side->listing); rest.size;) {
		struct bytes line = text_trim(bytes_split(&rest, '\n'));
		struct bytes essence = essence_of(line, is_machine_code);
		if (!essence.size || !vector_add(&side->lines, line))
			continue;
		kernel_name_mask(essence, &stable);
		mask_numbers(buffer_view(&stable), &side->masked);
	}
	return ((side->path = path_join(folder, name)) || fail_memory(error)) &&
	       new_file_write(side->path, buffer_view(&side->masked), 0, error);
}

static void add_line(char sign, const struct side *side, uint64_t number, struct buffer *into)
{
	struct bytes line =
		number - 1 < side->lines.count ? side->lines.items[number - 1] : LITERAL("");
	buffer_add_char(into, sign);
	for (size_t i = 0; i < line.size; i++)
		if (line.data[i] > ' ' || bytes_u8(line, i + 1) > ' ')
			buffer_add_char(into, (char)MAX(line.data[i], ' '));
	buffer_add_char(into, '\n');
}

static void restore_lines(struct bytes output, const struct side *old, const struct side *new,
			  struct buffer *into)
{
	uint64_t in_old = 0;
	uint64_t in_new = 0;
	for (output = bytes_from(output, bytes_find(output, LITERAL("@@ -"))); output.size;) {
		struct bytes line = bytes_until(bytes_split(&output, '\n'), '\r');
		if (bytes_starts_with(line, LITERAL("@@ -"))) {
			buffer_printf(into, "%.*s\n", (int)line.size, line.data);
			bytes_split(&line, '-');
			bytes_take_number(&line, &in_old);
			bytes_split(&line, '+');
			bytes_take_number(&line, &in_new);
		} else if (bytes_take(&line, "-")) {
			add_line('-', old, in_old++, into);
		} else if (bytes_take(&line, "+")) {
			add_line('+', new, in_new++, into);
		} else {
			add_line(' ', new, in_new++, into);
			in_old++;
		}
	}
}

static bool compare(struct side *old, struct side *new, struct listing_diff *diff,
		    struct error *error)
{
	bool is_machine_code = diff->change->target.kind == KIND_CUBIN;
	AUTO(scratch_remove) char *folder = NULL;
	AUTO_BUFFER output = {0};
	int status;
	if (!scratch_create(&folder, error) ||
	    !write_side(old, is_machine_code, folder, "a", error) ||
	    !write_side(new, is_machine_code, folder, "b", error) ||
	    !process_run(
		    (const char *[]){old->request->diff, "-a", "-U3", old->path, new->path, NULL},
		    NULL, &output, NULL, &status, error))
		return false;
	restore_lines(buffer_view(&output), old, new, &diff->hunks);
	return status <= 1 || fail(error, ERROR_IO, NO_OFFSET, "%s failed with status %d",
				   old->request->diff, status);
}

static bool list(struct scan *scan, const struct host_file *file, const struct entry *entry,
		 struct side *side)
{
	size_t index = entry_index(file, entry);
	payloads_run(scan, file, &(index_list){&index, 1, 0}, ONE_BY_ONE, make_listing, side);
	return side->listing.size;
}

bool listing_diffs_make(struct scan scans[2], const struct kernel_diff *kernels,
			const struct listing_request *request, struct listing_diffs *diffs,
			struct error *error)
{
	vector_each (change, &kernels->changed) {
		if (!(change->target.kind == KIND_CUBIN ? request->nvdisasm != NULL
							: request->ptx) ||
		    ++diffs->count > request->most)
			continue;
		AUTO(side_release) struct side old = {request, .name = change->before->name};
		AUTO(side_release) struct side new = {request, .name = change->after->name};
		if (list(&scans[0], change->old_file, change->entries[0], &old) &&
		    list(&scans[1], change->file, change->entries[1], &new) &&
		    vector_add(&diffs->shown, (struct listing_diff){.change = change}) &&
		    !compare(&old, &new, vector_last(&diffs->shown), error))
			return false;
	}
	return true;
}

void listing_diffs_release(struct listing_diffs *diffs)
{
	vector_each (diff, &diffs->shown)
		buffer_release(&diff->hunks);
	free(diffs->shown.items);
}
