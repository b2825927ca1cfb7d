# The forms themselves are in tests/unit/{gpu_text,driver_text,arch_list}_test.c.
load helpers

setup() {
	common_setup
	assemble fatbin turing 'sm_75 compute_75'
}

@test "every line of nvidia-smi -L is checked, and like GPUs are one question" {
	expect 1 check --json turing --gpu 'GPU 0: Tesla T4 (UUID: GPU-1)
GPU 1: Tesla T4 (UUID: GPU-2)
GPU 2: Tesla K80 (UUID: GPU-3)'
	assert_json '[.gpus[] | .asked, .verdict]' '["Tesla T4","native","Tesla K80","none"]'
}

@test "what tools print about a GPU is answered" {
	for gpu in $'compute_cap\n8.6' 'A100 80 GB' gpu:a100:2 'NVIDIA B300 SXM6 AC' \
		'NVIDIA RTX A2000 Embedded GPU' \
		'01:00.0 VGA compatible controller: NVIDIA Corporation GA106 [GeForce RTX 3060] (rev a1)'; do
		expect 0 check --gpu "$gpu" turing
		transcribe
	done
	expect 0 check --gpu $'ALL\r\n' turing
	transcribe
}

@test "gpus lists every GPU of a paste, and jit refuses to choose among them" {
	expect 0 gpus --json $'name\r\nTesla T4\r\nTesla K80\r\n'
	assert_json '[.gpus[].gpu]' '["7.5","3.7"]'
	expect 2 jit --offline --gpu $'Tesla T4\nTesla K80' turing
	assert_contains "$stderr" '7.5 or 3.7'
}

@test "a CUDA version given as a GPU is answered, with a warning" {
	expect 0 check --gpu 12.4 turing
	transcribe
	for gpu in 12.0 sm_124 15.2; do
		expect 0 check --gpu $gpu turing
		assert_equal "$stderr" ''
	done
}

@test "a pasted driver gives the answer of a typed one, and a slip is refused" {
	expect 1 check --gpu 8.9 --driver 470.57.02 "$FIXTURES/libdemo.so"
	typed=$output
	expect 1 check --gpu 8.9 "$FIXTURES/libdemo.so" \
		--driver '| NVIDIA-SMI 470.57.02   Driver Version: 470.57.02   CUDA Version: 11.4 |'
	assert_equal "$output" "$typed"
	expect 2 check --gpu 7.5 --driver 470-1 turing
	transcribe
	expect 2 check --gpu 8.7 --driver 35.4.1 turing
	transcribe
}
