#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vtb {

/// Throws with the file's name and the system's reason.
std::string readFile(const std::string& file);

/// How a text file was stored.
struct Encoding {
    std::string name = "UTF-8";  ///< As iconv knows it.
    bool byteOrderMark = false;
};

struct DecodedText {
    std::string text;  ///< UTF-8, without a byte order mark.
    Encoding encoding;
};

/// Goes by the byte order mark, the zero bytes of UTF-16, or an XML declaration. With none of those it is UTF-8 if it
/// can be, and otherwise Windows-1252, which includes Latin-1's letters. `file` is for messages.
DecodedText decodeText(std::string bytes, const std::string& file);
/// A character that the encoding lacks becomes an XML character reference.
std::string encodeText(std::string_view text, const Encoding& encoding);

/// The folders in VTB_PATH, then `share/vtb` of the installation.
std::vector<std::string> libraryPath();
/// `name` as seen from the folder of `givenBy`; from the working folder if that is empty.
std::string besideFile(std::string_view name, const std::string& givenBy);
/// As `besideFile`, or else in the library path. Throws, with the nearest name, if it is in neither.
std::string findFile(std::string_view name, const std::string& givenBy);
/// In lower case, with its dot.
std::string extensionOf(const std::string& file);

}  // namespace vtb
