#!/usr/bin/env bats
# kernels, size and dump.
# shellcheck disable=SC2154

load helpers

setup() {
	common_setup
	DEMO=$FIXTURES/libdemo.so
}

@test "kernels gives each kernel of each entry, demangled, with its resources" {
	expect 0 kernels --json "$DEMO"
	assert_json '[.files[0].kernels[].target] | group_by(.) | map("\(.[0]) \(length)") | join(",")' \
		'compute_75 6,sm_35 6,sm_75 6,sm_86 6,sm_90a 1'
	assert_json '.files[0].kernels[] | select(.target == "sm_86" and (.name | test("3sum")))
		| [.demangled, .registers, .shared_bytes, .stack_bytes, .code_bytes]' '["demo::sum(float const*, float*)",9,512,0,640]'
	assert_json '[.files[0].kernels[] | select(.target == "compute_75") | .registers] | unique' '[null]'
}

@test "kernels filters by either form of the name, sorts, and keeps the top" {
	for pattern in 'axpy<double>' 4axpyIdE '*axpy<d*'; do
		expect 0 kernels --names --kernel "$pattern" "$DEMO"
		assert_equal "${#lines[@]}" 1
		assert_contains "$output" 'demo::axpy<double>'
	done
	expect 0 kernels --json --arch sm_86 --sort stack --top 1 "$DEMO"
	assert_json '[.files[0].kernels[].demangled | test("histogram")]' '[true]'
	expect 0 kernels --json --top 9 "$DEMO"
	assert_json '[.files[0].kernels[].code_bytes] | [length, . == (sort | reverse)]' '[9,true]'
}

@test "--missing lists what other targets have, once each" {
	expect 0 kernels --json --missing sm_75 "$FIXTURES/situations/partial-sm_75.fatbin"
	assert_json '[.files[0].kernels[].demangled | capture("demo::(?<n>\\w+)").n] | sort' \
		'["axpy","axpy","fill"]'
	expect 0 kernels --missing sm_86 "$DEMO"
	assert_equal "$output" ''
	assert_contains "$stderr" 'no kernel is missing'
}

@test "names from a cubin's front equal those from all of it" {
	for codec in lz4 zstd; do
		expect 0 kernels --json "$FIXTURES/large-$codec.fatbin"
		whole=$(jq -r '.files[0].kernels[].name' <<<"$output")
		[ -n "$whole" ]
		expect 0 kernels --names --mangled "$FIXTURES/large-$codec.fatbin"
		assert_equal "$output" "$whole"
	done
}

@test "names are shortened on a terminal only" {
	whole=$(fatscope kernels --json --arch sm_86 --kernel histogram "$DEMO" | jq -r '.files[0].kernels[0].demangled')
	expect 0 kernels --arch sm_86 --kernel histogram "$DEMO"
	assert_contains "$output" "$whole"
	NO_COLOR=1 on_terminal kernels --arch sm_86 --kernel histogram "$DEMO"
	assert_line '^  sm_86 .* histogram\(\.\.\.\)$'
}

@test "on a narrow terminal a name has a line of its own" {
	COLUMNS=80 NO_COLOR=1 on_terminal kernels --arch sm_86 --kernel demo::sum "$DEMO"
	assert_line '^  TARGET .* CODE$'
	assert_line '^  sm_86 .* 640$'
	assert_equal "${lines[-1]}" '    demo::sum(float const*, float*)'
}

@test "an entry that fails to decode is reported, and its neighbours are listed" {
	cp "$FIXTURES/zstd.fatbin" spoilt
	offset=$(fatscope list --json --arch sm_75 spoilt | jq '.files[0].entries[0].offset')
	poke spoilt $((offset + 64)) 'not zstd'
	expect 2 kernels --json spoilt
	assert_json '.files[0] | [.complete, ([.kernels[].target] | sort)]' '[false,["compute_86","sm_86"]]'
	expect 2 kernels --missing sm_75 spoilt
	assert_equal "$output" ''
}

@test "size rows add up to the files, however they are grouped" {
	files=("$FIXTURES"/{libdemo.so,liblinked.so,concat.fatbin,scale.dll,lto.fatbin,scale.ptx})
	total=$(cat "${files[@]}" | wc -c)
	for grouping in target file kind kernel template section; do
		for more in '' '--top 2' '--arch sm_75'; do
			# shellcheck disable=SC2086
			expect 0 size --json --by "$grouping" $more "${files[@]}"
			assert_json '[.stored_bytes, ([.rows[].stored_bytes] | add)]' "[$total,$total]"
			assert_json '.decoded_bytes == ([.rows[].decoded_bytes] | add)' true
		done
	done
}

