#!/usr/bin/env bats
# What to cut, and what grew: duplicates, sections, advice, and diff --by.
# shellcheck disable=SC2154

load helpers

heavy() {
	"$PYTHON" -S "$ROOT/tests/tools/heavy.py" "$@"
}

# usage: ptx FILE NAME... A module with these kernels.
ptx() {
	local file=$1
	shift
	{
		printf '.version 7.0\n.target sm_75\n.address_size 64\n'
		printf '.visible .entry %s()\n{\nret;\n}\n' "$@"
		printf '\0'
	} >"$file"
}

@test "a kernel that several source files compiled is listed with its copies, waste and places" {
	assemble fatbin a '3* sm_75 sm_80' sm_86
	expect 0 size --json --by kernel --arch sm_86 a
	one=$(jq '.rows[0].stored_bytes' <<<"$output")
	expect 0 size --json --duplicates a
	assert_json '[.duplicates[] | [.name, .target, .copies, .wasted_bytes]]' \
		"[[\"scale\",\"sm_75\",3,$((2 * one))],[\"scale\",\"sm_80\",3,$((2 * one))]]"
	assert_json '[.duplicates[0].places[].container]' '[1,2,3]'
	expect 0 size --duplicates a
	assert_line ' 3  2 targets +container 1, container 2, container 3$'
}

@test "copies are found in spite of the folder in their names, and name their source" {
	cat "$FIXTURES"/moved-{a,b}.fatbin >both
	expect 0 size --json --duplicates --arch sm_75 both
	assert_json '.duplicates[] | select(.name | test("histogram")) | [.copies, .places[].source]' \
		'[2,"reduce.cu","reduce.cu"]'
}

@test "one name with other code, in another library, or in a device link's input is no duplicate" {
	cat "$FIXTURES"/{lz4,debug}.fatbin >changed
	cat "$FIXTURES"/{lz4,zstd}.fatbin >same
	count() { fatscope size --json --duplicates "$@" | jq '.duplicates | length'; }
	assert_equal "$(count changed) $(count same)" "0 3"
	assert_equal "$(count "$FIXTURES"/{lz4,zstd}.fatbin "$FIXTURES/liblinked.so")" 0
	expect 0 size --duplicates "$FIXTURES/libdemo.so"
	assert_line '^No kernel and no file is there twice'
	head -c 9000 "$FIXTURES/libdemo.so" >cut.so
	expect 2 size --duplicates cut.so
	assert_lacks "$output" 'No kernel'
}

@test "identical files are listed, and their kernels do not count again" {
	assemble fatbin build/a.so '2* sm_75'
	cp build/a.so build/a.so.1
	cp build/a.so build/a.so.1.0
	ptx 1.ptx left
	ptx 2.ptx lift
	assemble fatbin build/left compute_75,file=1.ptx
	assemble fatbin build/lift compute_75,file=2.ptx
	expect 0 size --json --duplicates build
	assert_json '[.identical_files[] | [.copies, .wasted_bytes, .paths[2]]]' \
		"[[3,$((2 * $(wc -c <build/a.so))),\"build/a.so.1.0\"]]"
	assert_json '[.duplicates[].places[].path] | unique' '["build/a.so"]'
}

