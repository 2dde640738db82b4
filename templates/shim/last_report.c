// Saves what a dumped process knows of itself: its rank and, if it uses cuguard, its guards' and launches' records.
#include "../runtime/detail/c/report_file.h"
#include "shim.h"

typedef void (*take_report)(void* file, const char* message, const char* facts);

// How a launch record starts, in every version and under every prefix.
struct record_head {
  int process;
  void (*const* reader)(take_report, void* file);
};

static void add_report(void* file, const char* message, const char* facts) {
  const cuguard_detail_failure failure = {"device_fault", "logged", true, "driver", 0, "", "", 0, message, facts};
  char last = '\0';
  if (fseek(file, -5, SEEK_END) != 0 || fread(&last, 1, 1, file) != 1 || fseek(file, -4, SEEK_END) != 0) return;
  if (last != '[') fputc(',', file);
  cuguard_detail_put_failure(file, &failure, 0);
  fflush(file);
}

static bool ask_record(const char* line, void* file) {
  const struct record_head* record = NULL;
  unsigned long offset = 0;
  char name[256];
  const bool is_named = sscanf(line, "%p-%*s rw-s %lx %*s %*s /memfd:%255s", (void**)&record, &offset, name) == 3;
  if (is_named && offset == 0 && strstr(name, "-launches-") && record->process == cuguard_detail_process_id() &&
      record->reader) {
    (*record->reader)(add_report, file);
  }
  return false;
}

static void* ask_records(void* file) {
  any_mapping(ask_record, file);
  return NULL;
}

void write_last_report(void) {
  char path[1024], host[256] = "";
  if (!is_watched()) return;
  own_file("report", path, sizeof path);
  FILE* const file = fopen(path, "w+e");
  if (!file) return;
  cuguard_detail_host_name(host, sizeof host - 1);
  cuguard_detail_put_process(file, host);
  fputs("\n]}\n", file);
  fflush(file);
  if (run_within(5, ask_records, file)) fclose(file);  // another thread may be stuck with a lock of the driver's
}
