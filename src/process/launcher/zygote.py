"""Imports a Python program's libraries once, then forks a copy of itself for each match.

Its stdin is a socket to the referee. It first writes one line: the CPU seconds that it took to
start, or why the program must run cold. It then answers each request with a line that holds the
process id of the new match. The program's own code runs only in those copies.
"""

import ast
import atexit
import contextlib
import ctypes
import gc
import importlib.machinery
import io
import json
import os
import random
import re
import socket
import struct
import sys
import time
import types
from typing import Any

# After a statement with one of these, an import may not do what it would have done before it.
STEERS_IMPORTS = re.compile(r"environ|putenv|sys\.(path|modules|meta_path)|warnings|seed|chdir")
SEES_OWN_PROCESS = re.compile(r"/proc/|\bgetp?pid\b|\bpsutil\b")
# These keep a random generator that cannot be renewed from here.
OWN_GENERATORS = ("torch", "tensorflow")

# Landlock's rights to make, remove and move files, and its calls, which are alike on all machines.
CHANGE_FOLDERS, MOVE_FILES, SCOPE_SIGNALS = 0x1FF0, 0x2000, 2
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
LIBC = ctypes.CDLL(None, use_errno=True)


class Cold(Exception):
    """Why a forked copy could behave otherwise than a fresh interpreter."""


class Libraries:
    """Imports what the program's files import at their top level, but none of those files."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.seen: set[str] = set()
        self.is_steered = False
        self.text = ""
        try:
            names = os.listdir(folder)
        except OSError:
            names = []
        is_module = re.compile(r"\w+(\.py|\.pyc|.*\.so)?").fullmatch
        self.own = {name.split(".")[0] for name in names if is_module(name)}

    def follow(self, path: str) -> None:
        if path in self.seen or not os.path.isfile(path):
            return
        self.seen.add(path)
        with open(path, "rb") as file:
            source = file.read()
        text = source.decode(errors="replace")
        self.text += text
        lines = text.split("\n")
        for node in ast.parse(source, path).body:
            if isinstance(node, ast.Import):
                for alias in node.names:
                    self.load(alias.name, [])
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                self.load(node.module, [alias.name for alias in node.names])
            elif not isinstance(node, (ast.FunctionDef, ast.ClassDef)):
                statement = "\n".join(lines[node.lineno - 1 : node.end_lineno])
                self.is_steered |= bool(STEERS_IMPORTS.search(statement))

    def load(self, module: str, members: list[str]) -> None:
        parts = module.split(".")
        if parts[0] in self.own:
            for inner in [parts] + [parts + [member] for member in members]:
                stem = os.path.join(self.folder, *inner)
                self.follow(os.path.join(stem, "__init__.py"))
                self.follow(stem + ".py")
        elif not self.is_steered:
            __import__(module, fromlist=members)


def traces() -> tuple[list[str], set[str]]:
    """The process's open files, and all that lies in the folders where it can write."""
    files: set[str] = set()
    for top in (".", os.environ.get("TMPDIR", ".")):
        for folder, folders, names in os.walk(top):
            files.update(os.path.join(folder, name) for name in folders + names)
    return os.listdir("/proc/self/fd"), files


def warm_up(script: str) -> None:
    """Imports the libraries, and raises Cold if a fork would not be a fresh start."""
    libraries = Libraries(os.path.dirname(os.path.realpath(script)))
    (descriptors, files), drawn = traces(), random.getstate()
    libraries.follow(script)
    if "numpy" in sys.modules and "random" in libraries.text:
        __import__("numpy.random")
    modules = dict(sys.modules)
    shadowed = {
        name
        for name in libraries.own & modules.keys() - {"__main__"}
        if os.path.isfile(os.path.join(libraries.folder, name + ".py"))
        or os.path.isfile(os.path.join(libraries.folder, name, "__init__.py"))
    }
    if shadowed:
        raise Cold(f"its own module {min(shadowed)} has the name of one that is loaded already")
    if SEES_OWN_PROCESS.search(libraries.text):
        raise Cold("it looks at its own process, which a fork would change")
    if len(os.listdir("/proc/self/task")) > 1:
        raise Cold("a library starts threads when it is imported, and a fork would lose them")
    with open(f"/proc/self/task/{os.getpid()}/children") as children:
        if children.read():
            raise Cold("a library starts a process when it is imported")
    if traces() != (descriptors, files):
        raise Cold("a library opens or writes files when it is imported")
    if random.getstate() != drawn or has_own_generator(modules):
        raise Cold("a library sets up a random generator when it is imported")


def has_own_generator(modules: dict[str, Any]) -> bool:
    """Whether any generator besides the two global ones would repeat itself in every match."""
    kinds: list[type] = [random.Random]
    renewed = [vars(random)["_inst"]]
    if "numpy.random" in modules:
        numpy = modules["numpy.random"]
        shared = numpy.mtrand._rand._bit_generator
        if shared._seed_seq is None:
            return True
        kinds.append(numpy.BitGenerator)
        renewed.append(shared)
    generators = (one for one in gc.get_objects() if issubclass(type(one), tuple(kinds)))
    own = (one for one in generators if not isinstance(one, random.SystemRandom))
    return any(name in modules for name in OWN_GENERATORS) or any(one not in renewed for one in own)


