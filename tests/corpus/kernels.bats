#!/usr/bin/env bats
# Kernel counts of real libraries, from whole cubins and from their fronts.

load helpers

@test "the kernels of each target, and the containers without any" {
	needs torch-1.6 torch-2.1 torch-2.10-cu129 torch-2.10-cu130 cuda-9.2 cuda-13
	while read -r path empty counts; do
		# A snapshot has both facts, and is far smaller than the JSON of kernels.
		fatscope snapshot --kernels -o saved "$CORPUS/$path"
		found=$(awk '$1 == "container" { on = $6 == ".nv_fatbin"; empty += on && !$5 }
			$1 == "entry" { target = on && $2 == 2 ? "sm_" $3 : "" }
			$1 == "k" && target != "" && !seen[target, $2]++ { count[target]++ }
			END { print empty + 0; for (target in count) print target "=" count[target] }' saved |
			LC_ALL=C sort | xargs)
		assert_equal "$path $found" "$path $empty${counts:+ $counts}"
	done < <(grep -v '^#' "$BATS_TEST_DIRNAME/kernel-counts.txt")
}

@test "--names, which decodes only the front of a cubin, finds the same kernels" {
	needs torch-1.6 torch-2.10-cu129 torch-2.10-cu130 cuda-13
	for job in "sm_35 $TORCH_1_6" "sm_70 $TORCH_1_6" "sm_120 $TORCH_2_10_CU129" \
		"sm_90 $TORCH_2_10_CU130" "sm_100 $TORCH_2_10_CU130" "sm_80 $CUDA_13/libcublasLt.so.13"; do
		fatscope kernels --mangled --arch "${job%% *}" "${job#* }" | awk 'NR > 2 && !seen[$8]++ { print $8 }' >whole
		fatscope kernels --mangled --names --arch "${job%% *}" "${job#* }" >front
		[ -s whole ]
		cmp whole front
	done
}

@test "the ten kernels that spill most have as many spills as nvdisasm marks" {
	needs torch-2.10-cu130 cuobjdump-13.5
	expect 0 kernels --json --arch sm_86 --sort spills --top 10 "$TORCH_2_10_CU130"
	jq -r '.files[0].kernels[] | "\(.container) \(.spill_instructions) \(.name)"' <<<"$output" >top
	assert_equal "$(wc -l <top)" 10
	while read -r container spills name; do
		fatscope dump --sass --nvdisasm "$CORPUS/cuobjdump-13.5/bin" --arch sm_86 --container "$container" \
			--kernel "$name" "$TORCH_2_10_CU130" >listing
		assert_equal "$(grep -c SpillRefill listing)" "$spills"
	done <top
}
