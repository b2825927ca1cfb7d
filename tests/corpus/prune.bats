# prune on real builds, and beside NVIDIA's nvprune.
load helpers

setup() {
	common_setup
}

entries_of() {
	fatscope list --json "$1" | jq -c '[.files[].containers[] | [.entries[] | [.target, .stored_bytes]] | sort | select(length > 0)]'
}

@test "PyTorch's library for 8.6 is under 45% of its size, as estimated, with the same kernels" {
	needs torch-2.10-cu130
	expect 0 prune --gpu 8.6 --dry-run --json "$TORCH_2_10_CU130"
	local estimate
	estimate=$(jq .estimated_saving_bytes <<<"$output")
	expect 0 prune --gpu 8.6 --json -o lean.so "$TORCH_2_10_CU130"
	assert_json ".written[0] | .after_bytes < .before_bytes * 0.45 and
		(((.before_bytes - .after_bytes) / $estimate - 1) | fabs) < 0.01" true
	expect 0 diff --kernels --arch sm_80,sm_86 "$TORCH_2_10_CU130" lean.so
}

@test "it keeps the entries that nvprune keeps" {
	needs torch-2.10-cu130 nvprune
	objcopy -O binary --only-section=.nv_fatbin "$TORCH_2_10_CU130" all.fatbin
	printf '.section .nv_fatbin,"a"\n.balign 8\n.incbin "all.fatbin"\n' | cc -c -x assembler -o all.o -
	"$CORPUS/nvprune/bin/nvprune" -gencode code=sm_80 -gencode code=sm_86 -o theirs.o all.o
	expect 0 prune --gpu 8.6 -o ours.so "$TORCH_2_10_CU130"
	assert_equal "$(entries_of ours.so)" "$(entries_of theirs.o)"
}

@test "a DLL and a library for Arm keep their verdicts and their kernels" {
	needs cupy-windows torch-2.16-aarch64
	for path in "$(package cupy-windows)" "$CORPUS/torch-2.16-aarch64/torch/lib/libtorch_cuda.so"; do
		expect 0 prune --gpu 9.0 --json -o lean/ "$path"
		assert_json '.written[0] | .after_bytes < .before_bytes' true
		expect 0 check --gpu 9.0 "lean/${path##*/}"
		expect 0 diff --kernels --arch sm_90 "$path" "lean/${path##*/}"
	done
}
