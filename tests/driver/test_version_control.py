"""What an executable records of git's state."""

import shutil
import tempfile
import unittest

from harness import MODULE, TreeTest, program

SHOW = program('info, _ := debug.ReadBuildInfo(); println(info.String())', "runtime/debug")


class Stamps(TreeTest):
    def setUp(self):
        super().setUp()
        self.env.update(GIT_CONFIG_GLOBAL="/dev/null", GIT_COMMITTER_DATE="2024-05-06T09:08:09+02:00")
        self.write({"go.mod": MODULE, "main.go": SHOW, ".gitignore": "out\n"})
        self.git("init", "-q")

    def git(self, *arguments):
        status, output = self.execute(["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments])
        self.assertEqual(status, 0, output)
        return output.strip()

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "change")
        return self.git("rev-parse", "HEAD")

    def info(self, *flags):
        # The go command would remember a revision's version in its module cache.
        with tempfile.TemporaryDirectory() as modules:
            self.ok("build", "-o", "out", *flags, GOMODCACHE=modules)
        return self.execute(["./out"])[1]

    def version(self):
        return self.info().split("\nmod\t")[1].split("\t")[1]

    def test_settings(self):
        self.assertIn("build\tvcs=git\nbuild\tvcs.modified=true\n", self.info())
        revision = self.commit()
        stamps = f"\tvcs.revision={revision}\nbuild\tvcs.time=2024-05-06T07:08:09Z\nbuild\tvcs.modified=false\n"
        self.assertIn(stamps, self.info())
        self.assertNotIn("vcs", self.info("-buildvcs=false"))
        self.assertNotIn("vcs", self.info("main.go"))
        self.assertNotIn("vcs", self.ok("run", "."))

    def test_versions(self):
        self.assertEqual(self.version(), "(devel)")
        revision = self.commit()
        self.assertEqual(self.version(), f"v0.0.0-20240506070809-{revision[:12]}")
        for tag in ("v1.2.9", "v1.2.3", "v3.0.0", "v1.9", "other"):
            self.git("tag", tag)
        self.assertEqual(self.version(), "v1.2.9")
        self.write({"notes.txt": ""})
        self.assertEqual(self.version(), "v1.2.9+dirty")
        revision = self.commit()
        self.assertEqual(self.version(), f"v1.2.10-0.20240506070809-{revision[:12]}")
        self.write({"go.mod": MODULE.replace("/app", "/app/v3")})
        revision = self.commit()
        self.assertRegex(self.version(), rf"^v3\.0\.\d-(0\.)?20240506070809-{revision[:12]}$")

    def test_other_system(self):
        """A script stands in for Mercurial."""
        self.write({".hg/x": "", "bin/hg": '#!/bin/sh\n[ "$1" != log ] || printf "abc123:1714979289 0"\n'})
        (self.root / "bin/hg").chmod(0o755)
        self.env["PATH"] = f"{self.root}/bin:{self.env['PATH']}"
        self.fails("multiple VCS detected", "build", "-o", "out")
        shutil.rmtree(self.root / ".git")
        self.assertIn("vcs=hg\nbuild\tvcs.revision=abc123\nbuild\tvcs.time=2024-05-06T07:08:09Z\n", self.info())

    def test_damaged_repository(self):
        self.commit()
        self.write({".git/index": "damaged"})
        self.fails("error obtaining VCS status.*\n.*-buildvcs=false", "build", "-o", "out")
        self.info("-buildvcs=false")


if __name__ == "__main__":
    unittest.main()
