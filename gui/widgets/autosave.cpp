#include "autosave.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/files.hpp>

#include <QDir>
#include <QStandardPaths>
#include <QUuid>

namespace vtb::gui {
namespace {

QString autosaveFolder() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/vtb/autosave";
}

}  // namespace

Autosave::Autosave()
    : stem_(autosaveFolder() + "/" + QUuid::createUuid().toString(QUuid::Id128)), lock_(stem_ + ".lock") {}

Autosave::~Autosave() {
    clear();
}

void Autosave::clear() {
    if (std::exchange(revision_, std::nullopt)) discard(stem_);
}

void Autosave::update(const Editor& editor) {
    if (!editor.isModified()) {
        clear();
        return;
    }
    if (std::exchange(revision_, editor.revision()) == editor.revision()) return;
    QDir().mkpath(autosaveFolder());
    if (!lock_.isLocked()) lock_.tryLock();
    writeFileAtomically(stem_.toStdString() + ".origin",
                        editor.file() + '\0' + editor.document().file() + '\0' + editor.fingerprint());
    editor.document().save(stem_.toStdString() + ".xml");
}

std::vector<Autosave::Orphan> Autosave::orphans() {
    std::vector<Orphan> found;
    for (const QFileInfo& copy : QDir(autosaveFolder()).entryInfoList({"*.xml"}, QDir::Files, QDir::Time)) {
        const QString stem = copy.path() + "/" + copy.completeBaseName();
        QLockFile lock(stem + ".lock");
        lock.setStaleLockTime(0);  // only a process that is gone leaves a stale one
        QFile origin(stem + ".origin");
        if (!lock.tryLock() || !origin.open(QIODevice::ReadOnly)) continue;
        const QList<QByteArray> names = origin.readAll().split('\0');
        found.push_back(
            {stem, names.front().toStdString(), names.value(1).toStdString(), names.value(2).toStdString()});
    }
    return found;
}

std::unique_ptr<Editor> Autosave::recover(Plugins& plugins, const Orphan& orphan) {
    auto editor = std::make_unique<Editor>(
        plugins, Document::parse(readFile(orphan.stem.toStdString() + ".xml"), orphan.location), orphan.file);
    editor->markRecovered(orphan.fingerprint);
    return editor;
}

void Autosave::discard(const QString& stem) {
    for (const char* extension : {".xml", ".origin"}) QFile::remove(stem + extension);
}

}  // namespace vtb::gui
