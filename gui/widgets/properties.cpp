#include "member_editors.hpp"
#include "views.hpp"

#include <vtb/connector.hpp>

#include <QContextMenuEvent>
#include <QDrag>
#include <QHBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QTreeWidget>

namespace vtb::gui {
namespace {

constexpr std::size_t mostRows = 200;
constexpr int pathRole = Qt::UserRole;

const char* sectionOf(const Member& member) {
    switch (member.role) {
        case Role::Parameter: return "Parameters";
        case Role::Input: return "Inputs";
        case Role::Output: return "Outputs";
        case Role::State: return "State";
        case Role::Method: return "Methods";
        default: return nullptr;
    }
}

/// One row of the table. With the same rows, the table only shows new texts, so that editors keep the focus.
struct RowPlan {
    enum class Form : std::uint8_t { Name, Editor, RawText, Reading, Method };

    std::string section;
    std::string label;
    Form form = Form::Reading;
    std::string path;
    const Member* member = nullptr;  ///< Valid until the next edit.
    Given given;
    std::string unit;
    std::string help;
};

class PropertyTable final : public QTreeWidget {
public:
    PropertyTable(Session& session, PlotRequest plot, QLabel& title, QLabel& help)
        : session_(session), plot_(std::move(plot)), title_(title), help_(help) {
        setObjectName("properties");
        setHeaderLabels({"Member", "Value", "Unit / now"});
        setIndentation(8);
        setRootIsDecorated(false);
        setDragEnabled(true);
        setSelectionMode(ExtendedSelection);
        header()->setStretchLastSection(false);
        header()->setSectionResizeMode(1, QHeaderView::Stretch);
        header()->resizeSection(0, 115);
        header()->resizeSection(2, 85);
        connect(this, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* item) {
            if (item != nullptr && !item->whatsThis(0).isEmpty()) help_.setText(item->whatsThis(0));
        });
        session.listen([this](Changes changes) {
            if (changes.model || changes.selection) refresh();
            showValues();
        });
    }

    void setFilter(const QString& text) {
        filter_ = text;
        refresh();
        showValues();
    }

private:
    struct Row {
        RowPlan plan;
        QTreeWidgetItem* item = nullptr;
        std::function<void(const std::string&)> show;
    };

    RowPlan planMember(Node& node, const Member& member) const {
        const Design& design = session_.design();
        RowPlan row{sectionOf(member), member.name, RowPlan::Form::Reading,      memberPath(node, member),
                    &member,           {},          member.format.unit.symbol(), describeMember(member)};
        if (member.role == Role::Method) {
            row.form = RowPlan::Form::Method;
        } else if (const Wire* wire =
                       member.role == Role::Input ? design.database().wireInto(node.property(member)) : nullptr) {
            row.given.text = "← " + Place::of(wire->from().path()).from(stepsOf(*node.parent()));
        } else if (!member.isComputed() || member.takesStartValue) {
            row.given = design.given(node, member.name);
            if (design.sourceOf(node) != nullptr) row.form = RowPlan::Form::Editor;
            if (design.sourceOf(node) == nullptr) row.given.text = briefText(node.property(member));
        }
        return row;
    }

    void planOverridesAndPorts(Node& node, std::vector<RowPlan>& rows) const {
        const Design& design = session_.design();
        const Element* const element = design.ownElement(node);
        if (element != nullptr && element->tag() == "Include") {
            for (const Element* set = element->firstChild(); set != nullptr; set = set->nextSibling()) {
                const std::string path(set->attribute("path").value_or(""));
                const Place place = Place::of(path, stepsOf(node));
                const Node* const target = design.find(Place{place.steps}.from());
                if (set->tag() != "Set" || target == nullptr || !place.member) continue;
                rows.push_back({"Overridden", path, RowPlan::Form::RawText, place.from(), nullptr,
                                design.given(*target, *place.member)});
                rows.back().given.text = set->attribute("value").value_or("");
            }
        }
        std::size_t seen = 0;
        for (Node* child = node.firstChild(); child != nullptr && ++seen < mostRows; child = child->nextSibling()) {
            if (!isPortNode(*child)) continue;
            const std::string of = child->get("of").as<std::string>();
            rows.push_back(
                {"Ports", child->name(), RowPlan::Form::Reading, keyOf(*child), nullptr, {of}, "", "Stands for " + of});
        }
    }

