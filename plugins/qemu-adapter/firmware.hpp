#pragma once

#include "board.hpp"

#include <map>

namespace vtb::qemu {

/// An ELF file that has been found fit for a board.
class Firmware {
public:
    struct Symbol {
        std::uint32_t address = 0;
        std::uint32_t size = 0;
    };

    /// Throws, with the cure, if it is not.
    Firmware(std::string file, const Board& board);

    /// Throws with the nearest name. A global symbol hides static ones; several static ones of a name are refused.
    Symbol symbol(const std::string& name) const;

private:
    struct Entry {
        Symbol symbol;
        bool isGlobal = false;
        bool isAmbiguous = false;
    };
    class Reader;

    void readSymbols(const Reader& reader, std::uint32_t table);

    std::string file_;
    std::map<std::string, Entry> symbols_;
};

}  // namespace vtb::qemu
