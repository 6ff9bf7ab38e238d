#include "firmware.hpp"

#include <vtb/error.hpp>
#include <vtb/files.hpp>

#include <elf.h>
#include <fmt/core.h>

#include <cstring>

namespace vtb::qemu {

class Firmware::Reader {
public:
    explicit Reader(const std::string& file) : file_(file), bytes_(readFile(file)) {
        if (!bytes_.starts_with(ELFMAG))
            refuse("is not an ELF file; give the linker's output, not a .bin or .hex file made from it");
        header = get<Elf32_Ehdr>(0);
        if (header.e_ident[EI_DATA] != ELFDATA2LSB) refuse("is big-endian; build it for little-endian 32-bit Arm");
        if (header.e_ident[EI_CLASS] != ELFCLASS32 || header.e_machine != EM_ARM)
            refuse(fmt::format("is built for {}, not for 32-bit Arm; build it with arm-none-eabi-gcc", machineName()));
        if (header.e_type != ET_EXEC) refuse("is not a linked program; link it statically, for fixed addresses");
    }

    [[noreturn]] void refuse(const std::string& what) const { throw Error("the firmware " + file_ + " " + what); }

    std::string_view part(std::uint64_t offset, std::uint64_t size) const {
        if (offset + size > bytes_.size())
            refuse(fmt::format("is cut short after {} bytes; build or copy it again", bytes_.size()));
        return std::string_view(bytes_).substr(offset, size);
    }
    template <class T>
    T get(std::uint64_t offset, std::uint64_t index = 0) const {
        T value{};
        std::memcpy(&value, part(offset + (index * sizeof(T)), sizeof(T)).data(), sizeof(T));
        return value;
    }

    void checkSegments(const Board& board) const {
        bool holdsEntry = false;
        bool holdsVectors = false;
        for (unsigned i = 0; i < header.e_phnum; ++i) {
            const auto segment = get<Elf32_Phdr>(header.e_phoff, i);
            if (segment.p_type != PT_LOAD || segment.p_memsz == 0) continue;
            if (segment.p_filesz != 0) part(segment.p_offset, segment.p_filesz);
            if (!board.placeOf(segment.p_paddr, segment.p_filesz != 0 ? segment.p_filesz : segment.p_memsz)) {
                refuse(fmt::format(
                    "puts {} bytes at {:#010x}, where {} has no memory; check 'board', 'memory' and the linker script",
                    segment.p_memsz, segment.p_paddr, board.name));
            }
            holdsEntry = holdsEntry || header.e_entry - segment.p_vaddr < segment.p_filesz ||
                         header.e_entry - segment.p_paddr < segment.p_filesz;
            holdsVectors = holdsVectors || (segment.p_paddr == 0 && segment.p_filesz >= 8);
        }
        if (board.kind == BoardKind::Mps2 && !holdsVectors)
            refuse("has no vector table at address 0, where a Cortex-M starts; check 'board' and the linker script");
        if (board.kind == BoardKind::Zynq && !holdsEntry)
            refuse(fmt::format("has no code at its entry point {:#010x}; check the linker script", header.e_entry));
    }

    /// The compiler notes the profile of the architecture right after its version, which has the tag 6.
    void checkProfile(const Elf32_Shdr& section, const Board& board) const {
        const std::string_view attributes = part(section.sh_offset, section.sh_size);
        const char wrong = board.kind == BoardKind::Zynq ? 'M' : 'A';
        for (std::size_t i = 0; i + 3 < attributes.size(); ++i) {
            if (attributes[i] != 6 || attributes[i + 2] != 7 || attributes[i + 3] != wrong) continue;
            refuse(fmt::format("is built for a Cortex-{}, which {} is not; change 'board', or build it with -mcpu={}",
                               wrong, board.name, wrong == 'M' ? "cortex-a9" : "cortex-m3"));
        }
    }

    Elf32_Ehdr header{};

private:
    std::string machineName() const {
        static const std::map<unsigned, std::string> names{
            {EM_X86_64, "x86-64"}, {EM_386, "x86"}, {EM_AARCH64, "64-bit Arm"}, {EM_RISCV, "RISC-V"}};
        const auto found = names.find(header.e_machine);
        return found != names.end() ? found->second : fmt::format("machine {}", header.e_machine);
    }

    std::string file_;
    std::string bytes_;
};

Firmware::Firmware(std::string file, const Board& board) : file_(std::move(file)) {
    const Reader reader(file_);
    for (unsigned i = 0; i < reader.header.e_shnum; ++i) {
        const auto section = reader.get<Elf32_Shdr>(reader.header.e_shoff, i);
        if (section.sh_type == SHT_ARM_ATTRIBUTES) reader.checkProfile(section, board);
        if (section.sh_type == SHT_SYMTAB) readSymbols(reader, i);
    }
    reader.checkSegments(board);
}

void Firmware::readSymbols(const Reader& reader, std::uint32_t table) {
    const auto section = reader.get<Elf32_Shdr>(reader.header.e_shoff, table);
    const auto strings = reader.get<Elf32_Shdr>(reader.header.e_shoff, section.sh_link);
    const std::string_view names = reader.part(strings.sh_offset, strings.sh_size);
    for (std::size_t i = 0; i < section.sh_size / sizeof(Elf32_Sym); ++i) {
        const auto found = reader.get<Elf32_Sym>(section.sh_offset, i);
        const unsigned type = ELF32_ST_TYPE(found.st_info);
        if (found.st_shndx == SHN_UNDEF || type > STT_FUNC || found.st_name >= names.size()) continue;
        const std::string_view rest = names.substr(found.st_name);
        // The lowest bit of a function's address only says that it is Thumb code.
        const Entry entry{{type == STT_FUNC ? found.st_value & ~1U : found.st_value, found.st_size},
                          ELF32_ST_BIND(found.st_info) != STB_LOCAL};
        const auto [place, isNew] = symbols_.emplace(rest.substr(0, rest.find('\0')), entry);
        if (entry.isGlobal) place->second = entry;
        if (!isNew && !place->second.isGlobal) place->second.isAmbiguous = true;
    }
}

Firmware::Symbol Firmware::symbol(const std::string& name) const {
    const auto found = symbols_.find(name);
    if (found == symbols_.end()) {
        NearestName nearest(name);
        for (const auto& [each, entry] : symbols_) nearest.consider(each);
        throw Error(fmt::format("{} has no symbol '{}'{}", file_, name,
                                symbols_.empty() ? "; it is stripped, so give the unstripped file" : nearest.hint()));
    }
    if (found->second.isAmbiguous)
        throw Error(fmt::format("{} has several static symbols '{}'; give the address instead", file_, name));
    return found->second.symbol;
}

}  // namespace vtb::qemu
