#!/usr/bin/env bats
# What programs open while they run: the driver, parts of libraries, plug-ins and compilers.

load helpers
load environments

T4=(check --gpu T4 --json)

setup() {
	common_setup
	unset LD_LIBRARY_PATH
	shared app program code=sm_75
}

# usage: driver FOLDER [RELEASE]
driver() {
	shared "$1/libcuda.so.1" has=cuInit
	[ -z "${2-}" ] || { mv "$1/libcuda.so.1" "$1/libcuda.so.$2" && ln -s "libcuda.so.$2" "$1/libcuda.so.1"; }
}

@test "a program that does not link the driver meets a stub too, under either name" {
	driver cuda/stubs
	LD_LIBRARY_PATH=$PWD/cuda/stubs expect 1 "${T4[@]}" --follow app
	found driver_stub:none
	mv cuda/stubs/libcuda.so{.1,}
	LD_LIBRARY_PATH=$PWD/cuda/stubs expect 4 "${T4[@]}" --follow app
	found driver_stub:uncertain
	LD_LIBRARY_PATH=$PWD/cuda/stubs expect 4 check --gpu T4 --follow app
	transcribe
}

@test "cuda-compat on the path fails over a newer driver and on a GeForce" {
	driver cuda/compat 575.57.08
	export LD_LIBRARY_PATH=$PWD/cuda/compat
	expect 1 "${T4[@]}" --driver 590 --follow app
	found old_compat_driver:none
	expect 4 "${T4[@]}" --driver 535 --follow app
	found compat_driver:uncertain
	expect 1 check --gpu 'RTX 2080' --driver 535 --follow app
	transcribe
}

@test "a driver that a bundle brings is named, followed or not" {
	shared dist/_internal/libk.so code=sm_75
	expect 0 "${T4[@]}" dist
	driver dist/_internal
	expect 4 "${T4[@]}" dist
	found second_driver:uncertain
	expect 4 check --gpu T4 --follow dist
	transcribe
}

@test "an image's compat counts only ahead of the host's driver, or where it is needed" {
	mkdir -p root/opt root/etc/ld.so.conf.d
	assemble fatbin new 'compute_75,isa=9.0'
	assemble elf root/opt/libk.so .nv_fatbin=new
	driver root/usr/local/cuda/compat 580.65.06
	echo 'include /etc/ld.so.conf.d/*.conf' >root/etc/ld.so.conf
	echo /usr/local/cuda/compat >root/etc/ld.so.conf.d/cuda.conf
	save_image root
	expect 0 "${T4[@]}" --driver 590 image.tar
	expect 4 "${T4[@]}" --driver 535 image.tar
	found compat_driver:uncertain
	expect 1 check --gpu 'RTX 2080' --driver 535 image.tar
	mv root/etc/ld.so.conf.d/{,00-}cuda.conf
	save_image root
	expect 1 "${T4[@]}" --driver 590 image.tar
	found old_compat_driver:none
}

@test "NVIDIA_REQUIRE_CUDA is met by any of its alternatives" {
	local requirement='NVIDIA_REQUIRE_CUDA=cuda>=13.2 brand=tesla,driver>=580,driver<581'
	mkdir root && cp app root
	save_image root "$requirement"
	expect 0 "${T4[@]}" --driver 580 image.tar
	expect 0 check --gpu 'RTX 2080' --driver 595 image.tar
	expect 4 "${T4[@]}" --driver 590 image.tar
	expect 4 check --gpu 'RTX 2080' --driver 580 image.tar
	transcribe
	save_image root "$requirement" NVIDIA_DISABLE_REQUIRE=1
	expect 0 "${T4[@]}" --driver 590 image.tar
}

@test "what a file names for dlopen must be there" {
	make_venv
	# shellcheck disable=SC2153
	shared "$SITE/pk/libcudnn.so.8" text=libcudnn_ops_infer.so.8
	shared "$SITE/pk/_C.so" code=sm_75 text=libcublas.so.12 "$SITE/pk/libcudnn.so.8" "rpath=\$ORIGIN"
	expect 4 "${T4[@]}" --python env
	found 'missing_library:uncertain missing_library:uncertain'
	shared system/libcudnn_ops_infer.so.8
	shared system/libcublas.so.12
	LD_LIBRARY_PATH=$PWD/system expect 0 "${T4[@]}" --python env
}

@test "an older copy that displaces a package's own is no yes, and a newer one is" {
	make_venv
	shared "$SITE/pk/libcufft.so.11"
	mv "$SITE"/pk/libcufft.so.11{,.2.1} && ln -s libcufft.so.11.2.1 "$SITE/pk/libcufft.so.11"
	shared "$SITE/pk/_C.so" code=sm_75 "$SITE/pk/libcufft.so.11" "runpath=\$ORIGIN"
	for release in 0 3; do
		mkdir $release && cp "$SITE/pk/libcufft.so.11" $release/libcufft.so.11.$release.1
		ln -s libcufft.so.11.$release.1 $release/libcufft.so.11
	done
	LD_LIBRARY_PATH=$PWD/3 expect 0 "${T4[@]}" --python env
	LD_LIBRARY_PATH=$PWD/0 expect 4 check --gpu T4 --python env
	transcribe
}

