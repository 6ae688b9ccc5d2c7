"""What an emulator forgives and a real machine does not."""

import re
import unittest

from harness import MODULE, ROOT, TreeTest, goral_only, program

LIBRARY = """package main
import ("compress/gzip"; "crypto/sha256"; "encoding/json"; "fmt"; "io"; "net/netip"; "regexp"; "strings")
func main() {
    var decoded map[string]any
    json.Unmarshal([]byte(`{"addresses": ["2001:db8::1", "192.0.2.7"], "a rather long key": 1.5}`), &decoded)
    text := fmt.Sprint(decoded, netip.MustParseAddr("2001:db8::1").As16(), sha256.Sum256([]byte("text")))
    io.WriteString(gzip.NewWriter(io.Discard), strings.Repeat(text, 500))
    fmt.Println(len(regexp.MustCompile(`[a-z]+ key`).FindString(text)))
}
"""


@goral_only
class Hardware(TreeTest):
    def watch(self, executable):
        """Returns a riscv64 program's output, with a line for each instruction that made a misaligned access."""
        for version in range(1, 7):
            command = ["cc", "-shared", "-fPIC", "-O2", f"-DPLUGIN_VERSION={version}", "-o", "watch.so"]
            self.assertEqual(self.execute([*command, ROOT / "tests/driver/misaligned.c"]), (0, ""))
            status, output = self.execute(["qemu-riscv64", "-plugin", "./watch.so", executable])
            if status == 0 or "plugin" not in output:
                return output
        self.skipTest("this QEMU takes no plugin: " + output)

    def test_riscv64_makes_only_aligned_accesses(self):
        self.write({"library.go": LIBRARY, "bad.go": program("p := unsafe.Pointer(new([2]int)); "
                                                             "println(*(*int)(unsafe.Add(p, len(os.Args))))", "os", "unsafe")})
        alignment = ROOT / "tests/backends/alignment.go"
        for source, expected in (("bad.go", "misaligned access at 0x[0-9a-f]+\n0\n"), ("library.go", "8\n"),
                                 (alignment, alignment.with_suffix(".out").read_text())):
            self.ok("build", "-o", "app", source, GOARCH="riscv64")
            self.assertRegex(self.watch("./app"), f"^{expected}$")

    def test_nothing_is_kept_below_the_stack_pointer(self):
        large = "//go:noinline\nfunc large(n int) { var room [9000]int; room[n] = n; println(room[n/2]) }\n"
        self.write({"go.mod": MODULE, "main.go": program("large(1)") + large})
        for arch, link, below in (("arm64", "x30", r"\[sp, #-"), ("riscv64", "ra", r"-\d+\(sp\)"),
                                  ("loong64", "$ra", r"(st|ld)\.\w+ \S+ \$sp, -")):
            listing = self.ok("build", "-gcflags=-S", "-o", "app", GOARCH=arch)
            self.assertRegex(listing, rf"\t(c\.)?s[td]\S* {re.escape(link)},")
            self.assertNotRegex(listing, below)


if __name__ == "__main__":
    unittest.main()
