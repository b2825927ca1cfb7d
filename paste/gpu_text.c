#include "paste/gpu_text.h"

#include "base/text.h"
#include "paste/gpu_items.h"
#include "paste/gpu_names.h"
#include "paste/pasted.h"

#define MOST_QUOTED 60
#define QUOTED(text) (int)MIN((text).size, MOST_QUOTED), (text).data

// What the lines so far say of those that follow.
enum layout {
	LAYOUT_LIST,
	LAYOUT_COLUMNS,	      // under a header
	LAYOUT_LSPCI,	      // whose indented lines are details
	LAYOUT_SMI_GPUS,      // the table that nvidia-smi prints by default
	LAYOUT_SMI_PROCESSES, // and its further tables, whose rows also begin with an index
};

struct reader {
	gpu_mention_list *mentions;
	struct error *error;
	enum layout layout;
	size_t columns, name_column, capability_column; // a column may be NOT_FOUND
	size_t rows;					// of a list, so far
};

// Commas, semicolons, tabs and bars part cells, except within the brackets of "(8, 6)".
static struct bytes take_cell(struct bytes *rest)
{
	size_t length = 0;
	for (bool in_brackets = false; length < rest->size; length++) {
		uint8_t c = rest->data[length];
		in_brackets = c == '(' || (in_brackets && c != ')');
		if (!in_brackets && strchr(",;\t|", c))
			break;
	}
	struct bytes cell = text_trim(bytes_slice(*rest, 0, length));
	*rest = bytes_from(*rest, length + 1);
	return cell;
}

static bool is_rule(struct bytes line)
{
	pasted_skip(&line, "+-=|:,; \t");
	return !line.size;
}

// The header of nvidia-smi --format=csv, or of sinfo -o %G.
static bool take_header(struct reader *reader, struct bytes line)
{
	size_t name = NOT_FOUND;
	size_t capability = NOT_FOUND;
	size_t columns = 0;
	for (; line.size; columns++) {
		struct bytes cell = take_cell(&line);
		if (shape_is_any(cell, "name,gpu_name,gpu name,product name"))
			name = columns;
		else if (shape_is_any(cell, "compute_cap,compute capability"))
			capability = columns;
		// No field has a digit in its name. Such a cell may be a GPU that we do not know.
		else if (shape_find(cell, "#") != NOT_FOUND || gpu_is_known(cell))
			return false;
	}
	if (name == NOT_FOUND && capability == NOT_FOUND)
		return false;
	reader->layout = LAYOUT_COLUMNS;
	reader->columns = columns;
	reader->name_column = name;
	reader->capability_column = capability;
	return true;
}

static bool read_columns(struct reader *reader, struct bytes line)
{
	struct gpu_mention mention = {0};
	struct bytes capability = {0};
	size_t column = 0;
	for (struct bytes rest = line; rest.size; column++) {
		struct bytes cell = take_cell(&rest);
		if (column == reader->name_column)
			mention.name = cell;
		if (column == reader->capability_column)
			capability = cell;
	}
	if (column > reader->columns)
		return fail_usage(reader->error, "the row '%.*s' has more fields than its header",
				  QUOTED(line));
	// An old driver prints "[N/A]" for the capability, which leaves the name to decide.
	if (!gpu_parse_number(capability, &mention.sm) && !mention.name.size)
		return gpu_fail_unknown(line, reader->error);
	if (!mention.name.size)
		mention.name = capability;
	vector_add(reader->mentions, mention);
	return true;
}

static bool is_bus_address(struct bytes word)
{
	return shape_is_any(word, "%:%.#,%:%:%.#");
}

// What nvidia-smi --format=csv,noheader prints beside a name.
static bool is_other_field(struct bytes cell)
{
	bool is_driver = shape_is_any(cell, "#.#,#.#.#") && bytes_until(cell, '.').size == 3;
	return is_driver || is_bus_address(cell) ||
	       shape_is_any(cell, "gpu-%-%-%-%-%,# mib,# gb,# mhz,#.# w,[n/a],n/a");
}

// The next row's index, as the first of several fields.
static void skip_index(const struct reader *reader, struct bytes *line)
{
	struct bytes rest = *line;
	struct bytes cell = take_cell(&rest);
	uint64_t index;
	if (bytes_take_number(&cell, &index) && !cell.size && rest.size && index == reader->rows)
		*line = rest;
}

