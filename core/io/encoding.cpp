#include <vtb/error.hpp>
#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <memory>

namespace vtb {
namespace {

using namespace std::string_view_literals;

/// Appends as much of `input` as converts, and drops that from it.
void convert(std::string_view& input, const std::string& from, const std::string& to, std::string& output) {
    iconv_t opened = iconv_open(to.c_str(), from.c_str());
    if (reinterpret_cast<std::intptr_t>(opened) == -1)
        throw Error(fmt::format("the encoding '{}' is unknown; save the file as UTF-8", from));
    const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, &iconv_close);
    std::array<char, 16384> buffer{};
    for (bool more = true; more && !input.empty();) {
        char* in = const_cast<char*>(input.data());
        std::size_t inLeft = input.size();
        char* out = buffer.data();
        std::size_t outLeft = buffer.size();
        more = iconv(opened, &in, &inLeft, &out, &outLeft) != static_cast<std::size_t>(-1) || errno == E2BIG;
        output.append(buffer.data(), out);
        input = {in, inLeft};
    }
}

bool isAscii(std::string_view bytes) {
    unsigned all = 0;
    std::size_t at = 0;
    for (std::uint64_t word = 0; at + sizeof word <= bytes.size(); at += sizeof word) {
        std::memcpy(&word, bytes.data() + at, sizeof word);
        if ((word & 0x8080808080808080U) != 0) return false;
    }
    for (const char c : bytes.substr(at)) all |= static_cast<unsigned char>(c);
    return all < 0x80;
}

bool converts(std::string_view bytes, const std::string& encoding) {
    std::string ignored;
    convert(bytes, encoding, "UTF-16LE", ignored);
    return bytes.empty();
}

std::string declaredEncoding(std::string_view bytes) {
    if (!bytes.starts_with("<?xml")) return {};
    const std::string_view declaration = bytes.substr(0, bytes.find("?>"));
    const std::size_t open = declaration.find_first_of("\"'", declaration.find("encoding"));
    if (open == std::string_view::npos) return {};
    return lowerCase(declaration.substr(open + 1, declaration.find(declaration[open], open + 1) - open - 1));
}

Encoding detect(std::string& bytes) {
    constexpr auto marks = std::to_array<std::pair<std::string_view, const char*>>({
        {"\xef\xbb\xbf"sv, "UTF-8"},
        {"\xff\xfe\0\0"sv, "UTF-32LE"},
        {"\0\0\xfe\xff"sv, "UTF-32BE"},
        {"\xff\xfe"sv, "UTF-16LE"},
        {"\xfe\xff"sv, "UTF-16BE"},
    });
    for (const auto& [mark, name] : marks) {
        if (!bytes.starts_with(mark)) continue;
        bytes.erase(0, mark.size());
        return {name, true};
    }
    if (bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0)) return {bytes[0] == 0 ? "UTF-16BE" : "UTF-16LE"};

    // Editors change a file's encoding and leave its declaration, so a declared Unicode is not taken on trust.
    const std::string declared = declaredEncoding(bytes);
    const bool latin = declared == "iso-8859-1" || declared == "latin1" || declared == "latin-1";
    const bool unicode = declared.empty() || declared.starts_with("utf") || declared.ends_with("ascii");
    if (!latin && !unicode) return {declared};
    if (isAscii(bytes) ? !latin : converts(bytes, "UTF-8")) return {};
    return {converts(bytes, "WINDOWS-1252") ? "WINDOWS-1252" : "ISO-8859-1"};
}

}  // namespace

DecodedText decodeText(std::string bytes, const std::string& file) {
    DecodedText decoded{{}, detect(bytes)};
    if (decoded.encoding.name == "UTF-8" && !decoded.encoding.byteOrderMark) {
        decoded.text = std::move(bytes);
        return decoded;
    }
    std::string_view rest = bytes;
    try {
        convert(rest, decoded.encoding.name, "UTF-8", decoded.text);
    } catch (const Error& error) {
        throw Error({file, 1}, error.what());
    }
    if (rest.empty()) return decoded;
    const auto line = static_cast<int>(std::count(decoded.text.begin(), decoded.text.end(), '\n')) + 1;
    throw Error({file, line}, fmt::format("this is not valid {}; save the file as UTF-8", decoded.encoding.name));
}

std::string encodeText(std::string_view text, const Encoding& encoding) {
    std::string bytes;
    const auto append = [&](std::string_view& piece) { convert(piece, "UTF-8", encoding.name, bytes); };
    if (std::string_view mark = "\ufeff"; encoding.byteOrderMark) append(mark);
    if (encoding.name == "UTF-8") return bytes.append(text);
    for (append(text); !text.empty(); append(text)) {
        const auto* end = std::find_if(text.begin() + 1, text.end(),
                                       [](char c) { return (static_cast<unsigned char>(c) & 0xc0U) != 0x80; });
        std::string_view character(text.begin(), end);
        text.remove_prefix(character.size());
        std::string wide;
        convert(character, "UTF-8", "UTF-32LE", wide);
        std::uint32_t code = 0xfffd;
        if (wide.size() == sizeof code) std::memcpy(&code, wide.data(), sizeof code);
        const std::string reference = fmt::format("&#x{:X};", code);
        std::string_view piece = reference;
        append(piece);
    }
    return bytes;
}

}  // namespace vtb
