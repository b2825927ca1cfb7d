#!/usr/bin/env bats
# URLs, requirements and their files as operands.

load helpers
load environments
load verdicts
load stacks
load index

setup() {
	index_setup
	release ext 1.0 sm_75 'base>=1'
	release base 1.0 sm_90
	WHEEL=$(basename wheels/ext-*)
}

# Several ranges, and an index that is far from the start.
make_large() {
	head -c 3000000 /dev/urandom >ext/ext/a.bin && cp "$FIXTURES/libdemo.so" ext/ext
	publish ext 1.0
}

@test "a remote file gives what the same file on disk does, however it is served" {
	make_large
	for command in summary list kernels size 'check --gpu 6.1 -v'; do
		# shellcheck disable=SC2086
		(cd wheels && fatscope $command --json "$WHEEL" >../wanted) || true
		for modes in json plain whole moved cut busy; do
			[ "$command" = kernels ] || [ $modes = json ] || [[ $modes = whole && $command != size ]] || continue
			use $modes
			# shellcheck disable=SC2086
			fatscope $command --json --no-cache ext==1.0 >got || true
			diff wanted got
		done
	done
	expect 0 summary --json "$FILES/$WHEEL?token=x"
	assert_json '.files[0].path' "$FILES/$WHEEL:ext/_C.so"
	cp "$FIXTURES/libdemo.so" wheels
	expect 0 diff --kernels "$FILES/libdemo.so" "$FIXTURES/libdemo.so"
}

@test "check judges the dependencies too, and the others only what is named" {
	expect 1 check --gpu 7.5 ext==1.0
	transcribe
	expect 0 check --gpu 7.5 --no-deps ext==1.0
	expect 0 --json 'ext >= 1'
	assert_json "$PATHS" "$WHEEL:ext/_C.so"
	release ext 2.0 sm_90
	expect 1 diff ext==1.0 ext==2.0
	expect 1 check --each --gpu 9.0 --json ext==1.0 ext==2.0
	assert_json '[.builds[] | "\(.name) \(.verdict)"] | join(",")' 'ext==1.0 none,ext==2.0 native'
}

@test "a stack from an index is held to the rules of an installed one" {
	make_torch 2.7.0 12.8 && publish torch 2.7.0
	make_extension odd code=sm_75 calls=_ZN3c105newerEv && publish odd 1.0 torch
	for _ in fetched cached; do
		caused none framework_symbol:odd --gpu 7.5 odd==1.0
	done
}

@test "each kind of requirements file gives the same stack" {
	printf '# Ours\r\n-r more.txt\r\n' | iconv -t UTF-16 >requirements.txt
	printf 'ext==1.0 \\\n  --hash=sha256:00 # pinned\nnone-such; sys_platform == "sunos"\n' >more.txt
	printf '[project]\nname = "a"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = ["ext"]\n' >pyproject.toml
	UV_DEFAULT_INDEX=$PIP_INDEX_URL uv lock -q --python "$PYTHON"
	uv export -q --frozen --no-emit-project -o pylock.toml >/dev/null
	for file in requirements.txt pyproject.toml uv.lock pylock.toml; do
		expect 1 check --gpu 7.5 --json -r $file
		assert_json '[.builds[].name] | join(",")' 'base 1.0,ext 1.0'
		expect 2 check --gpu 7.5 $file
		assert_contains "$stderr" 'put -r before it'
	done
}

@test "what has no wheel cannot be told, and is never built" {
	mkdir project && echo 'open("ran", "w")' >project/setup.py && tar -czf wheels/plain-1.0.tar.gz project
	printf 'base\nplain\n-e ./project\n' >requirements.txt
	expect 4 check --gpu 9.0 -r requirements.txt
	transcribe
	expect 4 plain==1.0
	printf '[project]\nname = "a"\ndynamic = ["version", "dependencies"]\n' >project/pyproject.toml
	expect 2 -r project/pyproject.toml
	[ ! -e project/ran ]
}

