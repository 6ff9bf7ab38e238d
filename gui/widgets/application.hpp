#pragma once

#include <string>
#include <vector>

namespace vtb::gui {

/// The usual folders, and that of the bundled GUI plugins.
std::vector<std::string> pluginPathWithPanels();
/// Makes the QApplication, which lives until the process ends. Throws if there is no display.
void startQt();
/// `vtb gui`. Returns the exit status.
int runApplication(const std::vector<std::string>& arguments);

}  // namespace vtb::gui
