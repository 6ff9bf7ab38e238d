#include <vtb/serial/uart.hpp>

#include <fmt/core.h>
#include <boost/locale/utf.hpp>

namespace vtb::serial {

std::string printable(const Bytes& bytes) {
    namespace utf = boost::locale::utf;
    const std::string line(bytes.begin(), bytes.end());
    std::string text;
    for (auto at = line.begin(); at != line.end();) {
        auto next = at;
        const utf::code_point letter = utf::utf_traits<char>::decode(next, line.end());
        const bool isControl = (letter < ' ' && letter != '\t') || (letter >= 0x7f && letter < 0xa0);
        if (isControl || !utf::is_valid_codepoint(letter)) {
            text += fmt::format("\\x{:02x}", static_cast<std::uint8_t>(*at++));
        } else {
            text.append(std::exchange(at, next), next);
        }
    }
    return text;
}

}  // namespace vtb::serial
