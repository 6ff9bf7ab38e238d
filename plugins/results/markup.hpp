#pragma once

#include <string>
#include <string_view>

namespace vtb::results {

/// Text that stays text inside an element or a quoted attribute, in HTML and in XML. Bytes that XML forbids become the
/// replacement character.
std::string escape(std::string_view text);

/// Text with each byte that is not valid UTF-8 replaced.
std::string validUtf8(std::string_view text);

}  // namespace vtb::results
