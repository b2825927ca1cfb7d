#!/usr/bin/env bats
# jit --offline, against the test double of ptxas.
# shellcheck disable=SC2154

load helpers
load jit_helpers

# usage: offline STATUS GPU ARGUMENT...
offline() {
	expect "$1" jit --offline --ptxas "$PTXAS_DOUBLE" --gpu "${@:2}"
}

@test "compiles without the driver, and claims no more" {
	offline 0 H100 --json "$FIXTURES/libdemo.so"
	assert_json '[.mode, .tester.gpu, .tester.cuda, .counts.compiled, .counts.loaded, .probes]' \
		'["offline","9.0","12.4",4,0,[]]'
	assert_calls cuInit 0
	offline 0 9.0 "$FIXTURES/libdemo.so"
	assert_line '^Yes: 4 modules compiled\.$'
	assert_line 'No GPU was used'
	assert_line 'takes driver 520 or newer'
	assert_lacks "$output" loaded
}

@test "PTX for one architecture is compiled for that" {
	ptx a '' 8.0 sm_90a
	offline 0 9.0 a.ptx
	assert_calls 'ptxas -arch=sm_90a' 1
}

@test "failures and skips are as on a GPU" {
	offline 1 8.6 --json "$GPU_INPUTS"/{broken,new-target,unresolved}.ptx
	assert_json '[.results[] | .status + " " + .cause]' \
		'["failed invalid_ptx","skipped other_gpu","skipped needs_linking"]'
	assert_json '.results[0] | [.error, (.log | contains("no_such_instruction"))]' '[null,true]'
}

@test "a ptxas that lacks the GPU cannot tell" {
	offline 4 12.0 "$GPU_INPUTS/broken.ptx"
	assert_contains "$stderr" 'cannot compile for sm_120'
	assert_contains "$stderr" 'takes the ptxas of CUDA 12.8 or newer'
	offline 4 3.5 "$GPU_INPUTS/broken.ptx"
	assert_contains "$stderr" 'to 11.8'
}

@test "a ptxas that is too old or too new for one module cannot tell" {
	ptx new '' 9.0 && ptx good
	sed 's/size 64/size 32/' good.ptx >old.ptx
	assemble fatbin a.fatbin compute_75,isa=9.0,file=new.ptx compute_75,file={old,good}.ptx
	offline 4 8.6 a.fatbin
	assert_line 'ptxas 12\.4 is too old for PTX ISA 9\.0'
	assert_line 'Name the ptxas of CUDA 13\.0 or newer'
	assert_line '^Cannot tell: 1 module compiled, 2 skipped'
}

@test "PTX that no driver for the GPU reads is no pass, though it compiles" {
	sed 's/\[5-9\]\[0-9\]/35/' "$PTXAS_DOUBLE" >ptxas && chmod +x ptxas
	ptx a '' 7.8 sm_35
	expect 1 jit --offline --gpu 3.5 --ptxas ./ptxas a.ptx
	assert_line "needs driver 520, and this GPU's last is 470"
}

@test "a program that writes no cubin is no compiler" {
	expect 4 jit --offline --gpu 9.0 --ptxas /bin/true "$GPU_INPUTS/good.ptx"
	assert_contains "$stderr" 'wrote no cubin'
	ptx a ptxas=silent
	offline 4 9.0 a.ptx
}

@test "a ptxas that hangs or crashes costs one module" {
	ptx a ptxas=hang && ptx b ptxas=crash && ptx c
	offline 1 9.0 --json --timeout 3 ./*.ptx
	assert_json '[.results[].status]' '["timeout","crashed","compiled"]'
	eventually assert_no_workers
}

@test "no ptxas outlives Ctrl-C, or a fatscope that is killed" {
	ptx a ptxas=hang
	for signal in INT KILL; do
		: >calls
		start_jit --offline --gpu 9.0 --ptxas "$PTXAS_DOUBLE" a.ptx
		eventually assert_calls ptxas 2
		signal_jit "$signal"
		eventually assert_no_workers
	done
}

@test "ptxas is found on PATH, then under CUDA_HOME" {
	mkdir -p tools first home/bin
	ln -s "$(command -v cat)" tools
	local command=("$FATSCOPE" jit --offline --gpu 9.0 "$GPU_INPUTS/good.ptx")
	run -4 env PATH="$PWD/tools" CUDA_HOME="$PWD/home" "${command[@]}"
	assert_line 'neither on PATH nor under CUDA_HOME'
	ln -s "$PTXAS_DOUBLE" home/bin/ptxas
	run -0 env PATH="$PWD/tools" CUDA_HOME="$PWD/home" "${command[@]}"
	assert_line 'home/bin/ptxas'
	ln -s "$PTXAS_DOUBLE" first/ptxas
	run -0 env PATH="$PWD/tools:$PWD/first" CUDA_HOME="$PWD/home" "${command[@]}"
	assert_line 'first/ptxas'
}

@test "ptxas is found where pip put it" {
	mkdir -p tools old/nvidia/cuda_nvcc/bin new/nvidia/cu13/bin
	ln -s "$(command -v cat)" "$PYTHON" tools
	ln -s "$PTXAS_DOUBLE" old/nvidia/cuda_nvcc/bin/ptxas
	ln -s "$PTXAS_DOUBLE" new/nvidia/cu13/bin/ptxas
	local command=(env -u CUDA_HOME PATH="$PWD/tools" "$FATSCOPE" jit --offline --gpu 9.0)
	PYTHONPATH=old run -0 "${command[@]}" "$GPU_INPUTS/good.ptx"
	assert_line 'old/nvidia/cuda_nvcc/bin/ptxas'
	PYTHONPATH=old:new run -0 "${command[@]}" "$GPU_INPUTS/good.ptx"
	assert_line 'new/nvidia/cu13/bin/ptxas'
	# The current folder may be the one under inspection.
	cd new
	run env -u PYTHONPATH "${command[@]}" "$GPU_INPUTS/good.ptx"
	assert_lacks "$output" new/nvidia
}

@test "leaves no temporary file, and says when it cannot make one" {
	mkdir tmp
	TMPDIR=$PWD/tmp offline 0 9.0 "$FIXTURES/libdemo.so"
	assert_equal "$(ls -A tmp)" ''
	run -4 env TMPDIR="$PWD/missing" "$FATSCOPE" jit --offline --gpu 9.0 --ptxas "$PTXAS_DOUBLE" \
		"$GPU_INPUTS/good.ptx"
	assert_line 'temporary file'
}

@test "a second --gpu is refused, not dropped" {
	offline 2 7.5 --gpu 9.0 "$FIXTURES/zstd.fatbin"
	assert_contains "$stderr" "--gpu takes one value, but was given '7.5' and '9.0'"
}

@test "--kind ptx does not excuse a file without PTX" {
	offline 4 9.0 --kind ptx "$FIXTURES"/{libdemo.so,situations/sm_80.fatbin}
	assert_line 'sm_80.fatbin: it has no PTX'
}

@test "a module without kernels does not pass for the file's kernels" {
	assemble fatbin x compute_75,empty compute_100
	offline 4 9.0 x
	assert_line 'x: none of its kernels is in what could be tried'
	assemble fatbin only-empty compute_75,empty
	offline 0 9.0 only-empty
}
