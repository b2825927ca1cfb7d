#include "fatbin/kernel_name.h"

#include <errno.h>
#include <setjmp.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "base/text.h"
#include "fatbin/name_tree.h"

#define ANONYMOUS "(anonymous namespace)"
#define DEMANGLER_OPTIONS (DMGL_PARAMS | DMGL_NO_RECURSE_LIMIT)
#define DEMANGLER_STACK_BYTES (2 * MIB)
#define NODES_PER_OUTPUT_BYTE 4

// With -rdc, a static kernel is called __nv_static_N__ and N more characters before its own name.
static size_t static_prefix_length(struct bytes name)
{
	struct bytes rest = name;
	uint64_t length;
	if (!bytes_take(&rest, "__nv_static_") || !bytes_take_number(&rest, &length) ||
	    !bytes_take(&rest, "_") || length >= rest.size)
		return 0;
	rest = bytes_from(rest, length);
	return bytes_take(&rest, "_") ? name.size - rest.size : 0;
}

struct demangled {
	struct buffer *text;
	uint64_t limit;
	jmp_buf escape;
};

// A name of 220 characters can expand to 71 MB. The printer holds no heap memory, so it is safe
// to leave it by a jump.
static void take_piece(const char *piece, size_t size, void *context)
{
	struct demangled *demangled = context;
	if (demangled->text->size + size > demangled->limit)
		longjmp(demangled->escape, 1);
	buffer_append(demangled->text, (struct bytes){(const uint8_t *)piece, size});
}

static enum demangling print_tree(struct demangle_component *tree, struct demangled *demangled)
{
	if (setjmp(demangled->escape))
		return OUTPUT_TOO_LONG;
	return cplus_demangle_print_callback(DEMANGLER_OPTIONS, tree, take_piece, demangled)
		       ? DEMANGLED
		       : NOT_MANGLED;
}

static enum demangling run_demangler(const char *name, struct demangled *demangled)
{
	AUTO_FREE void *storage = NULL;
	errno = 0;
	struct demangle_component *tree =
		cplus_demangle_v3_components(name, DEMANGLER_OPTIONS, &storage);
	if (!tree) {
		if (errno == ENOMEM)
			memory_note_failure();
		return NOT_MANGLED;
	}
	struct name_tree_cost cost = name_tree_measure(tree, storage, strlen(name));
	if (cost.nodes / NODES_PER_OUTPUT_BYTE > demangled->limit)
		return OUTPUT_TOO_LONG;
	return cost.stack_bytes > DEMANGLER_STACK_BYTES ? NOT_MANGLED : print_tree(tree, demangled);
}

enum demangling kernel_name_demangle(const char *name, const struct limits *limits,
				     struct buffer *into)
{
	struct demangled demangled = {.text = into, .limit = limits->demangled_bytes};
	const char *own = name + static_prefix_length(bytes_of(name));
	into->size = 0;
	enum demangling result = !text_starts_with(own, "_Z") ? NOT_MANGLED
				 : strlen(own) > limits->mangled_bytes
					 ? INPUT_TOO_LONG
					 : run_demangler(own, &demangled);
	if (result != DEMANGLED) {
		into->size = 0;
		buffer_add(into, name);
	}
	return result;
}

// Copies the name, with "..." for whatever lies more than `depth` brackets deep. Gives up
// once the copy is longer than `most`.
static void hide_arguments(struct bytes name, size_t depth, size_t most, struct buffer *into)
{
	size_t level = 0;
	into->size = 0;
	bytes_take(&name, "void ");
	while (name.size && into->size <= most) {
		if (name.data[0] == ANONYMOUS[0] && bytes_take(&name, ANONYMOUS "::"))
			continue;
		char c = (char)name.data[0];
		name = bytes_from(name, 1);
		if (level && (c == '>' || c == ')'))
			level--;
		if (level <= depth)
			buffer_add_char(into, c);
		if ((c == '<' || c == '(') && level++ == depth && bytes_u8(name, 0) != ')')
			buffer_add(into, "...");
	}
}

void kernel_name_template(struct bytes demangled, struct buffer *into)
{
	AUTO_BUFFER outline = {0};
	hide_arguments(demangled, 0, SIZE_MAX, &outline);
	into->size = 0;
	for (struct bytes rest = buffer_view(&outline); rest.size;) {
		if (bytes_take(&rest, "<...>") || bytes_take(&rest, "(...)") ||
		    bytes_take(&rest, "()"))
			continue;
		// What comes before a space is the return type.
		if (rest.data[0] == ' ' && rest.size > 1)
			into->size = 0;
		else
			buffer_add_char(into, (char)rest.data[0]);
		rest = bytes_from(rest, 1);
	}
}

