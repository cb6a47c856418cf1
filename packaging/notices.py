"""Prints the licences of the crates that Keel's binaries contain."""

import json
import subprocess
from collections import defaultdict
from pathlib import Path

TARGETS = ["x86_64-unknown-linux-gnu", "x86_64-pc-windows-gnu"]
LICENCE_NAMES = ("licen", "unlicense", "copying", "notice")


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], text=True)


def main() -> None:
    targets = [f"--target={target}" for target in TARGETS]
    tree = cargo("tree", "--edges=normal,no-proc-macro", "--prefix=none", *targets)
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    platforms = [f"--filter-platform={target}" for target in TARGETS]

    print("Keel's binaries contain Rust's standard library (MIT OR Apache-2.0) and these crates.\n")
    users: defaultdict[str, list[str]] = defaultdict(list)
    for crate in json.loads(cargo("metadata", "--format-version=1", *platforms))["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
            print(f"{crate['name']} {crate['version']}: {crate['license']}")
            for file in sorted(Path(crate["manifest_path"]).parent.iterdir()):
                if file.is_file() and file.name.lower().startswith(LICENCE_NAMES):
                    users[file.read_text(errors="replace").strip()].append(crate["name"])
    for text, names in users.items():
        print(f"\n===== {', '.join(names)} =====\n\n{text}")


if __name__ == "__main__":
    main()