@test "sections have the sizes that readelf gives" {
	sum() { # of the sections whose names match
		local total=0 size
		for size in $(readelf -SW "$FIXTURES/scale.sm_100f.cubin" 2>/dev/null |
			sed -n "s/^ *\[ *[0-9]*\] \($1\)[^ ]* .* [0-9a-f]\{16\} [0-9a-f]* \([0-9a-f]*\) .*/\2/p"); do
			total=$((total + 16#$size))
		done
		echo $total
	}
	expect 0 size --json --by section "$FIXTURES/scale.sm_100f.cubin"
	for pair in 'code:\.text' 'constants:\.nv\.constant' 'symbols:\.symtab\|\.strtab\|\.shstrtab'; do
		assert_json ".rows[] | select(.name == \"${pair%%:*}\").decoded_bytes" "$(sum "${pair#*:}")"
	done
	assert_json '.rows[] | select(.name | test("second form")).decoded_bytes > 0' true
}

@test "only -G and -lineinfo give debug information" {
	for pair in debug:true lineinfo:true zstd:false; do
		expect 0 size --json --by section "$FIXTURES/${pair%:*}.fatbin"
		assert_json 'any(.rows[]; .name == "debug information")' "${pair#*:}"
		assert_json '([.rows[].stored_bytes] | add)' "$(wc -c <"$FIXTURES/${pair%:*}.fatbin")"
	done
}

@test "advice to compress gives what compressing saves, and its price" {
	heavy ptx 100 1 >heavy.ptx
	assemble fatbin after '40* compute_75,file=heavy.ptx,zstd'
	for pair in compress: zstd:,lz4; do
		assemble fatbin before "40* compute_75,file=heavy.ptx${pair#*:}"
		expect 0 size --json before
		assert_json '[.advice[] | [.kind, .sampled]]' "[[\"${pair%:*}\",true]]"
		assert_json ".advice[0].stored_bytes / ($(wc -c <before) - $(wc -c <after)) * 50 | round" 50
	done
	expect 0 size before
	assert_line 'Saves: +about .* MiB, measured on a sample'
	assert_line 'Price: +zstd needs driver 550'
	expect 0 size --json after
	assert_json .advice '[]'
	expect 0 size --json --no-advice before
	assert_json .advice null
}

@test "damage in the sample is reported, and gives no advice" {
	heavy noise 20 1 >junk
	assemble fatbin a '100* sm_80,file=junk sm_86,file=junk'
	expect 2 size --json a
	assert_json '[.advice, .complete]' '[[],false]'
}

@test "advice weighs debug information" {
	heavy debug 400 1 >debug.cubin
	for codec in '' ,zstd; do
		assemble fatbin a "sm_75,file=debug.cubin$codec"
		expect 0 size --json a
		assert_json '[.advice[] | [.kind, (.stored_bytes / 10240 | round), .sampled]]' \
			'[["no-debug",40,false]]'
	done
}

@test "advice names the targets whose GPUs others serve, and --drop agrees" {
	spare() {
		assemble fatbin a "$@"
		fatscope size --json a | jq -r '[.advice[].targets[]?] | join(" ")'
	}
	assert_equal "$(spare '300* sm_75 sm_80 sm_86 sm_89 sm_90 sm_90a compute_80 compute_90')" \
		'sm_86 sm_89'
	expect 0 size --json --drop sm_86,sm_89 a
	assert_json '[.drop.gpus.lost, .drop.gpus.now_jit]' '[[],[]]'
	# One container needs sm_86; the newest PTX is for GPUs to come; a small saving is no news.
	assert_equal "$(spare '300* sm_80 sm_86 sm_89' 'sm_86 sm_89')" sm_89
	assert_equal "$(spare '3000* compute_75 compute_80 compute_90')" compute_80
	assert_equal "$(spare '300* sm_80 sm_86' 'sm_80 sm_89')" sm_86
	assert_equal "$(spare 'sm_80 sm_86')" ''
}

@test "names that follow the folder, the targets or CCCL's version line up" {
	ptx a.ptx _ZN3cub17CUB_200302_750_NS4scanIiEEvv _ZN26_INTERNAL_0123abcd_4_a_cu_4fillEv
	ptx b.ptx _ZN3cub17CUB_300001_SM_8004scanIiEEvv _ZN26_INTERNAL_9876fedc_4_a_cu_4fillEv \
		_ZN3cub16_V_300200_SM_8004scanIfEEvv
	expect 0 size --json --by kernel a.ptx
	assert_json '[.rows[] | select(.overhead | not).name] | sort' '["fill()","void cub::scan<int>()"]'
	expect 1 diff --json --by template a.ptx b.ptx
	assert_json '[.rows[] | select(.overhead | not).name]' '["cub::scan","fill"]'
	assert_json '.rows[1].builds | .[0] == .[1]' true
}

@test "diff --by template is size --by template as a difference" {
	builds=("$FIXTURES"/libdemo{,-next}.so)
	expect 1 diff --json --by template "${builds[@]}"
	for i in 0 1; do
		assert_json "[.rows[] | [.name, .builds[$i].stored_bytes] | select(.[1] > 0)] | sort" \
			"$(fatscope size --json --by template "${builds[i]}" |
				jq -c '[.rows[] | [.name, .stored_bytes] | select(.[1] > 0)] | sort')"
	done
	expect 1 diff --by template "${builds[@]}"
	assert_line '^ +[0-9.]+ K?i?B +- +-[0-9.]+ K?i?B  (demo::)?fill$'
	expect 1 diff --by template --top 1 "${builds[@]}"
	assert_line '\[[0-9] more, of which [0-9] changed\]$'
}

@test "a long name is shortened for people, unless they ask" {
	name=_Z4longI$(printf '9Argument%s' {1..9} {1..9} {1..9} {1..9} {1..9})Evv
	ptx a.ptx "$name"
	ptx b.ptx short
	for command in 'size --by kernel' kernels 'diff --kernels b.ptx' 'diff --by kernel b.ptx'; do
		for format in text markdown; do
			# shellcheck disable=SC2086
			(($(fatscope $command --format $format a.ptx | wc -L) < 240))
		done
		# shellcheck disable=SC2086
		(($(fatscope $command --full-names a.ptx | wc -L) > 450))
	done
	(($(fatscope kernels --names a.ptx | wc -L) > 450))
}

@test "two libraries of one name are shown with their folders" {
	for folder in cu11 cu12; do
		assemble fatbin old/x/$folder/libk.so 'sm_75 sm_80'
		assemble fatbin new/x/$folder/libk.so sm_75
	done
	assemble fatbin new/y/cu12/libk.so sm_75
	assemble fatbin new/y/libother.so sm_75
	expect 1 diff old new
	for name in cu11/libk.so x/cu12/libk.so y/cu12/libk.so libother.so; do
		assert_line "^  $name "
	done
}

@test "Markdown has one value in a cell, and a table for check's answer" {
	expect 1 diff --format markdown "$FIXTURES"/libdemo{,-next}.so
	assert_line '^\| sm_35 \| 4\.01 KiB \| all \| - \|  \| -4\.01 KiB \| removed \|$'
	expect 1 check --format markdown --gpu 3.0 "$FIXTURES/libdemo.so"
	assert_contains "$output" $'\n\n| | |\n|---|---|\n| **Why** | '
	assert_line '^\| \*\*Why\*\* \| .* \|$'
	expect 1 check -v --format markdown --gpu 7.5 "$FIXTURES/libuneven.so"
	assert_contains "$output" $'without an image: |\n| | scale |\n| **'
}

@test "--under drops the targets that cost GPUs least, and no more than it must" {
	assemble fatbin code '300* sm_80 sm_86 sm_89 sm_90a compute_80 compute_90'
	assemble elf x .nv_fatbin=code
	local size cubin
	size=$(wc -c <x)
	cubin=$(fatscope size --json --drop sm_89 x | jq .drop.stored_bytes)
	expect 0 size --under "$size" x
	assert_line '^Yes: at .* already'
	# No GPU uses compute_80, beside the cubins.
	expect 0 size --json --under $((size - 1)) x
	assert_json '[.under.ok, .drop.targets, .drop.fallbacks]' '[true,["compute_80"],[]]'
	expect 0 size --json --under $((size - cubin - $(jq .drop.stored_bytes <<<"$output"))) x
	assert_json '[.drop.targets, .drop.gpus.lost, .under.reached_bytes == .under.limit_bytes]' \
		'[["sm_89","compute_80"],[],true]'
	expect 1 size --json --under 1K x
	assert_json '[.under.ok, .drop.targets, .drop.gpus.now_jit]' '[false,["sm_86","sm_89","compute_80"],[]]'
	expect 1 size --under 1K x
	assert_line '^No: '
	# Code for no particular CPU may run on a Jetson, where 8.7 needs that PTX.
	expect 1 size --json --under 1K code
	assert_json .drop.targets '["sm_86","sm_89"]'
	expect 2 size --under 1K --drop sm_80 x
	head -c -100 code >cut.fatbin
	expect 2 size --json --under 1G cut.fatbin
	assert_json .under.ok false
}

@test "--under compresses before it gives up a GPU" {
	heavy ptx 100 1 >heavy.ptx
	assemble fatbin a '40* sm_80 compute_90,file=heavy.ptx'
	expect 0 size --json --under $(($(wc -c <a) * 9 / 10)) a
	assert_json '[.under.ok, .under.compresses, .drop.gpus.lost // []]' '[true,true,[]]'
}

@test "a drop from a library that picks its kernels loses only the GPUs of that target" {
	assemble fatbin code '5* sm_80 sm_90 sm_100 sm_120' '9* sm_80 sm_90 sm_120' '9* sm_90 sm_100 sm_120'
	assemble elf libcusparseLt.so.0 .nv_fatbin=code
	expect 0 size --json --drop sm_120 libcusparseLt.so.0
	assert_json '.drop.gpus.lost' '["12.0"]'
}

@test "a drop says when its targets' GPUs cannot load the build anyway" {
	assemble fatbin x 'sm_35 sm_80' sm_80
	expect 0 size --drop sm_35 x
	assert_lacks "$output" already
	# Kepler's last driver cannot read zstd.
	assemble fatbin x 'sm_35,zstd sm_80'
	expect 0 size --drop sm_35 x
	assert_line 'No GPU would be lost'
	assert_line 'The build fails on 3.5 3.7 already'
}

@test "--under warns when its estimate of a package is close to the limit" {
	assemble fatbin x '300* sm_80 sm_86'
	zip -q0 x.whl x
	local reached
	reached=$(fatscope size --json --under 1K x.whl | jq .under.reached_bytes)
	expect 0 size --under "$reached" x.whl
	assert_line 'Note: +The estimate is within 2%'
	expect 0 size --under $((reached * 11 / 10)) x.whl
	assert_lacks "$output" Note:
}