    /// Null for an element whose class is not installed.
    const ClassInfo* classOf(const Node& node) const {
        if (!session_.design().standsIn(node)) return &node.classInfo();
        return session_.runtime().find(session_.design().classNameOf(node)).get();
    }

    /// A node that cannot be made may only lack a parameter that decides its members, such as its file.
    void planMissing(const Node& node, std::vector<RowPlan>& rows) const {
        const ClassInfo* const type = classOf(node);
        if (type == nullptr) return;
        for (const Member& member : type->members()) {
            if (member.role != Role::Parameter || member.hidden ||
                session_.design().sourceOf(node)->element->attribute(member.name))
                continue;
            rows.push_back({"Parameters",
                            member.name,
                            RowPlan::Form::Editor,
                            node.path() + ":" + member.name,
                            &member,
                            {},
                            member.format.unit.symbol(),
                            describeMember(member)});
        }
    }

    std::vector<RowPlan> plan(Node& node) const {
        const Design& design = session_.design();
        std::vector<RowPlan> rows{{"", "name", RowPlan::Form::Name, keyOf(node), nullptr, {node.name()}}};
        if (design.standsIn(node)) {
            for (const ElementAttribute& each : design.sourceOf(node)->element->attributes()) {
                const std::string name(each.name);
                if (name == "name" || name == positionAttribute) continue;
                rows.push_back({"As written",
                                name,
                                RowPlan::Form::RawText,
                                node.path() + ":" + name,
                                nullptr,
                                {std::string(each.value)}});
            }
            planMissing(node, rows);
        }
        const auto isShown = [&](const Member& member) {
            return !member.hidden && rows.size() < mostRows && qt(member.name).contains(filter_, Qt::CaseInsensitive);
        };
        for (const Member& member : node.classInfo().members()) {
            if (member.required && isShown(member)) rows.push_back(planMember(node, member));
        }
        for (const Role role : {Role::Parameter, Role::Input, Role::Output, Role::State, Role::Method}) {
            for (const Member& member : node.classInfo().members()) {
                if (member.role == role && !member.required && isShown(member))
                    rows.push_back(planMember(node, member));
            }
        }
        planOverridesAndPorts(node, rows);
        return rows;
    }

    void refresh() {
        const Design& design = session_.design();
        const std::vector<std::string>& selection = session_.selection();
        Node& node = design.get(selection.empty() ? session_.level() : selection.back());
        const std::string identity = keyOf(node) + "\n" + design.classNameOf(node);
        title_.setText("<b>" + qt(design.classNameOf(node)).toHtmlEscaped() + "</b>" +
                       (selection.size() > 1 ? QString(", the last of %1 selected").arg(selection.size()) : ""));
        std::vector<RowPlan> rows = plan(node);
        const auto same = [](const RowPlan& a, const Row& b) { return a.path == b.plan.path && a.form == b.plan.form; };
        if (identity != identity_ || !std::equal(rows.begin(), rows.end(), rows_.begin(), rows_.end(), same)) {
            identity_ = identity;
            build(node, rows);
        }
        std::vector<std::string> watched;
        for (std::size_t i = 0; i < rows.size(); ++i) {
            rows_[i].plan = std::move(rows[i]);
            showGiven(rows_[i]);
            const Member* const member = rows_[i].plan.member;
            const bool varies = member == nullptr || (member->isProperty() && !member->fixed && !member->shaping &&
                                                      member->textUse == TextUse::Plain);
            if (i != 0 && varies) watched.push_back(rows_[i].plan.path);
        }
        session_.watch(this, std::move(watched));
    }

