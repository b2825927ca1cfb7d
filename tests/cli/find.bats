#!/usr/bin/env bats

load helpers
load environments
load verdicts
load stacks
load index

setup() {
	index_setup
	release ext 1.0 sm_52
	release ext 1.0.post1 'sm_52 sm_61'
	release ext 2.0 'sm_61 sm_80'
	release ext 3.0 'sm_75 compute_75'
}

# usage: finds STATUS TRIED ARGUMENT... TRIED is VERSION:VERDICT for each.
finds() {
	expect "$1" find --json "${@:3}"
	assert_json '[.tried[] | "\(.version):\(.verdict)"] | join(" ")' "$2"
}

@test "it walks from the newest or the oldest, and its command installs the winner" {
	finds 0 '3.0:none 2.0:native' ext --gpu 6.1
	"$PYTHON" "$ROOT/tests/tools/validate.py" find /dev/stdin <<<"$output"
	eval "\"\$PYTHON\" -m $(jq -r .found.command <<<"$output") -q --target site"
	[ -d site/ext-2.0.dist-info ]
	finds 0 '1.0:none 1.0.post1:native' ext --gpu 6.1 --oldest
	finds 0 '1.0.post1:native' 'ext<2' --gpu 6.1
	expect 0 find ext --gpu 'GTX 1080'
	transcribe
}

@test "where none fits, it says what the nearest lacks" {
	finds 1 '3.0:none 2.0:none 1.0.post1:none 1.0:none' ext --gpu 3.5
	assert_json .found null
	expect 1 find ext --gpu 3.5
	transcribe
	expect 2 find none-such --gpu 3.5
	package pure/pure && publish pure 1.0
	expect 3 find pure --gpu 3.5
}

@test "a winner that needs the JIT is told from an older one that does not" {
	finds 0 3.0:jit ext --gpu 8.6
	assert_json .found.native_version 2.0
	finds 0 '3.0:jit 2.0:native' ext --gpu 8.6 --no-jit
}

@test "the whole stack must load, and a dependency is held back if that helps" {
	release top 2.0 sm_61 ext==3.0
	release top 1.0 sm_61 'ext>=1'
	finds 0 '2.0:none 1.0:native' top --gpu 6.1
	assert_json .found.command 'pip install top==1.0 ext==2.0'
	finds 0 2.0:native top --gpu 6.1 --no-deps
}

@test "a framework is rejected by its front, and accepted only whole" {
	head -c 40000 /dev/urandom | cat "$FIXTURES/scale.sm_75.cubin" - >padded.cubin
	head -c 30000000 /dev/urandom >filler
	for pair in 2.8.0:75 2.7.0:61; do
		make_torch "${pair%:*}" 12.8
		assemble fatbin code "8* sm_${pair#*:},file=padded.cubin sm_90,file=padded.cubin"
		assemble elf torch/torch/lib/libtorch_cuda.so .nv_fatbin=code .data=filler
		publish torch "${pair%:*}"
	done
	make_torch 2.9.0 none && shared torch/torch/lib/libtorch.so && publish torch 2.9.0
	finds 4 '2.9.0:none 2.8.0:none 2.7.0:uncertain' torch --gpu 6.1 --quick
	[ "$(fetched_bytes)" -lt 6000000 ]
	finds 0 '2.9.0:none 2.8.0:none 2.7.0:native' torch --gpu 6.1
	[ "$(fetched_bytes torch-2.7.0)" -gt 30000000 ]
}

@test "--save keeps the winner's wheels alone, and replaces nothing" {
	release top 2.0 sm_61 ext==3.0
	release top 1.0 sm_61 ext==2.0
	finds 0 '2.0:none 1.0:native' top --gpu 6.1 --save kept
	assert_equal "$(cd kept && echo * | sed 's/-py[^ ]*//g')" 'ext-2.0 top-1.0'
	PIP_INDEX_URL='' eval "\"\$PYTHON\" -m $(jq -r .found.command <<<"$output") -q --target site"
	[ -d site/top-1.0.dist-info ]
	echo mine | tee kept/ext-* >mine
	expect 2 find top --gpu 6.1 --save kept
	cmp mine kept/ext-*
}

@test "from Python" {
	install_package
	run -0 "$PYTHON" -c 'import fatscope; result = fatscope.find("ext", gpu=6.1); print(result.ok, result.found.version, result)'
	assert_line '^True 2.0 find: ok'
}

@test "check's cure leads here" {
	expect 1 check --json --gpu 'GTX 1080' --driver 570 wheels/ext-3.0-*
	eval "run -0 $(jq -r '.causes[0].command' <<<"$output")"
	assert_line 'pip install ext==2.0$'
}
