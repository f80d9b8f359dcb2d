// Preloaded, it sends a signal at one step of a file's replacement, and can refuse unnamed files as NFS does.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static void signal_at(const char* step) {
  if (strcmp(getenv("SIGNAL_AT"), step) == 0) kill(getpid(), atoi(getenv("SIGNAL")));
}

int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int mode = va_arg(rest, int);
  va_end(rest);
  if ((flags & O_TMPFILE) == O_TMPFILE && *getenv("NAMED_DRAFTS")) {
    errno = EOPNOTSUPP;
    return -1;
  }
  const int descriptor = syscall(SYS_openat, AT_FDCWD, path, flags, mode);
  if (strstr(path, ".partial")) signal_at("open");
  return descriptor;
}

int fsync(int descriptor) {
  signal_at("fsync");
  return syscall(SYS_fsync, descriptor);
}

int linkat(int from_folder, const char* from, int to_folder, const char* to, int flags) {
  const int result = syscall(SYS_linkat, from_folder, from, to_folder, to, flags);
  if (result == 0) signal_at("link");
  return result;
}

int rename(const char* from, const char* to) {
  signal_at("rename");
  return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
