// Gathers the warnings of all steps into one message for each matter.
#pragma once

#include "ui/model/steps.h"

namespace parfocal::ui {

struct Message {
    std::string code;
    QString title;
    QStringList details;
    bool danger = false;  ///< The result is likely to be wrong. Any other message is advice.

    bool operator==(const Message&) const = default;
};

/// Merges warnings of one code. Dangers come first.
std::vector<Message> messages_of(const std::vector<Warning>& warnings, const Job& job);
std::vector<Message> current_messages(const Session& session);

}  // namespace parfocal::ui