@test "a program's plug-in is followed" {
	shared toolkit/libcudart.so.12
	shared llama/libggml-cuda.so code=sm_75 toolkit/libcudart.so.12
	shared llama/server program
	expect 1 "${T4[@]}" --follow llama/server
	found missing_library:none
	LD_LIBRARY_PATH=$PWD/toolkit expect 0 "${T4[@]}" --follow llama/server
}

@test "a function that is bound lazily is missed only when it is called" {
	shared full/libk.so code=sm_75 has=rare
	shared lib/libk.so code=sm_75
	shared lazy program calls=rare full/libk.so -Wl,-z,lazy "rpath=$PWD/lib"
	shared eager program calls=rare full/libk.so -Wl,-z,now "rpath=$PWD/lib"
	./lazy
	expect 4 "${T4[@]}" --follow lazy
	run -127 ./eager
	expect 1 "${T4[@]}" --follow eager
}

@test "a search that we do not model is named" {
	shared lib/libk.so code=sm_75
	shared user program lib/libk.so "rpath=$PWD/\$PLATFORM:$PWD/lib"
	expect 4 "${T4[@]}" --follow user
	found unknown_search:uncertain
}

@test "Triton's ptxas must suit the driver, and 3.3 has its own variable" {
	make_venv
	local nvidia=$SITE/triton/backends/nvidia
	shared "$SITE/pk/_C.so" code=sm_90+sm_103
	shared "$nvidia/bin/ptxas" program 'text=Cuda compilation tools, release 13.0, V13.0.1'
	shared "$nvidia/bin/ptxas-blackwell" program 'text=Cuda compilation tools, release 12.8, V12.8.1'
	echo 'f"TRITON_{binary.upper()}_PATH"' >"$nvidia/compiler.py"
	expect 0 check --gpu H100 --driver 580 --python env
	expect 4 check --gpu H100 --driver 570 --python env --json
	found new_compiler:uncertain
	TRITON_PTXAS_BLACKWELL_PATH=$nvidia/bin/ptxas expect 4 check --gpu 10.3 --python env
	run -0 env "TRITON_PTXAS-BLACKWELL_PATH=$nvidia/bin/ptxas" "$FATSCOPE" check --gpu 10.3 --python env
}

@test "in an image, a file goes by its installed name and not by its cache's" {
	local site=root/usr/lib/python3.11/site-packages cache=root/.cache/uv/archive-v0
	shared $site/nvidia/runtime/lib/libcudart.so.12
	shared $site/pk/_C.so code=sm_75 $site/nvidia/runtime/lib/libcudart.so.12 "rpath=\$ORIGIN/../nvidia/runtime/lib"
	mkdir -p $cache/{a,b} && cp -al $site/pk $cache/a && cp -al $site/nvidia $cache/b
	TAR_OPTIONS=--sort=name save_image root
	expect 0 "${T4[@]}" image.tar
	assert_json '.results[].path' "image.tar:${site#root/}/pk/_C.so"
	expect 0 "${T4[@]}" --root root
}

@test "an image's WorkingDir and a venv's base decide what is found" {
	local base=root/usr/local/lib/python3.12/site-packages own=root/venv/lib/python3.12/site-packages
	shared root/app/libcudart.so.12
	shared root/app/server program code=sm_75 root/app/libcudart.so.12
	shared $base/torch/lib/libtorch_cuda.so code=sm_75
	shared $own/ext/_C.so code=sm_75 $base/torch/lib/libtorch_cuda.so
	touch $base/torch/__init__.py $own/ext/__init__.py
	printf 'home = /usr/local/bin\ninclude-system-site-packages = true\n' >root/venv/pyvenv.cfg
	save_image root LD_LIBRARY_PATH=/none:
	expect 4 "${T4[@]}" image.tar
	jq '.config.WorkingDir = "/app"' 0123.json >new && mv new 0123.json
	tar -cf image.tar layer.tar 0123.json manifest.json
	expect 0 "${T4[@]}" image.tar
}

@test "a driver that is too old for the code hides that it is too old for a compiler" {
	make_venv
	shared "$SITE/pk/_C.so" code=sm_90+sm_103
	assemble fatbin "$SITE/pk/new.fatbin" compute_90,isa=9.0
	shared "$SITE/triton/backends/nvidia/bin/ptxas" program 'text=Cuda compilation tools, release 13.0, V13.0.1'
	run fatscope check --gpu H100 --driver 570 --strict --python env --json
	assert_json '[.causes[].kind, .environment[].kind] | join(" ")' 'driver new_compiler'
}
