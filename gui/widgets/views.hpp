#pragma once

#include "style.hpp"

class QMenu;

/// The views that need no interface of their own. Each follows the session for as long as it lives.
namespace vtb::gui {

using PlotRequest = std::function<void(const std::string& path)>;

QWidget* makeModelTree(Session& session, std::function<void(QMenu&)> extendMenu);
QWidget* makeLibrary(Session& session);
QWidget* makeProperties(Session& session, PlotRequest plot);
QWidget* makeProblems(Session& session);
QWidget* makeLog(Session& session);

/// What can be done with one member: plotting it, offering it, injecting a fault.
void addMemberActions(QMenu& menu, Session& session, const std::string& path, const PlotRequest& plot);

}  // namespace vtb::gui
