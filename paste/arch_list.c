#include "paste/arch_list.h"

#include "base/text.h"
#include "known/gpus.h"
#include "known/torch_names.h"
#include "paste/pasted.h"

enum wanted { CUBIN = 1, PTX = 2, BOTH = CUBIN | PTX };

// What an option or a variable before a value makes of it.
enum setting {
	PLAIN,
	NVCC_ARCH,    // -arch=
	GENCODE_ARCH, // -gencode arch=
	GENCODE_CODE, // code=
	JAX,
};

// A name's meaning depends on the rest of its list, so it waits for the end.
struct generation {
	const struct torch_name *name;
	bool plus_ptx;
};

struct parser {
	const struct arch_context *context;
	target_list *targets;
	enum setting setting;
	struct target virtual; // the last arch=
	bool arch_pending;     // an -arch that no -code has followed yet
	size_t items;
	bool is_torch_build; // a spelling was seen that PyTorch's extension builder refuses
	VECTOR(struct generation) generations;
};

static const struct {
	const char *name;
	enum setting setting;
} settings[] = {
	{"torch_cuda_arch_list", PLAIN},
	{"cmake_cuda_architectures", PLAIN},
	{"cuda_architectures", PLAIN},
	{"cudaarchs", PLAIN},
	{"compute_cap", PLAIN},
	{"export", PLAIN},
	{"set", PLAIN},
	{"env", PLAIN},
	{"arg", PLAIN},
	{"os.environ", PLAIN},
	{"--cuda-compute-capabilities", PLAIN},
	{"-gencode", PLAIN},
	{"--generate-code", PLAIN},
	{"arch", GENCODE_ARCH},
	{"code", GENCODE_CODE},
	{"-arch", NVCC_ARCH},
	{"--gpu-architecture", NVCC_ARCH},
	{"-code", GENCODE_CODE},
	{"--gpu-code", GENCODE_CODE},
	{"hermetic_cuda_compute_capabilities", JAX},
	{"tf_cuda_compute_capabilities", JAX},
	{"--cuda_compute_capabilities", JAX},
};

// What PyTorch and CMake print before a list.
static const char *const lead_ins[] = {
	"nvcc architecture flags:",
	"added cuda nvcc flags for:",
	"autodetected cuda architecture(s):",
	"the current pytorch install supports cuda capabilities",
};

bool arch_take_capability(struct bytes *text, struct target *target)
{
	struct bytes rest = *text;
	struct target minor = {0};
	uint64_t major;
	bool is_tuple = bytes_take(&rest, "(");
	pasted_skip(&rest, is_tuple ? " " : "");
	if (!bytes_take_number(&rest, &major) || !major || major > 999)
		return false;
	pasted_skip(&rest, is_tuple ? " " : "");
	if (!bytes_take(&rest, is_tuple ? "," : "."))
		return false;
	pasted_skip(&rest, is_tuple ? " " : "");
	size_t before = rest.size;
	if (!target_take_number(&rest, &minor) || before - rest.size != 1U + (minor.suffix != 0))
		return false;
	pasted_skip(&rest, is_tuple ? " " : "");
	if (is_tuple && !bytes_take(&rest, ")"))
		return false;
	*target = (struct target){(uint32_t)major * 10 + minor.sm, KIND_CUBIN, minor.suffix};
	*text = rest;
	return true;
}

static void add(struct parser *parser, struct target target, enum wanted wanted)
{
	if (parser->context->sm_means_ptx)
		wanted = PTX;
	if (wanted & CUBIN)
		target_list_add(parser->targets,
				(struct target){target.sm, KIND_CUBIN, target.suffix});
	if (wanted & PTX)
		target_list_add(parser->targets,
				(struct target){target.sm, KIND_PTX, target.suffix});
	parser->items++;
}

// Alone, -arch=sm_90a stands for its cubin, its PTX and the plain PTX.
static void flush_arch(struct parser *parser)
{
	if (!parser->arch_pending)
		return;
	struct target target = parser->virtual;
	parser->arch_pending = false;
	add(parser, target, target.kind == KIND_CUBIN ? BOTH : PTX);
	if (target.kind == KIND_CUBIN)
		add(parser, (struct target){.sm = target.sm}, PTX);
}

