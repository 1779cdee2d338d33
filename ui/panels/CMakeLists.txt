parfocal_module(panels PUBLIC parfocal::views)