// The offset of the bracket that opens the parameter list, or the size.
static size_t parameters_at(struct bytes name)
{
	size_t level = 0;
	for (size_t at = name.size; at-- && bytes_u8(name, name.size - 1) == ')';) {
		level = level + (name.data[at] == ')') - (name.data[at] == '(');
		if (!level)
			return at;
	}
	return name.size;
}

// Drops "a::b::" before each name that is inside brackets.
static void drop_inner_namespaces(struct bytes name, struct buffer *into)
{
	size_t level = 0;
	size_t word = 0;
	while (name.size) {
		if (name.data[0] == ANONYMOUS[0] && bytes_take(&name, ANONYMOUS "::"))
			continue;
		if (level && word < into->size && name.data[0] == ':' && bytes_take(&name, "::")) {
			into->size = word;
			continue;
		}
		char c = (char)name.data[0];
		name = bytes_from(name, 1);
		level = level + (c == '<' || c == '(') - (level && (c == '>' || c == ')'));
		buffer_add_char(into, c);
		if (!is_letter(c) && !is_digit(c) && c != '_')
			word = into->size;
	}
}

void kernel_name_shorten(struct bytes demangled, size_t width, struct buffer *into)
{
	enum { DEEPEST = 6, NARROWEST = 16 };
	into->size = 0;
	width = MAX(width, NARROWEST);
	if (demangled.size <= width) {
		buffer_append(into, demangled);
		return;
	}

	// Template arguments tell instantiations apart; parameters and namespaces mostly repeat.
	AUTO_BUFFER plain = {0};
	size_t parameters = parameters_at(demangled);
	drop_inner_namespaces(bytes_slice(demangled, 0, parameters), &plain);
	if (parameters < demangled.size)
		buffer_add(&plain, "(...)");
	for (size_t depth = DEEPEST; depth; depth--) {
		hide_arguments(buffer_view(&plain), depth, depth > 1 ? width : SIZE_MAX, into);
		if (into->size <= width)
			return;
	}
	// Its own namespaces go last.
	struct bytes own = bytes_until(bytes_until(buffer_view(into), '<'), '(');
	size_t start = own.size;
	while (start && own.data[start - 1] != ':')
		start--;
	into->size -= start;
	if (start)
		memmove(into->data, into->data + start, into->size);
	if (into->size <= width)
		return;
	into->size = MIN(into->size, width - 3);
	buffer_add(into, "...");
}

static const struct {
	const char *mark;
	const char *replacement; // keeps the name one that can be demangled
} unstable_parts[] = {
	{"_GLOBAL__N_", "12_GLOBAL__N_1"},
	{"_INTERNAL_", "9_INTERNAL"},
	{"THRUST_", "9THRUST_NS"},
	{"CUB_", "6CUB_NS"},
	{"__nv_static_", ""},
};

static bool is_identifier(struct bytes text)
{
	for (size_t i = 0; i < text.size; i++)
		if (!is_letter(text.data[i]) && !is_digit(text.data[i]) && text.data[i] != '_')
			return false;
	return true;
}

// Whether a length and that many characters end the text, as "2v1" does.
static bool ends_with_name(struct bytes text)
{
	enum { LONGEST = 99 };
	for (size_t length = 1; length <= LONGEST && length < text.size; length++) {
		size_t start = text.size - length;
		if (!is_digit(text.data[start]) && text.data[start - 1] == '0' + length % 10 &&
		    (length < 10 || (start > 1 && text.data[start - 2] == '0' + length / 10)))
			return true;
	}
	return false;
}

// The part's length stands before it, in two digits or three. In "2v139_GLOBAL__N_", the "1"
// belongs to the name before.
static size_t count_length_digits(struct bytes before)
{
	size_t digits = 0;
	while (digits < 3 && digits < before.size &&
	       is_digit(before.data[before.size - 1 - digits]))
		digits++;
	if (digits == 3 && before.data[before.size - 2] != '0' &&
	    (before.data[before.size - 3] == '0' ||
	     ends_with_name(bytes_slice(before, 0, before.size - 2))))
		return 2;
	return digits;
}

