"""A stand-in for a package index, on loopback. It prints its port, and refuses HEAD.

usage: index_double.py FOLDER LOG [CERTIFICATE]

The wheels of FOLDER are under /MODES/simple/ and /MODES/files/. MODES has words with + between them:

    json       pages as JSON, with sizes; else as HTML
    whole      no ranges
    password   asks for user:s3cret
    moved      redirects each file; `abroad` to another host, which logs what it is sent
    cut, busy  every other request is cut short, or gets 503
    broken     no transfer gets past the middle of the file; `stall` waits there
    forged     pages give a wrong hash

LOG gets a line for each file that fatscope asks for: its name, the bytes sent, and any password.
"""

import base64
import functools
import hashlib
import json
import re
import ssl
import sys
import time
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

FOLDER, LOG = Path(sys.argv[1]), Path(sys.argv[2])
PASSWORD = "Basic " + base64.b64encode(b"user:s3cret").decode()
tried = set()


@functools.cache
def digest_of(path, _time):
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def metadata_of(path):
    with zipfile.ZipFile(path) as wheel:
        return wheel.read(next(name for name in wheel.namelist() if name.endswith("/METADATA")))


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def reply(self, status, body=b"", length=None, **headers):
        self.send_response(status)
        self.send_header("Content-Length", len(body) if length is None else length)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def send_page(self, project):
        files = [
            {
                "filename": path.name,
                "url": f"../../files/{path.name}",
                "hashes": {
                    "sha256": "0" * 64 if "forged" in self.modes else digest_of(path, path.stat().st_mtime_ns)
                },
                "size": path.stat().st_size,
                "core-metadata": path.suffix == ".whl",
            }
            for path in sorted(FOLDER.glob(project.replace("-", "_") + "-*"))
        ]
        if not files:
            self.reply(404)
        elif "json" in self.modes:
            page = json.dumps({"meta": {"api-version": "1.1"}, "name": project, "files": files})
            self.reply(200, page.encode(), Content_Type="application/vnd.pypi.simple.v1+json")
        else:
            link = '<a href="{url}#sha256={hashes[sha256]}" data-core-metadata="true">{filename}</a>'
            page = "".join(link.format(**file) for file in files)
            self.reply(200, page.encode(), Content_Type="text/html")

    def send_file(self, path):
        size = path.stat().st_size
        asked = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        is_range = asked and "whole" not in self.modes
        first, end = (int(asked[1]), min(int(asked[2]) + 1, size)) if is_range else (0, size)
        is_first = self.path not in tried
        tried.symmetric_difference_update({self.path})
        if "busy" in self.modes and is_first:
            self.reply(503)
            return
        headers = {"Content_Range": f"bytes {first}-{end - 1}/{size}"} if is_range else {}
        self.reply(206 if is_range else 200, length=end - first, **headers)
        stop = (first + end) // 2 if "cut" in self.modes and is_first else end
        stop = min(stop, size // 2) if {"broken", "stall"} & self.modes else stop
        self.close_connection = stop < end
        with path.open("rb") as file:
            try:
                if stop > first:
                    self.connection.sendfile(file, first, stop - first)
            except OSError:
                self.close_connection = True
            with LOG.open("a") as log:
                if self.headers["User-Agent"].startswith("fatscope"):
                    print(path.name, max(file.tell() - first, 0), self.headers["Authorization"], file=log)
        time.sleep(3 if "stall" in self.modes and stop < end else 0)

    def do_GET(self):
        _, modes, kind, name, *_ = self.path.split("?")[0].split("/")
        self.modes = set(modes.split("+"))
        if "password" in self.modes and self.headers["Authorization"] != PASSWORD:
            self.reply(401, WWW_Authenticate="Basic")
        elif kind == "simple":
            self.send_page(name)
        elif name.endswith(".metadata"):
            self.reply(200, metadata_of(FOLDER / name.removesuffix(".metadata")))
        elif {"moved", "abroad"} & self.modes:
            host = f"http://localhost:{self.server.server_port}" * ("abroad" in self.modes)
            self.reply(302, b"Moved", Location=f"{host}/plain/files/{name}")
        elif (FOLDER / name).is_file():
            self.send_file(FOLDER / name)
        else:
            self.reply(404)


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
server.handle_error = lambda *_: None  # a client may hang up at any time
if len(sys.argv) > 3:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(sys.argv[3])
    server.socket = context.wrap_socket(server.socket, server_side=True)
print(server.server_port, flush=True)
server.serve_forever()
