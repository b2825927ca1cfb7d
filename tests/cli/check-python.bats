#!/usr/bin/env bats
# check --python: what an interpreter would import, found without running any of it.
# shellcheck disable=SC2154

load helpers

setup() {
	common_setup
	unset PYTHONPATH
	"$PYTHON" -m venv --without-pip venv
	SITE=$(echo "$PWD"/venv/lib/python3*/site-packages)
}

# usage: package FOLDER SITUATION. Importing the package would leave a mark.
package() {
	mkdir -p "$1/lib"
	echo "open('$PWD/ran', 'w')" >"$1/__init__.py"
	assemble elf "$1/lib/libkernels.so" ".nv_fatbin=$FIXTURES/situations/$2.fatbin"
}

@test "the first copy on the path wins, and the shadowed one is named" {
	package old/torch no-sm_35
	package "$SITE/torch" sm_35
	PYTHONPATH=$PWD/old expect 1 check --gpu 3.5 --python venv/bin/python
	transcribe
	PYTHONPATH=$PWD/old expect 1 check --json --gpu 3.5 --python venv/bin/python
	assert_json '.shadowed[] | .name' torch
	expect 0 check --gpu 3.5 --python venv/bin/python
}

@test "nothing from the environment runs" {
	package "$SITE/torch" sm_35
	mkdir extra
	for file in "$SITE/sitecustomize.py" extra/json.py extra/site.py ast.py; do
		cp "$SITE/torch/__init__.py" "$file"
	done
	echo 'import torch' >"$SITE/eager.pth"
	PYTHONPATH=$PWD/extra expect 0 check --gpu 3.5 --python venv/bin/python
	[ ! -e ran ]
	# The marks work: the interpreter itself does leave one.
	venv/bin/python -c pass
	[ -e ran ]
}

@test "editable installs are followed: a .pth folder, a finder's table, and a project folder" {
	package one/first sm_80
	package one/build/first sm_35
	echo "$PWD/one" >"$SITE/easy-install.pth"
	package two/src sm_80
	echo "MAPPING: dict[str, str] = {'second': '$PWD/two/src'}" >"$SITE/__editable___second_finder.py"
	package three/out sm_80
	mkdir "$SITE/third-1.0.dist-info"
	echo "{\"url\": \"file://$PWD/three\", \"dir_info\": {\"editable\": true}}" \
		>"$SITE/third-1.0.dist-info/direct_url.json"
	expect 0 check --json --gpu 8.0 --python venv
	assert_json "[.results[].path | ltrimstr(\"$PWD/\") | rtrimstr(\"/lib/libkernels.so\")] | sort" \
		'["one/first","three/out","two/src"]'
}

@test "every part of a namespace package counts" {
	package "$SITE/nvidia/a" sm_80
	package more/nvidia/b sm_35
	PYTHONPATH=$PWD/more expect 1 check --json --gpu 8.0 --python venv/bin/python
	assert_json '[([.results[].verdict] | sort), .shadowed]' '[["native","none"],[]]'
}

@test "a CPU-only copy that shadows a CUDA one is explained" {
	mkdir -p cpu/torch
	touch cpu/torch/__init__.py
	cp "$FIXTURES/cpu-only.so" cpu/torch
	package "$SITE/torch" sm_80
	PYTHONPATH=$PWD/cpu expect 3 check --gpu 8.0 --python venv/bin/python
	transcribe
}

@test "an environment without CUDA is not called a build" {
	expect 3 check --gpu 8.0 --python venv/bin/python
	transcribe
}

@test "a program that is not Python is an error" {
	expect 2 check --gpu 8.0 --python ./absent
	transcribe
	expect 2 check --gpu 8.0 --python false
	transcribe
}

@test "an editable extension module, and a compiled half beside its sources, are found" {
	mkdir -p project src/pkg "$SITE/pkg"
	assemble elf project/ext.abi3.so ".nv_fatbin=$FIXTURES/situations/sm_80.fatbin"
	echo "MAPPING = {'ext': '$PWD/project/ext'}" >"$SITE/__editable___ext_finder.py"
	touch src/pkg/__init__.py
	echo "$PWD/src" >"$SITE/pkg.pth"
	cp project/ext.abi3.so "$SITE/pkg/_core.so"
	expect 1 check --json --gpu 7.5 --python venv/bin/python
	assert_json '[[.results[].path | sub(".*/"; "")], .shadowed]' '[["ext.abi3.so","_core.so"],[]]'
}

