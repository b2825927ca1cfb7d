# Shared by the tests that only fatscope.exe takes. tests/windows/run sets the variables.
# shellcheck shell=bash

# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/../cli/helpers.bash"

# What STATUS_CONTROL_C_EXIT becomes on Linux.
export INTERRUPTED=58

# usage: on_drive PATH. The path as a Windows user writes it: Z:\tmp\x.
on_drive() {
	local path
	path=$(realpath -m "$1")
	echo "Z:${path//\//\\}"
}

windows_python() {
	set -o pipefail
	: | wine "$@" 2>&1 | tr -d '\r'
}

make_windows_venv() {
	windows_python "$WINDOWS_BUILD/python/python.exe" -m venv --without-pip venv
}
