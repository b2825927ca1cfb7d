#!/usr/bin/env bats
# shellcheck disable=SC2154

load helpers

setup() {
	common_setup
	OLD=$FIXTURES/libdemo.so NEW=$FIXTURES/libdemo-next.so
}

@test "targets, GPUs, codec and driver floor" {
	expect 1 diff "$OLD" "$NEW"
	assert_line '^  sm_35 +all +4\.01 KiB +- +-4\.01 KiB +removed$'
	assert_line '^  sm_120 +- +all .* added$'
	assert_line 'Codec +LZ4 +zstd'
	assert_line 'Driver floor +525 +550 +raised'
	assert_line 'GPUs lost: +Kepler \(3\.5 3\.7\)'
	expect 1 diff --json "$OLD" "$NEW"
	assert_json '[.same, .targets.added, .targets.removed]' '[false,["sm_120"],["sm_35"]]'
	assert_json .gpus '{"lost":["3.5","3.7"],"gained":[],"now_jit":[],"now_native":["12.0"]}'
	expect 1 diff --json "$NEW" "$OLD"
	assert_json '[.gpus.gained, .gpus.now_jit]' '[["3.5","3.7"],["12.0"]]'
}

@test "a change in coverage is shown, and loses the GPU" {
	assemble fatbin a '3* sm_75 sm_90'
	assemble fatbin b '2* sm_75 sm_90' sm_90
	expect 1 diff a b
	assert_line 'sm_75 +all .* 2/3 .* coverage'
	expect 1 diff --json a b
	assert_json '[.targets.changed, .gpus.lost]' '[["sm_75"],["7.5"]]'
}

@test "the same code is the same in any wrapping" {
	zip -qj demo.whl "$FIXTURES/scale.dll"
	expect 0 diff --kernels "$FIXTURES/lz4.fatbin" "$FIXTURES/aarch64.so" demo.whl
	assert_contains "$output" 'The device code is the same'
	assert_line 'TARGET +A +B +C '
}

@test "a difference in a middle build counts" {
	expect 1 diff --json "$OLD" "$NEW" "$OLD"
	assert_json '[.builds[].differs]' '[false,true,false]'
}

@test "kernels added, removed and changed" {
	expect 1 diff --kernels --json --arch sm_86 "$OLD" "$NEW"
	assert_json '.kernels | [.added, .removed, .changed] | map(map(.demangled | sub("\\(.*"; "")))' \
		'[["demo::clamp"],["demo::fill"],["demo::sum"]]'
	expect 1 diff --kernels "$OLD" "$NEW"
	assert_line '^  sm_75 +5 +1 +1 +1$'
}

@test "only --kernels sees a change that keeps every size" {
	cp "$FIXTURES/scale.sm_75.cubin" changed.cubin
	offset=$(fatscope dump --elf changed.cubin | awk '$2 == "PROGBITS" && $NF ~ /^\.text\./ { print $3 }')
	poke changed.cubin "$offset" '\xff\xff'
	expect 0 diff "$FIXTURES/scale.sm_75.cubin" changed.cubin
	assert_contains "$output" '--kernels compares the code itself'
	expect 1 diff --kernels "$FIXTURES/scale.sm_75.cubin" changed.cubin
}

@test "the same source built in another folder shows no difference" {
	fatscope kernels --names --mangled "$FIXTURES/moved-a.fatbin" >a
	fatscope kernels --names --mangled "$FIXTURES/moved-b.fatbin" >b
	run -1 cmp a b
	expect 0 diff --kernels "$FIXTURES/moved-a.fatbin" "$FIXTURES/moved-b.fatbin"
}

