"""The ABI as a set of facts. Run as a module, it adds the new ones to the snapshot, and never takes any away."""

import re
import subprocess
import tempfile
from pathlib import Path

from .abi import HEADER, ROOT, KeelError, counter, keel

SNAPSHOT = ROOT / "tests/stored/abi.txt"


def type_in(declaration):
    return re.sub(r"\s*\b\w+(?=(\[\w+\])?$)", "", " ".join(declaration.split())) or "void"


def facts_in(header):
    facts = {f"constant {name} = {value}" for name, value in re.findall(r"#define (KEEL_\w+) +(\S.*)", header)}
    facts = {fact for fact in facts if fact.split()[1] not in ("KEEL_VERSION", "KEEL_ONLY_NOTES_DATA")}
    facts |= {f"typedef {name} = {base}" for base, name in re.findall(r"typedef (\w+) (\w+);", header)}
    for head, name, parameters in re.findall(r"^([\w *]+?)(keel_\w+)\(([^)]*)\);", header, re.M):
        facts.add(f"function {name}({', '.join(map(type_in, parameters.split(',')))}) -> {head.strip()}")

    prints = []
    for name, body in re.findall(r"typedef (?:struct|union) (\w+) \{(.*?)\}", header, re.S):
        fields = {re.search(r"(\w+)(\[\w+\])?$", field)[1]: type_in(field) for field in body.split(";")[:-1]}
        prints += [
            f'printf("field {name}.{key}: {kind} at %zu\\n", offsetof({name}, {key}));' for key, kind in fields.items()
        ]
        # One that begins with its size may grow.
        if next(iter(fields.items())) != ("size", "uint32_t"):
            prints.append(f'printf("size {name} = %zu\\n", sizeof({name}));')
    with tempfile.TemporaryDirectory() as folder:
        source, program = (
            f"{header}\n#include <stdio.h>\nint main(void) {{ {' '.join(prints)} }}",
            Path(folder, "layouts"),
        )
        subprocess.run(["cc", "-x", "c", "-", "-o", program], input=source, text=True, check=True)
        return facts | set(subprocess.check_output([program], text=True).splitlines())


def names_listed_by(kind, mistake):
    try:
        mistake()
    except KeelError as refusal:
        return {f"{kind} {name}" for name in str(refusal).split(" are ")[1].split(", ")}


def current():
    settings = names_listed_by("setting", lambda: keel.setting_set("?", ""))
    return facts_in(HEADER) | settings | names_listed_by("counter", lambda: counter("?"))


def released():
    return set(SNAPSHOT.read_text().splitlines())


if __name__ == "__main__":
    SNAPSHOT.write_text("".join(f"{fact}\n" for fact in sorted(released() | current())))
