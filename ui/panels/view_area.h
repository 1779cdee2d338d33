// Holds the views, with their toolbar above, and their sliders and what is measured below.
#pragma once

#include <QStackedWidget>

#include "ui/panels/actions.h"
#include "ui/panels/widgets.h"
#include "ui/views/slice_panes.h"
#include "ui/views/theme.h"
#include "ui/views/volume_view.h"

namespace parfocal::ui {

class ViewArea : public QWidget {
public:
    ViewArea(Session& session, const Actions& actions);

    QWidget* picture() const { return views_->currentWidget(); }
    void reset_view();
    void take_focus() const { slices_->view(0, kXY).setFocus(); }

private:
    struct SliderRow {
        QSlider* slider = nullptr;
        QLabel* value = nullptr;
        QWidget* row = nullptr;
    };

    SliderRow make_slider_row(const QString& name, const QString& help, const std::function<void(int)>& moved);
    QWidget* make_volume_controls();
    void add_player(const SliderRow& row, const QString& name, Index& (*position)(ViewState&));
    /// Lists the iterations that the scrubber steps through.
    std::vector<Index> stops() const;
    void refresh();
    void refresh_scrubber();

    Session& session_;
    QStackedWidget* views_ = new QStackedWidget;
    SlicePanes* slices_;
    VolumeView* volume_;
    SliderRow z_, channel_, time_, iteration_;
    QPushButton* use_count_;
    QWidget* volume_controls_;
    QComboBox *rendering_, *cut_axis_;
    QSlider* cut_;
    QLabel* hint_ = make_label({}, "muted");
};

}  // namespace parfocal::ui
