// Reads the symbol table of the executable or shared library that an address is in. dladdr sees only what is exported.
#pragma once

#include <link.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <vector>

CUDA_ON_CPU_BEGIN
namespace os {

struct loaded_file {
  std::uintptr_t base;
  const char* path;
};

inline loaded_file file_of(const void* address) noexcept {
  struct search {
    std::uintptr_t address;
    loaded_file found;
  } wanted{reinterpret_cast<std::uintptr_t>(address), {0, ""}};
  const auto look = [](::dl_phdr_info* file, std::size_t, void* data) {
    search& its = *static_cast<search*>(data);
    for (const Elf64_Phdr* part = file->dlpi_phdr; part != file->dlpi_phdr + file->dlpi_phnum; ++part) {
      if (part->p_type != PT_LOAD || its.address - file->dlpi_addr - part->p_vaddr >= part->p_memsz) continue;
      its.found = {file->dlpi_addr, *file->dlpi_name ? file->dlpi_name : "/proc/self/exe"};
      return 1;
    }
    return 0;
  };
  ::dl_iterate_phdr(look, &wanted);
  return wanted.found;
}

// Empty if the file is too short.
template <class Item>
std::vector<Item> read_items(std::FILE* file, std::uint64_t offset, std::uint64_t bytes) {
  std::vector<Item> items(bytes < 1ull << 32 ? bytes / sizeof(Item) : 0);
  const bool was_read = !items.empty() && std::fseek(file, static_cast<long>(offset), SEEK_SET) == 0 &&
                        std::fread(items.data(), sizeof(Item), items.size(), file) == items.size();
  if (!was_read) items.clear();
  return items;
}

// Calls visit(name, start, bytes, is_function) for each function and writable variable. A stripped file has none.
template <class Visit>
void visit_symbols(const loaded_file& loaded, Visit visit) {
  std::FILE* const file = std::fopen(loaded.path, "re");
  if (!file) return;
  const auto header = read_items<Elf64_Ehdr>(file, 0, sizeof(Elf64_Ehdr));
  const auto sections = header.empty()
                            ? std::vector<Elf64_Shdr>()
                            : read_items<Elf64_Shdr>(file, header[0].e_shoff, header[0].e_shnum * sizeof(Elf64_Shdr));
  for (const Elf64_Shdr& table : sections) {
    if (table.sh_type != SHT_SYMTAB || table.sh_link >= sections.size()) continue;
    const auto names = read_items<char>(file, sections[table.sh_link].sh_offset, sections[table.sh_link].sh_size);
    for (const Elf64_Sym& symbol : read_items<Elf64_Sym>(file, table.sh_offset, table.sh_size)) {
      if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= sections.size() || symbol.st_name >= names.size())
        continue;
      const bool is_function = ELF64_ST_TYPE(symbol.st_info) == STT_FUNC;
      const bool is_variable =
          ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT && sections[symbol.st_shndx].sh_flags & SHF_WRITE;
      if (is_function || is_variable)
        visit(&names[symbol.st_name], reinterpret_cast<char*>(loaded.base + symbol.st_value), symbol.st_size,
              is_function);
    }
  }
  std::fclose(file);
}

}  // namespace os
CUDA_ON_CPU_END
