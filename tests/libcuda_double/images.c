// What the double makes of an image. Which error each fault gets is a guess from cuda.h's
// descriptions; the recordings in tests/gpu/recordings/ are there to correct it.
#include <elf.h>
#include <lz4.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zstd.h>

#include "tests/libcuda_double/double.h"

enum { PTX = 1, CUBIN = 2, GROUP = 0x100 };
enum { PACKED_LZ4 = 0x2000, PACKED_ZSTD = 0x8000, EXACT = 0x100000, FAMILY = 0x200000 };

static uint64_t field(const uint8_t *bytes, size_t offset, size_t width)
{
	uint64_t value = 0;
	memcpy(&value, bytes + offset, width);
	return value;
}

cuda_result refuse(struct log log, cuda_result code, const char *text)
{
	if (log.text)
		snprintf(log.text, log.size, "%s", text);
	return code;
}

static void add_function(cuda_module module, const char *name, size_t length)
{
	// A link keeps one of the kernels that share a name.
	for (unsigned i = 0; i < module->function_count; i++)
		if (strlen(module->functions[i].name) == length &&
		    strncmp(module->functions[i].name, name, length) == 0)
			return;
	cuda_function grown =
		reallocarray(module->functions, module->function_count + 1, sizeof(*grown));
	if (!grown)
		abort();
	module->functions = grown;
	grown[module->function_count++] = (struct CUfunc_st){strndup(name, length), module};
}

static cuda_result compile(const char *ptxas, const char *text, bool exact, bool is_link_input,
			   struct log log)
{
	char arch[32];
	char said[4096] = "";
	int input = memfd_create("ptx", 0);
	int output = memfd_create("cubin", 0);
	int errors = memfd_create("log", 0);
	int status = -1;
	snprintf(arch, sizeof(arch), "-arch=sm_%u%s", current_sm(), exact ? "a" : "");
	pid_t child = pwrite(input, text, strlen(text), 0) < 0 ? -1 : fork();
	if (!child) {
		dup2(input, 0);
		dup2(output, 1);
		dup2(errors, 2);
		execl(ptxas, ptxas, arch, "-o", "/proc/self/fd/1", "/proc/self/fd/0",
		      is_link_input ? "-c" : NULL, NULL);
		_exit(127);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0 ||
	    pread(errors, said, sizeof(said) - 1, 0) < 0)
		abort();
	close(input);
	close(output);
	close(errors);
	if (WIFEXITED(status) && WEXITSTATUS(status) == 127)
		return DRIVER_JIT_COMPILER_NOT_FOUND;
	bool too_new = strstr(said, "Unsupported .version");
	return status ? refuse(log, too_new ? DRIVER_UNSUPPORTED_PTX_VERSION : DRIVER_INVALID_PTX,
			       said)
		      : 0;
}

// 704 for ISA 7.4.
static unsigned newest_isa(void)
{
	unsigned cuda = driver_cuda();
	if (cuda < 1100)
		return cuda >= 1000 ? cuda - 397 : cuda - 300;
	return cuda - 400 - (cuda >= 1206 && cuda < 1300);
}

static bool serves(unsigned kind, unsigned sm, uint64_t flags)
{
	unsigned gpu = current_sm();
	if (flags & EXACT)
		return sm == gpu;
	return sm <= gpu && ((kind == PTX && !(flags & FAMILY)) || sm / 10 == gpu / 10);
}

static cuda_result judge_ptx(const char *text, bool is_link_input, struct log log)
{
	const char *version = strstr(text, ".version ");
	const char *target = strstr(text, ".target sm_");
	char *end;
	if (!version || !target)
		return refuse(log, DRIVER_INVALID_PTX, "test double: no .version or .target");
	unsigned long isa = strtoul(version + strlen(".version "), &end, 10) * 100;
	if (isa + strtoul(end + 1, NULL, 10) > newest_isa())
		return refuse(log, DRIVER_UNSUPPORTED_PTX_VERSION,
			      "test double: Unsupported .version");
	unsigned sm = (unsigned)strtoul(target + strlen(".target sm_"), &end, 10);
	if (!serves(PTX, sm, *end == 'a' ? EXACT : *end == 'f' ? FAMILY : 0))
		return refuse(log, DRIVER_INVALID_PTX, "test double: .target is for another GPU");
	if (getenv("DOUBLE_PTXAS"))
		return compile(setting("DOUBLE_PTXAS", ""), text, *end == 'a', is_link_input, log);
	if (strstr(text, "no_such_instruction"))
		return refuse(log, DRIVER_INVALID_PTX,
			      "test double: Not a name of any instruction");
	if (!is_link_input && strstr(text, "call defined_elsewhere"))
		return refuse(log, DRIVER_INVALID_PTX,
			      "test double: Unresolved extern function 'defined_elsewhere'");
	return 0;
}

static cuda_result read_ptx(const char *text, cuda_module module, struct log log)
{
	const char *faults = strstr(text, "// double:");
	if (faults)
		snprintf(module->faults, sizeof(module->faults), "%.*s", (int)strcspn(faults, "\n"),
			 faults);
	cuda_result code = inject(module->faults, "cuModuleLoadData");
	if (code)
		return refuse(log, code, "test double: refused on request");
	module->ptx = strdup(text);
	for (const char *at = text; (at = strstr(at, ".entry "));) {
		at += strlen(".entry ");
		add_function(module, at, strcspn(at, "( \n"));
	}
	return judge_ptx(text, module->is_link_input, log);
}

