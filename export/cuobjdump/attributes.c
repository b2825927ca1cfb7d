// The records of .nv.info, under the names that cuobjdump prints for them.
#include <inttypes.h>

#include "export/cuobjdump/elf.h"

enum {
	EXTERNS = 0x0f,
	FRAME_SIZE = 0x11,
	MIN_STACK_SIZE = 0x12,
	KPARAM_INFO = 0x17,
	REGCOUNT = 0x2f,
	MERCURY_ISA_VERSION = 0x5f,
};

enum { NO_VALUE = 1, BYTE_VALUE, HALF_VALUE, SIZED_VALUE };

static const char *const attribute_names[UINT8_MAX + 1] = {
	[0x04] = "CTAIDZ_USED",
	[0x05] = "MAX_THREADS",
	[0x0a] = "PARAM_CBANK",
	[EXTERNS] = "EXTERNS",
	[0x10] = "REQNTID",
	[FRAME_SIZE] = "FRAME_SIZE",
	[MIN_STACK_SIZE] = "MIN_STACK_SIZE",
	[KPARAM_INFO] = "KPARAM_INFO",
	[0x19] = "CBANK_PARAM_SIZE",
	[0x1b] = "MAXREG_COUNT",
	[0x1c] = "EXIT_INSTR_OFFSETS",
	[0x1e] = "CRS_STACK_SIZE",
	[0x23] = "MAX_STACK_SIZE",
	[0x28] = "COOP_GROUP_INSTR_OFFSETS",
	[0x29] = "COOP_GROUP_MASK_REGIDS",
	[REGCOUNT] = "REGCOUNT",
	[0x31] = "INT_WARP_WIDE_INSTR_OFFSETS",
	[0x34] = "INDIRECT_BRANCH_TARGETS",
	[0x35] = "SW2861232_WAR",
	[0x36] = "SW_WAR",
	[0x37] = "CUDA_API_VERSION",
	[0x38] = "NUM_MBARRIERS",
	[0x39] = "MBARRIER_INSTR_OFFSETS",
	[0x3d] = "CTA_PER_CLUSTER",
	[0x3e] = "EXPLICIT_CLUSTER",
	[0x46] = "SYSCALL_OFFSETS",
	[0x4a] = "VRC_CTA_INIT_COUNT",
	[0x4c] = "NUM_BARRIERS",
	[0x50] = "SPARSE_MMA_MASK",
	[0x53] = "GEN_ERRBAR_AT_EXIT",
	[MERCURY_ISA_VERSION] = "MERCURY_ISA_VERSION",
};

static void add_symbol(struct page *page, const struct elf_image *cubin, uint32_t index)
{
	page_add_symbol_name(page, cubin, index);
	buffer_printf(&page->text, "(0x%" PRIx32 ")\t", index);
}

static void add_parameter(struct page *page, struct bytes data)
{
	uint32_t bits = bytes_u32(data, 8);
	buffer_printf(&page->text,
		      "Index : 0x%" PRIx32 "\tOrdinal : 0x%x\tOffset  : 0x%x\tSize    : 0x%" PRIx32
		      "\n",
		      bytes_u32(data, 0), bytes_u16(data, 4), bytes_u16(data, 6), bits >> 18);
	buffer_printf(&page->text,
		      "\t\tPointee's logAlignment : 0x%" PRIx32 "\tSpace : 0x%" PRIx32
		      "\tcbank : 0x%" PRIx32 "\tParameter Space : %s\t",
		      bits & 0xff, bits >> 8 & 0xf, bits >> 12 & 0x1f,
		      bits >> 17 & 1 ? "SMEM" : "CBANK");
}

static void add_sized_value(struct page *page, const struct elf_image *cubin, uint8_t code,
			    struct bytes data)
{
	if (code == KPARAM_INFO) {
		add_parameter(page, data);
	} else if (code == REGCOUNT || code == FRAME_SIZE || code == MIN_STACK_SIZE) {
		buffer_add(&page->text, "function: ");
		add_symbol(page, cubin, bytes_u32(data, 0));
		if (code == REGCOUNT)
			buffer_printf(&page->text, "register count: %" PRIu32, bytes_u32(data, 4));
		else
			buffer_printf(&page->text, "%s size: 0x%" PRIx32,
				      code == FRAME_SIZE ? "frame" : "min stack",
				      bytes_u32(data, 4));
	} else {
		buffer_add(&page->text, code == EXTERNS ? "externs:\t" : "");
		for (size_t at = 0; at < data.size && !page_is_full(page); at += 4)
			if (code == EXTERNS)
				add_symbol(page, cubin, bytes_u32(data, at));
			else
				buffer_printf(&page->text, "0x%" PRIx32 " ", bytes_u32(data, at));
	}
}

void page_add_attributes(struct page *page, const struct elf_image *cubin, struct bytes records)
{
	struct buffer *text = &page->text;
	unsigned number = 0;
	for (struct cubin_attribute record;
	     !page_is_full(page) && cubin_take_attribute(&records, &record);) {
		buffer_printf(text, "\t<0x%u>\n\tAttribute:\t",
			      ++number); // decimal, for all its 0x
		if (attribute_names[record.code])
			buffer_printf(text, "EIATTR_%s", attribute_names[record.code]);
		else
			buffer_printf(text, "0x%x", record.code);
		buffer_printf(text, "\n\tFormat:\tEIFMT_%cVAL\n",
			      "?NBHS"[record.format <= SIZED_VALUE ? record.format : 0]);
		if (record.format == NO_VALUE)
			continue;
		buffer_add(text, "\tValue:\t");
		if (record.format == SIZED_VALUE)
			add_sized_value(page, cubin, record.code, record.data);
		else if (record.code == MERCURY_ISA_VERSION)
			buffer_printf(text, "%d.%d", record.value >> 8, record.value & 0xff);
		else
			buffer_printf(text, "0x%x", record.value);
		buffer_add_char(text, '\n');
	}
}
