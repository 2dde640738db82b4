// Asks the CUDA driver about itself and its GPUs, for `cuguard doctor`. It needs no CUDA headers and creates no
// context.
//
//   usage: probe LIBRARY
//
// Each line of output is a key, a space and a value. What the driver will not tell is left out. A line is written as
// soon as it is known, so a driver that hangs or crashes loses only the later ones.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE  // dladdr
#endif

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

// Numbers from the driver's binary interface, which never change.
enum { success = 0 };
enum { attribute_watchdog = 17, attribute_compute_mode = 20, attribute_major = 75, attribute_minor = 76 };

static struct {
  int (*init)(unsigned flags);
  int (*version)(int* version);
  int (*count)(int* count);
  int (*device)(int* device, int index);
  int (*name)(char* name, int size, int device);
  int (*memory)(size_t* bytes, int device);
  int (*attribute)(int* value, int attribute, int device);
} driver;

// Sets `*function`, to null if there is none. ISO C has no cast from dlsym's result to a function pointer.
static void* look_up(void* library, const char* name, void* function) {
  void* const address = dlsym(library, name);
  memcpy(function, &address, sizeof address);
  return address;
}

static void print_attribute(const char* key, int attribute, int device) {
  int value = 0;
  if (driver.attribute && driver.attribute(&value, attribute, device) == success) printf("%s %d\n", key, value);
}

static void print_gpu(int index) {
  int device = 0;
  char name[256] = "";
  size_t bytes = 0;
  printf("gpu %d\n", index);
  if (!driver.device || driver.device(&device, index) != success) return;
  if (driver.name && driver.name(name, (int)sizeof name - 1, device) == success) printf("name %s\n", name);
  if (driver.memory && driver.memory(&bytes, device) == success) printf("memory %zu\n", bytes);
  print_attribute("major", attribute_major, device);
  print_attribute("minor", attribute_minor, device);
  print_attribute("watchdog", attribute_watchdog, device);
  print_attribute("mode", attribute_compute_mode, device);
}

static void print_driver(void* library) {
  void* const init = look_up(library, "cuInit", &driver.init);
  if (!init) {
    printf("unloadable %s\n", dlerror());
    return;
  }
  look_up(library, "cuDriverGetVersion", &driver.version);
  look_up(library, "cuDeviceGetCount", &driver.count);
  look_up(library, "cuDeviceGet", &driver.device);
  look_up(library, "cuDeviceGetName", &driver.name);
  look_up(library, "cuDeviceTotalMem_v2", &driver.memory);
  look_up(library, "cuDeviceGetAttribute", &driver.attribute);

  Dl_info place;
  int version = 0, count = 0;
  if (dladdr(init, &place) && place.dli_fname) printf("library %s\n", place.dli_fname);
  if (driver.version && driver.version(&version) == success) printf("version %d\n", version);
  const int status = driver.init(0);
  printf("status %d\n", status);
  if (status != success || !driver.count || driver.count(&count) != success) return;
  printf("count %d\n", count);
  for (int index = 0; index < count; ++index) print_gpu(index);
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fputs("usage: probe LIBRARY\n", stderr);
    return 2;
  }
  setvbuf(stdout, NULL, _IOLBF, 0);
  printf("loading %s\n", argv[1]);
  void* const library = dlopen(argv[1], RTLD_NOW);
  if (library) {
    print_driver(library);
  } else {
    printf("unloadable %s\n", dlerror());
  }
  return 0;
}
