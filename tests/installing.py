"""Make a plugin's folder discoverable, as `pip install -e` would, without a package index."""

import os
import shlex
import sys
import tomllib
from pathlib import Path


def install(folder, site):
    """Write the project's metadata into `site`, and link its modules there."""
    project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    entries = project["entry-points"]["rearrange"]
    describe(site, project["name"], entries, project["version"])
    for module in entries.values():
        link = site / f"{module}.py"
        link.unlink(missing_ok=True)
        link.symlink_to((folder / link.name).resolve(strict=True))


def describe(site, package, entries, version="1.0"):
    """Write the metadata of an installed package with these entry points."""
    info = site / f"{package.replace('-', '_')}-{version}.dist-info"
    info.mkdir(parents=True, exist_ok=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: {version}\n")
    lines = "".join(f"{name} = {module}\n" for name, module in entries.items())
    (info / "entry_points.txt").write_text(f"[rearrange]\n{lines}")


def environment(site):
    """The variables for a process that sees `site`, and whose `pip install` installs there."""
    pip = site / "bin" / "pip"
    pip.parent.mkdir(parents=True)
    pip.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, __file__, str(site)])} "$@"\n')
    pip.chmod(0o755)
    path = os.pathsep.join([str(pip.parent), str(Path(sys.executable).parent), os.environ["PATH"]])
    return os.environ | {"PATH": path, "PYTHONPATH": str(site)}


if __name__ == "__main__":  # installing.py SITE install [-e] FOLDER...
    for word in sys.argv[3:]:
        if not word.startswith("-"):
            install(Path(word), Path(sys.argv[1]))
