#!/usr/bin/env python3
"""Holds the API's answers in the tests to the Contest API's own JSON schemas.

Usage: schemas.py SCHEMAS ANSWERS

SCHEMAS is the folder json-schema of ICPC's ccs-specs, at version 2026-01. ANSWERS is a folder that
`REFEREE_API_ANSWERS=ANSWERS cargo test --test event --test standing` has filled.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from jsonschema import Draft202012Validator
from referencing import Registry, Resource


def schema_name(path: str) -> str | None:
    """The schema of what a path answers, unless that is a file."""
    match path.split("?")[0].strip("/").split("/")[1:]:
        case []:
            return "api_information"
        case ["contests"]:
            return "contests"
        case ["contests", _]:
            return "contest"
        case ["contests", _, kind]:
            return kind
        case ["contests", _, kind, _]:
            return kind.removesuffix("s")
    return None


def main(schemas: Path, answers: Path) -> int:
    loaded = {file.stem: json.loads(file.read_text()) for file in schemas.glob("*.json")}
    resources = [(schema["$id"], Resource.from_contents(schema)) for schema in loaded.values()]
    registry = Registry().with_resources(resources)
    checked: Counter[str] = Counter()
    faults = 0
    for file in answers.glob("*.json"):
        answer = json.loads(file.read_text())
        name = schema_name(answer["path"])
        if name is None:
            continue
        validator = Draft202012Validator(loaded[name], registry=registry)
        for line in answer["body"].splitlines():
            checked[name] += 1
            for error in validator.iter_errors(json.loads(line)):
                faults += 1
                print(f"{answer['path']}: at {error.json_path}: {error.message[:300]}")
    print(f"{faults} faults in {dict(checked)}")
    return 1 if faults or not checked else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
