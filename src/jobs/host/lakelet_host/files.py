"""`dbutils.fs`. A path is in a volume, in DBFS, or after `file:` on this machine."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

from lakelet_host import write_whole
from lakelet_host.server import Server


class FileInfo(NamedTuple):
    path: str
    name: str
    size: int
    modificationTime: int

    def isDir(self) -> bool:
        return self.name.endswith("/")

    def isFile(self) -> bool:
        return not self.isDir()


def qualified(path: str) -> str:
    """With its scheme, and without `..`, so that it cannot leave its root."""
    scheme, colon, rest = path.partition(":")
    if not colon or "/" in scheme:
        scheme, rest = "dbfs", path
    if scheme not in ("dbfs", "file"):
        raise ValueError(f"{path} is not in a volume, in DBFS or on this machine")
    return f"{scheme}:{os.path.normpath('/' + rest.lstrip('/'))}"


class Files:
    def __init__(self, server: Server, workspace_folder: str) -> None:
        self._server = server
        self._workspace_folder = workspace_folder

    def _local(self, path: str) -> Path:
        path = qualified(path)
        if f"{path}/".startswith("file:/Workspace/"):
            return Path(self._workspace_folder + path.removeprefix("file:/Workspace"))
        path = path.removeprefix("file:")
        return Path(self._server.get("/lakelet/mounted-path", path=path)["path"])

    def _existing(self, path: str, recurse: bool = True) -> Path:
        local = self._local(path)
        if not local.exists():
            # Notebooks look for Java's name in the message.
            raise FileNotFoundError(f"java.io.FileNotFoundException: {path} does not exist")
        if local.is_dir() and not recurse:
            raise IsADirectoryError(f"{path} is a directory. Pass recurse=True")
        return local

    def _target(self, source: Path, dest: str) -> Path:
        target = self._local(dest)
        if source.is_file() and (target.is_dir() or dest.endswith("/")):
            target /= source.name
        if target.is_relative_to(source):
            raise ValueError(f"{dest} is, or is inside, what would go there")
        target.parent.mkdir(parents=True, exist_ok=True)
        return target

    def ls(self, dir: str) -> list[FileInfo]:  # noqa: A002
        path = qualified(dir)
        if path == "dbfs:/":
            self.mkdirs(path)
        local = self._existing(dir)
        folder = path.rstrip("/") if local.is_dir() else path.rpartition("/")[0]
        listing = []
        for each in sorted(local.iterdir()) if local.is_dir() else [local]:
            status = each.stat()
            name, size = (f"{each.name}/", 0) if each.is_dir() else (each.name, status.st_size)
            listing.append(FileInfo(f"{folder}/{name}", name, size, status.st_mtime_ns // 10**6))
        return listing

    def mkdirs(self, dir: str) -> bool:  # noqa: A002
        self._local(dir).mkdir(parents=True, exist_ok=True)
        return True

    def put(self, file: str, contents: str, overwrite: bool = False) -> bool:
        local = self._local(file)
        if local.exists() and not overwrite:
            raise FileExistsError(f"{file} already exists. Pass overwrite=True")
        local.parent.mkdir(parents=True, exist_ok=True)
        write_whole(local, contents)
        return True

    def head(self, file: str, max_bytes: int = 65536) -> str:
        with self._existing(file).open("rb") as opened:
            return opened.read(int(max_bytes)).decode(errors="replace")

    def cp(self, source: str, dest: str, recurse: bool = False) -> bool:
        local = self._existing(source, recurse)
        target = self._target(local, dest)
        if local.is_dir():
            shutil.copytree(local, target, symlinks=True, dirs_exist_ok=True)
        else:
            shutil.copy2(local, target)
        return True

    def mv(self, source: str, dest: str, recurse: bool = False) -> bool:
        local = self._existing(source, recurse)
        target = self._target(local, dest)
        if target.is_dir():
            return self.cp(source, dest, recurse) and self.rm(source, recurse)
        shutil.move(local, target)
        return True

    def rm(self, dir: str, recurse: bool = False) -> bool:  # noqa: A002
        if qualified(dir).endswith(":/"):
            raise ValueError(f"'{dir}' is a root, and cannot be removed")
        local = self._local(dir)
        if local.is_symlink() or local.is_file():
            local.unlink()
        elif not local.exists():
            return False
        elif any(local.iterdir()):
            shutil.rmtree(self._existing(dir, recurse))
        else:
            local.rmdir()
        return True