static void add_named(struct parser *parser, struct target target)
{
	if (parser->setting == NVCC_ARCH || parser->setting == GENCODE_ARCH) {
		flush_arch(parser);
		parser->virtual = target;
		parser->arch_pending = true;
		return;
	}
	// arch=compute_120f,code=sm_121 is stored as sm_121f.
	if (parser->setting == GENCODE_CODE && target.kind == KIND_CUBIN && !target.suffix)
		target.suffix = parser->virtual.suffix;
	if (target.kind == KIND_CUBIN || target.kind == KIND_PTX) {
		add(parser, target,
		    target.kind == KIND_CUBIN ? CUBIN
		    : parser->setting == JAX  ? BOTH
					      : PTX);
	} else {
		target_list_add(parser->targets, target);
		parser->items++;
	}
}

// As nvcc defines them: every target or every X.0 and the oldest, and PTX for the newest X.0.
static bool add_all(struct parser *parser, bool majors_only, struct error *error)
{
	struct target newest_major = {0};
	if (!parser->context->toolkit)
		return fail_usage(error,
				  "'all' and 'all-major' depend on the toolkit, which is not "
				  "known here; name the targets");
	bool first = true;
	vector_each (architecture, &all_architectures) {
		struct target target = {.sm = architecture->sm};
		if (!toolkit_can_build(parser->context->toolkit, architecture))
			continue;
		if (target.sm % 10 == 0)
			newest_major = target;
		if (first || !majors_only || target.sm % 10 == 0)
			add(parser, target, CUBIN);
		first = false;
	}
	add(parser, newest_major, PTX);
	return true;
}

static bool is(struct bytes word, const char *text)
{
	return bytes_equal(word, bytes_of(text));
}

// 8.6 and 8.6+PTX are PyTorch's; 86, 86-real and 86-virtual are CMake's.
static bool add_numbered(struct parser *parser, struct bytes word)
{
	struct target target = {0};
	bool dotted = arch_take_capability(&word, &target);
	if (!dotted && (!target_take_number(&word, &target) || target.sm < 20))
		return false;
	if (!word.size)
		add(parser, target, dotted ? CUBIN : BOTH);
	else if (shape_is(word, "+ptx"))
		add(parser, target, BOTH);
	else if (is(word, "-real") || is(word, "_real"))
		add(parser, target, CUBIN);
	else if (is(word, "-virtual") || is(word, "_virtual"))
		add(parser, target, PTX);
	else
		return false;
	return true;
}

// "-DNAME:STRING", "$env:NAME" and YAML's "NAME:" are all NAME.
static struct bytes setting_name(struct bytes word)
{
	if (!bytes_take(&word, "$env:"))
		bytes_take(&word, "-d");
	size_t colon = bytes_until(word, ':').size;
	return shape_is_any(bytes_from(word, colon), ":,:string,:uninitialized")
		       ? bytes_slice(word, 0, colon)
		       : word;
}

static bool hold_generation(struct parser *parser, struct bytes word)
{
	size_t length = MIN(bytes_find(word, LITERAL("+ptx")), word.size);
	struct generation generation = {torch_name_find(bytes_slice(word, 0, length)),
					is(bytes_from(word, length), "+ptx")};
	if (!generation.name || (length < word.size && !generation.plus_ptx))
		return false;
	parser->is_torch_build |= generation.plus_ptx;
	vector_add(&parser->generations, generation);
	return true;
}

static void add_generation(struct parser *parser, const struct generation *generation)
{
	const struct torch_name *name = generation->name;
	const char *meaning = !parser->is_torch_build ? name->in_extension
			      : generation->plus_ptx  ? name->in_build_with_ptx
						      : name->in_build;
	for (struct bytes rest = bytes_of(meaning); rest.size;)
		add_numbered(parser, bytes_split(&rest, ' '));
	if (parser->context->two_meanings && !generation->plus_ptx &&
	    !text_equal(name->in_extension, name->in_build))
		vector_add(parser->context->two_meanings,
			   (struct two_meanings){name, parser->is_torch_build});
}

// PyTorch's own build writes 8.6(8.0) for sm_86 compiled from compute_80. With +PTX it keeps both.
static bool take_compiled_from(struct parser *parser, struct bytes *text)
{
	struct bytes rest = *text;
	struct target cubin;
	struct target source;
	if (!shape_starts(rest, "#.#(#.#)") || !arch_take_capability(&rest, &cubin) ||
	    !bytes_take(&rest, "(") || !arch_take_capability(&rest, &source) ||
	    !bytes_take(&rest, ")"))
		return false;
	bool plus_ptx = shape_take(&rest, " + ptx");
	add(parser, cubin, plus_ptx ? BOTH : CUBIN);
	if (plus_ptx)
		add(parser, source, PTX);
	parser->is_torch_build = true;
	*text = rest;
	return true;
}

