#include "views.hpp"

#include <editing/plant.hpp>

#include <vtb/catalog/catalog.hpp>
#include <vtb/files.hpp>

#include <QDirIterator>
#include <QDrag>
#include <QLineEdit>
#include <QSplitter>
#include <QTextBrowser>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace vtb::gui {
namespace {

constexpr int draggedRole = Qt::UserRole;
constexpr int helpRole = Qt::UserRole + 1;

QString escapedHtml(std::string_view text) {
    return qt(text).toHtmlEscaped();
}

QString documentationOf(const ClassInfo& type) {
    QString html = "<b>" + escapedHtml(type.name()) + "</b><br>" + escapedHtml(type.help());
    for (const Member& member : type.members()) {
        if (member.hidden) continue;
        std::string facts(roleName(member.role));
        for (const std::string& fact :
             {member.format.unit.symbol(), member.format.type != nullptr ? member.format.rangeText() : ""})
            facts += fact.empty() ? "" : ", " + fact;
        html += "<p style='margin: 3px 0'><b>" + escapedHtml(member.name) + "</b> <i>(" + escapedHtml(facts) +
                ")</i> " + escapedHtml(member.help) + "</p>";
    }
    return html;
}

/// The comment at its top. Nothing if it is no model.
std::optional<QString> documentationOfModel(const QString& file) {
    QFile source(file);
    if (!source.open(QIODevice::ReadOnly)) return {};
    const QString head = QString::fromUtf8(source.read(4096));
    const qsizetype root = head.indexOf("<Model");
    if (root < 0) return {};
    return head.left(root).section("<!--", 1).section("-->", 0, 0).simplified().toHtmlEscaped();
}

class Library final : public QTreeWidget {
public:
    explicit Library(Session& session) : session_(session) {
        setObjectName("library");
        setHeaderHidden(true);
        setIndentation(14);
        setDragEnabled(true);
        addClasses();
        addParts();
        models_ = new QTreeWidgetItem(this, QStringList{"Models to include"});
        connect(this, &QTreeWidget::itemActivated, this, [this](QTreeWidgetItem* item) {
            if (!draggedBy(item).empty()) addDraggedClass(session_, draggedBy(item), session_.level());
        });
        session.listen([this](Changes changes) {
            if (changes.file) addModels();
        });
    }

    /// Names count first: the documentation is searched only if no name fits.
    void search(const QString& text) {
        if (!showMatches(text, false)) showMatches(text, true);
    }

private:
    static std::vector<std::string> draggedBy(const QTreeWidgetItem* item) {
        std::vector<std::string> texts;
        for (const QString& text : item->data(0, draggedRole).toStringList()) texts.push_back(text.toStdString());
        return texts;
    }

    bool showMatches(const QString& text, bool inHelp) {
        const QStringList words = text.split(' ', Qt::SkipEmptyParts);
        bool found = false;
        for (int i = 0; i < topLevelItemCount(); ++i) {
            QTreeWidgetItem* const group = topLevelItem(i);
            bool any = false;
            for (int j = 0; j < group->childCount(); ++j) {
                QTreeWidgetItem* const item = group->child(j);
                const QString known =
                    inHelp ? item->data(0, helpRole).toString() : item->data(0, draggedRole).toStringList().join(' ');
                item->setHidden(!std::all_of(words.begin(), words.end(), [&](const QString& word) {
                    return known.contains(word, Qt::CaseInsensitive);
                }));
                any = any || !item->isHidden();
            }
            group->setHidden(!any && !words.empty());
            group->setExpanded(!words.empty());
            found = found || any;
        }
        return found;
    }

    void addEntry(QTreeWidgetItem* group, const QString& title, const QStringList& dragged, const QString& help) {
        auto* const item = new QTreeWidgetItem(group, QStringList{title});
        item->setIcon(0, pathIcon(iconPathOf(session_.runtime(), dragged.front().toStdString())));
        item->setData(0, draggedRole, dragged);
        item->setData(0, helpRole, help);
    }

