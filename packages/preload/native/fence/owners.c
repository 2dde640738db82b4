// Tells from an allocation's stack whose it is, and has Python's frameworks allocate each array by itself.
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "fence.h"

// The name under which pools.py is compiled. Reports take such a name for one of Python's own.
#define SCRIPT_NAME "<frozen cuguard>"

// pools.py sets this.
EXPORTED bool cuguard_torch_pool_is_off;

// By a part of the path of the module that called CUDA.
static const struct {
  const char* module;
  enum owner owner;
} owners[] = {
    {"/libc10_cuda.so", owner_torch_pool},   {"/cupy_backends/", owner_cupy_pool},
    {"/xla_cuda_plugin.so", owner_jax_pool}, {"/libtensorflow", owner_tensorflow_pool},
    {"/libonnxruntime", owner_onnx_pool},    {"/libnccl.so", owner_network},
    {"/libnvshmem", owner_network},          {"/libuct", owner_network},
    {"/libmpi.so", owner_network},           {"/libfabric.so", owner_network},
    {"/libcufile", owner_network},
};

static bool is_set_to(const char* variable, const char* value) {
  const char* const set = getenv(variable);
  return set && strcmp(set, value) == 0;
}

static enum owner find_owner(site which) {
  const char* const module = module_that_called(which);
  enum owner owner = owner_program;
  for (size_t i = 0; i < sizeof owners / sizeof *owners; ++i) {
    if (strstr(module, owners[i].module)) owner = owners[i].owner;
  }
  if (owner == owner_cupy_pool && has_python_frame_in(which, SCRIPT_NAME)) return owner_cupy_array;
  if (owner == owner_torch_pool && is_set_to("PYTORCH_NO_CUDA_MEMORY_CACHING", "1")) return owner_torch_tensor;
  if (owner == owner_jax_pool && is_set_to("XLA_PYTHON_CLIENT_ALLOCATOR", "platform")) return owner_program;
  return owner;
}

enum owner owner_of(site which) {
  static struct table known;
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  if (!which) return owner_program;
  pthread_mutex_lock(&lock);
  uintptr_t number = (uintptr_t)table_get(&known, which);
  if (!number) table_set(&known, which, (void*)(number = find_owner(which) + 1));
  pthread_mutex_unlock(&lock);
  const enum owner owner = number - 1;
  return owner == owner_torch_pool && cuguard_torch_pool_is_off ? owner_torch_tensor : owner;
}

// Calls a function of Python's stable interface.
#define PYTHON(result, name, parameters, ...) ((result(*) parameters)find_symbol(RTLD_DEFAULT, name))(__VA_ARGS__)

// This needs no variable in the environment, so it works under `python -I`, and whatever a script does to PYTHONPATH.
void open_python_pools(void) {
  enum { file_input = 257 };
  static bool has_run;
  if (!is_fence_wanted() || !is_watched() || has_run || !find_symbol(RTLD_DEFAULT, "PyGILState_Check")) return;
  if (!PYTHON(int, "PyGILState_Check", (void))) return;
  has_run = true;
  char path[1024], *text = NULL;
  size_t capacity = 0;
  run_file("pools.py", path, sizeof path);
  FILE* const file = fopen(path, "re");
  const bool has_text = file && getdelim(&text, &capacity, '\0', file) > 0;
  void* const code =
      has_text ? PYTHON(void*, "Py_CompileString", (const char*, const char*, int), text, SCRIPT_NAME, file_input)
               : NULL;
  if (!code || !PYTHON(void*, "PyImport_ExecCodeModule", (const char*, void*), "_cuguard_pools", code))
    PYTHON(void, "PyErr_Clear", (void));  // the pools stay on, and the closing line says so
  if (file) fclose(file);
  free(text);
}
