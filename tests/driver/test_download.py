"""Modules from a proxy that the test serves on loopback."""

import base64
import hashlib
import http.server
import threading
import unittest

from harness import MODULE, TreeTest, library, program
from proxy import archive

NAME = "example.org/Dep@v1.2.0"
STEM = "/example.org/!dep/@v/v1.2.0"
GO_MOD = "module example.org/Dep\ngo 1.22\n"
FILES = {f"{NAME}/go.mod": GO_MOD, f"{NAME}/sub/dep.go": library("dep", "fetched") + "func F() { for range 2 {} }\n"}


def h1(files):
    summary = "".join(f"{hashlib.sha256(text.encode()).hexdigest()}  {name}\n" for name, text in sorted(files.items()))
    return "h1:" + base64.b64encode(hashlib.sha256(summary.encode()).digest()).decode()


class Download(TreeTest):
    def setUp(self):
        super().setUp()
        served = self.served = {f"{STEM}.mod": GO_MOD.encode(), f"{STEM}.info": b'{"Version":"v1.2.0"}'}
        asked = self.asked = []

        class Proxy(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                asked.append(self.path)
                body = served.get(self.path.replace("%21", "!"))
                self.send_response(500 if self.path.startswith("/broken") else 404 if body is None else 200)
                self.end_headers()
                self.wfile.write(body or b"")

            do_CONNECT = do_GET

            def log_message(self, *_):
                pass

        server = http.server.HTTPServer(("127.0.0.1", 0), Proxy)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.url = f"http://127.0.0.1:{server.server_port}"
        self.env |= {"GOPROXY": self.url, "GOFLAGS": "-modcacherw", "GOPRIVATE": "", "GONOPROXY": "", "no_proxy": "*"}
        self.publish(FILES, recorded=FILES)

    def publish(self, files, recorded):
        self.served[f"{STEM}.zip"] = archive(files)
        self.write({
            "go.mod": MODULE + "require example.org/Dep v1.2.0\n",
            "go.sum": f"example.org/Dep v1.2.0 {h1(recorded)}\nexample.org/Dep v1.2.0/go.mod {h1({'go.mod': GO_MOD})}\n",
            "main.go": program("println(dep.Value)", "example.org/Dep/sub")})

    def assert_no_source_was_kept(self):
        self.assertEqual([path for path in self.root.glob("gopath/**/*") if path.suffix in (".go", ".zip")], [])

    def test_build_fetches_once(self):
        self.assertRegex(self.ok("run", "."), "downloading example.org/Dep v1.2.0\nfetched\n$")
        self.assertEqual(self.ok("run", ".", GOPROXY="off"), "fetched\n")

    def test_layout_of_the_cache(self):
        self.ok("mod", "download")
        cache = self.root / "gopath/pkg/mod"
        self.assertEqual((cache / "example.org/!dep@v1.2.0/go.mod").read_text(), GO_MOD)
        self.assertEqual((cache / f"cache/download{STEM}.ziphash").read_text(), h1(FILES))

    def test_list_of_proxies(self):
        self.fails("500", "build", GOPROXY=f"{self.url}/broken,{self.url}")
        self.ok("build", GOPROXY=f"{self.url}/empty,{self.url}/broken|{self.url}")

    def test_password_is_not_sent_in_clear_text(self):
        self.fails("refusing to pass credentials", "build", GOPROXY=self.url.replace("//", "//user:secret@"))
        self.assertEqual(self.asked, [])

    def test_proxy_off(self):
        self.fails("GOPROXY=off", "build", GOPROXY="off")

    def test_wrong_hash(self):
        self.publish({**FILES, f"{NAME}/extra.go": "package dep\n"}, recorded=FILES)
        self.fails("checksum mismatch", "build")
        self.assert_no_source_was_kept()

    def test_cached_module_must_match_too(self):
        self.ok("mod", "download")
        self.publish(FILES, recorded={})
        self.fails("checksum mismatch", "build")

    def test_missing_sum(self):
        self.write({"go.sum": ""})
        self.fails("missing go.sum entry", "build")

    def test_entry_that_leaves_its_folder(self):
        files = {**FILES, f"{NAME}/../stray.go": "package stray\n"}
        self.publish(files, recorded=files)
        self.fails("malformed file path", "build")
        self.assertEqual(list(self.root.glob("gopath/**/*.go")), [])

    def test_download_that_is_no_archive(self):
        self.served[f"{STEM}.zip"] = b"<html>"
        self.fails("not a valid zip file", "build")

    def test_private_module_is_not_named_to_the_proxy(self):
        # As the proxy for HTTPS, the test's server stands in for the module's own host.
        self.fails("unrecognized import path", "build", GOPRIVATE="*.org", HTTPS_PROXY=self.url, NO_PROXY="", no_proxy="")
        self.assertEqual(set(self.asked), {"example.org:443"})


if __name__ == "__main__":
    unittest.main()
