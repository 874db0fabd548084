"""The system calls with which Jellyfin (through .NET) and Bazarr write beside media files."""

import ctypes
import errno
import fcntl
import os
import shutil
import sys

FALLOC_FL_KEEP_SIZE = 1
libc = ctypes.CDLL(None, use_errno=True)


def write_like_dotnet(path, data, extra_flags=0, mtime=None):
    fd = os.open(path, os.O_WRONLY | os.O_CREAT | extra_flags, 0o666)
    fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
    os.ftruncate(fd, 0)
    if libc.fallocate(fd, FALLOC_FL_KEEP_SIZE, ctypes.c_long(0), ctypes.c_long(len(data))) != 0:
        assert ctypes.get_errno() not in (errno.ENOSPC, errno.EFBIG)
    for offset in range(0, len(data), 4):
        os.pwrite(fd, data[offset : offset + 4], offset)
    if mtime is not None:
        os.utime(fd, (mtime, mtime))
        os.fchmod(fd, 0o644)
    os.close(fd)


def run_jellyfin(stem):
    directory = os.path.dirname(stem)
    write_like_dotnet(f"{stem}.nfo", b"<movie>new</movie>")
    write_like_dotnet(f"{directory}/folder.jpg", b"new poster", os.O_SYNC)
    os.unlink(f"{directory}/poster.jpg")
    try:
        write_like_dotnet(f"{stem}.en.srt", b"must not overwrite", os.O_EXCL)
    except FileExistsError:
        write_like_dotnet(f"{stem}.en.0.srt", b"downloaded", os.O_EXCL)
    for generation in (b"old", b"new"):
        if os.path.exists(f"{stem}.trickplay"):
            shutil.rmtree(f"{stem}.trickplay")
        os.makedirs(f"{stem}.trickplay/320 - 10x10")
        for index in range(2):
            write_like_dotnet(f"{stem}.trickplay/320 - 10x10/{index}.jpg", generation, mtime=1_000_000_000)


def run_bazarr(stem):
    assert os.access(os.path.dirname(os.path.dirname(stem)), os.W_OK)
    os.unlink(f"{stem}.en.srt")
    with open(f"{stem}.en.srt", "w") as file:
        file.write("upgraded")
    os.chmod(f"{stem}.en.srt", 0o640)
    with open(f"{stem}.en.srt") as file, open(f"{stem}.en.synced.srt", "w") as synced_file:
        synced_file.write(file.read() + " and synchronized")
    os.unlink(f"{stem}.en.srt")
    os.rename(f"{stem}.en.synced.srt", f"{stem}.en.srt")


def delete_episode(stem):
    """Jellyfin lists the sidecars, and deletes them after the video."""
    directory, name = os.path.split(stem)
    sidecars = [other for other in os.listdir(directory) if other.startswith(name) and not other.endswith(".mkv")]
    for other in [f"{name}.mkv", *sidecars]:
        os.unlink(f"{directory}/{other}")


globals()[sys.argv[1]](sys.argv[2])