@test "libraries pair up in spite of versions, hashes and ABI tags" {
	mkdir -p a/pkg b/pkg
	cp "$OLD" a/pkg/_C.cpython-38-x86_64-linux-gnu.so
	cp "$NEW" b/pkg/_C.abi3.so
	cp "$FIXTURES/aarch64.so" a/libscale-1a2b3c4d.so.11
	cp "$FIXTURES/scale.dll" b/scale64_12.dll
	cp "$FIXTURES/rodata.so" a/libgone.so
	cp "$FIXTURES/rodata.so" b/libnew.so
	(cd b && zip -qr ../b.whl .)
	expect 1 diff --json a b.whl
	assert_json '[.libraries[] | [.status] + (.paths | map(. // "" | sub(".*[/:]"; "")))] | sort | .[]' \
		'["added","","libnew.so"]
["changed","_C.cpython-38-x86_64-linux-gnu.so","_C.abi3.so"]
["removed","libgone.so",""]
["same","libscale-1a2b3c4d.so.11","scale64_12.dll"]'
}

@test "--fail-on narrows what fails" {
	expect 1 diff --fail-on lost-gpu "$OLD" "$NEW"
	assert_contains "$output" 'Fails on lost-gpu'
	expect 0 diff --fail-on lost-gpu,driver-floor "$NEW" "$OLD"
	expect 1 diff --fail-on driver-floor "$OLD" "$NEW"
	expect 1 diff --fail-on now-jit "$NEW" "$OLD"
	expect 1 diff --fail-on removed-target "$NEW" "$OLD"
	expect 1 diff --fail-on growth=19% "$NEW" "$OLD"
	expect 0 diff --fail-on growth=20 "$NEW" "$OLD"
	expect 1 diff --kernels --fail-on removed-kernel "$OLD" "$NEW"
	for wrong in removed-kernel growth growth=ten lost; do
		expect 2 diff --fail-on "$wrong" "$OLD" "$NEW"
	done
}

@test "a build without device code has lost everything" {
	expect 1 diff --json --fail-on lost-gpu "$OLD" "$FIXTURES/cpu-only.so"
	assert_json '.gpus.lost | index("8.6") != null' true
	expect 3 diff "$FIXTURES/cpu-only.so" "$FIXTURES/cpu-only.dll"
}

@test "what cannot be decoded or was cut off is never shown as removed" {
	cp "$NEW" spoilt.so
	offset=$(fatscope list --json --arch sm_86 --container 1 spoilt.so | jq '.files[0].entries[0].offset')
	poke spoilt.so $((offset + 64)) 'not zstd'
	expect 2 diff --kernels --json "$NEW" spoilt.so
	assert_json '[.same, .complete, .kernels.removed, .gpus.lost]' '[false,false,[],[]]'
	assert_contains "$stderr" 'sm_86 in container 1'
	head -c 3000 "$FIXTURES/plain.fatbin" >cut.fatbin
	expect 2 diff --kernels --json "$FIXTURES/plain.fatbin" cut.fatbin
	assert_json '[.targets.removed, .kernels.removed]' '[[],[]]'
}

@test "Markdown has a table" {
	expect 1 diff --format markdown "$OLD" "$NEW"
	assert_line '^\| TARGET \| A \| CONTAINERS \| B \| CONTAINERS \| CHANGE \|  \|$'
	assert_line '^\|---(\|--:){5}\|---\|$'
	assert_line '^\| sm_35 \| 4\.01 KiB \| all \| - \|  \| -4\.01 KiB \| removed \|$'
}

@test "--kernels drops the numbers of PTX labels, and of nothing else" {
	# shellcheck disable=SC2016
	module() { printf '.version 8.0\n.target sm_75\n.entry k() { $L__BB%s_1: mov.f32 %%f1, 0f3BB%s; }\n' "$@"; }
	module 0 00000 >a.ptx
	module 7 00000 >renumbered.ptx
	module 0 80000 >changed.ptx
	expect 0 diff --kernels a.ptx renumbered.ptx
	expect 1 diff --kernels a.ptx changed.ptx
}

@test "--kernels compares what it cannot decode byte for byte" {
	cp "$FIXTURES/lto.fatbin" other.fatbin
	fatscope snapshot --kernels -o saved other.fatbin
	expect 0 diff --kernels "$FIXTURES/lto.fatbin" other.fatbin saved
	poke other.fatbin $(($(wc -c <other.fatbin) - 100)) 'different'
	expect 1 diff --kernels saved other.fatbin
}

