/* How much memory the process may have. Linux promises more than there is and kills the process
 * that uses it, so a failed malloc() is no guide. */
#include "cpu/cpu.h"

#include <malloc.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* Control groups of version 2, then of version 1. */
static const struct {
  const char *line, *root, *limit, *usage, *cache[2];
} groups[] = {
  { "0::",
    "/sys/fs/cgroup",
    "memory.max",
    "memory.current",
    { "\nactive_file ", "\ninactive_file " } },
  { ":memory:",
    "/sys/fs/cgroup/memory",
    "memory.limit_in_bytes",
    "memory.usage_in_bytes",
    { "\ntotal_active_file ", "\ntotal_inactive_file " } },
};

/* The number after `key` in a file, or `otherwise`. */
static int64_t
read_number (const char *folder, const char *name, const char *key, int64_t otherwise)
{
  g_autofree char *path = g_build_filename (folder, name, NULL), *text = NULL;
  char *at = g_file_get_contents (path, &text, NULL, NULL) ? strstr (text, key) : NULL, *end = NULL;
  int64_t number = at ? g_ascii_strtoll (at + strlen (key), &end, 10) : 0;

  return at && end > at + strlen (key) ? number : otherwise;
}

static void
apply_limit (TsCpuRoom *room, int64_t limit, int64_t used)
{
  room->total = MIN (room->total, limit);
  room->left = MIN (room->left, limit - used);
}

/* A group's limit holds for all groups below it. Its cache of files gives way when needed. */
static void
apply_groups (TsCpuRoom *room, int64_t installed)
{
  g_autofree char *text = NULL;

  g_file_get_contents ("/proc/self/cgroup", &text, NULL, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (groups) && text; i++) {
    const char *line = strstr (text, groups[i].line);
    const char *own = line ? line + strlen (groups[i].line) : "";
    g_autofree char *folder =
        g_strdup_printf ("%s%.*s/", groups[i].root, (int) strcspn (own, "\n"), own);

    while (line && strlen (folder) > strlen (groups[i].root)) {
      *strrchr (folder, '/') = '\0';

      int64_t limit = read_number (folder, groups[i].limit, "", installed);
      if (limit < installed)
        apply_limit (room, limit,
                     read_number (folder, groups[i].usage, "", 0)
                         - read_number (folder, "memory.stat", groups[i].cache[0], 0)
                         - read_number (folder, "memory.stat", groups[i].cache[1], 0));
    }
  }
}

TsCpuRoom
ts_cpu_measure_room (void)
{
  int64_t page = sysconf (_SC_PAGESIZE), installed = sysconf (_SC_PHYS_PAGES) * page;
  TsCpuRoom room = { installed,
                     1024
                         * (read_number ("/proc", "meminfo", "MemAvailable:", installed / 1024)
                            + read_number ("/proc", "meminfo", "SwapFree:", 0)) };
  struct rlimit addresses;

  apply_groups (&room, installed);
  if (getrlimit (RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur < G_MAXINT64)
    apply_limit (&room, (int64_t) addresses.rlim_cur,
                 read_number ("/proc/self", "statm", "", 0) * page
                     - (int64_t) mallinfo2 ().fordblks);
  return room;
}