@test "bare device code counts; an archive only in a folder that was named" {
	package "$SITE/pkg" sm_35
	zip -qj "$SITE/pkg/data.zip" "$FIXTURES/situations/sm_80.fatbin"
	expect 0 check --gpu 3.5 --python venv/bin/python
	transcribe
	mkdir named
	cp "$SITE/pkg/data.zip" named
	expect 1 check --gpu 3.5 --python venv/bin/python named
	cp "$FIXTURES/situations/sm_80.fatbin" "$SITE/pkg"
	expect 4 check --gpu 3.5 --python venv/bin/python
}

@test "a .pth line that adds a folder is understood, or else is reported" {
	package "$SITE/torch" sm_35
	package extra/other sm_80
	mkdir overlay && echo ../extra >overlay/more.pth
	for line in "import site; site.addsitedir('$PWD/overlay')" \
		"import site; site.addsitedir(__import__('os').fsdecode(b'$PWD/overlay'))" \
		"import sys; sys.path.insert(0, r\"$PWD/extra\")"; do
		printf '\xef\xbb\xbf%s\r\n' "$line" >"$SITE/more.pth"
		expect 1 check --gpu 3.5 --python venv/bin/python
	done
	echo 'import os, site; site.addsitedir(os.environ["MORE"])' >"$SITE/more.pth"
	expect 4 check --gpu 3.5 --python venv/bin/python
	transcribe
	echo 'import helper' >"$SITE/more.pth"
	echo 'import sys; sys.path.append(find())' >"$SITE/helper.py"
	expect 4 check --gpu 3.5 --python venv/bin/python
	transcribe
}

@test "an environment that is named as a plain path gets a hint" {
	package "$SITE/torch" sm_35
	expect 0 check --gpu 3.5 venv
	transcribe
	expect 0 check --gpu 3.5 "$SITE"
	assert_lacks "$stderr" --python
}

@test "--exclude takes a package's name" {
	package "$SITE/torch" sm_35
	package "$SITE/other" sm_80
	expect 1 check --gpu 3.5 --python venv/bin/python
	expect 0 check --gpu 3.5 --python venv/bin/python --exclude other
}

@test "pkgutil.extend_path and PYTHONHOME bring in their folders" {
	package "$SITE/space/one" sm_35
	package extra/space/two sm_80
	echo '__path__ = __import__("pkgutil").extend_path(__path__, __name__)' |
		tee extra/space/__init__.py >"$SITE/space/__init__.py"
	echo "$PWD/extra" >"$SITE/more.pth"
	expect 1 check --gpu 3.5 --python venv/bin/python
	site=$("$PYTHON" -c 'import site, sys; print(site.getsitepackages(sys.argv[1:])[-1])' "$PWD/home")
	package "$site/torch" sm_80
	PYTHONHOME=$PWD/home expect 1 check --gpu 3.5 --python "$PYTHON"
}

@test "another Python's modules and a shadowed package's .libs do not count" {
	package "$SITE/cv2" sm_35
	assemble elf "$SITE/cv2/_ops.cpython-35m-x86_64-linux-gnu.so" ".nv_fatbin=$FIXTURES/situations/sm_80.fatbin"
	expect 0 check --gpu 3.5 --python venv/bin/python
	transcribe
	package "$SITE/opencv_python.libs" sm_80
	mkdir "$SITE/opencv_python-4.0.dist-info" && echo 'cv2/__init__.py,,' >"$SITE/opencv_python-4.0.dist-info/RECORD"
	expect 1 check --gpu 3.5 --python venv/bin/python
	package extra/cv2 sm_35
	PYTHONPATH=$PWD/extra expect 0 check --gpu 3.5 --python venv/bin/python
}

@test "a package's IR for compilers is an exception, and no doubt" {
	package "$SITE/nccl" sm_35
	printf '\xed\x43\x4e\x7f%060d' 0 >"$SITE/nccl/lib/device.ltoir"
	expect 0 check --json --gpu 3.5 --python venv/bin/python
	assert_json '.exceptions[].kind' compiler_input
}

@test "records of editable installs that are oddly written or cut short are read or named" {
	package "$SITE/torch" sm_35
	package project/other sm_80
	printf 'MAPPING = {\n    "other": "%s",\n}\n' "$PWD/project/other" >"$SITE/__editable___o_finder.py"
	expect 1 check --gpu 3.5 --python venv/bin/python
	rm "$SITE/__editable___o_finder.py"
	mkdir "$SITE/o-1.dist-info" && echo '{"dir_info": {"editable": tr' >"$SITE/o-1.dist-info/direct_url.json"
	expect 4 check --gpu 3.5 --python venv/bin/python
	transcribe
	rm -r "$SITE/o-1.dist-info"
	echo "import sys as s; s.path.insert(0, '$PWD/project')" >"$SITE/alias.pth"
	expect 4 check --gpu 3.5 --python venv/bin/python
}
