parfocal_module(compute PUBLIC parfocal::image)
