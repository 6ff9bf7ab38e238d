#pragma once

// NOLINTBEGIN(modernize-macro-to-enum): they are for #if
/// The release that these headers belong to.
#define VTB_VERSION_MAJOR 1
#define VTB_VERSION_MINOR 0
// NOLINTEND(modernize-macro-to-enum)