@test "size puts a template's instantiations together, and has rows for the overheads" {
	expect 0 size --json --by kernel "$DEMO"
	apart=$(jq '[.rows[] | select(.name | test("axpy")) | .decoded_bytes] | select(length == 2) | add' <<<"$output")
	expect 0 size --json --by template "$DEMO"
	assert_json '.rows[] | select(.name == "demo::axpy") | .decoded_bytes' "$apart"
	assert_json '[.rows[-3:][].name]' '["[headers]","[padding]","[host code and data]"]'
}

@test "size --drop gives the saving and the GPUs lost" {
	assemble fatbin with '2* sm_50 sm_60 sm_75 sm_80 compute_75'
	assemble fatbin without '2* sm_75 compute_75'
	expect 0 size --json --drop '5.0;6.0;8.0' with
	assert_json .drop.stored_bytes $(($(wc -c <with) - $(wc -c <without)))
	assert_json '.drop.gpus.now_jit' '["8.0","8.6","8.9"]'
	expect 0 size --drop sm_35 "$DEMO"
	assert_line 'GPUs lost: +Kepler \(3\.5 3\.7\)'
	assert_lacks "$output" Price:
	expect 0 size --drop sm_90a,sm_50 "$DEMO"
	assert_line 'Price: +a GPU that falls back'
	assert_contains "$output" 'No GPU would be lost'
	assert_contains "$stderr" 'there is no sm_50 to drop'
}

@test "size --drop names the code that a GPU falls back on, PTX too" {
	assemble fatbin code '2* sm_80 sm_86 compute_35 compute_70'
	expect 0 size --drop compute_70,sm_86 code
	assert_line 'Falls back: +from compute_70 to compute_35 on 7\.0 .*; from sm_86 to sm_80 on 8\.6'
	assert_line 'Price: '
	expect 0 size --json --drop compute_70 code
	assert_json '.drop.fallbacks[0]' '{"gpu":"7.0","before":"compute_70","after":"compute_35"}'
	assert_json '[.drop.fallbacks[] | select(.gpu == "8.6" or .gpu == "5.0")]' '[]'
}

@test "dump --ptx prints what extract writes, or one kernel of it" {
	fatscope extract -o out --kind ptx "$FIXTURES/zstd.fatbin"
	expect 0 dump --ptx "$FIXTURES/zstd.fatbin"
	assert_equal "$(tail -n +2 <<<"$output")" "$(cat out/*.ptx)"
	expect 0 dump --ptx --kernel demo::fill "$DEMO"
	assert_equal "$(grep -c '\.entry' <<<"$output")" 1
	assert_line '^\.target sm_75'
	assert_equal "${lines[-1]}" '}'
	expect 1 dump --ptx --kernel absent "$DEMO"
}

@test "dump --headers and --elf print the fields" {
	expect 0 dump --headers --kind ptx "$FIXTURES/lineinfo.fatbin"
	assert_line '^  flags +0x8011 64-bit linux zstd$'
	assert_line '^  identifier +.*scale\.cu$'
	assert_line '^  options .*--generate-line-info'
	expect 0 dump --elf --arch sm_86 --container 2 "$DEMO"
	assert_line '^  toolkit +11\.8$'
	assert_line 'KERNEL +GLOBAL .* _ZN4demo3sumEPKfPf$'
	assert_line '0x2f +registers of symbol [0-9]+: [0-9]+$'
}

@test "dump --sass hands the kernel's cubin to nvdisasm, or says how to get it" {
	cat >nvdisasm-double <<-'END'
		#!/bin/sh
		for last; do :; done
		echo "double: $1 $2 $3, $(wc -c <"$last") bytes"
	END
	chmod +x nvdisasm-double
	symbol=$(fatscope dump --elf "$FIXTURES/scale.sm_75.cubin" | awk '$2 == "KERNEL" { print $1 }')
	expect 0 dump --sass --kernel scale --nvdisasm ./nvdisasm-double "$FIXTURES/scale.sm_75.cubin"
	assert_equal "${lines[1]}" \
		"double: --print-code --cuda-function-index $symbol, $(wc -c <"$FIXTURES/scale.sm_75.cubin") bytes"
	expect 4 dump --sass --nvdisasm ./absent "$DEMO"
	assert_contains "$stderr" nvdisasm
}

@test "--missing cannot tell about an obfuscated target" {
	assemble fatbin hidden 'sm_75,flags=0x10000 sm_80'
	expect 4 kernels --missing sm_75 hidden
	assert_contains "$stderr" 'cannot tell'
}

@test "dump --ptx takes sm_75 to mean its PTX" {
	expect 0 dump --ptx --arch sm_75 --container 1 "$DEMO"
	assert_line 'container 1, compute_75$'
}
