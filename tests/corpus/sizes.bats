# Bytes in real packages. The savings are those of deflating the library again without the entries.
load helpers

# usage: published FOLDER. Sets $wheel to one that make ecosystem-test downloads.
published() {
	wheel=$(compgen -G "$CORPUS/ecosystem/$1/*.whl") || skip "make ecosystem-test fetches $1"
}

@test "catboost: the PTX costs more in the wheel, and the cubins more unpacked" {
	published pypi-catboost-1.2.10
	local mebibytes='[.drop | .stored_bytes, .packed_bytes | . / 1048576 | round]'
	expect 0 size --json --drop sm_86,sm_89 "$wheel"
	assert_json .packed_bytes "$(wc -c <"$wheel")"
	assert_json "$mebibytes" '[52,11]'
	expect 0 size --json --drop compute_35,compute_50 "$wheel"
	assert_json "$mebibytes" '[22,15]'
}

@test "onnxruntime: the device code shrinks by 476 MiB, and the wheel by 34" {
	published pypi-onnxruntime-gpu-1.20.2
	local old=$wheel
	published pypi-onnxruntime-gpu-1.31.1
	expect 1 diff "$old" "$wheel"
	assert_line '^  Device code .* -476 MiB$'
	assert_line '^  Package .* -34\.3 MiB$'
}

@test "cuRAND's sections are those that cubloaty 0.2 gives" {
	needs cuda-13
	expect 0 size --json --by section "$CUDA_13/libcurand.so.10"
	assert_json '[.rows[] | {(.name): .decoded_bytes}] | add | [.code, .constants, .attributes, .symbols]' \
		'[56723968,1898032,667700,5923223]'
}

@test "the report on torch is under 2 MB" {
	needs torch-2.16
	expect 0 report -o torch.html "$(package torch-2.16)"
	(($(wc -c <torch.html) < 2000000))
}

@test "xformers fits a limit by compression alone, and loses no GPU" {
	published pypi-xformers-0.0.32.post2
	expect 0 size --json --under 100M "$wheel"
	assert_json '[.under.compresses, .drop.gpus.lost // []]' '[true,[]]'
}