    void build(Node& node, const std::vector<RowPlan>& rows) {
        clear();
        rows_.clear();
        help_.setText(session_.design().standsIn(node)
                          ? "This node cannot be made yet, so it has no ports. Problems says what it needs."
                          : qt(node.classInfo().help()));
        QTreeWidgetItem* section = invisibleRootItem();
        for (const RowPlan& row : rows) {
            if (section->text(0) != qt(row.section)) {
                section = new QTreeWidgetItem(this, QStringList{qt(row.section)});
                section->setFirstColumnSpanned(true);
                section->setFlags(Qt::ItemIsEnabled);
                section->setFont(0, boldFont(true));
                section->setExpanded(true);
            }
            auto* const item = new QTreeWidgetItem(section, QStringList{qt(row.label)});
            if (row.form != RowPlan::Form::Name && row.form != RowPlan::Form::Method)
                item->setData(0, pathRole, qt(row.path));
            const PropertyEditor::Made editor = editorFor(node, row);
            rows_.push_back({row, item, editor.show});
            if (editor.widget == nullptr) continue;
            editor.widget->setObjectName(qt(row.label));
            if (!row.help.empty()) editor.widget->setToolTip(asMarkup(row.help));
            setItemWidget(item, 1, editor.widget);
        }
    }

    /// An edit may replace the very editor that makes it, so it waits until that has returned.
    Commit later(const Commit& commit) {
        return [this, commit](const std::string& text) {
            QMetaObject::invokeMethod(this, [commit, text] { commit(text); }, Qt::QueuedConnection);
        };
    }

    static QString refusedStyle() { return "color: " + Theme::current().bad.name(); }

    /// It stays to be corrected, in red, until the panel next shows the model.
    void keepRefused(const std::string& path, const std::string& text) {
        for (const Row& row : rows_) {
            auto* const line = row.plan.path == path ? qobject_cast<QLineEdit*>(itemWidget(row.item, 1)) : nullptr;
            if (line == nullptr) continue;
            line->setText(qt(text));
            line->setStyleSheet(refusedStyle());
        }
    }

    PropertyEditor::Made editorFor(Node& node, const RowPlan& row) {
        const Commit set = later([this, path = row.path](const std::string& text) {
            if (!session_.set(path, text)) keepRefused(path, text);
        });
        switch (row.form) {
            case RowPlan::Form::Name:
                return makeTextEditor(
                    {}, later([this, key = row.path](const std::string& name) {
                        session_.attemptAndSelect([&] { return std::vector{session_.editor().rename(key, name)}; });
                    }));
            case RowPlan::Form::Editor:
                return makeEditor(session_, *classOf(node), *row.member,
                                  node.parent() != nullptr ? *node.parent() : node, set);
            case RowPlan::Form::RawText: return makeTextEditor({}, set);
            case RowPlan::Form::Method: return {makeCaller(row), [](const std::string&) {}};
            default: return {};
        }
    }

    QWidget* makeCaller(const RowPlan& row) {
        auto* const cell = new QWidget;
        auto* const layout = new QHBoxLayout(cell);
        layout->setContentsMargins(0, 0, 0, 0);
        layout->setSpacing(2);
        QLineEdit* const argument = row.member->format.type != nullptr ? new QLineEdit : nullptr;
        auto* const button = new QPushButton("Call");
        const auto call = [this, argument, path = row.path] {
            session_.post({Command::call(path, argument != nullptr ? Value(argument->text().toStdString()) : Value())});
        };
        if (argument != nullptr) {
            argument->setPlaceholderText(qt(row.member->type().name));
            connect(argument, &QLineEdit::returnPressed, this, call);
            layout->addWidget(argument);
            button->setFixedWidth(button->fontMetrics().horizontalAdvance("Call") + 14);
        }
        connect(button, &QPushButton::clicked, this, call);
        layout->addWidget(button);
        return cell;
    }

    QFont boldFont(bool bold) const {
        QFont result = font();
        result.setBold(bold);
        return result;
    }

