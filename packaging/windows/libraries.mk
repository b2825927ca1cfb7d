# Builds libraries.a and include/ in the current folder, from the unpacked sources in src/.
# mk/windows.mk runs this. Only what fatscope calls is compiled, with the settings in the folders beside
# this file: the libraries' configure scripts would take longer than the build itself.

HERE := $(dir $(lastword $(MAKEFILE_LIST)))
ARCHIVE := src/libarchive/libarchive
LZMA := src/xz-utils/src/liblzma
ELF := src/elfutils/libelf
ZSTD := src/libzstd/lib

in = $(addprefix $(1),$(addsuffix .c,$(2)))

bzip2 := $(call in,src/bzip2/,blocksort bzlib compress crctable decompress huffman randtable)
lz4 := src/lz4/lib/lz4.c
libzstd := $(wildcard $(ZSTD)/common/*.c $(ZSTD)/compress/*.c $(ZSTD)/decompress/*.c)
# Only these two have the exception for linking. The rest of libiberty is partly plain GPL.
libiberty := $(call in,src/libiberty/libiberty/,cp-demangle cp-demint safe-ctype)
json-c := $(call in,src/json-c/,arraylist debug json_object json_tokener json_util linkhash \
	printbuf random_seed strerror_override)
xz-utils := $(call in,$(LZMA)/,check/check check/crc32_fast check/crc32_table check/crc64_fast \
	check/crc64_table check/sha256 delta/delta_common delta/delta_decoder lz/lz_decoder \
	lzma/lzma_decoder lzma/lzma2_decoder simple/simple_coder simple/simple_decoder simple/x86 \
	simple/arm simple/armthumb simple/arm64 simple/ia64 simple/powerpc simple/sparc) \
	$(call in,$(LZMA)/common/,alone_decoder block_decoder block_header_decoder block_util common \
	filter_common filter_decoder filter_flags_decoder index_hash stream_decoder \
	stream_flags_common stream_flags_decoder vli_decoder vli_size)
libarchive := $(call in,$(ARCHIVE)/archive_,acl blake2s_ref check_magic cmdline cryptor entry \
	entry_sparse entry_xattr hmac options ppmd7 ppmd8 random rb read read_add_passphrase \
	read_set_options read_support_filter_program string string_sprintf util virtual windows) \
	$(call in,$(ARCHIVE)/archive_read_support_filter_,bzip2 compress lz4 rpm xz zstd) \
	$(call in,$(ARCHIVE)/archive_read_support_format_,7zip cpio empty raw tar zip) \
	$(call in,$(ARCHIVE)/,filter_fork_windows xxhash)
elfutils := $(call in,$(ELF)/,elf32_fsize elf32_getphdr elf32_getshdr elf64_fsize elf64_getphdr \
	elf64_getshdr elf_begin elf_end elf_error elf_getdata elf_getphdrnum elf_getscn \
	elf_getshdrnum elf_getshdrstrndx elf_kind elf_memory elf_ndxscn elf_nextscn elf_readall \
	elf_version gelf_fsize gelf_getchdr elf32_getchdr elf64_getchdr gelf_getehdr gelf_getphdr \
	gelf_getshdr gelf_getsymshndx gelf_xlate)

objects = $(foreach library,$(1),$($(library):.c=.o))
PERMISSIVE := $(call objects,bzip2 lz4 libzstd json-c xz-utils libarchive)

.PHONY: all
all: libpermissive.a libelf.a libiberty.a libisal.a include

$(call objects,libzstd): FLAGS := -DZSTD_DISABLE_ASM
$(call objects,libiberty): FLAGS := -Isrc/libiberty/include -DHAVE_STDLIB_H -DHAVE_STRING_H \
	-DHAVE_LIMITS_H
$(call objects,json-c): FLAGS := -I$(HERE)json-c
$(call objects,xz-utils): FLAGS := -DHAVE_CONFIG_H -I$(HERE)liblzma -Isrc/xz-utils/src/common \
	$(addprefix -I$(LZMA)/,api common check lz rangecoder lzma delta simple)
$(call objects,libarchive): FLAGS := -DHAVE_CONFIG_H -I$(HERE)libarchive -I$(LZMA)/api -Isrc/bzip2 \
	-Isrc/lz4/lib -I$(ZSTD)
$(call objects,elfutils): FLAGS := -DHAVE_CONFIG_H -I$(HERE)libelf -I$(ELF) -Isrc/elfutils/lib

# A function that is not declared means that a setting is missing.
%.o: %.c
	$(CC) -O2 -DNDEBUG -Werror=implicit-function-declaration $(FLAGS) -c -o $@ $<

libpermissive.a: $(PERMISSIVE)
libelf.a: $(call objects,elfutils)
libiberty.a: $(call objects,libiberty)
libpermissive.a libelf.a libiberty.a:
	rm -f $@ && $(AR) qcs $@ $^

# Its makefile's probes print noise.
libisal.a:
	$(MAKE) -C src/libisal -f Makefile.unx units=igzip arch=mingw AS=nasm DEBUG= lib \
		>isal.log 2>&1 || { cat isal.log; exit 1; }
	cp src/libisal/bin/isa-l.a $@

# xxHash is only a header, and the same on every system.
include:
	mkdir -p $@/libiberty $@/json-c $@/isa-l
	cp $(ARCHIVE)/archive.h $(ARCHIVE)/archive_entry.h $(ELF)/elf.h $(ELF)/libelf.h $(ELF)/gelf.h \
		src/lz4/lib/lz4.h $(ZSTD)/zstd.h $(ZSTD)/zstd_errors.h /usr/include/xxhash.h $@
	cp $(addprefix src/libiberty/include/,ansidecl.h demangle.h libiberty.h) $@/libiberty
	cp src/json-c/*.h $(HERE)json-c/json_config.h $@/json-c
	cp src/libisal/include/*.h $@/isa-l
