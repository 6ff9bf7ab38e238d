#pragma once

namespace vtb::live {

/// It rises only with a change that an older client cannot ignore. The page's protocol.ts has it too.
inline constexpr int protocol = 1;

}  // namespace vtb::live
