# Good and faulty PTX, and the probe.
# shellcheck shell=sh

test_ptx() {
	ask_jit tests/gpu/good.ptx
	judge 'good PTX loads with both its kernels, and the probe runs' 0 \
		results '"status": "loaded".*"kernels": 2,' probes '"status": "ran"'

	ask_jit --cache tests/gpu/good.ptx
	judge 'good PTX loads with the cache on' 0 results '"status": "loaded"'

	ask_jit tests/gpu/broken.ptx
	judge 'broken PTX fails, with a log' 1 results '"failed", "cause": "invalid_ptx".*"log": "[^"]'

	ask_jit tests/gpu/new-isa.ptx
	judge 'too new an ISA fails' 1 results '"failed", "cause": "isa_too_new"'

	ask_jit tests/gpu/new-target.ptx
	judge 'too new a target is skipped' 1 results '"skipped", "cause": "other_gpu"'

	ask_jit --containers tests/gpu/new-target.ptx
	judge 'the driver refuses too new a target' 1 results '"status": "failed".*"agrees": true'

	ask_jit tests/gpu/unresolved.ptx
	judge 'an unresolved extern needs linking' 4 results '"skipped", "cause": "needs_linking"'

	ask_jit tests/gpu/files/link-good.so
	judge 'a device link of PTX loads' 0 results '"status": "loaded".*"linked_inputs": 2,'

	ask_jit tests/gpu/files/link-undefined.so
	judge 'a link that lacks a function fails' 1 results '"failed", "cause": "link_failed"'

	ask_jit tests/gpu/files/link-defined-twice.so
	judge 'inputs that clash are not judged' 4 results '"skipped", "cause": "unclear_link"'

	ask_jit -j 3 tests/gpu/broken.ptx tests/gpu/good.ptx tests/gpu/unresolved.ptx
	judge 'several workers give the same answers' 1 \
		all '"loaded": 1, "compiled": 0, "failed": 1, "skipped": 1, "timeout": 0, "crashed": 0'

	ask jit --arch native tests/gpu/good.ptx
	judge 'a worker starts after the GPUs have been listed' 1 all '"tester": {' all '"trouble": null'
}
