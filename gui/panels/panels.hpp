#pragma once

#include <vtb/gui/host.hpp>

/// The bundled GUI plugin. It sees only the public API, as any other does.
namespace vtb::panels {

QWidget* makeBusMonitor(gui::Host& host);
QWidget* makeConsoles(gui::Host& host);

}  // namespace vtb::panels