    void addClasses() {
        for (const PluginManifest& plugin : session_.runtime().manifests()) {
            try {
                session_.runtime().load(plugin.name);
            } catch (const Error& error) {
                auto* const item = new QTreeWidgetItem(this, QStringList{qt(plugin.name) + " (not available)"});
                item->setData(0, helpRole, escapedHtml(error.what()));
            }
        }
        std::map<std::string, QTreeWidgetItem*> groups;
        for (const auto& type : session_.runtime().classes()) {
            const std::string& name = type->name();
            if (type->isAbstract() || type->isInner() || name == "Model" || name == "Connector") continue;
            const std::size_t dot = name.find('.');
            const std::string plugin = dot != std::string::npos ? name.substr(0, dot) : "core";
            QTreeWidgetItem*& group = groups[plugin];
            if (group == nullptr) group = new QTreeWidgetItem(this, QStringList{qt(plugin)});
            addEntry(group, qt(name.substr(dot + 1)), {qt(name)}, documentationOf(*type));
        }
        sortItems(0, Qt::AscendingOrder);
    }

    void addParts() {
        auto* const group = new QTreeWidgetItem(this, QStringList{"Catalog parts"});
        try {
            for (const catalog::TypeSummary& type : catalog::listTypes()) {
                if (type.isRoute) continue;
                addEntry(group, qt(type.name), {qt(partClass), qt(type.name)},
                         "<b>" + escapedHtml(type.name) + "</b><br>" + escapedHtml(type.help));
            }
        } catch (const Error& error) {
            group->setText(0, "Catalog parts (not available)");
            group->setData(0, helpRole, escapedHtml(error.what()));
        }
    }

    void addModels() {
        qDeleteAll(models_->takeChildren());
        std::vector<std::string> folders = libraryPath();
        const std::string& open = session_.editor().file();
        if (!open.empty()) folders.insert(folders.begin(), QFileInfo(qt(open)).path().toStdString());
        std::set<QString> listed;
        for (const std::string& folder : folders) {
            for (const QString& prefix : {QString(), QString("lib/")}) {
                for (const QFileInfo& file :
                     QDir(qt(folder) + "/" + prefix).entryInfoList({"*.xml"}, QDir::Files, QDir::Name)) {
                    const QString name = prefix + file.fileName();
                    if (file == QFileInfo(qt(open)) || !listed.insert(name).second) continue;
                    if (const std::optional<QString> help = documentationOfModel(file.filePath()))
                        addEntry(models_, name, {"Include", name}, "<b>" + name.toHtmlEscaped() + "</b><br>" + *help);
                }
            }
        }
    }

    void startDrag(Qt::DropActions /*actions*/) override {
        if (currentItem() == nullptr || draggedBy(currentItem()).empty()) return;
        auto* const drag = new QDrag(this);
        drag->setMimeData(packDrag(Dragged::Class, draggedBy(currentItem())));
        drag->exec(Qt::CopyAction);
    }

    Session& session_;
    QTreeWidgetItem* models_ = nullptr;
};

}  // namespace

QWidget* makeLibrary(Session& session) {
    auto* const search = new QLineEdit;
    auto* const library = new Library(session);
    auto* const help = new QTextBrowser;
    search->setObjectName("library search");
    search->setPlaceholderText("Search classes and models");
    search->setClearButtonEnabled(true);
    help->setObjectName("library help");
    help->hide();
    QObject::connect(search, &QLineEdit::textChanged, library,
                     [library](const QString& text) { library->search(text); });
    QObject::connect(library, &QTreeWidget::currentItemChanged, help, [help](QTreeWidgetItem* item) {
        if (item == nullptr || !item->data(0, helpRole).isValid()) return;
        help->setHtml(item->data(0, helpRole).toString());
        help->show();
    });
    auto* const halves = new QSplitter(Qt::Vertical);
    halves->addWidget(library);
    halves->addWidget(help);
    halves->setSizes({300, 200});
    auto* const panel = new QWidget;
    auto* const layout = new QVBoxLayout(panel);
    layout->setContentsMargins(2, 2, 2, 2);
    layout->setSpacing(2);
    layout->addWidget(search);
    layout->addWidget(halves);
    return panel;
}

}  // namespace vtb::gui
