#!/usr/bin/env bats
# check follows the dynamic linker. Where a choice is made, the real linker is the judge.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031,SC2153

load helpers
load verdicts
load environments

setup() {
	common_setup
	make_venv
	PY=(--gpu 7.5 --python env/bin/python)
}

# usage: agrees NAME LIBRARY... Loads the libraries in turn; our copy of NAME must be the real one.
agrees() {
	local real
	real=$(env/bin/python -c 'import ctypes, sys
for path in sys.argv[2:]: ctypes.CDLL(path)
print(*{line.split()[-1] for line in open("/proc/self/maps") if line.strip().endswith(sys.argv[1])})' "$@")
	run --separate-stderr fatscope check --json "${PY[@]}"
	assert_json "[.libraries[] | select(.name == \"$1\").path] | join(\" \")" "$real"
}

@test "RPATH comes before LD_LIBRARY_PATH, RUNPATH after it, and LD_PRELOAD before all" {
	shared "$SITE/a/lib/libcudart.so.77" && shared other/libcudart.so.77 && shared first/libcudart.so.77
	for kind in rpath runpath; do
		shared "$SITE/a/_C.so" code=sm_75 other/libcudart.so.77 "$kind=/none:\${ORIGIN}/lib"
		agrees libcudart.so.77 "$SITE/a/_C.so"
		LD_LIBRARY_PATH="/none;$PWD/other" agrees libcudart.so.77 "$SITE/a/_C.so"
	done
	found shadowed_library:null
	assert_contains "$output" "LD_LIBRARY_PATH has $PWD/other"
	# A sanitizer's runtime refuses to come after a preloaded library.
	ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=$PWD/first/libcudart.so.77 \
		agrees libcudart.so.77 "$SITE/a/_C.so"
}

@test "an RPATH is inherited, and a RUNPATH is not" {
	shared far/libcublas.so.77 && shared near/libmiddle.so far/libcublas.so.77
	shared "$SITE/a/_C.so" code=sm_75 near/libmiddle.so "rpath=$PWD/near:$PWD/far"
	agrees libcublas.so.77 "$SITE/a/_C.so"
	shared "$SITE/a/_C.so" code=sm_75 near/libmiddle.so "runpath=$PWD/near:$PWD/far"
	run ! env/bin/python -c 'import ctypes, sys; ctypes.CDLL(sys.argv[1])' "$SITE/a/_C.so"
	verdict none "${PY[@]}"
	assert_contains "$output" 'libmiddle.so needs libcublas.so.77'
}

@test "the copy that wins is judged, and the one that loses is not" {
	shared "$SITE/a/lib/libcurand.so.77" code=sm_75 && shared old/libcurand.so.77 code=sm_35
	shared "$SITE/a/_C.so" code=sm_75+sm_35 old/libcurand.so.77 'runpath=$ORIGIN/lib'
	verdict native "${PY[@]}"
	export LD_LIBRARY_PATH=$PWD/old
	expect 1 check "${PY[@]}"
	transcribe
	verdict native --gpu 3.5 --python env/bin/python
	verdict native "${PY[@]}" --exclude 'old/*'
}

@test "a library for another CPU is passed over" {
	shared "$SITE/a/lib/libcudart.so.77"
	shared "$SITE/a/_C.so" code=sm_75 "$SITE/a/lib/libcudart.so.77" 'runpath=$ORIGIN/lib'
	mkdir other && cp "$FIXTURES/elf32.so" other/libcudart.so.77
	LD_LIBRARY_PATH=$PWD/other agrees libcudart.so.77 "$SITE/a/_C.so"
	found ''
}

@test "a winner that lacks a symbol is a no: by the loser, by the symbol's name or by its version" {
	own=$SITE/nvidia/nvjitlink/lib/libnvJitLink.so.77
	shared "$own" has=step_old has=step_new && shared old/libnvJitLink.so.77 has=step_old
	shared "$SITE/nvidia/cusparse/lib/libcusparse.so.77" code=sm_75 calls=step_new "$own" \
		'runpath=$ORIGIN/../../nvjitlink/lib'
	LD_LIBRARY_PATH=$PWD/old verdict none "${PY[@]}"
	assert_json '.environment[0] | [.kind, .path, .error, .cure] | join("|")' \
		"missing_symbol|$PWD/old/libnvJitLink.so.77|\"undefined symbol: step_new\"|Take $PWD/old out of LD_LIBRARY_PATH."
	rm -r "$SITE/nvidia"

	shared "$SITE/a/libnccl.so.77" has=ncclSend && shared "$SITE/a/libhelp.so" has=ncclHelper
	shared "$SITE/a/_C.so" code=sm_75 calls=ncclSend calls=ncclHelper calls=PyLong_FromLong \
		"$SITE"/a/lib{nccl.so.77,help.so} 'rpath=$ORIGIN'
	verdict native "${PY[@]}"
	shared "$SITE/a/libnccl.so.77"
	verdict none "${PY[@]}"
	assert_json '.environment[0].error' '"undefined symbol: ncclSend"'

	echo 'libnccl.so.77 { *; };' >versions
	shared "$SITE/a/libnccl.so.77" has=any has=more -Wl,--version-script=versions
	shared "$SITE/a/_C.so" code=sm_75 calls=more "$SITE/a/libnccl.so.77" 'rpath=$ORIGIN'
	shared "$SITE/a/libnccl.so.77" has=any -Wl,--version-script=versions
	verdict none "${PY[@]}"
	assert_json '.environment[0].error' '"undefined symbol: more"'
}

@test "a missing library names the version that is there; one that is loaded by hand is no fault" {
	shared gone/libcudart.so.77 && shared "$SITE/nvidia/cu78/lib/libcudart.so.78"
	shared "$SITE/a/_C.so" code=sm_75 gone/libcudart.so.77
	expect 1 check "${PY[@]}"
	transcribe
	verdict none "${PY[@]}" --each
	assert_json '.builds[] | [.verdict, .reason] | join(": ")' 'none: needs libcudart.so.77'
	shared "$SITE/nvidia/cuda_runtime/lib/libcudart.so.77"
	verdict native "${PY[@]}"
	found ''
	assert_json '.libraries[].found_by' by_hand
}

@test "many absent libraries are one cause, which a missing image hides" {
	shared gone/libnppc.so.77 && shared gone/libnvjpeg.so.77 && shared gone/libcudss.so.77
	shared "$SITE/a/_C.so" code=sm_90 gone/*
	expect 1 check --gpu 7.5 --root env
	transcribe
	verdict none --gpu 7.5 --root env
	assert_json '[.causes[].kind]' '["no_code"]'
	verdict none --gpu 7.5,9.0 --root env
	assert_json '[.causes[] | [.kind, .gpus]]' '[["no_code",["7.5"]],["missing_library",["7.5","9.0"]]]'
}

@test "a missing library weighs as much as the file that needs it" {
	shared gone/libcublas.so.77 && shared gone/libnvinfer.so.77 && shared gone/libcuda.so.1
	shared gone/libplain.so.1
	shared "$SITE/a/_C.so" code=sm_75 gone/libplain.so.1
	verdict uncertain "${PY[@]}"
	shared "$SITE/a/_C.so" code=sm_75 gone/libcuda.so.1
	shared "$SITE/a/extras/tensorrt.so" gone/libnvinfer.so.77
	verdict native "${PY[@]}"
	found missing_library:null
	shared "$SITE/a/extras/blas.so" gone/libcublas.so.77
	verdict uncertain "${PY[@]}"
	verdict native "${PY[@]}" --optional blas.so
	verdict none "${PY[@]}" --strict
	mv "$SITE/a/extras/blas.so" "$SITE/a"
	verdict none "${PY[@]}"
}

@test "of copies for several CUDA versions, one that loads is enough" {
	shared gone/libcudart.so.76 && shared gone/libcudart.so.77
	shared "$SITE/b/libb_cuda118.so" code=sm_75 gone/libcudart.so.76
	shared "$SITE/b/libb_cuda128.so" code=sm_75 gone/libcudart.so.77
	verdict none "${PY[@]}"
	shared "$SITE/nvidia/cuda_runtime/lib/libcudart.so.77"
	shared "$SITE/triton/lib/cupti/libcupti.so.77" && shared "$SITE/triton/lib/cupti-new/libcupti.so.77"
	verdict native "${PY[@]}"
	found ''
}

@test "torch's libraries are there before its extensions, and it may preload its own" {
	wheel=$SITE/nvidia/nccl/lib/libnccl.so.77
	shared "$wheel" has=ncclNew && shared old/libnccl.so.77
	shared "$SITE/torch/lib/libtorch_cuda.so" code=sm_75 calls=ncclNew "$wheel" \
		'runpath=$ORIGIN/../../nvidia/nccl/lib'
	shared "$SITE/torch/lib/libtorch_python.so" "$SITE/torch/lib/libtorch_cuda.so" 'rpath=$ORIGIN'
	shared "$SITE/vision/_C.so" code=sm_75 "$SITE/torch/lib/libtorch_cuda.so" "$wheel"
	touch "$SITE/torch/__init__.py"
	agrees libnccl.so.77 "$SITE/torch/lib/libtorch_python.so" "$SITE/vision/_C.so"
	found ''
	LD_LIBRARY_PATH=$PWD/old verdict none "${PY[@]}"
	echo '_preload_cuda_deps(err)' >"$SITE/torch/__init__.py"
	LD_LIBRARY_PATH=$PWD/old verdict native "${PY[@]}"

	verdict native --gpu 7.5 --follow "$SITE/vision/_C.so"
	rm "$SITE"/torch/lib/*
	expect 1 check "${PY[@]}"
	transcribe
}

@test "cuDNN's parts are judged, though nothing links them" {
	shared lib/libcudnn.so.77 'rpath=$ORIGIN' && shared lib/libcudnn_ops.so.77 code=sm_90
	shared "$SITE/a/_C.so" code=sm_75 lib/libcudnn.so.77 "rpath=$PWD/lib"
	verdict none "${PY[@]}"
	assert_json '.results[] | select(.verdict == "none").path' "$PWD/lib/libcudnn_ops.so.77"
}

@test "--follow judges a program by all that it loads; without it, the needs are only listed" {
	shared app/lib/libkernels.so code=sm_90 && shared app/lib/libcublas.so.77
	shared app/bin/server program app/lib/lib{kernels.so,cublas.so.77} 'runpath=$ORIGIN/../lib'
	ln -s app/bin/server link
	expect 3 check --gpu 7.5 link
	transcribe
	verdict none --gpu 7.5 --follow link
	verdict native --gpu 9.0 --follow link
	rm app/lib/*
	expect 1 check --gpu 9.0 --follow link
	transcribe
	expect 2 check --follow
}

@test "a program's own library with device code is held to the same rules as CUDA's" {
	shared new/libk.so code=sm_75 has=k_new && shared old/libk.so code=sm_75 has=k_old
	shared app program calls=k_new new/libk.so -Wl,-z,now
	for path in new "old:new" old; do
		wanted=native
		LD_LIBRARY_PATH=$path ./app 2>/dev/null || wanted=none
		LD_LIBRARY_PATH=$path verdict $wanted --gpu 7.5 --follow app
	done
	found missing_symbol:none
	LD_LIBRARY_PATH=old:new expect 1 check --gpu 7.5 --follow app
	transcribe
	rm -r old env
	verdict none --gpu 7.5 --follow .
	assert_contains "$output" 'new/libk.so is on no search path'
	expect 1 check --gpu 7.5 --follow app
	transcribe
}

@test "names and folders that are long, relative or beside the caller are followed" {
	deep=$PWD/$(printf 'folder/%.0s' {1..30})
	for name in "${deep}libk.so" '$ORIGIN/libk.so' libk.so; do
		shared "${deep}libk.so" code=sm_90 "-Wl,-soname,$name" && cp "${deep}libk.so" .
		shared app program code=sm_75 libk.so
		LD_LIBRARY_PATH=/none: ./app
		LD_LIBRARY_PATH=/none: verdict none --gpu 7.5 --follow app
	done
}

@test "an empty file in a library's place, or a link to the stub, is a no" {
	shared lib/libcudart.so.77 && shared stubs/libcuda.so -Wl,-soname,libcuda.so.1
	shared app program code=sm_75 lib/libcudart.so.77 stubs/libcuda.so 'runpath=$ORIGIN/lib'
	mkdir first && ln -s ../stubs/libcuda.so first/libcuda.so.1 && touch first/libcudart.so.77
	LD_LIBRARY_PATH=first verdict none --gpu 7.5 --follow app
	found 'broken_library:none driver_stub:none'
}

@test "files that are only numbered alike do not stand in for each other" {
	shared gone/libcudart.so.77
	shared "$SITE/a/_fa2_C.so" code=sm_75 gone/libcudart.so.77
	shared "$SITE/a/_fa3_C.so" code=sm_75 gone/libcudart.so.77 "rpath=$PWD/gone"
	verdict none "${PY[@]}"
}

@test "another Python's library, or one far from a plug-in, is not taken to be loaded by hand" {
	far=root/tools/lib/python3.11/site-packages/nvidia/runtime/lib/libcudart.so.77
	shared $far
	for caller in app/lib/python3.11/site-packages/a/_C.so app/plugins/libk.so; do
		rm -rf root/app && shared root/$caller code=sm_75 $far
		verdict uncertain --gpu 7.5 --root root
	done
	cp $far root/app
	verdict native --gpu 7.5 --root root
}

@test "a wheel's copy that loses to the system's may still be loaded by hand" {
	site=root/usr/lib/python3/dist-packages
	shared root/usr/lib/libcurand.so.77 code=sm_75 && shared $site/nvidia/x/lib/libcurand.so.77 code=sm_90
	shared $site/a/_C.so code=sm_75 root/usr/lib/libcurand.so.77
	verdict uncertain --gpu 7.5 --root root
	found shadowed_library:null
}

@test "a lone wheel is not blamed for what it expects from outside" {
	shared gone/libcudart.so.77 && shared a/libcublas-0123abcd.so.77
	shared a/_C.so code=sm_75 gone/libcudart.so.77 a/libcublas-0123abcd.so.77
	shared a/libcublas-0123abcd.so.77 -Wl,-soname,libcublas.so.77
	zip -qr a-1-py3-none-any.whl a
	for flag in --each --follow; do
		verdict native --gpu 7.5 "$flag" a-1-py3-none-any.whl
		assert_json .needs '["libcudart.so.77"]'
		expect 0 check --gpu 7.5 "$flag" a-1-py3-none-any.whl
		transcribe
	done
}

# An image whose program finds its library only through an absolute link and ld.so.conf.
make_root() {
	shared "root/opt/cuda-77/lib/libcublas.so.77.1" has=cublasOld has=cublasNew -Wl,-soname,libcublas.so.77
	ln -s libcublas.so.77.1 root/opt/cuda-77/lib/libcublas.so.77
	ln -s /opt/cuda-77 root/opt/cuda
	shared root/app/server program code=sm_75 calls=cublasNew -Wl,-z,now root/opt/cuda-77/lib/libcublas.so.77
	mkdir -p root/etc/ld.so.conf.d
	printf '# Comment\r\ninclude\tld.so.conf.d/*.conf /etc/none\r\n' >root/etc/ld.so.conf
	echo '/opt/cuda/lib/ # the toolkit' >root/etc/ld.so.conf.d/cuda.conf
	PATH=$PATH:/sbin ldconfig -X -r root 2>/dev/null || unshare -r /sbin/ldconfig -X -r root
}

# usage: both VERDICT FINDINGS. As a folder, as an image, and as an image in a pipe.
both() {
	save_image root
	verdict "$1" --gpu 7.5 --root root && found "$2"
	verdict "$1" --gpu 7.5 --root root/ /app/server && found "$2"
	verdict "$1" --gpu 7.5 image.tar && found "$2"
	verdict "$1" --gpu 7.5 - < <(gzip <image.tar) && found "$2"
}

@test "an image and its unpacked root have their own ld.so.conf and links" {
	make_root
	both native ''
	assert_json '.libraries[] | [.path, .found_by] | join(" ")' '<stdin>:opt/cuda-77/lib/libcublas.so.77.1 system'
	shared root/opt/cuda-77/lib/libcublas.so.77.1 has=cublasOld -Wl,-soname,libcublas.so.77
	both none missing_symbol:none
	rm root/etc/ld.so.conf.d/cuda.conf
	save_image root
	verdict uncertain --gpu 7.5 image.tar
	assert_contains "$output" 'is on no search path'
	rm -r root/opt/cuda-77
	both none missing_library:none
}

@test "no link leads out of a root, and our variables do not reach in" {
	make_root
	mv root/opt/cuda-77 outside && shared outside/libother.so code=sm_90
	for target in "$PWD/outside" ../../outside; do
		ln -sfn "$target" root/opt/cuda-77
		LD_LIBRARY_PATH=$PWD/outside/lib verdict none --gpu 7.5 --root root
		found missing_library:none
		assert_lacks "$output" libother
	done
	expect 2 check --root root --python env/bin/python
	expect 2 check --root absent
}

@test "an image's variables count: its search path, a stub, cuda-compat and the JIT" {
	make_root
	shared root/old/libcublas.so.77 has=cublasOld
	shared root/stubs/libcuda.so.1 && shared root/compat/libcuda.so.550.54 -Wl,-soname,libcuda.so.1
	ln -s libcuda.so.550.54 root/compat/libcuda.so.1
	shared root/app/libdirect.so code=sm_35+compute_35 root/stubs/libcuda.so.1
	for case in LD_LIBRARY_PATH=/old,missing_symbol LD_LIBRARY_PATH=/stubs,driver_stub \
		LD_LIBRARY_PATH=/compat,old_compat_driver CUDA_DISABLE_PTX_JIT=1,jit_disabled; do
		save_image root "${case%,*}"
		verdict none --gpu 7.5 --driver 580 image.tar
		found "${case#*,}:none"
	done
	save_image root LD_LIBRARY_PATH=/compat
	verdict uncertain --gpu 7.5 --driver 535 image.tar
	found compat_driver:uncertain
}

@test "in an image, a Python package may use another's library, and a conda prefix's" {
	site=root/opt/conda/lib/python3.12/site-packages
	shared gone/libcudart.so.77 && shared $site/nvidia/cu78/lib/libcudart.so.78
	shared $site/vllm/_C.abi3.so code=sm_75 gone/libcudart.so.77
	tar -C root -cf layer.tar . && echo '[{"Layers": ["layer.tar"]}]' >manifest.json
	tar -cf image.tar manifest.json layer.tar
	expect 1 check --gpu 7.5 image.tar
	transcribe
	mkdir root/opt/conda/conda-meta && touch root/opt/conda/conda-meta/history
	cp gone/libcudart.so.77 root/opt/conda/lib
	save_image root
	verdict native --gpu 7.5 image.tar
	verdict native --gpu 7.5 --root root
}

@test "a DLL's imports are followed without regard to case, and a delayed one is less sure" {
	assemble fatbin code sm_75
	dll app/server.exe code=code import=CUBLAS64_77.dll:cublasNew import=kernel32.dll delay=cufft64_77.dll
	verdict none --gpu 7.5 --follow app/server.exe
	found 'missing_library:none missing_library:uncertain'
	shared linux/libcublas.so.78
	LD_LIBRARY_PATH=$PWD/linux expect 1 check --gpu 7.5 --follow app/server.exe
	assert_lacks "$output" libcublas.so
	dll app/cublas64_77.dll export=cublasOld && dll app/cufft64_77.dll
	verdict none --gpu 7.5 --follow app/server.exe
	assert_json '.environment[].error' '"The specified procedure could not be found" (WinError 127)'
	dll app/cublas64_77.dll export=cublasOld export=cublasNew
	verdict native --gpu 7.5 --follow app/server.exe
	zip -qj app.zip app/server.exe
	verdict native --gpu 7.5 app.zip
	assert_json .needs '["CUBLAS64_77.dll"]'
}

@test "Python does not look on PATH for a module's DLLs, but a program does" {
	assemble fatbin code sm_75
	dll site-packages/a/_C.pyd code=code import=cublas64_77.dll
	dll app.exe code=code import=cublas64_77.dll && dll bin/cublas64_77.dll
	PATH=$PWD/bin:$PATH verdict native --gpu 7.5 --follow app.exe
	PATH=$PWD/bin:$PATH verdict uncertain --gpu 7.5 --follow site-packages/a/_C.pyd
	assert_contains "$output" os.add_dll_directory
	CUDA_PATH=$PWD verdict native --gpu 7.5 --follow site-packages/a/_C.pyd
}

@test "without a path, check takes the active Python" {
	shared "$SITE/a/_C.so" code=sm_90
	PATH=$PWD/env/bin:$PATH verdict none --gpu 7.5
	PATH=$PWD/env/bin:$PATH expect 1 check --gpu 7.5
	transcribe
	FATSCOPE_PYTHON=env/bin/python verdict native --gpu 9.0
	run -2 env PATH=/none "$FATSCOPE" check --gpu 9.0
}
