#!/usr/bin/env bats
# Real releases, on the index that pip is set to use.

load ../cli/helpers

setup() {
	common_setup
	WHEELS=(--python-version 3.11 --platform linux)
}

@test "the last PyTorch for a GTX 1080" {
	expect 0 find --json torch torchvision --gpu 'GTX 1080' "${WHEELS[@]}"
	assert_json .found.version 2.7.1
	assert_json '.found.command | test("torchvision==0.22.1")' true
}

@test "a remote wheel gives what the file gives" {
	python3 -m pip download -q --no-deps --only-binary :all: --python-version 3.11 --platform manylinux_2_28_x86_64 xformers==0.0.29.post3
	fatscope summary --json xformers-*.whl | jq 'del(.files[].path)' >local
	fatscope summary --json xformers==0.0.29.post3 "${WHEELS[@]}" | jq 'del(.files[].path)' >remote
	diff local remote
}
