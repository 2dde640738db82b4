// Saves what a dumped process knows of itself: its rank and, if it uses cuguard, its guards' and launches' records.
#include "../../runtime/include/cuguard/detail/os/run_interface.h"
#include "../../runtime/include/cuguard/detail/reporting/report_file.h"
#include "fence/hooks.h"
#include "record.h"

static void add_report(void* file, const char* message, const char* facts) {
  const cuguard_detail_failure failure = {"device_fault", "logged", true, "driver", 0, "", "", 0, message, facts};
  char last = '\0';
  if (fseek(file, -5, SEEK_END) != 0 || fread(&last, 1, 1, file) != 1 || fseek(file, -4, SEEK_END) != 0) return;
  if (last != '[') fputc(',', file);
  cuguard_detail_put_failure(file, &failure, 0);
  fflush(file);
}

static bool ask_record(const char* line, void* file) {
  const cuguard_detail_record_start* record = NULL;
  unsigned long offset = 0;
  char name[256];
  const bool is_named = sscanf(line, "%p-%*s rw-s %lx %*s %*s /memfd:%255s", (void**)&record, &offset, name) == 3;
  if (is_named && offset == 0 && strstr(name, CUGUARD_DETAIL_RECORD_MARK) &&
      record->process == cuguard_detail_process_id() && record->reader) {
    record->reader->describe_for_dump(add_report, file);
  }
  return false;
}

static void* ask_records(void* file) {
  any_mapping(ask_record, file);
  return NULL;
}

void put_text(FILE* file, const char* before, const char* text) {
  text ? (void)cuguard_detail_put_string(file, before, text, '\0') : (void)fprintf(file, "%snull", before);
}

void put_process(FILE* file) {
  char host[256] = "";
  cuguard_detail_host_name(host, sizeof host - 1);
  cuguard_detail_put_process(file, host);
}

static void* write_launches(void* unused) {
  char path[1024];
  own_file("launches", path, sizeof path);
  FILE* const file = fopen(path, "we");
  if (file) {
    put_streams(file);
    put_buffers(file);
    fflush(file);  // in case the search outlasts the time that it has
    put_assertions(file);
    fclose(file);
  }
  return unused;
}

void write_last_report(void) {
  char path[1024];
  if (!is_watched()) return;
  own_file("report", path, sizeof path);
  FILE* const file = fopen(path, "w+e");
  if (!file) return;
  put_process(file);
  fputs("\n]}\n", file);
  fflush(file);
  run_within(20, write_launches, NULL);
  if (run_within(5, ask_records, file)) fclose(file);  // another thread may be stuck with a lock of the driver's
}
