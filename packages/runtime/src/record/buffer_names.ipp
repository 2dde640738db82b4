// Puts a buffer's name into the tokens of its views. The name is kept in the guard memory, and the token's launch site
// refers to it, so a kernel carries and records nothing more than it does for any other view.
#pragma once

#include <cstring>

#include "guard_tokens.ipp"

CUGUARD_DETAIL_SOURCE_BEGIN

// Returns the guard memory, of any module, that a token leads to. Returns null if there is none.
inline guard_memory* memory_of(guard_token token) noexcept {
  const launch_record* const record = token ? module_record() : nullptr;
  guard_memory* memory = record ? __atomic_load_n(&record->guards, __ATOMIC_ACQUIRE) : nullptr;
  while (memory && __atomic_load_n(&memory->token, __ATOMIC_RELAXED) != (token & address_bits)) memory = memory->next;
  return memory;
}

// Returns the number of a name in `memory.names`, and adds the name if it is new. Returns 0 if there is no room.
inline unsigned name_number(guard_memory& memory, const char* name) noexcept {
  std::uint64_t key = 0;
  for (const char* next = name; *next != '\0'; ++next) key = key * 257 + static_cast<unsigned char>(*next);
  return find_or_add(
      memory.names, key, true, [name](const stored_name& stored) { return std::strcmp(stored.text, name) == 0; },
      [name](stored_name& stored) { std::memcpy(stored.text, name, std::strlen(name) + 1); });
}

// Returns a token for the same launch as `token`, whose site also has that name. Returns `token` if there is no room.
inline guard_token with_name_number(guard_memory& memory, guard_token token, unsigned name) noexcept {
  const launch_site& site = memory.sites[token % launch_site_count];
  const unsigned number =
      name ? site_number(memory, site.kernel, site.label, site.where, site.can_store_views, name) : 0;
  return number ? token - token % launch_site_count + number : token;
}

// Like with_name_number, for a name as text, which fits in a stored_name.
inline guard_token with_name(guard_token token, const char* name) noexcept {
  guard_memory* const memory = memory_of(token);
  return memory ? with_name_number(*memory, token, name_number(*memory, name)) : token;
}

// Like with_name_number, for the name that the token `other` has, if any. The two may be of different contexts or
// modules.
inline guard_token with_name_of(guard_token token, guard_token other) noexcept {
  guard_memory* const memory = other % launch_site_count != 0 ? memory_of(other) : nullptr;
  const unsigned name = memory ? memory->sites[other % launch_site_count].name : 0;
  if (name == 0) return token;
  return (token ^ other) & address_bits ? with_name(token, memory->names[name].text)
                                        : with_name_number(*memory, token, name);
}

CUGUARD_DETAIL_SOURCE_END
