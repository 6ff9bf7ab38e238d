#include "member_editors.hpp"

#include "views.hpp"

#include <vtb/path.hpp>

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QInputDialog>
#include <QLineEdit>
#include <QMenu>
#include <QWheelEvent>

namespace vtb::gui {
namespace {

constexpr int mostCandidates = 200;
constexpr int mostSearched = 5000;

std::string defaultText(const Member& member) {
    return member.holdsReferences() ? "" : member.format.format(member.defaultValue);
}

/// Scrolling through the panel must not change the values that pass under the pointer.
class SteadyComboBox final : public QComboBox {
public:
    SteadyComboBox() {
        setFocusPolicy(Qt::StrongFocus);
        setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
    }

private:
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

PropertyEditor::Made makeSwitch(const Member& member, Commit commit) {
    auto* const box = new QCheckBox;
    QObject::connect(box, &QCheckBox::clicked, box,
                     [call = std::move(commit)](bool on) { call(on ? "true" : "false"); });
    return {box, [box, format = member.format, usual = member.defaultValue](const std::string& text) {
                try {
                    box->setChecked((text.empty() ? usual : format.parse(text)) == Value(true));
                } catch (const Error&) {
                    box->setChecked(false);
                }
            }};
}

PropertyEditor::Made makeChoice(const QStringList& choices, const std::string& usual, bool editable,
                                const Commit& commit) {
    auto* const box = new SteadyComboBox;
    box->addItems(choices);
    box->setEditable(editable);
    box->setInsertPolicy(QComboBox::NoInsert);
    QObject::connect(box, &QComboBox::textActivated, box,
                     [commit](const QString& text) { commit(text.toStdString()); });
    if (QLineEdit* line = box->lineEdit()) {
        QObject::connect(line, &QLineEdit::editingFinished, box, [line, commit] {
            if (line->isModified()) commit(line->text().toStdString());
        });
    }
    return {box, [box, usual](const std::string& text) {
                box->setCurrentIndex(box->findText(qt(text.empty() ? usual : text)));
                box->setEditText(qt(text));
            }};
}

QStringList candidatesFor(const Member& member, const Node& scope) {
    QStringList paths{""};
    const Steps from = stepsOf(scope);
    int searched = 0;
    const Node& root = scope.database().root();
    for (const Node* node = root.firstChild();
         node != nullptr && ++searched < mostSearched && paths.size() < mostCandidates; node = node->nextUnder(root)) {
        if (!isConnector(*node) && !isPortNode(*node) && member.refersTo(*node))
            paths << qt(Place{stepsOf(*node)}.from(from));
    }
    return paths;
}

/// The member that names the port in whose wires its nodes stand, as faults do; null for any other class.
const Member* interceptorOf(const ClassInfo& type) {
    const auto found = std::ranges::find_if(type.members(), &Member::intercepts);
    return type.isAbstract() || type.isInner() || found == type.members().end() ? nullptr : &*found;
}

bool isUnderWay(const Session& session) {
    const RunState state = session.record().present.state;
    return state == RunState::Running || state == RunState::Paused;
}

/// Into the run if one is under way; otherwise into the model.
void askAndInject(QWidget* parent, Session& session, const ClassInfo& type, const std::string& port) {
    QDialog dialog(parent);
    dialog.setObjectName("inject");
    dialog.setWindowTitle(qt(type.name() + " on " + port));
    auto* const form = new QFormLayout(&dialog);
    std::map<std::string, std::string> given{{interceptorOf(type)->name, port}};
    for (const Member& member : type.members()) {
        if (member.role != Role::Parameter || member.hidden || member.intercepts) continue;
        const auto editor = makeEditor(session, type, member, session.design().root(),
                                       [&](const std::string& text) { given[member.name] = text; });
        editor.show("");
        auto* const line = qobject_cast<QLineEdit*>(editor.widget);
        if (line != nullptr && isUnderWay(session) && member.defaultValue == Value(Time()))
            line->setPlaceholderText("now");
        editor.widget->setObjectName(qt(member.name));
        editor.widget->setToolTip(asMarkup(describeMember(member)));
        form->addRow(asLabel(member.name), editor.widget);
    }
    auto* const buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    form->addRow(buttons);
    const bool accepted = dialog.exec() == QDialog::Accepted;
    std::vector<Attribute> attributes;
    for (const auto& [name, text] : given) {
        if (!text.empty()) attributes.push_back({name, text});
    }
    if (!accepted) return;
    if (isUnderWay(session)) {
        session.post({Command::create("injected" + std::to_string(session.run()->orders()), type.name(), attributes)});
    } else {
        addDraggedClass(session, {type.name()}, "", attributes);
    }
}

}  // namespace

std::string describeMember(const Member& member) {
    std::string text = member.name + ": " + member.help;
    if (member.format.type == nullptr) return text;
    text += "\n" + std::string(member.fixed ? "fixed " : "") + std::string(roleName(member.role)) + ", " +
            member.type().name;
    if (!member.format.unit.empty()) text += " in " + member.format.unit.symbol();
    if (!member.format.rangeText().empty()) text += ", " + member.format.rangeText();
    if (member.required) return text + ", required";
    return member.role == Role::Parameter && !defaultText(member).empty() ? text + "; by default " + defaultText(member)
                                                                          : text;
}

PropertyEditor::Made makeTextEditor(const QString& placeholder, Commit commit) {
    auto* const line = new QLineEdit;
    line->setPlaceholderText(placeholder);
    QObject::connect(line, &QLineEdit::editingFinished, line, [line, call = std::move(commit)] {
        if (!line->isModified()) return;
        line->setModified(false);
        call(line->text().toStdString());
    });
    return {line, [line](const std::string& text) {
                if (line->isModified() || line->text() == qt(text)) return;
                line->setText(qt(text));
                line->setCursorPosition(0);
            }};
}

PropertyEditor::Made makeEditor(Session& session, const ClassInfo& type, const Member& member, const Node& scope,
                                Commit commit) {
    for (const std::string& key : {type.name() + ":" + member.name, member.type().name}) {
        if (const auto* provided = session.runtime().extension<PropertyEditor>(key))
            return provided->make(member, commit);
    }
    if (member.type().kind == Kind::Boolean) return makeSwitch(member, commit);
    if (member.type().kind == Kind::Reference) return makeChoice(candidatesFor(member, scope), "", true, commit);
    if (!member.format.choices.empty() && member.type().isNumber()) {
        QStringList names;
        for (const Choice& choice : member.format.choices) names << qt(choice.name);
        return makeChoice(names, defaultText(member), false, commit);
    }
    PropertyEditor::Made made = makeTextEditor(member.required ? "required" : qt(defaultText(member)), commit);
    if (member.textUse != TextUse::InputFile && member.textUse != TextUse::OutputFile) return made;
    auto* const line = static_cast<QLineEdit*>(made.widget);
    const auto browse = [line, &session, reads = member.textUse == TextUse::InputFile, call = std::move(commit)] {
        const QString folder = QFileInfo(qt(session.editor().document().file())).path();
        const QString file = reads ? QFileDialog::getOpenFileName(line->window(), {}, folder)
                                   : QFileDialog::getSaveFileName(line->window(), {}, folder);
        if (!file.isEmpty()) call(session.editor().nameForFile(file.toStdString()));
    };
    QObject::connect(line->addAction(pathIcon("M3 5H10L12 8H21V19H3Z"), QLineEdit::TrailingPosition),
                     &QAction::triggered, line, browse);
    return made;
}

void addMemberActions(QMenu& menu, Session& session, const std::string& path, const PlotRequest& plot) {
    std::vector<MemberRef> members;
    try {
        members = session.design().database().resolveEndpoint(path, session.design().root()).members();
    } catch (const Error&) {
        return;
    }
    const Member* const member = members.empty() ? nullptr : members.front().member;
    QWidget* const window = menu.parentWidget()->window();
    if (member != nullptr && member->isProperty()) menu.addAction("&Plot", [plot, path] { plot(path); });
    if (member != nullptr && member->role == Role::State) {
        menu.addAction("&Set in the run…", [&session, window, path] {
            const QString text = QInputDialog::getText(window, qt(path), "New value");
            if (!text.isEmpty()) session.post({Command::set(path, text.toStdString())});
        });
    }
    if (member != nullptr && !member->isPort()) return;
    for (const auto& type : session.runtime().classes()) {
        if (member == nullptr || !member->isProperty() || interceptorOf(*type) == nullptr) continue;
        menu.addAction("&Inject " + asLabel(type->name()) + "…",
                       [&session, window, type, path] { askAndInject(window, session, *type, path); });
    }
    menu.addAction("&Offer as a port of the parent",
                   [&session, path] { session.attempt([&] { session.editor().offer(path); }); });
}

}  // namespace vtb::gui