@test "a mistyped path is never looked up, and local work needs no uv" {
	for operand in other ext.whl ext-1.0 dist/ext==1.0 'ext=1.0'; do
		expect 2 "$operand"
		assert_contains "$stderr" 'No such file'
	done
	cp "$FIXTURES/libdemo.so" ext==1.0
	expect 0 ext==1.0
	assert_equal "$(fetched_bytes)" 0
	run -2 env PATH=/nowhere "$FATSCOPE" base==1.0
	assert_contains "$output" 'pip install uv'
}

@test "pip's configuration names the index" {
	mkdir -p home/.config/pip
	printf '[global]\nindex_url = http://%s/none/simple/x\n[install]\nindex-url =\n  %s\n' "$HOST" "$PIP_INDEX_URL" >home/.config/pip/pip.conf
	unset PIP_INDEX_URL PIP_CONFIG_FILE
	expect 0 ext==1.0
}

@test "a password goes to its own host alone, and is neither shown nor kept" {
	use password
	expect 2 "$FILES/$WHEEL"
	assert_contains "$stderr" 401
	expect 2 ext==1.0
	expect 0 --json "http://user:s3cret@$HOST/password/files/$WHEEL"
	assert_lacks "$output$stderr" s3cret
	: >requests
	expect 0 --index-url "http://user:s3cret@$HOST/password+abroad/simple" ext==1.0
	assert_equal "$(cut -d' ' -f3 requests | sort -u)" None
	expect 2 --index-url "http://user:s3cret@$HOST/password/simple" ext==9
	assert_lacks "$output$stderr" s3cret
	run -1 grep -r s3cret cache
}

@test "a transfer that keeps failing, or a wrong hash, is an error and no verdict" {
	make_large
	for modes in broken broken+whole forged stall; do
		use $modes
		PIP_TIMEOUT=1 expect 2 check --gpu 7.5 ext==1.0
		assert_lacks "$output" 'Yes:'
	done
	assert_contains "$stderr" 'nothing came for 1 s'
	[ ! -e cache/fatscope ]
	use plain
	expect 2 "$FILES/$WHEEL#sha256=$(printf '%064d' 0)"
	expect 2 "$FILES/absent.whl"
	transcribe
}

@test "certificates are verified" {
	openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=double -addext subjectAltName=IP:127.0.0.1 \
		-addext basicConstraints=CA:FALSE -keyout both.pem -out trusted.pem 2>/dev/null
	cat trusted.pem >>both.pem
	serve both.pem
	expect 2 "https://$HOST/plain/files/$WHEEL"
	assert_contains "$stderr" certificate
	SSL_CERT_FILE=trusted.pem expect 0 "https://$HOST/plain/files/$WHEEL"
	PIP_CERT=$PWD/trusted.pem expect 0 --index-url "https://$HOST/plain/simple" ext==1.0
	SSL_CERT_FILE=trusted.pem expect 2 "https://$HOST/abroad/files/$WHEEL"
	assert_contains "$stderr" 'less safe'
}

@test "a repeated question fetches no wheel, and a damaged entry is fetched again" {
	make_large
	fatscope check --gpu 6.1 -v ext==1.0 >first &
	fatscope check --gpu 6.1 -v ext==1.0 >second || true
	wait $! || true
	cmp first second && : >requests
	expect 1 check --gpu 6.1 -v ext==1.0
	assert_equal "$output" "$(cat first)"
	assert_equal "$(fetched_bytes)" 0
	for entry in cache/fatscope/*; do poke "$entry" 200 '\xff\x01'; done
	expect 1 check --gpu 6.1 -v ext==1.0
	assert_equal "$output" "$(cat first)"
	[ "$(fetched_bytes)" -gt 3000000 ]
}

@test "what the cache lacks is fetched" {
	expect 0 dump --headers ext==1.0
	local first=$output
	expect 0 dump --headers ext==1.0
	assert_equal "$output" "$first"
	use broken
	expect 2 dump --headers ext==1.0
}

@test "a lock that is not TOML is refused" {
	for text in '[{"a": 1}]' '[[ ' 'a = [{b = }]'; do
		echo "$text" >pylock.toml
		expect 2 check --gpu T4 -r pylock.toml
		assert_contains "$stderr" 'line 1'
	done
}
