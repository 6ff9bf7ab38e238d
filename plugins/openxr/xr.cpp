#include "xr.hpp"

#include <fmt/core.h>
#include <openxr/openxr_reflection.h>

namespace vtb::openxr {

XrResult check(XrResult result, const char* doing) {
    if (XR_SUCCEEDED(result)) return result;
    std::string name = std::to_string(result);
#define VTB_NAME_RESULT(symbol, number) \
    if (result == (number)) name = #symbol;
    XR_LIST_ENUM_XrResult(VTB_NAME_RESULT);
#undef VTB_NAME_RESULT
    throw Error(fmt::format("OpenXR cannot {}: {}", doing, name), ErrorCode::RunFailed);
}

}  // namespace vtb::openxr
