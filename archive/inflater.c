#include "archive/inflater.h"

struct inflater *inflater_create(struct reader *input)
{
	// Not zeroed: it is large, and a wheel has thousands of small members.
	size_t capacity = 0;
	struct inflater *inflater = memory_grow(NULL, &capacity, sizeof(*inflater), 1);
	if (!inflater)
		return NULL;
	inflater->input = input;
	inflater->given = 0;
	inflater->fault = (struct error){0};
	isal_inflate_init(&inflater->state);
	return inflater;
}

uint64_t inflater_position(const struct inflater *inflater)
{
	return inflater->input->offset - (uint64_t)MAX(inflater->state.read_in_length, 0) / 8;
}

static struct bytes next_input(const struct inflater *inflater)
{
	return bytes_slice(reader_peek(inflater->input, 1, READER_CHUNK), 0, GIB);
}

void inflater_feed(struct inflater *inflater)
{
	struct bytes next = next_input(inflater);
	// ISA-L only reads it, but does not say so.
	memcpy(&inflater->state.next_in, &next.data, sizeof(next.data));
	inflater->state.avail_in = (uint32_t)next.size;
}

static const char *describe(int status)
{
	switch (status) {
	case ISAL_INCORRECT_CHECKSUM:
		return "its CRC or size is wrong";
	case ISAL_INVALID_WRAPPER:
	case ISAL_UNSUPPORTED_METHOD:
		return "a gzip header is not valid";
	default:
		return "its deflate data is not valid";
	}
}

void inflater_settle(struct inflater *inflater, int status, bool gave_output)
{
	struct reader *input = inflater->input;
	size_t used = next_input(inflater).size - inflater->state.avail_in;
	reader_skip(input, used);
	if (status < 0)
		error_set(&inflater->fault, ERROR_DAMAGED, NO_OFFSET, "cannot unpack: %s",
			  describe(status));
	else if (used || gave_output || inflater_has_ended(inflater))
		return;
	else if (reader_failed(input))
		error_set(&inflater->fault, input->error.kind, NO_OFFSET, "%s",
			  input->error.message);
	else
		error_set(&inflater->fault, ERROR_DAMAGED, NO_OFFSET,
			  "cut short: the compressed data has no end");
}

size_t inflater_run(struct inflater *inflater, void *into, size_t capacity)
{
	struct inflate_state *state = &inflater->state;
	uint32_t room = (uint32_t)MIN(capacity, GIB);
	state->next_out = into;
	state->avail_out = room;
	while (state->avail_out == room && !inflater->fault.kind && !inflater_has_ended(inflater)) {
		inflater_feed(inflater);
		int status = isal_inflate(state);
		inflater_settle(inflater, status, state->avail_out < room);
	}
	inflater->given += room - state->avail_out;
	return room - state->avail_out;
}

bool inflater_pull(void *inflater, void *into, size_t capacity, size_t *got, struct error *error)
{
	*got = inflater_run(inflater, into, capacity);
	*error = ((struct inflater *)inflater)->fault;
	return *got || !error->kind;
}
