// What kind of binary a file is, and for which CPU. Snapshots and JSON have these by name.
#pragma once

enum binary_format {
	BINARY_NONE, // an archive or a folder, or it could not be read
	BINARY_ELF,
	BINARY_PE,
	BINARY_COFF,
	BINARY_FATBIN,
	BINARY_CUBIN,
	BINARY_PTX,
	BINARY_OFFLOAD,
	BINARY_BITCODE,
	BINARY_NVVM_IR,
	BINARY_FORMATS,
};

// CPU_NONE is for a file that has only device code.
enum cpu {
	CPU_NONE,
	CPU_X86_64,
	CPU_X86,
	CPU_AARCH64,
	CPU_ARM,
	CPU_PPC64,
	CPU_PPC,
	CPU_S390,
	CPU_RISCV,
	CPU_LOONGARCH,
	CPU_MIPS,
	CPU_AMDGPU,
	CPU_UNKNOWN,
	CPUS
};

static const char *const binary_format_names[BINARY_FORMATS] = {
	"", "ELF", "PE", "COFF", "fatbin", "cubin", "PTX", "offload", "bitcode", "NVVM IR"};
static const char *const cpu_names[CPUS] = {"",	     "x86-64", "x86",	     "aarch64", "arm",
					    "ppc64", "ppc",    "s390",	     "riscv",	"loongarch",
					    "mips",  "amdgpu", "unknown CPU"};

#ifdef __aarch64__
#define OWN_CPU CPU_AARCH64
#else
#define OWN_CPU CPU_X86_64
#endif

#define cpu_is_x86(cpu) ((cpu) == CPU_X86_64 || (cpu) == CPU_X86)
