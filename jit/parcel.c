#include "jit/parcel.h"

#include "fatbin/cubin.h"
#include "fatbin/ptx.h"

// Several inputs of a link may hold the same instance of a template.
static void add_kernel(struct parcel *parcel, struct bytes name)
{
	if (!names_add_new(&parcel->kernel_names, name))
		return;
	buffer_append(&parcel->kernels, name);
	buffer_add_char(&parcel->kernels, '\0');
}

// If we cannot follow the text, the compiler will say what is wrong with it.
static struct target outline_ptx(struct bytes text, struct parcel *parcel)
{
	AUTO_PTX_MODULE module = {0};
	struct error ignored;
	ptx_read(text, &module, &ignored);
	vector_each (kernel, &module.kernels)
		add_kernel(parcel, kernel->name);
	unsigned isa = module.header.size ? VERSION((unsigned)module.major, module.minor) : 0;
	if (isa > parcel->isa) {
		parcel->isa = isa;
		parcel->target = module.target;
	}
	return module.target;
}

static bool outline_cubin(struct bytes bytes, struct parcel *parcel, struct error *error)
{
	AUTO_ELF_IMAGE cubin = {0};
	AUTO(cubin_resources_release) struct cubin_resources resources = {0};
	if (!cubin_open(bytes, &cubin, error) || !cubin_read_resources(&cubin, &resources, error))
		return false;
	vector_each (function, &resources.functions)
		if (function->is_kernel)
			add_kernel(parcel, function->name);
	return true;
}

// Decodes the entry, if there is one that we can read, and notes its kernels.
static bool outline(struct payloads *payloads, const struct entry *entry, struct parcel *parcel,
		    struct link_input *decoded, struct error *error)
{
	if (!entry || !entry_is_readable_code(entry))
		return true;
	if (!payloads_contents(payloads, entry, &decoded->code, error))
		return false;
	bool is_ptx = kind_is_ptx_text(entry->target.kind);
	struct target target = is_ptx ? outline_ptx(decoded->code, parcel) : entry->target;
	decoded->form = is_ptx ? INPUT_PTX : INPUT_CUBIN;
	decoded->is_exact = target.suffix == 'a';
	parcel->task.is_exact |= decoded->is_exact;
	return is_ptx || outline_cubin(decoded->code, parcel, error);
}

static bool pack_input(struct payloads *payloads, const struct trial *trial,
		       const struct planned_input *planned, struct parcel *parcel,
		       struct error *error)
{
	struct link_input input = {
		.container = (uint32_t)container_number(trial->file, planned->container)};
	bool is_link_expected = trial->kind == TASK_LINK || trial_is_predicted_to_link(trial);
	if (is_link_expected && !outline(payloads, planned->entry, parcel, &input, error))
		return false;
	if (!trial->prediction.entry && !planned->entry &&
	    !outline(payloads, first_readable_entry(trial->file, planned->container), parcel,
		     &input, error))
		return false;
	if (trial->kind == TASK_CONTAINER) {
		if (!payloads_container(payloads, planned->container, &parcel->container, error))
			return false;
		input.form = INPUT_CONTAINER;
		input.code = buffer_view(&parcel->container);
	}
	// Each of a file's links may have brought its own copy of a library.
	struct fingerprint print = fingerprint_of(input.code);
	if (names_add_new(&parcel->input_prints, BYTES_IN(print))) {
		link_input_append(&parcel->inputs, input);
		parcel->task.input_count++;
	}
	return true;
}

static bool pack_image(struct payloads *payloads, const struct trial *trial, struct parcel *parcel,
		       struct error *error)
{
	const struct entry *entry = trial->entry;
	struct link_input decoded = {0};
	if (!trial_is_predicted_to_link(trial) &&
	    !outline(payloads, entry, parcel, &decoded, error))
		return false;
	parcel->task.image = decoded.code;
	// A bare cubin or PTX file is a container already.
	if (trial->kind == TASK_PTX || (decoded.code.size && entry && !entry->header_bytes))
		return true;
	if (!payloads_container(payloads,
				trial->linked_into ? trial->linked_into : trial->container,
				&parcel->container, error))
		return false;
	parcel->task.image = buffer_view(&parcel->container);
	return true;
}

bool parcel_pack(struct payloads *payloads, const struct trials *trials, const struct trial *trial,
		 struct parcel *parcel, struct error *error)
{
	struct planned_inputs inputs = trial_inputs(trials, trial);
	parcel->task.kind = trial->kind;
	vector_each (input, &inputs)
		if (!pack_input(payloads, trial, input, parcel, error))
			return false;
	if (trial->kind != TASK_LINK && !pack_image(payloads, trial, parcel, error))
		return false;
	parcel->task.kernels = buffer_view(&parcel->kernels);
	parcel->task.inputs = buffer_view(&parcel->inputs);
	return true;
}

void parcel_release(struct parcel *parcel)
{
	buffer_release(&parcel->container);
	buffer_release(&parcel->kernels);
	buffer_release(&parcel->inputs);
	names_release(&parcel->kernel_names);
	names_release(&parcel->input_prints);
}