@test "a build without kernels serves no GPU" {
	expect 1 diff --json --fail-on lost-gpu "$OLD" "$FIXTURES/empty.sm_75.cubin"
	assert_json '.gpus.gained' '[]'
}

@test "--arch hides differences in other targets" {
	mkdir a b
	assemble fatbin a/one sm_75
	assemble fatbin b/one sm_75 sm_90
	assemble fatbin b/two sm_80
	expect 0 diff --arch sm_75 a b
	expect 1 diff --arch sm_80 a b
}

@test "--kernels sees changes that leave the instructions alone" {
	local changes=$FIXTURES/changes
	expect 0 diff --kernels "$changes"/{none,folder}.fatbin
	for kind in cubin ptx; do
		for change in bounds=store cluster=store parameters=store callee=call; do
			expect 1 diff --kernels --json --kind $kind "$changes"/{none,"${change%=*}"}.fatbin
			assert_json '[.kernels.changed[].name] | join(" ")' "${change#*=}"
		done
		for change in swapped shared global initial; do
			expect 1 diff --kernels --kind $kind "$changes"/{none,$change}.fatbin
		done
	done
}

@test "one of two anonymous kernels of a name can be removed" {
	for name in a b; do
		sed "s/entry scale/entry _ZN14_GLOBAL__N__1${name}1kEv/; s/ret;/mov.u32 %r1, 0x$name; ret;/" \
			"$FIXTURES/scale.ptx" >$name.ptx
	done
	assemble fatbin both compute_75,file={a,b}.ptx
	assemble fatbin one compute_75,file=a.ptx
	expect 1 diff --kernels --json --fail-on removed-kernel both one
	assert_json '.kernels | [[.removed[].name], .changed]' '[["_ZN14_GLOBAL__N__1b1kEv"],[]]'
	expect 0 diff --kernels --json --fail-on removed-kernel one both
	assert_json '.kernels | [[.added[].name], .changed]' '[["_ZN14_GLOBAL__N__1b1kEv"],[]]'
}

@test "removed-kernel cannot tell without a target in both builds" {
	expect 4 diff --kernels --fail-on removed-kernel "$FIXTURES"/situations/sm_{35,80}.fatbin
	assert_contains "$stderr" 'cannot tell whether kernels were removed'
	assert_lacks "$output" 'Nothing that'
}

@test "PTX counts towards the driver floor where there is no cubin beside it" {
	local cubin=$FIXTURES/scale.sm_75.abi7.cubin
	assemble fatbin old sm_75,file="$cubin" compute_75,isa=7.0
	assemble fatbin lone sm_75,file="$cubin" compute_75,isa=9.0
	assemble fatbin beside "sm_75,file=$cubin compute_75,isa=9.0" compute_75,isa=7.0
	expect 1 diff --fail-on driver-floor old lone
	expect 0 diff --fail-on driver-floor old beside
}

@test "a library of NVIDIA's that is no longer bundled loses no GPU" {
	mkdir -p old/pkg new/pkg && touch {old,new}/pkg/__init__.py
	assemble fatbin own sm_75 && assemble fatbin nvidias 'sm_60 sm_70' sm_70
	assemble elf old/pkg/_C.so .nv_fatbin=own && cp old/pkg/_C.so new/pkg
	assemble elf old/pkg/libcublasLt.so.10 .nv_fatbin=nvidias
	expect 1 diff old new
	assert_lacks "$(grep 'GPUs lost' <<<"$output")" 7.5
	mv old/pkg/{libcublasLt.so.10,libown.so}
	expect 1 diff old new
	assert_line 'GPUs lost:.*7.5'
}

@test "a library that moves to a target which only its neighbour had loses no GPU" {
	mkdir -p old/pkg new/pkg && touch {old,new}/pkg/__init__.py
	assemble fatbin volta '2* sm_70' && assemble fatbin turing sm_75
	assemble elf old/pkg/_C.so .nv_fatbin=volta && assemble elf old/pkg/side.so .nv_fatbin=turing
	cp old/pkg/side.so new/pkg && cp old/pkg/side.so new/pkg/_C.so
	expect 1 diff old new
	assert_line 'GPUs lost: +Volta \(7.0\)(;|$)'
}
