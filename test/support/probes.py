"""System calls for the mount tests. Usage: probes.py FUNCTION ARGUMENT..."""
import ctypes, errno, fcntl, hashlib, json, mmap, os, random, select, socket, stat, sys, threading, time

libc = ctypes.CDLL(None, use_errno=True)


def call_or_errno(call):
    try:
        return call()
    except OSError as error:
        return errno.errorcode[error.errno]


def check_result(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), 'libc')
    return result


def compute_sha256(data):
    return hashlib.sha256(data).hexdigest()


def read_all(fd):
    return os.pread(fd, os.fstat(fd).st_size, 0)


def print_result(value):
    print(value if isinstance(value, str) else json.dumps(value), flush=True)


def run_system_calls(file):
    """Prints the result or errno of each system call on `file` and its directory."""
    directory = os.path.dirname(file)
    missing_path = directory + '/missing'
    size = os.stat(file).st_size
    fd, directory_fd = os.open(file, os.O_RDONLY), os.open(directory, os.O_RDONLY)
    make_opener = lambda path, flags: lambda: os.close(os.open(path, flags))
    operations = {
        'type': lambda: [stat.S_IFMT(os.stat(path).st_mode) for path in (file, directory)],
        'size': lambda: size,
        'list': lambda: [(e.name, e.is_file(), e.inode() == e.stat().st_ino) for e in os.scandir(directory)],
        'list twice': lambda: [os.listdir(directory_fd), os.listdir(directory_fd)],
        'parent': lambda: os.path.samefile(directory + '/..', os.path.dirname(directory)),
        'list a file': lambda: os.listdir(file),
        'missing': lambda: os.stat(missing_path),
        'missing, not UTF-8': lambda: os.stat(os.fsencode(directory) + b'/\xe9'),
        'below a file': lambda: os.stat(file + '/x'),
        'long name': lambda: os.stat(directory + '/' + 'x' * 256),
        'readlink': lambda: os.readlink(file),
        'access': lambda: [os.access(p, m) for p in (file, directory) for m in (os.R_OK, os.W_OK, os.X_OK)],
        'read': lambda: compute_sha256(read_all(fd)),
        'read unaligned': lambda: compute_sha256(os.pread(fd, 200001, 4097)),
        'read over the end': lambda: compute_sha256(os.pread(fd, 4096, size - 10)),
        'read past the end': lambda: len(os.pread(fd, 10, size + 10)),
        'read a directory': lambda: os.read(directory_fd, 1),
        'seek': lambda: [os.lseek(fd, 0, whence) for whence in (os.SEEK_END, os.SEEK_DATA, os.SEEK_HOLE)],
        'seek before the start': lambda: os.lseek(fd, -1, os.SEEK_SET),
        'sendfile': lambda: os.sendfile(os.memfd_create('sink'), fd, 5, 100000),
        'select': lambda: select.select([fd], [], [], 0)[0] == [fd],
        'fsync': lambda: os.fsync(fd),
        'flock': lambda: fcntl.flock(fd, fcntl.LOCK_SH),
        'lockf': lambda: fcntl.lockf(fd, fcntl.LOCK_SH),
        'missing xattr': lambda: os.getxattr(file, 'user.none'),
        'read-only flag': lambda: os.statvfs(file).f_flag & os.ST_RDONLY,
        'open as a directory': make_opener(file, os.O_DIRECTORY),
        'open to write': make_opener(file, os.O_WRONLY),
        'open to truncate': make_opener(file, os.O_TRUNC),
        'open a directory to write': make_opener(directory, os.O_WRONLY),
        'create': make_opener(missing_path, os.O_CREAT | os.O_WRONLY),
        'create an existing file': make_opener(file, os.O_CREAT | os.O_EXCL),
        'write': lambda: os.write(fd, b'x'),
        'map to write': lambda: mmap.mmap(fd, 0),
        'truncate': lambda: os.truncate(file, 0),
        'chmod': lambda: os.chmod(file, 0o777),
        'chown': lambda: os.chown(file, 1, 1),
        'utime': lambda: os.utime(file),
        'mkdir': lambda: os.mkdir(missing_path),
        'mkdir an existing directory': lambda: os.mkdir(directory),
        'mkfifo': lambda: os.mkfifo(missing_path),
        'symlink': lambda: os.symlink('x', missing_path),
        'link': lambda: os.link(file, missing_path),
        'rename': lambda: os.rename(file, missing_path),
        'unlink': lambda: os.unlink(file),
        'rmdir': lambda: os.rmdir(directory),
        'setxattr': lambda: os.setxattr(file, 'user.x', b'1'),
        'removexattr': lambda: os.removexattr(file, 'user.x'),
    }
    print_result({name: call_or_errno(call) for name, call in operations.items()})


