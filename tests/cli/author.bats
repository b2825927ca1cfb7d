#!/usr/bin/env bats
# What the author of a kernel asks. tests/driver/kernels.bats holds the figures to NVIDIA's tools.

load helpers

setup() {
	common_setup
	cp "$FIXTURES"/author/*.fatbin .
	NVDISASM=$ROOT/tests/tools/nvdisasm-double
}

@test "spills are counted, and are not the stack" {
	expect 0 kernels --json --arch sm_86 --sort spills tight.fatbin
	assert_json '.files[0].kernels | map("\(.name) \(.spill_instructions > 0) \(.stack_bytes > 0)") | .[0], (.[1:] | sort[])' \
		$'spilly true true\narrayed false true\ntiled false false'
}

@test "spills are unknown, never 0, where the cubin does not say" {
	for name in scale.sm_75.abi7.cubin debug.fatbin scale.ptx version-1.snapshot; do
		fatscope kernels --json "$FIXTURES/$name" >answer || true
		assert_equal "$(jq -c '[.files[].kernels[].spill_instructions] | unique' answer)" '[null]'
	done
}

@test "--gpu takes the image that the driver would" {
	for pair in 8.0:sm_80 'RTX 4090:sm_86' H100:compute_86; do
		expect 0 kernels --json --gpu "${pair%:*}" tight.fatbin
		assert_json '[.files[0].kernels[].target] | unique | join(" ")' "${pair#*:}"
		expect 0 dump --json --headers --gpu "${pair%:*}" tight.fatbin
		assert_json '[.files[0].entries[].target] | join(" ")' "${pair#*:}"
	done
	expect 1 kernels --gpu T4 tight.fatbin
	expect 1 kernels --gpu 8.6 --driver 535 tight.fatbin
	expect 2 kernels --gpu T4,A100 tight.fatbin
	expect 0 dump --ptx --gpu 8.9 --kernel tiled tight.fatbin
	expect 1 dump --sass --nvdisasm "$NVDISASM" --gpu H100 tight.fatbin
	assert_contains "$stderr" --ptx
	expect 0 kernels --arch 8.9 tight.fatbin
	assert_contains "$stderr" '--gpu 8.9'
}

@test "occupancy names what limits it, also from a snapshot" {
	local figures='.files[0].kernels | sort_by(.name) | map(.occupancy | "\(.threads) \(.limit)") | join(", ")'
	fatscope snapshot --kernels -o saved roomy.fatbin
	for input in roomy.fatbin saved; do
		expect 0 kernels --json --gpu A100 $input
		assert_json "$figures" '2048 threads, 512 registers, 640 shared'
	done
	"$PYTHON" "$ROOT/tests/tools/validate.py" kernels /dev/stdin <<<"$output"
	expect 0 kernels --json --gpu A100 --block 32 roomy.fatbin
	assert_json "$figures" '1024 blocks, 512 registers, 160 shared'
	expect 0 kernels --json --gpu A100 --block 256 --kernel tiled roomy.fatbin
	assert_json "$figures" '0 bounds'
	expect 0 kernels --gpu A100 roomy.fatbin
	transcribe
}

@test "a gate names the kernels that got worse, also against a snapshot" {
	fatscope snapshot --kernels -o saved roomy.fatbin
	for baseline in roomy.fatbin saved; do
		expect 1 diff --json --fail-on spills,registers,stack $baseline tight.fatbin
		assert_json '.violations | map(capture("^(?<what>[a-z]+): .* spilly ").what) | join(" ")' 'stack spills'
		expect 0 diff --fail-on spills,registers,stack $baseline other.fatbin
		expect 0 diff --fail-on spills --kernel arrayed $baseline tight.fatbin
	done
	expect 1 diff --fail-on registers tight.fatbin roomy.fatbin
	expect 0 diff --fail-on spills tight.fatbin roomy.fatbin
	expect 1 diff --fail-on spills roomy.fatbin tight.fatbin
	transcribe
}

@test "a gate cannot tell without the figure" {
	expect 4 diff --fail-on spills "$FIXTURES"/scale.sm_75.{abi7.,}cubin
	expect 4 diff --fail-on spills "$FIXTURES"/{debug,debug}.fatbin
	expect 4 diff --fail-on registers --kind ptx roomy.fatbin tight.fatbin
	fatscope snapshot -o bare roomy.fatbin
	expect 4 diff --fail-on spills bare tight.fatbin
	assert_contains "$stderr" --kernels
	expect 4 diff --json --fail-on registers bare tight.fatbin
	assert_json .same false
}

@test "a row of the same size says why it changed" {
	for pair in 'bounds:launch bounds' 'callee:parameters, cluster or callees'; do
		expect 1 diff --kernels --json --arch sm_90 "$FIXTURES"/changes/{none,"${pair%:*}"}.fatbin
		assert_json '.kernels.changed[0].reason' "${pair#*:}"
	done
	expect 1 diff --kernels --json roomy.fatbin other.fatbin
	assert_json '.kernels.changed[0] | "\(.reason) \(.before.code_bytes == .after.code_bytes)"' 'instructions true'
}

@test "one kernel's PTX, line by line" {
	expect 1 diff --ptx --kernel arrayed roomy.fatbin other.fatbin
	transcribe
	expect 1 diff --ptx --json --kernel arrayed roomy.fatbin other.fatbin
	"$PYTHON" "$ROOT/tests/tools/validate.py" diff /dev/stdin <<<"$output"
	assert_json '.listings[].text | split("\n") | map(select(test("^[-+]"))) | length == 1 and (.[0] | test("^[+]mul.*77"))' true
	expect 0 diff --ptx --kernel spilly roomy.fatbin other.fatbin
	expect 2 diff --ptx --kernel absent roomy.fatbin other.fatbin
	fatscope snapshot --kernels -o saved roomy.fatbin
	expect 2 diff --ptx --kernel arrayed saved other.fatbin
}

@test "numbers that only shifted do not drown one added instruction" {
	expect 1 diff --sass --json --nvdisasm "$NVDISASM" --arch sm_86 --kernel arrayed roomy.fatbin other.fatbin
	assert_json '.listings[].text | split("\n")[] | select(test("^[-+]"))' '+/*00a0*/ IMAD R9, R9, 0x4d, RZ ;'
	expect 2 diff --sass --nvdisasm /bin/false --kernel arrayed roomy.fatbin other.fatbin
	expect 4 diff --sass --nvdisasm ./absent roomy.fatbin other.fatbin
}

@test "--source shows the lines of source files, and of no other" {
	printf 'first\n  second\n' | tee k.cu >id_rsa
	DOUBLE_SOURCE=$PWD/k.cu expect 0 dump --source --nvdisasm "$NVDISASM" --gpu 8.6 roomy.fatbin
	assert_line 'k.cu", line 2:  second$'
	DOUBLE_SOURCE=$PWD/id_rsa expect 0 dump --source --nvdisasm "$NVDISASM" --gpu 8.6 roomy.fatbin
	assert_line 'id_rsa", line 2$'
}

@test "an nvdisasm that pip installed is found" {
	mkdir -p site/nvidia/cu13/bin && cp "$NVDISASM" site/nvidia/cu13/bin/nvdisasm
	! command -v nvdisasm || skip 'another is on PATH'
	CUDA_HOME='' CUDA_PATH='' PYTHONPATH=$PWD/site expect 0 dump --sass --gpu 8.6 roomy.fatbin
	assert_line IADD3
}

@test "cuobjdump -ltext shortens a name that no file could have" {
	expect 0 cuobjdump -ltext long-name.fatbin
	assert_line ' : x-k{8}-1.sm_80.elf.bin$'
}