static bool take_lead_in(struct bytes *rest)
{
	array_each (lead_in, lead_ins)
		if (shape_take(rest, *lead_in))
			return true;
	return false;
}

static bool add_word(struct parser *parser, struct bytes word, struct error *error)
{
	struct target target;
	array_each (row, settings)
		if (is(setting_name(word), row->name)) {
			parser->arch_pending &= row->setting != GENCODE_CODE;
			flush_arch(parser);
			parser->setting = row->setting;
			return true;
		}
	// The marks of a list in YAML and of a message of CMake's.
	if (shape_is_any(word, "-,--") || hold_generation(parser, word))
		return true;
	if (is(word, "common") || is(word, "auto"))
		return fail_usage(
			error,
			"'%.*s' depends on PyTorch's version and the machine that built it; "
			"name the targets, as torch.cuda.get_arch_list() does",
			(int)word.size, word.data);
	if (is(word, "all") || is(word, "all-major"))
		return add_all(parser, is(word, "all-major"), error);
	if (is(word, "native") && parser->context->local_gpus) {
		parser->items++;
		return parser->context->local_gpus(parser->targets, error);
	}
	if (is(word, "off"))
		return fail_usage(error,
				  "OFF leaves the targets to other flags; name those instead");

	struct bytes name = bytes_until(word, '+');
	struct bytes bare = name;
	target.kind = KIND_CUBIN;
	if ((target_parse(name, &target) ||
	     (bytes_take(&bare, "sm") && target_take_number(&bare, &target) && !bare.size)) &&
	    target.sm >= 10 &&
	    (name.size == word.size || is(bytes_from(word, name.size), "+ptx"))) {
		add_named(parser, target);
		if (name.size < word.size)
			add(parser, target, PTX);
		return true;
	}
	return add_numbered(parser, word) ||
	       fail_usage(
		       error,
		       "'%.*s' is not a target; write sm_86, compute_86, 8.6, 8.6+PTX or 86-real",
		       (int)MIN(word.size, 60), word.data);
}

// PyTorch's warning ends "sm_80 sm_86.", but "8." is a slip.
static bool ends_sentence(struct bytes rest, const struct buffer *word)
{
	return bytes_take(&rest, ".") && (!rest.size || is_space(rest.data[0])) &&
	       shape_is_any(buffer_view(word), "sm_#,sm_#a,sm_#f,compute_#");
}

// Spaces around a "+" do not end a word.
static void take_word(struct bytes *rest, struct buffer *word)
{
	word->size = 0;
	while (rest->size) {
		struct bytes ahead = *rest;
		pasted_skip(&ahead, " ");
		if (bytes_take(&ahead, "+")) {
			buffer_add_char(word, '+');
			pasted_skip(&ahead, " ");
			*rest = ahead;
		} else if (strchr(" \t\n;,=[]{}()", rest->data[0])) {
			return;
		} else if (ends_sentence(*rest, word)) {
			*rest = bytes_from(*rest, 1);
		} else {
			buffer_add_char(word, (char)rest->data[0]);
			*rest = bytes_from(*rest, 1);
		}
	}
}

static bool add_words(struct parser *parser, struct bytes rest, struct error *error)
{
	AUTO_BUFFER word = {0};
	while (rest.size) {
		struct target target;
		if (take_lead_in(&rest) || take_compiled_from(parser, &rest))
			continue;
		if (rest.data[0] == '(' && arch_take_capability(&rest, &target)) {
			add(parser, target, CUBIN);
			continue;
		}
		take_word(&rest, &word);
		if (!word.size)
			rest = bytes_from(rest, 1);
		else if (!add_word(parser, buffer_view(&word), error))
			return false;
	}
	flush_arch(parser);
	vector_each (generation, &parser->generations)
		add_generation(parser, generation);
	return parser->items || fail_usage(error, "the list of targets is empty");
}

bool arch_list_parse(const char *text, const struct arch_context *context, target_list *targets,
		     struct error *error)
{
	struct parser parser = {.context = context, .targets = targets};
	AUTO_BUFFER plain = {0};
	pasted_clean_lower(text, &plain);
	bool is_read = add_words(&parser, buffer_view(&plain), error);
	free(parser.generations.items);
	return is_read;
}

bool arch_list_needs_toolkit(const char *text)
{
	AUTO_FREE target_list targets = {0};
	struct error ignored;
	return !arch_list_parse(text, &(struct arch_context){0}, &targets, &ignored) &&
	       arch_list_parse(text, &(struct arch_context){.toolkit = newest_known_toolkit()},
			       &targets, &ignored);
}
