// The targets for parsers that take bytes or text directly.
#include "base/text.h"
#include "fatbin/code_hash.h"
#include "fatbin/cubin_front.h"
#include "fatbin/kernel_name.h"
#include "fatbin/ptx.h"
#include "fatbin/sections.h"
#include "paste/arch_list.h"
#include "paste/driver_text.h"
#include "tests/fuzz/targets.h"

static bool lies_within(struct bytes part, struct bytes whole)
{
	return !part.size || (part.data >= whole.data &&
			      range_fits((size_t)(part.data - whole.data), part.size, whole.size));
}

// A longer front may settle what a shorter one left open, but never changes the answer.
static void read_fronts(struct bytes input)
{
	AUTO_FREE bytes_list all = {0};
	AUTO_FREE bytes_list early = {0};
	enum front_result result = cubin_front_kernels(input, &all);
	vector_each (name, &all)
		PROMISE(lies_within(*name, input));
	if (cubin_front_kernels(bytes_slice(input, 0, input.size / 2), &early) == FRONT_READ)
		PROMISE(result == FRONT_READ && early.count == all.count);
}

void fuzz_cubin(struct bytes input)
{
	AUTO_ELF_IMAGE cubin = {0};
	AUTO(cubin_resources_release) struct cubin_resources resources = {0};
	struct error error = {0};
	read_fronts(input);
	cubin_toolkit_from_header(input);
	bool opened = cubin_open(input, &cubin, &error);
	PROMISE(cubin_target(&cubin).kind == KIND_CUBIN);
	PROMISE(cubin_toolkit(&cubin) <= UINT16_MAX);
	cubin_extent(&cubin);
	cubin_section_sizes(&cubin);
	if (!opened || !cubin_read_resources(&cubin, &resources, &error)) {
		PROMISE(error.kind && error.message[0]);
		return;
	}
	vector_each (function, &resources.functions) {
		PROMISE(function->symbol < cubin.symbols.count);
		PROMISE(lies_within(function->name, input) && lies_within(function->code, input) &&
			lies_within(function->literals, input));
	}
}

void fuzz_ptx(struct bytes input)
{
	AUTO_PTX_MODULE module = {0};
	struct error error = {0};
	enum ptx_guess guess = ptx_recognise(input);
	if (ptx_read(ptx_text(input), &module, &error))
		PROMISE(guess == PTX_YES && module.target.kind == KIND_PTX &&
			!ptx_lacks_header(bytes_slice(input, 0, input.size / 2)));
	else
		PROMISE(error.kind && error.message[0]);
	PROMISE(lies_within(module.header, input));
	vector_each (kernel, &module.kernels)
		PROMISE(lies_within(kernel->text, input) &&
			lies_within(kernel->name, kernel->text));
	vector_each (variable, &module.variables)
		PROMISE(lies_within(*variable, input));
	vector_each (function, &module.device_functions)
		PROMISE(lies_within(*function, input));
	vector_each (name, &module.extern_functions)
		PROMISE(lies_within(*name, input));
}

// A hash never depends on what was hashed before it.
static void hash_cubin(struct bytes input)
{
	AUTO_ELF_IMAGE cubin = {0};
	AUTO(cubin_resources_release) struct cubin_resources resources = {0};
	struct error error;
	if (!cubin_open(input, &cubin, &error) || !cubin_read_resources(&cubin, &resources, &error))
		return;
	AUTO_CUBIN_HASHER used = {.cubin = &cubin};
	cubin_hash_variables(&cubin, &resources);
	vector_each (function, &resources.functions) {
		AUTO_CUBIN_HASHER fresh = {.cubin = &cubin};
		PROMISE(cubin_hash_function(&used, function) ==
			cubin_hash_function(&fresh, function));
	}
}

static void hash_ptx(struct bytes input)
{
	AUTO_PTX_MODULE module = {0};
	AUTO_BUFFER used = {0};
	struct error error;
	if (!ptx_read(ptx_text(input), &module, &error))
		return;
	vector_each (variable, &module.variables)
		ptx_hash_variable(*variable, &used);
	vector_each (function, &module.device_functions)
		ptx_hash_function(*function, &used);
	vector_each (kernel, &module.kernels) {
		AUTO_BUFFER fresh = {0};
		PROMISE(ptx_hash_function(kernel->text, &used) ==
			ptx_hash_function(kernel->text, &fresh));
	}
}

void fuzz_code_hash(struct bytes input)
{
	if (cubin_has_magic(input))
		hash_cubin(input);
	else
		hash_ptx(input);
}

static void parse_list(const char *text, struct arch_context context)
{
	AUTO_FREE target_list targets = {0};
	struct error error = {0};
	if (!arch_list_parse(text, &context, &targets, &error)) {
		PROMISE(error.kind && error.message[0]);
		return;
	}
	PROMISE(targets.count);
	for (size_t i = 0; i < targets.count; i++) {
		struct target again;
		struct target_name name = target_name(targets.items[i]);
		PROMISE(!i || target_compare(targets.items[i - 1], targets.items[i]) < 0);
		PROMISE(target_parse(bytes_of(name.text), &again) &&
			target_equal(again, targets.items[i]));
	}
}

void fuzz_target_list(struct bytes input)
{
	AUTO_FREE char *text = string_from(input);
	struct driver driver;
	struct error error = {0};
	PROMISE(text);
	arch_list_needs_toolkit(text);
	parse_list(text, (struct arch_context){.toolkit = VERSION(12, 9)});
	parse_list(text, (struct arch_context){.sm_means_ptx = true});
	if (driver_parse(text, &driver, &error))
		PROMISE(driver.cuda && driver_name(driver.cuda).text[0]);
	else
		PROMISE(error.kind && error.message[0]);
}

void fuzz_kernel_name(struct bytes input)
{
	enum { WIDTH = 60 };
	AUTO_FREE char *name = string_from(input);
	AUTO_BUFFER demangled = {0};
	AUTO_BUFFER other = {0};
	struct limits limits = DEFAULT_LIMITS;
	limits.demangled_bytes = 16 * KIB; // more would only slow the search
	PROMISE(name);
	if (kernel_name_demangle(name, &limits, &demangled) == DEMANGLED)
		PROMISE(demangled.size <= limits.demangled_bytes);
	else
		PROMISE(text_equal(buffer_text(&demangled), name));
	kernel_name_template(buffer_view(&demangled), &other);
	kernel_name_shorten(buffer_view(&demangled), WIDTH, &other);
	PROMISE(other.size <= WIDTH);
	kernel_name_mask(input, &other);
	kernel_name_stabilize(buffer_view(&demangled), &other);
	kernel_name_find_source(input, &other);
}
