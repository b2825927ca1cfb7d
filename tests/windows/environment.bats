# check on a Windows Python, with real DLLs. Where a copy is chosen, wine's loader is the judge.
load helpers
load ../cli/libcuda_double

SITE=venv/Lib/site-packages
PYTHON_EXE=venv/Scripts/python.exe

setup() {
	common_setup
	unset CUDA_HOME CUDA_PATH PYTHONPATH
	make_windows_venv
	mkdir -p $SITE/ops && touch $SITE/ops/__init__.py
}

# usage: library PATH TARGET [DLL]... It has a cubin for the target, and imports from each DLL.
library() {
	local name=${1##*/} other source
	assemble fatbin code "$2"
	source="void in_${name%.*}(void) {}"
	source+='__asm__(".section .nv_fatb,\"dr\"; .balign 8; .incbin \"code\"; .text");'
	for other in "${@:3}"; do
		other=${other##*/}
		source+="void in_${other%.*}(void); void to_${other%.*}(void) { in_${other%.*}(); }"
	done
	mkdir -p "${1%/*}"
	x86_64-w64-mingw32-gcc-win32 -shared -s -o "$1" -x c - -x none "${@:3}" <<<"$source"
}

# Loads the module as Python would after `import torch`, and prints the runtime that it got.
load_module() {
	windows_python $PYTHON_EXE -c 'import _winapi, ctypes, os, sys
site = os.path.abspath(sys.argv[1])
if os.path.isdir(site + r"\torch\lib"):
    os.add_dll_directory(site + r"\torch\lib")
ctypes.CDLL(site + r"\ops\_C.pyd")
print(_winapi.GetModuleFileName(ctypes.WinDLL("cudart64_77")._handle))' $SITE
}

refused() {
	run -1 load_module
	assert_line 'Could not find module .*_C.pyd'
}

# usage: agrees FOLDER STEP. Ours and the loader's copy of the runtime are both that folder's.
agrees() {
	run -0 load_module
	assert_equal "$output" "$(on_drive "$1/cudart64_77.dll")"
	run --separate-stderr fatscope check --json --gpu 7.5 --python $PYTHON_EXE
	assert_json '.libraries[] | select(.name == "cudart64_77.dll") | "\(.path) \(.found_by)"' "Z:$PWD/$1/cudart64_77.dll $2"
}

@test "with no operands, check asks nvcuda.dll and the Python on PATH" {
	library $SITE/ops/_C.pyd sm_86
	use_libcuda_double 6.1 12.4
	WINEPATH=$(on_drive venv/Scripts) expect 1 check --json
	assert_json '"\(.gpus[0].gpu) \(.verdict) \(.driver_path)"' '6.1 none C:/windows/system32/nvcuda.dll'
	WINEPATH=$(on_drive venv/Scripts) expect 1 check
	assert_contains "$output" "Z:$PWD/$PYTHON_EXE"
	use_libcuda_double 8.6 12.4
	WINEPATH=$(on_drive venv/Scripts) expect 0 check
}

@test "a module's own folder comes first, then the one that torch adds, and PATH is not searched" {
	mkdir -p $SITE/torch && touch $SITE/torch/__init__.py
	library $SITE/torch/lib/torch_cpu.dll sm_75
	for folder in $SITE/ops $SITE/torch/lib toolkit/bin; do library "$folder/cudart64_77.dll" sm_75; done
	library $SITE/ops/_C.pyd sm_75 $SITE/torch/lib/torch_cpu.dll toolkit/bin/cudart64_77.dll
	WINEPATH=$(on_drive toolkit/bin)
	export WINEPATH
	agrees $SITE/ops beside
	rm $SITE/ops/cudart64_77.dll
	agrees $SITE/torch/lib torch
	rm $SITE/torch/lib/cudart64_77.dll
	refused
	expect 4 check --gpu 7.5 --python venv
	assert_contains "$output" os.add_dll_directory
}

@test "a DLL that is nowhere is named, as the loader refuses the module" {
	library gone/cudart64_77.dll sm_75
	library $SITE/ops/_C.pyd sm_75 gone/cudart64_77.dll
	refused
	expect 1 check --gpu 7.5 --python venv
	assert_contains "$output" '_C.pyd needs cudart64_77.dll'
}

@test "a program finds its DLLs on PATH, and the copy that wins is judged" {
	library new/curand64_77.dll sm_90
	library old/curand64_77.dll sm_75
	mkdir app
	x86_64-w64-mingw32-gcc-win32 -s -o app/server.exe -x c - -x none old/curand64_77.dll \
		<<<'void in_curand64_77(void); int main(void) { in_curand64_77(); }'
	WINEPATH="$(on_drive old);$(on_drive new)" expect 0 check --gpu 7.5 --follow 'app\server.exe'
	WINEPATH="$(on_drive new);$(on_drive old)" expect 1 check --gpu 7.5 --follow 'app\server.exe'
	assert_contains "$output" "Z:$PWD/new/curand64_77.dll"
}
