"""A file system in memory that keeps only what was synced when its power is cut.

Run as `python -m hil_tests.soak.volatile_fs FOLDER SEED`. It takes orders on standard input, and mounts
itself afresh each time that it is unmounted, so that nothing survives in the kernel's cache either.
"""

import errno
import itertools
import os
import stat
import sys
import threading
import time
from random import Random

import mfusepy

_SECTOR = 512
_BLOCKS = 2**20
# Syncing takes a while, as on an SD card, so that the power can go in the middle of it.
_SYNC_S = 0.002
_FAILURES = {
    "space": {"write": errno.ENOSPC},
    "writes": {"write": errno.EIO},
    "syncs": {"sync": errno.EIO},
    "everything": dict.fromkeys(("read", "write", "sync"), errno.EIO),
}


def _change(content, offset, data):
    """Write `data`, or with None make `offset` the size."""
    content.extend(bytes(max(0, offset - len(content))))
    content[offset : None if data is None else offset + len(data)] = data or b""


class _File:
    def __init__(self, mode):
        self.mode = stat.S_IFREG | mode
        self.content = bytearray()
        self._synced = bytearray()
        self._unsynced = []

    def change(self, offset, data):
        _change(self.content, offset, data)
        self._unsynced.append((offset, data))

    def sync(self):
        for change in self._unsynced:
            _change(self._synced, *change)
        self._unsynced = []

    def fail_to_sync(self):
        """As Linux does: the pages stay in the cache, and no later sync writes them."""
        self._unsynced = []

    def lose_power(self, survives):
        for offset, data in self._unsynced:
            edges = range(-offset % _SECTOR, len(data or b""), _SECTOR)
            for start, end in itertools.pairwise([0, *edges, None]):
                if survives():
                    _change(self._synced, offset + start, data and data[start:end])
        self.content, self._unsynced = bytearray(self._synced), []


class _Folder:
    def __init__(self, mode):
        self.mode = stat.S_IFDIR | mode
        self.content = {}
        self._synced = {}

    def sync(self):
        self._synced = dict(self.content)

    def lose_power(self, survives):
        if survives():
            self.sync()
        self.content = dict(self._synced)
        for node in self.content.values():
            node.lose_power(survives)


class VolatileFs(mfusepy.Operations):
    use_ns = True

    def __init__(self, random):
        self.failure = None
        self._random = random
        self._root = _Folder(0o700)
        self._open = {}
        self._handles = itertools.count(1)

    def lose_power(self):
        """Half of the cuts lose all that was not synced. The others leave some of its sectors."""
        share = self._random.choice((0, 0, 0.5, 0.95))
        self._root.lose_power(lambda: self._random.random() < share)
        self.failure = None

    def _may(self, action):
        if code := _FAILURES.get(self.failure, {}).get(action):
            raise mfusepy.FuseOSError(code)

    def _find(self, path, handle=None):
        if handle in self._open:
            return self._open[handle]
        node = self._root
        for name in filter(None, path.split("/")):
            if name not in node.content:
                raise mfusepy.FuseOSError(errno.ENOENT)
            node = node.content[name]
        return node

    def _entry(self, path):
        folder, _, name = path.rpartition("/")
        return self._find(folder).content, name

    def _add(self, path, node):
        self._may("write")
        entries, name = self._entry(path)
        entries[name] = node
        return 0

    def getattr(self, path, fh=None):
        node = self._find(path, fh)
        owner = {"st_uid": os.getuid(), "st_gid": os.getgid()}
        return {"st_mode": node.mode, "st_nlink": 1, "st_size": len(node.content), **owner}

    def statfs(self, path):
        free = 0 if self.failure == "space" else _BLOCKS
        return {"f_bsize": 4096, "f_frsize": 4096, "f_blocks": _BLOCKS, "f_bfree": free, "f_bavail": free}

    def readdir(self, path, fh):
        return [".", "..", *self._find(path).content]

    def mkdir(self, path, mode):
        return self._add(path, _Folder(mode))

    def create(self, path, mode, fi=None):
        self._add(path, _File(mode))
        return self.open(path, 0)

    def open(self, path, flags):
        handle = next(self._handles)
        self._open[handle] = self._find(path)
        return handle

    def release(self, path, fh):
        del self._open[fh]
        return 0

    def unlink(self, path):
        entries, name = self._entry(path)
        del entries[name]
        return 0

    def rename(self, old, new):
        self._add(new, self._find(old))
        return self.unlink(old)

    def chmod(self, path, mode):
        node = self._find(path)
        node.mode = stat.S_IFMT(node.mode) | stat.S_IMODE(mode)
        return 0

    def chown(self, path, uid, gid):
        return 0

    def read(self, path, size, offset, fh):
        self._may("read")
        return bytes(self._find(path, fh).content[offset : offset + size])

    def write(self, path, data, offset, fh):
        self._may("write")
        self._find(path, fh).change(offset, data)
        return len(data)

    def truncate(self, path, length, fh=None):
        self._may("write")
        self._find(path, fh).change(length, None)
        return 0

    def fsync(self, path, datasync, fh):
        time.sleep(_SYNC_S)
        node = self._find(path, fh)
        if self.failure == "syncs" and isinstance(node, _File):
            node.fail_to_sync()
        self._may("sync")
        node.sync()
        return 0

    def fsyncdir(self, path, datasync, fh):
        return self.fsync(path, datasync, None)


def main(folder, seed):
    fs = VolatileFs(Random(seed))
    done = threading.Event()

    def take_orders():
        for order in sys.stdin:
            fs.failure = order.strip()
            print(flush=True)
        # The orders also end if the campaign is killed, so nothing is ever left mounted.
        done.set()
        os.spawnlp(os.P_WAIT, "fusermount3", "fusermount3", "-uzq", folder)

    threading.Thread(target=take_orders, daemon=True).start()
    while not done.is_set():
        mfusepy.FUSE(fs, folder, foreground=True, nothreads=True)
        fs.lose_power()


if __name__ == "__main__":
    main(*sys.argv[1:])
