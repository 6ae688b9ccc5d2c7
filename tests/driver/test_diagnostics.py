"""In each file of tests/text/check, the lines marked `// ERROR pattern` must get such an error, and no others any."""

import re
import unittest

from harness import GORAL, ROOT, TreeTest


class Diagnostics(TreeTest):
    def check(self, path):
        lines = enumerate(path.read_text().splitlines(), 1)
        wanted = {number: line.split("// ERROR ")[1] for number, line in lines if "// ERROR " in line}
        status, output = self.execute([GORAL, "tool", "check", "-gcflags=-e", str(path)])
        got = {}
        for number, message in re.findall(r"^\S.*?\.go:(\d+):\d+: (.*(?:\n\t.*)*)", output, re.M):
            got[int(number)] = got.get(int(number), "") + message + "\n"
        self.assertEqual(sorted(got), sorted(wanted), output)
        for number, pattern in wanted.items():
            self.assertRegex(got[number], pattern)
        self.assertEqual(status, 1 if wanted else 0)


for source in sorted(ROOT.glob("tests/text/check/*.go")):
    setattr(Diagnostics, f"test_{source.stem}", lambda self, source=source: self.check(source))

if __name__ == "__main__":
    unittest.main()
