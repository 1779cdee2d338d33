// Converts between the core's UTF-8, which never depends on the locale, and what the user reads and types.
#pragma once

#include <QString>
#include <filesystem>
#include <optional>
#include <string>

#include "core/image/image_info.h"

namespace parfocal::ui {

QString qt(const std::string& utf8);
std::filesystem::path path_of(const QString& name);
/// Returns the name of a file without its folder.
QString file_name(const std::string& path);

/// Takes the folder of `path` out of a message. The core names a file in full, which would fill a narrow panel.
QString without_folder(QString message, const std::string& path);

/// Rewrites a message of the core for the window: with the names of fields in place of flags, and axes as X, Y, Z.
QString window_words(const std::string& message);

/// Writes a figure from the core, such as "1.5 GiB", with the user's decimal separator.
QString local(const std::string& figure);
/// Writes a number to that many significant digits, but whole numbers in full.
QString number_text(double value, int digits = 4);
/// Returns what was typed, with a point for the user's decimal separator.
std::string typed_number(const QString& text);
/// Writes a length such as "0.25 µm", or in voxels if their size is not known.
QString length_text(double voxels, const std::optional<double>& voxel_um);
/// Writes a count with its noun, as in "1 channel" or "3 channels".
QString counted(Index count, const QString& thing);
QString channel_name(const ImageInfo& info, Index channel);

/// Writes text such as "512 × 512 × 40 voxels, 2 channels".
QString image_sizes(const ImageInfo& info);

/// Returns the text with "Ctrl" and "Alt" as this system's keyboard calls them.
QString with_own_keys(QString text);

}  // namespace parfocal::ui
