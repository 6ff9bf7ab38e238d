#pragma once

#include <vtb/plugin.hpp>

namespace vtb::results {

/// Text that stays text inside an element or a quoted attribute, in HTML and in XML. Bytes that XML forbids become the
/// replacement character.
VTB_EXPORT std::string escape(std::string_view text);

/// Text with each byte that is not valid UTF-8 replaced.
VTB_EXPORT std::string validUtf8(std::string_view text);

/// The words as a shell needs them, so that they can be pasted.
VTB_EXPORT std::string shellCommand(const std::vector<std::string>& words);

}  // namespace vtb::results
