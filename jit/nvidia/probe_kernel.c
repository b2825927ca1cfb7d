#include "jit/nvidia/probe_kernel.h"

#include <inttypes.h>

#define FIRST_WITH_ADDRESS_SIZE VERSION(2, 3)

// Only instructions that every ISA and target has.
static const char kernel[] = ".visible .entry " PROBE_KERNEL "(\n"
			     "	.param .u64 out,\n"
			     "	.param .u32 seed\n"
			     ")\n"
			     "{\n"
			     "	.reg .u32 %thread, %seed, %value;\n"
			     "	.reg .u64 %base, %offset, %place;\n"
			     "	ld.param.u64 %base, [out];\n"
			     "	ld.param.u32 %seed, [seed];\n"
			     "	mov.u32 %thread, %tid.x;\n"
			     "	mad.lo.u32 %value, %thread, %seed, %seed;\n"
			     "	mul.wide.u32 %offset, %thread, 4;\n"
			     "	add.u64 %place, %base, %offset;\n"
			     "	st.global.u32 [%place], %value;\n"
			     "	ret;\n"
			     "}\n";

void probe_kernel_write(unsigned isa, struct target target, struct buffer *into)
{
	const char suffix[] = {target.suffix, 0};
	buffer_printf(into, ".version %s\n.target sm_%" PRIu32 "%s\n", version_name(isa).text,
		      target.sm, suffix);
	if (isa >= FIRST_WITH_ADDRESS_SIZE)
		buffer_add(into, ".address_size 64\n");
	buffer_add(into, kernel);
}

uint32_t probe_kernel_value(uint32_t seed, uint32_t thread)
{
	return (thread + 1) * seed;
}
