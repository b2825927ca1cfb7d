# A machine that gets in the way. Each case gives a clear message, and leaves nothing behind.
# shellcheck disable=SC2154
load helpers
load hostile

setup() {
	common_setup
	mkdir scratch
	export TMPDIR=$PWD/scratch
}

assert_empty() {
	assert_equal "$(find "$@" -mindepth 1)" ""
}

# A limit on the size of files, in KiB, stands in for a disk that fills up in mid-file.
with_room_for() (
	ulimit -f "$1"
	exec "$FATSCOPE" "${@:2}"
)

# Root may read anything, unless it gives that power up.
unprivileged() {
	if [ "$(id -u)" = 0 ]; then
		setpriv --bounding-set=-dac_override,-dac_read_search --inh-caps=-all "$@"
	else
		"$@"
	fi
}

require_permissions() {
	touch closed && chmod 0 closed
	unprivileged test ! -r closed || skip "permissions cannot be made to apply here"
}

# More code than is kept in memory, so that a pipe's goes to a temporary file.
large_fatbin() {
	assemble fatbin large '3000* sm_75'
}

@test "a full standard output" {
	for format in text json markdown; do
		run -2 bash -c '"$@" >/dev/full' - "$FATSCOPE" list --format $format "$FIXTURES/libdemo.so"
		assert_contains "$output" "cannot write the output: No space left on device"
	done
}

@test "a disk that fills up during extract" {
	run -2 with_room_for 1 extract -o out "$FIXTURES/large-zstd.fatbin"
	assert_line 'out/large-zstd.*cubin: cannot write: File too large'
	assert_empty out
}

@test "a disk that fills up during snapshot keeps the old one" {
	mkdir out
	expect 0 snapshot -o out/saved "$FIXTURES/scale.ptx"
	cp out/saved before
	run -2 with_room_for 1 snapshot --kernels -o out/saved "$FIXTURES/libdemo.so"
	assert_contains "$output" "cannot write"
	cmp before out/saved
	assert_equal "$(ls -A out)" saved
}

@test "a disk that fills up under the temporary folder" {
	large_fatbin
	run -2 with_room_for 64 extract -o out - <large
	assert_contains "$output" "cannot write a temporary file in $TMPDIR"
	assert_empty scratch
}

@test "a temporary folder that is missing matters only when it is needed" {
	large_fatbin
	rmdir scratch
	TMPDIR=$PWD/scratch run -2 "$FATSCOPE" extract -o out - <large
	assert_contains "$output" "TMPDIR chooses the folder"
	run -0 "$FATSCOPE" list - <large
}

@test "without a temporary folder, size only goes without its advice" {
	assemble fatbin code '2000* sm_80' && assemble elf large.so .nv_fatbin=code
	tar -czf large.tgz large.so
	TMPDIR=$PWD/absent expect 0 size large.tgz
	assert_contains "$stderr" 'compressing it was not tried'
}

@test "a temporary folder that cannot be written" {
	require_permissions
	large_fatbin
	chmod 500 scratch
	run -2 unprivileged "$FATSCOPE" extract -o out - <large
	assert_line 'TMPDIR chooses the folder.*Permission denied'
}

@test "an unreadable file or folder in a folder" {
	require_permissions
	mkdir -p build/private
	cp "$FIXTURES"/{libscale.so,scale.o} build
	chmod 0 build/scale.o build/private
	run -2 unprivileged "$FATSCOPE" verify --arch 7.5 build
	assert_contains "$output" "build/scale.o: cannot open: Permission denied"
	assert_contains "$output" "build/private: cannot list: Permission denied"
	assert_contains "$output" libscale.so
	run -0 unprivileged "$FATSCOPE" verify --arch 7.5 --exclude scale.o --exclude private build
	chmod 700 build/private
}

@test "an unreadable folder on Python's path is named, and passed over as Python would" {
	require_permissions
	"$PYTHON" -m venv --without-pip venv
	mkdir -p private open/pkg && cp "$FIXTURES/libscale.so" open/pkg
	chmod 0 private
	PYTHONPATH=private:open run -0 unprivileged "$FATSCOPE" check -v --gpu 7.5 --python venv
	assert_contains "$output" "private is on Python's path, but this user cannot read it"
	chmod 700 private && chmod 0 open/pkg
	PYTHONPATH=open run -2 unprivileged "$FATSCOPE" check --gpu 7.5 --python venv
	assert_contains "$output" "open/pkg: cannot list: Permission denied"
	chmod 700 open/pkg
}

@test "a file that shrinks between the scan and the decoding" {
	cp "$FIXTURES/libdemo.so" . && mkfifo gate
	# The gate is opened after the library is scanned.
	{ truncate -s 5000 libdemo.so && cat "$FIXTURES/scale.ptx"; } >gate 3>&- &
	expect 2 extract -j1 -o out libdemo.so gate
	assert_contains "$stderr" "libdemo.so: the file changed while it was read"
	assert_equal "$(ls -A out)" gate.1.compute_75.ptx
}

@test "a file that shrinks in mid-read" {
	assemble fatbin growing '20000* compute_75'
	# The output is more than a pipe holds, so the reading waits for us.
	"$FATSCOPE" cuobjdump -ptx growing 2>errors | { head -c 1 && : >growing && cat; } >/dev/null
	assert_equal "${PIPESTATUS[0]}" 1 # cuobjdump's status for any failure
	assert_contains "$(cat errors)" "the file shrank while it was read"
}

# Waits for the last background job.
assert_ended_by() {
	local status=0
	wait $! || status=$?
	assert_equal $status $((128 + $(kill -l "$1")))
	assert_contains "$(cat errors)" "fatscope: interrupted"
}

@test "Ctrl-C while a pipe is being read" {
	large_fatbin
	mkfifo pipe
	env --default-signal=INT "$FATSCOPE" extract -o out pipe 2>errors 3>&- &
	{ cat large && kill -s INT $!; } >pipe
	assert_ended_by INT
	assert_empty scratch
	[ ! -e out ]
}

@test "Ctrl-C or a kill during extract leaves only whole files" {
	hostile many-containers input
	for signal in INT TERM; do
		env --default-signal=INT "$FATSCOPE" extract -j4 -o $signal input 2>errors 3>&- &
		while [ ! -e $signal/input.9.compute_75.ptx ] && kill -0 $!; do sleep 0.01; done
		kill -s $signal $!
		assert_ended_by $signal
		assert_equal "$(find $signal -name '.*')" ""
		assert_equal "$(find $signal -type f -printf '%s\n' | sort -u | wc -l)" 1
	done
}
