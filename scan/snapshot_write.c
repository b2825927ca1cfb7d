#include <inttypes.h>

#include "fatbin/codec.h"
#include "scan/kernels.h"
#include "scan/snapshot.h"

struct writer {
	struct buffer *text;
	size_t line_start;
	uint64_t checksum;
	uint32_t *name_numbers; // in the snapshot, plus one, by number in the inventory
	uint32_t names_written;
};

static void end_line(struct writer *writer)
{
	writer->checksum = snapshot_checksum(
		writer->checksum, bytes_from(buffer_view(writer->text), writer->line_start));
	buffer_add_char(writer->text, '\n');
	writer->line_start = writer->text->size;
}

// Printable ASCII without spaces, so that no editor or checkout can change its meaning.
static void add_text(struct writer *writer, const char *text)
{
	buffer_add(writer->text, text && *text ? " " : " %");
	for (const uint8_t *c = (const uint8_t *)(text ? text : ""); *c; c++)
		if (*c > ' ' && *c < 0x7f && *c != '%')
			buffer_add_char(writer->text, (char)*c);
		else
			buffer_printf(writer->text, "%%%02X", *c);
}

static void write_kernels(struct writer *writer, const struct kernel_set *set)
{
	// Names are numbered as they are met here: the inventory's order depends on the threads.
	vector_each (kernel, set)
		if (!writer->name_numbers[kernel->name->number]) {
			writer->name_numbers[kernel->name->number] = ++writer->names_written;
			buffer_add(writer->text, "name");
			add_text(writer, kernel->name->text);
			end_line(writer);
		}
	buffer_printf(writer->text, "kernels %zu %016" PRIx64, set->count, set->other_hash);
	end_line(writer);
	vector_each (kernel, set) {
		buffer_printf(writer->text,
			      "k %" PRIu32 " %" PRIu32 " %" PRIu32 " %" PRIu32 " %" PRIu32
			      " %" PRIu32 " %" PRIu32 " %016" PRIx64,
			      writer->name_numbers[kernel->name->number] - 1, kernel->registers,
			      kernel->shared_bytes, kernel->stack_bytes, kernel->constant_bytes,
			      kernel->code_bytes, kernel->file_bytes, kernel->code_hash);
		end_line(writer);
	}
}

static void write_entry(struct writer *writer, const struct entry *entry)
{
	struct target target = entry->target;
	buffer_printf(writer->text,
		      "entry %u %" PRIu32 "%.1s %" PRIu64 " %" PRIu64 " %" PRIu64 " %s %u %u %u %d",
		      target.kind, target.sm, (const char[]){target.suffix, '\0'}, entry->offset,
		      entry->stored_bytes, entry->decoded_bytes, codec_name(entry->codec),
		      entry->major, entry->minor, entry->toolkit, entry->obfuscated);
	buffer_printf(writer->text, " %" PRIu32 " %" PRIu32 " %" PRIu32, entry->header_bytes,
		      entry->packed_bytes, entry->group_bytes);
	end_line(writer);
}

static void write_file(struct writer *writer, const struct host_file *file)
{
	buffer_printf(writer->text, "file %" PRIu64 " %zu %d", file->size, file->name_at,
		      file->in_static_library);
	add_text(writer, file->format);
	add_text(writer, file->cpu);
	add_text(writer, file->soname);
	add_text(writer, file->path);
	end_line(writer);

	vector_each (container, &file->containers) {
		buffer_printf(writer->text, "container %" PRIu64 " %" PRIu64 " %s %d",
			      container->offset, container->size,
			      placement_name(container->placement),
			      container->kernels != KERNELS_ABSENT);
		add_text(writer, container->section);
		end_line(writer);
		struct entry_span entries = container_entries(file, container);
		vector_each (entry, &entries) {
			const struct kernel_set *set = kernels_of(file, entry);
			write_entry(writer, entry);
			if (writer->name_numbers && set && set->detail == DETAIL_CODE)
				write_kernels(writer, set);
			if (writer->name_numbers && stored_hash_of(file, entry)) {
				buffer_printf(writer->text, "opaque %016" PRIx64,
					      stored_hash_of(file, entry));
				end_line(writer);
			}
		}
	}
}

void snapshot_write(const struct inventory *inventory, unsigned flags, struct buffer *into)
{
	struct writer writer = {.text = into};
	if (flags & SNAPSHOT_KERNELS)
		writer.name_numbers =
			memory_array(inventory->kernel_names.all.count, sizeof(uint32_t));
	into->size = 0;
	buffer_printf(into, SNAPSHOT_MAGIC "%d", SNAPSHOT_VERSION);
	end_line(&writer);
	if (flags & SNAPSHOT_DEEP) {
		buffer_add(into, "deep");
		end_line(&writer);
	}
	vector_each (file, &inventory->files) {
		if (file != inventory->files.items && !host_files_share_operand(file, file - 1)) {
			buffer_add(into, "next-operand");
			end_line(&writer);
		}
		write_file(&writer, file);
	}
	buffer_printf(into, "end %016" PRIx64 "\n", writer.checksum);
	free(writer.name_numbers);
}
