# Small environments, of real shared libraries that the real dynamic linker can load.
# shellcheck shell=bash disable=SC2034

# Makes env/, and sets $SITE.
make_venv() {
	unset PYTHONPATH PYTHONHOME LD_LIBRARY_PATH CUDA_HOME CUDA_PATH
	"$PYTHON" -m venv --without-pip env
	SITE=$(echo "$PWD"/env/lib/python3*/site-packages)
}

# usage: shared PATH [WORD]...
# A word is code=sm_75+sm_90, has=SYMBOL, calls=SYMBOL, text=STRING, rpath=LIST, runpath=LIST, program,
# or an argument for the linker.
shared() {
	local path=$1 word source='' flags=(-shared "-Wl,-soname,${1##*/}") inputs=()
	shift
	for word; do
		case $word in
		code=*)
			word=${word//+/ }
			assemble fatbin "$BATS_TEST_TMPDIR/code" "${word#*=}"
			source+="__asm__(\".section .nv_fatbin,\\\"a\\\"; .balign 8; .incbin \\\"$BATS_TEST_TMPDIR/code\\\"; .text\");"
			;;
		has=*) source+="void ${word#*=}(void) {}" ;;
		calls=*) source+="void ${word#*=}(void); static __attribute__((used)) void to_${word#*=}(void) { ${word#*=}(); }" ;;
		text=*) source+="const char text[] = \"${word#*=}\";" ;;
		rpath=*) inputs+=("-Wl,--disable-new-dtags,-rpath,${word#*=}") ;;
		runpath=*) inputs+=("-Wl,--enable-new-dtags,-rpath,${word#*=}") ;;
		program) flags=() source+='int main(void) { return 0; }' ;;
		*) inputs+=("$word") ;;
		esac
	done
	mkdir -p "$(dirname "$path")"
	cc -w -fPIC -o "$path" "${flags[@]}" -x c - -x none -Wl,--no-as-needed "${inputs[@]}" <<<"$source"
}

dll() {
	mkdir -p "$(dirname "$1")"
	"$PYTHON" -S "$ROOT/tests/tools/linked_dll.py" "$@"
}

# usage: found KINDS. The findings of the last JSON, each as KIND:EFFECT.
found() {
	assert_json '[.environment[] | "\(.kind):\(.effect)"] | join(" ")' "$1"
}

# usage: save_image FOLDER [NAME=VALUE]... Writes image.tar as `docker save` would.
save_image() {
	tar -C "$1" -cf layer.tar .
	jq -n '{config: {Env: $ARGS.positional}}' --args "${@:2}" >0123.json
	echo '[{"Config": "0123.json", "Layers": ["layer.tar"]}]' >manifest.json
	tar -cf image.tar layer.tar 0123.json manifest.json
}
