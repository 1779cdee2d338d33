parfocal_module(job
  PUBLIC parfocal::io parfocal::cpu parfocal::opencl parfocal::psf parfocal::filters parfocal::deconv parfocal::chunks
  nlohmann_json::nlohmann_json)
