# Every kind of image that the fixtures hold, with the driver's answer beside our prediction.
# shellcheck shell=sh disable=SC2154

# usage: compare_images KIND FILE...
compare_images() {
	kind=$1
	shift
	ask_jit --containers "$@"
	judge_containers "$kind: the driver does as predicted"
}

test_embedded_ptx() {
	ask jit --deep --containers tests/gpu/files/embedded-ptx.so
	if [ "$status" = 3 ]; then
		skip 'embedded PTX: fatscope finds no code in tests/gpu/files/embedded-ptx.so'
		return
	fi
	record_answers --deep --containers tests/gpu/files/embedded-ptx.so
	judge_containers 'embedded PTX: the driver does as predicted' results '"status": "loaded"'
}

test_images() {
	# Between them, these hold an image for every GPU from 3.5 on, and lack one for each too.
	# The sm_30 cubin is left out, since no compiler made it.
	ask_jit --containers --exclude '*sm_30*' fixtures/libdemo.so fixtures/libdemo-next.so \
		fixtures/situations
	judge_containers 'plain targets: the driver does as predicted' \
		results '"status": "loaded".*"agrees": true' results '"status": "failed".*"agrees": true'

	compare_images 'a and f targets' fixtures/suffixes.fatbin
	compare_images 'bare files' fixtures/*.cubin fixtures/scale.ptx
	compare_images codecs fixtures/plain.fatbin fixtures/*lz4.fatbin fixtures/*zstd.fatbin
	compare_images 'nvcc --concat' fixtures/concat*.fatbin
	compare_images 'debug information' fixtures/lineinfo.fatbin fixtures/debug.fatbin
	compare_images 'LTO IR and Tile IR' fixtures/lto.fatbin fixtures/tile.fatbin
	# Not those of tests/gpu/files: no compiler made their containers, and driver 580 crashes on one.
	compare_images 'device links' fixtures/liblinked.so fixtures/libuneven.so
	test_embedded_ptx

	for file in libdemo.so liblinked.so situations/no-sm_35.fatbin situations/sm_120f.fatbin; do
		ask jit --containers "fixtures/$file"
		judge_verdict "$file" "fixtures/$file" 'the driver' "$status"
	done
}
