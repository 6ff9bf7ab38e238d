#include "obc.hpp"

#include <fmt/core.h>

#include <array>

namespace vtb::qemu {
namespace {

class Variable final : public Component {
public:
    static void describe(Class<Variable>& c) {
        c.help(
            "Shows a variable of the firmware of the qemu.Obc whose child it is. Reading it costs the guest nothing.");
        c.parameter("symbol", &Variable::symbol_, "As 'name', 'name+8' or an address; by default the node's name")
            .fixed();
        c.parameter("type", &Variable::type_, "How to read it; automatic is unsigned, of the symbol's size")
            .choices({"automatic", "uint8", "uint16", "uint32", "uint64", "int8", "int16", "int32", "int64", "float",
                      "double"})
            .fixed();
        c.parameter("period", &Variable::period_, "Time between readings").fixed();
        c.parameter("unit", &Variable::unit_, "Unit of the value");
        c.output("value", &Variable::value_, "The last reading").unitFrom("unit");
        c.method("look", &Variable::look, "Takes a reading").hidden();
    }

    void prepare() override {
        computer_ = dynamic_cast<Obc*>(parent());
        if (computer_ == nullptr) throw Error("a qemu.Variable must stand inside a qemu.Obc");
        if (!*period_) throw Error("'period' must be above 0");
        try {
            computer_->firmware();
        } catch (const Error&) {
            return;  // the computer says so itself, and once is enough
        }
        const std::string& place = symbol_->empty() ? name() : *symbol_;
        const Firmware::Symbol symbol = computer_->locate(place);
        constexpr std::array<std::uint32_t, 11> sizes{0, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8};
        address_ = symbol.address;
        size_ = *type_ == Format::Automatic ? symbol.size : sizes.at(static_cast<std::size_t>(*type_));
        if (size_ > 8 || !std::has_single_bit(size_))
            throw Error(fmt::format("the size of '{}' does not tell its type; give 'type', such as int32", place));
        if (symbol.size != 0 && size_ > symbol.size)
            throw Error(fmt::format("'{}' has {} bytes, but that type takes {}", place, symbol.size, size_));
        if (!computer_->board().placeOf(address_, size_))
            throw Error(fmt::format("'{}' is at {:#010x}, which is not in RAM", place, address_));
    }
    void initialize() override { after({}, &Variable::look); }

private:
    enum class Format : std::uint8_t { Automatic, U8, U16, U32, U64, I8, I16, I32, I64, Float, Double };

    void look() {
        std::uint64_t bits = 0;
        computer_->readMemory(address_, {reinterpret_cast<std::uint8_t*>(&bits), size_});
        const unsigned spare = 64 - (8 * size_);
        if (*type_ == Format::Double) {
            value_ = std::bit_cast<double>(bits);
        } else if (*type_ == Format::Float) {
            value_ = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
        } else if (*type_ >= Format::I8) {
            value_ = static_cast<double>(static_cast<std::int64_t>(bits << spare) >> spare);
        } else {
            value_ = static_cast<double>(bits);
        }
        at(period_->tickAfter(now()), &Variable::look);
    }

    Parameter<std::string> symbol_;
    Parameter<Format> type_;
    Parameter<Period> period_{Duration{1'000'000}};
    Parameter<std::string> unit_;
    Output<double> value_;
    Obc* computer_ = nullptr;
    std::uint32_t address_ = 0;
    std::uint32_t size_ = 0;
};

}  // namespace

void addVariable(Plugin& plugin) {
    plugin.add<Variable>("Variable");
}

}  // namespace vtb::qemu
