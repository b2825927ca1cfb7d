# Runs NVIDIA's cuobjdump and ours on the same files. It needs 6 GB of memory for a torch library.
load helpers

# usage: outcome FOLDER COMMAND...
# Leaves in the folder what the command wrote, its output after $FILTER, and its exit status.
outcome() {
	local folder=$1
	shift
	rm -rf "$folder" && mkdir "$folder"
	(
		cd "$folder" || exit
		"$@" 2>stderr | "${FILTER:-cat}" >stdout
		echo "${PIPESTATUS[0]}" >status
	)
}

# usage: same REAL ARGUMENT...
same() {
	local real=$1
	shift
	outcome real "$real" "$@"
	outcome ours "$FATSCOPE" cuobjdump "$@"
	sed -i '/^nvdisasm warning/d' real/stderr
	diff -r real ours >differences || complain "cuobjdump $*:" "$(head -20 differences)"
}

# usage: same_in_every_mode REAL FILE
same_in_every_mode() {
	same "$1" -all -res-usage -symbols -ptx "$2"
	grep -q '^ Common:' ours/stdout
	same "$1" -lelf -lptx "$2"
	same "$1" -all -xelf all -xptx all "$2"
}

# 12.1 has a line for the producer, and sorts the constant banks.
as_13_2() {
	awk '/^producer = / { next }
	/CONSTANT.*CONSTANT/ && /^  (REG|GLOBAL):/ {
		for (bank = 0; bank < 18; bank++)
			if (match($0, " CONSTANT\\[" bank "\\]:[0-9]+"))
				$0 = substr($0, 1, RSTART - 1) substr($0, RSTART + RLENGTH) substr($0, RSTART, RLENGTH)
	}
	{ print }'
}

@test "13.2: the fixtures, with each option" {
	needs cuobjdump-13.2
	local name options
	for name in {plain,lz4,zstd,suffixes,lineinfo,debug,lto,tile,moved-a}.fatbin scale.o rdc.o \
		lib{scale,linked,demo-next}.so libscale.a {elf32,aarch64,rodata,cpu-only}.so executable \
		scale.sm_{75,75.abi7,90a,90a.abi7,100f}.cubin absent; do
		for options in '' -lelf -lptx '-all -lelf -lptx' -ptx -res-usage -symbols '-xelf all' \
			'-xelf sm_75,90a -xptx all' '-arch sm_86 -lelf' '-arch sm_90a -ptx' \
			'-res-usage -fun scale,absent' -foo -ltext '-all -ltext -lptx' '-ltext -lelf' \
			'-xtext all' '-xtext sm_86,90a -xptx all'; do
			# shellcheck disable=SC2086
			same "$CUOBJDUMP_13_2" $options "$FIXTURES/$name"
		done
	done
}

@test "13.2: -elf prints nothing that the real one does not, but for relocations' types" {
	needs cuobjdump-13.2
	for name in {suffixes,moved-a,changes/none,changes/cluster,stubs/stubs}.fatbin libdemo-next.so \
		libscale.a scale.sm_{75,90a}.abi7.cubin; do
		"$CUOBJDUMP_13_2" -elf "$FIXTURES/$name" 2>/dev/null | sort -u >real
		fatscope cuobjdump -elf "$FIXTURES/$name" | grep -vE '^0x[0-9a-f]+    [^ ]' | sort -u >ours
		grep -q EIATTR_REGCOUNT ours
		assert_equal "$(comm -13 real ours)" ""
	done
}

@test "13.2: -sass" {
	needs cuobjdump-13.2 cuobjdump-13.5
	PATH=$(dirname "$CUOBJDUMP_13_5"):$PATH
	for name in suffixes.fatbin debug.fatbin libdemo-next.so libscale.a scale.sm_90a.abi7.cubin; do
		same "$CUOBJDUMP_13_2" -sass -res-usage -symbols "$FIXTURES/$name"
		grep -q 'EXIT' ours/stdout
	done
}

@test "13.5: joined entries" {
	needs cuobjdump-13.5
	for name in concat concat-lineinfo; do
		for options in '-lelf -lptx' '-res-usage -ptx' '-xelf all -xptx all'; do
			# shellcheck disable=SC2086
			same "$CUOBJDUMP_13_5" $options "$FIXTURES/$name.fatbin"
		done
	done
}

@test "13.2: NVIDIA's CUDA 13 libraries" {
	needs cuobjdump-13.2 cuda-13
	for name in libcudadevrt.a libcublas.so.13 libcurand.so.10 libcusparse.so.12 libnccl.so.2; do
		same_in_every_mode "$CUOBJDUMP_13_2" "$CUDA_13/$name"
	done
}

@test "13.2: torch 2.10" {
	needs cuobjdump-13.2 torch-2.10-cu130
	same "$CUOBJDUMP_13_2" -res-usage -symbols "$TORCH_2_10_CU130"
	same "$CUOBJDUMP_13_2" -lelf -lptx "$TORCH_2_10_CU130"
	same "$CUOBJDUMP_13_2" -xelf sm_90a -xptx cuda.45 "$TORCH_2_10_CU130"
}

@test "12.1: torch 1.6, which 13.2 refuses" {
	needs cuobjdump-12.1 cuobjdump-13.2 torch-1.6
	run -1 "$CUOBJDUMP_13_2" -lelf "$TORCH_1_6"
	FILTER=as_13_2 same "$CUOBJDUMP_12_1" -all -res-usage -symbols "$TORCH_1_6"
	same "$CUOBJDUMP_12_1" -all -lelf -lptx "$TORCH_1_6"
}

@test "12.1: a CUDA 9.2 library with texture references" {
	needs cuobjdump-12.1 cuda-9.2
	FILTER=as_13_2 same "$CUOBJDUMP_12_1" -res-usage -symbols -arch sm_70 "$CUDA_9_2/libcusparse.so"
	grep -q 'TEXTURE:[1-9]' ours/stdout
}

@test "13.2: a DLL gives what its section gives" {
	needs cuobjdump-13.2 curand-windows
	local dll
	dll=$(find -L "$CORPUS/curand-windows" -name 'curand64*.dll')
	run -255 "$CUOBJDUMP_13_2" -lelf "$dll"
	objcopy -O binary --only-section=.nv_fatb "$dll" section
	outcome real "$CUOBJDUMP_13_2" -res-usage -symbols -ptx ../section
	outcome ours "$FATSCOPE" cuobjdump -res-usage -symbols -ptx "$dll"
	grep -q '^host = windows' ours/stdout
	diff -rq real ours
}
