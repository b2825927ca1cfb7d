# An index on loopback, with the real uv. Nothing else can be reached.
# shellcheck shell=bash disable=SC2034

# usage: serve [CERTIFICATE]. Serves wheels/, and sets $HOST.
# shellcheck disable=SC2119,SC2120
serve() {
	local port
	mkdir -p wheels && : >requests && mkfifo port
	"$PYTHON" "$ROOT/tests/tools/index_double.py" wheels requests "$@" >port 3>&- &
	echo $! >>"$BATS_TEST_TMPDIR/servers"
	# shellcheck disable=SC2094
	read -r port <port
	rm port
	HOST=127.0.0.1:$port
}

index_setup() {
	common_setup
	unset "${!PIP_@}" "${!UV_@}" SSL_CERT_FILE REQUESTS_CA_BUNDLE CURL_CA_BUNDLE VIRTUAL_ENV XDG_CONFIG_HOME
	export HOME=$PWD/home XDG_CACHE_HOME=$PWD/cache PATH=$ROOT/build/uv/bin:$PATH FATSCOPE_PYTHON=$PYTHON
	# Any other host leads to a port where nothing listens.
	export ALL_PROXY=http://127.0.0.1:1 NO_PROXY=127.0.0.1,localhost PIP_CONFIG_FILE=/dev/null
	unset http_proxy https_proxy HTTP_PROXY HTTPS_PROXY no_proxy
	# shellcheck disable=SC2119
	serve
	use json
}

# usage: use MODES. Makes it pip's index, and sets $FILES.
use() {
	export PIP_INDEX_URL=http://$HOST/$1/simple
	FILES=http://$HOST/$1/files
	: >requests
}

# usage: release NAME VERSION TARGETS [REQUIREMENT]...
release() {
	rm -rf "$1" && package "$1/$1"
	assemble fatbin code "$3" && assemble elf "$1/$1/_C.so" .nv_fatbin=code
	publish "$1" "$2" "${@:4}"
}

fetched_bytes() {
	awk -v name="${1-}" 'index($1, name) == 1 { sum += $2 } END { print sum + 0 }' requests
}
