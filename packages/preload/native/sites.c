// Gives each host stack a number. Unwinding takes half as long as a launch, so it is done only the first time that a
// stack is seen. That also shows where on the stack each return address lies, and from then on the stack is recognised
// by reading those words.
//
// The stacks are kept as a tree, innermost frame first, and a site is the node at which its stack ends:
//
//   depth of the stack -> native frames -> Python frames
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

#include "record.h"

enum { most_native_frames = 64, most_python_frames = 64, node_capacity = 1 << 21, bucket_count = 1 << 16 };

// Values of `next_word`, beside an offset.
enum { no_more_frames = -1, not_at_a_fixed_place = -2 };

struct node {
  uint64_t key;       // a return address, or the key of a Python frame
  const void* about;  // a module, or the text of a Python frame
  uint64_t own_frames;
  site parent, next_in_bucket;
  union {
    int next_word;  // where the next return address is, in words from the top of the stack
    int line;
  };
  enum __attribute__((packed)) { root_node, native_node, python_node } kind;
  bool is_written;
};

// Readers take no lock: a node is whole before it is counted or put in a bucket.
static struct node* nodes;
static site node_count = 1;
static site buckets[bucket_count];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static site* bucket_of(site parent, uint64_t key) { return &buckets[mix(parent, key) % bucket_count]; }

// The new part of a stack is added in one go, so most nodes directly follow their parent.
static site find_child(site parent, uint64_t key) {
  site child = parent + 1;
  if (child < __atomic_load_n(&node_count, __ATOMIC_ACQUIRE) && nodes[child].parent == parent &&
      nodes[child].key == key) {
    return child;
  }
  child = __atomic_load_n(bucket_of(parent, key), __ATOMIC_ACQUIRE);
  while (child && (nodes[child].parent != parent || nodes[child].key != key)) child = nodes[child].next_in_bucket;
  return child;
}

static uint64_t own_frames_up_to(const struct node* node) {
  if (node->kind == root_node) return 0;
  const uint64_t earlier = nodes[node->parent].own_frames;
  const struct module* const module = node->about;
  const char* const place = node->kind == python_node ? node->about : module ? module->path : "";
  if (strstr(place, "/site-packages/") || strstr(place, "/dist-packages/")) return earlier;
  return mix(mix(earlier, (uintptr_t)node->about), node->key);
}

uint64_t own_frames_of(site which) { return which ? nodes[which].own_frames : 0; }

bool passes_through(site which, const char* library) {
  for (; which; which = nodes[which].parent) {
    const struct module* const module = nodes[which].kind == native_node ? nodes[which].about : NULL;
    const char* const name = module ? strrchr(module->path, '/') : NULL;
    if (name && strncmp(name, "/lib", 4) == 0 && strncasecmp(name + 4, library, strlen(library)) == 0) return true;
  }
  return false;
}

const char* module_that_called(site which) {
  const struct module* const own = module_at((uintptr_t)module_that_called);
  const char* path = "";
  for (; which; which = nodes[which].parent) {
    const struct module* const module = nodes[which].kind == native_node ? nodes[which].about : NULL;
    if (module && module != own && !strstr(module->path, "/libcudart.")) path = module->path;
  }
  return path;
}

bool has_python_frame_in(site which, const char* file) {
  for (; which; which = nodes[which].parent) {
    if (nodes[which].kind == python_node && strstr(nodes[which].about, file)) return true;
  }
  return false;
}

// The caller holds the lock. 0 if there is no room.
static site add_node(struct node node) {
  if (!nodes) nodes = calloc(node_capacity, sizeof *nodes);
  if (!nodes || node_count == node_capacity) {
    NOTE_ONCE("stacks", 0);
    return 0;
  }
  const site added = node_count;
  site* const bucket = bucket_of(node.parent, node.key);
  node.own_frames = own_frames_up_to(&node);
  node.next_in_bucket = *bucket;
  nodes[added] = node;
  if (added != node.parent + 1) __atomic_store_n(bucket, added, __ATOMIC_RELEASE);
  __atomic_store_n(&node_count, added + 1, __ATOMIC_RELEASE);
  return added;
}

struct unwinding {
  const uintptr_t *top, *searched;
  bool has_python;
  unsigned count;
  struct {
    uintptr_t address;
    const struct module* module;
    int word;
  } frames[most_native_frames];
};