def hash_mappings(path):
    fd = os.open(path, os.O_RDONLY)
    maps = [mmap.mmap(fd, 0, flags, mmap.PROT_READ) for flags in (mmap.MAP_SHARED, mmap.MAP_PRIVATE)]
    os.close(fd)
    print_result([compute_sha256(memory) for memory in maps])


def try_read(path):
    def read():
        with open(path, 'rb') as file:
            file.read()
        return 'ok'

    print_result(call_or_errno(read))


def read_at(path, position, length):
    print_result(os.pread(os.open(path, os.O_RDONLY), int(length), int(position)).decode())


def query_xattr_size(path, name):
    """Prints the size of the attribute, then the errno for a buffer that is too small."""
    buffer = ctypes.create_string_buffer(8)
    get_xattr = lambda size: check_result(libc.getxattr(path.encode(), name.encode(), buffer, size))
    print_result([call_or_errno(lambda: get_xattr(size)) for size in (0, 8)])


def open_concurrently(path, count):
    results, barrier = [], threading.Barrier(int(count))

    def read():
        barrier.wait()
        with open(path, 'rb') as file:
            return compute_sha256(file.read())

    threads = [threading.Thread(target=lambda: results.append(call_or_errno(read))) for _ in range(int(count))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    print_result(results)


def hold_open(path):
    fd = os.open(path, os.O_RDONLY)
    print_result('open')
    sys.stdin.readline()
    print_result(call_or_errno(lambda: compute_sha256(read_all(fd))))
    os.close(fd)
    print_result('done')


def get_file_handle(path):
    handle = ctypes.create_string_buffer((128).to_bytes(4, 'little'), 136)
    check_result(libc.name_to_handle_at(-100, path.encode(), handle, ctypes.byref(ctypes.c_int()), 0))
    print_result(handle.raw.hex())


def open_handle(mount, handle):
    def open_and_identify():
        fd = check_result(libc.open_by_handle_at(os.open(mount, os.O_RDONLY), bytes.fromhex(handle), os.O_RDONLY))
        is_directory = stat.S_ISDIR(os.fstat(fd).st_mode)
        return os.readlink(f'/proc/self/fd/{fd}') if is_directory else compute_sha256(read_all(fd))

    print_result(call_or_errno(open_and_identify))


def receive_datagrams(path):
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    listener.bind(path)
    print_result('listening')
    while True:
        print_result(listener.recv(4096).decode())


def run_until_eof(*steps):
    """Repeats each step in its own thread until stdin closes, then prints a report. A step returns its failure."""
    report, stop = {'operationCount': 0, 'failures': [], 'maxLatencySeconds': 0}, threading.Event()

    def repeat_step(step):
        while not stop.is_set():
            start = time.monotonic()
            failure = call_or_errno(step)
            report['maxLatencySeconds'] = max(report['maxLatencySeconds'], time.monotonic() - start)
            report['operationCount'] += 1
            if failure and len(report['failures']) < 20:
                report['failures'].append(f'{step.__name__}: {failure}')

    threads = [threading.Thread(target=repeat_step, args=(step,)) for step in steps]
    for thread in threads:
        thread.start()
    print_result('busy')
    sys.stdin.read()
    stop.set()
    for thread in threads:
        thread.join()
    print_result(report)


def read_continuously(directory, *pairs):
    """Reads and lists concurrently. `pairs` alternates a path in the mount and its source path."""
    files = [(mount_path, open(source, 'rb').read()) for mount_path, source in zip(pairs[::2], pairs[1::2])]
    held_fd, names = os.open(files[0][0], os.O_RDONLY), sorted(os.listdir(directory))

    def check_random_range(fd, expected):
        start = random.randrange(len(expected))
        # Evict the cached pages, so that the read reaches the FUSE server.
        os.posix_fadvise(fd, 0, 0, os.POSIX_FADV_DONTNEED)
        return os.pread(fd, 65536, start) != expected[start:start + 65536] and 'wrong bytes'

    def read_open_file():
        return check_random_range(held_fd, files[0][1])

    def open_and_read():
        mount_path, expected = random.choice(files)
        with open(mount_path, 'rb', buffering=0) as file:
            return check_random_range(file.fileno(), expected)

    def check_metadata():
        os.statvfs(directory)
        os.listxattr(files[0][0])
        return sorted(os.listdir(directory)) != names and 'wrong listing'

    run_until_eof(read_open_file, open_and_read, open_and_read, check_metadata)


def list_continuously(directory, stable_prefix, count, allowed_errors='ENOENT'):
    """Checks that each listing has `count` names that start with `stable_prefix`, and no duplicate."""

    def check_listing():
        names = call_or_errno(lambda: os.listdir(directory))
        if isinstance(names, str):
            return names not in allowed_errors.split(',') and names
        stable_count = sum(name.startswith(stable_prefix) for name in names)
        is_wrong = stable_count != int(count) or len(set(names)) != len(names)
        return is_wrong and f'{stable_count} of {len(names)}'

    run_until_eof(check_listing)


globals()[sys.argv[1]](*sys.argv[2:])
