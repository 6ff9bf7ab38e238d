#include "colour.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

namespace vtb::scene {
namespace {

Colour fromBits(unsigned bits, unsigned width) {
    const unsigned most = (1U << width) - 1;
    const auto channel = [&](unsigned place) { return static_cast<double>((bits >> (place * width)) & most) / most; };
    return {channel(2), channel(1), channel(0)};
}

}  // namespace

Colour parseColour(std::string_view text) {
    static const std::map<std::string, unsigned> names{
        {"aqua", 0x00ffff},    {"black", 0x000000},   {"blue", 0x0000ff},   {"brown", 0xa52a2a},  {"cyan", 0x00ffff},
        {"fuchsia", 0xff00ff}, {"gold", 0xffd700},    {"gray", 0x808080},   {"green", 0x008000},  {"grey", 0x808080},
        {"lime", 0x00ff00},    {"magenta", 0xff00ff}, {"maroon", 0x800000}, {"navy", 0x000080},   {"olive", 0x808000},
        {"orange", 0xffa500},  {"purple", 0x800080},  {"red", 0xff0000},    {"silver", 0xc0c0c0}, {"teal", 0x008080},
        {"white", 0xffffff},   {"yellow", 0xffff00}};
    const std::string written = lowerCase(trim(text));
    if (written.starts_with('#') && (written.size() == 4 || written.size() == 7)) {
        unsigned bits = 0;
        const char* const end = written.data() + written.size();
        if (std::from_chars(written.data() + 1, end, bits, 16).ptr == end)
            return fromBits(bits, written.size() == 4 ? 4 : 8);
    }
    NearestName nearest(written);
    for (const auto& [name, bits] : names) {
        if (name == written) return fromBits(bits, 8);
        nearest.consider(name);
    }
    throw Error(fmt::format("'{}' is no colour, such as #ff8000 or orange{}", text, nearest.hint()));
}

Colour blend(const std::vector<Colour>& colours, double share) {
    const double place = std::clamp(share, 0.0, 1.0) * static_cast<double>(colours.size() - 1);
    const Colour& from = colours[static_cast<std::size_t>(place)];
    const Colour& to = colours[static_cast<std::size_t>(std::ceil(place))];
    const double part = place - std::floor(place);
    return {std::lerp(from.red, to.red, part), std::lerp(from.green, to.green, part),
            std::lerp(from.blue, to.blue, part)};
}

}  // namespace vtb::scene