static _Unwind_Reason_Code take_frame(struct _Unwind_Context* context, void* state) {
  struct unwinding* const stack = state;
  const uintptr_t address = _Unwind_GetIP(context), *const callee_end = (const uintptr_t*)_Unwind_GetCFA(context);
  if (callee_end <= stack->top && stack->count == 0) return _URC_NO_REASON;  // still one of this file's frames
  const struct module* const module = module_at(address - 1);
  if (!address || (stack->has_python && module == python_module())) return _URC_END_OF_STACK;
  // x86-64 keeps a return address in the last word of the callee's frame, and Arm somewhere in it.
  int word = not_at_a_fixed_place;
  const bool is_same_stack = callee_end > stack->searched && callee_end - stack->searched < 1 << 17;
  for (const uintptr_t* at = callee_end; is_same_stack && word < 0 && at-- > stack->searched;) {
    if (*at == address) word = (int)(at - stack->top);
  }
  if (is_same_stack) stack->searched = callee_end;
  stack->frames[stack->count].address = address;
  stack->frames[stack->count].module = module;
  stack->frames[stack->count].word = word;
  return ++stack->count == most_native_frames ? _URC_END_OF_STACK : _URC_NO_REASON;
}

__attribute__((noinline)) static site learn_native_frames(const uintptr_t* top, uint64_t key, bool has_python) {
  struct unwinding stack = {.top = top, .searched = top, .has_python = has_python};
  _Unwind_Backtrace(take_frame, &stack);
  pthread_mutex_lock(&lock);
  site at = 0;
  for (unsigned i = 0; i <= stack.count && (i == 0 || at); ++i) {
    struct node node = {.key = key, .parent = at, .next_word = i < stack.count ? stack.frames[i].word : no_more_frames};
    if (i > 0) {
      node.key = stack.frames[i - 1].address;
      node.about = stack.frames[i - 1].module;
      node.kind = native_node;
    }
    at = find_child(node.parent, node.key);
    if (!at) at = add_node(node);
    // A frame that changes its size, as with alloca, has to be unwound each time.
    if (at && nodes[at].next_word != node.next_word)
      __atomic_store_n(&nodes[at].next_word, not_at_a_fixed_place, __ATOMIC_RELAXED);
  }
  pthread_mutex_unlock(&lock);
  return at;
}

static site recognise_native_frames(const uintptr_t* top, uint64_t key) {
  for (site at = find_child(0, key); at;) {
    const int word = __atomic_load_n(&nodes[at].next_word, __ATOMIC_RELAXED);
    if (word < 0) return word == no_more_frames ? at : 0;
    at = find_child(at, top[word]);
  }
  return 0;
}

static site learn_python_frame(site parent, const struct python_frame* frame) {
  pthread_mutex_lock(&lock);
  site at = find_child(parent, frame->key);
  if (!at) {
    struct node node = {.key = frame->key, .parent = parent, .kind = python_node};
    node.about = describe_python_frame(frame, &node.line);
    at = node.about ? add_node(node) : 0;
  }
  pthread_mutex_unlock(&lock);
  return at;
}

__attribute__((noinline)) site current_site(site* cause) {
  static site latest_in_python;
  struct python_frame frames[most_python_frames];
  const unsigned count = python_frames(frames, most_python_frames);
  // A thread's descriptor lies at the far end of its stack, so equal stacks of different threads have the same depth.
  // Once a module has been unloaded, every stack is new.
  const uintptr_t* const top = __builtin_dwarf_cfa();
  const uint64_t depth = mix(mix(0, 2 * unload_count() + (count > 0)), (uintptr_t)pthread_self() - (uintptr_t)top);
  site at = recognise_native_frames(top, depth);
  if (!at) at = learn_native_frames(top, depth, count > 0);
  for (unsigned i = 0; at && i < count; ++i) {
    const site known = find_child(at, frames[i].key);
    at = known ? known : learn_python_frame(at, &frames[i]);
  }
  if (count > 0) __atomic_store_n(&latest_in_python, at, __ATOMIC_RELAXED);
  if (cause) *cause = count > 0 ? 0 : __atomic_load_n(&latest_in_python, __ATOMIC_RELAXED);
  return at;
}

// True if it has written a frame. This library's own are left out.
static bool put_frames_up_to(FILE* file, site last, const struct module* own) {
  const struct node* const node = &nodes[last];
  if (node->kind == root_node) return false;
  const bool is_later = put_frames_up_to(file, node->parent, own);
  if (node->about == own) return is_later;
  fputs(is_later ? ",{" : "{", file);
  const struct module* const module = node->about;
  if (node->kind == python_node) {
    fprintf(file, "%s,\"line\":%d}", (const char*)node->about, node->line);
  } else {
    put_text(file, "\"module\":", module ? module->path : "");
    fprintf(file, ",\"modified\":%lld,\"offset\":%llu}", module ? module->modified : 0,
            module ? (unsigned long long)(node->key - 1 - module->base) : 0);
  }
  return true;
}

void put_frames(FILE* file, site which) {
  fputc('[', file);
  if (which) put_frames_up_to(file, which, module_at((uintptr_t)put_frames));
  fputc(']', file);
}

void put_site_once(FILE* file, site which) {
  if (!which || nodes[which].is_written) return;
  nodes[which].is_written = true;
  fprintf(file, "{\"is\":\"site\",\"id\":%u,\"frames\":", which);
  put_frames(file, which);
  fputs("}\n", file);
}
