parfocal_module(filters PUBLIC parfocal::compute)
