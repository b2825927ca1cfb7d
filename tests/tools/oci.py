"""Writes an OCI layout. usage: oci.py FOLDER CPU:LAYER[:LAYER]..."""

import hashlib
import json
import sys
from pathlib import Path

top = Path(sys.argv[1])


def blob(data, kind):
    digest = hashlib.sha256(data).hexdigest()
    (top / "blobs/sha256" / digest).write_bytes(data)
    kind = "application/vnd.oci.image." + kind
    return {"mediaType": kind, "digest": "sha256:" + digest, "size": len(data)}


def manifest(cpu, *layers):
    platform = {"architecture": cpu, "os": "linux"}
    contents = {
        "config": blob(json.dumps(platform).encode(), "config.v1+json"),
        "layers": [blob(Path(name).read_bytes(), "layer.v1.tar") for name in layers],
    }
    return {**blob(json.dumps(contents).encode(), "manifest.v1+json"), "platform": platform}


(top / "blobs/sha256").mkdir(parents=True)
manifests = [manifest(*image.split(":")) for image in sys.argv[2:]]
(top / "index.json").write_text(json.dumps({"schemaVersion": 2, "manifests": manifests}))
(top / "oci-layout").write_text('{"imageLayoutVersion": "1.0.0"}')
