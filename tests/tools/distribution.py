"""Makes a distribution of a folder's files.

usage: distribution.py wheel|install INTO FOLDER NAME VERSION [REQUIREMENT]...

`install` writes into a site folder what pip would.
"""

import base64
import hashlib
import sys
import zipfile
from pathlib import Path


def record_line(name, data):
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def main(action, into, folder, name, version, *requirements):
    stem = f"{name.replace('-', '_')}-{version}"
    paths = sorted(path for path in Path(folder).rglob("*") if path.is_file())
    files = {str(path.relative_to(folder)): path.read_bytes() for path in paths}
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    metadata += "".join(f"Requires-Dist: {requirement}\n" for requirement in requirements)
    files[f"{stem}.dist-info/METADATA"] = metadata.encode()
    files[f"{stem}.dist-info/WHEEL"] = b"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-any\n"
    record = "".join(record_line(*file) for file in files.items()) + f"{stem}.dist-info/RECORD,,\n"
    files[f"{stem}.dist-info/RECORD"] = record.encode()
    Path(into).mkdir(parents=True, exist_ok=True)
    if action == "wheel":
        with zipfile.ZipFile(Path(into, f"{stem}-py3-none-any.whl"), "w", zipfile.ZIP_DEFLATED) as wheel:
            for member, data in files.items():
                wheel.writestr(member, data)
        return
    for member, data in files.items():
        Path(into, member).parent.mkdir(parents=True, exist_ok=True)
        Path(into, member).write_bytes(data)


main(*sys.argv[1:])
