# Container images answer as the file system that a container would see.
# shellcheck disable=SC2154
load helpers

setup() {
	common_setup
	mkdir -p 1/{opt/gone,opt/opaque,lib} 2/{opt/opaque,lib} 3/{opt,lists} tree/{opt/opaque,lib}
	for name in opt/{deleted,replaced,text,first}.so opt/{gone,opaque}/old.so lib/libk.so.1; do
		cp "$FIXTURES/libdemo.so" "1/$name"
	done
	ln 1/opt/first.so 1/opt/second.so
	touch 2/opt/.wh.{deleted.so,gone,first.so} 2/opt/opaque/.wh..wh..opq
	cp "$FIXTURES/libscale.so" 2/opt/opaque/new.so
	ln -s /lib/libk.so.1 2/lib/libk.so
	zip -qj 2/opt/x.whl "$FIXTURES/scale.dll"
	cp "$FIXTURES/libscale.so" 3/opt/replaced.so
	echo text >3/opt/text.so
	echo 'Package: x' | lz4 -q >3/lists/Packages.lz4
	cp 1/opt/second.so 2/opt/x.whl 3/opt/replaced.so tree/opt
	cp 2/opt/opaque/new.so tree/opt/opaque && cp 1/lib/libk.so.1 tree/lib
	for layer in 1 2 3; do tar --sort=name -C $layer -cf $layer.tar .; done
	tar -cf empty.tar -T /dev/null
}

# usage: docker_save OUTPUT LAYER...
docker_save() {
	jq -n '[{Config: "config.json", Layers: $ARGS.positional}]' --args "${@:2}" >manifest.json
	tar -cf "$1" 3.tar 1.tar empty.tar 2.tar manifest.json
}

# Stores standard input in the layout, and prints its descriptor.
blob() {
	file=$(mktemp -p .) && cat >"$file" && digest=$(sha256sum "$file" | cut -c-64)
	mv "$file" "oci/blobs/sha256/$digest"
	jq -n --arg type "$1" --arg digest "sha256:$digest" '{mediaType: $type, $digest}'
}

oci_layout() {
	mkdir -p oci/blobs/sha256 && echo '{"imageLayoutVersion": "1.0.0"}' >oci/oci-layout
	{
		for layer in 1 2 empty 3; do gzip <$layer.tar | blob layer.v1.tar+gzip; done |
			jq -s '{layers: .}' | blob manifest
		echo '{}' | blob in-toto+json | jq -s '{layers: .}' | blob manifest
		echo '{"digest": "sha256:not-pulled"}'
	} | jq -s '{manifests: .}' >list && blob index <list | jq -s '{manifests: .}' >oci/index.json
}

# usage: is_the_tree INPUT NAME
is_the_tree() {
	expect 0 list --json "$1"
	assert_equal "${output//"$2:"/tree/}" "$(fatscope list --json tree)"
}

@test "docker save: whiteouts, opaque folders, replaced files and hard links" {
	docker_save x.tar 1.tar 2.tar empty.tar 3.tar
	is_the_tree x.tar x.tar
	is_the_tree - '<stdin>' < <(gzip <x.tar)
	expect 0 extract -o out --arch sm_75 x.tar:opt/x.whl:scale.dll
	cmp out/*.cubin "$FIXTURES/scale.sm_75.cubin"
}

@test "an OCI layout, as a folder and as a tar" {
	oci_layout
	is_the_tree oci oci
	tar -C oci -cf x.tar .
	is_the_tree x.tar x.tar
	expect 0 kernels oci:opt/replaced.so
}

@test "members go by their paths in the container, by links there, and by their layers" {
	docker_save x.tar 1.tar 2.tar 3.tar
	for member in lib/libk.so opt/second.so 1.tar:opt/deleted.so; do
		expect 0 --json x.tar:$member
		assert_json "$PATHS" x.tar:$member
	done
	expect 2 x.tar:opt/deleted.so
	expect 3 x.tar:opt/text.so
	expect 0 --json --exclude opt --include '*.so' x.tar
	assert_json "$PATHS" x.tar:lib/libk.so
}

@test "a layer that is missing, or is no archive, is an error" {
	docker_save x.tar 1.tar 4.tar
	expect 2 x.tar
	assert_contains "$stderr" "layer 4.tar is missing"
	seq 999 >2.tar && docker_save x.tar 1.tar 2.tar
	expect 2 x.tar
	assert_contains "$stderr" "layer 2.tar is not a tar archive"
}

@test "of several images, each file is shown once, in the first that has it" {
	jq -n '[{Config: "c", RepoTags: ["new"], Layers: ["1.tar", "2.tar"]},
		{Config: "c", RepoTags: ["old"], Layers: ["1.tar"]}]' >manifest.json
	tar -cf x.tar manifest.json 1.tar 2.tar
	expect 0 --json --include deleted.so --include libk.so.1 x.tar
	assert_json "$PATHS" 'x.tar:new:lib/libk.so.1 x.tar:old:opt/deleted.so'
}

@test "another program's manifest.json changes nothing" {
	echo '{"name": "app", "Layers": ["1.tar"]}' >manifest.json
	tar -cf x.tar manifest.json 3.tar
	expect 0 --json x.tar
	assert_json "$PATHS" x.tar:3.tar:opt/replaced.so
}
