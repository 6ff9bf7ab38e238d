#include "views.hpp"

#include <QDrag>
#include <QDropEvent>
#include <QHeaderView>
#include <QLineEdit>
#include <QMenu>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace vtb::gui {
namespace {

constexpr std::size_t rowsInPage = 60;
constexpr std::size_t mostMatches = 300;
constexpr int narrowestNames = 140;
constexpr int narrowestClasses = 95;
constexpr int keyRole = Qt::UserRole;

std::string keyIn(const QTreeWidgetItem* item) {
    return item->data(0, keyRole).toString().toStdString();
}

/// It has rows only for what is expanded, a page at a time, so its cost does not depend on the model's size.
class ModelTree final : public QTreeWidget {
public:
    ModelTree(Session& session, std::function<void(QMenu&)> extendMenu)
        : session_(session), extendMenu_(std::move(extendMenu)) {
        setObjectName("tree");
        setHeaderLabels({"Name", "Class"});
        header()->setDefaultSectionSize(40);
        setIndentation(14);
        setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        setUniformRowHeights(true);
        setSelectionMode(ExtendedSelection);
        setDragDropMode(DragDrop);
        setEditTriggers(NoEditTriggers);
        connect(this, &QTreeWidget::itemExpanded, this, [this](QTreeWidgetItem* item) { noteExpanded(item, true); });
        connect(this, &QTreeWidget::itemCollapsed, this, [this](QTreeWidgetItem* item) { noteExpanded(item, false); });
        connect(this, &QTreeWidget::itemSelectionChanged, this, [this] { passSelectionOn(); });
        connect(this, &QTreeWidget::itemChanged, this, [this](QTreeWidgetItem* item) { rename(item); });
        connect(this, &QTreeWidget::itemClicked, this, [this](QTreeWidgetItem* item) {
            if (item->data(0, keyRole).isValid()) return;
            pages_[keyIn(item->parent())] += 4;
            QMetaObject::invokeMethod(this, [this] { refresh(); }, Qt::QueuedConnection);
        });
        session.listen([this](Changes changes) {
            if (changes.file) {
                expanded_ = {""};
                pages_.clear();
            }
            if (changes.model && !filter_.isEmpty()) findMatches();
            if ((changes.model || changes.selection) && !busy_) refresh(changes.selection);
        });
    }

    void setFilter(const QString& text) {
        filter_ = text.trimmed();
        findMatches();
        refresh();
    }

private:
    void findMatches() {
        matches_.clear();
        Node& root = session_.design().root();
        std::set<const Node*> listed;
        for (Node* node = root.firstChild(); node != nullptr && !filter_.isEmpty() && listed.size() < mostMatches;
             node = node->nextUnder(root)) {
            if (isConnector(*node) ||
                !qt(node->name() + " " + session_.design().classNameOf(*node)).contains(filter_, Qt::CaseInsensitive))
                continue;
            for (Node* at = node; at != &root && listed.insert(at).second; at = at->parent())
                matches_[at->parent()].push_back(at);
        }
    }

    void refresh(bool reveals = false) {
        const bool wasBusy = std::exchange(busy_, true);
        Design& design = session_.design();
        selected_.clear();
        onTheWay_.clear();
        faulty_.clear();
        for (const std::string& key : session_.selection()) {
            Node* const chosen = design.find(key);
            selected_.insert(chosen);
            for (Node* node = chosen; node != nullptr && node->parent() != nullptr && !isConnector(*node);
                 node = node->parent()) {
                onTheWay_[node->parent()].insert(node);
                if (reveals) expanded_.insert(keyOf(*node->parent()));
            }
        }
        for (const auto& problem : design.problems()) {
            const Node* node =
                problem.diagnostic.severity == Severity::Error ? design.database().find(problem.node) : nullptr;
            for (; node != nullptr; node = node->parent()) faulty_.insert(node);
        }
        theme_ = Theme::current();
        if (topLevelItemCount() == 0) addTopLevelItem(new QTreeWidgetItem);
        fill(*topLevelItem(0), design.root());
        shareWidth();
        if (reveals && !selectedItems().empty()) {
            setCurrentItem(selectedItems().back(), 0, QItemSelectionModel::NoUpdate);
            scrollToItem(currentItem());
        }
        busy_ = wasBusy;
    }

    /// Sets `more` if some are left for another page.
    std::vector<Node*> rowsUnder(Node& node, const std::string& key, bool& more) {
        if (!filter_.isEmpty()) return matches_[&node];
        std::vector<Node*> rows;
        std::set<Node*> wanted = onTheWay_[&node];
        for (Node* child = node.firstChild(); child != nullptr && !more; child = child->nextSibling()) {
            if (isConnector(*child)) continue;
            more = rows.size() == rowsInPage * (1 + pages_[key]);
            if (more) break;
            rows.push_back(child);
            wanted.erase(child);
        }
        rows.insert(rows.end(), wanted.begin(), wanted.end());
        return rows;
    }

