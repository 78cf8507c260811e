"""Loads a user's modules, and notes which files and packages each function depends on."""

from __future__ import annotations

import ast
import hashlib
import importlib
import importlib.machinery
import importlib.util
import os
import site
import sys
import sysconfig
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType

STANDARD_FOLDERS = [os.path.realpath(sysconfig.get_path(name)) + os.sep for name in ("stdlib", "platstdlib")]
STANDARD_FOLDERS.append(os.path.join(os.path.realpath(sys.base_prefix), "DLLs") + os.sep)


def is_installed(path: str) -> bool:
    """Whether an installer put the path there: in a usual folder, or in one that pip was given as its target."""
    if not {"site-packages", "dist-packages"}.isdisjoint(Path(path).parts):
        return True
    tops = (top for top in Path(path).parents if str(top.parent) in sys.path)
    return any(file.endswith("METADATA") for top in tops for file in metadata_files(str(top.parent), top.name))


def is_standard(path: str) -> bool:
    return not is_installed(path) and (os.path.realpath(path) + os.sep).startswith(tuple(STANDARD_FOLDERS))


def is_users(path: str) -> bool:
    return not is_installed(path) and not is_standard(path)


def file_of(name: str) -> str | None:
    """A loaded module's file. It reads no attribute, since that makes a lazy module import."""
    module = sys.modules.get(name)
    path = object.__getattribute__(module, "__dict__").get("__file__") if isinstance(module, ModuleType) else None
    return os.path.abspath(path) if isinstance(path, str) else None


@cache
def checksum(path: str) -> str:
    """A file's SHA-256, or nothing if it cannot be read."""
    try:
        return hashlib.sha256(Path(path).read_bytes()).hexdigest()
    except OSError:
        return ""


@cache
def metadata_files(folder: str, package: str) -> list[str]:
    """The files in which an installer has noted the version of a package in a folder."""
    def lists_package(path: Path) -> bool:
        lines = path.read_text(errors="replace").splitlines() if path.is_file() else []
        return any(line == package or line.startswith((package + "/", package + ".py,")) for line in lines)

    infos = list(Path(folder).glob("*-info"))
    named = [info for info in infos if info.name.lower().startswith(package.lower() + "-")]
    owners = named or [info for info in infos if lists_package(info / "top_level.txt") or lists_package(info / "RECORD")]
    return [str(info / name) for info in owners for name in ("METADATA", "PKG-INFO") if (info / name).is_file()]


