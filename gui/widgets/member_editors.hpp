#pragma once

#include "style.hpp"

namespace vtb::gui {

using Commit = std::function<void(const std::string& text)>;

/// A plugin's editor for that member, or else one that fits its type. Empty text stands for the default. Paths and
/// references start at `scope`.
PropertyEditor::Made makeEditor(Session& session, const ClassInfo& type, const Member& member, const Node& scope,
                                Commit commit);
PropertyEditor::Made makeTextEditor(const QString& placeholder, Commit commit);
/// Its help, type, unit, range and default.
std::string describeMember(const Member& member);

}  // namespace vtb::gui
