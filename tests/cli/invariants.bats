#!/usr/bin/env bats
# What must not change an answer, on seeded random builds. tests/tools/invariants.py has the properties.

load helpers

holds() {
	# A relative KEEP is meant from the checkout, not from this test's own folder.
	cd "$ROOT" && "$PYTHON" -S tests/tools/invariants.py "$1"
}

@test "containers without kernels change no verdict" { holds empty-containers; }
@test "the working directory and the path's spelling change no verdict" { holds spelling-of-the-path; }
@test "respelling a library's name, or changing ELF for PE, changes no verdict" { holds spelling-of-a-library; }
@test "a snapshot has the verdicts of its build" { holds snapshot-of-the-build; }
@test "a library named beside --python counts as it does alone" { holds named-beside-python; }
@test "the format does not change the status, even with damage" { holds output-format; }
@test "the order of --gpu changes no verdict, even with damage" { holds order-of-gpus; }
@test "check and diff give each GPU the same verdict and oldest driver" { holds floors-of-check-and-diff; }
@test "an optional library does not move the driver floor" { holds floor-beside-an-optional-library; }
@test "jit excuses the optional library that check excuses" { holds jit-beside-an-optional-library; }
@test "removing a target gains no GPU" { holds removing-a-target; }
@test "size --drop predicts the diff against the stripped build" { holds predicting-a-drop; }

@test "a failure names its seed, which replays it" {
	unset SEED SEEDS
	printf '#!/bin/sh\ncase "$*" in *markdown*vllm* | *vllm*markdown*) exit 1 ;; esac\n' >fickle
	chmod +x fickle
	export FATSCOPE=$PWD/fickle KEEP=$PWD/kept
	run -1 holds output-format
	local first=$output seed
	seed=$(sed -n 's/^To replay: SEED=\([0-9]*\) .*/\1/p' <<<"$output")
	SEED=$seed run -1 holds output-format
	assert_equal "$output" "$first"
	[ -f "kept/output-format-$seed/site/vllm/_C.abi3.so" ]
}

@test "a property fails if every seed has the same outcome" {
	unset SEED SEEDS
	FATSCOPE=true run -1 holds output-format
	assert_contains "$output" 'proves nothing'
}
