# Containers, entries, bytes and targets of real builds, against counts.tsv.
load helpers

wanted() {
	awk -F'\t' -v part="$1" '$1 == part' "$BATS_TEST_DIRNAME/counts.tsv" | cut -f2- | sort | grep .
}

# usage: counts_match PART PREFIX ARGUMENT... PREFIX comes before each file's path in the output.
counts_match() {
	wanted "$1" >wanted.tsv
	fatscope list --json "${@:3}" >list.json
	jq -r --arg prefix "$2" -f "$BATS_TEST_DIRNAME/counts.jq" list.json | sort | diff wanted.tsv -
}

libraries_match() {
	needs "$1"
	mapfile -t files < <(wanted "$1" | cut -f1 | uniq)
	counts_match "$1" "$CORPUS/$1/" "${files[@]/#/$CORPUS/$1/}"
}

# usage: package_matches PART [OPTION...]
package_matches() {
	needs "$1"
	counts_match "$1" "$(package "$1"):" "${@:2}" "$(package "$1")"
}

@test "torch 1.6 as a library" { libraries_match torch-1.6; }
@test "torch 2.1 as a library" { libraries_match torch-2.1; }
@test "torch 2.10 for CUDA 12.9 as a library" { libraries_match torch-2.10-cu129; }
@test "torch 2.10 for CUDA 13.0 as a library" { libraries_match torch-2.10-cu130; }
@test "the libraries of CUDA 9.2" { libraries_match cuda-9.2; }
@test "the libraries of CUDA 13" { libraries_match cuda-13; }

@test "torch 1.6 as a .tar.bz2" { package_matches torch-1.6 --include libtorch_cuda.so; }
@test "torch 2.1 as a .conda" { package_matches torch-2.1 --include libtorch_cuda.so; }
@test "torch 2.10 for CUDA 12.9 as a .conda" { package_matches torch-2.10-cu129 --include libtorch_cuda.so; }
@test "torch 2.10 for CUDA 13.0 as a .conda" { package_matches torch-2.10-cu130 --include libtorch_cuda.so; }

@test "the torch 2.16 wheel" { package_matches torch-2.16; }
@test "the torch 2.16 wheel for aarch64" { package_matches torch-2.16-aarch64; }
@test "the torch 1.7.1 wheel" { package_matches torch-1.7.1; }
@test "the torch 1.12.1 wheel" { package_matches torch-1.12.1; }
@test "the vLLM wheel" { package_matches vllm; }
@test "the cuRAND wheel for aarch64" { package_matches curand-aarch64; }
@test "the cuRAND wheel for Windows" { package_matches curand-windows; }
@test "the bitsandbytes wheel for Windows" { package_matches bitsandbytes-windows; }
@test "the CuPy wheel for Windows" { package_matches cupy-windows; }

@test "a wheel from a pipe" {
	needs vllm
	counts_match vllm '<stdin>:' - < <(cat "$(package vllm)")
}

@test "the torch wheel for Windows is CPU-only" {
	needs torch-2.16-windows
	expect 3 "$(package torch-2.16-windows)"
	assert_contains "$stderr" CPU-only
}

@test "--deep finds the cubins that are in no container" {
	needs cuda-13
	expect 0 --deep --json "$CUDA_13"/{libcupti.so.13,libcheckpoint.so,libnvperf_{host,target}.so,libcublasLt.so.13}
	assert_json '[.files[].loose_cubins]' '[42,4,24,24,393]'
}

@test "sm_35 is in torch 1.6 and 2.1, and not in 2.10" {
	needs torch-1.6 torch-2.1 torch-2.10-cu129 torch-2.10-cu130
	expect 0 verify --arch sm_35 "$TORCH_1_6"
	expect 0 verify --arch sm_35 "$TORCH_2_1"
	expect 1 verify --arch sm_35 "$TORCH_2_10_CU129"
	expect 1 verify --arch sm_35 "$TORCH_2_10_CU130"
}

@test "sm_89 is in one of torch 2.10's 456 containers" {
	needs torch-2.10-cu130
	expect 0 "$TORCH_2_10_CU130"
	assert_line '^  sm_89 +cubin +1 +some '
	expect 1 verify --arch sm_89 "$TORCH_2_10_CU130"
	expect 0 verify --any --arch sm_89 "$TORCH_2_10_CU130"
}

@test "listing the 1.84 GB library takes under 48 MiB" {
	needs torch-2.10-cu129
	/usr/bin/time -f %M -o kibibytes "$FATSCOPE" list "$TORCH_2_10_CU129" >/dev/null
	[ "$(cat kibibytes)" -lt $((48 * 1024)) ]
}
