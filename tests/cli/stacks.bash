# Stand-ins for frameworks and their extensions. Each is made in a folder of its name.
# shellcheck shell=bash disable=SC2016

distribution() {
	"$PYTHON" -S "$ROOT/tests/tools/distribution.py" "$@"
}

# usage: put NAME VERSION [REQUIREMENT]... Installs the folder NAME in $SITE, in place of any other release.
put() {
	rm -rf "$SITE/${1//-/_}"-*.dist-info
	distribution install "$SITE" "$1" "$@"
}

# usage: publish NAME VERSION [REQUIREMENT]... Makes a wheel of the folder NAME, in wheels/.
publish() {
	distribution wheel wheels "$1" "$@"
}

# usage: make_torch VERSION CUDA [TARGETS [WORD]...]. CUDA is "none" for a build for the CPU.
make_torch() {
	rm -rf torch && package torch/torch
	shared torch/torch/lib/libc10.so has=_ZN3c105checkEv "${@:4}"
	if [ "$2" = none ]; then
		printf "__version__ = '%s+cpu'\ncuda: Optional[str] = None\n" "$1" >torch/torch/version.py
	else
		printf "__version__ = '%s+cu%s'\ncuda: Optional[str] = '%s'\n" "$1" "${2/./}" "$2" >torch/torch/version.py
		shared torch/torch/lib/libtorch_cuda.so "code=${3:-sm_75}" torch/torch/lib/libc10.so 'rpath=$ORIGIN'
	fi
}

# usage: make_extension NAME [WORD]... Its module links torch, and takes the words of `shared`.
make_extension() {
	rm -rf "$1" && package "$1/${1//-/_}"
	shared "$1/${1//-/_}/_C.so" torch/torch/lib/libc10.so "${@:2}"
}

# usage: caused VERDICT CAUSES ARGUMENT... The causes of check's answer, each as KIND:PACKAGE.
caused() {
	verdict "$1" "${@:3}"
	assert_json '[.causes[] | "\(.kind):\(.package)"] | join(" ")' "$2"
}
