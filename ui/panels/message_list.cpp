// Shows one folded line for each matter, below the views, where it moves no field.
#include <QScrollArea>
#include <map>
#include <set>

#include "ui/model/messages.h"
#include "ui/panels/pages.h"
#include "ui/panels/widgets.h"
#include "ui/views/theme.h"

namespace parfocal::ui {
namespace {

constexpr int kMostLines = 7;

class MessageList final : public QScrollArea {
public:
    MessageList(Session& session, const Actions& actions, Dialogs& dialogs) : session_(session) {
        setAccessibleName("Messages");
        setWidgetResizable(true);
        setFrameShape(QFrame::NoFrame);
        setFocusPolicy(Qt::NoFocus);
        setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        Document& document = session.document;
        const auto set = [&document](const char* name, const char* value) -> Call {
            return [=, &document] {
                Settings settings = document.settings();
                find_setting(name).set(settings, value);
                document.set_settings(settings);
            };
        };
        const auto swap_axes = [&] {
            Settings reading = document.settings();
            reading.axes = "ZCT";
            dialogs.reopen(reading);
        };
        remedies_ = {
            {"background-too-high", {"Keep the background", set("background", "keep")}},
            {"bleaching", {"Correct the bleaching", set("z-correction", "bleaching")}},
            {"earlier-optics", {"Use them", [&] { document.use_earlier_optics(); }}},
            {"other-voxel-size", {"Run again", [&] { actions["run"]->trigger(); }}},
            {"psf-beside", {"Use it", [&] { document.open_psf(document.psf_beside().value()); }}},
            {"psf-carried", {"Model the PSF", [&] { document.remove_psfs(); }}},
            {"psf-upright", {"Prepare the PSF", set("psf-as-is", "false")}},
            {"result-opened",
             {"Open the result alone", [&] { dialogs.unless_losing(false, [&] { document.open_result_alone(); }); }}},
            {"single-planes", {"Take them as Z", swap_axes}},
            {"skew-contradicted", {"Choose the skew…", [&] { actions["filter-deskew"]->trigger(); }}},
            {"slow-chunks", {"Blend them", set("chunking", "blend")}},
            {"too-many-iterations", {"Choose automatically", set("iterations", "auto")}},
        };
        // A remedy changes the messages, so they are not rebuilt while its button is still at work.
        connect(&session, &Session::changed, this, &MessageList::refresh, Qt::QueuedConnection);
        hide();
    }

protected:
    void resizeEvent(QResizeEvent* event) override {
        QScrollArea::resizeEvent(event);
        fit();
    }

private:
    struct Remedy {
        QString label;
        Call apply;
    };

    QWidget* make_line(const Message& message) {
        QLabel* details = make_note("muted");
        details->setAccessibleName("Details: " + message.title);
        details->setIndent(24);
        details->setTextInteractionFlags(Qt::TextSelectableByMouse);
        set_note(details, message.details.join('\n'));
        details->setVisible(unfolded_.contains(message.code));
        QPushButton* title =
            make_button(message.title, message.details.join('\n'), [this, details, code = message.code] {
                if (unfolded_.erase(code) == 0) unfolded_.insert(code);
                details->setVisible(unfolded_.contains(code));
                fit();
            });
        title->setFlat(true);
        title->setProperty(message.danger ? "danger" : "advice", true);
        title->setIcon(message.danger ? icon("caution", &Tones::danger) : icon("advice", &Tones::muted));
        title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        QWidget* line = make_row({title});
        if (const auto remedy = remedies_.find(message.code); remedy != remedies_.end()) {
            QPushButton* button = make_button(remedy->second.label, message.title + '.', remedy->second.apply);
            button->setProperty("small", true);
            button->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
            line->layout()->addWidget(button);
        }
        QWidget* both = make_column({line, details});
        both->layout()->setSpacing(0);
        return both;
    }

    void refresh() {
        std::vector<Message> messages = current_messages(session_);
        if (messages == shown_) return;
        shown_ = std::move(messages);
        QWidget* lines = make_column({});
        lines->layout()->setContentsMargins(6, 2, 6, 2);
        lines->layout()->setSpacing(1);
        for (const Message& message : shown_) lines->layout()->addWidget(make_line(message));
        setWidget(lines);
        setVisible(!shown_.empty());
        fit();
    }

    void fit() {
        if (widget() == nullptr) return;
        widget()->layout()->activate();
        const int wanted =
            std::max(widget()->heightForWidth(viewport()->width()), widget()->minimumSizeHint().height());
        setFixedHeight(std::min(wanted, kMostLines * fontMetrics().height()));
    }

    Session& session_;
    std::map<std::string, Remedy> remedies_;
    std::vector<Message> shown_;
    std::set<std::string> unfolded_;
};

}  // namespace

QWidget* make_message_list(Session& session, const Actions& actions, Dialogs& dialogs) {
    return new MessageList(session, actions, dialogs);
}

}  // namespace parfocal::ui
