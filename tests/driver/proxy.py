"""Modules for a GOPROXY of a test's own."""

import io
import json
import zipfile


def archive(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as out:
        for name, text in files.items():
            out.writestr(name, text)
    return buffer.getvalue()


def published(path, versions):
    """The files below a proxy's root that offer a module. `versions` maps each version to its files."""
    files = {f"{path}/@v/list": "".join(f"{version}\n" for version in versions).encode()}
    for version, source in versions.items():
        stem = f"{path}/@v/{version}"
        files[f"{stem}.info"] = json.dumps({"Version": version, "Time": "2024-01-01T00:00:00Z"}).encode()
        files[f"{stem}.mod"] = source.get("go.mod", f"module {path}\n").encode()
        files[f"{stem}.zip"] = archive({f"{path}@{version}/{name}": text for name, text in source.items()})
    return files
