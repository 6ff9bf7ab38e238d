#pragma once

/// Marks what a plugin offers to others: a function, or a class that they derive from or cast to.
#define VTB_EXPORT __attribute__((visibility("default")))