// "Tesla T4, 7.5" without a header is one GPU, if the number is one of the name's meanings.
static void join_name_and_capability(gpu_mention_list *mentions, size_t first)
{
	AUTO_FREE gpu_list meanings = {0};
	uint32_t sm;
	if (mentions->count != first + 2 || !gpu_parse_number(vector_last(mentions)->name, &sm))
		return;
	gpu_find(mentions->items[first].name, &meanings);
	if (meanings.count == 1 && meanings.items->sm == sm)
		mentions->count--;
}

static bool read_list(struct reader *reader, struct bytes line)
{
	size_t first = reader->mentions->count;
	skip_index(reader, &line);
	reader->rows++;
	for (struct bytes rest = line; rest.size;) {
		struct bytes cell = take_cell(&rest);
		if (!is_other_field(cell) && !shape_is_any(cell, "gres,(null)") &&
		    !gpu_item_read(cell, reader->mentions, reader->error))
			return false;
	}
	join_name_and_capability(reader->mentions, first);
	return true;
}

// "GPU 0: NAME (UUID: ...)", perhaps several: a shell joins the lines of an unquoted $(...).
static bool read_smi_list(struct reader *reader, struct bytes line)
{
	while (line.size) {
		size_t uuid = shape_find(line, "(uuid");
		struct bytes item = text_trim(bytes_slice(line, 0, uuid));
		line = bytes_from(line, uuid);
		bytes_split(&line, ')');
		// A MIG slice is listed under its GPU.
		if (!shape_starts(item, "mig #") && !read_list(reader, item))
			return false;
	}
	return true;
}

// "|   0  Tesla T4      Off | 00000000:00:04.0 Off |  0 |". Other rows have no name after the
// index.
static void read_smi_row(struct reader *reader, struct bytes line)
{
	if (shape_starts(line, "| processes:") || shape_starts(line, "| mig devices:"))
		reader->layout = LAYOUT_SMI_PROCESSES;
	else if (shape_starts(line, "| nvidia-smi") || reader->layout != LAYOUT_SMI_PROCESSES)
		reader->layout = LAYOUT_SMI_GPUS;
	if (reader->layout != LAYOUT_SMI_GPUS || !shape_take(&line, "| #") ||
	    !bytes_take(&line, " "))
		return;
	struct bytes name = text_trim(bytes_until(line, '|'));
	size_t mode = name.size;
	while (mode && name.data[mode - 1] != ' ')
		mode--;
	if (shape_is_any(bytes_from(name, mode), "on,off,n/a,tcc,wddm,mcdm"))
		name = text_trim(bytes_slice(name, 0, mode));
	vector_add(reader->mentions, (struct gpu_mention){.name = name});
}

static bool is_smi_row(const struct reader *reader, struct bytes line)
{
	bool is_in_table =
		reader->layout == LAYOUT_SMI_GPUS || reader->layout == LAYOUT_SMI_PROCESSES;
	return shape_starts(line, "|") && reader->layout != LAYOUT_COLUMNS &&
	       (is_in_table || shape_starts(line, "| nvidia-smi") ||
		shape_starts(line, "| gpu name persistence") ||
		shape_find(line, "| %:%:%.#") != NOT_FOUND);
}

// nvidia-smi prints the time above its table: "Mon Jan  6 10:00:00 2025".
static bool is_time(struct bytes line)
{
	return shape_is_any(pasted_take_word(&line, " "), "mon,tue,wed,thu,fri,sat,sun") &&
	       pasted_take_word(&line, " ").size && shape_is(line, " # #:#:# #");
}

// "01:00.0 VGA compatible controller: NVIDIA Corporation GA106 [GeForce RTX 3060] (rev a1)". Other
// makers' devices, and NVIDIA's sound and USB, are passed over.
static bool read_pci_device(struct reader *reader, struct bytes device)
{
	struct bytes name = bytes_from(device, shape_find(device, "nvidia"));
	struct bytes class = bytes_slice(device, 0, device.size - name.size);
	if (!name.size ||
	    (shape_find(class, "audio") != NOT_FOUND || shape_find(class, "usb") != NOT_FOUND ||
	     shape_find(class, "serial") != NOT_FOUND || shape_find(class, "bridge") != NOT_FOUND))
		return true;
	if (shape_take(&name, "nvidia corporation "))
		shape_take(&name, "[10de] ");
	name = bytes_slice(name, 0, MIN(shape_find(name, "(rev "), shape_find(name, "[10de:")));
	name = text_trim(bytes_slice(name, 0, bytes_until(name, ']').size + 1));
	if (shape_starts(name, "device"))
		return fail_usage(reader->error,
				  "lspci does not know the name of '%.*s'; run update-pciids, or "
				  "paste what 'nvidia-smi -L' prints",
				  QUOTED(name));
	vector_add(reader->mentions, (struct gpu_mention){.name = name});
	return true;
}

