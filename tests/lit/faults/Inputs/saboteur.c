// Preloaded into a build, it strikes once the program named in VICTIM has written AFTER bytes to
// files. FAULT is the number of a signal, or 0 for a full disk.
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t write(int file, const void *bytes, size_t count) {
  static size_t written;
  if (file > STDERR_FILENO && strcmp(program_invocation_short_name, getenv("VICTIM")) == 0) {
    const size_t room = atol(getenv("AFTER")) - written;
    if (room == 0) {
      kill(getpid(), atoi(getenv("FAULT")));
      errno = ENOSPC;
      return -1;
    }
    count = count < room ? count : room;
    written += count;
  }
  return syscall(SYS_write, file, bytes, count);
}
