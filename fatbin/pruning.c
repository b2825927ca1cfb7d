#include "fatbin/pruning.h"

#include "fatbin/entry.h"

static const char *const openings[PRUNING_SCOPES] = {
	[PRUNED_FOR] = "fatscope pruned this for", [PRUNED_OF] = "fatscope pruned this of"};

const struct pruned_gpu *pruning_find(const struct pruning *pruning, uint32_t sm)
{
	for (size_t i = 0; i < pruning->count; i++)
		if (pruning->gpus[i].sm == sm)
			return &pruning->gpus[i];
	return NULL;
}

static int compare_gpus(const void *a, const void *b)
{
	return COMPARE(((const struct pruned_gpu *)a)->sm, ((const struct pruned_gpu *)b)->sm);
}

void pruning_add(struct pruning *pruning, uint32_t sm, bool was_unserved)
{
	if (pruning->count == COUNT_OF(pruning->gpus) || pruning_find(pruning, sm))
		return;
	pruning->gpus[pruning->count++] = (struct pruned_gpu){(uint16_t)sm, was_unserved};
	memory_sort(pruning->gpus, pruning->count, sizeof(*pruning->gpus), compare_gpus);
}

void pruning_encode(const struct pruning *pruning, struct buffer *into)
{
	buffer_add(into, openings[pruning->scope]);
	for (size_t i = 0; i < pruning->count; i++)
		buffer_printf(into, " %u%s", pruning->gpus[i].sm,
			      pruning->gpus[i].was_unserved ? "!" : "");
}

bool pruning_decode(struct bytes text, struct pruning *pruning)
{
	struct pruning read = {0};
	uint64_t sm;
	for (enum pruning_scope scope = PRUNED_FOR; scope < PRUNING_SCOPES; scope++)
		if (!read.scope && bytes_take(&text, openings[scope]))
			read.scope = scope;
	while (bytes_take(&text, " ") && bytes_take_number(&text, &sm) && sm <= UINT16_MAX)
		pruning_add(&read, (uint32_t)sm, bytes_take(&text, "!"));
	if (read.scope && !text.size)
		*pruning = read;
	return read.scope && !text.size;
}

void pruning_write_mark(const struct pruning *pruning, struct buffer *into)
{
	AUTO_BUFFER text = {0};
	uint8_t headers[CONTAINER_HEADER_BYTES + ENTRY_HEADER_BYTES] = {0};
	pruning_encode(pruning, &text);
	do
		buffer_add_char(&text, '\0');
	while (text.size % 8 && !memory_ran_out());
	container_header_write(headers, ENTRY_HEADER_BYTES + text.size);
	entry_header_write(&(struct entry_header){.kind = KIND_PRUNING_MARK,
						  .version = ENTRY_VERSION,
						  .header_bytes = ENTRY_HEADER_BYTES,
						  .stored_bytes = text.size,
						  .flags = FLAG_64_BIT},
			   headers + CONTAINER_HEADER_BYTES);
	buffer_append(into, BYTES_IN(headers));
	buffer_append(into, buffer_view(&text));
}
