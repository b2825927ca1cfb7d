#!/usr/bin/env bats
# Which build to install: --each, causes and cures, stubs, and the gate on lost GPUs.
# shellcheck disable=SC2154

load helpers
load verdicts

# usage: wheel NAME CONTAINER...
wheel() {
	library "made/$1/demo/_C.so" "${@:2}"
	(cd "made/$1" && zip -qr "../../$1-py3-none-any.whl" demo)
}

@test "--each has a row for each of several paths, with a reason for each no" {
	wheel demo-1.0 'sm_60 sm_80'
	wheel demo-2.0 'sm_80 compute_80'
	expect 1 check --each --gpu 6.1,9.0 demo-*.whl "$FIXTURES/cpu-only.so"
	transcribe
	verdict none --each --gpu 6.1 demo-*.whl
	assert_json '[.builds[] | .gpu, .verdict]' '["6.1","native","6.1","none"]'
	expect 1 check --each --gpu 6.1 demo-*.whl
	transcribe
	expect 0 check --each --gpu all demo-*.whl
	transcribe
}

@test "--each reads a folder of snapshots or wheels, an environment, and a software tree" {
	wheel demo-1.0 sm_60
	wheel demo-2.0 sm_80
	mkdir saved wheels
	for version in 1.0 2.0; do
		fatscope snapshot -o saved/$version.snapshot demo-$version-*.whl
	done
	mv demo-*.whl wheels
	verdict none --each --gpu 6.1 saved
	assert_json '[.builds[] | .name, .verdict]' '["saved/1.0.snapshot","native","saved/2.0.snapshot","none"]'
	verdict none --each --gpu 6.1 wheels
	assert_json '[.builds[].name | test("^wheels/demo-.*whl$")]' '[true,true]'
	library tree/a/1.0/one.so sm_60
	library tree/a/1.0/two.so sm_80
	library tree/b/2.0/one.so sm_60
	verdict none --each --gpu 6.1 tree/*/*
	assert_json '[.builds[] | .name, .verdict]' '["tree/a/1.0","none","tree/b/2.0","native"]'
	mkdir site-packages
	cp -r made/demo-1.0/demo site-packages/old
	cp -r made/demo-2.0/demo site-packages/new
	verdict none --each --gpu 6.1 site-packages
	assert_json '[.builds[] | .name, .verdict]' '["new","none","old","native"]'
}

@test "each different cause gets its own Why, and files with the same cause share one" {
	library x/new.so sm_90
	library x/newer.so sm_100
	library x/old.so sm_70
	library x/ptx.so compute_80,isa=9.0
	expect 1 check --gpu 8.6 --driver 550 x
	transcribe
	verdict none --gpu 8.6 --driver 550 x
	assert_json '[.causes[].kind] | sort' '["driver","no_code","no_code"]'
}

@test "the cure fits the package and the driver" {
	assemble fatbin code sm_100a
	assemble elf plain.so .nv_fatbin=code
	assemble elf extension.so --needed libc10.so .nv_fatbin=code
	verdict none --gpu 10.3 plain.so
	assert_json '.results[0].cure | [test("TORCH"), test("CMAKE"), test("10\\.0f")]' '[false,true,true]'
	verdict none --gpu 10.3 extension.so
	assert_json '.results[0].cure | [test("TORCH_CUDA_ARCH_LIST=\"10.3\""), test("10\\.0f")]' '[true,false]'
	verdict none --gpu 6.1 plain.so
	assert_contains "$output" 'a build for CUDA 12.9 or older that has sm_61'
	verdict none --gpu 8.6 --driver 470 plain.so
	assert_contains "$output" 'a build for CUDA 11.8 or older that has sm_86'
	verdict none --gpu 8.6 --driver 535 "$FIXTURES/lz4.fatbin"
	assert_json '.results[0].cure' \
		'Install driver 580 or newer. Or keep this one, and install a build for CUDA 12.9 or older that has sm_86 or sm_80.'
	assemble fatbin kepler compute_35,isa=8.0
	verdict none --gpu 3.5 kepler
	assert_json '.results[0].cure | [test("driver|PTX"), test("CUDA 11.8 or older that has sm_35")]' '[false,true]'
}

@test "--kernels notes the kernels that only return or trap, and leaves the verdict alone" {
	local stubs=$FIXTURES/stubs/stubs.fatbin
	local found='[.stubs[] | "\(.kernel) \(.sign) \(.real_target)"] | sort | join(", ")'
	verdict native --kernels --gpu 8.6 "$stubs"
	assert_json "$found" 'dwindles sliver sm_90a, returns returns sm_90a, traps traps sm_90a'
	verdict jit --kernels --gpu 12.0 "$stubs"
	assert_json "$found" 'returns returns sm_90a, traps traps sm_90a'
	verdict native --kernels --gpu 9.0 "$stubs"
	assert_json .stubs '[]'
	assemble fatbin sound.fatbin sm_80
	expect 0 check --each --kernels --gpu 8.6 sound.fatbin "$stubs"
	transcribe
	expect 0 check --kernels --gpu 8.6 "$stubs"
	transcribe
	expect 0 check --gpu 8.6 "$stubs"
	assert_lacks "$output" Stubs
	fatscope snapshot --kernels -o saved "$stubs"
	expect 0 check --kernels --gpu 8.6 saved
	transcribe
}

@test "a GPU is lost when code stops loading on it, whatever the verdict was" {
	assemble fatbin partial '2* sm_75 sm_80' sm_80
	assemble fatbin none '3* sm_80'
	assemble fatbin worse 'sm_75 sm_80' '2* sm_80'
	for after in none worse; do
		expect 1 diff --json --fail-on lost-gpu partial $after
		assert_json .gpus.lost '["7.5"]'
	done
	expect 0 size --json --drop sm_75 partial
	assert_json .drop.gpus.lost '["7.5"]'
}

@test "every file that loses a GPU is named, not only the first" {
	mkdir old new
	for name in a b c d; do
		assemble fatbin "old/$name" '2* sm_80 sm_90' 'sm_80 sm_90a'
		assemble fatbin "new/$name" '2* sm_80 sm_90' sm_90a
	done
	expect 1 diff --json --fail-on lost-gpu old new
	assert_json .lost_in '["new/a","new/b","new/c","new/d"]'
	expect 0 size --drop sm_90a new
	assert_contains "$output" 'new/a, new/b, new/c and 1 more'
}

@test "excused code can lose a GPU too; new code for other GPUs loses none" {
	assemble fatbin plain '2* sm_80 sm_90'
	assemble fatbin with_hopper '2* sm_80 sm_90' sm_90a
	assemble fatbin with_both '2* sm_80 sm_90' 'sm_80 sm_90a'
	expect 0 diff --fail-on lost-gpu plain with_hopper
	expect 1 diff --json --fail-on lost-gpu with_both with_hopper
	assert_json '[.gpus.lost, .lost_in]' '[["8.0","8.6","8.9"],["with_hopper"]]'
	expect 1 diff --json --fail-on lost-gpu with_hopper plain
	assert_json .gpus.lost '["9.0"]'
	expect 0 size --json --drop sm_90a with_hopper
	assert_json .drop.gpus.lost '["9.0"]'
}

@test "--optional keeps a library out of the gate" {
	library a/main.so sm_75
	library a/extra.so 'sm_75 sm_80'
	library b/main.so sm_75
	library b/extra.so sm_80
	expect 1 diff --fail-on lost-gpu a b
	expect 0 diff --fail-on lost-gpu --optional extra.so a b
}

@test "diff reports each GPU's oldest driver, and --driver makes a raised one a loss" {
	assemble fatbin old 'sm_80 compute_80,isa=8.2'
	assemble fatbin new 'sm_80 compute_80,isa=8.7'
	expect 1 diff --json --fail-on driver-floor old new
	assert_json '[.gpus.lost, (.drivers[] | select(.gpu == "9.0") | .before, .after)]' '[[],535,570]'
	expect 1 diff old new
	assert_line 'Oldest driver: +from 535 to 570 on 8.7 9.0$'
	expect 1 diff --json --driver 550 --fail-on lost-gpu old new
	assert_json .gpus.lost '["8.7","9.0"]'
	expect 0 diff --driver 570 --fail-on lost-gpu old new
}

@test "an answer from a snapshot of version 1 says what it lacks" {
	expect 1 check --gpu 6.1 "$FIXTURES/version-1.snapshot"
	transcribe
	fatscope snapshot -o again "$FIXTURES/version-1.snapshot"
	expect 1 check --gpu 6.1 again
	transcribe
}

@test "-v shows the role of each file and container, with the reason" {
	package pkg
	library pkg/_C.so '2* sm_80' sm_90a
	library pkg/libs/libside.so sm_80
	expect 0 check -v --gpu 8.6 pkg
	assert_line "^_C.so: main code \(the package's own module"
	assert_line '^libs/libside.so: side file \(nothing shows that the main code links it\)'
	assert_line '^  excused: built for particular GPUs alone'
	assert_line '^ +2  1-2 +\.nv_fatbin +sm_80$'
}

@test "JSON gives each problem's kind and offset" {
	head -c 3000 "$FIXTURES/plain.fatbin" >cut.fatbin
	expect 2 list --json cut.fatbin absent
	assert_json '[.problem_details[] | [.path, .kind, (.offset | type)]] | unique' \
		'[["absent","io","null"],["cut.fatbin","damaged","number"]]'
}

# usage: requiring NAME LINE... A wheel with those lines in its METADATA, as Windows would end them.
requiring() {
	mkdir -p "made/$1/$1.dist-info"
	printf '%s\r\n' 'Name: demo' "${@:2}" >"made/$1/$1.dist-info/METADATA"
	wheel "$1" 'sm_80 compute_80'
	(cd "made/$1" && zip -qr "../../$1-py3-none-any.whl" "$1.dist-info")
}

@test "a wheel's row names the framework that it requires, also from a snapshot" {
	requiring demo-1 'Requires-Dist: numpy' 'Requires-Dist: torch (==2.3.1)'
	requiring demo-2 'requires-dist: Torch ==2.8.0 ; os_name == "posix"' 'Requires-Dist: jax[cuda12]>=0.4'
	requiring demo-3 'Requires-Dist: torchvision' 'Requires-Dist: torch; extra == "all"' '' 'Requires-Dist: torch'
	expect 0 check --each --gpu 8.0 --json demo-*.whl
	assert_json '[.builds[].requires]' \
		'["torch==2.3.1","Torch==2.8.0 if os_name == \"posix\"; jax[cuda12]>=0.4",null]'
	expect 0 check --each --gpu 8.0 demo-*.whl
	transcribe
	fatscope snapshot -o saved demo-1-*.whl
	for input in demo-1-*.whl saved; do
		expect 0 check --gpu 8.0 "$input"
		transcribe
	done
	expect 1 check --gpu 7.0 saved
	assert_lacks "$output" Next:
	expect 0 check --gpu 8.0 demo-3-*.whl
	assert_lacks "$output" Next:
}

@test "a pinned torch that lacks the GPU is named, and leaves the verdict alone" {
	requiring demo-1 'Requires-Dist: torch==2.7.1'
	requiring demo-2 'Requires-Dist: torch==2.8.0'
	requiring demo-3 'Requires-Dist: torch==2.7.1+cu128'
	requiring demo-4 'Requires-Dist: torch>=2.1'
	expect 0 check --each --gpu 12.0 --json demo-*.whl
	assert_json '[.builds[].requires_lacks_gpu]' '[true,false,false,false]'
	expect 1 check --each --gpu 6.1 --json demo-*.whl
	assert_json '[.builds[].requires_lacks_gpu]' '[false,true,false,false]'
	expect 0 check --each --gpu 12.0 --gpu 8.0 demo-*.whl
	transcribe
	expect 0 check --gpu 12.0 demo-1-*.whl
	transcribe
}

@test "a requirement is only text" {
	requiring demo-1 $'Requires-Dist: torch==1\e[2J'
	for flag in --each -v; do
		expect 0 check "$flag" --gpu 8.0 demo-1-*.whl
		transcribe
		assert_lacks "$output" $'\e'
	done
}

@test "a GPU that is gained by removing a file says so" {
	library made/demo-1/demo/_flash.so sm_80
	wheel demo-1 'sm_70 sm_80'
	wheel demo-2 'sm_70 sm_80 sm_90'
	expect 1 diff demo-1-*.whl demo-2-*.whl
	assert_line 'GPUs gained: .*Volta \(7.0.*Hopper \(9.0\), some only by removing code that failed there: demo/_flash.so$'
	wheel demo-4 'sm_70 sm_80'
	expect 1 diff demo-1-*.whl demo-4-*.whl
	assert_line 'GPUs gained: .*Turing \(7.5\), only by removing'
	expect 1 diff --json demo-1-*.whl demo-2-*.whl
	assert_json .gained_without '["demo-1-py3-none-any.whl:demo/_flash.so"]'
	# A new target explains the gain by itself.
	library made/demo-3/demo/_flash.so sm_80
	wheel demo-3 sm_80
	expect 1 diff --json demo-3-*.whl demo-2-*.whl
	assert_json '[.gpus.gained[0], .gained_without]' '["7.0",[]]'
}

@test "where PyTorch has dropped a GPU, the cure names a release that has it" {
	local release='.causes[0].command // "" | [scan("torch==[0-9.]+")] | join("")'
	library libtorch_cuda.so 'sm_75 sm_80'
	library other.so 'sm_75 sm_80'
	for row in '3.7 torch==2.0.1' '6.1 torch==2.7.1' '7.0 torch==2.10.0' '3.5 '; do
		verdict none --gpu "${row% *}" libtorch_cuda.so
		assert_json "$release" "${row#* }"
	done
	verdict none --gpu 6.1 --driver 470 libtorch_cuda.so
	assert_json "$release" torch==2.0.1
	verdict none --gpu 6.1 other.so
	assert_json "$release" ''
}

@test "the tally says how many excused rows it leaves out" {
	library site/a/_C.so sm_80
	library site/b/_C.so sm_90
	package site/a && package site/b
	expect 0 check --each --gpu 8.0 --optional 'b/*' site
	transcribe
}