def serve(control: socket.socket) -> dict[str, Any]:
    """Forks for each request. It returns only in a new match, whose streams are then in place."""
    while True:
        length, rights, _, _ = control.recvmsg(4, socket.CMSG_SPACE(12), socket.MSG_WAITALL)
        if not length:
            os._exit(0)
        request = control.recv(int.from_bytes(length, "little"), socket.MSG_WAITALL)
        streams = struct.unpack("3i", rights[0][2])
        # The match is a grandchild, so that the launcher adopts it when the child ends.
        child = os.fork()
        if child == 0:
            match = os.fork()
            if match == 0:
                control.detach()
                for number, stream in enumerate(streams):
                    os.dup2(stream, number)
                    os.close(stream)
                return dict(json.loads(request))
            control.sendall(b"%d" % match)
            os._exit(0)
        for stream in streams:
            os.close(stream)
        os.waitpid(child, 0)
        control.sendall(b"\n")


def call(number: int, *arguments: object) -> int:
    result = int(LIBC.syscall(number, *arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), "a Landlock call failed")
    return result


def confine(folders: list[str], abi: int) -> None:
    """Adds a layer that keeps the match to its own folders, and away from the zygote."""
    rights = CHANGE_FOLDERS | (MOVE_FILES if abi >= 2 else 0)
    handled = struct.pack("3Q", rights, 0, SCOPE_SIGNALS if abi >= 6 else 0)
    ruleset = call(CREATE_RULESET, handled, ctypes.c_size_t(len(handled)), 0)
    for folder in folders:
        opened = os.open(folder, os.O_PATH)
        call(ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, opened), 0)
        os.close(opened)
    call(RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def become_match(request: dict[str, Any], script: str) -> types.ModuleType:
    """Gives this process all that a fresh interpreter would have, and returns its new __main__."""

    def texts(key: str) -> list[str]:
        return [os.fsdecode(bytes(word)) for word in request[key]]

    os.setpgid(0, 0)
    os.chdir(os.fsdecode(bytes(request["workdir"])))
    if request["landlock_abi"]:
        confine(texts("writable"), request["landlock_abi"])
    os.environ.update(pair.partition("=")[::2] for pair in texts("environment"))
    sys.argv[:] = texts("arguments")
    sys.path.insert(0, os.path.dirname(os.path.realpath(script)))
    # The old stream remembers that it was a socket.
    old = sys.stdin
    sys.stdin = os.fdopen(0, encoding=old.encoding, errors=old.errors, newline="\n", closefd=False)
    vars(sys)["__stdin__"] = sys.stdin
    # The random module renews itself in a fork.
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()
    main = types.ModuleType("__main__")
    main.__file__ = os.path.abspath(script)
    main.__loader__ = importlib.machinery.SourceFileLoader("__main__", main.__file__)
    vars(main).update(__builtins__=sys.modules["builtins"], __cached__=None)
    sys.modules["__main__"] = main
    return main


def leave(status: int, loaded: set[str]) -> None:
    """Ends as Python does, but spares the zygote's modules, which take longest to tear down."""
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    try:
        flush_files()
        for name in sys.modules.keys() - loaded:
            del sys.modules[name]
        gc.collect()
        flush_files()
    except OSError:
        # Python has its own message and status for that.
        sys.exit(status)
    LIBC.fflush(None)
    os._exit(status)


def flush_files() -> None:
    """The collector lists only what the match has made, since all else is frozen."""
    kinds = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)
    made = [one for one in gc.get_objects() if issubclass(type(one), kinds)]
    for file in [sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__, *made]:
        # It may have been closed, detached, or replaced by something that is no file.
        with contextlib.suppress(ValueError, AttributeError):
            file.flush()  # type: ignore[union-attr]


def run() -> None:
    control, script = socket.socket(fileno=0), sys.argv[1]
    # A cold start does not import this file's own modules.
    overhead = time.process_time() - float(vars(sys).pop("started_at"))
    try:
        with open(script, "rb") as file:
            code = compile(file.read(), os.path.abspath(script), "exec", dont_inherit=True)
        warm_up(script)
    except BaseException as error:  # noqa: BLE001
        cause = str(error) if isinstance(error, Cold) else f"loading it fails with {error!r}"
        control.sendall(json.dumps({"Err": cause}).encode() + b"\n")
        os._exit(0)
    sys.stdout.flush()
    sys.stderr.flush()
    LIBC.fflush(None)
    os.chdir("/")
    # The collector would write to every object, and so copy all the pages of each fork.
    gc.freeze()
    control.sendall(json.dumps({"Ok": time.process_time() - overhead}).encode() + b"\n")
    loaded = set(sys.modules) - {"__main__"}
    main = become_match(serve(control), script)
    status = 0
    try:
        exec(code, vars(main))  # noqa: S102
    except SystemExit as leaving:
        if not isinstance(leaving.code, (int, type(None))):
            raise
        status = (leaving.code or 0) & 0xFF
    except Exception as error:  # noqa: BLE001
        # Without this frame, the traceback is that of a cold start.
        trace = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(trace), trace)
        sys.exit(1)
    del main
    leave(status, loaded)


run()