    void fill(QTreeWidgetItem& item, Node& node) {
        const Design& design = session_.design();
        const std::string key = keyOf(node);
        const QString className = qt(design.classNameOf(node));
        if (item.text(1) != className)
            item.setIcon(0, pathIcon(iconPathOf(session_.runtime(), className.toStdString())));
        item.setText(0, qt(node.name()));
        item.setText(1, className);
        item.setData(0, keyRole, qt(key));
        const bool own = design.ownElement(node) != nullptr;
        const bool overridden = design.isOverridden(node);
        item.setData(0, Qt::ForegroundRole,
                     faulty_.contains(&node) || design.standsIn(node) ? theme_.bad
                     : overridden                                     ? theme_.warning
                     : own                                            ? theme_.text
                                                                      : theme_.faint);
        item.setData(1, Qt::ForegroundRole, theme_.faint);
        item.setToolTip(0, overridden ? "This file overrides some of its values"
                           : own      ? ""
                                      : "Included, or made by its parent");
        item.setFlags(Qt::ItemIsEnabled | Qt::ItemIsSelectable | Qt::ItemIsDragEnabled | Qt::ItemIsDropEnabled |
                      Qt::ItemIsEditable);
        if (item.isSelected() != selected_.contains(&node)) item.setSelected(!item.isSelected());
        const auto policy = node.firstChild() != nullptr ? QTreeWidgetItem::ShowIndicator
                                                         : QTreeWidgetItem::DontShowIndicatorWhenChildless;
        if (item.childIndicatorPolicy() != policy) item.setChildIndicatorPolicy(policy);

        bool more = false;
        const bool open = node.firstChild() != nullptr && (expanded_.contains(key) || !filter_.isEmpty());
        const std::vector<Node*> rows = open ? rowsUnder(node, key, more) : std::vector<Node*>();
        const int count = static_cast<int>(rows.size());
        while (item.childCount() > count) delete item.child(item.childCount() - 1);
        while (item.childCount() < count) item.addChild(new QTreeWidgetItem);
        for (int i = 0; i < count; ++i) fill(*item.child(i), *rows[i]);
        if (more) (new QTreeWidgetItem(&item, QStringList{"Show more…"}))->setFlags(Qt::ItemIsEnabled);
        if (item.isExpanded() != open) item.setExpanded(open);
    }

    void noteExpanded(QTreeWidgetItem* item, bool open) {
        if (busy_) return;
        if (open) {
            expanded_.insert(keyIn(item));
            refresh();
        } else {
            expanded_.erase(keyIn(item));
        }
    }

    std::vector<std::string> selectedKeys() const {
        std::vector<std::string> keys;
        for (const QTreeWidgetItem* item : selectedItems()) keys.push_back(keyIn(item));
        return keys;
    }

    void passSelectionOn() {
        if (std::exchange(busy_, true)) return;
        session_.select(selectedKeys());
        busy_ = false;
    }

    void rename(QTreeWidgetItem* item) {
        if (busy_) return;
        const auto work = [this, key = keyIn(item), name = item->text(0).toStdString()] {
            session_.attemptAndSelect([&] { return std::vector{session_.editor().rename(key, name)}; });
        };
        QMetaObject::invokeMethod(this, work, Qt::QueuedConnection);  // once the editor has closed
    }

    /// Names come first. Where they leave no room for the classes, the icons have to do.
    void shareWidth() {
        const int names = std::max(narrowestNames, sizeHintForColumn(0));
        setColumnHidden(1, viewport()->width() - names < narrowestClasses);
        if (!isColumnHidden(1)) header()->resizeSection(0, names);
    }

    void resizeEvent(QResizeEvent* event) override {
        QTreeWidget::resizeEvent(event);
        shareWidth();
    }

    void changeEvent(QEvent* event) override {
        QTreeWidget::changeEvent(event);
        if (event->type() == QEvent::PaletteChange && topLevelItemCount() != 0) refresh();
    }

    void contextMenuEvent(QContextMenuEvent* event) override {
        auto* const menu = new QMenu(this);
        menu->setAttribute(Qt::WA_DeleteOnClose);
        extendMenu_(*menu);
        menu->popup(event->globalPos());
    }

    void startDrag(Qt::DropActions /*actions*/) override {
        auto* const drag = new QDrag(this);
        drag->setMimeData(packDrag(Dragged::Nodes, selectedKeys()));
        drag->exec(Qt::CopyAction);
    }

    QStringList mimeTypes() const override { return {"application/x-vtb-nodes", "application/x-vtb-class"}; }

    void dropEvent(QDropEvent* event) override {
        const QTreeWidgetItem* const target = itemAt(event->position().toPoint());
        const bool beside = dropIndicatorPosition() == AboveItem || dropIndicatorPosition() == BelowItem;
        const std::string parent =
            target == nullptr ? "" : keyIn(beside && target->parent() != nullptr ? target->parent() : target);
        stopAutoScroll();
        setState(NoState);
        event->acceptProposedAction();
        const std::vector<std::string> nodes = unpackDrag(Dragged::Nodes, event->mimeData());
        if (nodes.empty()) {
            addDraggedClass(session_, unpackDrag(Dragged::Class, event->mimeData()), parent);
        } else {
            session_.attemptAndSelect([&] { return session_.editor().reparent(nodes, parent); });
        }
    }

    Session& session_;
    std::function<void(QMenu&)> extendMenu_;
    std::set<std::string> expanded_{""};
    std::map<std::string, std::size_t> pages_;
    QString filter_;
    std::map<const Node*, std::vector<Node*>> matches_;
    bool busy_ = false;

    // Only while it refreshes.
    std::set<const Node*> selected_;
    std::set<const Node*> faulty_;
    std::map<const Node*, std::set<Node*>> onTheWay_;
    Theme theme_;
};

}  // namespace

QWidget* makeModelTree(Session& session, std::function<void(QMenu&)> extendMenu) {
    auto* const panel = new QWidget;
    auto* const filter = new QLineEdit;
    auto* const tree = new ModelTree(session, std::move(extendMenu));
    filter->setObjectName("tree filter");
    filter->setPlaceholderText("Filter by name or class");
    filter->setClearButtonEnabled(true);
    QObject::connect(filter, &QLineEdit::textChanged, tree, [tree](const QString& text) { tree->setFilter(text); });
    auto* const layout = new QVBoxLayout(panel);
    layout->setContentsMargins(2, 2, 2, 2);
    layout->setSpacing(2);
    layout->addWidget(filter);
    layout->addWidget(tree);
    return panel;
}

}  // namespace vtb::gui