class Source:
    """One of the user's files, as it was loaded."""

    def __init__(self, module: str, path: str, frozen: str | None) -> None:
        self.module = module
        data = Path(path).read_bytes() if frozen is None else frozen.encode()
        self.text = importlib.util.decode_source(data) if frozen is None else frozen
        self.checksum = hashlib.sha256(data).hexdigest()
        self.tree = compile(self.text, path, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
        self.package = module if Path(path).stem == "__init__" else module.rpartition(".")[0]
        self.is_dynamic = "importlib" in self.text or "__import__" in self.text

    def imported_names(self) -> set[str]:
        """Every module that an import statement of the file may name."""
        names = {self.module}
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                parent = self.package.rsplit(".", node.level - 1)[0] if node.level else ""
                base = ".".join(part for part in (parent, node.module) if part)
                names.update(f"{base}.{alias.name}" for alias in node.names)
        return names


class Workspace:
    """The search path and the user's modules of the functions in one folder.

    Each folder has its own, so that two methods can each have a utils.py.
    """

    def __init__(self, folder: str, search_path: list[str]) -> None:
        self.search_path = [folder, *search_path]
        self.sources: dict[str, Source] = {}
        self.put_aside: dict[str, ModuleType] = {}

    def enter(self) -> None:
        sys.path[:] = self.search_path
        sys.modules.update(self.put_aside)

    def leave(self) -> None:
        self.search_path = sys.path[:]
        tops = {source.module.partition(".")[0] for source in self.sources.values()}
        tops = {top for top in tops if is_users(file_of(top) or self.search_path[0])}
        self.put_aside = {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in tops}


class Importer:
    """Loads the user's files from their text, never from bytecode, which can miss a quick edit."""

    def __init__(self, frozen: dict[str, str]) -> None:
        self.frozen = {os.path.abspath(path): text for path, text in frozen.items()}
        self.search_path = sys.path[:]
        self.workspaces: dict[str, Workspace] = {}
        self.current = Workspace("", self.search_path)
        # The user's files that Python has tried to load, even those that it could not compile.
        self.tried: set[str] = set()
        get_usual_code = importlib.machinery.SourceFileLoader.get_code

        def get_code(loader: importlib.machinery.SourceFileLoader, fullname: str) -> CodeType | None:
            path = os.path.abspath(loader.path)
            if path not in self.frozen and not is_users(path):
                return get_usual_code(loader, fullname)
            self.tried.add(path)
            source = Source(fullname, path, self.frozen.get(path))
            self.current.sources[path] = source
            code: CodeType = compile(source.text, path, "exec", dont_inherit=True)
            return code

        importlib.machinery.SourceFileLoader.get_code = get_code  # type: ignore[assignment]
        sys.meta_path.append(self)

    def find_spec(
        self, fullname: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        """Finds a frozen file that is not on this machine, as when results are reproduced elsewhere."""
        for folder in path or sys.path:
            stem = os.path.join(os.path.abspath(folder), fullname.rpartition(".")[2])
            for candidate in (os.path.join(stem, "__init__.py"), stem + ".py"):
                if candidate in self.frozen:
                    return importlib.util.spec_from_file_location(fullname, candidate)
            if any(file.startswith(stem + os.sep) for file in self.frozen):
                namespace = importlib.machinery.ModuleSpec(fullname, None, is_package=True)
                namespace.submodule_search_locations = [stem]
                return namespace
        return None

    def switch(self, folder: str) -> None:
        workspace = self.workspaces.setdefault(folder, Workspace(folder, self.search_path))
        if workspace is not self.current:
            self.current.leave()
            self.current = workspace
            workspace.enter()

    def load_file(self, path: str) -> str:
        """Imports a file, and gives the module's name: the file's own, unless another module has that."""
        name = Path(path).stem
        while name in sys.modules and file_of(name) != path:
            name += "_"
        if name not in sys.modules:
            loader = importlib.machinery.SourceFileLoader(name, path)
            spec = importlib.util.spec_from_file_location(name, path, loader=loader)
            assert spec is not None
            sys.modules[name] = importlib.util.module_from_spec(spec)
            try:
                loader.exec_module(sys.modules[name])
            except BaseException:
                del sys.modules[name]
                raise
        return name

    def dependencies(self, modules: set[str], loaded: set[str]) -> tuple[dict[str, str], dict[str, str]]:
        """The checksums of the files, and the versions of the packages, that some modules and loaded files use."""
        sources = self.current.sources
        files = {os.path.realpath(sys.executable): checksum(os.path.realpath(sys.executable))}
        versions = {"python": sys.version.split()[0]}
        names, paths = ["numpy", *modules], list(loaded)
        seen: set[str] = set()
        while names or paths:
            if names:
                name = names.pop()
                if name and name not in seen:
                    seen.add(name)
                    names.append(name.rpartition(".")[0])
                    path = file_of(name)
                    if path is not None and (path in sources or is_users(path)):
                        paths.append(path)
                    if path is not None and "." not in name and not is_standard(path):
                        self.note_package(name, path, files, versions)
                continue
            path = paths.pop()
            if path in seen:
                continue
            seen.add(path)
            source = sources.get(path)
            if source is None:  # an extension module
                files[path] = checksum(path)
                continue
            files[path] = source.checksum
            names.extend(source.imported_names())
            if source.is_dynamic:
                paths.extend(sources)
        return files, versions

    def note_package(self, name: str, path: str, files: dict[str, str], versions: dict[str, str]) -> None:
        """Notes the files that another version of a package would change, and the places where one would hide it."""
        home = Path(path).parent.parent if Path(path).stem == "__init__" else Path(path).parent
        metadata = metadata_files(str(home), name)
        if not is_installed(path) and not metadata:
            return
        version = vars(sys.modules[name]).get("__version__")
        if isinstance(version, str):
            versions[name] = version
        files.update((file, checksum(file)) for file in [*metadata, path] if file not in self.frozen)
        user_site = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
        for folder in user_site + self.search_path:
            if Path(folder) == home:
                break
            rival = os.path.join(folder, name, "__init__.py")
            if not is_standard(folder) and not folder.endswith(".zip"):
                files[rival] = checksum(rival)
