#pragma once

#include "style.hpp"

#include <QLockFile>

namespace vtb::gui {

/// Keeps a copy of unsaved work while its window lives. What a window leaves behind without closing is an orphan.
class Autosave {
public:
    struct Orphan {
        QString stem;
        std::string file;      ///< The model's; empty if it has never been saved.
        std::string location;  ///< Where its relative file names start.
        std::string fingerprint;
    };

    Autosave();
    ~Autosave();
    Autosave(const Autosave&) = delete;
    Autosave& operator=(const Autosave&) = delete;

    /// Writes the copy if the model has changed, or drops it if there is nothing to lose. Throws.
    void update(const Editor& editor);
    void clear();

    static std::vector<Orphan> orphans();
    static std::unique_ptr<Editor> recover(Plugins& plugins, const Orphan& orphan);
    static void discard(const QString& stem);

private:
    QString stem_;
    QLockFile lock_;
    std::optional<std::uint64_t> revision_;
};

}  // namespace vtb::gui
