#pragma once

#include <string>
#include <string_view>
#include <vector>

/// How users' text stays text, wherever it goes.
namespace vtb {

/// Each byte that is not valid UTF-8 becomes the replacement character.
std::string validUtf8(std::string_view text);
/// For an element or a quoted attribute, in HTML and in XML. Bytes that XML forbids become the replacement character.
std::string escapeMarkup(std::string_view text);
/// Spells out control characters and all that is no UTF-8, so that garbage cannot steer a terminal.
std::string printable(std::string_view line);
/// The words as a shell needs them, so that they can be pasted.
std::string shellCommand(const std::vector<std::string>& words);

/// For a URI's path or a value in its query. Slashes and colons stay.
std::string percentEncode(std::string_view text);
/// A percent sign that starts no code stays.
std::string percentDecode(std::string_view text);

}  // namespace vtb
