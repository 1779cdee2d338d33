parfocal_module(deconv PUBLIC parfocal::compute)