static cuda_result read_cubin(const uint8_t *cubin, cuda_module module)
{
	enum { IS_KERNEL = 0x10 };
	Elf64_Ehdr header;
	if (memcmp(cubin, ELFMAG, SELFMAG) != 0)
		return DRIVER_INVALID_IMAGE;
	memcpy(&header, cubin, sizeof(header));
	unsigned sm = header.e_flags >> (header.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xff;
	if (!serves(CUBIN, sm, 0))
		return DRIVER_NO_BINARY_FOR_GPU;
	for (size_t i = 0; i < header.e_shnum; i++) {
		Elf64_Shdr table;
		Elf64_Shdr names;
		memcpy(&table, cubin + header.e_shoff + i * sizeof(table), sizeof(table));
		if (table.sh_type != SHT_SYMTAB)
			continue;
		memcpy(&names, cubin + header.e_shoff + table.sh_link * sizeof(names),
		       sizeof(names));
		for (size_t at = 0; at < table.sh_size; at += sizeof(Elf64_Sym)) {
			Elf64_Sym symbol;
			memcpy(&symbol, cubin + table.sh_offset + at, sizeof(symbol));
			const char *name = (const char *)cubin + names.sh_offset + symbol.st_name;
			if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC &&
			    symbol.st_other & IS_KERNEL)
				add_function(module, name, strlen(name));
		}
	}
	return 0;
}

// An entry's header, and that of the entry which stores its payload: itself, or its group.
struct image {
	const uint8_t *header, *store;
	unsigned rank;
};

static cuda_result read_entry(struct image image, cuda_module module, struct log log)
{
	const uint8_t *entry = image.store;
	const char *stored = (const char *)entry + field(entry, 4, 4);
	uint64_t flags = field(entry, 40, 8);
	size_t packed = field(entry, 16, 4);
	size_t size = field(entry, flags & (PACKED_LZ4 | PACKED_ZSTD) ? 56 : 8, 8);
	if (flags & PACKED_ZSTD && driver_cuda() < 1204)
		return DRIVER_INVALID_IMAGE;
	char *payload = calloc(1, size + sizeof(Elf64_Ehdr));
	bool is_sound = true;
	if (!payload)
		return DRIVER_OUT_OF_MEMORY;
	if (flags & PACKED_LZ4)
		is_sound = LZ4_decompress_safe(stored, payload, (int)packed, (int)size) >= 0;
	else if (flags & PACKED_ZSTD)
		is_sound = !ZSTD_isError(ZSTD_decompress(payload, size, stored, packed));
	else
		memcpy(payload, stored, size);
	char *code = payload;
	if (image.header != image.store) {
		code += field(image.header, 4, 4);
		code[field(image.header, 8, 8)] = '\0';
	}
	cuda_result result = DRIVER_INVALID_IMAGE;
	if (is_sound)
		result = field(image.header, 0, 2) == PTX ? read_ptx(code, module, log)
							  : read_cubin((uint8_t *)code, module);
	free(payload);
	return result;
}

// Any cubin beats any PTX, and then the higher target wins.
static void consider(const uint8_t *header, const uint8_t *store, struct image *best)
{
	unsigned kind = (unsigned)field(header, 0, 2);
	unsigned sm = (unsigned)field(header, 28, 4);
	unsigned rank = kind * 1000 + sm;
	if ((kind == PTX || kind == CUBIN) && serves(kind, sm, field(header, 40, 8)) &&
	    rank > best->rank)
		*best = (struct image){header, store, rank};
}

// A member's header ends after its last string: the identifier, or the compiler's options.
static size_t member_header_bytes(const uint8_t *member)
{
	size_t end = 64;
	size_t options = field(member, 20, 4);
	size_t identifier_end = field(member, 32, 4) + field(member, 36, 4) + 1;
	if (options)
		end = MAX(options + 8,
			  field(member, options, 4) + field(member, options + 4, 4) + 1);
	return (MAX(end, identifier_end) + 7) / 8 * 8;
}

static void consider_group(const uint8_t *group, struct image *best)
{
	const uint8_t *table = group + field(group, 20, 4);
	const uint8_t *member = table + 8;
	for (uint64_t left = field(table, 0, 4); left; left--) {
		consider(member, group, best);
		member += member_header_bytes(member);
	}
}

static cuda_result read_container(const uint8_t *container, cuda_module module, struct log log)
{
	const uint8_t *end = container + 16 + field(container, 8, 8);
	struct image best = {0};
	for (const uint8_t *entry = container + 16; entry < end;
	     entry += field(entry, 4, 4) + field(entry, 8, 8))
		if (field(entry, 0, 2) != GROUP)
			consider(entry, entry, &best);
		else if (driver_cuda() >= 1302)
			consider_group(entry, &best);
	return best.header ? read_entry(best, module, log) : DRIVER_NO_BINARY_FOR_GPU;
}

static cuda_result read_linked(const char *names, cuda_module module)
{
	for (; *names; names = strchr(names, '\n') + 1)
		add_function(module, names, strcspn(names, "\n"));
	return 0;
}

cuda_result read_image(const void *image, cuda_module module, struct log log)
{
	if (strncmp(image, CONTAINER_MAGIC, 4) == 0)
		return read_container(image, module, log);
	if (strncmp(image, ELFMAG, SELFMAG) == 0)
		return read_cubin(image, module);
	if (strncmp(image, LINKED_MAGIC, strlen(LINKED_MAGIC)) == 0)
		return read_linked((const char *)image + strlen(LINKED_MAGIC), module);
	return read_ptx(image, module, log);
}
