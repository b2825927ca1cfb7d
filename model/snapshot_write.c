#include <inttypes.h>

#include "fatbin/codec.h"
#include "model/snapshot.h"

struct writer {
	struct buffer *text;
	size_t line_start;
	uint64_t checksum;
	uint32_t *name_numbers; // in the snapshot, plus one, by number in the model
	uint32_t names_written;
	struct names builds; // by address, in the order of their records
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
	// Names are numbered as they are met here: the model's order depends on the threads.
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
		buffer_printf(writer->text, " %" PRIu32 " %u %d %" PRIu32, kernel->marks.spills,
			      kernel->marks.most_threads, kernel->marks.needs_all_threads,
			      kernel->instructions_hash);
		end_line(writer);
	}
}

static void write_sections(struct writer *writer, const struct section_sizes *sizes)
{
	buffer_add(writer->text, "sections");
	array_each (size, sizes->of)
		buffer_printf(writer->text, " %" PRIu32, *size);
	end_line(writer);
}

static void write_entry(struct writer *writer, const struct host_file *file,
			const struct entry *entry)
{
	struct target target = entry->target;
	buffer_printf(writer->text,
		      "entry %u %" PRIu32 "%.1s %" PRIu64 " %" PRIu64 " %" PRIu64 " %s %u %u %u %d",
		      target.kind, target.sm, (const char[]){target.suffix, '\0'}, entry->offset,
		      entry->stored_bytes, entry->decoded_bytes, codec_name(entry->codec),
		      entry->major, entry->minor, entry->toolkit, entry->obfuscated);
	buffer_printf(writer->text, " %" PRIu32 " %" PRIu32 " %" PRIu32, entry->header_bytes,
		      entry->packed_bytes, entry->group_bytes);
	if (file->entries_in_package)
		buffer_printf(writer->text, " %" PRIu64,
			      file->entries_in_package[entry_index(file, entry)]);
	end_line(writer);
}

const char *snapshot_build_word(enum node_kind kind)
{
	static const char *const words[] = {[NODE_DISTRIBUTION] = "distribution",
					    [NODE_CONDA_PACKAGE] = "conda",
					    [NODE_PYTHON_PACKAGE] = "python",
					    [NODE_STATIC_LIBRARY] = "static"};
	return kind < COUNT_OF(words) ? words[kind] : NULL;
}

// Its number from 1, or 0 for none. A build is written when it is first met.
static size_t write_build(struct writer *writer, const struct node *build)
{
	AUTO_BUFFER required = {0};
	if (!build)
		return 0;
	if (names_add_new(&writer->builds, ADDRESS(build))) {
		buffer_printf(writer->text, "build %s", snapshot_build_word(build->kind));
		add_text(writer, build->name);
		dependencies_encode(build->dependencies, &required);
		if (required.size)
			add_text(writer, buffer_text(&required));
		end_line(writer);
	}
	return names_number(&writer->builds, ADDRESS(build)) + 1;
}

static void write_file(struct writer *writer, const struct host_file *file)
{
	const struct node *node = file->node;
	size_t build = write_build(writer, file->build);
	buffer_printf(writer->text, "file %" PRIu64 " %zu %d", file->size,
		      node->kind == NODE_MEMBER ? (size_t)(node->name - node->path) : 0,
		      node->in_static_library);
	add_text(writer, binary_format_names[file->format]);
	add_text(writer, cpu_names[file->cpu]);
	add_text(writer, file->soname);
	add_text(writer, node->path);
	buffer_printf(writer->text, " %zu %d", build, !!(file->lacks & LACKS_LINKS));
	add_text(writer, file->place);
	end_line(writer);
	if (file->entries_in_package) {
		buffer_printf(writer->text, "in-package %" PRIu64, file->in_package);
		end_line(writer);
	}
	if (file->unread) {
		buffer_printf(writer->text, "unread %s", unread_code_name(file->unread));
		end_line(writer);
	}
	if (file->pruning.scope) {
		buffer_add(writer->text, "mark ");
		pruning_encode(&file->pruning, writer->text);
		end_line(writer);
	}
	if (file->has_unlisted_cubins) {
		buffer_add(writer->text, "unlisted-cubins");
		end_line(writer);
	}
	vector_each (needed, &file->needed) {
		buffer_add(writer->text, "needs");
		add_text(writer, *needed);
		end_line(writer);
	}

	vector_each (container, &file->containers) {
		buffer_printf(writer->text, "container %" PRIu64 " %" PRIu64 " %s %d",
			      container->offset, container->size,
			      placement_name(container->placement),
			      container->has_kernel != FACT_NO);
		add_text(writer, container->section);
		buffer_printf(writer->text, " %u %u", container->is_nvidias, container->is_linked);
		end_line(writer);
		entries_each (entry, file, container) {
			const struct kernel_set *set = kernels_of(file, entry);
			write_entry(writer, file, entry);
			if (writer->name_numbers && set && set->detail == DETAIL_CODE)
				write_kernels(writer, set);
			if (writer->name_numbers && set && set->knows_sections)
				write_sections(writer, &set->sections);
			if (writer->name_numbers && set && set->source) {
				buffer_add(writer->text, "source");
				add_text(writer, set->source->text);
				end_line(writer);
			}
			if (writer->name_numbers && stored_hash_of(file, entry)) {
				buffer_printf(writer->text, "opaque %016" PRIx64,
					      stored_hash_of(file, entry));
				end_line(writer);
			}
		}
	}
}

void snapshot_wants(const struct model *model, unsigned flags, struct wants *wants)
{
	wants->builds = wants->toolkits = true;
	vector_each (file, &model->files) {
		for (size_t i = 0; i < file->containers.count; i++) {
			const struct container *container = &file->containers.items[i];
			holds_kernel(wants, file, i);
			if (!container_is_loadable(container) && !container->is_linked &&
			    !host_file_is_saved(file))
				want(wants, file, WANT_LINKS, 0);
		}
		if (flags & SNAPSHOT_KERNELS)
			vector_each (entry, &file->entries)
				want_kernels(wants, file, entry, WANT_CODE);
	}
}

void snapshot_write(const struct model *model, unsigned flags, struct buffer *into)
{
	struct writer writer = {.text = into};
	if (flags & SNAPSHOT_KERNELS)
		writer.name_numbers = memory_array(model->kernel_names.all.count, sizeof(uint32_t));
	into->size = 0;
	buffer_printf(into, SNAPSHOT_MAGIC "%d", SNAPSHOT_VERSION);
	end_line(&writer);
	if (flags & SNAPSHOT_DEEP) {
		buffer_add(into, "deep");
		end_line(&writer);
	}
	if (model_package_bytes(model)) {
		buffer_printf(into, "package %" PRIu64, model_package_bytes(model));
		end_line(&writer);
	}
	vector_each (file, &model->files) {
		if (file != model->files.items &&
		    host_file_operand(file) != host_file_operand(file - 1)) {
			buffer_add(into, "next-operand");
			end_line(&writer);
		}
		write_file(&writer, file);
	}
	vector_each (host, &model->hosts)
		if (host->build)
			write_file(&writer, host);
	names_release(&writer.builds);
	buffer_printf(into, "end %016" PRIx64 "\n", writer.checksum);
	free(writer.name_numbers);
}
