// Lets a fenced buffer be shared with another process. cudaIpcGetMemHandle refuses mapped pages, and by then it is too
// late to give the program an ordinary allocation. So the handle is one of our own, and names a socket from which the
// other process gets a descriptor of the pages. That process has to be under `cuguard run` too.
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "fence.h"

enum { file_descriptor = 1 };
static const char handle_mark[16] = "cuguard-fence-1";

// It stands for a CUipcMemHandle.
struct handle {
  char mark[sizeof handle_mark];
  uint64_t server, serial, mapped, offset, size, page_size;
};
_Static_assert(sizeof(struct handle) == 64, "it must have the size of the driver's");

// A handle that is opened again gives the same address.
struct opened {
  struct opened* next;
  struct handle handle;
  char* start;
  int device;
  unsigned count;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct table descriptors;  // by a buffer's serial number, each plus 1
static struct opened* all_opened;
static uint64_t server;  // a random number, which is part of the socket's name

// A message of one byte, with room for a descriptor.
struct parcel {
  char byte;
  struct iovec part;
  struct msghdr message;
  _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static struct msghdr* message_of(struct parcel* parcel) {
  *parcel = (struct parcel){.part = {&parcel->byte, 1}};
  parcel->message = (struct msghdr){.msg_iov = &parcel->part,
                                    .msg_iovlen = 1,
                                    .msg_control = parcel->control,
                                    .msg_controllen = sizeof parcel->control};
  return &parcel->message;
}

// The name is abstract, so there is no file to remove.
static int open_socket(uint64_t number, bool is_server) {
  struct sockaddr_un name = {.sun_family = AF_UNIX};
  snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "%s-%llx", handle_mark, (unsigned long long)number);
  const int own = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
  if (own < 0) return -1;
  const bool is_open = is_server ? bind(own, (struct sockaddr*)&name, sizeof name) == 0 && listen(own, SOMAXCONN) == 0
                                 : connect(own, (struct sockaddr*)&name, sizeof name) == 0;
  return is_open ? own : (close(own), -1);
}

// Only the same user's processes get an answer.
static void answer(int client) {
  struct ucred peer;
  socklen_t length = sizeof peer;
  uint64_t serial;
  if (getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &length) != 0 || peer.uid != geteuid()) return;
  if (recv(client, &serial, sizeof serial, 0) != sizeof serial || serial == 0) return;
  struct parcel parcel;
  struct msghdr* const message = message_of(&parcel);
  struct cmsghdr* const rights = CMSG_FIRSTHDR(message);
  rights->cmsg_len = CMSG_LEN(sizeof(int));
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  pthread_mutex_lock(&lock);
  const int descriptor = (int)(intptr_t)table_get(&descriptors, serial) - 1;
  memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
  if (descriptor >= 0) sendmsg(client, message, MSG_NOSIGNAL);
  pthread_mutex_unlock(&lock);
}

static void* serve(void* listener) {
  for (;;) {
    const int client = accept4((int)(intptr_t)listener, NULL, NULL, SOCK_CLOEXEC);
    if (client < 0 && errno != EINTR && errno != ECONNABORTED) break;
    if (client >= 0) answer(client), close(client);
  }
  shutdown((int)(intptr_t)listener, SHUT_RDWR);  // so that a client fails, and does not wait for good
  return NULL;
}

// The caller has this file's lock.
static bool start_server(void) {
  uint64_t number;
  pthread_t thread;
  if (server) return true;
  const int listener = getrandom(&number, sizeof number, 0) == sizeof number ? open_socket(number, true) : -1;
  if (listener < 0) return false;
  if (!start_thread(&thread, serve, (void*)(intptr_t)listener)) return close(listener), false;
  pthread_detach(thread);
  server = number;
  return true;
}

static int export_pages(struct pages* pages) {
  uint64_t memory;
  int descriptor, status = CALL(cuMemRetainAllocationHandle, &memory, pages->start);
  if (status != 0) return status;
  status = CALL(cuMemExportToShareableHandle, &descriptor, memory, file_descriptor, 0);
  paging.release(memory);
  if (status != 0) return status;
  fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  pthread_mutex_lock(&lock);
  pages->is_shared = start_server() && table_set(&descriptors, pages->buffer.serial, (void*)(intptr_t)(descriptor + 1));
  pthread_mutex_unlock(&lock);
  return pages->is_shared ? 0 : (close(descriptor), status_out_of_memory);
}

void stop_sharing(const struct buffer* buffer) {
  pthread_mutex_lock(&lock);
  close((int)(intptr_t)table_get(&descriptors, buffer->serial) - 1);
  table_set(&descriptors, buffer->serial, NULL);
  pthread_mutex_unlock(&lock);
}

HOOK(cuIpcGetMemHandle, struct handle* handle, uint64_t address) {
  struct pages* const pages = handle && is_fencing() ? pages_near(address) : NULL;
  struct heap* const heap = pages ? pages->heap : NULL;
  if (!heap) return REAL(cuIpcGetMemHandle)(handle, address);
  lock_fence(heap);
  leave_default_stream();
  const bool is_usable = pages->list == &heap->live && !pages->on_host;
  const int status = !is_usable ? status_invalid_value : pages->is_shared ? 0 : export_pages(pages);
  *handle = (struct handle){.server = server,
                            .serial = pages->buffer.serial,
                            .mapped = pages->size,
                            .offset = pages->buffer.address - pages->start,
                            .size = pages->buffer.size,
                            .page_size = heap->page_size};
  memcpy(handle->mark, handle_mark, sizeof handle_mark);
  unlock_fence(heap);
  return status;
}