// Each bus address begins a device, also where a shell has joined the lines.
static bool read_lspci(struct reader *reader, struct bytes line)
{
	reader->layout = LAYOUT_LSPCI;
	while (line.size) {
		struct bytes rest = line;
		pasted_take_word(&rest, " ");
		for (struct bytes ahead = rest;
		     ahead.size && !is_bus_address(pasted_take_word(&ahead, " "));)
			rest = ahead;
		if (!read_pci_device(reader, bytes_slice(line, 0, line.size - rest.size)))
			return false;
		line = rest;
	}
	return true;
}

static bool is_lspci(struct bytes line)
{
	struct bytes rest = line;
	return is_bus_address(pasted_take_word(&rest, " ")) ||
	       shape_starts(line, "nvidia corporation") ||
	       shape_find(line, "controller: nvidia") != NOT_FOUND;
}

// What lspci -v and -k indent under a device: "Kernel driver in use: nvidia".
static bool is_pci_detail(const struct reader *reader, struct bytes line)
{
	return reader->layout == LAYOUT_LSPCI && is_space(bytes_u8(line, 0)) &&
	       (bytes_u8(line, 0) == '\t' || shape_starts(line, " subsystem:") ||
		shape_starts(line, " kernel"));
}

// "NAME with CUDA capability sm_86 is not compatible with the current PyTorch installation."
static bool take_torch_warning(struct reader *reader, struct bytes line)
{
	static const char middle[] = "with cuda capability ";
	size_t at = shape_find(line, middle);
	struct bytes rest = bytes_from(line, at);
	struct gpu_mention mention = {.name = text_trim(bytes_slice(line, 0, at))};
	size_t label = shape_find(mention.name, "warning:");
	if (label != NOT_FOUND)
		mention.name = text_trim(bytes_from(mention.name, label + strlen("warning:")));
	if (!shape_take(&rest, middle) || shape_find(rest, middle) != NOT_FOUND ||
	    !gpu_parse_number(pasted_take_word(&rest, " "), &mention.sm) ||
	    !shape_starts(rest, " is not compatible"))
		return false;
	vector_add(reader->mentions, mention);
	return true;
}

// The rest of that warning lists the build's targets, which are not GPUs to ask about.
static bool is_torch_advice(struct bytes line)
{
	size_t at = shape_find(line, "warning:");
	return (at != NOT_FOUND && shape_is(bytes_from(line, at), "warning:")) ||
	       shape_starts(line, "the current pytorch install supports") ||
	       shape_starts(line, "if you want to use the") || shape_is(line, "warnings.warn(");
}

static bool read_line(struct reader *reader, struct bytes indented)
{
	struct bytes line = text_trim(indented);
	if (is_rule(line) || is_time(line) || take_torch_warning(reader, line) ||
	    is_torch_advice(line))
		return true;
	if (shape_find(line, "(uuid") != NOT_FOUND)
		return read_smi_list(reader, line);
	if (is_lspci(line))
		return read_lspci(reader, line);
	if (is_pci_detail(reader, indented))
		return true;
	if (is_smi_row(reader, line)) {
		read_smi_row(reader, line);
		return true;
	}
	if (take_header(reader, line))
		return true;
	// A single column is a list, and its rows may be lists too.
	return reader->layout == LAYOUT_COLUMNS && reader->columns > 1 ? read_columns(reader, line)
								       : read_list(reader, line);
}

bool gpu_text_read(struct bytes text, gpu_mention_list *mentions, struct error *error)
{
	struct reader reader = {.mentions = mentions, .error = error};
	for (struct bytes rest = text; rest.size;)
		if (!read_line(&reader, bytes_split(&rest, '\n')))
			return false;
	return mentions->count ||
	       fail_usage(error,
			  "no NVIDIA GPU is named in '%.*s'; give a name, a compute capability, or "
			  "what 'nvidia-smi -L' prints",
			  QUOTED(text));
}