// Finds the bounds of the part whose mark is at `at`, looking no further back than `floor`.
static bool measure_part(struct bytes text, size_t floor, size_t at, const char *mark,
			 size_t *start, size_t *end)
{
	if (text_starts_with(mark, "__nv_static")) {
		*start = at;
		*end = at + static_prefix_length(bytes_from(text, at));
		return *end > at;
	}
	*start = at - count_length_digits(bytes_slice(text, floor, at - floor));
	struct bytes number = bytes_slice(text, *start, at - *start);
	uint64_t length;
	if (!bytes_take_number(&number, &length) || length < strlen(mark))
		return false;
	struct bytes part = bytes_slice(text, at, length);
	*end = at + part.size;
	bool is_versioned_namespace = is_digit(bytes_u8(part, strlen(mark))) &&
				      bytes_equal(bytes_from(part, length - 3), LITERAL("_NS"));
	return part.size == length && is_identifier(part) &&
	       (mark[0] == '_' || is_versioned_namespace);
}

void kernel_name_mask(struct bytes text, struct buffer *into)
{
	size_t next[COUNT_OF(unstable_parts)];
	size_t copied = 0;
	into->size = 0;
	for (size_t part = 0; part < COUNT_OF(next); part++)
		next[part] = bytes_find(text, bytes_of(unstable_parts[part].mark));

	for (;;) {
		size_t part = 0;
		for (size_t other = 1; other < COUNT_OF(next); other++)
			part = next[other] < next[part] ? other : part;
		size_t at = next[part];
		if (at == NOT_FOUND)
			break;
		const char *mark = unstable_parts[part].mark;
		size_t start;
		size_t end;
		if (at >= copied && measure_part(text, copied, at, mark, &start, &end)) {
			buffer_append(into, bytes_slice(text, copied, start - copied));
			buffer_add(into, unstable_parts[part].replacement);
			copied = end;
		}
		next[part] = saturating_add(at + 1,
					    bytes_find(bytes_from(text, at + 1), bytes_of(mark)));
	}
	buffer_append(into, bytes_from(text, copied));
}

// As "THRUST_200301_750_800_NS", "CUB_300001_SM_750", "_V_300200_SM_750" and "_INTERNAL_1f2e_...".
static bool is_unstable_namespace(struct bytes word)
{
	if (bytes_take(&word, "_INTERNAL_"))
		return true;
	uint64_t version = 0;
	return (bytes_take(&word, "THRUST_") || bytes_take(&word, "CUB_") ||
		bytes_take(&word, "_V_")) &&
	       bytes_take_number(&word, &version) && version >= 100000;
}

void kernel_name_stabilize(struct bytes demangled, struct buffer *into)
{
	// A name that could not be demangled still has its lengths.
	if (bytes_find(demangled, LITERAL("::")) == NOT_FOUND) {
		kernel_name_mask(demangled, into);
		return;
	}
	into->size = 0;
	for (size_t end; (end = bytes_find(demangled, LITERAL("::"))) != NOT_FOUND;) {
		size_t start = end;
		while (start && is_identifier(bytes_slice(demangled, start - 1, 1)))
			start--;
		bool is_kept = !is_unstable_namespace(bytes_slice(demangled, start, end - start));
		buffer_append(into, bytes_slice(demangled, 0, is_kept ? end + 2 : start));
		demangled = bytes_from(demangled, end + 2);
	}
	buffer_append(into, demangled);
}

// nvcc writes the file into the names of what has internal linkage: MARK HASH_9_reduce_cu_HASH.
void kernel_name_find_source(struct bytes text, struct buffer *into)
{
	enum { HASH_DIGITS = 8, LONGEST = 255 };
	static const char *const marks[] = {"_INTERNAL_", "_GLOBAL__N__"};
	into->size = 0;
	array_each (mark, marks) {
		size_t at = bytes_find(text, bytes_of(*mark));
		struct bytes rest =
			bytes_from(text, saturating_add(at, strlen(*mark) + HASH_DIGITS));
		uint64_t length;
		if (!bytes_take(&rest, "_") || !bytes_take_number(&rest, &length) ||
		    !bytes_take(&rest, "_") || length > MIN(rest.size, LONGEST) ||
		    !is_identifier(bytes_slice(rest, 0, length)))
			continue;
		buffer_append(into, bytes_slice(rest, 0, length));
		for (size_t dot = into->size; dot--;)
			if (into->data[dot] == '_') {
				into->data[dot] = '.';
				break;
			}
		return;
	}
}