static int fetch_descriptor(const struct handle* handle) {
  struct parcel parcel;
  struct msghdr* const message = message_of(&parcel);
  const int own = open_socket(handle->server, false);
  int descriptor = -1;
  if (own < 0) return -1;
  if (send(own, &handle->serial, sizeof handle->serial, MSG_NOSIGNAL) > 0 &&
      TEMP_FAILURE_RETRY(recvmsg(own, message, MSG_CMSG_CLOEXEC)) == 1 && CMSG_FIRSTHDR(message)) {
    memcpy(&descriptor, CMSG_DATA(CMSG_FIRSTHDR(message)), sizeof descriptor);
  }
  close(own);
  return descriptor;
}

// Here too the pages get an unmapped one on each side.
static int map_shared(struct opened* mapping) {
  const struct handle* const handle = &mapping->handle;
  uint64_t memory;
  char* reserved;
  const int descriptor = fetch_descriptor(handle);
  if (descriptor < 0) return status_invalid_value;
  int status = CALL(cuMemImportFromShareableHandle, &memory, (intptr_t)descriptor, file_descriptor);
  close(descriptor);
  if (status != 0) return status;
  const uint64_t reserved_bytes = handle->mapped + 2 * handle->page_size;
  if (paging.reserve(&reserved, reserved_bytes, 0, NULL, 0) != 0) return paging.release(memory), status_out_of_memory;
  mapping->start = reserved + handle->page_size;
  status = cuguard_detail_map_handle(&paging, mapping->start, handle->mapped, memory, mapping->device);
  if (status != 0) paging.unreserve(reserved, reserved_bytes);
  return status;
}

// The lock is not held meanwhile, since the other process may be opening a handle of ours.
static int open_shared(uint64_t* address, const struct handle* handle) {
  struct opened wanted = {.handle = *handle, .count = 1}, *mapping;
  int status = address && find_paging() ? CALL(cuCtxGetDevice, &wanted.device) : status_invalid_value;
  if (status != 0) return status;
  if (handle->server == server) return status_invalid_context;  // as the driver refuses a process's own handle
  pthread_mutex_lock(&lock);
  for (mapping = all_opened; mapping; mapping = mapping->next) {
    if (mapping->device == wanted.device && memcmp(&mapping->handle, handle, sizeof *handle) == 0) break;
  }
  if (mapping) ++mapping->count;
  pthread_mutex_unlock(&lock);
  if (!mapping) {
    if (!(mapping = malloc(sizeof *mapping))) return status_out_of_memory;
    if ((status = map_shared(&wanted)) != 0) return free(mapping), status;
    pthread_mutex_lock(&lock);
    *mapping = wanted;
    mapping->next = all_opened;
    __atomic_store_n(&all_opened, mapping, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&lock);
  }
  *address = (uintptr_t)mapping->start + handle->offset;
  return 0;
}

static bool has_opened_any(void) { return __atomic_load_n(&all_opened, __ATOMIC_RELAXED) && is_recording(); }

// The caller has this file's lock.
static struct opened** link_to(uint64_t address) {
  struct opened** link = &all_opened;
  while (*link && address - (uintptr_t)(*link)->start >= (*link)->handle.mapped) link = &(*link)->next;
  return link;
}

bool find_opened(uint64_t address, struct buffer* found) {
  if (!has_opened_any()) return false;
  pthread_mutex_lock(&lock);
  const struct opened* const mapping = *link_to(address);
  if (mapping)
    *found =
        (struct buffer){.address = (uintptr_t)mapping->start + mapping->handle.offset, .size = mapping->handle.size};
  pthread_mutex_unlock(&lock);
  return mapping != NULL;
}

#define HOOK_OPEN(name)                                                                                    \
  HOOK(name, uint64_t* address, struct handle handle, unsigned flags) {                                    \
    const bool is_ours = memcmp(handle.mark, handle_mark, sizeof handle_mark) == 0;                        \
    return is_ours && is_recording() ? open_shared(address, &handle) : REAL(name)(address, handle, flags); \
  }

HOOK_OPEN(cuIpcOpenMemHandle)
HOOK_OPEN(cuIpcOpenMemHandle_v2)

HOOK(cuIpcCloseMemHandle, uint64_t address) {
  if (!has_opened_any()) return REAL(cuIpcCloseMemHandle)(address);
  pthread_mutex_lock(&lock);
  struct opened **const link = link_to(address), *const mapping = *link;
  const bool is_last = mapping && --mapping->count == 0;
  if (is_last) __atomic_store_n(link, mapping->next, __ATOMIC_RELAXED);
  pthread_mutex_unlock(&lock);
  if (!is_last) return mapping ? 0 : REAL(cuIpcCloseMemHandle)(address);
  const struct handle* const handle = &mapping->handle;
  const int status = CALL(cuCtxSynchronize, );
  paging.unmap(mapping->start, handle->mapped);
  paging.unreserve(mapping->start - handle->page_size, handle->mapped + 2 * handle->page_size);
  free(mapping);
  return status;
}
