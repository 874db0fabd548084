import { bindCheckedCall } from './libc.js';

const memfdCreate = bindCheckedCall('int memfd_create(const char *, unsigned int)');
const fcntl = bindCheckedCall('int fcntl(int, int, int)');
const [MFD_CLOEXEC, MFD_ALLOW_SEALING] = [1, 2];
const [F_SETFD, F_DUPFD_CLOEXEC, F_ADD_SEALS] = [2, 1030, 1033];
const FD_CLOEXEC = 1;
/** F_SEAL_SEAL | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE */
const ALL_SEALS = 0xf;

/** Returns a memory file that no process can change once `writeContent` has returned. */
export function createSealedFile(name: string, writeContent: (fd: number) => void): number {
  const fd = memfdCreate(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
  writeContent(fd);
  fcntl(fd, F_ADD_SEALS, ALL_SEALS);
  return fd;
}

export const duplicateDescriptor = (fd: number) => fcntl(fd, F_DUPFD_CLOEXEC, 0);

export function setCloseOnExec(fd: number, isEnabled: boolean): void {
  fcntl(fd, F_SETFD, isEnabled ? FD_CLOEXEC : 0);
}
