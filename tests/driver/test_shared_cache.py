"""The cache that a team shares through GOCACHEPROG."""

import json
import shutil
import sys
import unittest

from harness import GORAL, GOROOT, MODULE, ROOT, TreeTest, goral_only, library, program

SERVER = '''package main
import ("encoding/json"; "io"; "net/http"; "net/http/httptest"; "os"; "example.com/app/words")
func main() {
    server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
        json.NewEncoder(w).Encode(map[string]string{"word": words.Value})
    }))
    response, _ := http.Get(server.URL)
    io.Copy(os.Stdout, response.Body)
}
'''


@goral_only
class SharedCache(TreeTest):
    def checkout(self, name, main):
        self.write({f"{name}/go.mod": MODULE, f"{name}/main.go": main, f"{name}/words/words.go": library("words", "shared")})

    def build(self, name, fault="", command=GORAL, **env):
        """Builds with an empty GOCACHE. Returns the messages, and the number of functions that were compiled."""
        shutil.rmtree(self.root / "cache", ignore_errors=True)
        words = [sys.executable, ROOT / "tests/driver/cache_program.py", self.root / "store", fault]
        env = {"GOCACHEPROG": " ".join(f"'{word}'" for word in words), **env}
        status, output = self.execute([command, "build", "-trimpath", "-debug-trace=trace.json"], cwd=name,
                                      GOCACHE=str(self.root / "cache"), GOROOT=GOROOT, **env)
        self.assertEqual(status, 0, output)
        events = json.loads((self.root / name / "trace.json").read_text())
        return output, sum(event["cat"] == "making code for" for event in events)

    def executable(self, name):
        return (self.root / name / "app").read_bytes()

    def test_another_machine_compiles_no_function(self):
        self.checkout("one", SERVER)
        self.checkout("two", SERVER)
        copy = shutil.copy(GORAL, self.root / "goral")
        self.assertGreater(self.build("one")[1], 1000)
        self.assertEqual(self.build("two", command=copy), ("", 0))
        self.assertEqual(self.executable("one"), self.executable("two"))
        self.assertEqual(self.execute(["two/app"]), (0, '{"word":"shared"}\n'))

        self.write({"two/words/words.go": library("words", "edited")})
        self.assertLess(self.build("two")[1], 100)
        self.assertEqual(self.execute(["two/app"]), (0, '{"word":"edited"}\n'))

    def test_bad_answers_cost_only_time(self):
        self.checkout("one", program("println(words.Value)", "example.com/app/words"))
        self.build("one")
        right = self.executable("one")

        def check(message, fault="", **env):
            output, compiled = self.build("one", fault, **env)
            self.assertRegex(output, message)
            self.assertGreater(compiled, 0)
            self.assertEqual(self.executable("one"), right)

        check("^$", "confuses")
        check("^$", "loses")
        check("warning: GOCACHEPROG .*: access denied", "refuses")
        check("warning: building without GOCACHEPROG .*: it has ended", "dies")
        check("warning: building without GOCACHEPROG .*: its answers are not", "babbles")
        check("warning: building without GOCACHEPROG nowhere: it cannot be found", GOCACHEPROG="nowhere")
        for path in (self.root / "store").iterdir():
            path.write_bytes(b"\1" + path.read_bytes())
        check("^$", "lingers")


if __name__ == "__main__":
    unittest.main()
