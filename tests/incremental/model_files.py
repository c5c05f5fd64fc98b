"""What other programs do to the files of the model test, on a disk and in a bucket. Paths are relative to the folder
that holds the warehouse `wh` and the bare paths."""

import os
import shutil
from pathlib import PurePosixPath
from urllib.parse import quote

# Two words of one length that sort alike among the others, so a file stays valid with one in the place of the other.
WORD, OTHER_WORD = b"zulu", b"zuny"


class Disk:
    has_history = True

    def __init__(self, folder):
        self.folder, self.url = folder, str(folder)
        self.flags = ["--conf", f"spark.sql.warehouse.dir={folder}/wh"]

    def paths(self, prefix):
        walk = os.walk(self.folder / prefix)
        return [os.path.relpath(f"{folder}/{name}", self.folder) for folder, _, names in walk for name in names]

    def read(self, path):
        return (self.folder / path).read_bytes()

    def write(self, path, data):
        """A file that exists keeps its inode and its time of modification."""
        file = self.folder / path
        old = file.stat() if file.exists() else None
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
        if old:
            os.utime(file, ns=(old.st_atime_ns, old.st_mtime_ns))

    def remove(self, path):
        (self.folder / path).unlink()

    def remove_folder(self, path):
        shutil.rmtree(self.folder / path)


class Bucket:
    has_history = False

    def __init__(self, client):
        self.s3, self.url, self.flags = client.s3, client.s3.url, client.flags()

    def paths(self, prefix):
        return [key for key in self.s3.paths(f"{prefix}/") if not key.endswith("/")]

    def read(self, path):
        return self.s3.get(path)

    def write(self, path, data):
        self.s3.put(path, data)

    def remove(self, path):
        self.s3.put(f"{PurePosixPath(path).parent}/", b"")
        self.s3.ask("DELETE", f"/{quote(path)}")

    def remove_folder(self, path):
        for key in self.s3.paths(f"{path}/"):
            self.s3.ask("DELETE", f"/{quote(key)}")


def data_files(place, folder):
    return sorted(path for path in place.paths(folder) if not PurePosixPath(path).name.startswith(("_", ".")))


def change_data(choices, place, folder, may_lose_folders):
    """Says what it did. It never removes the last file, without which a path has no partition columns."""
    files = data_files(place, folder)
    if not files:
        return "nothing"
    path, other = PurePosixPath(choices.choice(files)), PurePosixPath(choices.choice(files))
    data = place.read(str(path))
    kind = choices.choice(["add", "add", "add a folder", "remove", "remove a folder", "rewrite", "rewrite"])
    if kind == "rewrite":
        if (WORD in data) != (OTHER_WORD in data):
            place.write(str(path), data.replace(*((WORD, OTHER_WORD) if WORD in data else (OTHER_WORD, WORD))))
    elif kind == "remove a folder":
        if may_lose_folders and path.parent != other.parent:
            place.remove_folder(str(path.parent))
    elif kind == "remove":
        if path != other:
            place.remove(str(path))
    else:
        into = other.parent
        if kind == "add a folder" and into.name.startswith("day="):
            into = into.with_name("day=8")
        place.write(f"{into}/added-{choices.getrandbits(32)}{path.suffix}", data)
    return f"{kind}: {path}, {other}"


def damage_notes(choices, place, folder):
    table = PurePosixPath(folder)
    notes = sorted(place.paths(str(table.with_name(f".{table.name}.firesteel") / "notes")))
    if not notes:
        return "nothing"
    path, other = choices.choice(notes), choices.choice(notes)
    data = place.read(path)
    kind = choices.choice(["flip", "truncate", "swap", "delete"])
    at = choices.randrange(len(data) or 1)
    if kind == "flip":
        place.write(path, data[:at] + bytes(byte ^ 1 for byte in data[at : at + 1]) + data[at + 1 :])
    elif kind == "truncate":
        place.write(path, data[:at])
    elif kind == "swap":
        place.write(path, place.read(other))
        place.write(other, data)
    else:
        place.remove(path)
    return f"{kind}: {path}, {other}"


class OldNotes:
    """Puts back whole notes of an earlier time, as a restored backup or a crash of the machine can."""

    def __init__(self, place, folder):
        table = PurePosixPath(folder)
        paths = place.paths(str(table.with_name(f".{table.name}.firesteel") / "notes"))
        self.place, self.notes = place, {path: place.read(path) for path in sorted(paths)}

    def put_back(self, choices):
        for path, data in self.notes.items():
            if choices.random() < 0.7:
                self.place.write(path, data)