    void showGiven(const Row& row) {
        const Given& given = row.plan.given;
        std::string help = row.plan.help;
        if (given.overridesInclude)
            help += "\nOverridden here; the included file gives " + given.otherwise.value_or("the default");
        row.item->setWhatsThis(0, qt(help).trimmed());
        row.item->setToolTip(0, help.empty() ? QString() : asMarkup(help));
        row.item->setFont(0, boldFont(given.overridesInclude));
        row.item->setData(0, Qt::ForegroundRole,
                          given.overridesInclude ? QVariant(Theme::current().warning) : QVariant());
        auto* const line = qobject_cast<QLineEdit*>(itemWidget(row.item, 1));
        if (line != nullptr && line->styleSheet() == refusedStyle()) line->setStyleSheet({});
        if (row.show) row.show(given.text.value_or(""));
    }

    void showValues() {
        const auto& values = session_.record().present.values;
        for (const Row& row : rows_) {
            const auto live = values.find(row.plan.path);
            const bool known = live != values.end() && row.plan.form != RowPlan::Form::Name;
            const bool inMiddle = !row.show && !row.plan.given.text;
            if (!row.show) row.item->setText(1, qt(row.plan.given.text.value_or(known ? live->second : "–")));
            row.item->setText(2, qt(!known ? row.plan.unit : inMiddle ? "" : live->second));
            if (known) row.item->setToolTip(inMiddle ? 1 : 2, asMarkup(live->second));
        }
    }

    void startDrag(Qt::DropActions /*actions*/) override {
        std::vector<std::string> paths;
        for (const QTreeWidgetItem* item : selectedItems()) {
            if (item->data(0, pathRole).isValid()) paths.push_back(item->data(0, pathRole).toString().toStdString());
        }
        if (paths.empty()) return;
        auto* const drag = new QDrag(this);
        drag->setMimeData(packDrag(Dragged::Members, paths));
        drag->exec(Qt::CopyAction);
    }

    void contextMenuEvent(QContextMenuEvent* event) override {
        const auto row = std::find_if(rows_.begin(), rows_.end(),
                                      [&](const Row& each) { return each.item == itemAt(event->pos()); });
        if (row == rows_.end() || !row->item->data(0, pathRole).isValid()) return;
        auto* const menu = new QMenu(this);
        menu->setAttribute(Qt::WA_DeleteOnClose);
        addMemberActions(*menu, session_, row->plan.path, plot_);
        if (row->show) menu->addAction("&Reset", [this, path = row->plan.path] { session_.set(path, ""); });
        menu->popup(event->globalPos());
    }

    Session& session_;
    PlotRequest plot_;
    QLabel& title_;
    QLabel& help_;
    std::string identity_;
    std::vector<Row> rows_;
    QString filter_;
};

}  // namespace

QWidget* makeProperties(Session& session, PlotRequest plot) {
    auto* const title = new QLabel;
    auto* const filter = new QLineEdit;
    auto* const help = new QLabel;
    auto* const table = new PropertyTable(session, std::move(plot), *title, *help);
    title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    filter->setPlaceholderText("Filter");
    filter->setClearButtonEnabled(true);
    QObject::connect(filter, &QLineEdit::textChanged, table, [table](const QString& text) { table->setFilter(text); });
    help->setObjectName("member help");
    help->setTextFormat(Qt::PlainText);
    help->setWordWrap(true);
    help->setMargin(3);
    auto* const top = new QHBoxLayout;
    top->setContentsMargins(4, 0, 0, 0);
    top->addWidget(title, 2);
    top->addWidget(filter, 1);
    auto* const panel = new QWidget;
    auto* const layout = new QVBoxLayout(panel);
    layout->setContentsMargins(2, 2, 2, 2);
    layout->setSpacing(2);
    layout->addLayout(top);
    layout->addWidget(table, 1);
    layout->addWidget(help);
    return panel;
}

}  // namespace vtb::gui
