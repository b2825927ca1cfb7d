#!/usr/bin/env bats
# shellcheck disable=SC2153

load helpers

@test "a build for x86 neither loses nor gains the GPUs that only Arm machines have" {
	local targets
	targets=$(fatscope summary --json "$FIXTURES/scale.dll" | jq -r "$TARGETS")
	expect 0 size --json --drop "$targets" "$FIXTURES/scale.dll"
	assert_json '.drop.gpus.lost | map(select(IN("8.6", "8.7", "11.0", "12.0", "12.1")))' \
		'["8.6","12.0"]'
}

@test "a build for Arm, or for no CPU, does" {
	for build in aarch64.so plain.fatbin; do
		targets=$(fatscope summary --json "$FIXTURES/$build" | jq -r "$TARGETS")
		expect 0 size --json --drop "$targets" "$FIXTURES/$build"
		assert_json '.drop.gpus.lost | map(select(IN("8.7", "12.1")))' '["8.7","12.1"]'
	done
}
